"""Unpacking an XARC archive into a folder, and packing a folder into one.

A folder cannot hold all that an archive does: the order, the flags, and names that repeat or that no file system
allows. Those go into an index beside the members, so that packing gives the same bytes again.
"""

import unicodedata
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from oldbones.api.codes import MEMBERS_CHANGED, NOT_ONE_TREE
from oldbones.binary import decoded
from oldbones.converters.options import Options
from oldbones.diagnostics import InputError, Report, limits
from oldbones.diagnostics.codes import BAD_VALUE, FEATURE_DROPPED, RENAMED, UNKNOWN_FORMAT, UNREADABLE
from oldbones.files import Chunks, Input, StrPath, files_in, legal_file_name, open_source, unique_names, write_files
from oldbones.files.names import folded
from oldbones.formats.identify import identify
from oldbones.formats.tlj.words import ENCODING
from oldbones.formats.tlj.xarc import Member, Xarc, read_xarc, write_xarc

INDEX_NAME = ".oldbones-index.json"
_LITTER = ("thumbs.db", "desktop.ini")
_Word = Annotated[int, Meta(ge=0, lt=2**32)]


class _Listed(Struct, omit_defaults=True):
    file: str
    name: Annotated[str, Meta(pattern="^[\\x01-\\xff]*$")]
    """In the archive: each character stands for the byte of its number."""
    flag: _Word = 0


class _Index(Struct, omit_defaults=True):
    members: list[_Listed] = []
    unknown: _Word = 1
    padding: bytes = b""
    trailing_bytes: bytes = b""


def unpack(archive: Input, folder: StrPath, *, encoding: str | None = None, force: bool = False) -> Report:
    """Write each member of an archive as a file directly in `folder`, whatever its name says."""
    encoding, report = Options(encoding=encoding).encoding or ENCODING, Report()
    source = open_source(archive, report)
    report.file = source.name
    if (found := identify(source)) != "xarc":
        raise InputError(UNKNOWN_FORMAT(f"this is {found.upper()}, not an XARC archive", file=source.name))
    xarc = read_xarc(source)
    names = [decoded(member.name, encoding) for member in xarc.members]
    files = unique_names([INDEX_NAME, *map(legal_file_name, names)])[1:]
    if renamed := [(name, file) for name, file in zip(names, files, strict=True) if name != file]:
        message = "{!r} is unpacked as {!r}; packing restores the name".format(*renamed[0])
        report.add(RENAMED(message, count=len(renamed)))
    listed = [_Listed(file, m.name.decode("latin-1"), m.flag) for file, m in zip(files, xarc.members, strict=True)]
    index = msgspec.json.encode(_Index(listed, xarc.unknown, xarc.padding, xarc.trailing_bytes))
    contents: dict[Path, Chunks] = {Path(folder, file): [m.data] for file, m in zip(files, xarc.members, strict=True)}
    write_files(contents | {Path(folder, INDEX_NAME): [msgspec.json.format(index), b"\n"]}, report, force=force)
    return report


def pack(folder: StrPath, archive: StrPath, *, encoding: str | None = None, force: bool = False) -> Report:
    """Make an archive of a folder's files. Those that `unpack` listed keep their place, and new ones follow by name."""
    encoding, folder, report = Options(encoding=encoding).encoding or ENCODING, Path(folder), Report(str(folder))
    if not folder.is_dir():
        raise InputError(UNREADABLE("there is no such folder", file=str(folder)))
    paths = {path.name: path for path in files_in(folder, "")}
    index = _read_index(paths.pop(INDEX_NAME), report) if INDEX_NAME in paths else None
    chosen = _choose_members(paths, index, encoding, report)
    limits.FILE_BYTES.check(sum(path.stat().st_size for path, _ in chosen), file=str(folder))
    members = [
        Member(listed.name.encode("latin-1"), open_source(path, report).data, listed.flag) for path, listed in chosen
    ]
    if inner := sorted(path.name for path in folder.iterdir() if path.is_dir() and not path.name.startswith(".")):
        report.add(FEATURE_DROPPED(f"an archive holds no folders, so {inner[0]!r} was left out", count=len(inner)))
    if (trees := sum(member.name.lower().endswith(b".xrc") for member in members)) != 1:
        report.add(NOT_ONE_TREE(f"the game needs exactly one .xrc in an archive, and this has {trees}"))
    index = index or _Index()
    xarc = Xarc(index.unknown, members, index.padding, index.trailing_bytes)
    write_files({Path(archive): write_xarc(xarc)}, report, force=force)
    return report


def _read_index(path: Path, report: Report) -> _Index:
    try:
        return msgspec.json.decode(open_source(path, report).data.decode("utf-8-sig"), type=_Index)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(BAD_VALUE(f"{error}; mend this index, or delete it", file=str(path))) from error


def _choose_members(
    paths: dict[str, Path], index: _Index | None, encoding: str, report: Report
) -> list[tuple[Path, _Listed]]:
    by_folded_name = {folded(name): path for name, path in paths.items()}
    found = [(paths.get(m.file) or by_folded_name.get(folded(m.file)), m) for m in (index.members if index else ())]
    kept = [(path, listed) for path, listed in found if path is not None]
    taken = {path for path, _ in kept}
    new = [p for name, p in paths.items() if p not in taken and name[0] != "." and name.lower() not in _LITTER]
    if index and new:
        report.add(MEMBERS_CHANGED(f"{new[0].name!r} is new since unpacking, and was added", count=len(new)))
    if gone := [listed.file for path, listed in found if path is None]:
        report.add(MEMBERS_CHANGED(f"{gone[0]!r} has gone since unpacking, and was left out", count=len(gone)))
    return kept + [(path, _Listed(path.name, _member_name(path, encoding).decode("latin-1"))) for path in new]


def _member_name(path: Path, encoding: str) -> bytes:
    try:
        return unicodedata.normalize("NFC", path.name).encode(encoding)  # macOS stores accents apart from letters
    except UnicodeEncodeError as error:
        message = f"{encoding} cannot hold this name; rename the file, or choose another --encoding"
        raise InputError(BAD_VALUE(message, file=str(path))) from error
