"""Diagnostics of `compare` and `pack`."""

from oldbones.diagnostics import Code

NOTHING_TO_COMPARE = Code("NOTHING_TO_COMPARE", "error", "A model has no triangles, so it has no distance to another.")
TOO_FAR_APART = Code("TOO_FAR_APART", "error", "Two models differ by more than `--tolerance`.")
CLIP_UNPAIRED = Code("CLIP_UNPAIRED", "warning", "One model has a clip that the other lacks, so it is not compared.")
CLIP_GUESSED = Code("CLIP_GUESSED", "note", "A model's only clip has no namesake, so the most alike was taken.")

NOT_ONE_TREE = Code("NOT_ONE_TREE", "warning", "The game reads an archive only if it holds exactly one XRC.")
MEMBERS_CHANGED = Code("MEMBERS_CHANGED", "note", "Files were added to an unpacked archive's folder, or removed.")
