"""AnimGroups: the only source of a node's transform, moving or not."""

from typing import Annotated, Any, ClassVar

import numpy as np
from msgspec import field

from oldbones.binary import Array, Choice, Number, Table
from oldbones.formats.niff.rows import TaggedRows
from oldbones.formats.niff.words import NONE, U32, Block, Extensible, ExtSizes, Hex, Num, block_of, header_until

STATIC, CONST, FULL, KEY, BILLBOARD_OBJ = range(5)
XYZ = 0x010203
"""The usual `rot_order`: its bytes are the ranks of X, Y and Z, and rank 1 acts first."""

CURVES = (
    "rotate_axis",
    "rotate_x",
    "rotate_y",
    "rotate_z",
    "orientation_xy",
    "translation",
    "unique_scale",
    "classical_scale",
)
"""Curve k is applied if bit k of `channels` is set."""
CONSTRAINTS = ("orientation", "direction", "upvector", "preferred_axis", "position", "unique_scale", "classical_scale")
"""Constraint k is applied if bit 8 + k is set."""

_POSE = [("translate", ">f4", 3), ("rotate", ">f4", 3), ("rotate_flag", ">u4"), ("scale", ">f4", 3)]
ANIM = np.dtype(_POSE)
KEY_ANIM = np.dtype([("key", ">u4"), ("next_key", ">u4"), ("interpolation", ">u4"), *_POSE])
BILLBOARD_ANIM = np.dtype([("lookat_obj", ">u4"), ("upper_obj", ">u4")])


def curve_key(width: int) -> np.dtype[Any]:
    """Return the dtype of a curve's keys. Slopes are per frame."""
    return np.dtype([("interpolation", ">u4"), ("key", ">u4"), ("value", ">f4", (width,)), ("slope", ">f4", (width,))])


_AXIS, _X, _Y, _Z, _XY, _TRANSLATION, _UNIQUE, _CLASSICAL = (
    Array(curve_key(width), f"{name}_key_num") for name, width in zip(CURVES, (4, 1, 1, 1, 6, 3, 3, 3), strict=True)
)
_POSE_TAGS = (0x000C0101, 0x000C0102, 0x000C0103)
_ANIMS = {
    **{kind: TaggedRows(ANIM, "anim_num", _POSE_TAGS[kind], *_POSE_TAGS) for kind in (STATIC, CONST, FULL)},
    KEY: TaggedRows(KEY_ANIM, "anim_num", 0x000C0104),
    BILLBOARD_OBJ: TaggedRows(BILLBOARD_ANIM, "anim_num", 0x000C0105),
}
_SevenPairs = Annotated[tuple[int, ...], Number(">I", 14)]


class AnimBlock(Block):
    channels: Hex = 0
    """If this is not 0, the group's `anim_type` and `anims` are ignored."""
    rotate_axis_key_num: ClassVar[Num]
    rotate_x_key_num: ClassVar[Num]
    rotate_y_key_num: ClassVar[Num]
    rotate_z_key_num: ClassVar[Num]
    orientation_xy_key_num: ClassVar[Num]
    translation_key_num: ClassVar[Num]
    unique_scale_key_num: ClassVar[Num]
    classical_scale_key_num: ClassVar[Num]
    target: _SevenPairs = (NONE,) * 14
    """A kind of node and an index, for each of `CONSTRAINTS`."""
    external_target: _SevenPairs = (NONE,) * 14
    """A file and an Obj's name, likewise."""
    rotate_axis: Annotated[Table, _AXIS] = field(default_factory=_AXIS.empty)
    rotate_x: Annotated[Table, _X] = field(default_factory=_X.empty)
    rotate_y: Annotated[Table, _Y] = field(default_factory=_Y.empty)
    rotate_z: Annotated[Table, _Z] = field(default_factory=_Z.empty)
    orientation_xy: Annotated[Table, _XY] = field(default_factory=_XY.empty)
    translation: Annotated[Table, _TRANSLATION] = field(default_factory=_TRANSLATION.empty)
    unique_scale: Annotated[Table, _UNIQUE] = field(default_factory=_UNIQUE.empty)
    classical_scale: Annotated[Table, _CLASSICAL] = field(default_factory=_CLASSICAL.empty)


class AnimGroup(Extensible):
    TAG = 0x000C0100
    header_size: ClassVar[Annotated[int, header_until("anims")]]
    name: U32 = NONE
    anim_type: U32 = STATIC
    frame_rate: U32 = 1
    """A divisor of 60 frames a second."""
    anim_num: ClassVar[Num]
    anim_loop: U32 = 0
    rot_order: Hex = XYZ
    ext_sizes: ClassVar[ExtSizes]
    anims: Annotated[Table, Choice(lambda scope: _ANIMS.get(scope["anim_type"], _ANIMS[STATIC]))] = field(
        default_factory=_ANIMS[STATIC].empty
    )
    """Rows of `ANIM`, `KEY_ANIM` or `BILLBOARD_ANIM`, by `anim_type`."""
    block: Annotated[AnimBlock, block_of(AnimBlock)] = field(default_factory=AnimBlock)
