"""Tuning transferred weights so that a vertex stays with the triangle that it lies on.

A point s inside a triangle moves as the blend of its corners x do, which is not how blended weights move it. With b
its barycentric coordinates and R a joint's rotation, it is left behind by

    lag = Σ corners Σ joints  b w R (x - s)

That grows with the triangle, and a game's triangles are large. A small change of weights, found by least squares
over the clips, makes up for much of it.
"""

import numpy as np
from scipy.sparse import csr_array

from oldbones.rigging.moments import sampled_poses
from oldbones.rigging.retarget.body import Body, picked
from oldbones.rigging.surface import Closest
from oldbones.scene.algebra import compose
from oldbones.scene.arrays import Flags, Floats, Integers
from oldbones.scene.mesh import BLOCK
from oldbones.scene.posing import accumulate, by_joint

_MOST_JOINTS = 6
_NEGLIGIBLE = 2e-3
_MOMENTS = 32
_CAUTION = 2.0  # no weight changes by more than 1 / (2 √caution)


def following(
    table: Floats, columns: Integers, points: Floats, found: Closest, matched: Flags, original: Body
) -> csr_array:
    """Return (n, nodes) weights for (n, 3) points, from an (n, columns) table. Only `matched` rows are tuned."""
    slots = np.argsort(-table, 1, kind="stable")[:, : _MOST_JOINTS + 1]
    weights = np.take_along_axis(table, slots, 1)
    if slots.shape[1] > _MOST_JOINTS:  # taking most of the first one dropped from all leaves no step where two swap
        slots, weights = slots[:, :-1], weights[:, :-1] - 0.99 * weights[:, -1:]
    joints, weights = columns[slots], _tidied(weights)
    poses = accumulate(compose(*sampled_poses(original.scene, _MOMENTS)[0]), original.scene.parents)
    moves = poses[:: 1 + len(poses) // (2 * _MOMENTS)] @ np.linalg.inv(original.pose)
    blended = np.flatnonzero(matched & (weights[:, 0] < 1))
    for start in range(0, len(blended), BLOCK):
        rows = blended[start : start + BLOCK]
        corners = original.triangles[found.triangles[rows]]
        lags = _lags(moves, joints[rows], corners, found.barycentric[rows], original)
        weights[rows] = _tidied(weights[rows] + _changes(moves, joints[rows], weights[rows] > 0, points[rows], lags))
    rows, slots = np.nonzero(weights)
    return csr_array((weights[rows, slots], (rows, joints[rows, slots])), (len(points), len(original.pose)))


def _tidied(weights: Floats) -> Floats:
    weights = np.where(weights > _NEGLIGIBLE * weights.max(1, keepdims=True), weights, 0)
    return weights / weights.sum(1, keepdims=True)


def _lags(moves: Floats, joints: Integers, corners: Integers, barycentric: Floats, original: Body) -> Floats:
    """Return (P, n, 3) under (P, nodes, 4, 4) moves, for (n, K) joints and (n, 3) corners."""
    places = original.points[corners]
    spokes = places - np.einsum("vc,vci->vi", barycentric, places)[:, None]
    weights = picked(original.weights, corners[:, :, None], joints[:, None])
    return by_joint(moves[..., :3, :3], joints, np.einsum("vc,vck,vci->vki", barycentric, weights, spokes)).sum(2)


def _changes(moves: Floats, joints: Integers, used: Flags, points: Floats, lags: Floats) -> Floats:
    """Return (n, K) changes to the `used` weights. They sum to 0, since the effects are measured from their mean."""
    copies = by_joint(moves, joints, np.broadcast_to(points[:, None], (*joints.shape, 3)))
    mean = np.einsum("pvki,vk->pvi", copies, used / used.sum(1, keepdims=True))
    effects = ((copies - mean[:, :, None]) * used[..., None]).transpose(1, 2, 0, 3).reshape(*joints.shape, -1)
    wanted = lags.swapaxes(0, 1).reshape(len(joints), -1, 1)
    normal = effects @ effects.swapaxes(1, 2)
    caution = _CAUTION * (wanted**2).sum((1, 2)) + 1e-3 * np.trace(normal, axis1=1, axis2=2) + 1e-30
    return np.linalg.solve(normal + caution[:, None, None] * np.eye(joints.shape[1]), effects @ wanted)[..., 0]
