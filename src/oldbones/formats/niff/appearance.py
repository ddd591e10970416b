"""Materials, textures, images and palettes."""

from typing import Annotated, ClassVar

import numpy as np
from msgspec import field

from oldbones.binary import Array, Blob, Number, Record, Scope, Span, Table, When
from oldbones.formats.niff.words import (
    NONE,
    U32,
    WHITE,
    WORD,
    Block,
    Extensible,
    ExtSizes,
    Hex,
    Num,
    Rgba,
    block_of,
    header_until,
    words,
)

MAT_TYPE_NIFF, MAT_TYPE_N64 = 0, 0x01010101
LIGHT_LOCAL, LIGHT_GLOBAL, SMOOTH, USE_HILIGHT, USE_REFLECT = 0x1, 0x2, 0x10, 0x100, 0x200
PRIM_KEY = np.dtype([("interpolation", ">u4"), ("key", ">u4"), ("rgba", ">f4", 4)])

_PRIM_KEYS, _FOG_PRIM_KEYS = Array(PRIM_KEY, "prim_key_num"), Array(PRIM_KEY, "fog_prim_key_num")
_COLORS = Array(">u2", "color_num")
_SHADE = 0x0F0F0F04  # the N64-type combiner word (0 - 0) * 0 + SHADE


class MatBlock(Block):
    ambient: Rgba = WHITE
    emission: Rgba = (0.0, 0.0, 0.0, 0.0)
    diffuse: Rgba = WHITE
    fog_mat_type: Hex = MAT_TYPE_N64
    fog_color_type0: Hex = _SHADE
    fog_color_type1: Hex = NONE
    fog_alpha_type0: Hex = _SHADE
    fog_alpha_type1: Hex = NONE
    fog_prim: Rgba = WHITE
    external_light_file: U32 = NONE
    external_light_name: U32 = NONE
    external_tex_num: ClassVar[Num]
    prim_key_num: ClassVar[Num]
    fog_prim_key_num: ClassVar[Num]
    external_tex_file: Annotated[list[int], words("external_tex_num")] = []
    external_tex_name: Annotated[list[int], words("external_tex_num")] = []
    prim_keys: Annotated[Table, _PRIM_KEYS] = field(default_factory=_PRIM_KEYS.empty)
    fog_prim_keys: Annotated[Table, _FOG_PRIM_KEYS] = field(default_factory=_FOG_PRIM_KEYS.empty)


class Mat(Extensible):
    TAG = 0x000A0100
    name: U32 = NONE
    mat_type: Hex = MAT_TYPE_N64
    shade_type: Hex = LIGHT_GLOBAL | SMOOTH
    color_type0: Hex = _SHADE
    color_type1: Hex = NONE
    alpha_type0: Hex = _SHADE
    alpha_type1: Hex = NONE
    prim: Rgba = WHITE
    user_flag: Annotated[tuple[int, ...], Number(">I", 8)] = (0,) * 8
    local_light_index: U32 = NONE
    tex_num: ClassVar[Num]
    ext_sizes: ClassVar[ExtSizes]
    tex_index: Annotated[list[int], words("tex_num")] = []
    block: Annotated[MatBlock, block_of(MatBlock)] = field(default_factory=MatBlock)


class TexTracks(Record):
    """What moves in a texture. A track that does not move has one entry."""

    scale_num: ClassVar[Num]
    offset_num: ClassVar[Num]
    img_num: ClassVar[Num]
    scale_key: Annotated[list[int], words("scale_num")] = []
    tile_width: Annotated[list[int], words("scale_num")] = []
    tile_height: Annotated[list[int], words("scale_num")] = []
    offset_key: Annotated[list[int], words("offset_num")] = []
    offset_x: Annotated[list[int], words("offset_num")] = []
    offset_y: Annotated[list[int], words("offset_num")] = []
    img_key: Annotated[list[int], words("img_num")] = []
    img_index: Annotated[list[int], words("img_num")] = []


