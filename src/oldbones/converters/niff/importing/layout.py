"""Fitting NIFF's transforms into nodes that only translate, rotate and scale.

Folding unique scale u into the tree would need shear. Splitting a node in two is exact:

    node:   translation u′ ∘ t, rotation r, scale c       its children hang here
    leaf:   scale u                                       its mesh, or its share of a skin, hangs here

A node that is turned in world space has no shear, and so can only hang from a parent that has none either.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from oldbones.converters.niff.importing.motion import ONE, UNTURNED, ZERO
from oldbones.converters.niff.importing.rig import Rig
from oldbones.converters.niff.importing.tracks import Track
from oldbones.converters.niff.importing.world import Local, World
from oldbones.rigging.ik import basis, direction
from oldbones.scene.algebra import apply, cross, dot, length, quaternion
from oldbones.scene.arrays import Floats

_EVEN = 2e-6  # real scales miss 1 by up to 1e-6
_TINY_SCALE = 1e-4
_UP, _BACKWARD = np.eye(3)[1:]


class Aim(NamedTuple):
    """The nodes whose positions place a camera. -1 is the origin, and for `up` the world's +Y."""

    eye: int
    look_at: int
    up: int


class Layout:
    """The scene's nodes: first the rig's own, then leaves, then cameras. It suits every clip's rig."""

    def __init__(self, rigs: Sequence[Rig], carriers: set[int], aims: Sequence[Aim]) -> None:
        """`carriers` are the nodes that move vertices."""
        self.aims = aims
        self.parents = list(rigs[0].parents)
        for node in _in_need_of_the_root(rigs):
            self.parents[node] = -1
        self.leaf_owners = sorted(carriers & set().union(*map(uniquely_scaled, rigs)))
        self.carrier = np.arange(len(self.parents))
        """For each node of the rig, the scene node that has its whole world transform."""
        self.carrier[self.leaf_owners] = len(self.parents) + np.arange(len(self.leaf_owners))
        self.parents += [*self.leaf_owners, *[-1] * len(aims)]

    def solved(self, rig: Rig) -> set[int]:
        """Return the nodes whose local transforms are found from their world transforms."""
        return {node for node, parent in enumerate(rig.parents) if rig.solved(node) or self.parents[node] != parent}

    def watched(self, rig: Rig) -> set[int]:
        """Return the nodes whose world transforms are needed."""
        return rig.with_needs(self.solved(rig).union(*self.aims) - {-1})

    def pose(self, rig: Rig, seconds: Floats) -> list[Local]:
        """Return every scene node's local transform."""
        world, solved = World(rig, seconds, self.watched(rig)), self.solved(rig)
        result = [
            _relative(world, node, self.parents[node])
            if node in solved
            else own._replace(translation=world.unique_scales[rig.parents[node]] * own.translation)
            for node, own in enumerate(world.locals)
        ]
        result += [Local(ZERO.values, UNTURNED.values, world.unique_scales[node]) for node in self.leaf_owners]
        return result + [_camera(world, aim) for aim in self.aims]


def uniquely_scaled(rig: Rig) -> set[int]:
    """Return the nodes whose accumulated unique scale is not always 1."""
    result: set[int] = set()
    for node in rig.order:
        motion = rig.motions[node]
        if motion.unique_scale is not ONE or not result.isdisjoint(
            (rig.parents[node], motion.targets.get("unique_scale", -1))
        ):
            result.add(node)
    return result


def _in_need_of_the_root(rigs: Sequence[Rig]) -> set[int]:
    """Return the nodes that are turned in world space below a parent that may be squashed or mirrored."""
    result: set[int] = set()
    for rig in rigs:
        uneven: set[int] = set()
        for node in rig.order:
            below_uneven = rig.parents[node] in uneven
            if below_uneven and rig.turned_in_world(node):
                result.add(node)
            if (below_uneven and not rig.turned_in_world(node)) or not _is_even(rig.motions[node].scale):
                uneven.add(node)
    return result


def _is_even(scale: Track) -> bool:
    """Whether a scale is always one positive number. A Hermite curve may swing anywhere between its keys."""
    if scale is ONE:
        return True
    low, high = scale.values.min(1), scale.values.max(1)
    return scale.slopes is None and bool(((low > _TINY_SCALE) & (high - low <= _EVEN * high)).all())


def _relative(world: World, node: int, parent: int) -> Local:
    state, above, own = world.states[node], world.states[parent], world.locals[node]
    offset = state.position - above.position
    if parent == world.rig.parents[node] and not world.rig.turned_in_world(node):
        return own._replace(translation=_undone(above.linear, offset))  # with POSITION alone, it keeps its shear
    back = np.ascontiguousarray(above.rotation.swapaxes(1, 2))
    size = 1 if above.linear is above.rotation else length(above.linear[:, :, 0])[:, None]
    scale = (
        ONE.values if state.linear is state.rotation else np.einsum("...ij,...ij->...j", state.rotation, state.linear)
    )
    return Local(apply(back, offset) / size, quaternion(back @ state.rotation), scale / size)


def _undone(linear: Floats, vectors: Floats) -> Floats:
    """Return `linear⁻¹ vectors` by Cramer's rule, or 0 while a parent is scaled flat."""
    columns = linear.swapaxes(1, 2)
    adjugate = cross(columns[:, [1, 2, 0]], columns[:, [2, 0, 1]])
    determinant = dot(adjugate[:, 0], columns[:, 0])[:, None]
    return apply(adjugate, vectors) / np.where(np.abs(determinant) > 1e-24, determinant, np.inf)


def facing(backward: Floats, up: Floats = _UP) -> Floats:
    """Return quaternions that point +Z along `backward` and lean +Y towards `up`, as cameras and lights need."""
    z_y_and_minus_x = basis(direction(backward, _BACKWARD), up)
    return quaternion(z_y_and_minus_x[..., ::-1] * (-1, 1, 1))


def _camera(world: World, aim: Aim) -> Local:
    eye, look_at, up = (world.states[node].position for node in aim)
    return Local(eye, facing(eye - look_at, up - eye if aim.up >= 0 else _UP), ONE.values)
