"""Exact closest points on a triangle mesh.

A near sample point gives each query a first answer. All queries then go down a tree of boxes together, entering only
the boxes that could hold a better one. Boxes, unlike a fixed number of nearest centres, lose nothing where huge and
tiny triangles mix.
"""

from collections.abc import Callable

import numpy as np
from msgspec import Struct

from oldbones.scene.algebra import dot, face_normals, length
from oldbones.scene.arrays import Floats, Integers

_BATCH = 1 << 15  # pairs of query and box that are worked on at a time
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
        centres = self.corners.mean(1)
        self._centres = KDTree(centres, balanced_tree=False, compact_nodes=False)
        self._leaves = _halving_order(centres)
        self._boxes = [(self.corners.min(1)[self._leaves], self.corners.max(1)[self._leaves])]
        while len(self._boxes[0][0]) > 1:
            low, high = self._boxes[0]
            self._boxes.insert(0, (np.minimum(low[::2], low[1::2]), np.maximum(high[::2], high[1::2])))

    def closest(self, queries: Floats, penalty: Penalty | None = None, within: float = np.inf) -> Closest:
        """Return the closest point to each of (Q, 3) queries. Where none lies `within` reach, any may be returned."""
        everyone = np.arange(len(queries))
        best = self._measure(queries, everyone, self._centres.query(queries, eps=0.5)[1], penalty)
        pending = [(0, everyone, np.zeros_like(everyone))]
        while pending:
            level, asking, boxes = pending.pop()
            if len(asking) > _BATCH:
                half = len(asking) // 2
                pending += [(level, asking[:half], boxes[:half]), (level, asking[half:], boxes[half:])]
                continue
            low, high = self._boxes[level]
            places = queries.take(asking, 0)
            outside = places - np.minimum(np.maximum(places, low.take(boxes, 0)), high.take(boxes, 0))
            near = length(outside) < np.minimum(best.distances[asking], within) * _SLACK
            asking, boxes = asking[near], boxes[near]
            if level + 1 < len(self._boxes):
                pending.append((level + 1, asking.repeat(2), (2 * boxes[:, None] + (0, 1)).ravel()))
            else:
                _keep_better(best, asking, self._measure(queries, asking, self._leaves[boxes], penalty))
        return best

    def _measure(self, queries: Floats, asking: Integers, triangles: Integers, penalty: Penalty | None) -> Closest:
        barycentric, distances = _on_triangles(queries.take(asking, 0), self.corners.take(triangles, 0))
        return Closest(triangles, barycentric, distances + penalty(asking, triangles) if penalty else distances)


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
    """Return the (N, 3) barycentric closest points on (N, 3, 3) triangles, and their (N,) distances.

    That is the foot of the perpendicular if it falls inside, and otherwise the best point of the three edges.
    """
    rows, offsets = np.arange(len(points)), points[:, None] - corners
    edges = np.roll(corners, -1, 1) - corners
    along = np.clip(dot(offsets, edges) / np.maximum(dot(edges, edges), 1e-300), 0, 1)
    edge_distances = length(offsets - along[..., None] * edges)
    edge = edge_distances.argmin(1)
    on_edge = np.zeros((len(points), 3))
    on_edge[rows, edge], on_edge[rows, (edge + 1) % 3] = 1 - along[rows, edge], along[rows, edge]

    areas = np.roll(dot(np.cross(edges, offsets), face_normals(corners)[:, None]), -1, 1)  # opposite each corner
    inside = (areas > 0).all(1)
    on_face = np.where(inside[:, None], areas, 1)
    on_face /= on_face.sum(1, keepdims=True)
    face_distances = length(np.einsum("nc,nci->ni", on_face, offsets))
    inside &= face_distances < edge_distances[rows, edge]
    return np.where(inside[:, None], on_face, on_edge), np.where(inside, face_distances, edge_distances[rows, edge])
