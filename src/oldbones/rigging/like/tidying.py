"""Undoing what Blender's default import and export add to a model."""

import re

import numpy as np
from msgspec.structs import replace

from oldbones.diagnostics import Report
from oldbones.rigging.codes import EDITOR_UNDONE
from oldbones.scene import Mesh, Scene
from oldbones.scene.names import distinct_names


def without_number(name: str) -> str:
    """Take off the `.001` by which Blender tells a second thing of one name from the first."""
    return re.sub(r"(\.\d{3})+$", "", name)


def without_start_up_cube(scene: Scene, report: Report) -> Scene:
    meshes = [mesh for mesh in scene.meshes if not _is_start_up_cube(mesh, scene)]
    if len(meshes) in (0, len(scene.meshes)):
        return scene
    report.add(EDITOR_UNDONE("Blender's start-up cube was left out"))
    return replace(scene, meshes=meshes)


def _is_start_up_cube(mesh: Mesh, scene: Scene) -> bool:
    """A cube that the artist has reshaped, resized, or tied to anything is part of the model."""
    node = scene.nodes[mesh.node]
    if mesh.skinned or node.parent >= 0 or without_number(node.name) != "Cube" or len(mesh.triangles) != 12:
        return False
    return bool(np.ptp(np.abs(mesh.influences.positions)) < 1e-6) and tuple(node.scale) == (1, 1, 1)


def with_original_names(scene: Scene, original: Scene, report: Report) -> Scene:
    """Give materials and pictures their old names, and materials their old order. The game finds a face by name."""
    exported = distinct_names([material.name for material in original.materials], "material")
    places = {name: index for index, name in enumerate(exported)}
    found = [places.get(m.name, places.get(without_number(m.name), len(places))) for m in scene.materials]
    names = [
        original.materials[i].name if i < len(places) else m.name for i, m in zip(found, scene.materials, strict=True)
    ]
    numbered = [
        m.name for m, name in zip(scene.materials, names, strict=True) if m.name != name and m.name not in places
    ]
    if numbered:
        report.add(EDITOR_UNDONE(f"{len(numbered)} materials got their names back, such as {numbered[0][:80]!r}"))

    pictures = {_picture_key(image.name): image.name for image in original.images}
    order = np.argsort(found, kind="stable")
    numbers = np.argsort(order).tolist()
    return replace(
        scene,
        materials=[replace(scene.materials[index], name=names[index]) for index in order.tolist()],
        meshes=[replace(mesh, material=numbers[mesh.material]) for mesh in scene.meshes],
        images=[replace(image, name=pictures.get(_picture_key(image.name), image.name)) for image in scene.images],
        clips=[
            replace(c, materials=[replace(m, material=numbers[m.material]) for m in c.materials]) for c in scene.clips
        ],
    )


def _picture_key(name: str) -> str:
    return re.sub(r"(\.(bmp|png|\d{3}))+$", "", name.casefold())
