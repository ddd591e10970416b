"""Words that follow from the rest of a record, and so are no part of a document."""

from collections.abc import Callable
from typing import Any

from oldbones.binary.codec import Codec, Scope
from oldbones.binary.cursor import Cursor, Fault
from oldbones.binary.plain import number_of
from oldbones.diagnostics.codes import BAD_VALUE


class Derived(Codec):
    def __init__(self, word: Any) -> None:
        self.word = number_of(word)
        self.least_bytes = self.word.least_bytes

    def right_value(self, name: str, scope: Scope) -> int:
        """Work the word out, once all the record's fields are placed."""
        raise NotImplementedError


class Constant(Derived):
    """A tag or a marker. Any other value is an error."""

    def __init__(self, word: Any, value: int) -> None:
        super().__init__(word)
        self.value = value

    def mismatch(self, stored: int, offset: int) -> Fault:
        return Fault(BAD_VALUE, f"{self.value:#010x} belongs here, not {stored:#010x}", offset)

    def read(self, cursor: Cursor, scope: Scope) -> int:
        if (stored := self.word.read(cursor, scope)) != self.value:
            raise self.mismatch(stored, cursor.offset - self.least_bytes)
        return stored

    def write(self, value: None, scope: Scope) -> bytes:
        return self.word.pack(self.value)

    def right_value(self, name: str, scope: Scope) -> int:
        return self.value


class Count(Derived):
    """The length of the lists that name it."""

    def right_value(self, name: str, scope: Scope) -> int:
        return scope.get(name, 0)


class Computed(Derived):
    """A word that a file may get wrong and still be read. The mistake is kept in the record's `misstated`."""

    def __init__(self, word: Any, formula: Callable[[Scope], int]) -> None:
        super().__init__(word)
        self.formula = formula

    def right_value(self, name: str, scope: Scope) -> int:
        return self.formula(scope)


class Span(Computed):
    """A size in bytes, from the start of field `first` to that of `stop`. By default it is the whole record's."""

    def __init__(self, word: Any, first: str | None = None, stop: str | None = None) -> None:
        super().__init__(word, lambda scope: scope.span(first, stop))
