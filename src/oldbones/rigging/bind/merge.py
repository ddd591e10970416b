"""One position and one normal a vertex, from its copies in each joint's space."""

import numpy as np
from msgspec import Struct

from oldbones.scene import Influences
from oldbones.scene.algebra import cofactors, length, unit
from oldbones.scene.arrays import Floats, Integers
from oldbones.scene.mesh import BLOCK
from oldbones.scene.posing import blend, by_joint


class Merged(Struct, eq=False):
    """V vertices in the bind pose."""

    positions: Floats
    """(V, 3) float32."""
    normals: Floats
    """(V, 3) float32, of unit length."""
    joints: Integers
    """(V, K) node indices."""
    errors: Floats
    """(V,): no pose of rigid joints puts the vertex further than this from where the source has it."""


class Merger:
    """Blends each vertex's copies under the bind matrices.

    A copy that lies a distance d from the blend is off by d in every pose, so the error is at most `Σ weight * d`.
    For two joints with a gap g between their copies, that is `2 w (1 - w) g`.

    The copies of a normal need not agree with any bind pose, so it is made exact in one pose, `shown`. glTF turns it
    by the inverse transpose of the blended skin matrix S, so `Sᵀ n` is stored for a posed normal n.
    """

    def __init__(self, joint_to_mesh: Floats, mesh_to_joint: Floats, shown: Floats) -> None:
        self.to_mesh = joint_to_mesh.astype(np.float32)
        self.to_shown = cofactors(shown[:, :3, :3]).astype(np.float32)
        self.from_shown = (shown @ mesh_to_joint)[:, :3, :3].swapaxes(1, 2).astype(np.float32)

    def merge(self, part: Influences) -> Merged:
        positions, normals = np.empty((len(part), 3), np.float32), np.empty((len(part), 3), np.float32)
        errors = np.empty(len(part), np.float32)
        for number, block in enumerate(part.blocks()):
            rows = slice(number * BLOCK, (number + 1) * BLOCK)
            joints, weights = block.joints.astype(np.intp, order="F"), block.weights.astype(np.float32, order="F")
            copies = by_joint(self.to_mesh, joints, block.positions)
            middle = blend(copies, weights)
            copies -= middle[:, None]
            errors[rows] = np.einsum("vk,vk->v", length(copies), weights)
            posed = blend(unit(by_joint(self.to_shown, joints, block.normals)), weights)
            stored = blend(by_joint(self.from_shown, joints, posed[:, None]), weights)
            copy_columns(middle, positions[rows])
            copy_columns(unit_normals(stored), normals[rows])
        return Merged(positions, normals, part.joints, errors)


def copy_columns(source: np.ndarray, target: np.ndarray) -> None:
    """Copy (n, few) values a column at a time. Between row and column order, numpy would take a row at a time."""
    for column in range(source.shape[1]):
        target[:, column] = source[:, column]


def unit_normals(directions: Floats) -> Floats:
    """Scale (V, 3) directions to length 1. One without a length points up, since glTF allows no other."""
    sizes = length(directions)
    result = directions / np.maximum(sizes, 1e-18)[:, None]
    result[~((sizes > 1e-18) & (sizes < np.inf))] = 0, 1, 0
    return result
