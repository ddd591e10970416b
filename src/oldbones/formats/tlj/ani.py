"""ANI: one clip, as a track of keys for each joint."""

import struct
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, ClassVar

import numpy as np
from msgspec import Struct, field

from oldbones.binary import Cursor, Fault, Record, Scope, Table, When, Wrapper, codec_of, decode, encode
from oldbones.diagnostics.codes import BAD_VALUE
from oldbones.files import Chunks, Source
from oldbones.formats.tlj.words import COUNT, U32, Hex32, Marker, Trailing, listed, rows

KEY = np.dtype([("time_ms", "<u4"), ("rotation", "<f4", 4), ("position", "<f4", 3)])
"""A joint's whole transform within its parent. The rotation is x, y, z, w."""

_KEYS = rows(KEY)
_TRACK_HEAD = struct.Struct("<II")


class Track(Record):
    joint_index: U32 = 0
    keys: Annotated[Table, _KEYS] = field(default_factory=_KEYS.empty)


class Tracks(Struct, eq=False):
    """All tracks, with their keys end to end in one array, because a character has a thousand short ones.

    Iterating or indexing gives `Track`s, whose keys are views of that array. `Tracks.of` goes the other way.
    """

    joint_indices: list[int] = []
    key_counts: list[int] = []
    keys: Table = field(default_factory=_KEYS.empty)

    @classmethod
    def of(cls, tracks: Sequence[Track]) -> "Tracks":
        keys = np.concatenate([_KEYS.empty(), *(track.keys for track in tracks)])
        return cls([track.joint_index for track in tracks], [len(track.keys) for track in tracks], keys)

    def __len__(self) -> int:
        return len(self.joint_indices)

    def __iter__(self) -> Iterator[Track]:
        end = 0
        for joint_index, count in zip(self.joint_indices, self.key_counts, strict=True):
            end += count
            yield Track(joint_index, self.keys[end - count : end])

    def __getitem__(self, index: int) -> Track:
        first = sum(self.key_counts[:index])
        return Track(self.joint_indices[index], self.keys[first : first + self.key_counts[index]])

    def key_path(self, key: int) -> str:
        """Return the path of a row of `keys`: `/tracks/3/keys/5`."""
        track = int(np.searchsorted(np.cumsum(self.key_counts), key, side="right"))
        return f"/tracks/{track}/keys/{key - sum(self.key_counts[:track])}"


class _TracksCodec(Wrapper):
    """A list of `Track`s on disk and in JSON."""

    kind = listed(Track)

    def shown(self, value: Tracks) -> list[Track]:
        return list(value)

    def unshown(self, shown: list[Track]) -> Tracks:
        return Tracks.of(shown)

    def read(self, cursor: Cursor, scope: Scope) -> Tracks:
        count = self.kind.read_count(cursor, scope, _TRACK_HEAD.size)
        data, offset, head_at, key_bytes = cursor.data, cursor.offset, _TRACK_HEAD.unpack_from, KEY.itemsize
        joint_indices, key_counts, runs = [], [], []
        for index in range(count):
            first = offset + 8
            joint_index, key_count = head_at(data, offset) if first <= cursor.end else (0, 0)
            if (end := first + key_count * key_bytes) > cursor.end:
                cursor.offset = offset
                raise _fault_in_track(cursor, scope).under(index)
            joint_indices.append(joint_index)
            key_counts.append(key_count)
            runs.append(data[first:end])
            offset = end
        cursor.offset = offset
        return Tracks(joint_indices, key_counts, np.frombuffer(bytearray().join(runs), KEY))

    def write(self, value: Tracks | list[Track], scope: Scope) -> bytes:
        if isinstance(value, Tracks) and sum(value.key_counts) != len(value.keys):
            raise Fault(BAD_VALUE, f"key_counts add up to {sum(value.key_counts):,}, not {len(value.keys):,} keys")
        return self.kind.write(list(value), scope)

    def offset_in(self, value: Any, keys: Sequence[str], scope: Scope) -> int:
        track = int(keys[0])
        offset = COUNT.least_bytes + track * _TRACK_HEAD.size + sum(value.key_counts[:track]) * KEY.itemsize
        if keys[1:2] == ["keys"]:
            offset += COUNT.least_bytes + (_KEYS.offset_in(None, keys[2:], scope) if keys[2:] else 0)
        return offset


def _fault_in_track(cursor: Cursor, scope: Scope) -> Fault:
    """Let the declaration name the field at which a track is cut off."""
    try:
        codec_of(Track).read(cursor, scope)
    except Fault as fault:
        return fault
    raise AssertionError("the track is whole")


class Ani(Record):
    """Version 3 has its duration before the marker. The engine reads every other version as 256."""

    id: U32 = 3
    version: U32 = 256
    unknown_a: Annotated[int, When(lambda scope: scope["version"] != 3, Hex32)] = 0xA9F5D5CE
    marker: ClassVar[Annotated[int, When(lambda scope: scope["version"] != 3, Marker)]]
    duration_ms: U32 = 0
    late_marker: ClassVar[Annotated[int, When(lambda scope: scope["version"] == 3, Marker)]]
    tracks: Annotated[Tracks, _TracksCodec()] = field(default_factory=Tracks)
    trailing_bytes: Trailing = b""


def read_ani(source: Source) -> Ani:
    return decode(Ani, source)


def write_ani(ani: Ani) -> Chunks:
    return [encode(ani)]
