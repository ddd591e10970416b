"""Diagnostics of retargeting."""

from oldbones.diagnostics import Code

POOR_MATCH = Code("POOR_MATCH", "error", "The model is too unlike the original to be driven by its clips.")
BAD_MAP = Code("BAD_MAP", "error", "A line of the `--map` file cannot be understood.")

DOUBTFUL_MATCH = Code("DOUBTFUL_MATCH", "warning", "The model was retargeted, but the result needs a look.")
MAP_UNUSED = Code("MAP_UNUSED", "warning", "`--map` names a file, but the model has no joints to map.")
JOINTS_UNMATCHED = Code("JOINTS_UNMATCHED", "loss", "Joints with no counterpart were folded into their parents.")

JOINT_MATCHED = Code("JOINT_MATCHED", "note", "Which of the original's joints drives each of the model's.")
JOINTS_IDLE = Code("JOINTS_IDLE", "note", "Joints that move the original's surface move none of the model's.")
MODEL_FITTED = Code("MODEL_FITTED", "note", "How the model was turned, resized and stretched to suit the original.")
WEIGHTS_TRANSFERRED = Code("WEIGHTS_TRANSFERRED", "note", "How much of an unrigged mesh lay on the original's surface.")
EDGE_STRETCH = Code("EDGE_STRETCH", "note", "The most by which the original's clips lengthen an edge of the result.")
