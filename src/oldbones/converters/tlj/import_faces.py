"""A CIR's faces as meshes, with the repairs that the engine's tolerance calls for."""

import numpy as np

from oldbones.binary import Locator
from oldbones.converters.tlj import codes
from oldbones.converters.tlj.axes import MIRROR_CORNERS
from oldbones.diagnostics import Report
from oldbones.formats.tlj.cir import Face
from oldbones.scene import Influences, Mesh
from oldbones.scene.algebra import dot, face_normals, unit
from oldbones.scene.arrays import Floats
from oldbones.scene.mesh import BLOCK
from oldbones.scene.posing import by_joint, skin, skin_normals

_TRIANGLES_TO_JUDGE_BY = 600


def face_mesh(face: Face, name: str) -> Mesh:
    """Lay each of a vertex's 14 words out as a row of its own. The mesh's arrays are views of those rows."""
    count = len(face.vertices)
    words, rows = face.vertices.view("<f4").reshape(count, 14), np.empty((15, count), np.float32)
    for start in range(0, count, BLOCK):
        rows[:14, start : start + BLOCK] = words[start : start + BLOCK].T
    rows[0:9:3] *= -1  # the X of p1, p2 and the normal: see `axes`
    positions, normals = rows[:6].reshape(2, 3, count).transpose(2, 0, 1), rows[6:9].T
    joints, weight = rows[11:13].view(np.int32).T, rows[13]

    # glTF forbids one joint twice, and two positions in one joint's space are simply their blend.
    twice = np.flatnonzero((joints[:, 0] == joints[:, 1]) & (weight != 1))
    positions[twice, 0] += (1 - weight[twice, None]) * (positions[twice, 1] - positions[twice, 0])
    weight[twice] = 1
    np.subtract(1, np.clip(weight, 0, 1, out=weight), out=rows[14])

    triangles = face.triangles.copy()
    triangles[:, 1], triangles[:, 2] = (face.triangles[:, corner] for corner in MIRROR_CORNERS[1:])
    influences = Influences(joints, rows[13:].T, positions, np.broadcast_to(normals[:, None], positions.shape))
    return Mesh(name, 0, influences, triangles, face.material_index, skinned=True, uvs=rows[9:11].T)


def report_wild_weights(face: Face, path: str, where: Locator, report: Report) -> None:
    """The engine extrapolates with a weight outside 0 to 1. glTF has no negative weights, so `face_mesh` clamps."""
    excess = np.abs(face.vertices["w"] - 0.5) - 0.5
    wild = np.flatnonzero(excess > 1e-5)
    if len(wild := wild[face.vertices["j1"][wild] != face.vertices["j2"][wild]]):
        message = f"weights lie up to {excess[wild].max():.2g} outside 0 to 1"
        report.add(where.blame(codes.WEIGHTS_CLAMPED, message, f"{path}/vertices/{wild[0]}/w", len(wild)))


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
