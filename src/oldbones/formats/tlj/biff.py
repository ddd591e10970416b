"""BIFF: a tree of chunks. A TM texture set holds palettes and images; a prop holds a mesh and materials."""

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar

import numpy as np
from msgspec import field

from oldbones.binary import (
    Blob,
    Choice,
    Constant,
    Cursor,
    Fault,
    List,
    Record,
    Scope,
    Span,
    Table,
    When,
    decode,
    encode,
)
from oldbones.diagnostics.codes import BAD_VALUE
from oldbones.files import Chunks, Source
from oldbones.formats.tlj.words import COUNT, F32, U8, U32, Hex32, Str16z, Trailing, Vec3, listed, rows

PALETTE, IMAGE = 0x02FAF082, 0x02FAF080
SCENE, BASE, MESH, MATERIAL = 0x05A4AA94, 0x05A4AA89, 0x05A4AA8D, 0x05A4AA8E

MESH_KEY = np.dtype(
    [
        ("time", "<u4"),
        ("rotation", "<f4", 4),
        ("determinant_sign", "<f4"),
        ("stretch_rotation", "<f4", 4),
        ("scale", "<f4", 3),
        ("translation", "<f4", 3),
    ]
)
MESH_FACE = np.dtype(
    [
        ("position_indices", "<u4", 3),
        ("normal_indices", "<u4", 3),
        ("texture_indices", "<u4", 3),
        ("material", "<u4"),
        ("smoothing_group", "<u4"),
    ]
)

_END = b"\x0f" * 4
_MOST_LEVELS = 32  # by then any side has been halved to nothing
_COLOURS, _VECTORS, _KEYS, _FACES = rows(("<u2", 3)), rows(("<f4", 3)), rows(MESH_KEY), rows(MESH_FACE)
_Zero = Annotated[int, Constant(U32, 0)]
"""The count of some records whose layout nobody knows."""


class Palette(Record):
    """(colours, 3) red, green and blue, each 0 to 255 in the low byte."""

    colours: Annotated[Table, _COLOURS] = field(default_factory=_COLOURS.empty)


class _Levels(List):
    """Each level halves both sides. When one reaches 0, the engine stores nothing, but other tools keep it at 1."""

    def __init__(self) -> None:
        super().__init__(Blob(), COUNT)

    def read(self, cursor: Cursor, scope: Scope) -> list[bytes]:
        halved, clamped = _level_sizes(scope, self.read_count(cursor, scope, 0))
        chunk_end = scope.starts[0] + scope["size"]
        sizes = clamped if cursor.offset + sum(clamped) == chunk_end else halved
        return [bytes(cursor.take(size)) for size in sizes]

    def write(self, value: Any, scope: Scope) -> bytes:
        halved, clamped = _level_sizes(scope, len(value))
        if (sizes := [len(level) for level in value]) not in (halved, clamped):
            raise Fault(BAD_VALUE, f"the width and height call for levels of {halved} bytes, not {sizes}")
        return super().write(value, scope)


def _level_sizes(scope: Scope, count: int) -> tuple[list[int], list[int]]:
    if count > _MOST_LEVELS:
        raise Fault(BAD_VALUE, f"no image has {count:,} levels")
    sides = [(scope["width"] >> level, scope["height"] >> level) for level in range(count)]
    return [width * height for width, height in sides], [max(width, 1) * max(height, 1) for width, height in sides]


class Image(Record):
    name: Str16z = b""
    unknown: U8 = 0
    width: U32 = 0
    height: U32 = 0
    levels: Annotated[list[bytes], _Levels()] = []
    """One palette index a pixel, top row first. Level 0 is the full size."""


class Scene(Record):
    animation_start: U32 = 0
    animation_end: U32 = 0


class Base(Record):
    name: Str16z = b""


class MeshVertex(Record):
    name_1: Str16z = b""
    name_2: Str16z = b""
    influence_1: F32 = 0.0
    influence_2: F32 = 0.0
    position: Vec3 = (0.0, 0.0, 0.0)


def _from_chunk_version_2(scope: Scope) -> bool:
    return scope["version"] >= 2 and scope["chunk_version"] >= 2


