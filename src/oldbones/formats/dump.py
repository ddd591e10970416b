"""A dump: a file's fields as JSON, under a preamble that says how to build it again."""

import codecs
from typing import TypeVar

import msgspec

from oldbones.binary import Fault, Record
from oldbones.binary.cursor import under
from oldbones.binary.dump.parse import Entries, parse_document
from oldbones.binary.dump.pointers import decoded_as
from oldbones.binary.dump.show import show_document
from oldbones.diagnostics import InputError, limits
from oldbones.diagnostics.codes import BAD_VALUE, LIMIT_EXCEEDED, UNKNOWN_FORMAT
from oldbones.files import Source
from oldbones.files.encodings import is_text_encoding
from oldbones.formats.documents import KINDS

DUMP_VERSION = 1

T = TypeVar("T")


def write_dump(document: Record, format: str, encoding: str) -> list[bytes]:
    return show_document(document, {"dump_version": DUMP_VERSION, "format": format, "encoding": encoding}, encoding)


def read_dump(source: Source) -> tuple[Record, str]:
    """Return the document, and the name of its format."""
    entries = _top_level(source)
    try:
        if (version := _take(entries, "dump_version", int)) != DUMP_VERSION:
            message = f"this release builds dumps of version {DUMP_VERSION}, not {version}; a later one may"
            raise Fault(BAD_VALUE, message).under("dump_version")
        if (format := _take(entries, "format", str)) not in KINDS:
            raise Fault(BAD_VALUE, f"{format!r:.40} is none of {', '.join(KINDS)}").under("format")
        if not is_text_encoding(encoding := _take(entries, "encoding", str)):
            raise Fault(BAD_VALUE, f"there is no encoding called {encoding!r:.40}").under("encoding")
        return parse_document(KINDS[format].record, entries, encoding), format
    except Fault as fault:
        raise fault.in_file(source.name) from None


def _take(entries: Entries, name: str, kind: type[T]) -> T:
    with under(name):
        if name not in entries:
            raise Fault(BAD_VALUE, "this field is missing")
        return decoded_as(kind, entries.pop(name))


def _top_level(source: Source) -> Entries:
    """Check the syntax of the whole text, and split its outermost object."""
    start = len(codecs.BOM_UTF8) * source.data.startswith(codecs.BOM_UTF8)
    try:
        source.data.decode()
        entries = msgspec.json.decode(memoryview(source.data)[start:], type=Entries)
    except UnicodeDecodeError as error:
        message = "this is not UTF-8 text; if it is a dump, save it again as UTF-8"
        raise InputError(BAD_VALUE(message, file=source.name, offset=error.start)) from None
    except RecursionError:
        message = f"there are more than {limits.NESTING.most} {limits.NESTING.what}"
        raise InputError(LIMIT_EXCEEDED(message, file=source.name)) from None
    except msgspec.ValidationError:
        entries = {}
    except msgspec.DecodeError as error:
        raise _syntax_error(source, str(error), start) from None
    if "dump_version" not in entries:
        raise InputError(UNKNOWN_FORMAT("this JSON is not a dump: it has no dump_version", file=source.name))
    return entries


def _syntax_error(source: Source, complaint: str, start: int) -> InputError:
    """Give a line and a column, which is how an editor finds a place."""
    what, _, byte = complaint.removeprefix("JSON is malformed: ").partition(" (byte ")
    offset = start + int(byte.rstrip(")")) if byte else len(source.data)
    line, line_start = source.data.count(b"\n", 0, offset) + 1, source.data.rfind(b"\n", 0, offset) + 1
    column = len(source.data[line_start:offset].decode("utf-8-sig", "ignore")) + 1
    message = f"line {line}, column {column} is not valid JSON: {what[0].lower()}{what[1:]}"
    return InputError(BAD_VALUE(message, file=source.name, offset=offset))
