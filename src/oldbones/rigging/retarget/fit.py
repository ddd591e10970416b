"""Fitting a rigged model to the original's joints.

Bending a T pose into the original's pose, and binding it there, would bake creases into the shoulders that every
clip then bends again. So the two meet half way: the original's skeleton takes the model's pose, and the model is only
resized and slid along its bones until its joints lie on that skeleton's.

The model is cut into segments: the trunk, each bone of a limb, each hand and foot, the head. A segment has a pivot `o`
that belongs at the original's `t`, a stretch S, and a turn R into the original's pose. With Q the trunk's turn, and
`c` the place to which the segment before carries `t`:

    model_to_bind = move(c) Q S move(-o)        original_to_bind = move(c) Q R⁻¹ move(-t)
"""

import numpy as np
from msgspec import Struct

from oldbones.rigging.retarget.anatomy import Anatomy
from oldbones.rigging.retarget.habits import Habits
from oldbones.rigging.retarget.limbs import END, MIDDLE, START, Limb
from oldbones.rigging.retarget.skeleton import Skeleton
from oldbones.scene.algebra import affine, length, nearest_rotation, rigid_inverse, transform, unit
from oldbones.scene.arrays import Floats, Integers

FOLD = -1
"""In place of a target: the joint goes with its parent."""

_HEIGHT_SLACK = 0.04  # the head keeps its proportions while the figure is within this share of the original's height
_HEAD_SCALES = (0.3, 4.0)
_FOOT_STRETCHES = (0.7, 1.5)
_TRUNK_STRETCHES = (0.3, 3.0)


class Fit(Struct, eq=False):
    model_to_bind: Floats
    """(model's nodes, 4, 4), for the joints of its skeleton."""
    model_to_original: Floats
    """Likewise, on into the original's pose."""
    joint_to_bind: Floats
    """(original's nodes, 4, 4)"""
    scale: float
    turn: Floats
    """(3, 3) from the model's axes to the original's."""
    head_scale: float
    """On top of `scale`."""


class _Segment(Struct):
    pivot: Floats
    target: Floats
    stretch: Floats
    turn: Floats


def drivers(skeleton: Skeleton, targets: Integers) -> Integers:
    """Return targets in which each folded joint has its parent's."""
    driven = targets.copy()
    for joint in skeleton.joints[1:]:
        if driven[joint] == FOLD:
            driven[joint] = driven[skeleton.parents[joint]]
    return driven


def fit(model: Anatomy, original: Anatomy, targets: Integers) -> Fit:
    return _Fitter(model, original, drivers(model.skeleton, targets)).run()


