"""A CIR's faces as meshes, with the repairs that the engine's tolerance calls for."""

import numpy as np

from oldbones.binary import Locator
from oldbones.converters.tlj.axes import MIRROR_CORNERS
from oldbones.converters.tlj.faults import faces_of
from oldbones.converters.tlj.importing import codes
from oldbones.converters.tlj.importing.word_rows import word_rows
from oldbones.diagnostics import Report
from oldbones.formats.tlj.cir import Cir, Face
from oldbones.scene import Influences, Mesh
from oldbones.scene.algebra import dot, face_normals, unit
from oldbones.scene.arrays import Floats, Integers
from oldbones.scene.posing import by_joint, skin, skin_normals

_TRIANGLES_TO_JUDGE_BY = 600


def meshes_of(cir: Cir, name: str) -> list[Mesh]:
    """Return one mesh for each material in use, with that material's faces in file order."""
    by_material: dict[int, list[Face]] = {}
    for _, face in faces_of(cir):
        by_material.setdefault(face.material_index, []).append(face)
    meshes = []
    for material, faces in by_material.items():
        influences, uvs = _vertices(faces)
        meshes.append(Mesh(name, 0, influences, _triangles(faces), material, skinned=True, uvs=uvs))
    return meshes


def _triangles(faces: list[Face]) -> Integers:
    triangles, first_row, first_vertex = np.empty((sum(len(face.triangles) for face in faces), 3), np.uint32), 0, 0
    for face in faces:
        rows = triangles[first_row : first_row + len(face.triangles)]
        for corner, stored in enumerate(MIRROR_CORNERS):
            np.add(face.triangles[:, stored], first_vertex, out=rows[:, corner])
        first_row, first_vertex = first_row + len(rows), first_vertex + len(face.vertices)
    return triangles


def _vertices(faces: list[Face]) -> tuple[Influences, Floats]:
    """Return the influences and UVs, as views of one row for each word of a vertex and one for the second weight."""
    rows = word_rows([face.vertices for face in faces], spare_rows=1)
    rows[0:9:3] *= -1  # the X of p1, p2 and the normal: see `axes`
    positions, normals = rows[:6].reshape(2, 3, -1).transpose(2, 0, 1), rows[6:9].T
    joints, weight = rows[11:13].view(np.int32).T, rows[13]

    # glTF forbids one joint twice, and two positions in one joint's space are simply their blend.
    twice = np.flatnonzero((joints[:, 0] == joints[:, 1]) & (weight != 1))
    positions[twice, 0] += (1 - weight[twice, None]) * (positions[twice, 1] - positions[twice, 0])
    weight[twice] = 1
    np.subtract(1, weight, out=rows[14])

    normals = np.broadcast_to(normals[:, None], positions.shape)
    return Influences(joints, rows[13:].T, positions, normals), rows[9:11].T


def clamp_weights(cir: Cir, meshes: list[Mesh], where: Locator, report: Report) -> None:
    """The engine extrapolates with a weight outside 0 to 1. glTF has no negative weights, so they are clamped."""
    if all(mesh.influences.weights.min() >= 0 for mesh in meshes):
        return
    for path, face in faces_of(cir):
        excess = np.abs(face.vertices["w"] - 0.5) - 0.5
        if len(wild := np.flatnonzero((excess > 1e-5) & (face.vertices["j1"] != face.vertices["j2"]))):
            message = f"weights lie up to {excess[wild].max():.2g} outside 0 to 1"
            report.add(where.blame(codes.WEIGHTS_CLAMPED, message, f"{path}/vertices/{wild[0]}/w", len(wild)))
    for mesh in meshes:
        np.clip(mesh.influences.weights, 0, 1, out=mesh.influences.weights)


def follow_normals(meshes: list[Mesh], to_world: Floats, report: Report) -> None:
    """Turn all triangles round if most face against their normals. The engine never culls, so a file may."""
    step = 1 + sum(len(mesh.triangles) for mesh in meshes) // _TRIANGLES_TO_JUDGE_BY
    corners = Influences.stack([mesh.influences[mesh.triangles[::step].ravel()] for mesh in meshes])
    fronts = face_normals(skin(corners, to_world).reshape(-1, 3, 3))
    agreement = dot(fronts, skin_normals(corners, to_world).reshape(-1, 3, 3).sum(1))
    against, along = np.count_nonzero(agreement < 0), np.count_nonzero(agreement > 0)
    if against > along:
        for mesh in meshes:
            mesh.triangles = mesh.triangles[:, MIRROR_CORNERS]
        message = f"{against / (against + along):.0%} of the triangles faced against their normals, so all were turned"
        report.add(codes.WINDING_REVERSED(message))


def rebuild_normals(mesh: Mesh, to_world: Floats, report: Report) -> None:
    """Give vertices without a usable normal the mean of their triangles' in the given pose."""
    part = mesh.influences
    squares = dot(part.normals[:, 0], part.normals[:, 0])
    if squares.min() > 1e-12 and squares.max() < 1e12:
        return
    missing = ~((squares > 1e-12) & (squares < 1e12))
    sums = np.zeros((len(part), 3))
    np.add.at(sums, mesh.triangles, face_normals(skin(part, to_world)[mesh.triangles])[:, None])
    sums[~sums.any(1)] = 0, 1, 0
    wanted = np.broadcast_to(unit(sums[missing])[:, None], part.normals[missing].shape)
    part.normals = part.normals.copy()
    part.normals[missing] = by_joint(to_world[:, :3, :3].swapaxes(1, 2), part.joints[missing], wanted)
    report.add(codes.NORMALS_REBUILT("normals that were zero or NaN follow their triangles", count=int(missing.sum())))
