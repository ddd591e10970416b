"""Turning joint frames so that +Y points along the limb, which is how Blender draws a bone.

With a turn C for each node, a local transform L becomes `C[parent]⁻¹ L C[node]` and an inverse bind matrix gains
`C[node]⁻¹`. The turns cancel in every pose, and slerp commutes with them, so the skin does not change.
"""

import numpy as np
from msgspec.structs import replace

from oldbones.scene import Curves, Node
from oldbones.scene.algebra import IDENTITY_ROTATION, apply, conjugate, dot, length, multiply, rotation_matrix, unit
from oldbones.scene.arrays import Flags, Floats, Integers


def bone_turns(joint_to_mesh: Floats, parents: Integers, free: Flags) -> Floats:
    """Return (nodes, 4) turns, which are the identity except for `free` nodes.

    A joint aims at the child that best continues the bone that leads to it, so that a pelvis takes the spine and a
    chest the neck. One without a child carries that bone on.
    """
    origins, has_parent = joint_to_mesh[:, :3, 3], parents >= 0
    bones = np.where(has_parent[:, None], origins - origins[parents], 0)
    is_bone = length(bones) > 1e-4 * length(bones).max()
    directions = np.where(is_bone[:, None], unit(bones), (0, 1, 0))
    children = np.flatnonzero(is_bone)
    children = children[np.argsort(dot(directions[children], directions[parents[children]]), kind="stable")]
    aim = directions.copy()
    aim[parents[children]] = directions[children]  # the last, and so the straightest, child wins

    x, y, z = apply(joint_to_mesh[:, :3, :3].swapaxes(1, 2), aim).T
    halfway = np.stack([z, np.zeros_like(z), -x, 1 + y], -1)  # the shortest arc from +Y
    halfway[y < 1e-9 - 1] = 1, 0, 0, 0
    return np.where(free[:, None], unit(halfway), IDENTITY_ROTATION)


class Turning:
    """Applies `bone_turns` to whatever is expressed in the old frames."""

    def __init__(self, turns: Floats, parents: Integers) -> None:
        above = conjugate(np.concatenate([turns, [IDENTITY_ROTATION]])[parents])
        self.old_to_new = rotation_matrix(conjugate(turns))
        self._translation_maps = rotation_matrix(above)
        # Multiplying on both sides by fixed quaternions is linear, so each node's is a 4 x 4 matrix.
        self._rotation_maps = multiply(multiply(above[:, None], np.eye(4)), turns[:, None]).swapaxes(1, 2)

    def nodes(self, nodes: list[Node]) -> list[Node]:
        translations = apply(self._translation_maps, np.array([node.translation for node in nodes])).tolist()
        rotations = apply(self._rotation_maps, np.array([node.rotation for node in nodes])).tolist()
        return [
            replace(node, translation=tuple(translation), rotation=tuple(rotation))
            for node, translation, rotation in zip(nodes, translations, rotations, strict=True)
        ]

    def translations(self, curves: Curves) -> Curves:
        return _mapped(curves, self._translation_maps)

    def rotations(self, curves: Curves) -> Curves:
        return _mapped(curves, self._rotation_maps)


def _mapped(curves: Curves, maps: Floats) -> Curves:
    if not len(curves):
        return curves
    counts, planes = np.diff(curves.starts), np.ascontiguousarray(curves.values.T, np.float32)
    values = np.empty(curves.values.shape, np.float32)
    for component, rows in enumerate(maps[curves.targets].transpose(1, 2, 0).astype(np.float32)):
        values[:, component] = np.einsum("jk,jk->k", rows.repeat(counts, axis=1), planes)
    return replace(curves, values=values)
