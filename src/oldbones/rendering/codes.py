"""Diagnostics of pictures."""

from oldbones.diagnostics import Code

NOTHING_TO_SEE = Code("NOTHING_TO_SEE", "warning", "The picture is empty: no triangle shows from this side.")
NOT_ANIMATED = Code("NOT_ANIMATED", "note", "The model has no clip that lasts, so the animation has one frame.")
FRAMES_REDUCED = Code("FRAMES_REDUCED", "note", "The clip is too long for the frame rate, so it has fewer frames.")
