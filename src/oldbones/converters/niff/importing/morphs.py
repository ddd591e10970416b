"""Shape animation, which swaps whole groups of positions and normals, as morph targets."""

from typing import NamedTuple

import numpy as np

from oldbones.converters.niff.importing.file import Found
from oldbones.converters.niff.importing.geometry import Patch
from oldbones.converters.niff.importing.graph import Graph
from oldbones.converters.niff.importing.pools import Pool
from oldbones.converters.niff.importing.surfaces import Surface, geometry_of
from oldbones.converters.niff.importing.takes import ClipFile
from oldbones.converters.niff.importing.tracks import kept_apart, to_seconds
from oldbones.diagnostics import limits
from oldbones.diagnostics.codes import FEATURE_DROPPED
from oldbones.formats.niff.geometry import Reference
from oldbones.scene import Curve, Mesh, Morph, MorphChannel
from oldbones.scene.algebra import dot, unit
from oldbones.scene.arrays import Floats, Integers

_BYTES_PER_OFFSET = 24
_BYTES_PER_TARGET = 4096  # of records and JSON


class States(NamedTuple):
    """The entries of one TriGroup's tracks that become targets."""

    tri_group: Found
    entries: slice
    channels: range


class Morphs:
    def __init__(self, graph: Graph, further: list[ClipFile]) -> None:
        self.graph, self.further = graph, further
        self.channels: list[MorphChannel] = []
        self.curves: list[list[Curve]] = [[] for _ in range(1 + len(further))]
        """For each clip. A curve has three keys at most, so that the cost stays linear in the frames."""
        self._bytes = 0

    def states_of(self, surface: Surface) -> list[States]:
        """Add the channels and curves of a surface's shape animation, in every clip."""
        if surface.skinned:
            return []
        result = [self._add(surface.record, clip=0)]
        for clip, clip_file in enumerate(self.further if surface.owner.instance is self.graph.own else (), 1):
            found = geometry_of(clip_file.file, clip_file.counterparts[surface.owner.ref])
            if not found or found[1].ref.kind != "tri_groups":
                continue
            ours, theirs = (tri_group.record.tris["corners"]["vtx_index"] for tri_group in (surface.record, found[1]))
            if np.array_equal(ours, theirs):
                result.append(self._add(found[1], clip))
            elif _changes(found[1], "vtx_group"):
                self._drop("shape animation is left out, as its triangles are not the model's", found[1])
        return [states for states in result if states]

    def offsets(
        self, all_states: list[States], mesh: Mesh, patch: Patch, rows: Integers, *, smooth: bool
    ) -> list[Morph]:
        """Return the morphs of a mesh whose vertices are the corners `rows` of a patch."""
        morphs, base = [], mesh.influences
        normal_track = "vtx_nv_group" if smooth else "tri_nv_group"
        for states in all_states:
            found, pools = states.tri_group, states.tri_group.file.pools
            self._spend(len(states.channels) * (len(rows) * _BYTES_PER_OFFSET + _BYTES_PER_TARGET), found)
            positions = _values(pools.positions, states, "vtx_group", patch.position_indices[rows]) - base.positions
            morphs += [Morph(channel, offsets) for channel, offsets in zip(states.channels, positions, strict=True)]
            if frames_of(getattr(found.record, normal_track)) != frames_of(found.record.vtx_group):
                if _changes(found, normal_track):
                    self._drop("normals keyed at other frames than their positions keep their first state", found)
                continue
            tris = found.record.tris[patch.chosen]
            indices = tris["corners"]["vtx_nv_index"].ravel()[rows] if smooth else tris["tri_nv_index"][rows // 3]
            normals = unit(_values(pools.normals if smooth else pools.face_normals, states, normal_track, indices))
            base.normals = unit(base.normals)
            turns = (normals - base.normals) * (dot(normals, normals) > 0)[..., None]
            for morph, offsets in zip(morphs[-len(turns) :], turns, strict=True):
                morph.normals = offsets
        return morphs

    def _add(self, found: Found, clip: int) -> States | None:
        """The model's first state is the mesh itself. Any other is a target, whose weight peaks at its frame."""
        if not found.record.tri_anim_type:
            return None
        moves = _changes(found, "vtx_group")
        for track in (
            "tri_color_group",
            "vtx_color_group",
            "st_group",
            *(() if moves else ("tri_nv_group", "vtx_nv_group")),
        ):
            if _changes(found, track):
                self._drop("a shape's track of colours, ST or normals alone keeps its first state", found)
        if not moves:
            return None
        frames, first = frames_of(found.record.vtx_group), 0 if clip else 1
        self._spend(len(frames) * _BYTES_PER_TARGET, found)
        seconds = kept_apart(to_seconds(np.array(frames)))
        channels = range(len(self.channels), len(self.channels) + len(frames) - first)
        peak, prefix = np.array([[0.0], [1.0], [0.0]]), f"{found.file.source.stem}_" if clip else ""
        for entry, channel in enumerate(channels, first):
            self.channels.append(MorphChannel(f"{prefix}frame_{frames[entry]}"))
            keys = seconds[max(entry - 1, 0) : entry + 2]
            self.curves[clip].append(Curve(channel, keys, peak[entry == 0 :][: len(keys)]))
        return States(found, slice(first, None), channels)

    def _spend(self, size: int, found: Found) -> None:
        self._bytes += size
        limits.DECODED_BYTES.check(self._bytes, file=found.file.source.name, path=found.ref.path)

    def _drop(self, message: str, found: Found) -> None:
        self.graph.library.say(FEATURE_DROPPED, message, found.file, found.ref.path)


def frames_of(reference: Reference) -> list[int]:
    return reference.frames or list(range(len(reference.group_indices)))


def _changes(tri_group: Found, track: str) -> bool:
    return len(set(getattr(tri_group.record, track).group_indices)) > 1


def _values(pool: Pool, states: States, track: str, indices: Integers) -> Floats:
    """Return (entries, n, 1, 3) values."""
    links = getattr(states.tri_group.record, track).group_indices[states.entries]
    groups = np.array([[states.tri_group.file.link(word) for word in links]], np.int64)
    return np.ascontiguousarray(pool.take(groups, np.zeros(len(indices), np.intp), indices).swapaxes(0, 1))[:, :, None]
