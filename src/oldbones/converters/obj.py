"""One pose of a scene as a Wavefront OBJ, with its MTL and PNG textures."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath

import numpy as np

from oldbones.converters.registry import Export
from oldbones.diagnostics import InputError, Report, limits
from oldbones.diagnostics.codes import FEATURE_DROPPED, NOTHING_TO_CONVERT
from oldbones.files import Outputs, legal_file_name, unique_names
from oldbones.formats.png import encode_png
from oldbones.scene import Material, Mesh, Scene, Texture
from oldbones.scene.appearance import to_srgb
from oldbones.scene.arrays import Vector
from oldbones.scene.names import short_name
from oldbones.scene.still import Still, still

_ROWS_AT_ONCE = 16_384


def export_scene(scene: Scene, export: Export) -> Outputs:
    """Write the moment `options.time` of `options.clip`, or of the first clip. Vertices keep `Scene.pose`'s order."""
    options = export.options
    clip = scene.clip(options.clip) if options.clip is not None else next(iter(scene.clips), None)
    if not scene.meshes:
        raise InputError(NOTHING_TO_CONVERT("the model has no triangles", file=export.report.file))
    pose = still(scene, clip, options.time)
    limits.COORDINATE.check(np.abs(pose.positions).max(), file=export.report.file)
    _report_losses(scene, pose, export.report)
    export.report.figures |= {"vertices": len(pose.positions), "triangles": len(pose.triangles)}

    stem = _word(PurePath(export.name).stem)
    used = sorted({mesh.material for mesh in scene.meshes})
    names = dict(zip(used, _words([scene.materials[index].name for index in used], "material"), strict=True))
    pictures = _picture_names(scene, [pose.materials[index] for index in used], stem)
    library = "\n".join(_material(name, pose.materials[index], pictures) for index, name in names.items())
    return {
        export.name: [f"mtllib {stem}.mtl\n".encode(), *_vertices(pose), *_faces(scene.meshes, pose, names)],
        f"{stem}.mtl": [library.encode()],
        **{name: [_png(scene, *picture)] for picture, name in pictures.items()},
    }


def _vertices(pose: Still) -> Iterator[bytes]:
    if pose.colours is None:
        yield from _lines("v %.8g %.8g %.8g", pose.positions)
    else:  # an extension that Blender, MeshLab and slicers read
        yield from _lines("v %.8g %.8g %.8g %.4f %.4f %.4f", np.hstack([pose.positions, to_srgb(pose.colours[:, :3])]))
    yield from _lines("vt %.7g %.7g", pose.uvs * [1, -1] + [0, 1])  # an OBJ's origin is at the bottom left
    yield from _lines("vn %.5f %.5f %.5f", pose.normals)


def _faces(meshes: Sequence[Mesh], pose: Still, material_names: dict[int, str]) -> Iterator[bytes]:
    start = 0
    for mesh, name in zip(meshes, _words([mesh.name for mesh in meshes], "mesh"), strict=True):
        yield f"g {name}\nusemtl {material_names[mesh.material]}\n".encode()
        corners = pose.triangles[start : start + len(mesh.triangles)] + 1
        yield from _lines("f %d/%d/%d %d/%d/%d %d/%d/%d", corners.repeat(3, 1))
        start += len(corners)


def _lines(pattern: str, rows: np.ndarray) -> Iterator[bytes]:
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        block = rows[start : start + _ROWS_AT_ONCE]
        yield f"{pattern}\n".encode() * len(block) % tuple(block.ravel().tolist())


def _material(name: str, material: Material, pictures: dict[tuple[int, bool], str]) -> str:
    lines = [f"newmtl {name}", f"Kd {_colour(material.colour)}", "Ks 0 0 0", f"illum {0 if material.unlit else 1}"]
    if any(material.emission):
        lines.append(f"Ke {_colour(material.emission)}")
    if material.alpha_mode == "BLEND":
        lines.append(f"d {material.colour[3]:.4g}")
    if texture := material.texture:
        clamp = "-clamp on " if texture.wrap_s == texture.wrap_t == "clamp" else ""
        maps = ["map_Kd"] if material.alpha_mode == "OPAQUE" else ["map_Kd", "map_d"]
        lines += [f"{kind} {clamp}{pictures[_picture(material, texture)]}" for kind in maps]
    return "\n".join(lines) + "\n"


def _colour(linear: Vector) -> str:
    """The format is older than linear colour: its numbers are those of the display, as its textures' are."""
    return " ".join(f"{value:.4f}" for value in to_srgb(np.array(linear[:3])))


def _picture(material: Material, texture: Texture) -> tuple[int, bool]:
    """Return the image, and whether its alpha counts."""
    return texture.image, material.alpha_mode != "OPAQUE"


def _picture_names(scene: Scene, materials: list[Material], stem: str) -> dict[tuple[int, bool], str]:
    pictures = sorted({_picture(material, material.texture) for material in materials if material.texture})
    names = _words([re.sub(r"\.\w{2,4}$", "", scene.images[image].name) for image, _ in pictures], "texture")
    return {picture: f"{stem}_{name}.png" for picture, name in zip(pictures, names, strict=True)}


def _png(scene: Scene, image: int, with_alpha: bool) -> bytes:
    return encode_png(scene.images[image].rgba()[..., : 4 if with_alpha else 3])


def _words(names: Sequence[str], kind: str) -> list[str]:
    return unique_names(_word(short_name(name) or kind) for name in names)


def _word(name: str) -> str:
    """In these files a space ends a name, `#` starts a comment and a leading `-` an option."""
    return re.sub(r"[\s#]|^-", "_", legal_file_name(name))


def _report_losses(scene: Scene, pose: Still, report: Report) -> None:
    ends = np.cumsum([len(mesh.influences) for mesh in scene.meshes])
    for mesh, uvs in zip(scene.meshes, np.split(pose.uvs, ends[:-1]), strict=True):
        material = pose.materials[mesh.material]
        if material.texture and not _wraps_as_written(material.texture, uvs):
            report.add(FEATURE_DROPPED("a mesh's texture repeats: OBJ cannot mirror one, or clamp it one way only"))
        if material.alpha_mode != "OPAQUE" and mesh.colours is not None and mesh.colours[:, 3].min() < 1:
            report.add(FEATURE_DROPPED("a mesh's vertex alpha is dropped: OBJ has none"))


def _wraps_as_written(texture: Texture, uvs: np.ndarray) -> bool:
    wraps, leaves = (texture.wrap_s, texture.wrap_t), (np.abs(uvs - 0.5) > 0.5001).any(0)
    return wraps == ("clamp", "clamp") or all(w == "repeat" or not out for w, out in zip(wraps, leaves, strict=True))