class _Fitter:
    def __init__(self, model: Anatomy, original: Anatomy, driven: Integers) -> None:
        self.model, self.original, self.driven = model, original, driven
        self.ours, self.root = model.skeleton, model.skeleton.joints[0]
        self.height, self.upright = original.stature, model.is_upright and original.is_upright
        self.scale = self.height / max(model.stature, 1e-3 * self.ours.size)
        self.head_scale = 1.0
        self.goals = original.skeleton.origins[driven]
        self.habits = Habits(original.skeleton)
        self.their_limbs = {joint: limb for limb in original.limbs.values() for joint in limb.joints}
        self.our_limbs = {joint: limb for limb in model.limbs.values() for joint in limb.joints}
        self.leaders = self._leaders()
        self.next: dict[int, list[int]] = {joint: [] for joint in self.ours.joints if self.leaders[joint] == joint}
        for joint in list(self.next)[1:]:
            self.next[self.leaders[self.ours.parents[joint]]].append(joint)
        self.legs = [limb for role, limb in model.limbs.items() if role.endswith("leg")]
        ankles = {leg.at(END) for leg in self.legs if self.upright}
        self.foot_stretches = {joint: self._lift_ankle(joint) for joint in self.next if joint in ankles}
        self.trunk = self._trunk()
        self.level = _swing(self.trunk.turn @ model.up, original.up) @ self.trunk.turn  # its turn, less any lean

    def _leaders(self) -> Integers:
        """Return the first joint of each joint's segment. The root stands for the trunk."""
        model, parents, leaders = self.model, self.ours.parents, np.full(len(self.driven), self.root)
        ends = {model.head, *(limb.at(END) for limb in model.limbs.values())}
        trunk = {joint for limb in model.limbs.values() for joint in np.array(limb.joints)[limb.stations < START]}
        trunk |= set(model.spine.joints) - ends if model.limbs else set()
        for joint in self.ours.joints[1:]:
            above = leaders[parents[joint]]
            follows = self.driven[joint] == self.driven[parents[joint]] or above in ends or joint in trunk
            leaders[joint] = above if follows else joint
        for limb in model.limbs.values():
            for finger in limb.beside_end:
                leaders[self.ours.subtree(finger)] = leaders[limb.at(END)]
        return leaders

    def run(self) -> Fit:
        trunk, segments = self.trunk, {self.root: self.trunk}
        to_bind, from_original = np.tile(np.eye(4), (2, len(self.driven), 1, 1))
        for joint in self.next:
            above = self.leaders[self.ours.parents[joint]] if joint != self.root else joint
            if joint == self.model.head:
                segments[joint] = self._head(joint, trunk)
            elif joint != self.root:
                segments[joint] = (self._foot if joint in self.foot_stretches else self._bone)(joint, segments[above])
            own = segments[joint]
            place = transform(from_original[above], own.target)
            to_bind[joint] = _about(own.pivot, trunk.turn @ own.stretch, place)
            from_original[joint] = _about(own.target, trunk.turn @ own.turn.T, place)
        to_bind, from_original = to_bind[self.leaders], from_original[self.leaders]

        joint_to_bind = self.original.skeleton.body.pose.copy()
        for joint in reversed(self.ours.joints):  # so that the first of those with one target decides
            joint_to_bind[self.driven[joint]] = (
                from_original[joint] @ self.original.skeleton.body.pose[self.driven[joint]]
            )
        return Fit(
            to_bind, rigid_inverse(from_original) @ to_bind, joint_to_bind, self.scale, self.level, self.head_scale
        )

    def _main_next(self, leader: int) -> list[int]:
        return [j for j in self.next[leader] if j in self.our_limbs or j == self.model.head] or self.next[leader]

    def _trunk(self) -> _Segment:
        """Turn the trunk by Kabsch's fit of hips, shoulders and head, and stretch it along the model's own axes."""
        anchors = self._main_next(self.root) + ([] if self.model.limbs else [self.root]) or [self.root]
        pivot, target = self.ours.origins[anchors].mean(0), self.goals[anchors].mean(0)
        ours, theirs = (self.ours.origins[anchors] - pivot) * self.scale, self.goals[anchors] - target
        axes, spread = self.model.axes, (ours**2).sum() + (1e-6 * self.height) ** 2
        turn = nearest_rotation(theirs.T @ ours + 1e-3 * spread * self.original.axes.T @ axes)
        ours, theirs, pull = ours @ axes.T, theirs @ turn @ axes.T, 0.01 * spread
        stretches = np.clip(((ours * theirs).sum(0) + pull) / ((ours**2).sum(0) + pull), *_TRUNK_STRETCHES)
        return _Segment(pivot, target, self.scale * axes.T * stretches @ axes, turn)

    def _lift_ankle(self, ankle: int) -> float:
        """Return the foot's stretch that puts the sole on the ground. Rather than squash it, move the ankle's goal."""
        theirs, target = self.original.skeleton, self.driven[ankle]
        height = self.scale * (self.ours.origins[ankle] - self.our_limbs[ankle].tip) @ self.model.up
        if target not in self.their_limbs or height <= 0:
            return 1.0
        up = self.habits.planted_up(target, self.original.up)
        wanted = self.goals[ankle] @ up + theirs.extent(theirs.subtree(target), -up)
        stretch = float(np.clip(wanted / height, *_FOOT_STRETCHES))
        self.goals[ankle] += up * (stretch * height - wanted)
        return stretch

    def _foot(self, ankle: int, above: _Segment) -> _Segment:
        """Point the way that the shin faces, with the sole level."""
        up, wanted = self.model.up, self.habits.planted_up(self.driven[ankle], self.original.up)
        turn = _swing(above.turn @ up, wanted) @ above.turn
        return _Segment(
            self.ours.origins[ankle], self.goals[ankle], self._stretch(up, self.foot_stretches[ankle]), turn
        )

    def _head(self, head: int, trunk: _Segment) -> _Segment:
        """All below the head takes the original's height from its joints, so the head must make up the rest."""
        pivot = self.ours.origins[head]
        if not self.ours.is_blended(head):  # with no neck to stretch, it would float above the shoulders
            self.goals[head] = trunk.target + trunk.turn @ trunk.stretch @ (pivot - trunk.pivot)
        height = self.scale * (self.model.top - pivot @ self.model.up)
        wanted, slack = self.original.top - self.goals[head] @ self.original.up, _HEIGHT_SLACK * self.height
        if self.upright and height > 0 and self.driven[head] == self.original.head:
            self.head_scale = float(np.clip(np.clip(height, wanted - slack, wanted + slack) / height, *_HEAD_SCALES))
        turn, axes = trunk.turn, self.original.axes
        if not self.original.skeleton.is_blended(self.driven[head]):  # then it may have been caught looking aside
            left = self.habits.usual_left(self.driven[head], self.original.spine.joints[0], axes)
            turn = np.array([left, axes[1], np.cross(left, axes[1])]).T @ axes @ self.level
        return _Segment(pivot, self.goals[head], self.scale * self.head_scale * np.eye(3), turn)

    def _bone(self, joint: int, above: _Segment) -> _Segment:
        """Aim at the next joint, or at the limb's tip if one of the two limbs stops short. A hand just follows."""
        pivot, target = self.ours.origins[joint], self.goals[joint]
        ours, theirs = self.our_limbs.get(joint), self.their_limbs.get(self.driven[joint])
        bone = wanted = np.zeros(3)
        if following := self._main_next(joint):
            bone, wanted = self.ours.origins[following].mean(0) - pivot, self.goals[following].mean(0) - target
        elif ours and theirs and joint != ours.at(END):
            bone, wanted = ours.tip - pivot, theirs.tip - target
        if min(self.scale * length(bone), length(wanted)) < 1e-3 * self.height:
            return _Segment(pivot, target, self.scale * np.eye(3), above.turn)
        stretch = self._stretch(unit(bone), float(length(wanted) / length(bone)) / self.scale)
        turn = _swing(above.turn @ bone, wanted) @ above.turn
        if ours and theirs and joint == ours.start:
            turn = self._hinge_twist(ours, theirs, turn, unit(wanted)) @ turn
        return _Segment(pivot, target, stretch, turn)

    def _hinge_twist(self, ours: Limb, theirs: Limb, turn: Floats, axis: Floats) -> Floats:
        """Return the roll about an upper bone that makes the clips bend elbows forwards and knees backwards."""
        middle, end = theirs.at(MIDDLE), theirs.at(END)
        bend = None if middle is None or end is None else self.habits.bend(theirs.start, middle, end)
        natural = turn @ self.level.T @ self.original.axes[2] * (-1 if ours in self.legs else 1)
        if bend is None or bend @ natural < 0:  # a bird's knee, or an arm that already points forwards
            return np.eye(3)
        return nearest_rotation(
            np.outer(bend, natural - axis * (natural @ axis)) + np.outer(axis, axis) + 0.02 * np.eye(3)
        )

    def _stretch(self, direction: Floats, factor: float) -> Floats:
        return self.scale * (np.eye(3) + (factor - 1) * np.outer(direction, direction))


def _about(pivot: Floats, linear: Floats, place: Floats) -> Floats:
    return affine(linear, place - linear @ pivot)


def _swing(start: Floats, end: Floats) -> Floats:
    """Return the least rotation from one direction to another."""
    return nearest_rotation(np.outer(unit(end), unit(start)) + 1e-6 * np.eye(3))
