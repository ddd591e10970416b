"""Preparing keys for glTF. The curves of all clips are treated as one array a property."""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from oldbones.converters.gltf.export_rig import Rig
from oldbones.scene import Curves
from oldbones.scene.algebra import dot, slerp
from oldbones.scene.arrays import Flags, Floats, Integers

_WIDEST_TURN = np.radians(15)
_JUMP_SECONDS = 1e-3  # keys closer than this stand for a jump, and float32 may have no times between them


class Tracks(Struct):
    """One property's curves, of all clips."""

    path: str
    curves: Curves
    per_clip: int
    """How many curves each clip has."""


def node_tracks(rig: Rig) -> list[Tracks]:
    translation, rotation, scale = (_gathered(rig, path) for path in ("translation", "rotation", "scale"))
    durations = np.array([clip.duration for clip in rig.scene.clips], np.float32)
    if filled := [tracks for tracks in (translation, rotation, scale) if tracks.per_clip]:
        ends = np.max([_last_seconds(tracks) for tracks in filled], axis=0)
        _hold_until(filled[0], np.flatnonzero(ends < durations), durations)
    if rig.turning:
        translation.curves = rig.turning.translations(translation.curves)
        rotation.curves = rig.turning.rotations(rotation.curves)
    rotation.curves = _in_short_turns(rotation.curves)
    return filled


def _gathered(rig: Rig, path: str) -> Tracks:
    """Join the clips' curves. What one clip keys, all must, or its pose would leak into the next."""
    nodes, of_each_clip = rig.scene.nodes, [getattr(clip, f"{path}s") for clip in rig.scene.clips]
    keyed: Flags = np.zeros((len(of_each_clip), len(nodes)), bool)
    for row, curves in zip(keyed, of_each_clip, strict=True):
        row[curves.targets] = True
    needed = keyed.any(0)
    if rig.reposed and path != "scale":
        needed |= [node.is_joint for node in nodes]
    missing, rest = needed & ~keyed, np.array([getattr(node, path) for node in nodes], np.float32)
    parts = []
    for curves, row, incomplete in zip(of_each_clip, missing, missing.any(1).tolist(), strict=True):
        parts += [curves, Curves.constant(np.flatnonzero(row), rest[row])] if incomplete else [curves]
    return Tracks(path, _without_idle_keys(Curves.join(parts)), int(needed.sum()))


def _without_idle_keys(curves: Curves) -> Curves:
    """Leave one key of each curve that never changes. An ANI has a translation in every key, and few move."""
    if not len(curves):
        return curves
    changes = np.zeros(len(curves.seconds), bool)
    for column in curves.values.T:
        changes[1:] |= column[1:] != column[:-1]
    firsts = curves.starts[:-1]
    changes[firsts] = False
    moving = np.logical_or.reduceat(changes, firsts)
    if moving.all():
        return curves
    counts = np.where(moving, np.diff(curves.starts), 1)
    starts = np.concatenate([[0], np.cumsum(counts)])
    kept = np.arange(starts[-1]) + np.repeat(firsts - starts[:-1], counts)
    return replace(curves, starts=starts, seconds=curves.seconds[kept], values=curves.values.T.take(kept, axis=1).T)


def _last_seconds(tracks: Tracks) -> Floats:
    """Return the time of each clip's last key."""
    return tracks.curves.seconds[tracks.curves.starts[1:] - 1].reshape(-1, tracks.per_clip).max(1).astype(np.float32)


def _hold_until(tracks: Tracks, clips: Integers, durations: Floats) -> None:
    """Add a key to one curve of each given clip, since a glTF animation ends with its last key."""
    if len(clips):
        curves, lengthened = tracks.curves, clips * tracks.per_clip
        ends = curves.starts[lengthened + 1]
        tracks.curves = replace(
            curves,
            starts=curves.starts + np.searchsorted(lengthened, np.arange(len(curves.starts))),
            seconds=np.insert(curves.seconds, ends, durations[clips]),
            values=np.insert(curves.values, ends, curves.values[ends - 1], axis=0),
        )


def _in_short_turns(curves: Curves) -> Curves:
    """Add slerped keys between rotations that lie far apart. The motion in glTF is the same.

    Blender blends quaternions by component instead, which is only right over a short turn.
    """
    seconds, values = curves.seconds, curves.values
    cosines = np.abs(dot(values[:-1], values[1:]))
    cosines[curves.starts[1:-1] - 1] = 1
    wide = np.flatnonzero(cosines < np.cos(_WIDEST_TURN / 2))
    spans = seconds[wide + 1] - seconds[wide]
    smooth = ~curves.held[np.searchsorted(curves.starts, wide, "right") - 1]
    wide = wide[smooth & (spans > np.maximum(_JUMP_SECONDS / 2, 4e-6 * seconds[wide]))]
    if not len(wide):
        return curves
    pieces = np.ones(len(seconds), np.intp)
    pieces[wide] = np.ceil(2 * np.arccos(cosines[wide]) / _WIDEST_TURN)
    firsts = np.concatenate([[0], np.cumsum(pieces)])
    before = np.repeat(wide, pieces[wide] - 1)
    added = before + 1 + np.arange(len(before))
    new_seconds, new_values = np.repeat(seconds, pieces), np.repeat(values, pieces, axis=0)
    span = seconds[before + 1] - seconds[before]
    new_seconds[added] += span * (added - firsts[before]) / pieces[before]
    new_values[added] = slerp(values[before], values[before + 1], (new_seconds[added] - seconds[before]) / span)
    return replace(curves, starts=firsts[curves.starts], seconds=new_seconds, values=new_values)