class Mesh(Record):
    name: Str16z = b""
    keys: Annotated[Table, _KEYS] = field(default_factory=_KEYS.empty)
    uv_key_count: ClassVar[Annotated[int, When(_from_chunk_version_2, _Zero)]]
    attribute_count: ClassVar[Annotated[int, When(_from_chunk_version_2, _Zero)]]
    vertices: Annotated[list[MeshVertex], listed(MeshVertex)] = []
    normals: Annotated[Table, _VECTORS] = field(default_factory=_VECTORS.empty)
    texture_vertices: Annotated[Table, _VECTORS] = field(default_factory=_VECTORS.empty)
    faces: Annotated[Table, _FACES] = field(default_factory=_FACES.empty)
    has_physics: U8 = 0


class Material(Record):
    name: Str16z = b""
    texture: Str16z = b""
    alpha_map: Str16z = b""
    environment_map: Str16z = b""
    shading: U32 = 0
    ambient: Vec3 = (0.0, 0.0, 0.0)
    diffuse: Vec3 = (1.0, 1.0, 1.0)
    specular: Vec3 = (0.0, 0.0, 0.0)
    shininess: F32 = 0.0
    opacity: F32 = 1.0
    double_sided: U8 = 0
    texture_tiling: U32 = 0
    alpha_tiling: U32 = 0
    environment_tiling: U32 = 0
    colour_key_flag: U8 = 0
    colour_key: Hex32 = 0
    attribute_count: ClassVar[_Zero]


Payload = Palette | Image | Scene | Base | Mesh | Material
_PAYLOADS = {PALETTE: Palette, IMAGE: Image, SCENE: Scene, BASE: Base, MESH: Mesh, MATERIAL: Material}


class _Unparsed(Blob):
    """What the chunk's size covers beyond the known fields. As in the engine, the end marker outranks that size."""

    def read(self, cursor: Cursor, scope: Scope) -> bytes:
        size = scope["size"] - scope.span("payload", "unparsed")
        here, there = cursor.offset, cursor.offset + size
        ends_here = cursor.data[here : here + 4] == _END and cursor.data[there : there + 4] != _END
        return b"" if size < 0 or (ends_here and "payload" in scope) else bytes(cursor.take(size))


class Chunk(Record):
    begin: ClassVar[Annotated[int, Constant(U32, 0xF0F0F0F0)]]
    type: Hex32 = 0
    unknown: U32 = 0
    size: ClassVar[Annotated[int, Span(U32, "payload", "end")]]
    chunk_version: Annotated[int, When(lambda scope: scope["version"] >= 2, U32)] = 0
    payload: Annotated[
        Payload | None, When(lambda scope: scope["type"] in _PAYLOADS, Choice(lambda scope: _PAYLOADS[scope["type"]]))
    ] = None
    unparsed: Annotated[bytes, _Unparsed(sparse=True)] = b""
    """The whole payload, if the type is unknown."""
    end: ClassVar[Annotated[int, Constant(U32, 0x0F0F0F0F)]]
    children: Annotated[list["Chunk"], listed(Choice(lambda scope: Chunk))] = []


class Biff(Record):
    magic: ClassVar[Annotated[int, Constant(U32, int.from_bytes(b"BIFF", "little"))]]
    version: U32 = 2
    unknown_1: U32 = 0
    unknown_2: U32 = 0
    chunks: Annotated[list[Chunk], listed(Chunk)] = []
    trailing_bytes: Trailing = b""

    def walk(self) -> Iterator[tuple[str, Chunk, Chunk | None]]:
        """Yield each chunk, depth first, as (path, chunk, parent)."""
        stack: list[tuple[str, Chunk, Chunk | None]] = [(f"/chunks/{i}", c, None) for i, c in enumerate(self.chunks)]
        stack.reverse()
        while stack:
            path, chunk, parent = stack.pop()
            yield path, chunk, parent
            stack += reversed([(f"{path}/children/{i}", child, chunk) for i, child in enumerate(chunk.children)])


def read_biff(source: Source) -> Biff:
    return decode(Biff, source)


def write_biff(biff: Biff) -> Chunks:
    return [encode(biff)]
