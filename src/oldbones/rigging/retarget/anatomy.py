"""Reading a skeleton as a creature: which way is up and forward, and which joints are legs, arms, spine and head."""

import numpy as np
from msgspec import Struct

from oldbones.rigging.retarget.limbs import END, MIDDLE, START, Limb, Pair, find_pairs, trace_limb
from oldbones.rigging.retarget.skeleton import Skeleton
from oldbones.scene.algebra import length, unit
from oldbones.scene.arrays import Floats

PELVIS, CHEST, HEAD = 0, 1, 2
"""The stations of the spine's main joints."""

_MAIN_JOINTS = {
    "leg": {START: "hip", MIDDLE: "knee", END: "ankle"},
    "arm": {START - 1: "collar bone", START: "shoulder", MIDDLE: "elbow", END: "wrist"},
}
_X, _Y, _Z = np.eye(3)
_SHORTEST_LIMB = 0.04  # as a share of the diagonal, to the middle of its last joint's flesh
_SHORTEST_TRUNK = 0.05
_HEAD_MASS = 0.45  # a neck has less flesh than this share of the head's


class Anatomy(Struct, eq=False):
    skeleton: Skeleton
    axes: Floats
    """(3, 3) rows: its left, up and forward."""
    limbs: dict[str, Limb]
    """By role: "left leg", "right leg", "left arm", "right arm". An animal's forelegs are its arms."""
    spine: Limb
    """From the pelvis to the head. Where there are no limbs, the longest chain of joints."""
    facing_is_clear: bool = True

    @property
    def up(self) -> Floats:
        return self.axes[1]

    @property
    def head(self) -> int | None:
        return self.spine.at(HEAD) if self.limbs else None

    @property
    def floor(self) -> float:
        soles = [limb.tip for role, limb in self.limbs.items() if role.endswith("leg")]
        return float(np.mean(soles @ self.up)) if soles else float((self.skeleton.body.points @ self.up).min())

    @property
    def top(self) -> float:
        """The crown's height, not that of a raised sword."""
        skeleton = self.skeleton
        return skeleton.extent(skeleton.joints if self.head is None else skeleton.subtree(self.head), self.up)

    @property
    def is_upright(self) -> bool:
        return bool(self.limbs) and (self.lean_degrees() or 0) < 45

    @property
    def stature(self) -> float:
        """The height of whatever stands upright, and otherwise the length of the spine."""
        if self.is_upright:
            return self.top - self.floor
        path = np.array([*self.skeleton.origins[self.spine.joints], self.spine.tip])
        return float(self.skeleton.distances_along(path)[-1])

    def roles(self) -> dict[int, str]:
        """Describe the main joints, since the game's have no names."""
        found = dict.fromkeys(self.spine.joints, "spine")
        for role, limb in self.limbs.items():
            side, kind = role.split()
            found |= dict.fromkeys(limb.joints, role)
            for station, name in _MAIN_JOINTS[kind].items():
                if (joint := limb.at(station)) is not None:
                    found[joint] = f"{side} {name}"
        return found if self.head is None else found | {self.head: "head"}

    def lean_degrees(self) -> float | None:
        """Return how far the line from hips to shoulders is from upright."""
        if len(self.limbs) < 4:
            return None
        starts = self.skeleton.origins[[limb.start for limb in self.limbs.values()]]
        return float(np.degrees(np.arccos(np.clip(unit(starts[2:].sum(0) - starts[:2].sum(0)) @ self.up, -1, 1))))


def read_anatomy(skeleton: Skeleton) -> Anatomy:
    pairs, across = find_pairs(skeleton)
    pairs = [pair for pair in pairs if skeleton.reaches[list(pair)].min() > _SHORTEST_LIMB * skeleton.size]
    if not pairs:
        return Anatomy(skeleton, np.eye(3), {}, _whole_chain(skeleton))
    up = _up(skeleton, pairs, across)
    across = unit(across - up * (across @ up))
    roles = _legs_and_arms(skeleton, pairs, up)
    traced = {
        kind: [trace_limb(skeleton, j, -up if kind == "leg" else None) for j in pair] for kind, pair in roles.items()
    }
    spine = _spine(skeleton, roles, pairs, up)

    forward = np.cross(across, up)
    evidence = _forward_evidence(skeleton, traced["leg"], spine, forward)
    sign = 1 if evidence >= 0 else -1
    limbs = {
        f"{side} {kind}": limb
        for kind, pair in traced.items()
        for side, limb in zip(("left", "right"), pair[::sign], strict=True)
    }
    return Anatomy(skeleton, np.array([sign * across, up, sign * forward]), limbs, spine, abs(evidence) > 0.25)


def _whole_chain(skeleton: Skeleton) -> Limb:
    chain = skeleton.chain(skeleton.joints[0])
    along = skeleton.distances_along(skeleton.origins[chain])
    return Limb(chain, HEAD * along / (along[-1] + 1e-300), skeleton.centres[chain[-1]])


def _middle(skeleton: Skeleton, pair: Pair) -> Floats:
    return skeleton.origins[list(pair)].mean(0)


def _up(skeleton: Skeleton, pairs: list[Pair], across: Floats) -> Floats:
    """Legs point down, and arms down or sideways. Of the axes, +Y is believed unless they clearly say otherwise."""
    hanging = np.zeros(3)
    for joint in (joint for pair in pairs for joint in pair):
        hanging += skeleton.origins[joint] - skeleton.centres[skeleton.chain(joint, 3)[-1]]
    up = unit(hanging - across * (hanging @ across))
    axes = np.array([_Y, _Z, _X, -_Y, -_Z, -_X])
    agreement = axes @ up + (0.4, 0, 0, 0, 0, 0) - np.abs(axes @ across)
    return axes[agreement.argmax()]


