"""Finding the corners that are one vertex."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oldbones.scene.arrays import Integers

_ODD = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)


def weld(attributes: Iterable[NDArray[Any]], count: int) -> tuple[Integers, Integers]:
    """Return the first corner of each vertex, in order, and each corner's vertex.

    Corners are one vertex if they agree in all attributes, which are (count, ...) arrays of 32-bit numbers. They are
    compared by a 64-bit digest, as sorting one column is many times faster than sorting by ten. Among a million
    vertices, the chance that any two share a digest is 3e-8.
    """
    digests = np.zeros(count, np.uint64)
    for attribute in attributes:
        for column in attribute.reshape(count, -1).view(np.uint32).T:
            digests ^= column
            digests *= _ODD
            digests ^= digests >> _HALF
    order = np.argsort(digests)
    digests = digests[order]
    starts = np.flatnonzero(np.append(True, digests[1:] != digests[:-1]))
    first_corner = np.empty(count, np.intp)
    first_corner[order] = np.repeat(np.minimum.reduceat(order, starts), np.diff(starts, append=count))
    is_first = first_corner == np.arange(count)
    return np.flatnonzero(is_first), (np.cumsum(is_first, dtype=np.int32) - 1)[first_corner]
