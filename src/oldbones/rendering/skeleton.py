"""A scene's skeleton as a model of its own: a bead on each joint, and a spindle from its parent to it."""

import numpy as np

from oldbones.rendering.studio import BEAD_RADIUS, BONE_COLOUR, BONE_RADIUS
from oldbones.scene import Material, Scene
from oldbones.scene.algebra import face_normals, length, unit
from oldbones.scene.arrays import Floats, Integers
from oldbones.scene.posing import weighted_nodes
from oldbones.scene.still import Still

# An octahedron's corners are its tail, its tip, and four around its waist.
_FACES = np.array([face for a, b in ((2, 3), (3, 4), (4, 5), (5, 2)) for face in ((0, b, a), (1, a, b))])


def joints_of(scene: Scene) -> Integers:
    """Return the nodes of skeletons and skins. A model that has neither is shown by all its nodes."""
    chosen = weighted_nodes(scene, skinned_only=True) | np.array([node.is_joint for node in scene.nodes], bool)
    return np.flatnonzero(chosen) if chosen.any() else np.arange(len(chosen))


def skeleton(origins: Floats, parents: Integers, joints: Integers, diagonal: float) -> Still:
    """Build it from the (nodes, 3) world positions of all nodes."""
    children = joints[np.isin(parents[joints], joints, kind="table")]
    tails, tips = origins[parents[children]], origins[children]
    bones = _octahedra(tails, tips, 0.2, np.minimum(length(tips - tails) / 8, BONE_RADIUS * diagonal))
    up = np.array([0, BEAD_RADIUS * diagonal, 0])
    beads = _octahedra(origins[joints] - up, origins[joints] + up, 0.5, np.full(len(joints), up[1]))
    corners = np.concatenate([bones, beads])
    count = 3 * len(corners)
    return Still(
        corners.reshape(count, 3),
        unit(face_normals(corners)).repeat(3, 0),
        np.zeros((count, 2)),
        None,
        np.arange(count).reshape(-1, 3),
        np.repeat([0, 1], [len(bones), len(beads)]),
        [Material("bone", (*BONE_COLOUR, 1), emission=(0.2, 0.08, 0)), Material("joint", emission=(0.3, 0.3, 0.3))],
    )


def _octahedra(tails: Floats, tips: Floats, waist: float, radii: Floats) -> Floats:
    """Return (8 N, 3, 3) triangles. `waist` is the share of the way from tail to tip at which each is widest."""
    along = unit(tips - tails)
    across = unit(np.cross(along, np.eye(3)[np.abs(along).argmin(1)])) * radii[:, None]
    other, middle = np.cross(along, across), tails + (tips - tails) * waist
    corners = np.stack([tails, tips, middle + across, middle + other, middle - across, middle - other], 1)
    return corners[:, _FACES].reshape(-1, 3, 3)
