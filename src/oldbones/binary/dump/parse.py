"""JSON to a document. Every field must be there, and no other, so that a slip of the hand changes nothing unseen."""

from typing import Any

from msgspec import Raw, Struct

from oldbones.binary import (
    Array,
    Blob,
    Codec,
    Fault,
    Layout,
    List,
    Note,
    Number,
    Numbers,
    Optional,
    Record,
    Scope,
    Text,
    When,
    Wrapper,
    codec_of,
)
from oldbones.binary.cursor import under
from oldbones.binary.dump.names import name_bytes
from oldbones.binary.dump.numbers import parsed
from oldbones.binary.dump.pointers import decoded_as
from oldbones.binary.dump.tables import from_hex, parse_rows
from oldbones.diagnostics.codes import BAD_VALUE

Entries = dict[str, Raw]
"""A JSON object whose values are yet to be decoded."""


class _Misstatement(Struct, forbid_unknown_fields=True):
    stored: int
    right: int


class _NameBytes(Struct, forbid_unknown_fields=True):
    hex: str


def parse_document(kind: type[Record], entries: Entries, encoding: str) -> Record:
    layout = codec_of(kind)
    assert isinstance(layout, Layout)
    return _Parser(encoding).record(layout, entries, Scope())


class _Parser:
    def __init__(self, encoding: str) -> None:
        self.encoding = encoding

    def record(self, layout: Layout, entries: Entries, parent: Scope) -> Record:
        scope = Scope(layout, parent)
        with under("misstated"):
            misstated = _misstated(entries.pop("misstated")) if "misstated" in entries else {}
        for name in entries:
            if name not in layout.stored:
                raise Fault(BAD_VALUE, _no_such_field(name, layout)).under(name.replace("~", "~0").replace("/", "~1"))
        try:
            for scope.field in layout.stored:
                self.field(layout.fields[scope.field], entries.get(scope.field), scope)
        except Fault as fault:
            raise fault.under(scope.field) from None
        return layout.record(misstated=misstated, **scope)

    def field(self, codec: Codec, raw: Raw | None, scope: Scope) -> None:
        if isinstance(codec, Note):
            if raw is not None:
                scope[scope.field] = decoded_as(codec.kind, raw)
        elif isinstance(codec, When) and not codec.condition(scope):
            if raw is not None:
                raise Fault(BAD_VALUE, "with this version or type there is no such field; remove it")
        elif raw is not None:
            scope[scope.field] = self.value(codec, raw, scope)
        elif not (isinstance(codec, Blob) and codec.sparse):
            raise Fault(BAD_VALUE, "this field is missing")

    def value(self, codec: Codec, raw: Raw, scope: Scope) -> Any:
        match codec:
            case Optional() if len(raw) == 4 and bytes(raw) == b"null":
                return None
            case Wrapper():
                return codec.from_json(self.value(codec.inner(scope), raw, scope))
            case Number():
                return tuple(_numbers(codec, raw)) if codec.width else _number(codec, raw)
            case Numbers():
                return _numbers(codec.item, raw)
            case Text():
                return self.text(decoded_as(str | _NameBytes, raw))
            case Blob():
                return _bytes(decoded_as(str | list[str], raw))
            case Array():
                return parse_rows(codec, raw)
            case List():
                return self.items(codec.item, decoded_as(list[Raw], raw), scope)
        assert isinstance(codec, Layout)
        return self.record(codec, decoded_as(Entries, raw), scope)

    def items(self, codec: Codec, raws: list[Raw], scope: Scope) -> list[Any]:
        items: list[Any] = []
        try:
            for raw in raws:
                items.append(self.value(codec, raw, scope))
        except Fault as fault:
            raise fault.under(len(items)) from None
        return items

    def text(self, name: str | _NameBytes) -> bytes:
        try:
            return name_bytes(name, self.encoding) if isinstance(name, str) else from_hex(name.hex)
        except UnicodeError:
            raise Fault(BAD_VALUE, f"{name!r:.80} has a letter that {self.encoding} cannot hold") from None


def _no_such_field(name: str, layout: Layout) -> str:
    from difflib import get_close_matches

    if name in layout.fields:
        return "this is worked out from the other fields; remove it"
    advice = "".join(f"; is {match} meant?" for match in get_close_matches(name[:100], layout.stored, 1))
    return f"{layout.record.__name__} has no such field{advice}"


def _misstated(raw: Raw) -> dict[str, tuple[int, int]]:
    return {word: (given.stored, given.right) for word, given in decoded_as(dict[str, _Misstatement], raw).items()}


def _number(number: Number, raw: Raw) -> Any:
    is_float = number.letter == "f"
    value = parsed(decoded_as(float | str if is_float else int | str, raw), is_float)
    number.pack(value)  # later fields may depend on it, so it is checked now
    return value


def _numbers(number: Number, raw: Raw) -> list[Any]:
    values = []
    for index, item in enumerate(decoded_as(list[Raw], raw)):
        with under(index):
            values.append(_number(number, item))
    return values


def _bytes(lines: str | list[str]) -> bytes:
    if isinstance(lines, str):
        return from_hex(lines)
    pieces: list[bytes] = []
    try:
        pieces.extend(map(from_hex, lines))
    except Fault as fault:
        raise fault.under(len(pieces)) from None
    return b"".join(pieces)
