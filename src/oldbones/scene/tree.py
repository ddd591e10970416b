"""Walking a node tree given as an array of parents, with -1 for a root. Nothing here recurses."""

import numpy as np

from oldbones.scene.arrays import Flags, Integers


def children_of(parents: Integers) -> list[list[int]]:
    """Return each node's children, followed by the roots, which index -1 therefore gives."""
    children: list[list[int]] = [[] for _ in range(len(parents) + 1)]
    for node, parent in enumerate(parents.tolist()):
        children[parent].append(node)
    return children


def depth_first(parents: Integers) -> list[int]:
    """Return the nodes with each before its descendants. Those in or below a cycle are left out."""
    children, order = children_of(parents), []
    pending = children[-1][::-1]
    while pending:
        order.append(pending.pop())
        pending += children[order[-1]][::-1]
    return order


def with_ancestors(parents: Integers, chosen: Flags) -> Flags:
    """Widen a choice of nodes to all that lie above them."""
    result, above = [*chosen.tolist(), False], parents.tolist()
    for node in reversed(depth_first(parents)):
        result[above[node]] |= result[node]
    return np.array(result[:-1], bool)


class Groups:
    """Nodes that are joined into groups one pair at a time (union-find)."""

    def __init__(self, count: int) -> None:
        self._leaders = list(range(count))

    def leader(self, node: int) -> int:
        while self._leaders[node] != node:
            self._leaders[node] = self._leaders[self._leaders[node]]
            node = self._leaders[node]
        return node

    def join(self, a: int, b: int) -> bool:
        """Return whether the two were apart."""
        a, b = self.leader(a), self.leader(b)
        self._leaders[b] = a
        return a != b

    def labels(self) -> Integers:
        return np.array([self.leader(node) for node in range(len(self._leaders))], np.intp)
