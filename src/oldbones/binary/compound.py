"""Lists of records, and fields whose presence or form depends on other fields."""

from collections.abc import Callable, Sequence
from typing import Any

from oldbones.binary.codec import Codec, Length, Scope, Sized, Wrapper, codec_of
from oldbones.binary.cursor import Cursor, Fault
from oldbones.diagnostics import limits
from oldbones.diagnostics.codes import BAD_VALUE, LIMIT_EXCEEDED


class List(Sized):
    def __init__(self, item: Any, length: Length) -> None:
        super().__init__(length)
        self.kind = item

    @property
    def item(self) -> Codec:
        return codec_of(self.kind)

    def read(self, cursor: Cursor, scope: Scope) -> list[Any]:
        count = self.read_count(cursor, scope, self.item.least_bytes or 1)
        read, items, scope.length = self.item.read, [], count
        try:
            for scope.position in range(count):
                items.append(read(cursor, scope))
        except Fault as fault:
            raise fault.under(len(items)) from None
        return items

    def write(self, value: Sequence[Any], scope: Scope) -> bytes:
        return b"".join([self.write_count(len(value), scope), *self.write_items(value, scope)])

    def write_items(self, items: Sequence[Any], scope: Scope) -> list[bytes]:
        write, pieces, scope.length = self.item.write, [], len(items)
        try:
            for scope.position, item in enumerate(items):
                pieces.append(write(item, scope))
        except Fault as fault:
            raise fault.under(len(pieces)) from None
        return pieces

    def offset_in(self, value: Any, keys: Sequence[str], scope: Scope) -> int:
        before = self.least_bytes + sum(map(len, self.write_items(value[: int(keys[0])], scope)))
        return before + (self.item.offset_in(value[int(keys[0])], keys[1:], scope) if keys[1:] else 0)


class Choice(Wrapper):
    """A field whose kind a function picks. Only through this can a record hold its own kind, so depth ends here."""

    def __init__(self, pick: Callable[[Scope], Any]) -> None:
        self.pick = pick

    def inner(self, scope: Scope) -> Codec:
        if scope.depth > limits.NESTING.most:
            raise Fault(LIMIT_EXCEEDED, f"there are more than {limits.NESTING.most} {limits.NESTING.what}")
        return codec_of(self.pick(scope))


class When(Wrapper):
    """A field that is stored only on a condition. Otherwise it has its default, is not written and is not dumped."""

    def __init__(self, condition: Callable[[Scope], object], kind: Any) -> None:
        self.condition, self.kind = condition, kind


class Note(When):
    """A fact about how a record lay on disk, which other fields' codecs set and heed. It has no bytes of its own.

    JSON holds it as a plain value of Python type `kind`, and only where it is true.
    """

    def __init__(self, kind: type) -> None:
        super().__init__(lambda scope: False, kind)


class Optional(Wrapper):
    """A field near the end of its file or block, which is None if the bytes that remain do not hold one."""

    def __init__(self, kind: Any, *, allowed: Callable[[Scope], bool] = lambda scope: True) -> None:
        self.kind, self.allowed = kind, allowed

    def read(self, cursor: Cursor, scope: Scope) -> Any:
        start = cursor.offset
        try:
            return super().read(cursor, scope) if cursor.remaining or not self.allowed(scope) else None
        except Fault:
            if not self.allowed(scope):
                raise
            cursor.offset = start
            return None

    def write(self, value: Any, scope: Scope) -> bytes:
        if value is None and not self.allowed(scope):
            raise Fault(BAD_VALUE, "this may be left out only at the end of the file")
        return b"" if value is None else super().write(value, scope)


class Within(Wrapper):
    """A field that must end inside the number of bytes that the named word gives."""

    def __init__(self, size: str, kind: Any) -> None:
        self.size, self.kind = size, kind

    def read(self, cursor: Cursor, scope: Scope) -> Any:
        end, size = cursor.end, scope[self.size]
        if size > cursor.remaining:
            raise cursor.shortage(size)
        cursor.end = cursor.offset + size
        try:
            return super().read(cursor, scope)
        finally:
            cursor.end = end


class OneOf(Wrapper):
    """A number that selects the form of what follows, and so must be one of those known."""

    def __init__(self, kind: Any, *known: int) -> None:
        self.kind, self.known = kind, known

    def from_json(self, value: int, offset: int | None = None) -> int:
        if value not in self.known:
            spelt = [f"{word:#x}" if word > 256 else str(word) for word in (value, *self.known)]
            raise Fault(BAD_VALUE, f"{spelt[0]} is none of the known values: {', '.join(spelt[1:])}", offset)
        return value

    def read(self, cursor: Cursor, scope: Scope) -> int:
        offset = cursor.offset
        return self.from_json(super().read(cursor, scope), offset)

    def write(self, value: int, scope: Scope) -> bytes:
        return super().write(self.from_json(value), scope)
