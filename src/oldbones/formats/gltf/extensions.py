"""The records of the glTF extensions that oldbones understands. Each is named in the docstring of its record."""

from typing import Literal

from oldbones.formats.gltf.schema import Index, Named, Number, Property, TextureInfo, Vector2, Vector3, Vector4


class TextureTransform(Property):
    """KHR_texture_transform, on a texture reference."""

    offset: Vector2 | None = None
    scale: Vector2 | None = None
    rotation: Number = 0.0
    tex_coord: Index | None = None


class TextureSource(Property):
    """EXT_texture_webp and its like, on a texture."""

    source: Index


class SpecularGlossiness(Property):
    """KHR_materials_pbrSpecularGlossiness, on a material."""

    diffuse_factor: Vector4 | None = None
    diffuse_texture: TextureInfo | None = None
    specular_glossiness_texture: TextureInfo | None = None


class EmissiveStrength(Property):
    """KHR_materials_emissive_strength, on a material."""

    emissive_strength: Number = 1.0


class Light(Named):
    type: Literal["directional", "point", "spot"]
    color: Vector3 | None = None
    intensity: Number = 1.0
    range: Number | None = None


class Lights(Property):
    """KHR_lights_punctual, on the document."""

    lights: list[Light]


class NodeLight(Property):
    """KHR_lights_punctual, on a node."""

    light: Index


class Instancing(Property):
    """EXT_mesh_gpu_instancing, on a node."""

    attributes: dict[str, Index]


class Visibility(Property):
    """KHR_node_visibility, on a node."""

    visible: bool = True


class AnimationPointer(Property):
    """KHR_animation_pointer, on a channel's target."""

    pointer: str


class Draco(Property):
    """KHR_draco_mesh_compression, on a primitive."""

    buffer_view: Index
    attributes: dict[str, Index]


class Meshopt(Property):
    """EXT_meshopt_compression or KHR_meshopt_compression, on a buffer view."""

    buffer: Index
    byte_length: Index
    byte_stride: Index
    count: Index
    mode: Literal["ATTRIBUTES", "TRIANGLES", "INDICES"]
    byte_offset: Index = 0
    filter: Literal["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"] = "NONE"
