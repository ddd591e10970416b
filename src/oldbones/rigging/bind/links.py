"""What blended vertices say about pairs of joints, boiled down to one small matrix a pair.

A vertex stored as p in joint a's space and as q in joint b's is one point if `B[a] p = B[b] q`. The squared gap is
quadratic in x = (p, 1, q, 1), so the sum of `x xᵀ` over a pair's vertices is all that any fit needs.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct

from oldbones.scene import Influences
from oldbones.scene.arrays import Flags, Floats, Integers


class Links(Struct, eq=False):
    """L pairs of joints that share vertices."""

    joints: Integers
    """(L, 2), the lower index first."""
    moments: Floats
    """(L, 8, 8): the sum of `4 w_a w_b x xᵀ`. A gap moves a vertex in proportion to that weight."""

    def __getitem__(self, chosen: Flags) -> "Links":
        return Links(self.joints[chosen], self.moments[chosen])

    @property
    def weights(self) -> Floats:
        return self.moments[:, 3, 3]

    def reach(self) -> float:
        """Return the typical distance of a shared vertex from its joints, against which gaps are small or large."""
        squares = np.einsum("lii->i", self.moments)
        return float(np.sqrt(squares[[0, 1, 2, 4, 5, 6]].sum() / squares[3])) or 1.0

    def gap_maps(self, joint_to_mesh: Floats) -> Floats:
        """Return (L, 3, 8) matrices that take x to the gap `B[a] p - B[b] q`."""
        return np.concatenate([joint_to_mesh[self.joints[:, 0], :3], -joint_to_mesh[self.joints[:, 1], :3]], -1)

    def squared_gaps(self, joint_to_mesh: Floats) -> Floats:
        """Return (L,) weighted sums of squared gaps."""
        gap = self.gap_maps(joint_to_mesh)
        return np.maximum(np.einsum("lij,lij->l", gap @ self.moments, gap), 0)


def find_links(parts: Sequence[Influences]) -> Links:
    sums: dict[tuple[int, int], Floats] = {}
    for part in parts:
        for block in part.blocks():
            for a, b, moment in _block_moments(block):
                if a > b:
                    a, b, moment = b, a, moment[_SWAPPED]
                sums[a, b] = sums[a, b] + moment if (a, b) in sums else moment
    pairs = sorted(sums)
    return Links(np.array(pairs, np.intp).reshape(-1, 2), np.array([sums[pair] for pair in pairs]).reshape(-1, 8, 8))


_SWAPPED = np.ix_(np.roll(np.arange(8), 4), np.roll(np.arange(8), 4))


def _block_moments(block: Influences) -> Iterator[tuple[int, int, Floats]]:
    """Pair each vertex's first joint with each of its others, and sum over the vertices of each pair."""
    if block.joints.shape[1] > 2:
        block = block.heaviest_first()
    for slot in range(1, block.joints.shape[1]):
        weight = 4 * block.weights[:, 0] * block.weights[:, slot]
        pair = (block.joints[:, 0].astype(np.int64) << 32) + block.joints[:, slot]
        rows = np.flatnonzero(weight > 0)
        if not len(rows):
            continue
        rows = rows[np.argsort(pair[rows], kind="stable")]
        positions, pair = np.take(block.positions, rows, axis=0), pair[rows]
        x = np.ones((8, len(rows)))
        x[:3], x[4:7] = positions[:, 0].T, positions[:, slot].T
        x *= np.sqrt(weight[rows])
        starts = [0, *(np.flatnonzero(pair[1:] != pair[:-1]) + 1).tolist()]
        for key, start, end in zip(pair[starts].tolist(), starts, [*starts[1:], len(rows)], strict=True):
            run = x[:, start:end]
            yield key >> 32, key & 0xFFFFFFFF, run @ run.T
