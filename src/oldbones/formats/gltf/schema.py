"""The objects of glTF 2.0, under the specification's names in snake case.

https://registry.khronos.org/glTF/specs/2.0/glTF-2.0.html#properties-reference

Fields that hold their default are not written. Bounds in the annotations are checked on reading only.
"""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

Index = Annotated[int, Meta(ge=0, le=1 << 32)]
"""Also a count or a size in bytes."""
Number = Annotated[float, Meta(ge=-3.5e38, le=3.5e38)]
Vector2 = Annotated[Sequence[Number], Meta(min_length=2, max_length=2)]
Vector3 = Annotated[Sequence[Number], Meta(min_length=3, max_length=3)]
Vector4 = Annotated[Sequence[Number], Meta(min_length=4, max_length=4)]
Matrix4 = Annotated[Sequence[Number], Meta(min_length=16, max_length=16)]
"""Column by column."""

BYTE, UNSIGNED_BYTE, SHORT, UNSIGNED_SHORT, UNSIGNED_INT, FLOAT = 5120, 5121, 5122, 5123, 5125, 5126
COMPONENT_DTYPES = {
    BYTE: "i1",
    UNSIGNED_BYTE: "u1",
    SHORT: "<i2",
    UNSIGNED_SHORT: "<u2",
    UNSIGNED_INT: "<u4",
    FLOAT: "<f4",
}
AccessorType = Literal["SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4"]
WIDTHS: dict[AccessorType, int] = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT2": 4, "MAT3": 9, "MAT4": 16}
ARRAY_BUFFER, ELEMENT_ARRAY_BUFFER = 34962, 34963
TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN = 4, 5, 6
NEAREST, LINEAR, NEAREST_MIPMAP_NEAREST, LINEAR_MIPMAP_LINEAR = 9728, 9729, 9984, 9987
REPEAT, CLAMP_TO_EDGE, MIRRORED_REPEAT = 10497, 33071, 33648


class Property(Struct, rename="camel", omit_defaults=True, kw_only=True, gc=False):
    """What every object may carry. JSON has no cycles, so the garbage collector need not track these."""

    extensions: dict[str, Any] | None = None
    """As read, plain JSON data: `container.extension` gives one as a record. For writing, records will do too."""
    extras: Any = None


class Named(Property, kw_only=True):
    name: str | None = None


class Asset(Property):
    version: str
    generator: str | None = None
    copyright: str | None = None
    min_version: str | None = None


class Buffer(Named):
    byte_length: Index
    uri: str | None = None


class BufferView(Named):
    buffer: Index
    byte_length: Index
    byte_offset: Index = 0
    byte_stride: Index | None = None
    target: int | None = None


class SparseIndices(Property):
    buffer_view: Index
    component_type: int
    byte_offset: Index = 0


class SparseValues(Property):
    buffer_view: Index
    byte_offset: Index = 0


class Sparse(Property):
    count: Index
    indices: SparseIndices
    values: SparseValues


class Accessor(Named):
    component_type: int
    count: Index
    type: AccessorType
    buffer_view: Index | None = None
    byte_offset: Index = 0
    min: Sequence[float | None] | None = None
    """JavaScript exporters write an infinite bound as null."""
    max: Sequence[float | None] | None = None
    normalized: bool = False
    sparse: Sparse | None = None


class Primitive(Property):
    attributes: dict[str, Index]
    indices: Index | None = None
    material: Index | None = None
    targets: list[dict[str, Index]] = []
    mode: Annotated[int, Meta(ge=0, le=6)] = TRIANGLES


class Mesh(Named):
    primitives: list[Primitive]
    weights: list[Number] = []


class Skin(Named):
    joints: list[Index]
    inverse_bind_matrices: Index | None = None
    skeleton: Index | None = None


class Node(Named):
    children: list[Index] = []
    translation: Vector3 | None = None
    rotation: Vector4 | None = None
    scale: Vector3 | None = None
    matrix: Matrix4 | None = None
    mesh: Index | None = None
    skin: Index | None = None
    camera: Index | None = None
    weights: list[Number] = []


class Scene(Named):
    nodes: list[Index] = []


class Image(Named):
    buffer_view: Index | None = None
    mime_type: str | None = None
    uri: str | None = None


class Sampler(Named):
    mag_filter: int | None = None
    min_filter: int | None = None
    wrap_s: int = REPEAT
    wrap_t: int = REPEAT


class Texture(Named):
    source: Index | None = None
    sampler: Index | None = None


class TextureInfo(Property):
    index: Index
    tex_coord: Index = 0


class MetallicRoughness(Property):
    base_color_factor: Vector4 | None = None
    base_color_texture: TextureInfo | None = None
    metallic_factor: Number | None = None
    """None means 1, as it does for roughness."""
    roughness_factor: Number | None = None
    metallic_roughness_texture: TextureInfo | None = None


class Material(Named):
    pbr_metallic_roughness: MetallicRoughness | None = None
    emissive_factor: Vector3 | None = None
    alpha_mode: Literal["OPAQUE", "MASK", "BLEND"] | None = None
    """None means OPAQUE."""
    alpha_cutoff: Number | None = None
    """None means 0.5."""
    double_sided: bool = False
    normal_texture: TextureInfo | None = None
    occlusion_texture: TextureInfo | None = None
    emissive_texture: TextureInfo | None = None


class Perspective(Property):
    yfov: Number
    znear: Number
    zfar: Number | None = None
    aspect_ratio: Number | None = None


class Orthographic(Property):
    xmag: Number
    ymag: Number
    znear: Number
    zfar: Number


class Camera(Named):
    type: Literal["perspective", "orthographic"]
    perspective: Perspective | None = None
    orthographic: Orthographic | None = None


class ChannelTarget(Property):
    path: str
    node: Index | None = None


class Channel(Property):
    sampler: Index
    target: ChannelTarget


class AnimationSampler(Property):
    input: Index
    output: Index
    interpolation: Literal["LINEAR", "STEP", "CUBICSPLINE"] = "LINEAR"


class Animation(Named):
    channels: list[Channel] = []
    samplers: list[AnimationSampler] = []


class Document(Property):
    asset: Asset
    extensions_used: list[str] = []
    extensions_required: list[str] = []
    scene: Index | None = None
    scenes: list[Scene] = []
    nodes: list[Node] = []
    meshes: list[Mesh] = []
    skins: list[Skin] = []
    cameras: list[Camera] = []
    materials: list[Material] = []
    textures: list[Texture] = []
    samplers: list[Sampler] = []
    images: list[Image] = []
    animations: list[Animation] = []
    accessors: list[Accessor] = []
    buffer_views: list[BufferView] = []
    buffers: list[Buffer] = []
