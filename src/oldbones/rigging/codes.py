"""Diagnostics of putting a model on a smaller skeleton, or on another model's."""

from oldbones.diagnostics import Code

JOINTS_DROPPED = Code("JOINTS_DROPPED", "loss", "There were too many joints, so some that have no vertices went.")
JOINTS_MERGED = Code("JOINTS_MERGED", "loss", "There were too many joints, so some were merged into those above them.")

WRONG_SKELETON = Code("WRONG_SKELETON", "error", "The model's skeleton is not that of the `--like` original.")
EDITOR_UNDONE = Code("EDITOR_UNDONE", "note", "Something that an editor did on import or export was undone.")
JOINT_MOVED = Code("JOINT_MOVED", "warning", "A joint is not where the original has it. The original's place counts.")
JOINT_UNKNOWN = Code("JOINT_UNKNOWN", "warning", "The original lacks a joint, so its vertices follow one above it.")
SKELETON_REPEATED = Code("SKELETON_REPEATED", "warning", "The model has several copies of the original's skeleton.")
UNWEIGHTED = Code("UNWEIGHTED", "warning", "Some vertices were tied to no joint, so they follow the root.")
