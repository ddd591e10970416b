"""Turning a rig's motion into linear and held curves.

All nodes are posed at the same moments: every key, the instant before every jump and, if anything moves along a
curve that glTF cannot follow, every frame. Thinning then takes a linear or held curve back to its own keys.
"""

from typing import NamedTuple

import numpy as np

from oldbones.converters.niff.importing.layout import Layout, uniquely_scaled
from oldbones.converters.niff.importing.motion import Motion
from oldbones.converters.niff.importing.rig import Rig
from oldbones.converters.niff.importing.thinning import rounding, stray, thinned
from oldbones.converters.niff.importing.tracks import frame_seconds, to_seconds
from oldbones.converters.niff.importing.world import Local
from oldbones.diagnostics import limits
from oldbones.scene import Curves
from oldbones.scene.algebra import dot, length
from oldbones.scene.arrays import Flags, Floats, Integers
from oldbones.scene.clip import MERGED_SECONDS
from oldbones.scene.posing import EXACT

_INSTANT = 2.0**-21  # of a moment: four steps of a float32, so that the two times stay apart in glTF
_MOST_HALVINGS = 14
_MOST_KEYS_A_FRAME = 64  # on average
_ROTATIONS = 1
"""The place of rotations among translations, rotations and scales."""


class Levers(NamedTuple):
    """For each node, by what share of the model's diagonal vertices move for one unit of error."""

    translation: Floats
    rotation: Floats
    """For one radian, or for a doubling of the scale."""


class Baked(NamedTuple):
    curves: list[Curves]
    """Translations, rotations and scales."""
    error: float
    """An estimate of the largest between keys, as a share of the diagonal."""


