"""Turning the game's tables on their side, since numpy is several times faster along a row than down a field."""

from collections.abc import Sequence

import numpy as np

from oldbones.binary import Table
from oldbones.scene.arrays import Floats
from oldbones.scene.mesh import BLOCK


def word_rows(tables: Sequence[Table], spare_rows: int = 0) -> Floats:
    """Return (words + spare rows, records) float32 for tables of one kind of record, whose fields are all words."""
    width = tables[0].itemsize // 4
    rows, count = np.empty((width + spare_rows, sum(map(len, tables))), np.float32), 0
    for words in (table.view("<f4").reshape(-1, width) for table in tables):
        for block in (words[start : start + BLOCK] for start in range(0, len(words), BLOCK)):
            rows[:width, count : count + len(block)] = block.T
            count += len(block)
    return rows
