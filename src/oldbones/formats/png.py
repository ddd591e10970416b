"""PNG output. Importing Pillow for this would add a tenth to a typical conversion."""

import struct
import zlib

import numpy as np
from numpy.typing import NDArray

_INDEXED, _RGB, _RGBA = 3, 2, 6
_FILTER_NONE, _FILTER_UP = 0, 2


def encode_png(pixels: NDArray[np.uint8], palette: NDArray[np.uint8] | None = None) -> bytes:
    """Encode (height, width, 3 or 4) colours, or (height, width) indices into an (n, 4) palette."""
    height, width = pixels.shape[:2]
    rows = np.empty((height, 1 + pixels[0].size), np.uint8)
    rows[:, 1:] = pixels.reshape(height, -1)
    tables = []
    if palette is None:
        colour_type = _RGBA if pixels.shape[2] == 4 else _RGB
        rows[:, 0] = _FILTER_UP
        rows[1:, 1:] -= pixels[:-1].reshape(height - 1, rows.shape[1] - 1)
    else:
        colour_type = _INDEXED
        rows[:, 0] = _FILTER_NONE
        tables.append(_chunk(b"PLTE", palette[:, :3].tobytes()))
        if palette[:, 3].min() < 255:
            tables.append(_chunk(b"tRNS", palette[:, 3].tobytes()))
    header = _chunk(b"IHDR", struct.pack(">2I5B", width, height, 8, colour_type, 0, 0, 0))
    body = _chunk(b"IDAT", zlib.compress(rows.data, level=1))
    return b"".join([b"\x89PNG\r\n\x1a\n", header, *tables, body, _chunk(b"IEND", b"")])


def _chunk(kind: bytes, body: bytes) -> bytes:
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
