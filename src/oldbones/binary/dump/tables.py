"""Arrays in JSON, one row a line. They go a block of rows at a time, so that little memory is needed."""

import struct
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain
from operator import attrgetter
from typing import Any

import msgspec
import numpy as np

from oldbones.binary import Array, Fault, Number, Table
from oldbones.binary.cursor import under
from oldbones.binary.dump.numbers import parsed, spelt_column
from oldbones.binary.dump.pointers import decoded_as
from oldbones.diagnostics.codes import BAD_VALUE

_BLOCK_ROWS = 16384


def row_lines(array: Array, rows: Table) -> Iterator[list[bytes]]:
    """Yield the rows as JSON, in blocks."""
    rare = [name for name in rows.dtype.names or () if name in array.rare_columns]
    for first in range(0, len(rows), _BLOCK_ROWS):
        block = rows[first : first + _BLOCK_ROWS]
        columns: list[Table] = []
        template = _template(array.row, block, columns)
        lines = list(map(template.__mod__, zip(*map(spelt_column, columns), strict=True)))
        for name in rare:
            for row, value in enumerate(block[name].tolist()):
                if value != array.rare_columns[name]:
                    shown = msgspec.json.encode(value.hex() if isinstance(value, bytes) else value)
                    lines[row] = b'%b, "%b": %b}' % (lines[row][:-1], name.encode(), shown)
        yield lines


def _template(row: np.dtype[Any], block: Table, columns: list[Table]) -> bytes:
    """Return a row's JSON with `%b` for each number, and add those numbers' (rows,) columns to `columns`."""
    if row.shape:
        return b"[%b]" % b", ".join(_template(row.base, block[:, i], columns) for i in range(row.shape[0]))
    if row.names:
        fields = (b'"%b": %b' % (name.encode(), _template(row[name], block[name], columns)) for name in row.names)
        return b"{%b}" % b", ".join(fields)
    columns.append(block)
    return b"%b"


def parse_rows(array: Array, raw: msgspec.Raw) -> Table:
    raw_rows = decoded_as(list[msgspec.Raw], raw)
    rows = np.zeros(len(raw_rows), array.row)
    rare: dict[str, list[Any]] = {name: [] for name in array.rare_columns}
    block_type = list[_row_type(array.row, tuple(array.rare_columns.items()))]  # type: ignore[misc, valid-type]
    for first in range(0, len(rows), _BLOCK_ROWS):
        block = decoded_as(block_type, b"[%b]" % b",".join(raw_rows[first : first + _BLOCK_ROWS]), first)
        try:
            _fill(rows[first : first + _BLOCK_ROWS], _flat(array.row, block))
        except (Fault, OverflowError, struct.error):
            _check_each(array.row, block, first)
            raise
        for name, column in rare.items():
            column += map(attrgetter(name), block)
    used = {name: _rare_column(name, column, array) for name, column in rare.items() if column.count(None) < len(rows)}
    return array.widened(rows, used) if used else rows


@cache
def _row_type(row: np.dtype[Any], rare: tuple[tuple[str, int | bytes], ...] = ()) -> Any:
    if row.shape:
        return tuple[(_row_type(row.base),) * row.shape[0]]  # type: ignore[misc]
    if not row.names:
        return float | str if row.kind == "f" else int | str
    fields: list[Any] = [(name, _row_type(row[name])) for name in row.names]
    fields += [(name, (str if isinstance(usual, bytes) else int) | None, None) for name, usual in rare]
    return msgspec.defstruct("Row", fields, forbid_unknown_fields=True, gc=False)


def _flat(kind: np.dtype[Any], values: Iterable[Any]) -> list[Any]:
    return list(chain.from_iterable(values) if kind.shape else values)


def _fill(target: Table, values: list[Any]) -> None:
    """Store one decoded value for each element of the target, in row order."""
    for name in target.dtype.names or ():
        _fill(target[name], _flat(target.dtype[name], map(attrgetter(name), values)))
    if target.dtype.names:
        return
    number, is_float = _number_for(target.dtype), target.dtype.kind == "f"
    if str in set(map(type, values)):
        stored = np.frombuffer(number.pack_all([parsed(value, is_float) for value in values]), target.dtype)
    else:
        stored = np.frombuffer(number.repeated(len(values)).pack(*values), target.dtype)
    target[...] = stored.reshape(target.shape)


@cache
def _number_for(dtype: np.dtype[Any]) -> Number:
    return Number(dtype.str[0] + {"f4": "f", "u4": "I", "i4": "i", "u2": "H"}[dtype.str[1:]])


def _check_each(item: np.dtype[Any], values: Any, first_index: int = 0) -> None:
    """Go through values one by one, to name the first that does not fit."""
    for index, value in enumerate(values, first_index):
        with under(index):
            _check(item, value)


def _check(kind: np.dtype[Any], value: Any) -> None:
    if kind.shape:
        _check_each(kind.base, value)
    elif kind.names:
        for name in kind.names:
            with under(name):
                _check(kind[name], getattr(value, name))
    else:
        _number_for(kind).pack(parsed(value, kind.kind == "f"))


def _rare_column(name: str, given: list[Any], array: Array) -> list[Any]:
    column = [array.rare_columns[name]] * len(given)
    for row, value in enumerate(given):
        with under(row, name):
            if isinstance(value, str):
                column[row] = from_hex(value)
            elif value is not None:
                _check(np.dtype(">u4"), value)
                column[row] = value
    return column


def from_hex(text: str) -> bytes:
    try:
        return bytes.fromhex(text)
    except ValueError:
        raise Fault(BAD_VALUE, f"pairs of hexadecimal digits are needed, not {text!r:.80}") from None
