"""Numbers, lists of numbers, text and raw bytes."""

import math
import struct
from collections.abc import Callable, Sequence
from typing import Any

from oldbones.binary.codec import Codec, Length, Scope, Sized, codec_of
from oldbones.binary.cursor import Cursor, Fault
from oldbones.diagnostics.codes import BAD_VALUE


def nan_from_bits(bits: int) -> float:
    """Widen a 32-bit NaN by hand, because the processor would set its quiet bit."""
    return struct.unpack("<d", struct.pack("<Q", bits >> 31 << 63 | 0x7FF << 52 | (bits & 0x7FFFFF) << 29))[0]


def bits_of_nan(nan: float) -> int:
    (wide,) = struct.unpack("<Q", struct.pack("<d", nan))
    return wide >> 63 << 31 | 0xFF << 23 | (wide >> 29 & 0x7FFFFF or 0x400000)


def unpack(format: struct.Struct, cursor: Cursor) -> tuple[Any, ...]:
    """Read numbers as `struct` does, but keep every bit of a NaN."""
    start = cursor.skip(format.size)
    values = format.unpack_from(cursor.data, start)
    if not math.isnan(sum(values)):
        return values
    words = struct.unpack_from(format.format.replace("f", "I"), cursor.data, start)
    return tuple(v if v == v else nan_from_bits(word) for v, word in zip(values, words, strict=True))


class Number(Codec):
    """One number in `struct`'s notation, such as `<I`, or a tuple of `width` of them."""

    def __init__(self, code: str, width: int = 0, *, hexadecimal: bool = False) -> None:
        self.order, self.letter, self.width = code[0], code[1], width
        self.hexadecimal = hexadecimal
        """Whether people read it best in hexadecimal: tags, bit sets and colours."""
        self.one = struct.Struct(code)
        self.format = self.repeated(width or 1)
        self.least_bytes = self.format.size

    def repeated(self, count: int) -> struct.Struct:
        return struct.Struct(f"{self.order}{count}{self.letter}")

    def read(self, cursor: Cursor, scope: Scope) -> Any:
        values = unpack(self.format, cursor)
        return values if self.width else values[0]

    def write(self, value: Any, scope: Scope) -> bytes:
        if self.width and len(value) != self.width:
            raise Fault(BAD_VALUE, f"{self.width} numbers are needed, not {len(value)}")
        return self.pack_all(value) if self.width else self.pack(value)

    def pack(self, value: Any) -> bytes:
        if self.letter == "f" and value != value:
            return struct.pack(self.order + "I", bits_of_nan(value))
        try:
            return self.one.pack(value)
        except (struct.error, OverflowError):
            raise Fault(BAD_VALUE, f"{value!r:.40} is not {self.description}") from None

    def pack_all(self, values: Sequence[Any]) -> bytes:
        pieces: list[bytes] = []
        try:
            pieces.extend(map(self.pack, values))
        except Fault as fault:
            raise fault.under(len(pieces)) from None
        return b"".join(pieces)

    @property
    def description(self) -> str:
        if self.letter == "f":
            return "a number that fits a 32-bit float"
        values = 1 << 8 * self.one.size
        least = -values // 2 if self.letter.islower() else 0
        return f"a whole number from {least:,} to {least + values - 1:,}"

    def offset_in(self, value: Any, keys: Sequence[str], scope: Scope) -> int:
        return int(keys[0]) * self.one.size


def number_of(kind: Any) -> Number:
    number = codec_of(kind)
    assert isinstance(number, Number)
    return number


class Numbers(Sized):
    """A short run of numbers, as a Python list."""

    def __init__(self, item: Any, length: Length) -> None:
        super().__init__(length)
        self.item = number_of(item)

    def read(self, cursor: Cursor, scope: Scope) -> list[Any]:
        count = self.read_count(cursor, scope, self.item.least_bytes)
        return list(unpack(self.item.repeated(count), cursor)) if count else []

    def write(self, value: Sequence[Any], scope: Scope) -> bytes:
        return self.write_count(len(value), scope) + self.item.pack_all(value)

    def offset_in(self, value: Any, keys: Sequence[str], scope: Scope) -> int:
        return self.least_bytes + int(keys[0]) * self.item.least_bytes


class Blob(Sized):
    """Bytes that are kept as they are. A `sparse` one is left out of JSON while it is empty.

    `stated` gives the length from a size word. That word follows from the bytes, so writing has nothing to check.
    """

    def __init__(
        self, length: Length = None, *, stated: Callable[[Scope], int] | None = None, sparse: bool = False
    ) -> None:
        super().__init__(length)
        self.stated, self.sparse = stated, sparse

    def read(self, cursor: Cursor, scope: Scope) -> bytes:
        size = self.stated(scope) if self.stated else self.read_count(cursor, scope, 1)
        return bytes(cursor.take(size)) if size else b""

    def write(self, value: bytes, scope: Scope) -> bytes:
        if not isinstance(value, bytes | bytearray | memoryview):
            raise Fault(BAD_VALUE, f"bytes are needed, not {type(value).__name__}")
        data = bytes(value)
        return self.write_count(len(data), scope) + data

    def offset_in(self, value: Any, keys: Sequence[str], scope: Scope) -> int:
        return self.least_bytes + int(keys[0])


class Text(Blob):
    """A name. It stays bytes in a document, and is text in JSON."""


def decoded(name: bytes, encoding: str) -> str:
    """Return a stored name as text, up to its first NUL."""
    return name.partition(b"\0")[0].decode(encoding, "replace")
