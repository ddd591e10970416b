"""Diagnostics of turning a skin stored per joint into a glTF skin."""

from oldbones.diagnostics import Code

CORRECTIVE_JOINTS = Code(
    "CORRECTIVE_JOINTS", "note", "No bind pose fits some vertices within `--max-error`, so helper joints were added."
)
STRETCHED_JOINTS = Code(
    "STRETCHED_JOINTS", "note", "Joints were bound with a stretch, which a fixed child of each now carries."
)
MANY_INFLUENCES = Code(
    "MANY_INFLUENCES", "warning", "Some vertices need more than four joints. three.js and others read only four."
)
