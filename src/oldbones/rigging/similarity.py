"""The turn, even scale and shift that best take one set of points to another."""

import numpy as np

from oldbones.scene.algebra import affine, length, nearest_rotation
from oldbones.scene.arrays import Floats

_PULL = 1e-9  # settles the turn about points that lie along one line


def similarity(points: Floats, wanted: Floats, shares: Floats, guess: Floats, least_spread: float = 0.0) -> Floats:
    """Return a (4, 4) matrix for (n, 3) points, whose (n,) shares sum to 1.

    The (3, 3) `guess` settles what is left free, which is all but the shift if `wanted` spreads too little.
    """
    centre, wanted_centre = shares @ points, shares @ wanted
    points, wanted = points - centre, wanted - wanted_centre
    spread, wanted_spread = shares @ length(points) ** 2, shares @ length(wanted) ** 2
    linear = guess
    if spread > 0 and wanted_spread > least_spread**2:
        covariance = (wanted * shares[:, None]).T @ points / np.sqrt(spread * wanted_spread)
        linear = nearest_rotation(covariance + _PULL * nearest_rotation(guess)) * np.sqrt(wanted_spread / spread)
    return affine(linear, wanted_centre - linear @ centre)