def _palette_count(scope: Scope) -> int:
    if not scope["use_palette"]:
        return 0
    return len(scope["tracks"].img_index) if scope["tex_anim"] else 1


def _external_palette_count(scope: Scope) -> int:
    return scope["external_img_num"] if scope["use_palette"] else 0


class TexBlock(Block):
    filter: U32 = 1
    perspective_correction: U32 = 1
    mipmap_level: U32 = 0
    use_palette: U32 = 0
    external_img_num: ClassVar[Num]
    palette_index: Annotated[list[int], words(_palette_count)] = []
    palette_bank: Annotated[list[int], words(_palette_count)] = []
    external_img_file: Annotated[list[int], words("external_img_num")] = []
    external_img_name: Annotated[list[int], words("external_img_num")] = []
    external_palette_file: Annotated[list[int], words(_external_palette_count)] = []
    external_palette_name: Annotated[list[int], words(_external_palette_count)] = []


_IfStill = Annotated[int, When(lambda scope: not scope["tex_anim"], WORD)]


class Tex(Extensible):
    """With `tex_anim` set, `tracks` takes the place of the five fields before it."""

    TAG = 0x000B0100
    header_size: ClassVar[Annotated[int, header_until("img_width")]]
    name: U32 = NONE
    tex_type: Hex = 0x205
    wrap_s: Hex = 0
    wrap_t: Hex = 0
    tex_anim: Hex = 0
    data_size: ClassVar[Annotated[int, Span(WORD, "img_width", "block")]]
    frame_rate: U32 = 0
    ext_sizes: ClassVar[ExtSizes]
    img_width: U32 = 0
    img_height: U32 = 0
    tile_width: _IfStill = 0
    tile_height: _IfStill = 0
    offset_x: _IfStill = 0
    offset_y: _IfStill = 0
    img_index: _IfStill = NONE
    tracks: Annotated[TexTracks, When(lambda scope: scope["tex_anim"], TexTracks)] = field(default_factory=TexTracks)
    block: Annotated[TexBlock, block_of(TexBlock)] = field(default_factory=TexBlock)


class TexImgBlock(Block):
    mipmap_max_level: ClassVar[Num]
    mipmap_offset: Annotated[list[int], words("mipmap_max_level")] = []


def _pixel_bytes(scope: Scope) -> int:
    blocks = scope["nintendo_extension_block_size"] + scope["user_extension_block_size"]
    return scope["size"] - scope.span(None, "pixels") - blocks


class TexImg(Extensible):
    TAG = 0x00120100
    header_size: ClassVar[Annotated[int, header_until("pixels")]]
    ext_sizes: ClassVar[ExtSizes]
    pixels: Annotated[bytes, Blob(stated=_pixel_bytes)] = b""
    """Red, green, blue and alpha bytes, the bottom row first. Only a Tex knows the width."""
    block: Annotated[TexImgBlock, block_of(TexImgBlock)] = field(default_factory=TexImgBlock)


def _index_bytes(scope: Scope) -> int:
    return 4 * -(-scope["width"] * scope["height"] * scope["depth"] // 32)


class CiImg(Extensible):
    TAG = 0x00200100
    name: U32 = NONE
    width: U32 = 0
    height: U32 = 0
    depth: U32 = 8
    reserved: Annotated[tuple[int, ...], Number(">I", 12)] = (0,) * 12
    ext_sizes: ClassVar[ExtSizes]
    indices: Annotated[bytes, Blob(_index_bytes)] = b""
    """From the bottom left, the high nibble first, filled up to a whole word."""


class ColorPalette(Extensible):
    TAG = 0x00210100
    name: U32 = NONE
    color_num: ClassVar[Num]
    color_type: U32 = 0
    reserved: Annotated[tuple[int, ...], Number(">I", 13)] = (0,) * 13
    ext_sizes: ClassVar[ExtSizes]
    colors: Annotated[Table, _COLORS] = field(default_factory=_COLORS.empty)
