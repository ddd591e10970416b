"""Exact closest points on a triangle mesh.

A near sample point gives each query a first answer. All queries then go down a tree of boxes together, entering only
the boxes that could hold a better one. Boxes, unlike a fixed number of nearest centres, lose nothing where huge and
tiny triangles mix.
"""

from collections.abc import Callable

import numpy as np
from msgspec import Struct

from oldbones.scene.algebra import length
from oldbones.scene.arrays import Floats, Integers

_BATCH = 1 << 14  # pairs of query and box that are worked on at a time
_SLACK = 1 - 1e-9  # a box must beat an answer by more than rounding, or coincident triangles would all be tried

Penalty = Callable[[Integers, Integers], Floats]
"""Takes (N,) queries and (N,) triangles, and returns (N,) lengths, not negative, to add to their distances."""


class Closest(Struct, eq=False):
    triangles: Integers
    """(Q,)"""
    barycentric: Floats
    """(Q, 3)"""
    distances: Floats
    """(Q,), with any penalty included."""


class Surface:
    """(V, 3) points and (T, 3) triangles, at least one, made ready for searching. Triangles may be degenerate."""

    def __init__(self, points: Floats, triangles: Integers) -> None:
        from scipy.spatial import KDTree

        self.corners = np.asarray(points, np.float64)[triangles]
        self._planes, centres = self.corners.transpose(1, 2, 0).copy(), self.corners.mean(1)
        self._centres = KDTree(centres, balanced_tree=False, compact_nodes=False)
        self._leaves = _halving_order(centres)
        self._boxes = [(self.corners.min(1)[self._leaves], self.corners.max(1)[self._leaves])]
        while len(self._boxes[0][0]) > 1:
            low, high = self._boxes[0]
            self._boxes.insert(0, (np.minimum(low[::2], low[1::2]), np.maximum(high[::2], high[1::2])))

    def closest(self, queries: Floats, penalty: Penalty | None = None, within: float = np.inf) -> Closest:
        """Return the closest point to each of (Q, 3) queries. Where none lies `within` reach, any may be returned."""
        everyone = np.arange(len(queries))
        best = self._measure(queries, everyone, np.asarray(self._centres.query(queries, eps=0.5)[1]), penalty)
        pending = [(0, everyone, np.zeros_like(everyone))]
        while pending:
            level, asking, boxes = pending.pop()
            if len(asking) > _BATCH:
                half = len(asking) // 2
                pending += [(level, asking[:half], boxes[:half]), (level, asking[half:], boxes[half:])]
                continue
            low, high = self._boxes[level]
            places = queries.take(asking, 0)
            gaps = length(places - np.minimum(np.maximum(places, low.take(boxes, 0)), high.take(boxes, 0)))
            at_leaves = level + 1 == len(self._boxes)
            if at_leaves and penalty:
                gaps += penalty(asking, self._leaves[boxes])
            near = gaps < np.minimum(best.distances[asking], within) * _SLACK
            asking, boxes = asking[near], boxes[near]
            if at_leaves:
                _keep_better(best, asking, self._measure(queries, asking, self._leaves[boxes], penalty))
            else:
                pending.append((level + 1, asking.repeat(2), (2 * boxes[:, None] + (0, 1)).ravel()))
        return best

    def _measure(self, queries: Floats, asking: Integers, triangles: Integers, penalty: Penalty | None) -> Closest:
        barycentric, distances = _on_triangles(queries.T[:, asking], self._planes.take(triangles, 2))
        return Closest(triangles, barycentric.T, distances + penalty(asking, triangles) if penalty else distances)


def _halving_order(centres: Floats) -> Integers:
    """Order triangles so that each half, quarter and so on is compact. Some repeat, to make a power of two."""
    depth = (len(centres) - 1).bit_length()
    order = np.arange(1 << depth) * len(centres) >> depth
    for level in range(depth):
        order = order.reshape(1 << level, -1)
        places = centres.T[:, order]
        along_longest = places[np.ptp(places, axis=2).argmax(0), np.arange(len(order))]
        order = np.take_along_axis(order, np.argpartition(along_longest, order.shape[1] // 2), 1)
    return order.ravel()


def _keep_better(best: Closest, asking: Integers, found: Closest) -> None:
    np.minimum.at(best.distances, asking, found.distances)
    winners = np.flatnonzero(found.distances == best.distances[asking])
    winners = winners[np.diff(asking[winners], prepend=-1) > 0]  # `asking` ascends, so this is one for each
    best.triangles[asking[winners]] = found.triangles[winners]
    best.barycentric[asking[winners]] = found.barycentric[winners]


def _on_triangles(points: Floats, corners: Floats) -> tuple[Floats, Floats]:
    """Return (3, N) barycentric closest points and (N,) distances, for (3, N) points and (3 corners, 3, N) triangles.

    That is the foot of the perpendicular if it falls inside, and otherwise the best point of the three edges. With
    the points along the last axis this is much faster.
    """
    offsets, edges = points - corners, corners[[1, 2, 0]] - corners
    squares, shadows = _dots(edges, edges), _dots(offsets, edges)
    along = np.clip(shadows / np.maximum(squares, 1e-300), 0, 1)
    misses = offsets - along[:, None] * edges
    edge_squares = _dots(misses, misses)
    nearest = edge_squares.argmin(0) == np.arange(3)[:, None]
    on_edge, edge_square = nearest * (1 - along) + (nearest * along)[[2, 0, 1]], edge_squares.min(0)

    # Cramer's rule for the offset from the first corner, in terms of the two edges that leave it.
    overlap, second_shadow = -_dots(edges[0], edges[2]), -_dots(offsets[0], edges[2])
    whole = squares[0] * squares[2] - overlap**2
    v, w = squares[2] * shadows[0] - overlap * second_shadow, squares[0] * second_shadow - overlap * shadows[0]
    inside = (v > 0) & (w > 0) & (v + w < whole)
    on_face = np.stack([whole - v - w, v, w]) * inside / np.where(inside, whole, 1)
    miss = np.einsum("cn,cin->in", on_face, offsets)
    inside &= (face_square := _dots(miss, miss)) < edge_square
    return np.where(inside, on_face, on_edge), np.sqrt(np.where(inside, face_square, edge_square))


def _dots(a: Floats, b: Floats) -> Floats:
    return np.einsum("...in,...in->...n", a, b)
