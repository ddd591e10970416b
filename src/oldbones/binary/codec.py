"""What all kinds of field share: the `Codec` interface, and the `Scope` through which a field sees its record."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar

from oldbones.binary.cursor import Cursor, Fault
from oldbones.diagnostics.codes import BAD_VALUE

if TYPE_CHECKING:
    from oldbones.binary.layout import Layout


class Scope(dict[str, Any]):
    """The values of one record's fields so far. A name that it lacks is sought in the enclosing records."""

    __slots__ = ("depth", "field", "layout", "length", "misstated", "parent", "position", "starts")

    def __init__(self, layout: "Layout | None" = None, parent: "Scope | None" = None) -> None:
        self.layout: Any = layout
        self.parent: Any = parent
        self.depth: int = 0 if parent is None else parent.depth + 1
        self.misstated: dict[str, tuple[int, int]] = {}
        self.starts: list[int] = []
        """The offset of each of the layout's steps so far, and at last that of the record's end."""
        self.field = ""
        """The field in hand."""
        self.position = self.length = 0
        """The item in hand, and the number of items, where that field is a list."""

    def __missing__(self, name: str) -> Any:
        if self.parent is None:
            raise KeyError(name)
        return self.parent[name]

    def start_of(self, field: str) -> int:
        step, offset = self.layout.places[field]
        return self.starts[step] + offset

    def span(self, first: str | None, stop: str | None) -> int:
        """Count the bytes from the start of one field to that of another. None is the record's own start, or end."""
        places, starts = self.layout.places, self.starts
        first_step, first_offset = places[first] if first else (0, 0)
        stop_step, stop_offset = places[stop] if stop else (-1, 0)
        return starts[stop_step] + stop_offset - starts[first_step] - first_offset

    def note(self, word: str, stored: int, right: int) -> None:
        """Remember a word that the file gives wrongly."""
        if stored != right:
            self.misstated[word] = stored, right

    def restate(self, word: str, right: int) -> int:
        """Return what to write for a word: the file's own mistake, unless an edit has changed the right value."""
        stored, was_right = self.misstated.get(word, (right, right))
        return stored if was_right == right else right


class Codec:
    """How one kind of value lies in a file."""

    least_bytes = 0
    """No value is smaller. This bounds the count of a list of them."""

    def read(self, cursor: Cursor, scope: Scope) -> Any:
        raise NotImplementedError

    def write(self, value: Any, scope: Scope) -> bytes:
        raise NotImplementedError

    def offset_in(self, value: Any, keys: Sequence[str], scope: Scope) -> int:
        """Return how far into `value` the rest of a path leads."""
        return 0


class Wrapper(Codec):
    """A codec that adds something on disk to another, which alone shows in JSON."""

    kind: Any

    def inner(self, scope: Scope) -> Codec:
        return codec_of(self.kind)

    def from_json(self, value: Any) -> Any:
        """Return the document's form of what the inner codec has parsed."""
        return value

    def read(self, cursor: Cursor, scope: Scope) -> Any:
        return self.inner(scope).read(cursor, scope)

    def write(self, value: Any, scope: Scope) -> bytes:
        return self.inner(scope).write(value, scope)

    def offset_in(self, value: Any, keys: Sequence[str], scope: Scope) -> int:
        return self.inner(scope).offset_in(value, keys, scope)


Length = Codec | str | Callable[[Scope], int] | None
"""Where a count comes from: a word just before the items, a named `Count`, a formula, or all that remains."""


class Sized(Codec):
    """A run of items, and the rule for their number."""

    def __init__(self, length: Length) -> None:
        self.length = length
        self.least_bytes = length.least_bytes if isinstance(length, Codec) else 0

    def read_count(self, cursor: Cursor, scope: Scope, item_bytes: int) -> int:
        length, offset = self.length, cursor.offset
        if isinstance(length, str):
            count = scope[length]
        elif isinstance(length, Codec):
            count = length.read(cursor, scope)
        else:
            count = length(scope) if length else cursor.remaining // item_bytes
        if not 0 <= count * item_bytes <= cursor.end - cursor.offset:
            cursor.require(count, item_bytes, scope.start_of(length) if isinstance(length, str) else offset)
        return count

    def write_count(self, count: int, scope: Scope) -> bytes:
        """Return the bytes that go before the items, having checked their number against the other fields."""
        length = self.length
        if isinstance(length, Codec):
            return length.write(count, scope)
        wanted = scope.setdefault(length, count) if isinstance(length, str) else length(scope) if length else count
        if count != wanted:
            raise Fault(BAD_VALUE, f"its length is {count:,}, but the fields before it call for {wanted:,}")
        return b""


@cache
def codec_of(kind: Any) -> Codec:
    """Return the codec of an annotation or a record class, or the argument itself if it is one."""
    if isinstance(kind, Codec):
        return kind
    if getattr(kind, "__origin__", None) is ClassVar:
        return codec_of(kind.__args__[0])
    return codec_of(kind.__metadata__[0]) if hasattr(kind, "__metadata__") else kind.make_layout()
