"""Where nodes and vertices are at a moment of a clip. With no clip, the scene is at rest."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from oldbones.diagnostics import limits
from oldbones.scene.algebra import cofactors, compose, unit
from oldbones.scene.arrays import Flags, Floats, Integers
from oldbones.scene.clip import Clip
from oldbones.scene.mesh import Influences, Mesh

if TYPE_CHECKING:
    from oldbones.scene.model import Scene

EXACT = 1e-5
"""The share of the `diagonal` below which an error is rounding."""

_REST = Clip("", 0.0)


def local_pose(scene: "Scene", clip: Clip | None = None, seconds: ArrayLike = 0.0) -> tuple[Floats, Floats, Floats]:
    """Return translations, rotations and scales: (nodes, 3 or 4), or (moments, nodes, 3 or 4) for several times."""
    clip, moments = clip or _REST, np.atleast_1d(np.asarray(seconds, np.float64))
    rest = np.array([(*n.translation, *n.rotation, *n.scale) for n in scene.nodes], np.float64).reshape(-1, 10)
    pick = slice(None) if np.ndim(seconds) else 0
    return (
        clip.translations.sample(moments, rest[:, :3])[pick],
        clip.rotations.sample(moments, rest[:, 3:7])[pick],
        clip.scales.sample(moments, rest[:, 7:])[pick],
    )


def accumulate(node_to_parent: Floats, parents: Integers) -> Floats:
    """Multiply (..., nodes, 4, 4) local matrices down the tree.

    Each round doubles the stretch of ancestors that a matrix covers, so a chain of 10,000 takes 14.
    """
    result, above = node_to_parent.copy(), parents.copy()
    while len(open_nodes := np.flatnonzero(above >= 0)):
        result[..., open_nodes, :, :] = result[..., above[open_nodes], :, :] @ result[..., open_nodes, :, :]
        above[open_nodes] = above[above[open_nodes]]
    return result


def joint_to_world(scene: "Scene", clip: Clip | None = None, seconds: ArrayLike = 0.0) -> Floats:
    """Return (nodes, 4, 4) matrices, or (moments, nodes, 4, 4) for several times."""
    to_world = accumulate(compose(*local_pose(scene, clip, seconds)), scene.parents)
    # Scales multiply down the tree, so numbers that are each within limits can still overflow together.
    limits.POSED_SIZE.check(max(to_world.max(initial=0), -to_world.min(initial=0)), file=scene.report.file)
    return to_world


def by_joint(matrices: Floats, joints: Integers, vectors: Floats) -> Floats:
    """Return (..., V, K, 3): each of (V, K, 3) vectors times its joint's matrix.

    Matrices are (..., nodes, 3, 3) for directions, or (..., nodes, 4, 4) for points. The work is laid out with
    vertices along the last axis, which is twice as fast, and the result is a view of that.
    """
    chosen = matrices[..., :3, :].swapaxes(-3, -2).swapaxes(-2, -1).take(joints.T, axis=-1)
    result = np.einsum("...ijkv,jkv->...ikv", chosen[..., :3, :, :], np.ascontiguousarray(vectors.T, chosen.dtype))
    if matrices.shape[-1] == 4:
        result += chosen[..., 3, :, :]
    return result.swapaxes(-1, -3)


def blend(copies: Floats, weights: Floats) -> Floats:
    """Return (..., V, 3) weighted sums of what `by_joint` gives."""
    planes = np.einsum("...ikv,kv->...iv", copies.swapaxes(-1, -3), np.ascontiguousarray(weights.T, copies.dtype))
    return planes.swapaxes(-1, -2)


def skin(influences: Influences, to_world: Floats) -> Floats:
    """Return (..., V, 3) positions under (..., nodes, 4, 4) matrices, by the equation in `scene.mesh`."""
    return blend(by_joint(to_world, influences.joints, influences.positions), influences.weights)


def skin_normals(influences: Influences, to_world: Floats) -> Floats:
    """Return (..., V, 3) unit normals: the blend of each joint's own unit normal."""
    turned = by_joint(cofactors(to_world[..., :3, :3]), influences.joints, influences.normals)
    return unit(blend(unit(turned), influences.weights))


def morphed(scene: "Scene", clip: Clip | None = None, seconds: float = 0.0) -> Iterator[Influences]:
    """Yield each mesh's influences with its morphs added."""
    rest = np.reshape([channel.weight for channel in scene.morph_channels], (-1, 1))
    weights = (clip or _REST).morph_weights.sample(np.array([seconds]), rest)[0, :, 0]
    for mesh in scene.meshes:
        base = mesh.influences
        places, directions = base.positions, base.normals
        for morph in mesh.morphs:
            if weight := weights[morph.channel]:
                places = places + weight * morph.positions
                directions = directions if morph.normals is None else directions + weight * morph.normals
        yield Influences(base.joints, base.weights, places, directions)


def positions(scene: "Scene", clip: Clip | None = None, seconds: float = 0.0) -> Floats:
    """Return (V, 3) world positions of all meshes' vertices, in order."""
    to_world = joint_to_world(scene, clip, seconds)
    return np.concatenate([np.empty((0, 3)), *(skin(part, to_world) for part in morphed(scene, clip, seconds))])


def normals(scene: "Scene", clip: Clip | None = None, seconds: float = 0.0) -> Floats:
    """Return (V, 3) unit normals for `positions`."""
    to_world = joint_to_world(scene, clip, seconds)
    return np.concatenate([np.empty((0, 3)), *(skin_normals(part, to_world) for part in morphed(scene, clip, seconds))])


def weighted_nodes(scene: "Scene", *, skinned_only: bool = False) -> Flags:
    """Return (nodes,) whether each moves some vertex directly."""
    weighted = np.zeros(len(scene.nodes), bool)
    for mesh in scene.meshes:
        if mesh.skinned or not skinned_only:
            weighted[mesh.influences.joints[mesh.influences.weights > 0]] = True
    return weighted


def all_triangles(meshes: Sequence[Mesh], to_world: Floats | None = None) -> Integers:
    """Return (T, 3) indices into `positions`. Given (nodes, 4, 4) matrices, those of mirrored nodes are rewound."""
    parts, start = [np.empty((0, 3), np.intp)], 0
    for mesh in meshes:
        mirrored = to_world is not None and not mesh.skinned and np.linalg.det(to_world[mesh.node]) < 0
        parts.append((mesh.triangles[:, ::-1] if mirrored else mesh.triangles).astype(np.intp) + start)
        start += len(mesh.influences)
    return np.concatenate(parts)


def diagonal(points: Floats) -> float:
    """Return the diagonal of the box around (V, 3) points, of which errors are shares. 1 if there is no such box."""
    return (float(np.linalg.norm([np.ptp(axis) for axis in points.T])) if len(points) else 0.0) or 1.0
