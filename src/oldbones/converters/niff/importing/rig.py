"""The nodes of one clip with all that moves them, and the order in which they can be posed."""

from msgspec import Struct

from oldbones.converters.niff.importing.motion import Motion
from oldbones.diagnostics import InputError
from oldbones.diagnostics.codes import CYCLE
from oldbones.scene.arrays import Vector


class Chain(Struct, frozen=True):
    """A two-bone IK chain. The first four fields are nodes."""

    root: int
    first: int
    second: int
    effector: int
    lengths: tuple[float, float]
    plane_axis: Vector
    down: bool
    """Whether the knee bulges towards an up-vector target, not away from it."""
    effector_in_world: bool
    """Whether the Effector's rotation is in world space, not in the second Joint's."""


class Rig:
    def __init__(self, parents: list[int], motions: list[Motion], chains: list[Chain]) -> None:
        self.parents, self.motions = parents, motions
        self.chain_of = {node: chain for chain in chains for node in (chain.first, chain.second, chain.effector)}
        self.needs = [self._needs(node) for node in range(len(parents))]
        """For each node, those whose world transforms go into its own."""
        self.order = self._needs_first()

    def turned_in_world(self, node: int) -> bool:
        """Whether a node's rotation owes nothing to its parent's transform, so that it has no shear."""
        return node in self.chain_of or self.motions[node].aimed

    def solved(self, node: int) -> bool:
        """Whether its local transform can only be had from its world transform."""
        return self.turned_in_world(node) or "position" in self.motions[node].targets

    def with_needs(self, nodes: set[int]) -> set[int]:
        """Widen a choice of nodes to all that they depend on."""
        result = set(nodes)
        for node in reversed(self.order):
            if node in result:
                result.update(self.needs[node])
        return result

    def moving(self) -> set[int]:
        """Return the nodes whose world transforms may change."""
        result: set[int] = set()
        for node in self.order:
            chain = self.chain_of.get(node)
            inputs = (chain.first, chain.second, chain.effector) if chain else (node,)
            if not result.isdisjoint(self.needs[node]) or any(any(self.motions[n].moving_tracks()) for n in inputs):
                result.add(node)
        return result

    def _needs(self, node: int) -> list[int]:
        needs = [self.parents[node], *self.motions[node].targets.values()]
        chain = self.chain_of.get(node)
        if chain and node == chain.first:  # the whole chain is bent when its first Joint is posed
            needs.append(self.motions[chain.effector].targets.get("position", -1))
            needs.append(self.motions[chain.second].targets.get("unique_scale", -1))
        return [need for need in needs if need >= 0]

    def _needs_first(self) -> list[int]:
        waiting = [len(needs) for needs in self.needs]
        needed_by: list[list[int]] = [[] for _ in self.needs]
        for node, needs in enumerate(self.needs):
            for need in needs:
                needed_by[need].append(node)
        order = [node for node, count in enumerate(waiting) if not count]
        for ready in order:
            for node in needed_by[ready]:
                waiting[node] -= 1
                if not waiting[node]:
                    order.append(node)
        if len(order) < len(waiting):
            raise self._cycle(waiting)
        return order

    def _cycle(self, waiting: list[int]) -> InputError:
        """Follow unmet needs until a node comes round again, and blame a constraint on that loop."""
        node, walked = waiting.index(max(waiting)), dict[int, int]()
        while node not in walked:
            walked[node] = len(walked)
            node = next(need for need in self.needs[node] if waiting[need])
        loop = list(walked)[walked[node] :]
        loop += [self.chain_of[node].effector for node in loop if node in self.chain_of]
        motion = self.motions[max(loop, key=lambda node: bool(self.motions[node].targets))]
        return InputError(motion.blame(CYCLE, "this constraint follows a node that in turn depends on it"))
