"""The moments at which clips are looked at, for fitting to them and for measuring over them."""

import math
from collections.abc import Sequence

import numpy as np

from oldbones.scene import Clip, Scene
from oldbones.scene.algebra import dot, unit
from oldbones.scene.arrays import Floats
from oldbones.scene.posing import local_pose

REST = Clip("rest", 0.0)
"""Stands in for the clips of a scene that has none."""

MOST_MATRICES = 400_000
"""Nodes times moments that are held at once."""

_STEP_SECONDS = 0.06
_FEWEST_MOMENTS = 8
_MOMENTS_FOR_TYPICAL = 256

LocalPose = tuple[Floats, Floats, Floats]
"""Translations, rotations and scales, as `scene.posing.local_pose` gives them."""


def moment_counts(clips: Sequence[Clip], most: int) -> list[int]:
    """Return how often to sample each clip: every 60 ms, or less often to stay near `most` moments in all."""
    wanted = [max(math.ceil(clip.duration / _STEP_SECONDS), _FEWEST_MOMENTS) if clip.duration else 1 for clip in clips]
    thinning = min(1.0, most / sum(wanted))
    return [max(round(count * thinning), 1) for count in wanted]


def sampled_poses(scene: Scene, most: int = MOST_MATRICES) -> tuple[LocalPose, Floats]:
    """Return (P, nodes, 3 or 4) poses spread evenly over each clip, and (P,) shares that weigh the clips equally."""
    clips = scene.clips or [REST]
    counts = moment_counts(clips, min(most, MOST_MATRICES // max(len(scene.nodes), 1)))
    poses = [local_pose(scene, c, (np.arange(n) + 0.5) * c.duration / n) for c, n in zip(clips, counts, strict=True)]
    translations, rotations, scales = map(np.concatenate, zip(*poses, strict=True))
    return (translations, rotations, scales), np.repeat(1 / (np.array(counts) * len(clips)), counts)


def typical_pose(scene: Scene) -> LocalPose:
    """Return the (nodes, 3 or 4) pose in the middle of all the clips. For a node that they hold still, it is exact."""
    (translations, rotations, scales), _ = sampled_poses(scene, _MOMENTS_FOR_TYPICAL)
    aligned = rotations * np.copysign(1, dot(rotations, rotations[0]))[..., None]
    middle = len(scales) // 2
    return np.sort(translations, 0)[middle], unit(aligned.sum(0)), np.sort(scales, 0)[middle]
