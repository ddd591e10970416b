"""Ways to spoil a file. Each yields a description of the change, and a function that returns the changed bytes."""

import json
import struct
from functools import partial
from itertools import pairwise

from oldbones.binary.codec import Scope, codec_of
from oldbones.binary.cursor import Cursor
from oldbones.formats.documents import KINDS
from oldbones.formats.identify import by_content

from support.gltfs import glb

_FLOATS = [float("nan"), float("inf"), -float("inf"), 1e30, -9e11, 1e-30, 1e-40, -1]  # -9e11 is just within limits
_INTEGERS = [0, 1, 2, 200_000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF]  # 200,000 frames are just under an hour
WORDS = _INTEGERS + [struct.unpack("<I", struct.pack("<f", value))[0] for value in _FLOATS]

REMOVED = ...
VALUES = [REMOVED, None, -1, 0, 1, 2, 3, 0.5, 1e-30, 1e11, 1e38, 2**31, 2**32, 2**70, True]
VALUES += ["", "x", "nan", "\x1b[2J\0\x9b", "\ud800", [], {}, [0]]


def cuts(data):
    for length in range(len(data)):
        yield f"cut at {length}", partial(data.__getitem__, slice(length))


def words(data, places, order="little"):
    """Spoil the number at each (offset, width)."""
    for offset, width in places:
        old = int.from_bytes(data[offset : offset + width], order)
        for new in sorted({word % 256**width for word in (*WORDS, old - 1, old + 1, old ^ 0x80000000)} - {old}):
            yield f"{new:#x} at byte {offset:#x}", partial(_patched, data, offset, new.to_bytes(width, order))


def _patched(data, offset, patch):
    return data[:offset] + patch + data[offset + len(patch) :]


def fields(data):
    """Spoil each field of an old format, and each word of its arrays."""
    format, cursor = by_content(data), Cursor(data)
    cursor.trail = {}
    codec_of(KINDS[format].record).read(cursor, Scope())
    starts = sorted({0, len(data), *(start for place in cursor.trail.values() for start in place.fields.values())})
    places = [(at, min(4, end - at)) for start, end in pairwise(starts) for at in range(start, end, 4)]
    return words(data, places, "big" if format == "niff" else "little")


def json_fields(text):
    for path in _paths(json.loads(text)):
        for value in VALUES:
            yield f"{value!a} at /{'/'.join(map(str, path))}", partial(_edited, text, path, value)


def _paths(value, path=()):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield (*path, key)
        yield from _paths(value[key], (*path, key))


def _edited(text, path, value):
    owner = tree = json.loads(text)
    for key in path[:-1]:
        owner = owner[key]
    if value is REMOVED:
        del owner[path[-1]]
    else:
        owner[path[-1]] = value
    return json.dumps(tree).encode()


def glb_fields(data):
    """Spoil each field of the JSON, and each word around it."""
    end = 20 + int.from_bytes(data[12:16], "little")
    for change, edited in json_fields(data[20:end]):
        yield change, lambda edited=edited: glb(json.loads(edited()), data[end + 8 :])
    yield from words(data, [(offset, 4) for offset in (*range(0, 20, 4), *range(end, len(data), 4))])
