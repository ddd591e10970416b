"""Both ways of retargeting from start to end, with what they report."""

import numpy as np
from msgspec.structs import replace
from scipy.sparse import csr_array

from oldbones.diagnostics import Diagnostic, InputError, Report
from oldbones.diagnostics.codes import NOTHING_TO_CONVERT
from oldbones.files import Source
from oldbones.rigging.retarget import codes
from oldbones.rigging.retarget.anatomy import Anatomy, read_anatomy
from oldbones.rigging.retarget.body import Body, neutral_pose
from oldbones.rigging.retarget.dress import dressed
from oldbones.rigging.retarget.fit import FOLD, drivers, fit
from oldbones.rigging.retarget.map_file import joint_names, read_map, roles, write_map
from oldbones.rigging.retarget.match import match, mismatch
from oldbones.rigging.retarget.placement import Placement, place
from oldbones.rigging.retarget.skeleton import Skeleton, find_skeleton
from oldbones.rigging.retarget.stretch import edge_stretch
from oldbones.rigging.retarget.transfer import transfer_weights
from oldbones.scene import Scene
from oldbones.scene.algebra import length, transform
from oldbones.scene.arrays import Floats, Integers

_MOST_TORN = 0.05  # of all edges
_DOUBTFUL_TORN = 0.01
_LISTED_NAMES = 12


class PoorMatch(InputError):
    """The model is too unlike the original. `mapping` is the map that was tried, as a start for editing, or ""."""

    def __init__(self, diagnostic: Diagnostic, mapping: str = "") -> None:
        super().__init__(diagnostic)
        self.mapping = mapping


def retarget(scene: Scene, original: Scene, mapping: Source | None, report: Report) -> tuple[Scene, str]:
    """Return the model's meshes on the original's nodes and clips, and the text of the joint map.

    `mapping` is such a text, to be used instead of matching. An unrigged mesh has none, and gives "".
    """
    for one, which in ((scene, "the model"), (original, "the original")):
        if not one.meshes:
            raise InputError(NOTHING_TO_CONVERT(f"{which} has no triangles to retarget by", file=report.file))
    model = Body.of(scene, neutral_pose(scene))
    if skeleton := find_skeleton(model):
        result, joint_to_bind, text = _rigged(skeleton, original, mapping, report)
    else:
        if mapping:
            report.add(codes.MAP_UNUSED("the model has no skeleton, so this map was not used", file=mapping.name))
        (result, joint_to_bind), text = _unrigged(model, original, report), ""

    stretch = edge_stretch(result, joint_to_bind)
    report.figures["edge_stretch"] = stretch.worst
    torn = f"the original's clips tear {stretch.torn:.1%} of the edges apart"
    if stretch.torn > _MOST_TORN and not (mapping and text):
        raise PoorMatch(codes.POOR_MATCH(f"{torn}, by up to {stretch.worst:.0f} times", file=report.file), text)
    if stretch.torn > _DOUBTFUL_TORN:
        report.add(codes.DOUBTFUL_MATCH(torn))
    when = f", {stretch.seconds:.2f} s into {stretch.clip}" if stretch.clip else ""
    report.add(codes.EDGE_STRETCH(f"the worst edge grows to {stretch.worst:.2f} times its length{when}"))
    return result, text


def _rigged(ours: Skeleton, scene: Scene, mapping: Source | None, report: Report) -> tuple[Scene, Floats, str]:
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
            raise PoorMatch(codes.POOR_MATCH(f"{reason}; a --map file can overrule this", file=report.file), text)
        report.add(codes.DOUBTFUL_MATCH(reason))
    if not mapping and not model.facing_is_clear:
        advice = "if it walks backwards, swap left and right in a --map file"
        report.add(codes.DOUBTFUL_MATCH(f"feet and knees do not show which way the model faces; {advice}"))

    fitted, driven = fit(model, original, targets), drivers(ours, targets)[ours.hosts]
    _report_mapping(model, original, targets, report)
    head = f"; its head a further {fitted.head_scale:.2f} times" if fitted.head_scale != 1 else ""
    report.add(
        codes.MODEL_FITTED(f"{_describe(fitted.scale * fitted.turn)}{head}; its limbs to the original's lengths")
    )
    handover = csr_array((np.ones(len(driven)), driven, np.arange(len(driven) + 1)), (len(driven), len(scene.nodes)))
    node_to_bind = fitted.model_to_bind[ours.hosts] @ ours.body.pose
    result = dressed(ours.body.scene, node_to_bind, ours.body.weights @ handover, scene, fitted.joint_to_bind)
    return result, fitted.joint_to_bind, text


def _report_mapping(model: Anatomy, original: Anatomy, targets: Integers, report: Report) -> None:
    ours, theirs = (joint_names(one.skeleton.body.scene) for one in (model, original))
    described, used = roles(original), set(targets.tolist())
    matched = [joint for joint in model.skeleton.joints if targets[joint] != FOLD]
    for joint in matched:
        role = f" ({described[targets[joint]]})" if targets[joint] in described else ""
        report.add(codes.JOINT_MATCHED(f"{ours[joint]} = {theirs[targets[joint]]}{role}"))
    folded = [ours[joint] for joint in model.skeleton.joints if targets[joint] == FOLD]
    idle = [theirs[joint] for joint in original.skeleton.joints if joint not in used]
    report.figures |= {"matched_joints": len(matched), "unmatched_joints": len(folded)}
    if folded:
        report.add(codes.JOINTS_UNMATCHED(f"{len(folded)} joints now move with their parents: {_listed(folded)}"))
    if idle:
        report.add(codes.JOINTS_IDLE(f"{len(idle)} of the original's joints have no counterpart: {_listed(idle)}"))


def _listed(names: list[str]) -> str:
    return ", ".join(names[:_LISTED_NAMES]) + (", ..." if len(names) > _LISTED_NAMES else "")


def _describe(linear: Floats) -> str:
    scale = float(length(linear[0]))
    degrees = np.degrees(np.arccos(np.clip((np.trace(linear) / scale - 1) / 2, -1, 1)))
    return f"the model was turned by {degrees:.0f} degrees and resized {scale:.3g} times"


def _unrigged(model: Body, scene: Scene, report: Report) -> tuple[Scene, Floats]:
    placement = place(model, scene)
    move, original = placement.model_to_original, placement.original
    if (move != np.eye(4)).any():
        report.add(codes.MODEL_FITTED(f"{_describe(move[:3, :3])}, to stand where the original does"))
    transfer = transfer_weights(replace(model, points=transform(move, model.points)), original)
    report.figures["matched_surface"] = transfer.matched
    message = f"{transfer.matched:.0%} of the surface took the original's weights, and the rest was filled in"
    report.add(codes.WEIGHTS_TRANSFERRED(message))
    return dressed(model.scene, move @ model.pose, transfer.weights, scene, original.pose), original.pose
