"""How far an error in a node's transform moves the model's vertices."""

import numpy as np

from oldbones.converters.niff.importing.baking import Levers, Take
from oldbones.scene import Mesh
from oldbones.scene.algebra import compose, length
from oldbones.scene.arrays import Floats, Integers
from oldbones.scene.posing import accumulate, by_joint
from oldbones.scene.tree import depth_first

_SAMPLE = 4096  # vertices of a mesh that stand for all, since these are estimates


def outline(meshes: list[Mesh], to_world: Floats) -> tuple[Integers, Floats]:
    """Return (n,) joints and the (n, 3) world positions of vertices that they move."""
    joints: list[Integers] = [np.empty(0, np.intp)]
    points: list[Floats] = [np.empty((0, 3))]
    for mesh in meshes:
        part = mesh.influences[:: 1 + len(mesh.influences) // _SAMPLE]
        joints.append(part.joints[part.weights > 0])
        points.append(by_joint(to_world, part.joints, part.positions)[part.weights > 0])
    return np.concatenate(joints), np.concatenate(points)


def levers(take: Take, meshes: list[Mesh], size: float) -> Levers:
    """A node's reach is the farthest of its own vertices, or a child's reach beyond that child."""
    parents = np.array(take.layout.parents, np.intp)
    to_world = accumulate(compose(take.start[0], take.start[1], take.largest_scales()), parents)
    joints, points = outline(meshes, to_world)
    origins, own = to_world[:, :3, 3], np.full(len(parents), -np.inf)
    np.maximum.at(own, joints, length(points - origins[joints]))
    reach, bones, above = [*own.tolist(), 0], length(origins - origins[parents]).tolist(), parents.tolist()
    for node in reversed(depth_first(parents)):
        reach[above[node]] = max(reach[above[node]], reach[node] + bones[node])
    reaches = np.array(reach[:-1])
    parent_scale = np.append(length(to_world[:, :3, :3].swapaxes(1, 2)).max(1), 1)[parents]
    return Levers(parent_scale * (reaches >= 0) / size, np.maximum(reaches, 0) / size)
