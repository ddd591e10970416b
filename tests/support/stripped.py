"""A character as a sculptor would hand it over, without its skin, and where its surface ought to go."""

import numpy as np
from msgspec import Struct

from oldbones.rigging.bind.recovery import recover_bind, start_pose
from oldbones.scene import Influences, Material, Mesh, Node, Scene
from oldbones.scene.algebra import face_normals, unit
from oldbones.scene.posing import diagonal, joint_to_world, skin


def bare_scene(points, triangles):
    normals = vertex_normals(points, triangles)
    return Scene(
        "bare", [Node("bare")], [Mesh("bare", 0, Influences.rigid(0, points, normals), triangles, 0)], [Material("")]
    )


def vertex_normals(points, triangles):
    """Smooth across seams, so that a surface pushed along them stays closed."""
    welded = np.unique((points / diagonal(points)).round(6), axis=0, return_inverse=True)[1].ravel()
    sums = np.zeros_like(points)
    np.add.at(sums, welded[triangles], unit(face_normals(points[triangles]))[:, None])
    return unit(sums[welded] + 1e-9)


class Stripped(Struct):
    original: Scene
    skin: Influences
    """The original's vertices, perhaps pushed outwards."""
    splits: list
    """For each round of subdivision, the (E, 2) ends of the edges whose middles were appended."""
    scene: Scene

    @classmethod
    def of(cls, original, rounds=1, inflation=0.0):
        """`inflation` is a share of the diagonal."""
        pose = recover_bind(original, start_pose(original)) if original.loose_rest else joint_to_world(original)
        part, triangles = Influences.stack([mesh.influences for mesh in original.meshes]), original.triangles
        points = skin(part, pose)
        push = vertex_normals(points, triangles) * inflation * diagonal(points)
        pushes = np.einsum("vkij,vj->vki", np.linalg.inv(pose)[part.joints, :3, :3], push)
        part, splits = Influences(part.joints, part.weights, part.positions + pushes, part.normals), []
        for _ in range(rounds):
            count = len(part) + sum(map(len, splits))
            sides = np.sort(np.stack([triangles, np.roll(triangles, -1, 1)], -1).reshape(-1, 2))
            edges, middles = np.unique(sides, axis=0, return_inverse=True)
            (a, b, c), (ab, bc, ca) = triangles.T, middles.reshape(-1, 3).T + count
            triangles = np.stack([a, ab, ca, b, bc, ab, c, ca, bc, ab, bc, ca], 1).reshape(-1, 3)
            splits.append(edges)
        return cls(original, part, splits, bare_scene(_subdivided(points + push, splits), triangles))

    def mean_error(self, pose_at):
        """Return the mean distance of `pose_at(clip name, seconds)` from the truth, as a share of the diagonal."""
        errors = []
        for clip in self.original.clips:
            for seconds in (np.arange(6) + 0.5) / 6 * clip.duration:
                truth = _subdivided(skin(self.skin, joint_to_world(self.original, clip, seconds)), self.splits)
                errors.append(np.linalg.norm(pose_at(clip.name, seconds) - truth, axis=1).mean())
        return np.mean(errors) / diagonal(self.original.pose())


def _subdivided(points, splits):
    for edges in splits:
        points = np.concatenate([points, points[edges].mean(1)])
    return points
