"""Carrying a model's vertices, and on request its clips, over to the original's joints."""

import numpy as np
from msgspec.structs import replace

from oldbones.diagnostics import InputError, Report
from oldbones.rigging.codes import EDITOR_UNDONE, JOINT_MOVED, JOINT_UNKNOWN, UNWEIGHTED, WRONG_SKELETON
from oldbones.rigging.fold import folded, hosts_of, under_new_root
from oldbones.rigging.like.matching import match_joints, skeleton_copies, wrong_skeleton
from oldbones.rigging.like.placing import SAME_PLACE, Placing, best_placing
from oldbones.rigging.like.tidying import without_number
from oldbones.rigging.moments import typical_pose, unflattened
from oldbones.rigging.rebake import Followers, rebaked
from oldbones.rigging.reframe import reframed
from oldbones.scene import Clip, Curves, Node, Scene
from oldbones.scene.algebra import decompose, length, nearest_rotation
from oldbones.scene.arrays import Flags, Floats, Integers
from oldbones.scene.names import corrected_joint
from oldbones.scene.posing import local_pose, weighted_nodes
from oldbones.scene.tree import with_ancestors

# Shares of the diagonal
_ANOTHER_BONE = 0.001
_ANOTHER_BUILD = 0.01
_ANOTHER_PLACE = 0.25


def onto_original(scene: Scene, original: Scene, report: Report, *, own_clips: bool = False) -> Scene:
    """Return the model's meshes on the original's nodes, with the original's clips or its own."""
    first, *others = skeleton_copies(scene, original, report)
    result = _carried_over(first, original, report, own_clips)
    more = [mesh for other in others for mesh in _carried_over(other, original, report, False).meshes]
    return replace(result, meshes=result.meshes + more)


def _carried_over(scene: Scene, original: Scene, report: Report, own_clips: bool) -> Scene:
    sources = match_joints(scene, original, report)
    scene = _on_matched_nodes(under_new_root(scene, ""), sources, original, report)
    placing = best_placing(scene, original, sources)
    _judge(placing, sources, scene, original, report)

    targets = np.full(
        len(scene.nodes), np.argmax((original.parents < 0) & with_ancestors(original.parents, sources >= 0))
    )
    targets[sources[sources >= 0]] = np.flatnonzero(sources >= 0)
    node_to_joint = placing.node_to_joint(np.arange(len(scene.nodes)), targets)
    _report_undone(placing, node_to_joint[sources[sources >= 0]], report)
    return replace(
        scene,
        nodes=original.nodes,
        meshes=reframed(scene.meshes, targets, node_to_joint),
        clips=_own_clips(scene, original, sources, placing) if own_clips else skeletal_clips(original),
        loose_rest=original.loose_rest,
    )


def skeletal_clips(original: Scene) -> list[Clip]:
    """Return the clips without their curves for the original's own morphs and materials."""
    return [replace(clip, morph_weights=Curves.pack(), materials=[]) for clip in original.clips]


def _on_matched_nodes(scene: Scene, sources: Integers, original: Scene, report: Report) -> Scene:
    """Fold all other nodes into the matched ones, or into the last node, which stands above them all."""
    keep = np.zeros(len(scene.nodes), bool)
    keep[sources] = keep[-1] = True
    names = [without_number(node.name) for node in scene.nodes]
    corrective = ~keep & [corrected_joint(name) is not None for name in names]
    _report_folded(scene, keep, corrective, original, report)
    # Blender rests a corrective joint at its bind matrix, and leaves it to the clips to put it back on its parent.
    translations, rotations, scales = local_pose(scene)
    if corrective.any():
        translations[corrective], scales[corrective] = 0, typical_pose(scene)[2][corrective]
    return folded(scene, keep, unflattened((translations, rotations, scales)))


