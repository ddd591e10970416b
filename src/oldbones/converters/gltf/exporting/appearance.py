"""Materials with their textures, cameras and lights."""

from typing import TypeVar

import numpy as np

from oldbones.formats.gltf import schema
from oldbones.scene import Camera, Light, Material, Scene, Texture
from oldbones.scene.arrays import Vector
from oldbones.scene.names import distinct_names

Thing = TypeVar("Thing")

_WRAPS = {"repeat": schema.REPEAT, "clamp": schema.CLAMP_TO_EDGE, "mirror": schema.MIRRORED_REPEAT}
_LINEAR_MIPMAP_NEAREST = 9985  # as The Longest Journey filters. The Nintendo 64 seldom has mipmaps at all


def write_materials(scene: Scene, document: schema.Document) -> list[int]:
    """Write the materials, textures and samplers. Return the scene's images that they use, in glTF's order."""
    textures = _numbered([material.texture for material in scene.materials if material.texture])
    images = _numbered([texture.image for texture in textures])
    samplers = _numbered([Texture(0, t.wrap_s, t.wrap_t, t.nearest) for t in textures])
    document.samplers = [_sampler(texture) for texture in samplers]
    document.textures = [
        schema.Texture(images[t.image], samplers[Texture(0, t.wrap_s, t.wrap_t, t.nearest)]) for t in textures
    ]
    scrolling = {curve.material for clip in scene.clips for curve in clip.materials if curve.field != "colour"}
    names = distinct_names([material.name for material in scene.materials], "material")
    for index, (material, name) in enumerate(zip(scene.materials, names, strict=True)):
        texture = schema.TextureInfo(textures[material.texture]) if material.texture else None
        if texture and index in scrolling:  # a pointer needs something to point at
            texture.extensions = {"KHR_texture_transform": {"offset": [0, 0], "scale": [1, 1]}}
        document.materials.append(_material(material, name, texture))
    return list(images)


def _numbered(things: list[Thing]) -> dict[Thing, int]:
    return {thing: index for index, thing in enumerate(dict.fromkeys(things))}


def _sampler(texture: Texture) -> schema.Sampler:
    filters = (schema.NEAREST, schema.NEAREST) if texture.nearest else (schema.LINEAR, _LINEAR_MIPMAP_NEAREST)
    return schema.Sampler(*filters, _WRAPS[texture.wrap_s], _WRAPS[texture.wrap_t])


def _material(material: Material, name: str, texture: schema.TextureInfo | None) -> schema.Material:
    return schema.Material(
        schema.MetallicRoughness(_colour(material.colour), texture, metallic_factor=0, roughness_factor=1),
        emissive_factor=_colour(material.emission) if any(material.emission) else None,
        alpha_mode=None if material.alpha_mode == "OPAQUE" else material.alpha_mode,
        alpha_cutoff=float(material.alpha_cutoff) if material.alpha_mode == "MASK" else None,
        double_sided=material.double_sided,
        name=name,
        extensions={"KHR_materials_unlit": {}} if material.unlit else None,
        extras=material.extras or None,
    )


def _colour(values: Vector) -> list[float]:
    return [min(max(float(value), 0.0), 1.0) for value in values]


def camera_record(camera: Camera) -> schema.Camera:
    near = max(float(camera.near), 1e-6)
    far = float(camera.far) if camera.far and camera.far > near else None
    aspect = float(camera.aspect) if camera.aspect and camera.aspect > 0 else None
    record = schema.Camera("perspective", name=camera.name, extras=camera.extras or None)
    if camera.fov_y is None:
        half_height = abs(float(camera.half_height)) or 1.0
        record.type = "orthographic"
        record.orthographic = schema.Orthographic(half_height * (aspect or 1), half_height, near, far or near + 1e6)
    else:
        record.perspective = schema.Perspective(float(np.clip(camera.fov_y, 1e-3, 3.14)), near, far, aspect)
    return record


def light_record(light: Light) -> dict[str, object]:
    record = {"type": light.kind, "name": light.name, "color": _colour(light.colour)}
    return record | {"intensity": max(float(light.intensity), 0.0)} | ({"extras": light.extras} if light.extras else {})
