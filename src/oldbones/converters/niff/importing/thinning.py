"""Dropping the keys that add nothing.

A key goes only if its neighbours give it back to the precision of the file's own 32-bit numbers. That needs no
knowledge of the model's size or of what hangs below a node, and errors stay at the level of rounding.
"""

import numpy as np

from oldbones.scene import Curves
from oldbones.scene.algebra import dot, length, slerp
from oldbones.scene.arrays import Flags, Floats, Integers

_ROUNDING = 3e-7  # of a curve's largest value: two or three steps of a float32
_NOTHING = 1e-9
_WIDEST_TURN = 0.5  # the cosine of half of 120°: near 180°, rounding would choose the way round
_CAREFUL_ROUNDS = 12


def rounding(values: Floats) -> Floats:
    """Return (C,) the differences that do not count, for (C, K, W) curves."""
    return _ROUNDING * length(values).max(1) + _NOTHING


def stray(before: Floats, values: Floats, after: Floats, fraction: Floats, *, rotations: bool) -> Floats:
    """Return how far values lie from the blend of two others. For rotations, that is half the angle."""
    if not rotations:
        return length(before + (after - before) * fraction[..., None] - values)
    blend = slerp(before, after, fraction)
    return length(blend * np.copysign(1, dot(blend, values))[..., None] - values)


def thinned(targets: Integers, seconds: Floats, values: Floats, held: Flags, *, rotations: bool = False) -> Curves:
    """Make curves of (C, K, W) values at K shared moments. The first and last keys stay, and so the clip's length."""
    keep = np.ones(values.shape[:2], bool)
    keep[held, 1:-1] = (values[held, 1:-1] != values[held, :-2]).any(2)
    keep[~held] = _keys_in_need(seconds, values[~held], rotations)
    starts = np.concatenate([[0], np.cumsum(keep.sum(1))])
    return Curves(targets, starts, np.broadcast_to(seconds, keep.shape)[keep], values[keep], held)


def _keys_in_need(seconds: Floats, values: Floats, rotations: bool) -> Flags:
    """Keep every corner. Then, as Douglas and Peucker do, split each span that strays at its worst key."""
    keep, allowed = np.ones(values.shape[:2], bool), rounding(values)
    fraction = (seconds[1:-1] - seconds[:-2]) / (seconds[2:] - seconds[:-2])
    keep[:, 1:-1] = (
        stray(values[:, :-2], values[:, 1:-1], values[:, 2:], fraction, rotations=rotations) > allowed[:, None]
    )
    flat_keep, flat_values = keep.reshape(-1), values.reshape(-1, values.shape[2])
    doubtful = np.flatnonzero(~flat_keep)
    for _ in range(_CAREFUL_ROUNDS):
        kept = np.flatnonzero(flat_keep)
        span = np.searchsorted(kept, doubtful)
        before, after = kept[span - 1], kept[span]
        start, now, end = (seconds[keys % len(seconds)] for keys in (before, doubtful, after))
        ends = flat_values[before], flat_values[after]
        errors = stray(ends[0], flat_values[doubtful], ends[1], (now - start) / (end - start), rotations=rotations)
        if rotations:
            errors += (np.abs(dot(*ends)) < _WIDEST_TURN) * np.minimum(now - start, end - now)
        worst = np.zeros(len(kept))
        np.maximum.at(worst, span, errors)
        strays = worst[span] > allowed[doubtful // len(seconds)]
        if not strays.any():
            return keep
        candidates = np.flatnonzero(strays & (errors == worst[span]))
        flat_keep[doubtful[candidates]] = True
        strays[candidates] = False
        doubtful = doubtful[strays]
    flat_keep[doubtful] = True
    return keep
