"""How an Obj's surface mixes with what lies behind it. Blending belongs to the Obj, not to the Mat."""

from typing import Literal

from oldbones.formats.niff.graph import TEX_EDGE, XLU_DECAL, XLU_INTER, XLU_SURF, Obj
from oldbones.formats.niff.words import NONE

AlphaMode = Literal["OPAQUE", "MASK", "BLEND"]

_RAW_BITS, _GBI = 0x01, 0x04
_BY_PRIORITY: dict[int, AlphaMode] = {TEX_EDGE: "MASK", XLU_SURF: "BLEND", XLU_INTER: "BLEND", XLU_DECAL: "BLEND"}
_BY_GBI_NUMBER: dict[int, AlphaMode] = {6: "MASK", 1: "BLEND", 5: "BLEND", 3: "BLEND"}
_FIRST_CYCLE_ONLY = (0x11, 0x12, 0x13)  # PASS and the two fogs, which leave the blending to the second word
_CVG_X_ALPHA, _FORCE_BL, _B_INPUT = 1 << 14, 1 << 12, 0b11


def two_cycles(obj: Obj) -> bool:
    return obj.obj_render_cycle_type == 1


def alpha_mode(obj: Obj) -> AlphaMode:
    """The render types are junk unless the priority's top byte asks for them."""
    mode, word = obj.obj_render_pri >> 24, obj.obj_render_type0
    if mode not in (_RAW_BITS, _GBI):
        return _BY_PRIORITY.get(obj.obj_render_pri & 0xF00000, "OPAQUE")  # lower digits rank Objs of one kind
    if obj.obj_render_type1 != NONE and (two_cycles(obj) or (mode == _GBI and word & 0xFF in _FIRST_CYCLE_ONLY)):
        word = obj.obj_render_type1
    if mode == _GBI or word == NONE:
        return _BY_GBI_NUMBER.get(word & 0xFF, "OPAQUE")
    if word & _CVG_X_ALPHA:
        return "MASK"
    return "BLEND" if word & _FORCE_BL and not word & _B_INPUT else "OPAQUE"
