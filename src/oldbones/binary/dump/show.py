"""A document to JSON."""

import json
from collections.abc import Iterable
from typing import Any

from oldbones.binary import (
    Array,
    Blob,
    Codec,
    Layout,
    List,
    Note,
    Number,
    Numbers,
    Record,
    Scope,
    Text,
    When,
    Wrapper,
    codec_of,
)
from oldbones.binary.dump.names import name_text
from oldbones.binary.dump.numbers import spelt
from oldbones.binary.dump.tables import row_lines

Pieces = list[bytes]
"""Text to be joined. A value that fits on one line is a single piece."""

_HEX_BYTES_A_LINE = 32
_MOST_FIELDS_A_LINE = 6


def show_document(document: Record, preamble: dict[str, Any], encoding: str) -> Pieces:
    """Return UTF-8 JSON: an object of the preamble's entries and then the document's fields."""
    layout = codec_of(type(document))
    assert isinstance(layout, Layout)
    entries = {key: [_plain(value)] for key, value in preamble.items()}
    return [*_object(entries | _Shower(encoding).fields(layout, document, Scope(), b"\n  "), b"\n"), b"\n"]


class _Shower:
    """`margin` is always a line break and the indent of the line on which a value starts."""

    def __init__(self, encoding: str) -> None:
        self.encoding = encoding

    def fields(self, layout: Layout, record: Record, parent: Scope, margin: bytes) -> dict[str, Pieces]:
        scope = layout.scope_of(record, parent)
        entries: dict[str, Pieces] = {}
        for scope.field in layout.stored:
            name, codec, value = scope.field, layout.fields[scope.field], scope[scope.field]
            if isinstance(codec, Note):
                entries |= {name: [_plain(value)]} if value else {}
            elif isinstance(codec, When) and not codec.condition(scope):
                continue
            elif not (isinstance(codec, Blob) and codec.sparse and not value):
                entries[name] = self.value(codec, value, scope, margin)
        if record.misstated:
            words = {word: {"stored": stored, "right": right} for word, (stored, right) in record.misstated.items()}
            entries["misstated"] = [_plain(words)]
        return entries

    def value(self, codec: Codec, value: Any, scope: Scope, margin: bytes) -> Pieces:
        while isinstance(codec, Wrapper) and value is not None:
            codec = codec.inner(scope)
        inner = margin + b"  "
        match codec:
            case _ if value is None:
                return [b"null"]
            case Number():
                return [_numbers(value, codec) if codec.width else spelt(value, codec)]
            case Numbers():
                return [_numbers(value, codec.item)]
            case Text():
                text = name_text(value, self.encoding)
                return [_plain({"hex": value.hex()} if text is None else text)]
            case Blob():
                return _hexadecimal(value, margin)
            case Array():
                return _bracketed(b"[]", ([(b"," + inner).join(lines)] for lines in row_lines(codec, value)), margin)
            case List():
                return _bracketed(b"[]", [self.value(codec.item, item, scope, inner) for item in value], margin)
        assert isinstance(codec, Layout)
        entries = self.fields(codec, value, scope, inner)
        if len(entries) <= _MOST_FIELDS_A_LINE and all(len(pieces) == 1 for pieces in entries.values()):
            return [b"{%b}" % b", ".join(_key(name) + pieces[0] for name, pieces in entries.items())]
        return _object(entries, margin)


def _plain(value: Any) -> bytes:
    """Letters stay as they are, unless there is something among them that a terminal might obey."""
    return json.dumps(value, ensure_ascii=not str(value).isprintable()).encode()


def _key(name: str) -> bytes:
    return b'"%b": ' % name.encode()


def _numbers(values: Iterable[Any], number: Number) -> bytes:
    return b"[%b]" % b", ".join(spelt(value, number) for value in values)


def _hexadecimal(data: bytes, margin: bytes) -> Pieces:
    lines = b'"%b"' % data.hex("\n", -_HEX_BYTES_A_LINE).encode()
    if len(data) <= _HEX_BYTES_A_LINE:
        return [lines]
    return _bracketed(b"[]", [[lines.replace(b"\n", b'",%b  "' % margin)]], margin)


def _object(entries: dict[str, Pieces], margin: bytes) -> Pieces:
    return _bracketed(b"{}", ([_key(name), *pieces] for name, pieces in entries.items()), margin)


def _bracketed(brackets: bytes, items: Iterable[Pieces], margin: bytes) -> Pieces:
    """Put each item on a line of its own."""
    pieces: Pieces = []
    for item in items:
        pieces += [(b"," if pieces else brackets[:1]) + margin + b"  ", *item]
    return [*pieces, margin + brackets[1:]] if pieces else [brackets]
