"""Corrective joints, for vertices whose copies no bind pose brings together.

Such a vertex is put where its heaviest joint has it. Each other joint then sees it off by some `offset` in its own
space. An identity child of that joint, with the inverse bind matrix `translate(offset) @ mesh_to_joint`, moves the
vertex exactly as the source does. Vertices with similar offsets share a child, at a cost of `weight * difference`.
"""

import numpy as np

from oldbones.diagnostics import limits
from oldbones.scene.algebra import length
from oldbones.scene.arrays import Floats, Integers


def share_correctives(joints: Integers, offsets: Floats, slack: Floats, file: str) -> tuple[Integers, Integers]:
    """Cover (n, 3) offsets with few corrective joints, each offset to within its own slack.

    Returns (n,) the corrective of each, or -1 where the joint itself will do, and for each corrective the row whose
    offset it takes. The row with the least slack is served first, and brings along all that are near enough.
    """
    assigned, founders = np.full(len(joints), -1), list[int]()
    needy = np.flatnonzero(length(offsets) > slack)
    needy = needy[np.lexsort((slack[needy], joints[needy]))]
    for rows in np.split(needy, np.flatnonzero(np.diff(joints[needy])) + 1):
        while len(rows):
            limits.CORRECTIVES.check(len(founders) + 1, file=file)
            served = length(offsets[rows] - offsets[rows[0]]) <= slack[rows]
            assigned[rows[served]] = len(founders)
            founders.append(rows[0])
            rows = rows[~served]
    return assigned, np.array(founders, np.intp)
