"""A model with a skeleton of its own, from matching to report."""

import numpy as np
from scipy.sparse import csr_array

from oldbones.diagnostics import Report
from oldbones.files import Source
from oldbones.rigging.retarget import codes
from oldbones.rigging.retarget.anatomy import Anatomy, read_anatomy
from oldbones.rigging.retarget.body import Body, describe_move, neutral_pose
from oldbones.rigging.retarget.dress import dressed
from oldbones.rigging.retarget.fit import FOLD, drivers, fit
from oldbones.rigging.retarget.map_file import joint_names, read_map, write_map
from oldbones.rigging.retarget.match import match, mismatch
from oldbones.rigging.retarget.poor_match import PoorMatch
from oldbones.rigging.retarget.skeleton import Skeleton, find_skeleton
from oldbones.scene import Scene
from oldbones.scene.arrays import Floats, Integers

_LISTED_NAMES = 12


def retarget_rigged(ours: Skeleton, scene: Scene, mapping: Source | None, report: Report) -> tuple[Scene, Floats, str]:
    """Return the model on the skeleton of `scene`, its (nodes, 4, 4) bind pose, and the map's text."""
    theirs = find_skeleton(Body.of(scene, neutral_pose(scene)))
    if theirs is None:
        raise PoorMatch(
            codes.POOR_MATCH("the original moves as one piece: it has no joints to match", file=report.file)
        )
    model, original = read_anatomy(ours), read_anatomy(theirs)
    targets = read_map(mapping, model, original) if mapping else match(model, original)
    text = write_map(model, original, targets)
    if reason := mismatch(model, original):
        if not mapping:
            advice = "to go on regardless, run it twice with --map FILE, and edit that file in between"
            raise PoorMatch(codes.POOR_MATCH(f"{reason}; {advice}", file=report.file), text)
        report.add(codes.DOUBTFUL_MATCH(reason))
    if not mapping and not (model.facing_is_clear and original.facing_is_clear):
        advice = "if the model walks backwards, swap left and right in a --map file"
        report.add(codes.DOUBTFUL_MATCH(f"feet and knees do not show which way is forward; {advice}"))
    _report_mapping(model, original, targets, report)

    fitted, driven = fit(model, original, targets), drivers(ours, targets)[ours.hosts]
    head = f" (its head {fitted.head_scale:.2f} times more)" if fitted.head_scale != 1 else ""
    report.add(codes.MODEL_FITTED(f"{describe_move(fitted.scale * fitted.turn)}{head}, and its limbs fitted"))
    handover = csr_array((np.ones(len(driven)), driven, np.arange(len(driven) + 1)), (len(driven), len(scene.nodes)))
    node_to_bind = fitted.model_to_bind[ours.hosts] @ ours.body.pose
    result = dressed(ours.body.scene, node_to_bind, ours.body.weights @ handover, scene, fitted.joint_to_bind)
    return result, fitted.joint_to_bind, text


def _report_mapping(model: Anatomy, original: Anatomy, targets: Integers, report: Report) -> None:
    ours, theirs = (joint_names(one.skeleton.body.scene) for one in (model, original))
    roles, used = original.roles(), set(targets.tolist())
    matched = [joint for joint in model.skeleton.joints if targets[joint] != FOLD]
    for joint in matched:
        role = f" ({roles[targets[joint]]})" if targets[joint] in roles else ""
        report.add(codes.JOINT_MATCHED(f"{ours[joint]} = {theirs[targets[joint]]}{role}"))
    folded = [ours[joint] for joint in model.skeleton.joints if targets[joint] == FOLD]
    idle = [theirs[joint] for joint in original.skeleton.joints if joint not in used]
    report.figures |= {"matched_joints": len(matched), "unmatched_joints": len(folded)}
    if folded:
        report.add(codes.JOINTS_UNMATCHED(f"unmatched joints now move with their parents: {_listed(folded)}"))
    if idle:
        report.add(codes.JOINTS_IDLE(f"the original has joints that move none of the model: {_listed(idle)}"))


def _listed(names: list[str]) -> str:
    return ", ".join(names[:_LISTED_NAMES]) + (", ..." if names[_LISTED_NAMES:] else "") + f" ({len(names)} in all)"
