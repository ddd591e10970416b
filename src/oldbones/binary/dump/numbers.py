"""How JSON spells numbers: floats as briefly as 32 bits allow, and in strings whatever JSON has no number for."""

import math
import re
from typing import Any

import msgspec
import numpy as np

from oldbones.binary import Fault, Number, Table
from oldbones.binary.plain import bits_of_nan, nan_from_bits
from oldbones.diagnostics.codes import BAD_VALUE

_NONE = 0xFFFFFFFF
_NAMED_FLOATS = {"Infinity": math.inf, "-Infinity": -math.inf, "NaN": math.nan}
_NAN = re.compile(r"NaN\((0x[7F]F[89A-F][0-9A-F]{5})\)", re.IGNORECASE)
_HEXADECIMAL = re.compile(r"0x[0-9A-F]{1,16}", re.IGNORECASE)
_EXACT_POWERS_OF_TEN = np.array([float(10**k) for k in range(23)])


def spelt(value: Any, number: Number) -> bytes:
    """Return one number as JSON."""
    if number.letter == "f":
        return _spelt_float(value)
    if value == _NONE and number.order == ">":  # only NIFF is big-endian, and only NIFF has NONE
        return b'"NONE"'
    return b'"0x%08X"' % value if number.hexadecimal else b"%d" % value


def _spelt_float(value: float) -> bytes:
    if math.isnan(value):
        return b'"NaN(0x%08X)"' % bits_of_nan(value)
    if math.isinf(value):
        return b'"Infinity"' if value > 0 else b'"-Infinity"'
    return msgspec.json.encode(float(np.format_float_scientific(np.float32(value))))


def spelt_column(column: Table) -> list[bytes]:
    """Return each of (n,) numbers as JSON, n > 0."""
    if column.dtype.kind != "f":
        text = msgspec.json.encode(column.tolist())[1:-1]
        return (text.replace(b"%d" % _NONE, b'"NONE"') if column.dtype.str == ">u4" else text).split(b",")
    singles = column.astype(np.float32)
    decimals, unsolved = _shortest_decimals(singles)
    tokens = msgspec.json.encode(decimals.tolist())[1:-1].split(b",")
    for row, bits in zip(unsolved.tolist(), singles.view(np.uint32)[unsolved].tolist(), strict=True):
        tokens[row] = _spelt_float(nan_from_bits(bits) if np.isnan(singles[row]) else float(singles[row]))
    return tokens


@np.errstate(all="ignore")
def _shortest_decimals(singles: Table) -> tuple[Table, Table]:
    """Return, as doubles, the decimals of fewest digits that round to (n,) floats, and the rows left unsolved.

    numpy's own shortest printing takes a microsecond a value. Instead, round all values to 6, 7, 8 and then 9 digits
    until they survive. Six digits always pass through a float, so a shorter decimal shows up as trailing zeros. An
    integer divided by an exact power of ten is the double nearest that decimal, which therefore prints as it.
    """
    decimals = singles.astype(np.float64)
    exponents = np.floor(np.log10(np.abs(decimals)))
    in_reach = (exponents >= -14) & (exponents <= 5)  # where all four scales are exact powers
    pending = np.flatnonzero(in_reach)
    for digits in range(6, 10):
        scale = _EXACT_POWERS_OF_TEN[digits - 1 - exponents[pending].astype(int)]
        rounded = np.rint(decimals[pending] * scale) / scale
        survives = rounded.astype(np.float32) == singles[pending]
        decimals[pending[survives]] = rounded[survives]
        pending = pending[~survives]
    return decimals, np.concatenate([np.flatnonzero(~in_reach & (singles != 0)), pending])


def parsed(value: Any, is_float: bool) -> Any:
    """Return the number that a decoded JSON value stands for."""
    if not isinstance(value, str):
        return value
    if is_float:
        if (nan := _NAN.fullmatch(value)) and int(nan[1], 16) & 0x7FFFFF:
            return nan_from_bits(int(nan[1], 16))
        if value in _NAMED_FLOATS:
            return _NAMED_FLOATS[value]
        wanted = 'a number without quotes, "Infinity", "-Infinity" or a NaN such as "NaN(0x7FC00000)"'
    elif value == "NONE":
        return _NONE
    elif _HEXADECIMAL.fullmatch(value):
        return int(value, 16)
    else:
        wanted = 'a whole number without quotes, a hexadecimal one such as "0x1F", or "NONE"'
    raise Fault(BAD_VALUE, f"{wanted} is needed, not {value!r:.40}")
