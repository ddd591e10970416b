"""An archive on disk, whose members are read one at a time and only when asked for."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from msgspec import Struct

from oldbones.binary import decoded
from oldbones.diagnostics import InputError, Report
from oldbones.diagnostics.codes import UNREADABLE
from oldbones.files import Chunks, Source, open_source
from oldbones.files.names import folded
from oldbones.formats.tlj.xarc import Entry, read_directory, read_member, read_xarc, write_xarc


class Member(Struct, frozen=True):
    archive: Path
    place: str
    """The archive's path within the install, as `4a/0b/0b.xarc`."""
    name: str
    offset: int
    size: int

    def __str__(self) -> str:
        return f"{self.archive}/{self.name}"

    @property
    def stem(self) -> str:
        return self.name.rpartition(".")[0] or self.name

    @property
    def folders(self) -> list[str]:
        return self.place.split("/")[:-1]

    def read(self, report: Report | None = None) -> Source:
        """`report` remembers the archive, so that no output replaces it."""
        if report is not None and self.archive not in report.inputs:
            report.inputs.append(self.archive)
        with _opened(self.archive) as file:
            return read_member(file, Entry(b"", self.size, 0, self.offset), str(self))


class Archive:
    def __init__(self, path: Path, place: str, encoding: str) -> None:
        self.path, self.place, self.encoding = path, place, encoding
        with _opened(path) as file:
            entries = read_directory(file, str(path))
        self._by_name: dict[bytes, Member] = {}
        for entry in entries:  # the engine takes the first of equal names
            member = Member(path, place, decoded(entry.name, encoding), entry.offset, entry.size)
            self._by_name.setdefault(entry.name, member)

    def ending(self, *suffixes: str) -> list[Member]:
        return [member for member in self._by_name.values() if member.name.lower().endswith(suffixes)]

    def namesake(self, other: Member) -> Member | None:
        """Find the member of the same name as one of another edition of this archive."""
        return next((member for member in self._by_name.values() if member.name == other.name), None)

    def member(self, name: bytes) -> Member | None:
        """Find the member that a resource names: by its exact spelling, as the engine does, or else in any case."""
        if name in self._by_name:
            return self._by_name[name]
        wanted = folded(decoded(name, self.encoding))
        return next((member for member in self._by_name.values() if folded(member.name) == wanted), None)


def rebuilt_archive(path: Path, replacements: Mapping[Member, bytes]) -> Chunks:
    """Return the archive with new data in some members, and all else as it is."""
    with _opened(path) as file:
        entries = read_directory(file, str(path))
    document = read_xarc(open_source(path))
    by_extent = {(member.offset, member.size): data for member, data in replacements.items()}
    for entry, member in zip(entries, document.members, strict=True):
        member.data = by_extent.get((entry.offset, entry.size), member.data)
    return write_xarc(document)


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    try:
        with path.open("rb", buffering=0) as file:
            yield file
    except OSError as error:
        raise InputError(UNREADABLE(error.strerror or str(error), file=str(path))) from error
