"""Choosing which of the original's joints drives each of the model's. Names play no part.

`targets` arrays are (model's nodes,), and hold a node of the original, or `FOLD`.
"""

import numpy as np

from oldbones.rigging.retarget.anatomy import HEAD, Anatomy
from oldbones.rigging.retarget.fit import FOLD, Fit, drivers, fit
from oldbones.rigging.retarget.limbs import END, MIDDLE, START, Limb
from oldbones.scene.algebra import length, transform
from oldbones.scene.arrays import Integers

_MOST_LEAN_DEGREES = 45
_NEAR = 0.35  # how far a lesser joint may be from its counterpart, in lengths of that one's bone
_LIKE_MASS = 2.5


def match(model: Anatomy, original: Anatomy) -> Integers:
    """Match the spine and limbs by their stations, and then whatever else has fallen into place."""
    targets = np.full(len(model.skeleton.parents), FOLD)
    targets[model.skeleton.joints[0]] = original.spine.joints[0]
    _match_spine(targets, model, original)
    for role in model.limbs.keys() & original.limbs.keys():
        _match_limb(targets, model.limbs[role], original.limbs[role])
    _match_lesser_joints(targets, model, original, fit(model, original, targets))
    for limb in model.limbs.values():
        for finger in limb.beside_end:
            targets[finger] = targets[limb.at(END)] if targets[finger] == FOLD else targets[finger]
    driven = np.append(drivers(model.skeleton, targets), FOLD)
    return np.where(targets == driven[model.skeleton.parents], FOLD, targets)


def mismatch(model: Anatomy, original: Anatomy) -> str | None:
    """Say why the two are different kinds of creature, if they are."""
    if len(model.limbs) != len(original.limbs):
        pairs = [("no pair", "one pair", "two pairs")[len(one.limbs) // 2] for one in (model, original)]
        return f"the model has {pairs[0]} of limbs and the original has {pairs[1]}"
    lean, wanted = model.lean_degrees(), original.lean_degrees()
    if lean is not None and wanted is not None and abs(lean - wanted) > _MOST_LEAN_DEGREES:
        return (
            f"the model's back is {lean:.0f} degrees from upright and the original's {wanted:.0f}: "
            "one stands on four legs and the other on two"
        )
    return None


def _match_spine(targets: Integers, model: Anatomy, original: Anatomy) -> None:
    """A neck never goes to the head, which would tear it from the shoulders."""
    theirs = original.spine
    for joint, station in zip(model.spine.joints, model.spine.stations, strict=True):
        gaps = np.abs(theirs.stations - station) + ((theirs.stations == HEAD) & (station < HEAD) & bool(model.limbs))
        targets[joint] = theirs.joints[gaps.argmin()]


def _match_limb(targets: Integers, ours: Limb, theirs: Limb) -> None:
    for station in (START - 1, START, MIDDLE, END):
        joint, target = ours.at(station), theirs.at(station)
        if joint is not None and target is not None:
            targets[joint] = target


def _match_lesser_joints(targets: Integers, model: Anatomy, original: Anatomy, fitted: Fit) -> None:
    """Match toes, fingers, tails and the like where the original has one of like size, in the same place."""
    ours, theirs = model.skeleton, original.skeleton
    places = transform(fitted.model_to_original, ours.origins)
    driven, taken = drivers(ours, targets), set(targets.tolist())
    for parent in ours.joints:
        above, options = driven[parent], []
        for joint in ours.children[parent]:
            if targets[joint] != FOLD:
                continue
            driven[joint] = above
            free = np.array([child for child in theirs.children[above] if child not in taken], np.intp)
            bones = theirs.origins[free] - theirs.origins[above]
            gaps = np.minimum(
                length(places[joint] - theirs.origins[free]), length(places[joint] - places[parent] - bones)
            )
            gaps /= _NEAR * length(bones) + 0.002 * theirs.size
            unlike = np.abs(np.log(theirs.loads[free] / ours.loads[joint])) / np.log(_LIKE_MASS)
            alike = (gaps < 1) & (unlike < 1)
            options += [(cost, joint, child) for cost, child in zip((gaps + unlike)[alike], free[alike], strict=True)]
        for _, joint, child in sorted(options):
            if targets[joint] == FOLD and child not in taken:
                targets[joint] = driven[joint] = child
                taken.add(child)
