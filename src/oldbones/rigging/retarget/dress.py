"""Building the result: the model's meshes, with new weights, on the original's nodes and clips."""

import numpy as np
from msgspec.structs import replace
from scipy.sparse import csr_array

from oldbones.rigging.like.transfer import skeletal_clips
from oldbones.scene import Binding, Influences, Mesh, Morph, Scene
from oldbones.scene.algebra import cofactors, length
from oldbones.scene.arrays import Floats, Integers
from oldbones.scene.posing import all_triangles, blend, by_joint, skin, skin_normals


def dressed(model: Scene, node_to_bind: Floats, weights: csr_array, original: Scene, joint_to_bind: Floats) -> Scene:
    """Bind the model, as (its nodes, 4, 4) matrices pose it, with (V, original's nodes) weights."""
    joints, shares = _slots(weights)
    used = np.flatnonzero(np.bincount(joints.ravel()))
    bind_to_joint = np.linalg.inv(joint_to_bind)
    binding, holder = Binding(used, bind_to_joint[used]), max(original.meshes, key=lambda mesh: mesh.skinned).node
    meshes, start = [], 0
    for mesh in model.meshes:
        rows = slice(start, start := start + len(mesh.influences))
        width = np.count_nonzero(shares[rows], axis=1).max()
        rebound = _rebound(mesh, node_to_bind, joints[rows, :width], shares[rows, :width], bind_to_joint)
        meshes.append(replace(rebound, node=holder, binding=binding))
    clips = skeletal_clips(original)
    return replace(model, nodes=original.nodes, meshes=meshes, clips=clips, loose_rest=original.loose_rest)


def _slots(weights: csr_array) -> tuple[Integers, Floats]:
    """Return (V, K) joints and weights, heaviest first and summing to 1. Spare slots repeat the first joint."""
    counts = np.diff(weights.indptr)
    rows = np.arange(len(counts)).repeat(counts)
    order = np.lexsort((-weights.data, rows))
    slots = np.arange(len(rows)) - weights.indptr[rows]
    joints = weights.indices[order][weights.indptr[:-1], None].repeat(counts.max(), 1).astype(np.int32)
    shares = np.zeros(joints.shape)
    joints[rows, slots], shares[rows, slots] = weights.indices[order], weights.data[order]
    return joints, shares / shares.sum(1, keepdims=True)


def _rebound(mesh: Mesh, node_to_bind: Floats, joints: Integers, weights: Floats, bind_to_joint: Floats) -> Mesh:
    old, linear, back = mesh.influences, node_to_bind[:, :3, :3], bind_to_joint[:, :3, :3]

    def in_joints(matrices: Floats, vectors: Floats) -> Floats:
        return by_joint(matrices, joints, np.broadcast_to(vectors[:, None], (*joints.shape, 3)))

    def moved(morph: Morph) -> Morph:
        offsets = in_joints(back, blend(by_joint(linear, old.joints, morph.positions), old.weights))
        if morph.normals is None:
            return Morph(morph.channel, offsets)
        sizes = np.maximum(length(by_joint(cofactors(linear), old.joints, old.normals)), 1e-150)[..., None]
        turns = blend(by_joint(cofactors(linear), old.joints, morph.normals) / sizes, old.weights)
        return Morph(morph.channel, offsets, in_joints(cofactors(back), turns))

    positions = in_joints(bind_to_joint, skin(old, node_to_bind))
    normals = in_joints(cofactors(back), skin_normals(old, node_to_bind))
    return replace(
        mesh,
        influences=Influences(joints, weights, positions, normals),
        triangles=all_triangles([mesh], node_to_bind),
        morphs=[moved(morph) for morph in mesh.morphs],
        skinned=True,
    )
