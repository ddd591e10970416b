"""Choosing the way to retarget, and judging what comes of it."""

from oldbones.diagnostics import InputError, Report
from oldbones.diagnostics.codes import NOTHING_TO_CONVERT
from oldbones.files import Source
from oldbones.rigging.retarget.body import Body, neutral_pose
from oldbones.rigging.retarget.codes import DOUBTFUL_MATCH, EDGE_STRETCH, MAP_UNUSED, POOR_MATCH
from oldbones.rigging.retarget.poor_match import PoorMatch
from oldbones.rigging.retarget.rigged import retarget_rigged
from oldbones.rigging.retarget.skeleton import find_skeleton
from oldbones.rigging.retarget.stretch import edge_stretch
from oldbones.scene import Scene

_MOST_TORN, _DOUBTFUL_TORN = 0.1, 0.01  # shares of all edges


def retarget(scene: Scene, original: Scene, mapping: Source | None, report: Report) -> tuple[Scene, str]:
    """Return the model's meshes on the original's nodes and clips, and the text of the joint map.

    `mapping` is such a text, to be used instead of matching. An unrigged mesh has none, and gives "".
    """
    for one, which in ((scene, "the model"), (original, "the original")):
        if not one.meshes:
            raise InputError(NOTHING_TO_CONVERT(f"{which} has no triangles to retarget by", file=report.file))
    model = Body.of(scene, neutral_pose(scene))
    if skeleton := find_skeleton(model):
        result, joint_to_bind, text = retarget_rigged(skeleton, original, mapping, report)
    else:
        from oldbones.rigging.retarget.unrigged import retarget_unrigged  # its parts of scipy are slow to import

        if mapping:
            report.add(MAP_UNUSED("the model has no skeleton, so this map was not used", file=mapping.name))
        (result, joint_to_bind), text = retarget_unrigged(model, original, report), ""

    stretch = edge_stretch(result, joint_to_bind)
    torn = f"the original's clips tear {stretch.torn:.1%} of the edges apart"
    if stretch.torn > _MOST_TORN and not (mapping and text):
        raise PoorMatch(
            POOR_MATCH(f"{torn}, to as much as {stretch.worst:.0f} times their length", file=report.file), text
        )
    if stretch.torn > _DOUBTFUL_TORN:
        report.add(DOUBTFUL_MATCH(torn))
    when = f", {stretch.seconds:.2f} s into {stretch.clip}" if stretch.clip else ""
    report.add(EDGE_STRETCH(f"the worst edge grows to {stretch.worst:.2f} times its length{when}"))
    report.figures["edge_stretch"] = stretch.worst
    return result, text
