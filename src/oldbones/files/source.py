"""Inputs, and finding the files beside them in any letter case."""

import os
from functools import cached_property
from io import FileIO, TextIOBase
from pathlib import Path, PurePath
from stat import S_ISREG
from typing import BinaryIO

from msgspec import Struct

from oldbones.diagnostics import InputError, Report, UsageError, limits
from oldbones.diagnostics.codes import BAD_USAGE, UNREADABLE
from oldbones.files.names import encodable, folded

StrPath = str | os.PathLike[str]


class Source(Struct, frozen=True):
    """The bytes of one input, and where they came from."""

    name: str
    """How messages refer to it: the path as given, or the name of an archive's member."""
    data: bytes
    path: Path | None = None
    """None for bytes and archive members, which have no neighbours on disk."""

    @property
    def stem(self) -> str:
        return encodable(PurePath(self.name).stem)

    def __repr__(self) -> str:
        return f"Source({self.name!r}, {len(self.data):,} bytes)"


Input = StrPath | bytes | bytearray | memoryview | BinaryIO | Source


def open_source(given: Input, report: Report | None = None) -> Source:
    """Read a path, bytes or an open file. `report` remembers the path, so that no output replaces it."""
    if isinstance(given, Source):
        source = given
    elif isinstance(given, bytes | bytearray | memoryview):
        source = Source("model", bytes(given))
    elif isinstance(given, str | os.PathLike):
        source = _read_path(Path(given))
    elif isinstance(given, TextIOBase) or not hasattr(given, "read") or getattr(given, "closed", False):
        raise UsageError(BAD_USAGE("an input must be a path, bytes, or a file that is open in binary mode"))
    else:
        name = getattr(given, "name", None)
        path = Path(name) if isinstance(name, str) and Path(name).is_file() else None
        source = Source(str(path or "model"), given.read(limits.FILE_BYTES.most + 1), path)
    limits.FILE_BYTES.check(len(source.data), file=source.name)
    if report is not None and source.path is not None:
        report.inputs.append(source.path)
    return source


def _read_path(path: Path) -> Source:
    name = str(path)
    try:
        status = path.stat()
        if not S_ISREG(status.st_mode):
            raise InputError(UNREADABLE("this is a folder or a device, and a file is needed", file=name))
        limits.FILE_BYTES.check(status.st_size, file=name)
        with FileIO(name) as file:
            return Source(name, file.readall(), path)
    except (OSError, ValueError) as error:  # a name with a NUL is a ValueError
        raise InputError(UNREADABLE(getattr(error, "strerror", None) or str(error), file=name)) from error


def files_in(folder: Path, *suffixes: str) -> list[Path]:
    """List a folder's files that end in one of the lower-case suffixes, in an order that ignores case."""
    names = [entry.name for entry in _entries(folder) if entry.name.lower().endswith(suffixes) and entry.is_file()]
    return [folder / name for name in sorted(names, key=lambda name: (folded(name), name))]


def find(folder: Path, *parts: str) -> Path | None:
    """Find `folder/part/part` in any letter case, the exact spelling first.

    Parts are only ever compared with a folder's entries, so no name from a file can lead out of `folder`.
    """
    for part in parts:
        if (match := Listing(folder).find(part)) is None:
            return None
        folder = match
    return folder


class Listing:
    """A folder's names, read once for any number of look-ups."""

    def __init__(self, folder: Path) -> None:
        self._folder, self.names = folder, frozenset(entry.name for entry in _entries(folder))

    def find(self, name: str) -> Path | None:
        match = name if name in self.names else self._by_folded_name.get(folded(name))
        return None if match is None else self._folder / match

    @cached_property
    def _by_folded_name(self) -> dict[str, str]:
        return {folded(name): name for name in sorted(self.names, reverse=True)}


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise InputError(UNREADABLE(error.strerror or str(error), file=str(folder))) from error
