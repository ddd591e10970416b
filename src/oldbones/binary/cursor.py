"""A position in a file's bytes that cannot pass their end, and the exception for what is wrong there."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from msgspec import Struct

from oldbones.diagnostics import Code, InputError
from oldbones.diagnostics.codes import TRUNCATED


class Fault(Exception):
    """A bad field. Its path is gathered while the exception rises, so a good file pays nothing for paths."""

    def __init__(self, code: Code, message: str, offset: int | None = None) -> None:
        super().__init__(message)
        self.code, self.message, self.offset, self.path = code, message, offset, ""

    def under(self, *keys: str | int) -> "Fault":
        self.path = "".join(f"/{key}" for key in keys) + self.path
        return self

    def in_file(self, file: str) -> InputError:
        return InputError(self.code(self.message, file=file, path=self.path, offset=self.offset))


@contextmanager
def under(*keys: str | int) -> Iterator[None]:
    """Put any fault under this part of a path."""
    try:
        yield
    except Fault as fault:
        raise fault.under(*keys) from None


class Place(Struct):
    """Where a record and each of its fields start."""

    start: int
    fields: dict[str, int]
    scope: Any = None
    """The record's `Scope`, if paths can lead on into its fields."""


Trail = dict[int, Place]
"""The places of records, by their `id`."""


class Cursor:
    __slots__ = ("data", "end", "offset", "trail")

    def __init__(self, data: bytes | bytearray) -> None:
        self.data = memoryview(data)
        self.offset = 0
        self.end = len(data)
        self.trail: Trail | None = None
        """If not None, each record that is read adds its place."""

    @property
    def remaining(self) -> int:
        return self.end - self.offset

    def skip(self, size: int) -> int:
        """Move on by `size` bytes, and return the offset at which they start."""
        start = self.offset
        if not 0 <= size <= self.end - start:
            raise self.shortage(size)
        self.offset = start + size
        return start

    def take(self, size: int) -> memoryview:
        return self.data[self.skip(size) : self.offset]

    def shortage(self, size: int) -> Fault:
        if size < 0:
            return Fault(TRUNCATED, f"the stated size is {-size:,} bytes too small for what it covers", self.offset)
        return Fault(TRUNCATED, f"{size:,} bytes are needed, but {self._left()}", self.offset)

    def require(self, count: int, item_bytes: int, count_offset: int) -> None:
        """Refuse a count that the remaining bytes cannot hold, before anything is allocated for it."""
        if count < 0:
            raise self.shortage(count * item_bytes)
        if count * item_bytes > self.end - self.offset:
            need = f"a count of {count:,} needs at least {count * item_bytes:,} bytes"
            raise Fault(TRUNCATED, f"{need}, but {self._left()}", count_offset)

    def _left(self) -> str:
        whole = "the file" if self.end == len(self.data) else "its block"
        return f"{whole} has only {self.remaining:,} more"
