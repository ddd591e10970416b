"""Weights for an unrigged mesh, from the original's surface.

1. Each vertex finds the closest point with a like normal. The normal keeps the inside of one leg from the other's.
2. Where parts lie close or overlap, some still land on the wrong one. So each looks again, as its neighbourhood
   advises: from as far below itself as they lie above the original, and shunning joints that few of them have.
3. A vertex with no such point is filled in from those around it. A loose part with none at all takes the weights of
   the nearest surface, smoothed. So is cloth that stands farther off than most of the mesh, the more the farther.
"""

import numpy as np
from msgspec import Struct
from scipy.sparse import csr_array

from oldbones.rigging.retarget.body import Body
from oldbones.rigging.retarget.follow import following
from oldbones.rigging.retarget.membrane import Membrane
from oldbones.rigging.surface import Closest, Surface
from oldbones.scene.algebra import dot, face_normals, unit
from oldbones.scene.arrays import Flags, Floats, Integers
from oldbones.scene.posing import diagonal

_LIKE_NORMAL = np.radians(35)
_WIDEST_CONE = np.radians(50)  # by which a vertex on a sharp edge may differ further
_RARE_JOINT = 0.25  # a share of the neighbourhood's weights
# Lengths are shares of the original's diagonal.
_TOUCHING = 1e-5
_TIGHT = 0.015
_CLOSE = 0.04
_NORMAL_PENALTY = 0.03
_RARITY_PENALTY = 0.02
_NEIGHBOURHOOD = 0.08
_FILL_REACH = 0.15
_ROUNDS = 3


class Transfer(Struct, eq=False):
    weights: csr_array
    """(V, original's nodes)"""
    sources: csr_array
    """(V, original's vertices) the barycentric coordinates of each vertex's closest point."""
    matched: float
    """The share of the surface whose weights were taken over, not filled in."""


def transfer_weights(model: Body, original: Body) -> Transfer:
    size = diagonal(original.points)
    mesh = Membrane(model.points / size, model.triangles)
    search = _Search(mesh, original, size)
    found = search.first_look()
    if (off_surface := np.flatnonzero(found.distances > _TOUCHING)).size:
        smooth = mesh.smoother(_NEIGHBOURHOOD, np.ones(len(mesh.points), bool))
        for _ in range(_ROUNDS):
            search.look_again(found, off_surface, smooth(search.heights(found)), smooth(search.weights_at(found)))

    weights, matched = search.weights_at(found), search.is_match(found)
    heights = np.abs(search.heights(found)[:, 0])
    if (loose := ~matched | (heights > np.median(heights) + _TIGHT)).any():
        reach = np.where(matched, 2 * np.maximum(heights, _TIGHT), _FILL_REACH)
        weights[loose] = mesh.smoother(reach, loose)(weights)
    tuned = following(weights, search.joints, mesh.points * size, found, ~loose, original)
    return Transfer(
        tuned[mesh.welded], search.sources(found)[mesh.welded], float(model.areas[matched[mesh.welded]].sum())
    )


class _Search:
    """Weights are dense here: (n, joints), for the `joints` that move the original."""

    def __init__(self, mesh: Membrane, original: Body, size: float) -> None:
        self.points, self.triangles = mesh.points, original.triangles
        self.normals, cones = mesh.normals()
        self.least_cosines = np.cos(_LIKE_NORMAL + np.minimum(cones, _WIDEST_CONE))
        self.surface = Surface(original.points / size, original.triangles)
        self.facing = unit(face_normals(self.surface.corners))
        self.joints = np.flatnonzero(np.bincount(original.weights.indices))
        self.weights = original.weights[:, self.joints]
        self.heaviest = self.weights.toarray().argmax(1)[self.triangles.T]  # (3, T) each corner's column

    def first_look(self) -> Closest:
        return self.surface.closest(self.points, self._normal_penalty, within=_CLOSE)

    def look_again(self, found: Closest, vertices: Integers, heights: Floats, usual: Floats) -> None:
        """Improve `found` in place, given the neighbourhoods' (n, 1) heights and (n, joints) weights."""
        rarities = _RARITY_PENALTY * np.maximum(1 - usual[vertices] / _RARE_JOINT, 0)

        def penalty(asking: Integers, faces: Integers) -> Floats:
            rarity = rarities[asking, self.heaviest.take(faces, 1)].min(0)
            return self._normal_penalty(vertices[asking], faces) + rarity

        again = self.surface.closest((self.points - heights * self.normals)[vertices], penalty, within=_CLOSE)
        found.triangles[vertices], found.barycentric[vertices] = again.triangles, again.barycentric
        found.distances[vertices] = again.distances

    def is_match(self, found: Closest) -> Flags:
        alike = self._normal_penalty(np.arange(len(self.points)), found.triangles) == 0
        return alike & (found.distances < _CLOSE)

    def heights(self, found: Closest) -> Floats:
        """Return (n, 1) how far each vertex lies above its point, or 0 if it has none."""
        offsets = self.points - np.einsum("vc,vci->vi", found.barycentric, self.surface.corners[found.triangles])
        return (dot(offsets, self.normals).clip(-_CLOSE, _CLOSE) * self.is_match(found))[:, None]

    def sources(self, found: Closest) -> csr_array:
        count = len(found.triangles)
        entries = found.barycentric.ravel(), self.triangles[found.triangles].ravel(), np.arange(count + 1) * 3
        return csr_array(entries, (count, self.weights.shape[0]))

    def weights_at(self, found: Closest) -> Floats:
        return (self.sources(found) @ self.weights).toarray()

    def _normal_penalty(self, vertices: Integers, faces: Integers) -> Floats:
        shortfall = self.least_cosines[vertices] - dot(self.normals.take(vertices, 0), self.facing.take(faces, 0))
        return _NORMAL_PENALTY * np.maximum(shortfall, 0)
