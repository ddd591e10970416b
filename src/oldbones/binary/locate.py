"""From a field's path to its place in the file."""

from contextlib import suppress
from functools import cached_property
from typing import Any

from oldbones.binary.codec import Scope, codec_of
from oldbones.binary.cursor import Cursor, Trail
from oldbones.binary.layout import Record
from oldbones.diagnostics import Code, Diagnostic, InputError
from oldbones.files import Source


class Locator:
    """Blames the fields of a file that has been read without error.

    It costs nothing until it is first asked. Then it reads the file once more, noting where each record lies.
    """

    def __init__(self, source: Source, kind: type[Record]) -> None:
        self.source, self.kind = source, kind

    def blame(self, code: Code, message: str, path: str, count: int = 1) -> Diagnostic:
        """Return a diagnostic about the field at a path such as `/groups/0/faces/2/vertices/17/j1`."""
        return code(message, file=self.source.name, path=path, offset=self.offset(path), count=count)

    def error(self, code: Code, message: str, path: str, count: int = 1) -> InputError:
        return InputError(self.blame(code, message, path, count))

    def offset(self, path: str) -> int:
        """Return where the field starts. A path that leads nowhere gives the last field on it that exists."""
        value, trail = self._traced
        keys, offset = path.split("/")[1:], 0
        with suppress(LookupError, ValueError, AttributeError):
            while keys:
                place, name = trail[id(value)], keys.pop(0)
                offset = place.fields[name]
                value, keys = _record_in_lists(getattr(value, name), keys, trail)
                if id(value) in trail:
                    offset = trail[id(value)].start
                elif keys:
                    return offset + place.scope.layout.fields[name].offset_in(value, keys, place.scope)
        return offset

    @cached_property
    def _traced(self) -> tuple[Any, Trail]:
        cursor = Cursor(self.source.data)
        cursor.trail = {}
        return codec_of(self.kind).read(cursor, Scope()), cursor.trail


def _record_in_lists(value: Any, keys: list[str], trail: Trail) -> tuple[Any, list[str]]:
    """Follow keys through lists if that leads to a record, and return what is reached and the keys left."""
    item, used = value, 0
    while used < len(keys) and isinstance(item, list):
        item, used = item[int(keys[used])], used + 1
    return (item, keys[used:]) if id(item) in trail else (value, keys)
