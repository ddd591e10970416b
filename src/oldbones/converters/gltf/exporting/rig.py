"""Arranging a scene's nodes and skins in the way that Blender and three.js import correctly."""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from oldbones.diagnostics import Report
from oldbones.diagnostics.codes import RENAMED
from oldbones.files import unique_names
from oldbones.rigging.bind.codes import MANY_INFLUENCES
from oldbones.rigging.bind.orient import Turning, bone_turns
from oldbones.rigging.bind.recovery import resting_in
from oldbones.rigging.bind.skins import Skin, conventional_skins
from oldbones.scene import Node, Scene
from oldbones.scene.algebra import IDENTITY_ROTATION, affine
from oldbones.scene.arrays import Flags, Floats
from oldbones.scene.names import node_names, short_name

_PORTABLE_INFLUENCES = 4


class Rig(Struct):
    scene: Scene
    """The source with helper nodes appended. Its clips are still in the old joint frames."""
    nodes: list[Node]
    """As they are to be written: those of `scene`, in the new frames and perhaps in the bind pose."""
    skins: list[Skin]
    turning: Turning | None = None
    reposed: bool = False
    """Whether `nodes` rest in another pose than the scene's, so that every clip must key them all."""


def arrange(scene: Scene, max_error: float, report: Report) -> Rig:
    scene = _within_four_influences(_named(scene, report), max_error, report)
    source_count = len(scene.nodes)
    scene, skins = conventional_skins(scene, max_error, report)
    if not skins:
        return Rig(scene, scene.nodes, skins)
    scene = _under_one_root(scene, skins)
    rig = Rig(scene, scene.nodes, skins)
    if len(skins) == 1 and skins[0].recovered:
        joint_to_mesh = np.linalg.inv(skins[0].mesh_to_joint)
        is_joint = np.zeros(len(scene.nodes), bool)
        is_joint[skins[0].joints[skins[0].joints < source_count]] = True
        if scene.loose_rest:
            rig.nodes, rig.reposed = resting_in(scene, joint_to_mesh), True
        rig.turning = Turning(_turns(scene, joint_to_mesh, is_joint, source_count), scene.parents)
        rig.nodes = rig.turning.nodes(rig.nodes)
        skins[0].mesh_to_joint = affine(rig.turning.old_to_new, np.zeros(3)) @ skins[0].mesh_to_joint
    return rig


def _named(scene: Scene, report: Report) -> Scene:
    names = node_names(scene)
    changed = [(node.name, name) for node, name in zip(scene.nodes, names, strict=True) if node.name not in ("", name)]
    if changed:
        old, new = changed[0]
        report.add(RENAMED(f"{len(changed)} nodes got unique, portable names, such as {new!r} for {old[:80]!r}"))
    return replace(scene, nodes=[replace(node, name=name) for node, name in zip(scene.nodes, names, strict=True)])


def _within_four_influences(scene: Scene, max_error: float, report: Report) -> Scene:
    """Refit to four joints a vertex, unless that costs more than `max_error`."""
    wide = [mesh.influences.weights for mesh in scene.meshes if mesh.influences.weights.shape[1] > _PORTABLE_INFLUENCES]
    count = sum(int((np.count_nonzero(weights, axis=1) > _PORTABLE_INFLUENCES).sum()) for weights in wide)
    if not count:
        return scene
    from oldbones.rigging.measure import deviation, report_deviation
    from oldbones.rigging.refit import limit_influences

    refitted = limit_influences(scene, _PORTABLE_INFLUENCES)
    loss = deviation(scene, refitted)
    if loss.largest <= max_error / 2:  # the bind pose may need the other half
        report_deviation(loss, report)
        return refitted
    message = f"{count} vertices keep more than four joints, since four would be off by {loss.largest:.1e}"
    report.add(MANY_INFLUENCES(f"{message} of the diagonal; three.js reads only four"))
    return scene


def _under_one_root(scene: Scene, skins: list[Skin]) -> Scene:
    """Gather the skeleton under one root joint, and that under a node named after the model: Blender's armature."""
    nodes = list(scene.nodes)
    roots = sorted({joint for skin in skins for joint in skin.joints.tolist() if nodes[joint].parent < 0})
    if len(roots) == 1 and _is_armature(scene, roots[0], skins):
        for skin in skins:
            skin.joints = skin.joints[skin.joints != roots[0]]
        return scene
    wanted = ["root"] * (len(roots) > 1) + [short_name(scene.name) or "model"]
    for name in unique_names([*(node.name for node in nodes), *wanted], same=str)[len(nodes) :]:
        for root in roots:
            nodes[root] = replace(nodes[root], parent=len(nodes))
        roots = [len(nodes)]
        nodes.append(Node(name))
    for skin in skins:
        skin.joints = np.append(skin.joints, np.arange(len(scene.nodes), len(nodes) - 1))
        padding = np.tile(np.eye(4), (len(nodes) - len(skin.mesh_to_joint), 1, 1))
        skin.mesh_to_joint = np.concatenate([skin.mesh_to_joint, padding])
    return replace(scene, nodes=nodes)


def _is_armature(scene: Scene, root: int, skins: list[Skin]) -> bool:
    """Whether a glTF source has such a node already: one that does nothing but hold one root joint."""
    node = scene.nodes[root]
    if node.is_joint or any(skin.recovered for skin in skins):
        return False
    below = {joint for skin in skins for joint in skin.joints.tolist() if scene.nodes[joint].parent == root}
    weighted = any((merged.joints == root).any() for skin in skins for merged in skin.meshes.values())
    keyed = any(root in c.targets for clip in scene.clips for c in (clip.translations, clip.rotations, clip.scales))
    still = (*node.translation, *node.rotation, *node.scale) == (0, 0, 0, *IDENTITY_ROTATION, 1, 1, 1)
    return len(below) == 1 and still and not weighted and not keyed


def _turns(scene: Scene, joint_to_mesh: Floats, is_joint: Flags, source_count: int) -> Floats:
    """Turn each joint unless something depends on its axes: a rigid mesh, a camera, a light or an uneven scale."""
    scales = np.array([node.scale for node in scene.nodes])
    free = is_joint & (np.ptp(scales, axis=1) == 0) & [not (node.camera or node.light) for node in scene.nodes]
    free[[mesh.node for mesh in scene.meshes if not mesh.skinned]] = False
    for curves in (clip.scales for clip in scene.clips if len(clip.scales)):
        free[curves.targets[curves.curve_of_key()[np.ptp(curves.values, axis=1) > 0]]] = False
    turns = bone_turns(joint_to_mesh, np.where(is_joint, scene.parents, -1), free)
    for index, node in enumerate(scene.nodes[source_count:], source_count):
        if 0 <= node.parent < source_count and node.scale == (1, 1, 1):  # a corrective stays an identity child
            turns[index] = turns[node.parent]
    return turns
