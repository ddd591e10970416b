"""Cutting meshes up, and packing them into Shapes."""

from collections.abc import Iterable, Iterator

import numpy as np
from msgspec.structs import replace

from oldbones.converters.niff.hardware import MOST_VERTICES
from oldbones.scene import Mesh, Morph


def some_triangles(mesh: Mesh, chosen: np.ndarray | slice) -> Mesh:
    """Return a mesh of the chosen triangles, with only the vertices that they use."""
    triangles = mesh.triangles[chosen]
    used = np.zeros(len(mesh.influences), bool)
    used[triangles] = True
    return replace(some_vertices(mesh, np.flatnonzero(used)), triangles=(np.cumsum(used) - 1)[triangles])


def some_vertices(mesh: Mesh, rows: np.ndarray) -> Mesh:
    """Pick or repeat vertices. The caller renumbers the triangles."""
    return replace(
        mesh,
        influences=mesh.influences[rows],
        uvs=None if mesh.uvs is None else mesh.uvs[rows],
        colours=None if mesh.colours is None else mesh.colours[rows],
        morphs=[
            Morph(m.channel, m.positions[rows], None if m.normals is None else m.normals[rows]) for m in mesh.morphs
        ],
    )


def packed(meshes: Iterable[Mesh]) -> Iterator[list[Mesh]]:
    """Yield runs of meshes, cut if need be, whose vertices the converters can count."""
    run: list[Mesh] = []
    vertices = 0
    for piece in (piece for mesh in meshes for piece in _small_enough(mesh)):
        if vertices + len(piece.influences) > MOST_VERTICES:
            yield run
            run, vertices = [], 0
        run.append(piece)
        vertices += len(piece.influences)
    yield run


def _small_enough(mesh: Mesh) -> Iterator[Mesh]:
    if len(mesh.influences) <= MOST_VERTICES:
        yield mesh
        return
    step = MOST_VERTICES // 3
    for start in range(0, len(mesh.triangles), step):
        rows, corners = np.unique(mesh.triangles[start : start + step].ravel(), return_inverse=True)
        yield replace(some_vertices(mesh, rows), triangles=corners.reshape(-1, 3))
