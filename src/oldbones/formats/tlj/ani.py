"""ANI: one clip, as a track of keys for each joint."""

import struct
from collections.abc import Iterable, Iterator, MutableSequence, Sequence
from itertools import accumulate, pairwise
from typing import Annotated, Any, ClassVar

import numpy as np
from msgspec import field

from oldbones.binary import Cursor, Fault, Record, Scope, Table, When, Wrapper, codec_of, decode, encode
from oldbones.files import Chunks, Source
from oldbones.formats.tlj.words import COUNT, U32, Hex32, Marker, Trailing, listed, rows

KEY = np.dtype([("time_ms", "<u4"), ("rotation", "<f4", 4), ("position", "<f4", 3)])
"""A joint's whole transform within its parent. The rotation is x, y, z, w."""

_KEYS = rows(KEY)
_TRACK_HEAD = struct.Struct("<II")


class Track(Record):
    joint_index: U32 = 0
    keys: Annotated[Table, _KEYS] = field(default_factory=_KEYS.empty)


class Tracks(MutableSequence[Track]):
    """A list of `Track`s that also gives all their keys, end to end, as one array.

    A character has a thousand short tracks, so the list is not made until it is first used. Its tracks' keys are
    views of the one array, and an edit through either shows in both.
    """

    def __init__(
        self, joint_indices: Iterable[int] = (), key_counts: Iterable[int] = (), keys: Table | None = None
    ) -> None:
        self._joint_indices, self._key_counts = list(joint_indices), list(key_counts)
        self._keys = _KEYS.empty() if keys is None else keys
        self._tracks: list[Track] | None = None
        self._views: list[Table] = []

    @classmethod
    def of(cls, tracks: Iterable[Track]) -> "Tracks":
        result = cls()
        result._tracks = list(tracks)
        return result

    @property
    def joint_indices(self) -> Sequence[int]:
        return self._joint_indices if self._tracks is None else [track.joint_index for track in self._tracks]

    @property
    def key_counts(self) -> Sequence[int]:
        return self._key_counts if self._tracks is None else [len(track.keys) for track in self._tracks]

    @property
    def keys(self) -> Table:
        tracks = self._tracks
        if tracks is not None and [id(track.keys) for track in tracks] != list(map(id, self._views)):
            self._keys = np.concatenate([_KEYS.empty(), *(track.keys for track in tracks)])
            for track, view in zip(tracks, self._split(), strict=True):
                track.keys = view
        return self._keys

    def _split(self) -> list[Table]:
        edges = list(accumulate(self.key_counts, initial=0))
        if edges[-1] != len(self._keys):
            raise ValueError(f"the key counts add up to {edges[-1]:,}, but there are {len(self._keys):,} keys")
        self._views = [self._keys[first:end] for first, end in pairwise(edges)]
        return self._views

    def _listed(self) -> list[Track]:
        if self._tracks is None:
            self._tracks = [Track(*track) for track in zip(self._joint_indices, self._split(), strict=True)]
        return self._tracks

    def __len__(self) -> int:
        return len(self._joint_indices if self._tracks is None else self._tracks)

    def __iter__(self) -> Iterator[Track]:
        return iter(self._listed())

    def __getitem__(self, index: Any) -> Any:
        return self._listed()[index]

    def __setitem__(self, index: Any, value: Any) -> None:
        self._listed()[index] = value

    def __delitem__(self, index: int | slice) -> None:
        del self._listed()[index]

    def insert(self, index: int, value: Track) -> None:
        self._listed().insert(index, value)

    def __repr__(self) -> str:
        return f"Tracks({len(self):,} tracks, {sum(self.key_counts):,} keys)"

    def key_path(self, key: int) -> str:
        """Return the path of a row of `keys`: `/tracks/3/keys/5`."""
        track = int(np.searchsorted(np.cumsum(self.key_counts), key, side="right"))
        return f"/tracks/{track}/keys/{key - sum(self.key_counts[:track])}"


class _TracksCodec(Wrapper):
    """A list of `Track`s on disk and in JSON."""

    kind = listed(Track)

    def from_json(self, value: list[Track]) -> Tracks:
        return Tracks.of(value)

    def read(self, cursor: Cursor, scope: Scope) -> Tracks:
        count = self.kind.read_count(cursor, scope, _TRACK_HEAD.size)
        head_at, head_bytes, key_bytes = _TRACK_HEAD.unpack_from, _TRACK_HEAD.size, KEY.itemsize
        data, offset = cursor.data, cursor.offset
        joint_indices, key_counts, runs = [], [], []
        for index in range(count):
            first = offset + head_bytes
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
