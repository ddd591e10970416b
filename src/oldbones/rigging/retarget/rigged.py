"""A model with a skeleton of its own, from matching to report."""

import numpy as np
from scipy.sparse import csr_array

from oldbones.diagnostics import Report
from oldbones.files import Source
from oldbones.rigging.retarget import codes
from oldbones.rigging.retarget.anatomy import Anatomy, read_anatomy
from oldbones.rigging.retarget.body import describe_move, resting_bodies
from oldbones.rigging.retarget.dress import dressed
from oldbones.rigging.retarget.fit import FOLD, drivers, fit
from oldbones.rigging.retarget.map_file import joint_names, read_map, write_map
from oldbones.rigging.retarget.match import match, mismatch
from oldbones.rigging.retarget.poor_match import PoorMatch
from oldbones.rigging.retarget.skeleton import Skeleton, find_skeleton
from oldbones.rigging.retarget.twin import find_twin
from oldbones.scene import Scene
from oldbones.scene.arrays import Floats, Integers

_LISTED_NAMES = 12


def retarget_rigged(ours: Skeleton, scene: Scene, mapping: Source | None, report: Report) -> tuple[Scene, Floats, str]:
    """Return the model on the skeleton of `scene`, its (nodes, 4, 4) bind pose, and the map's text."""
    poses = [skeleton for body in resting_bodies(scene) if (skeleton := find_skeleton(body))]
    if not poses:
        raise PoorMatch(
            codes.POOR_MATCH("the original moves as one piece: it has no joints to match", file=report.file)
        )
    model, original, twin = read_anatomy(ours), read_anatomy(poses[0]), find_twin(ours, poses)
    targets = read_map(mapping, model, original) if mapping else twin.targets if twin else match(model, original)
    text = write_map(model, original, targets)
    if twin and (targets == twin.targets)[ours.joints].mean() > 0.5:  # unless a map has it otherwise
        fitted, how = twin.fit, "which put its joints on the original's"
    else:
        _judge_anatomies(model, original, None if mapping else text, report)
        fitted, how = fit(model, original, targets), "and its limbs fitted"
    _report_mapping(model, original, targets, report)

    driven = drivers(ours, targets)[ours.hosts]
    head = f" (its head {fitted.head_scale:.2f} times more)" if fitted.head_scale != 1 else ""
    report.add(codes.MODEL_FITTED(f"{describe_move(fitted.scale * fitted.turn)}{head}, {how}"))
    handover = csr_array((np.ones(len(driven)), driven, np.arange(len(driven) + 1)), (len(driven), len(scene.nodes)))
    node_to_bind = fitted.model_to_bind[ours.hosts] @ ours.body.pose
    result = dressed(ours.body.scene, node_to_bind, ours.body.weights @ handover, scene, fitted.joint_to_bind)
    return result, fitted.joint_to_bind, text


def _judge_anatomies(model: Anatomy, original: Anatomy, own_map: str | None, report: Report) -> None:
    """`own_map` is None where the user's is followed, which overrules a refusal."""
    if reason := mismatch(model, original):
        if own_map:
            advice = "to go on regardless, run it twice with --map FILE, and edit that file in between"
            raise PoorMatch(codes.POOR_MATCH(f"{reason}; {advice}", file=report.file), own_map)
        report.add(codes.DOUBTFUL_MATCH(reason))
    if own_map and not (model.facing_is_clear and original.facing_is_clear):
        advice = "if the model walks backwards, swap left and right in a --map file"
        report.add(codes.DOUBTFUL_MATCH(f"feet and knees do not show which way is forward; {advice}"))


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
