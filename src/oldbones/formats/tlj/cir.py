"""CIR: a skinned mesh, with its materials and joint tree. It holds no joint transforms."""

from typing import Annotated, ClassVar

import numpy as np
from msgspec import field

from oldbones.binary import Constant, Number, Numbers, OneOf, Optional, Record, Scope, Table, When, decode, encode
from oldbones.files import Chunks, Source
from oldbones.formats.tlj.words import COUNT, F32, U32, Hex32, Marker, Str32, Trailing, listed, rows

VERTEX = np.dtype(
    [
        ("p1", "<f4", 3),  # the position in joint j1's frame
        ("p2", "<f4", 3),  # and in j2's
        ("normal", "<f4", 3),
        ("s", "<f4"),
        ("t", "<f4"),
        ("j1", "<u4"),
        ("j2", "<u4"),
        ("w", "<f4"),  # the weight of j1
    ]
)
TABLE_2 = np.dtype([("unknown_1", "<f4", 4), ("unknown_2", "<u4")])

_VERTICES, _TRIANGLES, _TABLE_1, _TABLE_2 = rows(VERTEX), rows(("<u4", 3)), rows(("<f4", 4)), rows(TABLE_2)


class Material(Record):
    name: Str32 = b""
    unknown_c: U32 = 0
    texture_name: Str32 = b""
    red: F32 = 1.0
    green: F32 = 1.0
    blue: F32 = 1.0


class Joint(Record):
    name: Str32 = b""
    unknown_d: F32 = 1.0
    children: Annotated[list[int], Numbers(U32, COUNT)] = []


class Face(Record):
    """A submesh, not a polygon. Its triangles, (triangles, 3), count from its own first vertex."""

    material_index: U32 = 0
    vertices: Annotated[Table, _VERTICES] = field(default_factory=_VERTICES.empty)
    triangles: Annotated[Table, _TRIANGLES] = field(default_factory=_TRIANGLES.empty)


class Table3(Record):
    name: Str32 = b""
    unknown_1: Annotated[tuple[float, ...], Number("<f", 8)] = (0.0,) * 8
    unknown_2: U32 = 0


def _in_last_group(scope: Scope) -> bool:
    return scope.parent.position == scope.parent.length - 1


class Group(Record):
    """The engine stops reading at the last triangle, so the last group's tables are None if missing or garbled."""

    name: Str32 = b"-noselgroup-"
    faces: Annotated[list[Face], listed(Face)] = []
    table_2: Annotated[Table | None, Optional(_TABLE_2, allowed=_in_last_group)] = field(default_factory=_TABLE_2.empty)
    table_3: Annotated[
        list[Table3] | None,
        When(lambda scope: scope["table_2"] is not None, Optional(listed(Table3), allowed=_in_last_group)),
    ] = []


class Cir(Record):
    id: ClassVar[Annotated[int, Constant(U32, 4)]]
    version: Annotated[int, OneOf(U32, 16, 256)] = 256
    unknown_a: Annotated[int, When(lambda scope: scope["version"] == 256, Hex32)] = 0
    marker: ClassVar[Marker]
    unknown_b: F32 = 0.0
    materials: Annotated[list[Material], listed(Material)] = []
    table_1: Annotated[Table, _TABLE_1] = field(default_factory=_TABLE_1.empty)
    joints: Annotated[list[Joint], listed(Joint)] = []
    groups: Annotated[list[Group], listed(Group)] = []
    trailing_bytes: Trailing = b""


def read_cir(source: Source) -> Cir:
    return decode(Cir, source)


def write_cir(cir: Cir) -> Chunks:
    return [encode(cir)]
