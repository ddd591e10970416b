"""Vertices of at most two joints, as a CIR stores them."""

import numpy as np
from msgspec.structs import replace

from oldbones.converters.tlj.axes import MIRROR_CORNERS, MIRROR_VECTOR
from oldbones.formats.tlj import cir
from oldbones.rigging.bind.merge import unit_normals
from oldbones.rigging.reframe import inverse_binds
from oldbones.scene import Influences, Mesh, Scene
from oldbones.scene.algebra import apply, cofactors, unit
from oldbones.scene.arrays import Floats
from oldbones.scene.posing import by_joint, joint_to_world

_PULL = 1e-6  # towards the first joint's normal, which settles what opposed joints leave free


def with_one_normal(scene: Scene) -> Scene:
    """Give each vertex two slots, the heavier first, with the same normal in both: the engine turns one by both joints.

    Where the two joints have one bind orientation, their normals are equal already. Elsewhere the first joint's can be
    a right angle off, so `(w R_a + (1 - w) R_b) n = w R_a n_a + (1 - w) R_b n_b` is solved for n in the rest pose.
    """
    rotations = joint_to_world(scene)[:, :3, :3]
    return replace(scene, meshes=[replace(m, influences=_two_slots(m.influences, rotations)) for m in scene.meshes])


def with_resting_normals(scene: Scene) -> Scene:
    """Make the blend of each vertex's normals, in the rest pose, the one that glTF shows there.

    glTF turns a normal by the inverse transpose of the blended skin matrix, which is not the blend of the turned
    normals where the rest pose bends a joint. This undoes `rigging.bind.merge`, so a normal that was exported comes
    back as it was.
    """
    rotations = joint_to_world(scene)[:, :3, :3]
    binds = inverse_binds(scene, {mesh.binding for mesh in scene.meshes if mesh.binding})

    def resting(mesh: Mesh) -> Mesh:
        part = mesh.influences.heaviest_first()
        if mesh.binding is None or part.joints.shape[1] == 1:
            return mesh
        mesh_to_joint = binds[mesh.binding][:, :3, :3]
        skin = np.einsum("vk,vkij->vij", part.weights, (rotations @ mesh_to_joint)[part.joints])
        in_mesh = by_joint(mesh_to_joint.swapaxes(1, 2), part.joints[:, :1], part.normals[:, :1])
        shown = unit(apply(cofactors(skin)[:, None], in_mesh))
        normals = by_joint(rotations.swapaxes(1, 2), part.joints, shown)
        return replace(mesh, influences=replace(part, normals=normals))

    return replace(scene, meshes=list(map(resting, scene.meshes)))


def _two_slots(part: Influences, rotations: Floats) -> Influences:
    part = part.heaviest_first().widened(2)
    single = part.weights[:, 1] == 0
    normals = unit(part.normals.astype(np.float64))
    stored = normals[:, 0].copy()
    rows = np.flatnonzero(~single & (np.abs(normals[:, 0] - normals[:, 1]).max(1) > 1e-6))
    shares = rotations[part.joints[rows]] * part.weights[rows, :, None, None]
    blended, wanted = shares.sum(1), apply(shares, normals[rows]).sum(1)
    back = blended.swapaxes(1, 2)
    right = apply(back, wanted) + _PULL * stored[rows]
    stored[rows] = np.linalg.solve(back @ blended + _PULL * np.eye(3), right[..., None])[..., 0]
    return Influences(
        np.where(single[:, None], part.joints[:, :1], part.joints),
        part.weights,
        np.where(single[:, None, None], part.positions[:, :1], part.positions),
        np.broadcast_to(unit_normals(stored)[:, None], part.positions.shape),
    )


def face(mesh: Mesh) -> cir.Face:
    """Take a mesh from `with_one_normal`."""
    part = mesh.influences
    vertices = np.zeros(len(part), cir.VERTEX)
    vertices["p1"], vertices["p2"] = (part.positions * MIRROR_VECTOR).swapaxes(0, 1)
    vertices["normal"] = part.normals[:, 0] * MIRROR_VECTOR
    vertices["j1"], vertices["j2"] = part.joints.T
    vertices["w"] = part.weights[:, 0] / part.weights.sum(1)
    if mesh.uvs is not None:
        vertices["s"], vertices["t"] = mesh.uvs.T
    return cir.Face(mesh.material, vertices, mesh.triangles[:, MIRROR_CORNERS])
