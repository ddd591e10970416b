"""Records as JSON data, for `extras`."""

import math
from typing import Any

import numpy as np

from oldbones.binary import Record
from oldbones.converters.niff.importing.file import Found, NiffFile
from oldbones.formats.niff.words import NONE

_LEFT_OUT = {"misstated", "absent", "block", "nintendo_extension_block", "user_extension_block"}
_NAMES = {"name", "coll_name_index", "coll_group_name_index"}


def plain_record(found: Found) -> dict[str, Any]:
    return plain(found.record, found.file)


def plain(value: Any, file: NiffFile) -> Any:
    """Fields keep their names, with those of a 2.0 block among them. NONE, NaN and infinity become null."""
    if isinstance(value, int):
        return None if value == NONE else value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, np.ndarray):
        rows, names = value.tolist(), value.dtype.names
        value = [dict(zip(names, row, strict=True)) for row in rows] if names else rows
    if isinstance(value, list | tuple):
        return [plain(item, file) for item in value]
    if isinstance(value, dict):
        return {name: plain(item, file) for name, item in value.items()}
    if isinstance(value, Record):
        return _fields(value, file)
    return value.hex() if isinstance(value, bytes) else value


def _fields(record: Record, file: NiffFile) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name in record.__struct_fields__:
        if name in _NAMES:
            fields["name"] = file.name(getattr(record, name))
        elif name not in _LEFT_OUT:
            fields[name] = plain(getattr(record, name), file)
    block = getattr(record, "block", None)
    return fields | _fields(block, file) if block and file.niff.is_2_0 and not block.absent else fields
