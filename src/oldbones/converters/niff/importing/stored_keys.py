"""Which of the keys that a record stores are in force. The rest may hold anything."""

import numpy as np

from oldbones.binary import Table
from oldbones.converters.niff.importing.tracks import to_seconds
from oldbones.formats.niff.animation import BILLBOARD_OBJ, CURVES, FULL, KEY, AnimGroup
from oldbones.formats.niff.appearance import Tex
from oldbones.scene.arrays import Floats

HERMITE_CODE = 3
_SCROLL_EACH_FRAME, _SCROLL_KEYED = 0x10, 0x20


def curves_in_force(group: AnimGroup) -> dict[str, Table]:
    """Keys are stored by their counts, and applied by their bits."""
    tables = ((name, getattr(group.block, name)) for bit, name in enumerate(CURVES) if group.block.channels >> bit & 1)
    return {name: keys for name, keys in tables if len(keys)}


def anims_in_force(group: AnimGroup) -> Table:
    if group.block.channels or group.anim_type == BILLBOARD_OBJ:
        return group.anims[:0]
    return group.anims if group.anim_type in (FULL, KEY) else group.anims[:1]


def slopes_in_force(keys: Table) -> Table:
    """Return (K,) whether a key lies at either end of a Hermite span. Other slopes may hold anything."""
    read = np.zeros(len(keys), bool)
    read[:-1] = hermite = keys["interpolation"][:-1] == HERMITE_CODE
    read[1:] |= hermite
    return read


def scroll_seconds(tex: Tex) -> Floats:
    """Return the moments of the offset track's entries. Its keys hold anything unless its keyed bit is set."""
    if not tex.tex_anim & (_SCROLL_EACH_FRAME | _SCROLL_KEYED):
        return np.empty(0)
    frames = np.array(tex.tracks.offset_key) if tex.tex_anim & _SCROLL_KEYED else np.arange(len(tex.tracks.offset_x))
    return to_seconds(frames, 2 if tex.frame_rate == 2 else 1)
