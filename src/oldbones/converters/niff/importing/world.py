"""World transforms as Nintendo's player finds them: with two kinds of scale, constraints and IK chains.

Each node hands four things down. With its parent's primed, its translation t, rotation r and scales c and s:

    p = p′ + L′ (u′ ∘ t)      R = R′ r      L = L′ r diag(c)      u = u′ ∘ s      world(v) = p + L (u ∘ v)

Every array has the moments along its first axis, which is 1 long for whatever stands still.
"""

from typing import NamedTuple

import numpy as np

from oldbones.converters.niff.importing.motion import ONE, UNTURNED, ZERO
from oldbones.converters.niff.importing.rig import Chain, Rig
from oldbones.rigging.ik import basis, bend, direction, normal_to
from oldbones.scene.algebra import apply, cross, length, rotation_matrix
from oldbones.scene.arrays import Floats


class Local(NamedTuple):
    translation: Floats
    rotation: Floats
    """Quaternions."""
    scale: Floats


class State(NamedTuple):
    position: Floats
    rotation: Floats
    linear: Floats
    """The rotation with all classical scales in it. If there are none, it is the same array."""


_IDENTITY = np.eye(3)[None]
_SCENE = State(ZERO.values, _IDENTITY, _IDENTITY)


class World:
    """A rig at some moments. `states` holds the `wanted` nodes, which must include all that they need."""

    def __init__(self, rig: Rig, seconds: Floats, wanted: set[int]) -> None:
        self.rig, self.seconds = rig, seconds
        self.locals = [
            Local(motion.translation.sample(seconds), motion.rotation.sample(seconds), motion.scale.sample(seconds))
            for motion in rig.motions
        ]
        self.unique_scales: dict[int, Floats] = {-1: np.ones((1, 3))}
        self.states = {-1: _SCENE}
        for node in rig.order:
            self.unique_scales[node] = self._unique_scale(node)
            if node not in wanted:
                continue
            if (chain := rig.chain_of.get(node)) is None:
                self.states[node] = self._placed(node, rig.parents[node])
            elif node == chain.first:
                self._bend(chain)
            elif node == chain.effector:
                self.states[node] = self._effector(chain)

    def _own_unique_scale(self, node: int) -> Floats:
        motion = self.rig.motions[node]
        if "unique_scale" in motion.targets:
            return self.unique_scales[motion.targets["unique_scale"]]
        return motion.unique_scale.sample(self.seconds)

    def _unique_scale(self, node: int) -> Floats:
        inherits = node in self.rig.chain_of or "unique_scale" not in self.rig.motions[node].targets
        return self.unique_scales[self.rig.parents[node] if inherits else -1] * self._own_unique_scale(node)

    def _position(self, node: int, parent: int) -> Floats:
        start = self.states[self.rig.motions[node].targets.get("position", parent)].position
        if (translation := self.locals[node].translation) is ZERO.values:
            return start
        return start + apply(self.states[parent].linear, self.unique_scales[parent] * translation)

    def _placed(self, node: int, parent: int) -> State:
        """Constraints come first, so that a node's own rotation turns it after they have aimed it."""
        targets, above = self.rig.motions[node].targets, self.states[parent]
        position, rotation, linear = self._position(node, parent), above.rotation, above.linear
        if "orientation" in targets:
            rotation = linear = self.states[targets["orientation"]].rotation
        if "direction" in targets:
            up = self.states[targets["upvector"]].position - position if "upvector" in targets else None
            ahead = self.states[targets["direction"]].position - position
            rotation = linear = basis(ahead, above.rotation[..., 1] if up is None else up)
        _, turn, scale = self.locals[node]
        if turn is not UNTURNED.values:
            matrix, unscaled = rotation_matrix(turn), linear is rotation
            rotation = rotation @ matrix
            linear = rotation if unscaled else linear @ matrix
        return State(position, rotation, linear if scale is ONE.values else linear * scale[:, None])

    def _bone_length(self, chain: Chain, bone: int) -> Floats:
        """Only a Joint's own unique scale lengthens its bone."""
        return chain.lengths[bone] * self._own_unique_scale((chain.first, chain.second)[bone])[:, 0]

    def _bend(self, chain: Chain) -> None:
        root = self.states[chain.root]
        to_goal = self._position(chain.effector, -1) - root.position  # an Effector moves in world space
        plane = self._bending_plane(chain, direction(to_goal, root.rotation[..., 0]))
        upper, lower = self._bone_length(chain, 0), self._bone_length(chain, 1)
        knee, first, second = bend(length(to_goal), plane, upper, lower, side=1 if chain.down else -1)
        self.states[chain.first] = State(root.position, first, first)
        self.states[chain.second] = State(root.position + knee, second, second)

    def _bending_plane(self, chain: Chain, x: Floats) -> Floats:
        root, targets = self.states[chain.root], self.rig.motions[chain.first].targets
        if "upvector" in targets:
            z = normal_to(x, self.states[targets["upvector"]].position - root.position)
        else:
            lean = root.rotation[..., 2]
            if "preferred_axis" in targets:
                lean = self.states[targets["preferred_axis"]].position - root.position
            z = cross(normal_to(x, lean), x)
        y = cross(z, x)
        _, tilt_y, tilt_z = chain.plane_axis
        return basis(x, direction(tilt_z * y - tilt_y * z, y))  # (tilt_y Y + tilt_z Z) × X

    def _effector(self, chain: Chain) -> State:
        second = self.states[chain.second]
        position = second.position + self._bone_length(chain, 1)[:, None] * second.rotation[..., 0]
        rotation = second.rotation
        if self.rig.motions[chain.effector].states_rotation:
            own = self._placed(chain.effector, -1).rotation
            rotation = own if chain.effector_in_world else rotation @ own
        return State(position, rotation, rotation)