def _legs_and_arms(skeleton: Skeleton, pairs: list[Pair], up: Floats) -> dict[str, Pair]:
    """Take the weightiest pair and the next that starts elsewhere. Of the two, the legs start lower, or behind."""

    def apart(one: Pair, other: Pair) -> bool:
        return bool(length(_middle(skeleton, one) - _middle(skeleton, other)) > _SHORTEST_TRUNK * skeleton.size)

    def depth(pair: Pair) -> float:
        return skeleton.extent([joint for first in pair for joint in skeleton.chain(first)], -up)

    legs, others = pairs[0], [pair for pair in pairs if apart(pair, pairs[0])]
    if not others:
        return {"leg": legs}
    arms = next((pair for pair in others if skeleton.parents[pair[0]] != skeleton.parents[legs[0]]), others[0])
    rise = unit(_middle(skeleton, arms) - _middle(skeleton, legs)) @ up
    if rise < 0 if abs(rise) > 0.5 else _is_behind(skeleton, arms, legs, up):
        legs, arms = arms, legs
    beside = [pair for pair in pairs if skeleton.parents[pair[0]] == skeleton.parents[legs[0]] and pair != arms]
    return {"leg": max(beside, key=depth), "arm": arms}  # a skirt's chains may outweigh the legs, but end sooner


def _is_behind(skeleton: Skeleton, pair: Pair, other: Pair, up: Floats) -> bool:
    """Of an animal's two pairs, the hind one is the nearer to the root, or else the farther from the highest point."""
    depth, other_depth = len(skeleton.lineage(pair[0])), len(skeleton.lineage(other[0]))
    if depth != other_depth:
        return depth < other_depth
    highest = skeleton.body.points[(skeleton.body.points @ up).argmax()]
    return bool(length(_middle(skeleton, pair) - highest) > length(_middle(skeleton, other) - highest))


def _spine(skeleton: Skeleton, roles: dict[str, Pair], pairs: list[Pair], up: Floats) -> Limb:
    legs, arms = roles["leg"], roles.get("arm", roles["leg"])
    shoulders = _middle(skeleton, arms)
    onwards = up if arms == legs else unit(shoulders - _middle(skeleton, legs))
    rising, falling = skeleton.lineage(legs[0])[1:], skeleton.lineage(arms[0])[1:]
    shared = len(set(rising) & set(falling))
    back = rising[: len(rising) - shared + 1] + falling[: len(falling) - shared][::-1]
    neck = _neck_and_head(skeleton, back[-1], {joint for pair in pairs for joint in pair}, onwards)
    # 3ds Max hangs the collar bones from the neck.
    on_neck = len(back) > 2 and (skeleton.origins[back[-1]] - shoulders) @ onwards > 0.01 * skeleton.size

    joints = back + neck
    along = skeleton.distances_along(skeleton.origins[joints])
    marks = {0: PELVIS, len(back) - 1 - int(on_neck): CHEST} | ({len(joints) - 1: HEAD} if neck else {})
    return Limb(joints, np.interp(along, along[list(marks)], list(marks.values())), skeleton.centres[joints[-1]])


def _neck_and_head(skeleton: Skeleton, chest: int, paired: set[int], onwards: Floats) -> list[int]:
    """Follow the flesh that carries on from the chest, as a cape or long hair does not, up to the first large lump."""

    def beyond(joint: int) -> float:
        """The mass, of a joint and all below it, that lies farther on than its parent's."""
        below = skeleton.subtree(joint)
        steps = (skeleton.centres[below] - skeleton.centres[skeleton.parents[joint]]) @ onwards
        return float(skeleton.masses[below] @ (steps > 0))

    path = [chest]
    while below := [joint for joint in skeleton.children[path[-1]] if joint not in paired and beyond(joint) > 0]:
        following = max(below, key=beyond)
        if len(path) > 1 and beyond(following) < beyond(path[-1]) / 3:
            break
        path.append(following)
    masses = np.append(skeleton.masses[path[:-1]], beyond(path[-1]))[1:]
    return path[1 : int((masses >= _HEAD_MASS * masses.max()).argmax()) + 2] if len(masses) else []


def _forward_evidence(skeleton: Skeleton, legs: list[Limb], spine: Limb, forward: Floats) -> float:
    """Return a positive number if the figure faces `forward`, and a negative one if it faces away.

    Feet and knees point forwards, an animal's head is in front, and failing all that models face +Z (or -Y, if Z is
    up). Each sign counts for 1 when it is as plain as on a person.
    """
    origins, evidence = skeleton.origins, 0.0
    for leg in legs:
        hip, knee, ankle = leg.start, leg.at(MIDDLE), leg.at(END)
        size = length(leg.tip - origins[hip]) + 1e-300
        foot = leg.joints[-1] if ankle is None else ankle
        evidence += np.clip((skeleton.centre(skeleton.subtree(foot)) - origins[foot]) @ forward / (0.05 * size), -1, 1)
        if knee is not None and ankle is not None:
            evidence += 0.4 * np.clip((origins[knee] - origins[[hip, ankle]].mean(0)) @ forward / (0.05 * size), -1, 1)
    lean = unit(spine.tip - origins[legs[0].start] / 2 - origins[legs[1].start] / 2) @ forward
    return float(evidence / 2 + 4 * lean**3 + 0.3 * forward @ (_Z - _Y))
