"""All attribute groups of one kind as one array, so that any corners can be looked up at once."""

from collections.abc import Sequence

import numpy as np

from oldbones.scene.arrays import Floats, Integers

MISSING = -1
"""The row that an index gives when it is NONE or past its group."""


class Pool:
    def __init__(self, groups: Sequence[Floats], fallback: tuple[float, ...]) -> None:
        rows = [group.reshape(-1, len(fallback)) for group in groups]
        self.values = np.concatenate([*rows, [fallback]], dtype=np.float32)
        """(rows, width), with the fallback at `MISSING`."""
        self._sizes = np.array([*map(len, rows), 0], np.intp)  # the last stands for a group that is NONE
        self._starts = np.cumsum(self._sizes) - self._sizes

    def rows(self, groups: Integers, sets: Integers, indices: Integers) -> Integers:
        """Return (n, K) rows for n indices, each within the K groups that (sets, K) `groups` gives its set."""
        starts, sizes = (table.take(groups, mode="clip").take(sets, 0) for table in (self._starts, self._sizes))
        return np.where(indices[:, None] < sizes, starts + indices[:, None], MISSING)

    def take(self, groups: Integers, sets: Integers, indices: Integers) -> Floats:
        """Return the (n, K, width) values of those rows."""
        return self.values.take(self.rows(groups, sets, indices), 0)

    def take_first(self, groups: Integers, sets: Integers, indices: Integers) -> Floats:
        """Return (n, width) values, each from the first of its K groups that has the entry."""
        rows = self.rows(groups, sets, indices)
        return self.values.take(rows[np.arange(len(rows)), (rows != MISSING).argmax(1)], 0)
