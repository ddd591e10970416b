"""Recognising the original's own skeleton under other names, in another order, size and place.

Such a model needs no anatomy and no fitting, whatever creature it is: one move puts every joint on its counterpart.
Three joints in a row fix that move, so the model's most crooked three are tried on every like three of the original.
"""

import numpy as np
from msgspec import Struct

from oldbones.rigging.retarget.fit import FOLD, Fit
from oldbones.rigging.retarget.skeleton import Skeleton
from oldbones.rigging.similarity import similarity
from oldbones.scene.algebra import face_normals, length, transform
from oldbones.scene.arrays import Floats, Integers

_SAME_PLACE = 2e-3  # as a share of the diagonal
_SAME_SHAPE = 0.01  # as a share of a triangle's perimeter
_LEAST_SHARED = 0.9  # the share of either surface that joints in common must move
_MOST_TRIALS = 16


class Twin(Struct, eq=False):
    targets: Integers
    fit: Fit
    misfit: float
    """The mean distance between the middles of the flesh of counterparts, in the original's units."""


def find_twin(ours: Skeleton, poses: list[Skeleton]) -> Twin | None:
    """`poses` are the original's skeleton in each pose that the model might have."""
    if not len(corners := _threes(ours)):
        return None
    crooked, twins = corners[length(face_normals(corners)).argmax()], []
    for theirs in poses:
        options = _threes(theirs)
        unlike = np.abs(_sides(options) - _sides(crooked)).max(1)
        for index in np.argsort(unlike, kind="stable")[:_MOST_TRIALS]:
            if unlike[index] < _SAME_SHAPE and (twin := _laid_over(ours, theirs, crooked, options[index])):
                twins.append(twin)
    return min(twins, key=lambda twin: twin.misfit, default=None)


def _threes(skeleton: Skeleton) -> Floats:
    """Return (n, 3, 3) the origins of each joint, its parent and its grandparent, where all three lie apart."""
    parents = np.append(skeleton.parents, -1)
    rows = np.stack([skeleton.joints, parents[skeleton.joints], parents[parents[skeleton.joints]]], 1)
    corners = skeleton.origins[rows[rows[:, 2] >= 0]]
    return corners[length(corners - np.roll(corners, 1, 1)).min(1) > _SAME_PLACE * skeleton.size]


def _sides(corners: Floats) -> Floats:
    sides = length(corners - np.roll(corners, 1, -2))
    return sides / sides.sum(-1, keepdims=True)


def _laid_over(ours: Skeleton, theirs: Skeleton, three: Floats, their_three: Floats) -> Twin | None:
    move = similarity(three, their_three, np.full(3, 1 / 3), np.eye(3))
    joints, others = np.array(ours.joints), np.array(theirs.joints)
    apart = length(transform(move, ours.origins[joints])[:, None] - theirs.origins[others])
    misfits = length(transform(move, ours.centres[joints])[:, None] - theirs.centres[others])
    misfits[apart > _SAME_PLACE * theirs.size] = np.inf  # of joints in one place, the flesh tells which is which
    found = np.isfinite(misfits.min(1))
    joints, others, misfits = joints[found], others[misfits[found].argmin(1)], misfits[found].min(1)
    if min(ours.masses[joints].sum(), theirs.masses[np.unique(others)].sum()) < _LEAST_SHARED:
        return None

    targets = np.full(len(ours.parents), FOLD)
    targets[ours.joints[0]], targets[joints] = theirs.joints[0], others
    move = similarity(ours.origins[joints], theirs.origins[others], np.full(len(joints), 1 / len(joints)), move[:3, :3])
    moves, scale = np.tile(move, (len(targets), 1, 1)), float(length(move[:3, 0]))
    fit = Fit(moves, moves, theirs.body.pose, scale, move[:3, :3] / scale, head_scale=1.0)
    return Twin(targets, fit, float(np.average(misfits, weights=ours.masses[joints])))