class Take:
    """One file's motion, sampled."""

    def __init__(self, rig: Rig, layout: Layout, file: str) -> None:
        self.rig, self.layout, self.file = rig, layout, file
        self.seconds, self.spans = _moments(rig, layout, file)
        """`spans` are the (n, 2) pairs of moments between which straight lines may stray."""
        poses = layout.pose(rig, np.concatenate([self.seconds, self.seconds[self.spans].mean(1)]))
        self.start = [
            np.reshape([pose[kind][0] for pose in poses], (-1, 3 + (kind == _ROTATIONS))) for kind in range(3)
        ]
        """(nodes, 3 or 4) translations, rotations and scales at time 0."""
        self.nodes = [np.flatnonzero([len(pose[kind]) > 1 for pose in poses]) for kind in range(3)]
        both = self._stacked(poses, len(self.seconds) + len(self.spans))
        self.keys = [values[:, : len(self.seconds)] for values in both]
        self.middles = [values[:, len(self.seconds) :] for values in both]

    def baked(self, rest: list[Floats], levers: Levers, max_error: float) -> Baked:
        """Return curves for all that differs from `rest`, which is laid out as `start` is."""
        error = self._refine(levers, max_error)
        order = np.argsort(self.seconds, kind="stable")
        return Baked([self._curves(kind, order, rest[kind]) for kind in range(3)], error)

    def largest_scales(self) -> Floats:
        """Return (nodes, 3) the most that each scale comes to. An error then shows the most."""
        scales = np.abs(self.start[2])
        scales[self.nodes[2]] = np.abs(self.keys[2]).max(1)
        return scales

    def _stacked(self, poses: list[Local], count: int) -> list[Floats]:
        result = [
            np.empty((len(nodes), count, start.shape[1])) for nodes, start in zip(self.nodes, self.start, strict=True)
        ]
        for kind, nodes in enumerate(self.nodes):
            for row, node in enumerate(nodes.tolist()):
                result[kind][row] = poses[node][kind]
        return result

    def _refine(self, levers: Levers, max_error: float) -> float:
        """Add a key in the middle of each span that strays too far, and return the error that is left.

        A knee that snaps straight moves as a square root, and takes a dozen halvings. Half of `max_error` is allowed
        to each curve, since the errors of several add up. No key is put so near a whole frame that Blender would
        let it replace that frame's pose.
        """
        most_keys = min(_MOST_KEYS_A_FRAME * len(self.seconds), limits.BAKED_KEYS.most // max(1, *map(len, self.nodes)))
        worst, frame_count = 0.0, len(self.seconds)
        for halvings_left in reversed(range(_MOST_HALVINGS + 1)):
            errors, (start, end) = self._errors(levers), self.seconds[self.spans].T
            shortest = np.maximum(2 * MERGED_SECONDS * (self.spans.min(1) < frame_count), 8 * _INSTANT * end)
            split = (errors > max(max_error, EXACT) / 2) & (end - start > shortest)
            split &= halvings_left > 0 and len(self.seconds) + split.sum() <= most_keys
            worst = max(worst, float(errors[~split].max(initial=0)))
            if not split.any():
                break
            (before, after), added = self.spans[split].T, len(self.seconds) + np.arange(split.sum())
            self.seconds = np.concatenate([self.seconds, self.seconds[self.spans[split]].mean(1)])
            self.keys = [np.concatenate([a, b[:, split]], 1) for a, b in zip(self.keys, self.middles, strict=True)]
            self.spans = np.stack([np.concatenate([before, added]), np.concatenate([added, after])], 1)
            self.middles = self._stacked(self.layout.pose(self.rig, self.seconds[self.spans].mean(1)), len(self.spans))
        return worst

    def _errors(self, levers: Levers) -> Floats:
        """Return (spans,) the most that any one curve's straight line moves a vertex, halfway along."""
        (before, after), half = self.spans.T, np.array(0.5)
        sizes = np.maximum(self.largest_scales()[self.nodes[2]].max(1), 1e-30)
        weights = (
            levers.translation[self.nodes[0]],
            2 * levers.rotation[self.nodes[1]],
            levers.rotation[self.nodes[2]] / sizes,
        )
        errors = [
            stray(keys.take(before, 1), middles, keys.take(after, 1), half, rotations=kind == _ROTATIONS)
            * weight[:, None]
            for kind, (keys, middles, weight) in enumerate(zip(self.keys, self.middles, weights, strict=True))
        ]
        return np.concatenate(errors).max(0, initial=0)

    def _curves(self, kind: int, order: Integers, rest: Floats) -> Curves:
        seconds, values, start = self.seconds[order], self.keys[kind].take(order, 1), self.start[kind]
        if kind == _ROTATIONS:
            values[:, 1:] *= np.cumprod(np.copysign(1, dot(values[:, 1:], values[:, :-1])), 1)[..., None]
        moves = length(values - values[:, :1]).max(1) > rounding(values)
        nodes, values = self.nodes[kind][moves], values[moves]
        held = ~((values[:, 1:] != values[:, :-1]) & ~_is_jump(seconds)[:, None]).any((1, 2))
        curves = thinned(nodes, seconds, values, held, rotations=kind == _ROTATIONS)
        posed_apart = (start != rest).any(1)  # in a further clip, from the model's own pose
        posed_apart[nodes] = False
        return Curves.join([curves, Curves.constant(np.flatnonzero(posed_apart), start[posed_apart])])


def _moments(rig: Rig, layout: Layout, file: str) -> tuple[Floats, Integers]:
    """Return the ascending moments to pose a rig at, and the spans among them to check."""
    moving = [node for node, motion in enumerate(rig.motions) if any(motion.moving_tracks())]
    motions = [rig.motions[node] for node in moving]
    tracks = [track for motion in motions for track in motion.moving_tracks()]
    moments = [np.zeros(1), *(track.seconds for track in tracks), *(track.jumps() * (1 - _INSTANT) for track in tracks)]
    derived = rig.moving() & (layout.watched(rig) | uniquely_scaled(rig))
    rows = len(derived.union(moving))
    curved = bool(derived) or any(map(_is_curved, motions))
    if curved:
        rate = min((motion.frame_rate for motion in motions), key=frame_seconds)
        frames = max(track.seconds[-1] for track in tracks) / frame_seconds(rate)
        limits.BAKED_KEYS.check(frames * rows, file=file)
        moments.append(to_seconds(np.arange(int(frames) + 1), rate))
    seconds = np.sort(np.concatenate(moments))
    stored = seconds.astype(np.float32)
    seconds = seconds[np.append(stored[1:] > stored[:-1], True)]
    limits.BAKED_KEYS.check(len(seconds) * rows, file=file)

    checked = np.append(~_is_jump(seconds) & curved, False)
    for motion in motions:
        checked[np.searchsorted(seconds, _wraps(motion))] = False
    starts = np.flatnonzero(checked)
    return seconds, np.stack([starts, starts + 1], 1)


def _is_jump(seconds: Floats) -> Flags:
    return np.diff(seconds) < 2 * _INSTANT * seconds[1:]


def _is_curved(motion: Motion) -> bool:
    turns = motion.rotation.form != "quaternion" and not all(track.steps for track in motion.rotation.tracks)
    return turns or any(track.slopes is not None for track in motion.moving_tracks())


def _wraps(motion: Motion) -> Floats:
    """Return when an Euler angle sets out to jump by over half a turn within one frame.

    The exporter has wrapped it, and the spin in between falls on no frame. More keys would only bring it to light.
    """
    tracks = [track for track in motion.rotation.tracks if track.moves and motion.rotation.form == "euler"]
    step = frame_seconds(motion.frame_rate)
    found = [
        track.seconds[:-1][
            (np.abs(np.diff(track.values, axis=0)).max(1) > np.pi) & (np.diff(track.seconds) < 1.5 * step)
        ]
        for track in tracks
    ]
    return np.concatenate([np.empty(0), *found])
