"""Choosing the joints to keep when a format allows only so many.

A joint that goes hands its vertices to the nearest kept one above it, in the typical pose. With D the motion of a
node from that pose, they are then off by `(D[node] - D[host]) p`. Summed over vertices, the square of that depends on
them only through `Σ w p pᵀ`. The joints below it lose nothing, since their clips are baked again.
"""

import numpy as np

from oldbones.rigging.fold import hosts_of
from oldbones.rigging.moments import made_up_poses, sampled_poses
from oldbones.rigging.reframe import vertex_moments
from oldbones.scene import Scene
from oldbones.scene.algebra import compose
from oldbones.scene.arrays import Flags, Floats, Integers
from oldbones.scene.posing import accumulate

_POSES = 48
_MADE_UP_POSES = 8
_MADE_UP_SHARE = 1e-7  # they only decide among joints that the clips hold still


def cheapest_to_lose(scene: Scene, keep: Flags, most: int, typical_to_world: Floats) -> Flags:
    """Narrow a choice of nodes down to `most`. The scene has one root, which stays."""
    parents, keep = scene.parents, keep.copy()
    poses, shares = sampled_poses(scene, _POSES)
    made_up = made_up_poses(scene, _MADE_UP_POSES)
    to_world = np.concatenate([accumulate(compose(*poses), parents), made_up])
    shares = np.concatenate([shares, np.full(len(made_up), _MADE_UP_SHARE)])
    motions = (to_world @ np.linalg.pinv(typical_to_world))[:, :, :3] * np.sqrt(shares)[:, None, None, None]
    motions = motions.swapaxes(0, 1).reshape(len(parents), -1, 4)
    masses = typical_to_world @ vertex_moments(scene) @ typical_to_world.swapaxes(1, 2)

    def errors(hosts: Integers) -> Floats:
        gaps = motions - motions[hosts]
        return np.einsum("nij,nij->n", gaps.swapaxes(1, 2) @ gaps, masses)

    while (excess := int(keep.sum()) - most) > 0:
        hosts = hosts_of(parents, keep)
        costs = np.bincount(hosts, errors(hosts[parents[hosts]]) - errors(hosts), len(parents))
        costs[~keep | (parents < 0)] = np.inf
        keep[np.argsort(costs, kind="stable")[: 1 + excess // 6]] = False
    return keep
