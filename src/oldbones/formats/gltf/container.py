"""A `.glb` or `.gltf` file to a `Document` and back."""

import codecs
import re
import struct
from collections.abc import Sequence
from typing import TypeVar

import msgspec

from oldbones.diagnostics import InputError
from oldbones.diagnostics.codes import BAD_VALUE, LIMIT_EXCEEDED, TRUNCATED, UNKNOWN_FORMAT
from oldbones.files import Source
from oldbones.formats.gltf.schema import Asset, Document, Property

Chunk = bytes | bytearray | memoryview
Record = TypeVar("Record")

_MAGIC, _JSON, _BINARY = b"glTF", b"JSON", b"BIN\0"
_HEADER = struct.Struct("<4sII")  # magic, version, the file's size
_CHUNK_HEADER = struct.Struct("<I4s")  # the body's size, kind


def glb_chunks(document: Document, binary_chunks: Sequence[Chunk]) -> list[Chunk]:
    """Return a GLB in pieces. `binary_chunks`, end to end, are the document's first buffer; none is copied."""
    text = msgspec.json.encode(document)
    text += b" " * (-len(text) % 4)
    body: list[Chunk] = [_CHUNK_HEADER.pack(len(text), _JSON), text]
    if size := _size(binary_chunks):
        padding = bytes(-size % 4)
        body += [_CHUNK_HEADER.pack(size + len(padding), _BINARY), *binary_chunks, padding]
    return [_HEADER.pack(_MAGIC, 2, _HEADER.size + _size(body)), *body]


def _size(chunks: Sequence[Chunk]) -> int:
    return sum(memoryview(chunk).nbytes for chunk in chunks)


def read_document(source: Source) -> tuple[Document, memoryview | None]:
    """Parse a GLB or glTF JSON. Return the document, and a GLB's binary chunk if it has one."""
    data = memoryview(source.data)
    if not source.data.startswith(_MAGIC):
        return _parse(data, 0, source.name), None
    bodies = _glb_bodies(data, source.name)
    document = _parse(data[bodies[_JSON]], bodies[_JSON].start, source.name)
    return document, data[bodies[_BINARY]] if _BINARY in bodies else None


def _glb_bodies(data: memoryview, file: str) -> dict[bytes, slice]:
    """Find the first two chunks by kind. Any later ones belong to extensions."""
    if len(data) < _HEADER.size:
        raise InputError(TRUNCATED("the file ends inside the GLB header", file=file, offset=len(data)))
    _, version, size = _HEADER.unpack_from(data)
    if version != 2:
        raise InputError(UNKNOWN_FORMAT(f"this is GLB version {version}, and only 2 is read", file=file, offset=4))
    if size > len(data):
        raise InputError(
            TRUNCATED(f"the header gives {size:,} bytes, but there are {len(data):,}", file=file, offset=8)
        )
    bodies: dict[bytes, slice] = {}
    offset = _HEADER.size
    for _ in range(2):
        if (start := offset + _CHUNK_HEADER.size) > size:
            break
        length, kind = _CHUNK_HEADER.unpack_from(data, offset)
        if start + length > size:
            raise InputError(TRUNCATED(f"a chunk of {length:,} bytes reaches past the end", file=file, offset=offset))
        bodies.setdefault(kind, slice(start, start + length))
        offset = start + length
    if _JSON not in bodies:
        raise InputError(BAD_VALUE("the GLB does not start with a JSON chunk", file=file, offset=_HEADER.size))
    return bodies


class _Head(msgspec.Struct):
    """The part that all versions of glTF share."""

    asset: Asset


def _parse(text: memoryview, offset: int, file: str) -> Document:
    if bytes(text[:3]) == codecs.BOM_UTF8:
        text, offset = text[3:], offset + 3
    json = bytes(text).rstrip(b"\0")  # some exporters pad with zeros
    asset = _decode(json, _Head, offset, file).asset
    if asset.version.partition(".")[0] != "2" or asset.min_version not in (None, "2.0"):
        message = f"this is glTF {asset.min_version or asset.version}, and only 2.0 is read"
        raise InputError(UNKNOWN_FORMAT(message, file=file, path="/asset"))
    return _decode(json, Document, offset, file)


def _decode(json: bytes, kind: type[Record], offset: int, file: str) -> Record:
    try:
        return msgspec.json.decode(json, type=kind, strict=False)  # glTF lets an integer be written as 3.0 or 3e0
    except msgspec.ValidationError as error:
        raise _misfit(error, file, "") from error
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        problem, _, byte = str(error).removesuffix(")").partition(" (byte ")
        if "truncated" in problem:
            raise InputError(TRUNCATED("the JSON ends too soon", file=file, offset=offset + len(json))) from error
        message = f"{problem}; glTF is JSON, saved as UTF-8"
        raise InputError(BAD_VALUE(message, file=file, offset=offset + int(byte) if byte else None)) from error
    except RecursionError as error:
        raise InputError(LIMIT_EXCEEDED("the JSON is nested too deeply", file=file)) from error


def extension(owner: Property, name: str, kind: type[Record], *, file: str, path: str) -> Record | None:
    """Return an extension of the object at `path` as a record, or None if it does not have that one."""
    if not owner.extensions or name not in owner.extensions:
        return None
    try:
        return msgspec.convert(owner.extensions[name], kind, strict=False)
    except msgspec.ValidationError as error:
        raise _misfit(error, file, f"{path}/extensions/{name}") from error


def _misfit(error: msgspec.ValidationError, file: str, base_path: str) -> InputError:
    """Turn msgspec's "Expected `int` - at `$.nodes[2].mesh`" into a message and a JSON pointer."""
    problem, _, where = str(error).partition(" - at `$")
    path = base_path + "".join(f"/{step}" for step in re.findall(r"\w+", where))
    return InputError(BAD_VALUE(problem[:1].lower() + problem[1:], file=file, path=path))
