"""Diagnostics of writing CIR, ANI and TM."""

from oldbones.diagnostics import Code

REST_CLIP_ADDED = Code("REST_CLIP_ADDED", "note", "A CIR has no pose of its own, so one was written as a clip.")
NORMALS_DRIFT = Code(
    "NORMALS_DRIFT", "note", "The game turns one normal by two joints, whose frames the original fixes."
)
STALE_CLIPS = Code(
    "STALE_CLIPS", "warning", "The folder has other clips named after this model, which will load with it."
)
BEYOND_ENGINE = Code("BEYOND_ENGINE", "warning", "The original has something that the game refuses, and it was kept.")
TM_PALETTE = Code("TM_PALETTE", "loss", "A texture was cut to 256 colours.")
TM_SHRUNK = Code("TM_SHRUNK", "loss", "A texture, with the repeats that its UVs need, was too large and was shrunk.")
TM_REDRAWN = Code(
    "TM_REDRAWN", "note", "A texture was tiled or padded, or made from vertex colours, and the UVs changed."
)
