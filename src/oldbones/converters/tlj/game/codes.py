"""Diagnostics about an install, and about mods for it."""

from oldbones.diagnostics import Code

NO_SUCH_CHARACTER = Code("NO_SUCH_CHARACTER", "error", "No character or variant has that name, or several have.")
MOD_SHADOWED = Code("MOD_SHADOWED", "error", "Another mod comes first, so the game would never read this one's file.")

MEMBER_MISSING = Code("MEMBER_MISSING", "warning", "A resource tree names a file that its archive does not hold.")
REFERENCE_BROKEN = Code("REFERENCE_BROKEN", "warning", "A resource refers to one that is missing, or to itself.")
OUTFIT_GUESSED = Code("OUTFIT_GUESSED", "warning", "The game does not say which textures or clips go with a mesh.")
CLIP_UNREADABLE = Code("CLIP_UNREADABLE", "loss", "One of a character's clips is damaged, and was left out.")
CLIPS_OF_OTHER_MESH = Code("CLIPS_OF_OTHER_MESH", "note", "Some of a character's clips are for another skeleton.")
FACE_GONE = Code("FACE_GONE", "warning", "The new model has no `face` material, so its mouth will not move in speech.")
MEMBER_SHARED = Code("MEMBER_SHARED", "warning", "A replaced mesh or clip is also used by another character.")
PALETTE_ONLY = Code("PALETTE_ONLY", "loss", "A `.tm.zip` would spoil another model, so textures keep to 256 colours.")
MOD_BUILT_ON = Code("MOD_BUILT_ON", "note", "Another mod already replaces a file, so this one starts from that.")
MOD_MISPLACED = Code("MOD_MISPLACED", "note", "The mod was written outside the game's `mods` folder.")
