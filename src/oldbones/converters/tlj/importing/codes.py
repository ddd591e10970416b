"""Diagnostics of reading a character of The Longest Journey."""

from oldbones.diagnostics import Code

TRACK_MISSING = Code("TRACK_MISSING", "error", "A clip that was asked for has no track for some joint of the model.")

NO_CLIPS = Code("NO_CLIPS", "warning", "A CIR has no joint transforms, and no ANI was found to supply them.")
PARTS_UNPLACED = Code("PARTS_UNPLACED", "warning", "With no clip, some parts share too few vertices to be placed.")
COMPANION_GUESSED = Code("COMPANION_GUESSED", "warning", "A clip or texture set may belong to another character.")
COMPANION_SKIPPED = Code(
    "COMPANION_SKIPPED", "warning", "A file that may belong to the model is damaged or does not fit."
)
SURPLUS_TRACKS = Code("SURPLUS_TRACKS", "warning", "A clip has tracks for more joints than the model has.")
EMPTY_TRACK = Code("EMPTY_TRACK", "warning", "A track has no keys, so its joint stays at rest.")
KEYS_OUT_OF_ORDER = Code("KEYS_OUT_OF_ORDER", "warning", "A key is earlier than the one before it.")
JOINT_UNREACHABLE = Code(
    "JOINT_UNREACHABLE", "warning", "A joint does not hang from joint 0, so the game never poses it."
)
NORMALS_REBUILT = Code(
    "NORMALS_REBUILT", "warning", "Normals that were zero or NaN were worked out from the triangles."
)
BYTES_UNREAD = Code("BYTES_UNREAD", "warning", "A CIR goes on after its last field, so a count may be too small.")
WINDING_REVERSED = Code("WINDING_REVERSED", "warning", "Most triangles faced against their normals, and were turned.")
PALETTE_TOO_SHORT = Code(
    "PALETTE_TOO_SHORT", "warning", "Some pixels name a colour that the palette lacks. They are black."
)

WEIGHTS_CLAMPED = Code("WEIGHTS_CLAMPED", "loss", "Weights outside 0 to 1 were brought within it.")
ROTATIONS_NORMALISED = Code(
    "ROTATIONS_NORMALISED", "loss", "Rotation keys were not of length 1, which distorts a little."
)

COMPANIONS_CHOSEN = Code("COMPANIONS_CHOSEN", "note", "Which clips and textures were found beside a model.")
KEYS_PAST_END = Code("KEYS_PAST_END", "note", "Keys after a clip's duration, which the game never plays, were cut.")
TABLES_IN_EXTRAS = Code("TABLES_IN_EXTRAS", "note", "A CIR's unexplained tables are kept in glTF's `extras`.")
