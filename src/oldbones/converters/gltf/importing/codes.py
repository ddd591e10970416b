"""Diagnostics of turning a glTF into a scene."""

from oldbones.diagnostics import Code

WEIGHTS_REPAIRED = Code(
    "WEIGHTS_REPAIRED", "warning", "A glTF vertex has no skin weight, or weights that are far from adding up to 1."
)
NORMALS_COMPUTED = Code("NORMALS_COMPUTED", "note", "A glTF gives no usable normals, so those of the faces are taken.")
UVS_MISSING = Code("UVS_MISSING", "warning", "A textured glTF mesh has no texture coordinates, so it shows one texel.")
CLIP_SHIFTED = Code("CLIP_SHIFTED", "warning", "A glTF clip has keys before time 0, so all of it is moved later.")
SPLINES_BAKED = Code("SPLINES_BAKED", "note", "CUBICSPLINE curves became linear keys that follow them closely.")
FINISH_IGNORED = Code("FINISH_IGNORED", "note", "How metallic or smooth a glTF material is has no place in the output.")
