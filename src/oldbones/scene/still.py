"""A scene frozen at one moment, as one list of triangles: what a picture or an OBJ shows."""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from oldbones.scene import posing
from oldbones.scene.appearance import Material
from oldbones.scene.arrays import Floats, Integers
from oldbones.scene.clip import Clip, MaterialCurve
from oldbones.scene.model import Scene


class Still(Struct, eq=False):
    """All meshes' V vertices and T triangles, in order and in world space."""

    positions: Floats
    """(V, 3)"""
    normals: Floats
    """(V, 3)"""
    uvs: Floats
    """(V, 2), with any scrolling applied. Zero where a mesh has none."""
    colours: Floats | None
    """(V, 4) linear RGBA, white where a mesh has none. None if no mesh has any."""
    triangles: Integers
    """(T, 3), counter-clockwise from the front, mirrored nodes included."""
    material_of: Integers
    """(T,) indices into `materials`."""
    materials: list[Material]
    """The scene's, in their colours of the moment."""


def still(scene: Scene, clip: Clip | None = None, seconds: float = 0.0) -> Still:
    animated = {(curve.material, curve.field): _value(curve, seconds) for curve in (clip.materials if clip else ())}
    uvs, colours = [np.empty((0, 2))], [np.empty((0, 4))]
    for mesh in scene.meshes:
        count = len(mesh.influences)
        scale, offset = animated.get((mesh.material, "uv_scale"), 1), animated.get((mesh.material, "uv_offset"), 0)
        uvs.append(np.zeros((count, 2)) if mesh.uvs is None else mesh.uvs * scale + offset)
        colours.append(np.broadcast_to(1.0 if mesh.colours is None else mesh.colours, (count, 4)))
    return Still(
        posing.positions(scene, clip, seconds),
        posing.normals(scene, clip, seconds),
        np.concatenate(uvs),
        np.concatenate(colours) if any(mesh.colours is not None for mesh in scene.meshes) else None,
        posing.all_triangles(scene.meshes, posing.joint_to_world(scene, clip, seconds)),
        np.repeat(np.array([m.material for m in scene.meshes], np.intp), [len(m.triangles) for m in scene.meshes]),
        [
            replace(material, colour=tuple(animated.get((index, "colour"), material.colour)))
            for index, material in enumerate(scene.materials)
        ],
    )


def _value(curve: MaterialCurve, seconds: float) -> Floats:
    if curve.held:
        return curve.values[max(int(np.searchsorted(curve.seconds, seconds, "right")) - 1, 0)]
    return np.array([np.interp(seconds, curve.seconds, column) for column in curve.values.T])