def _report_folded(scene: Scene, keep: Flags, corrective: Flags, original: Scene, report: Report) -> None:
    loose = hosts_of(scene.parents, keep) == len(keep) - 1
    unknown = weighted_nodes(scene, skinned_only=True) & ~keep & ~corrective & ~loose
    if unknown.any():
        example = f"such as {scene.nodes[int(unknown.argmax())].name[:80]!r}"
        if unknown.sum() >= keep.sum():
            raise wrong_skeleton(f"it lacks {unknown.sum()} of this model's joints, {example}", original, report)
        report.add(JOINT_UNKNOWN(f"the original lacks {unknown.sum()} joints, {example}; they follow their parents"))
    if corrective.any():
        report.add(EDITOR_UNDONE(f"{corrective.sum()} corrective joints were folded into their parents"))
    parts = [mesh.influences for mesh in scene.meshes]
    if count := sum(int((loose[part.joints] & (part.weights > 0)).any(1).sum()) for part in parts):
        name = scene.nodes[int((loose & weighted_nodes(scene)).argmax())].name[:80]
        report.add(UNWEIGHTED(f"{count} vertices, first those of {name!r}, had no joint and now follow the root"))


def _judge(placing: Placing, sources: Integers, scene: Scene, original: Scene, report: Report) -> None:
    """Refuse another character, and point out joints that were moved."""
    residuals = placing.residuals
    report.figures["joint_residual"] = largest = float(residuals.max())
    if largest <= SAME_PLACE:
        return
    name = scene.nodes[sources[residuals.argmax()]].name[:80]
    moved = f"{(residuals > SAME_PLACE).sum()} joints are not where the original has them"
    moved += f", {name!r} by {largest:.1e} of the diagonal"
    if original.loose_rest and not original.clips:
        advice = "a CIR has no pose without its clips, so put them beside it or give them with --anim"
        raise InputError(WRONG_SKELETON(f"{moved}; {advice}, or add --retarget for another rig", file=report.file))
    if largest > _ANOTHER_PLACE or _is_another_build(placing, sources >= 0, original):
        raise wrong_skeleton(moved, original, report)
    report.add(JOINT_MOVED(f"{moved}; the mesh stays as it is, and bends about the original's joints"))


def _is_another_build(placing: Placing, matched: Flags, original: Scene) -> bool:
    """Whether a third of the joints are out of place, and not just because a few bones above them were changed."""
    above = hosts_of(original.parents, matched)[original.parents]
    changed = length(placing.offsets - placing.offsets[above]) > _ANOTHER_BONE
    changed &= matched & (original.parents >= 0)
    return bool(min(3 * (placing.residuals > _ANOTHER_BUILD).sum(), 5 * changed.sum()) > matched.sum())


def _report_undone(placing: Placing, node_to_joint: Floats, report: Report) -> None:
    matrix = placing.model_to_original
    scale = float(np.cbrt(np.linalg.det(matrix)))
    if abs(scale - 1) > SAME_PLACE:
        report.add(EDITOR_UNDONE(f"the model was {1 / scale:.4g} times the original's size, and was scaled back"))
    reach = np.abs(placing.original_pose[:, :3, 3]).max()
    if np.abs(matrix[:3, :3] / scale - np.eye(3)).max() > 1e-3 or np.abs(matrix[:3, 3]).max() > 1e-3 * reach + 1e-9:
        report.add(EDITOR_UNDONE("the model was moved or turned as a whole, and was put back"))
    turns = nearest_rotation(node_to_joint[:, :3, :3])
    if count := np.count_nonzero(np.abs(turns - np.eye(3)).max((1, 2)) > 1e-3):
        report.add(EDITOR_UNDONE(f"{count} joints were turned back to the original's axes"))


def _own_clips(scene: Scene, original: Scene, sources: Integers, placing: Placing) -> list[Clip]:
    """A joint that the model lacks follows the nearest matched one above it."""
    followed = np.append(sources, len(scene.nodes) - 1)[hosts_of(original.parents, sources >= 0)]
    joint_to_source = np.linalg.pinv(placing.node_to_joint(followed, np.arange(len(sources))))
    translation, rotation, scale = (tuple(values.tolist()) for values in decompose(placing.model_to_original))
    placed = replace(scene, nodes=[*scene.nodes[:-1], Node("", -1, translation, rotation, scale)])
    followers = Followers(followed, original.parents, joint_to_source)
    return [
        replace(rebaked(placed, c, followers), morph_weights=c.morph_weights, materials=c.materials)
        for c in scene.clips
    ]
