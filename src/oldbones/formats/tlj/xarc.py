"""XARC: an archive. A directory of names and sizes is followed by the members, end to end and uncompressed."""

import os
import struct
from typing import Annotated, Any, BinaryIO

from msgspec import Struct

from oldbones.binary import Blob, Codec, Cursor, Fault, Layout, List, Record, Scope, Text, decode, encode
from oldbones.binary.cursor import Place, Trail, under
from oldbones.diagnostics import InputError, limits
from oldbones.diagnostics.codes import BAD_VALUE, TRUNCATED
from oldbones.files import Chunks, Source
from oldbones.formats.tlj.words import COUNT, U32, Trailing

_HEADER = struct.Struct("<III")  # unknown, member count, offset of the data
_SIZE_AND_FLAG = struct.Struct("<II")


class Entry(Struct):
    """A member as the directory describes it."""

    name: bytes
    size: int
    flag: int
    offset: int
    """Where its data starts in the archive."""


class Member(Record):
    name: Annotated[bytes, Text()] = b""
    data: Annotated[bytes, Blob()] = b""
    flag: U32 = 0


class Xarc(Record):
    unknown: U32 = 1
    members: Annotated[list[Member], List(Member, None)] = []
    padding: Annotated[bytes, Blob(sparse=True)] = b""
    """Whatever lies between the directory and the first member."""
    trailing_bytes: Trailing = b""

    @classmethod
    def make_layout(cls) -> Layout:
        return _XarcLayout(cls)


class _XarcLayout(Layout):
    """Each member lies in two places, the directory and the data."""

    def read(self, cursor: Cursor, scope: Scope) -> Xarc:
        unknown, _, data_offset = _read_header(cursor, cursor.end)
        entries = _read_entries(bytes(cursor.data[:data_offset]), cursor.end)
        padding = bytes(cursor.data[_directory_size(entries) : data_offset])
        cursor.offset = data_offset
        members = [Member(entry.name, bytes(cursor.take(entry.size)), entry.flag) for entry in entries]
        archive = Xarc(unknown, members, padding, bytes(cursor.take(cursor.remaining)))
        if cursor.trail is not None:
            _leave_trail(cursor.trail, archive, entries, cursor.end)
        return archive

    def write(self, value: Xarc, scope: Scope) -> bytes:
        with under("members"):
            entries = List(_DirectoryEntry(), None).write(value.members, scope) + value.padding
        with under("unknown"):
            header = COUNT.pack(value.unknown) + COUNT.pack_all([len(value.members), _HEADER.size + len(entries)])
        return b"".join([header, entries, *(member.data for member in value.members), value.trailing_bytes])


def _leave_trail(trail: Trail, archive: Xarc, entries: list[Entry], file_size: int) -> None:
    trailing_start = file_size - len(archive.trailing_bytes)
    starts = {"members": 4, "padding": _directory_size(entries), "trailing_bytes": trailing_start}
    trail[id(archive)], start = Place(0, starts), _HEADER.size
    for entry, member in zip(entries, archive.members, strict=True):
        end = start + len(entry.name) + 1 + _SIZE_AND_FLAG.size
        trail[id(member)], start = Place(start, {"flag": end - 4, "data": entry.offset}), end


class _DirectoryEntry(Codec):
    def write(self, value: Any, scope: Scope) -> bytes:
        if not isinstance(value.name, bytes) or b"\0" in value.name:
            raise Fault(BAD_VALUE, "a member's name is bytes without a NUL").under("name")
        if not isinstance(value.data, bytes | bytearray | memoryview):
            raise Fault(BAD_VALUE, f"bytes are needed, not {type(value.data).__name__}").under("data")
        with under("flag"):
            return value.name + b"\0" + COUNT.pack(len(value.data)) + COUNT.pack(value.flag)


def _read_header(cursor: Cursor, file_size: int) -> tuple[int, int, int]:
    with under("members"):
        unknown, count, data_offset = _HEADER.unpack(cursor.take(_HEADER.size))
    if data_offset > file_size:
        message = f"the data is said to start at byte {data_offset:,}, but the file has only {file_size:,}"
        raise Fault(TRUNCATED, message, 8).under("data_offset")
    if _HEADER.size + count * (1 + _SIZE_AND_FLAG.size) > data_offset:
        message = f"a directory of {count:,} members cannot end by byte {data_offset:,}, where the data starts"
        raise Fault(TRUNCATED, message, 4).under("members")
    return unknown, count, data_offset


def _read_entries(head: bytes, file_size: int) -> list[Entry]:
    """Read the directory from all the bytes that come before the data."""
    entries, start, data_offset = [], _HEADER.size, len(head)
    for index in range(_HEADER.unpack_from(head)[1]):
        name_end = head.find(b"\0", start, len(head) - _SIZE_AND_FLAG.size)
        if name_end < 0:
            raise Fault(TRUNCATED, "the directory runs into the data", start).under("members", index, "name")
        size, flag = _SIZE_AND_FLAG.unpack_from(head, name_end + 1)
        if data_offset + size > file_size:
            message = f"it has {size:,} bytes, but the file has only {file_size - data_offset:,} more"
            raise Fault(TRUNCATED, message, name_end + 1).under("members", index, "data")
        entries.append(Entry(head[start:name_end], size, flag, data_offset))
        start, data_offset = name_end + 1 + _SIZE_AND_FLAG.size, data_offset + size
    return entries


def _directory_size(entries: list[Entry]) -> int:
    return _HEADER.size + sum(len(entry.name) + 1 + _SIZE_AND_FLAG.size for entry in entries)


def read_directory(file: BinaryIO, name: str) -> list[Entry]:
    """Read only the directory of an open archive, which messages call `name`. Every entry lies within the file."""
    file_size = file.seek(0, os.SEEK_END)
    file.seek(0)
    header = file.read(_HEADER.size)
    try:
        _, _, data_offset = _read_header(Cursor(header), file_size)
        limits.FILE_BYTES.check(data_offset, file=name)
        return _read_entries(header + file.read(data_offset - _HEADER.size), file_size)
    except Fault as fault:
        raise fault.in_file(name) from None


def read_member(file: BinaryIO, entry: Entry, name: str) -> Source:
    """Read one member of an open archive, as a source called `name`."""
    limits.FILE_BYTES.check(entry.size, file=name)
    file.seek(entry.offset)
    data = file.read(entry.size)
    if len(data) < entry.size:
        raise InputError(TRUNCATED("the archive has been cut short since its directory was read", file=name))
    return Source(name, data)


def read_xarc(source: Source) -> Xarc:
    return decode(Xarc, source)


def write_xarc(xarc: Xarc) -> Chunks:
    return [encode(xarc)]
