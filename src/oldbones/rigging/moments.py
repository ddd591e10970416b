"""The moments at which clips are looked at, for fitting to them and for measuring over them."""

import math
from collections.abc import Sequence

import numpy as np

from oldbones.diagnostics import limits
from oldbones.scene import Clip, Scene
from oldbones.scene.algebra import compose, dot, multiply, unit
from oldbones.scene.arrays import Floats
from oldbones.scene.posing import accumulate, local_pose

REST = Clip("rest", 0.0)
"""Stands in for the clips of a scene that has none."""

MOST_MATRICES = 400_000
"""Nodes times moments that are held at once."""

STEP_SECONDS = 0.06
"""How far apart moments are, as a rule."""

_JUMP_SECONDS = 0.002  # a format that counts milliseconds may take a jump this much early
_FEWEST_MOMENTS = 8
_MOMENTS_FOR_TYPICAL = 256
_HIDDEN = 0.02  # of a node's largest scale
_LEAST_SCALE = 1e-7
_MADE_UP_BEND = 0.35  # the largest of a quaternion's x, y and z, against a w of 1: about 20 degrees on each axis

LocalPose = tuple[Floats, Floats, Floats]
"""Translations, rotations and scales, as `scene.posing.local_pose` gives them."""


def most_moments(clips: Sequence[Clip], *scenes: Scene) -> int:
    """Return at how many moments the scenes can be posed. Each clip needs one, so too many clips are refused."""
    nodes = max(1, *(len(scene.nodes) for scene in scenes))
    limits.POSED_NODES.check(len(clips) * nodes, file=scenes[0].report.file)
    return MOST_MATRICES // nodes


def moment_counts(clips: Sequence[Clip], most: int, step_seconds: float = STEP_SECONDS) -> list[int]:
    """Return how often to sample each clip: at every step, or less often to stay near `most` moments in all."""
    steps = [round(clip.duration / step_seconds, 2) for clip in clips]  # so that float32 times do not add one
    wanted = [max(math.ceil(n), _FEWEST_MOMENTS) if clip.duration else 1 for n, clip in zip(steps, clips, strict=True)]
    thinning = min(1.0, most / sum(wanted))
    return [max(round(count * thinning), 1) for count in wanted]


def even_moments(clip: Clip, count: int) -> Floats:
    """Return even times that include both ends. One that comes just before a jump is moved onto it."""
    seconds = np.linspace(0, clip.duration, count + 1 if clip.duration else 1)
    stepped = [c.seconds[c.held[c.curve_of_key()]] for c in (clip.translations, clip.rotations, clip.scales)]
    jumps = np.sort(np.concatenate([*stepped, [np.inf]]))
    following = jumps[np.searchsorted(jumps, seconds)]
    return np.where(following - seconds < _JUMP_SECONDS, following, seconds)


def sampled_poses(scene: Scene, most: int = MOST_MATRICES) -> tuple[LocalPose, Floats]:
    """Return (P, nodes, 3 or 4) poses spread evenly over each clip, and (P,) shares that weigh the clips equally."""
    clips = scene.clips or [REST]
    counts = moment_counts(clips, min(most, most_moments(clips, scene)))
    poses = [local_pose(scene, c, (np.arange(n) + 0.5) * c.duration / n) for c, n in zip(clips, counts, strict=True)]
    translations, rotations, scales = map(np.concatenate, zip(*poses, strict=True))
    return (translations, rotations, scales), np.repeat(1 / (np.array(counts) * len(clips)), counts)


def typical_pose(scene: Scene) -> LocalPose:
    """Return the (nodes, 3 or 4) pose in the middle of all the clips. For a node that they hold still, it is exact."""
    (translations, rotations, scales), _ = sampled_poses(scene, _MOMENTS_FOR_TYPICAL)
    aligned = rotations * np.copysign(1, dot(rotations, rotations[0]))[..., None]
    # A part that clips hide by scaling it to nothing has the size at which they show it.
    shown = np.abs(scales) > _HIDDEN * np.abs(scales).max(0)
    sizes = np.take_along_axis(np.sort(np.where(shown, scales, np.inf), 0), shown.sum(0, keepdims=True) // 2, 0)[0]
    return np.sort(translations, 0)[len(scales) // 2], unit(aligned.sum(0)), np.where(shown.any(0), sizes, 0)


def made_up_poses(scene: Scene, most: int) -> Floats:
    """Return (P, nodes, 4, 4) world matrices: the rest pose with every joint bent at random, each way equally often."""
    nodes = len(scene.nodes)
    count = max(min(most, MOST_MATRICES // nodes) // 2, 1)
    # The fractions of this sine are as good as random here, and numpy.random takes 15 ms to import.
    noise = (np.sin(np.arange(1.0, count * nodes * 3 + 1) * 12.9898) * 43758.5453 % 1).reshape(count, nodes, 3)
    bends = (2 * np.concatenate([noise, 1 - noise]) - 1) * _MADE_UP_BEND
    translations, rotations, scales = local_pose(scene)
    bent = multiply(rotations, unit(np.concatenate([bends, np.ones((2 * count, nodes, 1))], -1)))
    return accumulate(compose(translations, bent, scales), scene.parents)


def unflattened(pose: LocalPose) -> Floats:
    """Return a pose's local matrices, with any scale of 0 made merely tiny, so that they can be inverted."""
    translations, rotations, scales = pose
    return compose(translations, rotations, np.where(np.abs(scales) < _LEAST_SCALE, _LEAST_SCALE, scales))
