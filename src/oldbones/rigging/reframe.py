"""Moving vertices from one joint's space into another's, with their normals, morphs and bindings."""

from collections.abc import Iterable
from itertools import combinations_with_replacement

import numpy as np
from msgspec.structs import replace

from oldbones.rigging.bind.recovery import recover_bind, start_pose
from oldbones.scene import Binding, Influences, Mesh, Morph, Scene
from oldbones.scene.algebra import cofactors, length
from oldbones.scene.arrays import Floats, Integers
from oldbones.scene.posing import by_joint


def inverse_binds(scene: Scene, bindings: Iterable[Binding | None]) -> dict[Binding | None, Floats]:
    """Return (nodes, 4, 4) `mesh_to_joint` matrices for each binding. Those for None are recovered from the meshes."""
    result: dict[Binding | None, Floats] = {}
    for binding in bindings:
        if binding is None:
            unbound = replace(scene, meshes=[mesh for mesh in scene.meshes if mesh.binding is None])
            result[None] = np.linalg.inv(recover_bind(unbound, start_pose(scene), affine=not scene.loose_rest))
        else:
            result[binding] = np.tile(np.eye(4), (len(scene.nodes), 1, 1))
            result[binding][binding.joints] = binding.mesh_to_joint
    return result


def vertex_moments(scene: Scene) -> Floats:
    """Return (nodes, 4, 4) sums of `w p pᵀ`, for the vertices p = (x, y, z, 1) in each node's own space."""
    sums = np.zeros((len(scene.nodes), 4, 4))
    for part in (mesh.influences for mesh in scene.meshes):
        joints, weights = part.joints.ravel(), part.weights.ravel().astype(np.float64)
        axes = (*part.positions.reshape(-1, 3).T, 1)
        for row, column in combinations_with_replacement(range(4), 2):
            sums[:, row, column] += np.bincount(joints, weights * axes[row] * axes[column], len(sums))
    return sums + np.triu(sums, 1).swapaxes(1, 2)


def vertex_centres(scene: Scene) -> Floats:
    """Return (nodes, 3) the centre of each node's vertices in its own space, or its origin if it has none."""
    sums = vertex_moments(scene)[:, 3]
    return sums[:, :3] / np.maximum(sums[:, 3:], 1e-30)


def with_slots(mesh: Mesh, slots: Integers) -> Mesh:
    """Keep the (V, n) given influences of each vertex. Weights are left as they are."""
    part, index = mesh.influences, (np.arange(len(slots))[:, None], slots)
    return replace(
        mesh,
        influences=Influences(part.joints[index], part.weights[index], part.positions[index], part.normals[index]),
        morphs=[
            Morph(m.channel, m.positions[index], None if m.normals is None else m.normals[index]) for m in mesh.morphs
        ],
    )


def reframed(meshes: Iterable[Mesh], targets: Integers, node_to_target: Floats) -> list[Mesh]:
    """Hand each node's vertices to its (nodes,) target, through (nodes, 4, 4) matrices.

    Where several nodes have one target, a vertex's influences from them become one, at their blend. That is exact.
    """
    bindings: dict[Binding | None, Binding | None] = {None: None}
    to_target_normal = cofactors(node_to_target[:, :3, :3])
    result = []
    for mesh in meshes:
        if mesh.binding and mesh.binding not in bindings:
            bindings[mesh.binding] = _reframed_binding(mesh.binding, targets, node_to_target)
        mirrored = not mesh.skinned and np.linalg.det(node_to_target[mesh.node]) < 0
        moved = _reframed_vertices(mesh, targets, node_to_target, to_target_normal)
        triangles = mesh.triangles[:, [0, 2, 1]] if mirrored else mesh.triangles
        result.append(replace(moved, node=int(targets[mesh.node]), triangles=triangles, binding=bindings[mesh.binding]))
    return result


def _reframed_binding(binding: Binding, targets: Integers, node_to_target: Floats) -> Binding:
    """Of the joints that share a target, the target itself speaks for all. Failing that, the first does."""
    order = np.argsort(targets[binding.joints] != binding.joints, kind="stable")[::-1]
    rows = dict(zip(targets[binding.joints[order]].tolist(), order.tolist(), strict=True))
    chosen = np.array(sorted(rows.values()), np.intp)
    return Binding(
        targets[binding.joints[chosen]], node_to_target[binding.joints[chosen]] @ binding.mesh_to_joint[chosen]
    )


def _reframed_vertices(mesh: Mesh, targets: Integers, node_to_target: Floats, to_target_normal: Floats) -> Mesh:
    part = mesh.influences
    joints = targets[part.joints]
    pool = _Pool(joints, part.weights)
    normals = by_joint(to_target_normal, part.joints, part.normals)
    sizes = np.maximum(length(normals), 1e-150)[..., None]
    morphs = [
        Morph(
            morph.channel,
            pool.blend(by_joint(node_to_target[:, :3, :3], part.joints, morph.positions)),
            None
            if morph.normals is None
            else pool.blend(by_joint(to_target_normal, part.joints, morph.normals) / sizes),
        )
        for morph in mesh.morphs
    ]
    positions = pool.blend(by_joint(node_to_target, part.joints, part.positions))
    return replace(
        mesh, influences=Influences(joints, pool.weights, positions, pool.blend(normals / sizes)), morphs=morphs
    )


class _Pool:
    """Gathers the weights that a vertex has for one joint into the first of their slots."""

    def __init__(self, joints: Integers, weights: Floats) -> None:
        width = joints.shape[1]
        keys = np.where(weights > 0, joints, -1 - np.arange(width))
        order = np.argsort(keys, axis=1, kind="stable")
        starts = np.diff(np.take_along_axis(keys, order, 1), axis=1, prepend=-1 - width) != 0
        rows, ranks = np.nonzero(~starts)
        first_ranks = np.maximum.accumulate(starts * np.arange(width), axis=1)[rows, ranks]
        self.givers, self.takers = (rows, order[rows, ranks]), (rows, order[rows, first_ranks])
        self.weights = weights.copy()
        np.add.at(self.weights, self.takers, weights[self.givers])
        self.shares = weights[self.givers] / self.weights[self.takers]
        self.weights[self.givers] = 0

    def blend(self, vectors: Floats) -> Floats:
        """Change (V, K, 3) vectors in place to suit the pooled weights."""
        np.add.at(vectors, self.takers, self.shares[:, None] * (vectors[self.givers] - vectors[self.takers]))
        return vectors
