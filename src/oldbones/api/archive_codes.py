"""Diagnostics of packing."""

from oldbones.diagnostics import Code

NOT_ONE_TREE = Code("NOT_ONE_TREE", "warning", "The game reads an archive only if it holds exactly one XRC.")
MEMBERS_CHANGED = Code("MEMBERS_CHANGED", "note", "Files were added to an unpacked archive's folder, or removed.")
