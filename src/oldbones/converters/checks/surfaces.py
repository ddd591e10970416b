"""Faults that show only once a model is put together."""

from collections.abc import Iterator

import numpy as np

from oldbones.converters.niff.hardware import MOST_TEXELS
from oldbones.scene import Mesh, Scene
from oldbones.scene.algebra import dot, face_normals
from oldbones.scene.arrays import Flags
from oldbones.scene.posing import all_triangles, joint_to_world, skin, skin_normals


def against_normals(scene: Scene) -> Iterator[tuple[Mesh, Flags]]:
    """Yield each lit mesh, with (T,) whether its triangles face against their normals at rest."""
    to_world = joint_to_world(scene)
    for mesh in scene.meshes:
        if not scene.materials[mesh.material].unlit:
            triangles = all_triangles([mesh], to_world)
            fronts = face_normals(skin(mesh.influences, to_world)[triangles])
            yield mesh, dot(fronts, skin_normals(mesh.influences, to_world)[triangles].sum(1)) < 0


def beyond_st(scene: Scene) -> Iterator[tuple[Mesh, float]]:
    """Yield each mesh whose texture coordinates the N64's 16 bits cannot hold, with their reach in texels."""
    for mesh in scene.meshes:
        if (texture := scene.materials[mesh.material].texture) and mesh.uvs is not None:
            size = scene.images[texture.image].pixels.shape[1::-1]
            if (reach := np.abs((mesh.uvs - (0, 1)) * size).max()) > MOST_TEXELS + 1:
                yield mesh, float(reach)
