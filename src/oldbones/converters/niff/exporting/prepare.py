"""Changes to a scene that move no vertex, and make it sit well on the console."""

import numpy as np
from msgspec.structs import replace

from oldbones.converters.niff.exporting.codes import SKIN_NEEDS_2_0
from oldbones.converters.niff.exporting.pieces import some_triangles
from oldbones.diagnostics import InputError
from oldbones.rigging.reframe import reframed, with_slots
from oldbones.scene import Clip, Curves, Mesh, Node, Scene
from oldbones.scene.arrays import Floats
from oldbones.scene.posing import joint_to_world
from oldbones.scene.tree import depth_first

_SAME = 1e-4  # scales that differ by less than this share are one


def without_unit_scales(scene: Scene) -> Scene:
    """Move fixed scales, such as an armature's 100 or 0.01, out of the nodes and into the lengths below them.

    Vertices are rounded to integers in their own Obj's space, so they must be in the same unit as the whole model.
    With f a node's factor, its world matrix becomes M / f and its vertices f p.
    """
    own = _fixed_scales(scene)
    if (own == 1).all():
        return scene
    parents, factors = scene.parents, np.ones(len(own) + 1)
    for node in depth_first(parents):
        factors[node] = np.clip(factors[parents[node]] * own[node], 1e-9, 1e9)
    above, factors = factors[parents], factors[:-1]
    nodes = [
        replace(
            node, translation=tuple(np.multiply(node.translation, up)), scale=tuple(np.multiply(node.scale, up / f))
        )
        for node, up, f in zip(scene.nodes, above, factors, strict=True)
    ]
    clips = [
        replace(clip, translations=_times(clip.translations, above), scales=_times(clip.scales, above / factors))
        for clip in scene.clips
    ]
    matrices = np.eye(4) * np.stack([factors, factors, factors, np.ones_like(factors)], -1)[:, None]
    return replace(scene, nodes=nodes, clips=clips, meshes=reframed(scene.meshes, np.arange(len(nodes)), matrices))


def _fixed_scales(scene: Scene) -> Floats:
    """Return (nodes,) each node's largest scale if no clip changes it, and otherwise 1."""
    rest = np.abs(np.reshape([node.scale for node in scene.nodes], (-1, 3))).max(1)
    fixed = (rest > 0) & (np.abs(rest - 1) > _SAME)
    for curves in (clip.scales for clip in scene.clips):
        nodes = curves.targets[curves.curve_of_key()]
        fixed[nodes[np.abs(np.abs(curves.values).max(1) - rest[nodes]) > _SAME * rest[nodes]]] = False
    return np.where(fixed, rest, 1)


def _times(curves: Curves, factors: Floats) -> Curves:
    return replace(curves, values=curves.values * factors[curves.targets[curves.curve_of_key()], None])


def without_mirrored_shapes(scene: Scene, clip: Clip) -> Scene:
    """Hang the meshes of a mirrored node from a child that mirrors them back.

    glTF turns the winding under a mirror and the console does not, so it would cull their fronts.
    """
    mirrored = np.linalg.det(joint_to_world(scene, clip)) < 0
    holders = sorted({mesh.node for mesh in scene.meshes if not mesh.skinned and mirrored[mesh.node]})
    if not holders:
        return scene
    targets, matrices = np.arange(len(scene.nodes)), np.tile(np.eye(4), (len(scene.nodes), 1, 1))
    targets[holders], matrices[holders, 0, 0] = len(scene.nodes) + np.arange(len(holders)), -1
    moved = iter(reframed([mesh for mesh in scene.meshes if not mesh.skinned], targets, matrices))
    children = [Node(f"{scene.nodes[node].name}_mirror", node, scale=(-1.0, 1.0, 1.0)) for node in holders]
    return replace(
        scene, nodes=scene.nodes + children, meshes=[mesh if mesh.skinned else next(moved) for mesh in scene.meshes]
    )


def as_rigid_parts(scene: Scene, clip: Clip) -> Scene:
    """Cut skins into one mesh a joint, which NIFF 1.0 can hold. Refuse a skin that bends."""
    mirrored = np.linalg.det(joint_to_world(scene, clip)) < 0
    meshes: list[Mesh] = []
    for mesh in scene.meshes:
        if not mesh.skinned:
            meshes.append(mesh)
            continue
        blended = np.count_nonzero(mesh.influences.weights, axis=1) > 1
        mesh = with_slots(mesh, mesh.influences.weights.argmax(1)[:, None])
        joints = mesh.influences.joints[mesh.triangles, 0]
        if blended[mesh.triangles].any() or (joints != joints[:, :1]).any():
            message = f"mesh {mesh.name!r} bends with its joints, and NIFF 1.0 has no skins; leave out --niff-version"
            raise InputError(SKIN_NEEDS_2_0(message, file=scene.report.file))
        for joint in sorted(set(joints[:, 0].tolist())):
            part = some_triangles(mesh, joints[:, 0] == joint)
            triangles = part.triangles[:, ::-1] if mirrored[joint] else part.triangles
            meshes.append(replace(part, node=joint, skinned=False, binding=None, triangles=triangles))
    return replace(scene, meshes=meshes)
