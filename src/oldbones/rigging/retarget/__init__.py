"""Putting any body on an original's skeleton, so that the original's clips drive it. See docs/retargeting.md.

A rigged model:   `skeleton` -> `limbs` and `anatomy` -> `match` (or `map_file`) -> `fit`
An unrigged mesh: `placement` -> `transfer`
Both start as a `body`, and end in `dress` and `stretch`.
"""

from oldbones.rigging.retarget.pipeline import PoorMatch, retarget

__all__ = ["PoorMatch", "retarget"]
