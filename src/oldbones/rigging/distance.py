"""How far apart two surfaces are, pose after pose, whatever their vertices, triangles and joints."""

import numpy as np
from msgspec import Struct

from oldbones.rigging.surface import Surface
from oldbones.scene.algebra import face_normals, length
from oldbones.scene.arrays import Floats, Integers

_FEWEST_PROBES = 2000  # large triangles are subdivided until there are about this many
_PROBES_FOR_MEAN = 512
_GRID_BITS = 10


class Gap(Struct, frozen=True):
    largest: float
    mean: float


class Probes:
    """Points fixed to one surface, and their distances to another: every vertex, and points spread over the faces.

    Each probe remembers the spot of the other surface that was last closest. Its distance to that spot costs little,
    and is never less than its distance to the surface. So the surface is searched only for probes that could be
    the furthest, and not at all while the two coincide.
    """

    def __init__(self, points: Floats, triangles: Integers, other_triangles: Integers, negligible: float) -> None:
        """Spread probes over (V, 3) points at rest. Distances below `negligible` may be given too high, up to that."""
        self._other_triangles, self._negligible = other_triangles, negligible
        faces, barycentric, areas = _spread(points[triangles])
        vertices = np.flatnonzero(np.bincount(triangles.ravel()))
        self._corners = np.concatenate([triangles[faces], np.repeat(vertices[:, None], 3, 1)])
        self._barycentric = np.concatenate([barycentric, np.tile([1.0, 0, 0], (len(vertices), 1))])
        self._typical = _by_area(_blend(points, triangles[faces], barycentric), areas)
        self._near_corners = np.tile(other_triangles[0], (len(self._corners), 1))
        self._near_barycentric = self._barycentric.copy()

    def gap(self, points: Floats, other_points: Floats, known_largest: float = 0.0) -> Gap:
        """Measure one pose. `largest` is at least `known_largest`, and `mean` is an average over the area."""
        places = _blend(points, self._corners, self._barycentric)
        bounds = length(places - _blend(other_points, self._near_corners, self._near_barycentric))
        if bounds.max() > self._negligible:
            surface, first = Surface(other_points, self._other_triangles), np.append(self._typical, bounds.argmax())
            bounds[first] = self._search(surface, places, first)
            doubtful = np.flatnonzero(bounds > max(bounds[first].max(), known_largest, self._negligible))
            bounds[doubtful] = self._search(surface, places, doubtful)
        return Gap(max(float(bounds.max()), known_largest), float(bounds[self._typical].mean()))

    def _search(self, surface: Surface, places: Floats, probes: Integers) -> Floats:
        closest = surface.closest(places[probes])
        self._near_corners[probes] = self._other_triangles[closest.triangles]
        self._near_barycentric[probes] = closest.barycentric
        return closest.distances


def _blend(points: Floats, corners: Integers, barycentric: Floats) -> Floats:
    return np.einsum("nc,nci->ni", barycentric, points.take(corners, 0))


def _spread(corners: Floats) -> tuple[Integers, Floats, Floats]:
    """Cut each of (T, 3, 3) triangles into n² equal ones. Return each one's triangle, barycentric centre and area.

    In a grid of n rows, the centres are the points (i + ⅓, j + ⅓) / n and (i + ⅔, j + ⅔) / n that lie inside.
    """
    areas = length(face_normals(corners))
    areas = areas / areas.sum() if areas.any() else np.full(len(areas), 1 / len(areas))
    cuts = np.maximum(np.rint(np.sqrt(areas * _FEWEST_PROBES)), 1).astype(np.intp)
    faces = np.repeat(np.arange(len(cuts)), cuts**2)
    n = cuts[faces]
    i, j = np.divmod(np.arange(len(faces)) - np.repeat(np.cumsum(cuts**2) - cuts**2, cuts**2), n)
    u, v = (i + 1 / 3) / n, (j + 1 / 3) / n
    u, v = np.where(u + v > 1, [1 - u, 1 - v], [u, v])  # the square's other half folds onto the second kind
    return faces, np.stack([u, v, 1 - u - v], 1), areas[faces] / n**2


def _by_area(places: Floats, areas: Floats) -> Integers:
    """Choose probes that each stand for an equal area.

    They are taken along a Z-order curve, so that they cover the model evenly whatever the order of its triangles.
    """
    offsets = places - places.min(0)
    cells = (offsets / (offsets.max() or 1) * (2**_GRID_BITS - 1)).astype(np.intp)
    order = np.argsort(sum(((cells >> bit) & 1) @ (1, 2, 4) << 3 * bit for bit in range(_GRID_BITS)), kind="stable")
    reached = np.cumsum(areas[order])
    return order[np.searchsorted(reached, (np.arange(_PROBES_FOR_MEAN) + 0.5) / _PROBES_FOR_MEAN * reached[-1])]
