"""What surrounds a model: the environment, cameras, lights and collision volumes."""

from typing import Annotated, ClassVar

from msgspec import field

from oldbones.binary import Blob, Choice, Computed, List, Number, OneOf, Scope, When
from oldbones.formats.niff.size_table import ListWithSizes
from oldbones.formats.niff.words import (
    F32,
    NONE,
    U32,
    WORD,
    Block,
    Extensible,
    ExtSizes,
    Hex,
    Num,
    Tagged,
    Vec3,
    block_of,
    header_until,
)

BY_DIRECTION, BY_POSITION = 0x000F0101, 0x000F0102
_ORIGIN = (0.0, 0.0, 0.0)


class Env(Extensible):
    TAG = 0x00100100
    name: U32 = NONE
    fog: U32 = 0
    fog_color: Hex = 0
    fog_near: U32 = 0
    fog_far: U32 = 1000
    fill_color: Hex = 0
    fill_depth: Hex = 0xFFFFFF
    bg_image: U32 = NONE
    bg_depth_image: U32 = NONE
    ext_sizes: ClassVar[ExtSizes]


class CamBlock(Block):
    lookat_file: U32 = NONE
    lookat_name: U32 = NONE
    eye_file: U32 = NONE
    eye_name: U32 = NONE
    up_file: U32 = NONE
    up_name: U32 = NONE


class Cam(Extensible):
    TAG = 0x000E0100
    name: U32 = NONE
    cam_type: U32 = 0
    near: F32 = 1.0
    far: F32 = 1000.0
    right: F32 = 160.0
    left: F32 = -160.0
    top: F32 = 120.0
    bottom: F32 = -120.0
    fovy: F32 = 45.0
    """Degrees."""
    aspect: F32 = 4 / 3
    scale: F32 = 1.0
    lookat_obj: U32 = NONE
    eye_obj: U32 = NONE
    up_obj: U32 = NONE
    ext_sizes: ClassVar[ExtSizes]
    block: Annotated[CamBlock, block_of(CamBlock)] = field(default_factory=CamBlock)


class DirLight(Tagged):
    """`vector` points towards the light, or is its position, as the tag says."""

    tag: Annotated[int, OneOf(Hex, BY_DIRECTION, BY_POSITION)] = BY_DIRECTION
    colour: Vec3 = (1.0, 1.0, 1.0)
    vector: Vec3 = (0.0, 0.0, 1.0)
    attenuation: Annotated[tuple[float, ...], When(lambda scope: scope["tag"] == BY_POSITION, Number(">f", 2))] = (0, 0)


class Light(Extensible):
    TAG = 0x000F0100
    header_size: ClassVar[Annotated[int, header_until("dir_lights")]]
    name: U32 = NONE
    light_type: U32 = 0
    ambient: Vec3 = (0.3, 0.3, 0.3)
    light_num: ClassVar[Num]
    ext_sizes: ClassVar[ExtSizes]
    dir_lights: Annotated[list[DirLight], List(DirLight, "light_num")] = []


class CollData(Tagged, kw_only=True):
    index: U32 = 0
    """Kept as stored, because nothing says what it counts."""


class CollTerrain(CollData):
    TAG = 0x000D0101
    x_subdivide: U32 = 1
    z_subdivide: U32 = 1
    shape_list_index: U32 = NONE


class CollPoint(CollData):
    TAG = 0x000D0102
    position: Vec3 = _ORIGIN


class CollCircle(CollData):
    TAG = 0x000D0103
    centre: Vec3 = _ORIGIN
    normal: Vec3 = (0.0, 1.0, 0.0)
    radius: F32 = 1.0


class CollSphere(CollData):
    TAG = 0x000D0104
    centre: Vec3 = _ORIGIN
    radius: F32 = 1.0


class CollCylinder(CollData):
    TAG = 0x000D0105
    centre: Vec3 = _ORIGIN
    """Of the base."""
    radius: F32 = 1.0
    height: F32 = 1.0


class CollBox(CollData):
    TAG = 0x000D0106
    centre: Vec3 = _ORIGIN
    length: Vec3 = (1.0, 1.0, 1.0)


COLL_TYPES = {0x10: CollTerrain, 0x20: CollPoint, 0x21: CollCircle, 0x22: CollSphere, 0x23: CollCylinder, 0x24: CollBox}


def _is_known(scope: Scope) -> bool:
    return scope["coll_type"] in COLL_TYPES


def _unparsed_size(scope: Scope) -> int:
    return 0 if _is_known(scope) else scope["size"] - scope.span(None, "data")


class Coll(Tagged):
    TAG = 0x000D0100
    header_size: ClassVar[Annotated[int, header_until("data")]]
    coll_name_index: U32 = NONE
    coll_type: Hex = 0
    data: Annotated[CollData | None, When(_is_known, Choice(lambda scope: COLL_TYPES[scope["coll_type"]]))] = None
    unparsed: Annotated[bytes, Blob(stated=_unparsed_size, sparse=True)] = b""
    """Whatever follows a type that has no known form."""


class CollGroup(Extensible):
    TAG = 0x000D1000
    header_size: ClassVar[Annotated[int, Computed(WORD, lambda scope: 32 + 4 * scope["coll_num"])]]
    coll_group_name_index: U32 = NONE
    coll_num: ClassVar[Num]
    ext_sizes: ClassVar[ExtSizes]
    colls: Annotated[list[Coll], ListWithSizes(Coll, "coll_num")] = []
