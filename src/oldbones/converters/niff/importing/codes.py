"""Diagnostics of reading a NIFF as a model."""

from oldbones.diagnostics import Code

OTHER_NODE_TREE = Code("OTHER_NODE_TREE", "error", "A NIFF given with `--anim` does not have the model's node tree.")

EXTERNAL_MISSING = Code("EXTERNAL_MISSING", "warning", "A file or record that a NIFF refers to was not found.")
ENTRY_MISSING = Code("ENTRY_MISSING", "warning", "A NIFF lacks a position or a name that it indexes.")
MEANING_GUESSED = Code("MEANING_GUESSED", "warning", "A NIFF holds a value whose meaning no source gives.")

MOTION_BAKED = Code("MOTION_BAKED", "loss", "Curves, constraints or IK became keys, which stray by the figure given.")
LOOK_APPROXIMATED = Code("LOOK_APPROXIMATED", "loss", "A NIFF material does something that glTF's cannot.")

KEPT_IN_EXTRAS = Code("KEPT_IN_EXTRAS", "note", "Records that glTF has no place for were kept in `extras.niff`.")
PLANE_NORMALS = Code("PLANE_NORMALS", "note", "Triangles without a usable normal took that of their own plane.")
ALTERNATIVES = Code("ALTERNATIVES", "note", "A NIFF has other levels of detail or switch cases than those taken.")
