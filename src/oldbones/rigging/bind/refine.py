"""Closing the gaps that a chain of pairwise fits leaves, by moving all connected joints together.

The summed squared gap is `Σ_rows b A bᵀ`, where b joins one row of every joint's 3 x 4 matrix and A is assembled
from the links' moments. It is minimised over rigid matrices first and then, if allowed, over affine ones.
"""

import numpy as np

from oldbones.rigging.bind.links import Links
from oldbones.scene.algebra import affine as join
from oldbones.scene.algebra import nearest_rotation, rigid_inverse
from oldbones.scene.arrays import Flags, Floats, Integers
from oldbones.scene.tree import Groups, depth_first

_MOST_JOINTS = 256  # the solves are dense. A larger piece keeps its gaps, and corrective joints absorb them
_MOST_STEPS = 60
_ROUNDING = 1e-5  # of `Links.reach`: how well the copies of a real file agree
_ZEROS = (1e-5, 1e-4, 1e-3)
"""Shares of the largest singular value. In real files rounding reaches 5e-7, and true ones start at 1e-3. A model
that is small for its number of decimals needs the larger."""

# The six motions of a rigid body, as changes to the columns of a 3 x 4 matrix: three turns and three shifts.
_MOTIONS = np.zeros((6, 3, 4))
_MOTIONS[:3, :, :3] = np.cross(np.eye(3)[:, None], np.eye(3)).swapaxes(1, 2)
_MOTIONS[3:, :, 3] = np.eye(3)


def close_gaps(links: Links, open_links: Flags, parents: Integers, joint_to_mesh: Floats, *, affine: bool) -> Floats:
    """Refit each piece of the skeleton that has an open link. Joints that hang from a piece go with it."""
    groups = Groups(len(parents))
    for a, b in links.joints.tolist():
        groups.join(a, b)
    labels, order = groups.labels(), np.array(depth_first(parents))
    result = joint_to_mesh.copy()
    for label in sorted(set(labels[links.joints[open_links, 0]].tolist())):
        piece = order[labels[order] == label]
        if len(piece) <= _MOST_JOINTS:
            result[piece] = _refit(links[labels[links.joints[:, 0]] == label], piece, joint_to_mesh[piece], affine)
    linked = set(links.joints.ravel().tolist())
    for node in order[parents[order] >= 0].tolist():
        if node not in linked:
            moved = result[parents[node]] @ rigid_inverse(joint_to_mesh[parents[node]]) @ joint_to_mesh[node]
            result[node] = join(nearest_rotation(moved[:3, :3]), moved[:3, 3])
    return result


def _refit(links: Links, piece: Integers, joint_to_mesh: Floats, affine: bool) -> Floats:
    """Return new matrices for the joints of one piece, whose first, the highest, stays where it is."""
    to_unit = np.diag([*[1 / links.reach()] * 3, 1.0])
    from_unit = np.linalg.inv(to_unit)
    form = _quadratic_form(links, piece, to_unit)
    pose = _fit_rigid(form, (to_unit @ rigid_inverse(joint_to_mesh[0]) @ joint_to_mesh @ from_unit)[:, :3])
    pose = _fit_affine(form, pose) if affine else pose
    square = join(pose[:, :, :3], pose[:, :, 3])
    return joint_to_mesh[0] @ from_unit @ np.linalg.inv(square[0]) @ square @ to_unit


def _quadratic_form(links: Links, piece: Integers, to_unit: Floats) -> Floats:
    """Return A as (joints, 4, joints, 4)."""
    place = np.zeros(piece.max() + 1, np.intp)
    place[piece] = np.arange(len(piece))
    signed = np.concatenate([np.diag(to_unit), -np.diag(to_unit)])
    blocks = (links.moments * np.outer(signed, signed)).reshape(-1, 2, 4, 2, 4).transpose(0, 1, 3, 2, 4)
    ends = place[links.joints]
    form = np.zeros((len(piece), len(piece), 4, 4))
    np.add.at(form, (ends[:, :, None], ends[:, None, :]), blocks)
    return form.transpose(0, 2, 1, 3).copy()


def _gradient(form: Floats, pose: Floats) -> Floats:
    """Return half the cost's derivative by (joints, 3, 4) matrices. The cost is the sum of `gradient * pose`."""
    return np.tensordot(pose, form, ([0, 2], [0, 1])).swapaxes(0, 1)


def _cost(form: Floats, pose: Floats) -> float:
    return abs(float(np.sum(_gradient(form, pose) * pose)))


def _fit_rigid(form: Floats, pose: Floats) -> Floats:
    """Levenberg-Marquardt, whose damping also keeps still whatever the vertices leave free."""
    count, cost, damping = len(pose), _cost(form, pose), 1e-4
    scale = np.einsum("jaja->j", form).repeat(6)
    for _ in range(_MOST_STEPS):
        moves = pose[:, None, :, :3] @ _MOTIONS
        hessian = np.einsum("jmra,jakb,knrb->jmkn", moves, form, moves, optimize=True).reshape(6 * count, -1)
        slope = np.einsum("jmra,jra->jm", moves, _gradient(form, pose)).ravel()
        step = np.linalg.solve(hessian + np.diag(damping * scale), -slope).reshape(count, 6)
        trial = pose + np.einsum("jm,jmra->jra", step, moves)
        trial[:, :, :3] = nearest_rotation(trial[:, :, :3])
        trial_cost = _cost(form, trial)
        settled = abs(cost - trial_cost) < 1e-3 * cost + 1e-16 * scale.sum()
        if trial_cost < cost:
            pose, cost, damping = trial, trial_cost, max(damping / 10, 1e-10)
        else:
            damping *= 10
        if settled:
            break
    return pose


def _fit_affine(form: Floats, rigid: Floats) -> Floats:
    """Return the exact affine solution nearest a rigid fit, or that fit if no solution is clearly better.

    The solutions are A's null space. Projecting another pose onto it, such as frame 0, can squash a joint flat, and
    so can taking a file's rounding for a true singular value. So several ideas of 0 are tried.
    """
    count = len(rigid)
    values, vectors = np.linalg.eigh(form.reshape(4 * count, -1))
    rows = rigid.swapaxes(0, 1).reshape(3, -1)
    null_spaces = (vectors[:, values < zero**2 * values[-1]] for zero in _ZEROS)
    poses = [(rows @ null @ null.T).reshape(3, count, 4).swapaxes(0, 1) for null in null_spaces]
    best = min(poses, key=lambda pose: _gap(form, pose))
    return best if 2 * _gap(form, best) < _gap(form, rigid) else rigid


def _gap(form: Floats, pose: Floats) -> float:
    """Return the typical gap, with rounding, as the most squashed joint sees it. Shrinking the mesh gains nothing."""
    least_stretch = np.linalg.svd(pose[:, :, :3], compute_uv=False).min()
    weight = np.trace(form[:, 3, :, 3]) / 2  # each link counts at both its joints
    return float(np.sqrt(_cost(form, pose) / weight + _ROUNDING**2) / max(least_stretch, 1e-30))
