"""Runs of fixed-size records, each run one numpy array."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oldbones.binary.codec import Length, Scope, Sized
from oldbones.binary.cursor import Cursor, Fault
from oldbones.diagnostics.codes import BAD_VALUE

Table = NDArray[Any]
"""Rows in the file's own byte order: a structured array, or a plain one of shape (rows, width)."""


class Array(Sized):
    """Rows of one dtype, read as a view of the file's bytes. A dtype such as `("<f4", 3)` gives (rows, 3)."""

    rare_columns: Mapping[str, int | bytes] = {}
    """Columns that a table has only if some row needs them, with the value that the other rows hold."""

    def __init__(self, row: Any, length: Length) -> None:
        super().__init__(length)
        self.row: np.dtype[Any] = np.dtype(row)

    def empty(self) -> Table:
        return np.zeros(0, self.row)

    def widened(self, rows: Table, columns: Mapping[str, Any]) -> Table:
        """Return a copy of the rows with some of the rare columns added."""
        added = [(name, object if isinstance(self.rare_columns[name], bytes) else np.int64) for name in columns]
        wide = np.zeros(len(rows), self.row.descr + added)
        for name in wide.dtype.names or ():
            wide[name] = np.array(columns[name], wide.dtype[name]) if name in columns else rows[name]
        return wide

    def read(self, cursor: Cursor, scope: Scope) -> Table:
        count = self.read_count(cursor, scope, self.row.itemsize)
        return np.ndarray(count, self.row, cursor.data, cursor.skip(count * self.row.itemsize))

    def write(self, value: Table, scope: Scope) -> bytes:
        if not (isinstance(value, np.ndarray) and (value.dtype, value.shape[1:]) == (self.row.base, self.row.shape)):
            value = copy_rows(value, np.zeros(len(value), self.row))
        return self.write_count(len(value), scope) + value.tobytes()

    def offset_in(self, value: Any, keys: Sequence[str], scope: Scope) -> int:
        return self.least_bytes + int(keys[0]) * self.row.itemsize + offset_in_row(self.row, keys[1:])


def offset_in_row(row: np.dtype[Any], keys: Sequence[str]) -> int:
    offset, shape, row = 0, row.shape, row.base
    for key in keys:
        if shape:
            shape = shape[1:]
            offset += int(key) * math.prod(shape) * row.itemsize
        else:
            fields: Any = row.fields or {}
            column, start = fields[key][:2]
            offset, shape, row = offset + start, column.shape, column.base
    return offset


def copy_rows(given: Any, rows: Table) -> Table:
    """Fill `rows` from an array of any number type, matching columns by name. No value may wrap round or overflow."""
    if not len(rows):
        return rows
    given = np.asarray(given, rows.dtype if rows.dtype.names and isinstance(given, list) else None)
    for name in rows.dtype.names or ():
        if name not in (given.dtype.names or ()):
            raise Fault(BAD_VALUE, f"the rows need a column named {name}")
        copy_rows(given[name], rows[name])
    if rows.dtype.names:
        return rows
    if given.shape != rows.shape:
        raise Fault(BAD_VALUE, f"an array of shape {rows.shape} is needed, not {given.shape}")
    with np.errstate(all="ignore"):
        rows[...] = given
        spoilt = np.isinf(rows) != np.isinf(given) if rows.dtype.kind == "f" else rows != given
    if spoilt.any():
        place = np.argwhere(spoilt)[0]
        raise Fault(BAD_VALUE, f"{given[tuple(place)]} does not fit a {rows.dtype.name}").under(place[0])
    return rows
