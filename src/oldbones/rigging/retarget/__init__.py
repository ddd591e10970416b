"""Putting any body on an original's skeleton, so that the original's clips drive it. See docs/retargeting.md.

`rigged`:   `skeleton` -> `twin`, or else `limbs` and `anatomy` -> `match` or `map_file` -> `fit` and `habits`
`unrigged`: `placement` -> `transfer`, over a `membrane` -> `follow` and `gaps`

Both start from a `body`, and end in `dress` and `stretch`.
"""

from oldbones.rigging.retarget.pipeline import retarget
from oldbones.rigging.retarget.poor_match import PoorMatch

__all__ = ["PoorMatch", "retarget"]
