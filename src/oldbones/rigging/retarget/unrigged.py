"""A mesh without a skeleton, from placing to report."""

import numpy as np
from msgspec.structs import replace

from oldbones.diagnostics import Report
from oldbones.rigging.retarget import codes
from oldbones.rigging.retarget.anatomy import read_anatomy
from oldbones.rigging.retarget.body import Body, describe_move
from oldbones.rigging.retarget.dress import dressed
from oldbones.rigging.retarget.gaps import with_gaps
from oldbones.rigging.retarget.limbs import END
from oldbones.rigging.retarget.placement import place, surface_samples
from oldbones.rigging.retarget.poor_match import PoorMatch
from oldbones.rigging.retarget.skeleton import find_skeleton
from oldbones.rigging.retarget.transfer import transfer_weights
from oldbones.scene import Scene
from oldbones.scene.algebra import length, transform
from oldbones.scene.arrays import Floats

# Shares of the original's diagonal:
_FARTHEST = 0.05
_BARE_JOINT = 0.045  # how much farther from a wrist or ankle the mesh may be than the original's own surface
# Shares of the mesh's surface:
_LEAST_MATCHED, _DOUBTFUL_MATCHED, _SURELY_MATCHED = 0.35, 0.6, 0.9
_ADVICE = "a mesh without a skeleton must have the original's build, and stand as the original's GLB export does"


def retarget_unrigged(model: Body, scene: Scene, report: Report) -> tuple[Scene, Floats]:
    """Return the mesh on the skeleton of `scene`, and its (nodes, 4, 4) bind pose."""
    placement = place(model, scene)
    if placement.distance > _FARTHEST:
        raise _refusal(f"the surfaces are {placement.distance:.0%} of the original's size apart on average", report)
    move, original = placement.model_to_original, placement.original
    placed = replace(model, points=transform(move, model.points))
    transfer, bare = transfer_weights(placed, original), _bare_ends(placed, original)
    missing = f"nothing of the model is near the original's {' or '.join(bare)}"
    share = f"{transfer.matched:.0%} of the surface lies on the original's"
    if {"left wrist", "right wrist"} <= set(bare) and transfer.matched < _SURELY_MATCHED:
        raise _refusal(missing, report)
    if transfer.matched < _LEAST_MATCHED:
        raise _refusal(f"only {share}", report)

    if bare or transfer.matched < _DOUBTFUL_MATCHED:
        report.add(codes.DOUBTFUL_MATCH(f"{missing if bare else f'only {share}'}; {_ADVICE}"))
    if (move != np.eye(4)).any():
        report.add(codes.MODEL_FITTED(f"{describe_move(move[:3, :3])}, and moved to where the original stands"))
    report.add(codes.WEIGHTS_TRANSFERRED(f"{share} and took its weights; any other part was filled in"))
    report.figures["matched_surface"] = transfer.matched
    result = dressed(model.scene, move @ model.pose, transfer.weights, scene, original.pose)
    return with_gaps(result, original, transfer.sources), original.pose


def _refusal(reason: str, report: Report) -> PoorMatch:
    return PoorMatch(codes.POOR_MATCH(f"{reason}; {_ADVICE}", file=report.file))


def _bare_ends(model: Body, original: Body) -> list[str]:
    """Name the original's wrists and ankles that the mesh leaves bare, as a T pose does those of an A pose."""
    skeleton = find_skeleton(original)
    if skeleton is None or len((anatomy := read_anatomy(skeleton)).limbs) < 4:
        return []
    ours, theirs, roles = surface_samples(model), surface_samples(original), anatomy.roles()
    ends = [joint for limb in anatomy.limbs.values() if (joint := limb.at(END)) is not None]
    return [
        roles[joint]
        for joint, at in zip(ends, skeleton.origins[ends], strict=True)
        if length(ours - at).min() - length(theirs - at).min() > _BARE_JOINT * skeleton.size
    ]
