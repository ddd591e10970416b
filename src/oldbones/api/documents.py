"""A file itself, field by field: as typed objects, or as JSON."""

from pathlib import Path
from typing import Any

from msgspec import structs

from oldbones.binary import Record, decode, encode
from oldbones.diagnostics import InputError, Report, UsageError, limits
from oldbones.diagnostics.codes import BAD_USAGE, UNKNOWN_FORMAT
from oldbones.files import Input, Source, StrPath, open_source, write_files
from oldbones.files.encodings import is_text_encoding
from oldbones.formats.documents import KINDS
from oldbones.formats.dump import read_dump, write_dump
from oldbones.formats.identify import identify


def read(source: Input) -> Any:
    """Return a CIR, ANI, TM, BIFF, XMG, XRC, XARC or NIFF as its document: typed fields that may be edited.

    Its arrays are edited in place, `model.groups[0].faces[0].vertices["w"][17] = 0.5`, or replaced.
    """
    opened = open_source(source)
    return decode(KINDS[_format_of(opened)].record, opened, editable=True)


def write(document: Record, path: StrPath | None = None, *, force: bool = False) -> bytes:
    """Return a document's bytes, and write them to `path` if one is given. Counts and sizes follow any edits."""
    if not any(type(document).__name__ == kind.class_name for kind in KINDS.values()):
        raise UsageError(BAD_USAGE(f"write takes what read returns, not a {type(document).__name__}; see also save"))
    data = _checked_bytes(document, str(path or "document"))
    if path is not None:
        write_files({Path(path): [data]}, Report(), force=force)
    return data


def dump(source: Input, path: StrPath | None = None, *, encoding: str | None = None, force: bool = False) -> str:
    """Return every field of a file as JSON, and write that to `path` if one is given."""
    report = Report()
    pieces = dump_pieces(source, encoding, report)
    if path is not None:
        write_files({Path(path): pieces}, report, force=force)
    return b"".join(pieces).decode()


def build(source: Input, path: StrPath | None = None, *, force: bool = False) -> bytes:
    """Return the file that a dump describes, and write it to `path` if one is given.

    The dump is a path, bytes, an open file, or the very text that `dump` returns.
    """
    report = Report()
    data, _ = built_file(source, report)
    if path is not None:
        write_files({Path(path): [data]}, report, force=force)
    return data


def dump_pieces(given: Input, encoding: str | None, report: Report) -> list[bytes]:
    """Return a file's dump as UTF-8, in pieces."""
    if encoding is not None and not is_text_encoding(encoding):
        raise UsageError(BAD_USAGE(f"there is no encoding called {encoding!r}"))
    source = open_source(given, report)
    report.file, format = source.name, _format_of(source)
    pieces = write_dump(decode(KINDS[format].record, source), format, encoding or KINDS[format].encoding)
    limits.FILE_BYTES.check(sum(map(len, pieces)), file=f"the dump of {source.name}")  # or it could not be built
    return pieces


def built_file(given: Input, report: Report) -> tuple[bytes, str]:
    """Return the bytes that a dump describes, and the name of their format."""
    is_text = isinstance(given, str) and given.lstrip().startswith("{") and '"dump_version"' in given
    source = open_source(Source("dump", str(given).encode()) if is_text else given, report)
    report.file = source.name
    document, format = read_dump(source)
    return _checked_bytes(document, source.name), format


def _format_of(source: Source) -> str:
    if (format := identify(source)) not in KINDS:
        message = "this is glTF, which has no dump; to edit its JSON, convert it to .gltf"
        raise InputError(UNKNOWN_FORMAT(message, file=source.name))
    return format


def _checked_bytes(document: Record, name: str) -> bytes:
    """Encode a document and read it again, so that fields which contradict each other never reach a file."""
    data = encode(document, name)
    try:
        decode(type(document), Source(name, data))
    except InputError as error:
        message = f"the result could not be read again: {error.diagnostic.message}"
        raise InputError(structs.replace(error.diagnostic, message=message, offset=None)) from None
    return data
