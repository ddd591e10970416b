"""What the original's clips tell about its joints.

A CIR's part that shares no vertex with the next is known only as a clip holds it, perhaps twisted or tilted. How it
is used shows which way it really lies. Directions are given in the body's own pose.
"""

import numpy as np

from oldbones.rigging.moments import sampled_poses
from oldbones.rigging.retarget.skeleton import Skeleton
from oldbones.scene.algebra import apply, compose, length, unit
from oldbones.scene.arrays import Floats
from oldbones.scene.posing import accumulate

_MOMENTS = 96
_PLANTED_SHARE, _PLANTED_COSINE = 0.35, np.cos(np.radians(3))  # a foot that spends this long within this angle
_MOST_TILT_COSINE = np.cos(np.radians(40))
_LEAST_GLANCE_COSINE = np.cos(np.radians(15))
_LEAST_BEND_SINE = np.sin(np.radians(10))


class Habits:
    def __init__(self, skeleton: Skeleton) -> None:
        scene = skeleton.body.scene
        self.skeleton = skeleton
        self.poses = accumulate(compose(*sampled_poses(scene, _MOMENTS)[0]), scene.parents)

    def planted_up(self, foot: int, up: Floats) -> Floats:
        """Return the way that is up when the foot is planted, or `up` if the clips do not show it."""
        ups = self._seen_from(foot, up)
        alike = ups @ ups.T > _PLANTED_COSINE
        usual = alike[alike.sum(1).argmax()]
        planted = unit(ups[usual].sum(0))
        return planted if usual.mean() > _PLANTED_SHARE and planted @ up > _MOST_TILT_COSINE else up

    def usual_left(self, head: int, trunk: int, axes: Floats) -> Floats:
        """Return the level way that is left for a head that, on average, looks where the trunk does."""
        left, up, _ = axes
        lefts = self.poses[:, trunk, :3, :3] @ np.linalg.solve(self.skeleton.body.pose[trunk, :3, :3], left)
        usual = self._seen_from(head, lefts).mean(0)
        usual = unit(usual - up * (usual @ up))
        return usual if usual @ left < _LEAST_GLANCE_COSINE else left

    def bend(self, start: int, middle: int, end: int) -> Floats | None:
        """Return the side of a limb's upper bone to which the lower one folds.

        That is None if it never does, and if shared vertices have fixed the bone's twist already.
        """
        origins = self.skeleton.origins
        if self.skeleton.is_blended(start):
            return None
        lower = self._seen_from(start, self.poses[:, end, :3, 3] - self.poses[:, middle, :3, 3]).mean(0)
        upper = unit(origins[middle] - origins[start])
        aside = lower - upper * (lower @ upper)
        return unit(aside) if length(aside) > _LEAST_BEND_SINE else None

    def _seen_from(self, joint: int, directions: Floats) -> Floats:
        return unit(
            apply(self.skeleton.body.pose[joint, :3, :3] @ self.poses[:, joint, :3, :3].swapaxes(1, 2), directions)
        )
