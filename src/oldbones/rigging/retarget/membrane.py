"""A mesh with its seams welded, over which values spread smoothly.

With L its Laplacian and A its areas, values x that keep near x₀ and vary little within a `reach` solve

    (L + A / reach²) x = A x₀ / reach²

L has no negative conductances, so x never leaves the range of x₀, and weights remain weights.
"""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array, diags
from scipy.sparse.linalg import splu

from oldbones.rigging.retarget.body import edges_of
from oldbones.scene.algebra import dot, face_normals, length, unit
from oldbones.scene.arrays import Flags, Floats, Integers

_WELD = 1e-6


class Membrane:
    """Takes (V, 3) points in units of about the model's size. `welded` (V,) gives each its row in the other arrays."""

    def __init__(self, points: Floats, triangles: Integers) -> None:
        _, first, welded = np.unique(np.round(points / _WELD), return_index=True, return_inverse=True, axis=0)
        self.welded, self.points = welded.ravel(), points[first]
        self.triangles = self.welded[triangles]
        edges = edges_of(self.triangles)
        here, there = np.concatenate([edges, edges[:, ::-1]]).T
        lengths = np.maximum(length(self.points[here] - self.points[there]), _WELD)
        self._links = csr_array((1 / lengths, (here, there)), (len(first), len(first)))
        self._masses = np.bincount(here, lengths, len(first)) / 4 + _WELD

    def normals(self) -> tuple[Floats, Floats]:
        """Return unit normals, and the angle by which the faces round each one differ from it at most."""
        corners, faces = self.triangles.ravel(), unit(face_normals(self.points[self.triangles])).repeat(3, 0)
        normals = unit(np.stack([np.bincount(corners, axis, len(self.points)) for axis in faces.T], 1))
        cosines = np.ones(len(normals))
        np.minimum.at(cosines, corners, np.where(faces.any(1), dot(faces, normals[corners]), 1))
        return normals, np.arccos(np.clip(cosines, -1, 1))

    def smoother(self, reach: float | Floats, free: Flags) -> Callable[[Floats], Floats]:
        """Return a function from (vertices, n) values to smooth ones for the `free` vertices. Others are held."""
        links, pull = self._links[np.flatnonzero(free)], (self._masses / reach**2)[free]
        system = (diags(links.sum(1) + pull) - links[:, free]).tocsc()
        solver, held = splu(system, "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True}), links[:, ~free]
        return lambda values: solver.solve(held @ values[~free] + pull[:, None] * values[free])
