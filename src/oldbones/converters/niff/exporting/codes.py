"""Diagnostics of writing NIFF."""

from oldbones.diagnostics import Code

SKIN_NEEDS_2_0 = Code("SKIN_NEEDS_2_0", "error", "NIFF 1.0 has no skins, and the model bends.")
CLIPS_LEFT_OUT = Code("CLIPS_LEFT_OUT", "loss", "A NIFF holds one clip, and `--clip` did not say which.")
TEXTURE_REDUCED = Code("TEXTURE_REDUCED", "loss", "A texture lost detail to fit the N64's texture memory.")
LIGHTING_DROPPED = Code("LIGHTING_DROPPED", "loss", "An N64 vertex has a normal or a colour, so colours were kept.")
JUMPS_RAMPED = Code("JUMPS_RAMPED", "loss", "Nintendo's converters play every key as linear, so a jump takes a frame.")
MORPHS_BAKED = Code("MORPHS_BAKED", "loss", "A NIFF skin cannot morph, so the part that does became shape animation.")
LIGHT_WEIGHTS = Code("LIGHT_WEIGHTS", "note", "A skin has weights under 1%, which niff2nvf drops.")
OBJS_ADDED = Code(
    "OBJS_ADDED", "note", "Objs that change no pose were added, so that angles blend well between frames."
)
N64_COMMAND = Code("N64_COMMAND", "note", "How to run Nintendo's converter on the output, and what it will cost.")
