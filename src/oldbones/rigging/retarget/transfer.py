"""Weights for an unrigged mesh, from the original's surface.

A vertex that has a close point with a like normal takes that point's weights. The normal is what keeps the inside of
one leg from taking the other's. All other vertices are filled in from their neighbours, by solving

    (L + εA) w = εA w₀

with L the mesh's Laplacian, A its areas and w₀ the weights of the nearest point. L has no negative conductances, so
weights stay between 0 and 1. The slight pull ε decides only for loose parts with no match at all.
"""

import numpy as np
from msgspec import Struct
from scipy.sparse import csr_array, diags, vstack
from scipy.sparse.linalg import splu

from oldbones.rigging.retarget.body import Body
from oldbones.rigging.retarget.stretch import edges_of
from oldbones.rigging.surface import Closest, Surface
from oldbones.scene.algebra import dot, face_normals, length, unit
from oldbones.scene.arrays import Flags, Floats, Integers
from oldbones.scene.posing import diagonal

# Lengths are shares of the original's diagonal.
_WELD = 1e-6
_CLOSE = 0.04
_LIKE_NORMAL = np.cos(np.radians(40))
_NORMAL_PENALTY = 0.03
_FILL_REACH = 0.15
_NEGLIGIBLE = 1e-3


class Transfer(Struct, eq=False):
    weights: csr_array
    """(V, original's nodes)"""
    matched: float
    """The share of the surface whose weights were taken over, not filled in."""


def transfer_weights(model: Body, original: Body) -> Transfer:
    size = diagonal(original.points)
    welded, first = _weld(model.points / size)
    points, triangles = model.points[first] / size, welded[model.triangles]
    normals, areas = _vertex_normals(points, triangles), np.bincount(welded, model.areas)
    surface = Surface(original.points / size, original.triangles)
    facing = unit(face_normals(surface.corners))

    def penalty(vertices: Integers, faces: Integers) -> Floats:
        return _NORMAL_PENALTY * np.maximum(_LIKE_NORMAL - dot(normals[vertices], facing[faces]), 0)

    found = surface.closest(points, penalty, within=_CLOSE)
    matched = (found.distances < _CLOSE) & (dot(normals, facing[found.triangles]) > _LIKE_NORMAL)
    matched |= found.distances < 1e-4
    weights = _filled_in(_weights_at(found, original), matched, points, edges_of(triangles))
    return Transfer(weights[welded], float(areas[matched].sum()))


def _weld(points: Floats) -> tuple[Integers, Integers]:
    """Number the distinct points, so that the copies along a seam stay together. Also return the first of each."""
    _, first, welded = np.unique(np.round(points / _WELD), return_index=True, return_inverse=True, axis=0)
    return welded.ravel(), first


def _vertex_normals(points: Floats, triangles: Integers) -> Floats:
    faces = unit(face_normals(points[triangles])).repeat(3, 0)
    return unit(np.stack([np.bincount(triangles.ravel(), axis, len(points)) for axis in faces.T], 1))


def _weights_at(found: Closest, original: Body) -> csr_array:
    count = len(found.triangles)
    entries = found.barycentric.ravel(), original.triangles[found.triangles].ravel(), np.arange(count + 1) * 3
    return csr_array(entries, (count, len(original.points))) @ original.weights


def _filled_in(nearest: csr_array, matched: Flags, points: Floats, edges: Integers) -> csr_array:
    known, unknown = np.flatnonzero(matched), np.flatnonzero(~matched)
    if len(unknown):
        a, b = edges[edges[:, 0] != edges[:, 1]].T
        lengths = np.maximum(length(points[a] - points[b]), _WELD)
        ends, both = np.concatenate([a, b]), np.tile(lengths, 2)
        links = csr_array((1 / both, (ends, np.concatenate([b, a]))), (len(points),) * 2)[unknown]
        pull = np.bincount(ends, both, len(points))[unknown] / 4 / _FILL_REACH**2 + _WELD
        system = diags(links.sum(1) + pull) - links[:, unknown]
        right = csr_array(links[:, known] @ nearest[known] + diags(pull) @ nearest[unknown])
        joints = np.unique(right.indices)
        solved = splu(system.tocsc(), "MMD_AT_PLUS_A", options={"SymmetricMode": True}).solve(
            right[:, joints].toarray()
        )
        filled = csr_array(np.where(solved > _NEGLIGIBLE, solved, 0))
        filled = csr_array((filled.data, joints[filled.indices], filled.indptr), right.shape)
        nearest = csr_array(vstack([nearest[known], filled], "csr"))[np.argsort(np.concatenate([known, unknown]))]
    nearest.data[nearest.data < _NEGLIGIBLE] = 0
    nearest.eliminate_zeros()
    return nearest
