"""Preparing keys for glTF. The curves of all clips are treated as one array a property."""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from oldbones.converters.gltf.exporting.rig import Rig
from oldbones.diagnostics import limits
from oldbones.scene import Curves
from oldbones.scene.algebra import dot
from oldbones.scene.arrays import Flags, Floats, Integers
from oldbones.scene.clip import MERGED_SECONDS, interpolate

_WIDEST_TURN = np.radians(15)


class Tracks(Struct):
    """One property's curves, of all clips."""

    path: str
    curves: Curves
    per_clip: int
    """How many curves each clip has."""


def node_tracks(rig: Rig, morph_curves: int) -> list[Tracks]:
    """`morph_curves` is how many curves each clip has besides, which count towards the limit."""
    needed, file = {path: _needed(rig, path) for path in ("translation", "rotation", "scale")}, rig.scene.report.file
    limits.CURVES.check(len(rig.scene.clips) * (morph_curves + int(np.sum([*needed.values()]))), file=file)
    translation, rotation, scale = (_gathered(rig, path, flags) for path, flags in needed.items())
    durations = np.array([clip.duration for clip in rig.scene.clips], np.float32)
    if filled := [tracks for tracks in (translation, rotation, scale) if tracks.per_clip]:
        ends = np.max([_last_seconds(tracks) for tracks in filled], axis=0)
        _hold_until(filled[0], np.flatnonzero(ends < durations), durations)
    if rig.turning:
        translation.curves = rig.turning.translations(translation.curves)
        rotation.curves = rig.turning.rotations(rotation.curves)
    for tracks in filled:
        tracks.curves = _with_fenced_jumps(tracks.curves)
    rotation.curves = _in_short_turns(rotation.curves, file)
    return filled


def _needed(rig: Rig, path: str) -> Flags:
    """Return (nodes,) which to key. What one clip keys, all must, or its pose would leak into the next."""
    needed = np.array([node.is_joint and rig.reposed and path != "scale" for node in rig.scene.nodes], bool)
    for clip in rig.scene.clips:
        needed[getattr(clip, f"{path}s").targets] = True
    return needed


def _gathered(rig: Rig, path: str, needed: Flags) -> Tracks:
    """Join the clips' curves, and give each needed node that a clip leaves out a still one."""
    rest, count = np.array([getattr(node, path) for node in rig.scene.nodes], np.float32), int(needed.sum())
    parts = []
    for curves in (getattr(clip, f"{path}s") for clip in rig.scene.clips):
        parts.append(curves)
        if len(curves) < count:
            missing = needed.copy()
            missing[curves.targets] = False
            parts.append(Curves.constant(np.flatnonzero(missing), rest[missing]))
    return Tracks(path, _without_idle_keys(Curves.join(parts)), count)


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
        ends = tracks.curves.starts[clips * tracks.per_clip + 1]
        tracks.curves = _inserted(tracks.curves, ends, durations[clips], tracks.curves.values[ends - 1])


def _with_fenced_jumps(curves: Curves) -> Curves:
    """Add a key just before and after keys that nearly coincide, as those of a jump do.

    Blender merges such keys, which would smear the jump over the whole span to the next key.
    """
    spans = _spans(curves)
    if not len(close := np.flatnonzero(spans < MERGED_SECONDS)):
        return curves
    roomy = np.append((spans > 3 * MERGED_SECONDS) & (spans < np.inf), False)
    leading, trailing = close[roomy[close - 1]] - 1, close[roomy[close + 1]] + 1
    before = np.concatenate([trailing, leading])
    seconds = np.concatenate([curves.seconds[trailing] + MERGED_SECONDS, curves.seconds[leading + 1] - MERGED_SECONDS])
    order = np.argsort(before, kind="stable")
    return _with_keys(curves, before[order], seconds[order])


def _in_short_turns(curves: Curves, file: str) -> Curves:
    """Add keys between rotations that lie far apart. Blender blends quaternions by component, and does not slerp."""
    cosines = np.abs(dot(curves.values[:-1], curves.values[1:]))
    wide = np.flatnonzero(cosines < np.cos(_WIDEST_TURN / 2))
    spans = _spans(curves)[wide]
    pieces = np.ceil(2 * np.arccos(cosines[wide]) / _WIDEST_TURN)
    added = np.where(spans < np.inf, np.clip(spans // MERGED_SECONDS, 1, pieces) - 1, 0).astype(np.intp)
    limits.ADDED_KEYS.check(added.sum(), file=file)
    before = np.repeat(wide, added)
    ranks = np.arange(len(before)) - np.repeat(np.cumsum(added) - added, added) + 1
    return _with_keys(curves, before, curves.seconds[before] + ranks * np.repeat(spans / (added + 1), added))


def _spans(curves: Curves) -> Floats:
    """Return the time from each key to the next, or infinity where nothing is interpolated between them."""
    spans = np.diff(curves.seconds)
    spans[curves.starts[1:-1] - 1] = np.inf
    if curves.held.any():
        spans[curves.held[curves.curve_of_key()[:-1]]] = np.inf
    return spans


def _with_keys(curves: Curves, before: Integers, seconds: Floats) -> Curves:
    """Insert keys that lie on the curves, each after the key in ascending `before`. The motion does not change."""
    if not len(before):
        return curves
    seconds = seconds.astype(np.float32)
    fraction = (seconds - curves.seconds[before]) / (curves.seconds[before + 1] - curves.seconds[before])
    values = interpolate(curves.values[before], curves.values[before + 1], fraction)
    return _inserted(curves, before + 1, seconds, values)


def _inserted(curves: Curves, places: Integers, seconds: Floats, values: Floats) -> Curves:
    """Insert keys at ascending places. One at the border between two curves goes to the first."""
    return replace(
        curves,
        starts=curves.starts + np.searchsorted(places, curves.starts, "right"),
        seconds=np.insert(curves.seconds, places, seconds),
        values=np.insert(curves.values, places, values, axis=0),
    )
