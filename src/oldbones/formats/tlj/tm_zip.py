"""`name.tm.zip`: ScummVM's full-colour stand-in for a texture set, a zip of uncompressed DDS pictures."""

import io
import struct
import zipfile
import zlib
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from oldbones.diagnostics import InputError, limits
from oldbones.diagnostics.codes import BAD_VALUE
from oldbones.files import Source

_HAS_FIELDS = 0x1 | 0x2 | 0x4 | 0x8 | 0x1000 | 0x20000  # caps, height, width, pitch, pixel format, mip count
_RGB_24 = struct.pack("<8I", 32, 0x40, 0, 24, 0x00FF0000, 0x0000FF00, 0x000000FF, 0)
_TEXTURE, _WITH_MIPS = 0x1000, 0x8 | 0x400000
_UTF8_NAME = 0x800


def encode_dds(levels: Sequence[NDArray[np.uint8]]) -> bytes:
    """Encode (height, width, 3) RGB mip levels, top row first. Each halves both sides of the last, rounding down."""
    height, width = levels[0].shape[:2]
    header = struct.pack("<4s7I44x", b"DDS ", 124, _HAS_FIELDS, height, width, 3 * width, 0, len(levels))
    caps = struct.pack("<I16x", _TEXTURE | _WITH_MIPS * (len(levels) > 1))
    return b"".join([header, _RGB_24, caps, *(level[..., ::-1].tobytes() for level in levels)])


class _RawName(zipfile.ZipInfo):
    """The engine compares a name's bytes with the mesh's, and zipfile would turn all but ASCII into UTF-8."""

    def _encodeFilenameFlags(self) -> tuple[bytes, int]:
        return self.filename.encode("cp437"), self.flag_bits


def write_tm_zip(files: Mapping[bytes, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            info = _RawName(name.decode("cp437"))
            info.create_system = 0  # else it depends on where this runs
            archive.writestr(info, content, zipfile.ZIP_DEFLATED, compresslevel=1)
    return buffer.getvalue()


def read_tm_zip(source: Source) -> dict[bytes, bytes]:
    """Return the files by their names as stored."""
    try:
        with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
            infos = [info for info in archive.infolist() if not info.is_dir()]
            limits.DECODED_BYTES.check(sum(info.file_size for info in infos), file=source.name)
            return {i.filename.encode("utf-8" if i.flag_bits & _UTF8_NAME else "cp437"): archive.read(i) for i in infos}
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, ValueError) as error:
        raise InputError(BAD_VALUE(f"this zip file cannot be read: {error}", file=source.name)) from error
