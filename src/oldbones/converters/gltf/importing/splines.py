"""CUBICSPLINE curves as linear keys."""

from collections.abc import Callable

import numpy as np
from msgspec.structs import replace

from oldbones.converters.gltf.importing.nodes import unit_rotations
from oldbones.scene import Curves
from oldbones.scene.algebra import length, slerp
from oldbones.scene.arrays import Floats, Integers

_MOST_HALVINGS = 12  # ends the search where a quaternion's spline passes through zero, and so jumps


def baked(splines: Curves, tolerances: Floats, rotations: bool, on_growth: Callable[[int], None]) -> Curves:
    """Halve each span between keys until a straight line, or a slerp, stays within its curve's tolerance.

    `splines.values` are (K, 3, width): the slope into each key, its value, and the slope out of it. `tolerances` are
    (C,). `on_growth` is told the number of keys in each round before they are made.

    The gap between a cubic and its chord is a cubic that is zero at both ends. Two probes determine it, and nowhere
    does it pass 1.64 times the larger of those at the thirds.
    """
    curve_of_key, seconds = splines.curve_of_key(), splines.seconds.astype(np.float32)
    found_keys, found_seconds = [np.arange(len(seconds))], [seconds]
    keys = np.flatnonzero(curve_of_key[:-1] == curve_of_key[1:])
    early, late = seconds[keys], seconds[keys + 1]
    for _ in range(_MOST_HALVINGS):
        middle = (early + late) / np.float32(2)
        gaps = _gaps(splines, keys, early, late, rotations)
        split = (1.64 * gaps > tolerances[curve_of_key[keys]]) & (early < middle) & (middle < late)
        if not split.any():
            break
        on_growth(int(split.sum()))
        keys, early, middle, late = keys[split], early[split], middle[split], late[split]
        found_keys.append(keys)
        found_seconds.append(middle)
        keys, early, late = np.tile(keys, 2), np.concatenate([early, middle]), np.concatenate([middle, late])
    keys, seconds = np.concatenate(found_keys), np.concatenate(found_seconds)
    order = np.lexsort((seconds, keys))
    keys, seconds = keys[order], seconds[order]
    values = _hermite(splines, keys, seconds, rotations).astype(np.float32)
    return replace(splines, starts=np.searchsorted(keys, splines.starts), seconds=seconds, values=values)


def _gaps(splines: Curves, keys: Integers, early: Floats, late: Floats, rotations: bool) -> Floats:
    """Return how far each stretch of a spline is from its chord, at the worse of its thirds."""
    shares = np.array([0, 1 / 3, 2 / 3, 1])[:, None]
    start, *inner, end = (_hermite(splines, keys, now, rotations) for now in early + shares * (late - early))
    if not rotations:
        return length(inner - (start + shares[1:3, None] * (end - start))).max(0)
    chord = slerp(start, end, shares[1:3])
    return np.minimum(length(inner - chord), length(inner + chord)).max(0)


def _hermite(splines: Curves, keys: Integers, seconds: Floats, rotations: bool) -> Floats:
    """Return (N, width) values at moments that lie between each of `keys` and the next."""
    following = np.minimum(keys + 1, len(splines.seconds) - 1)
    start = splines.seconds[keys].astype(np.float64)
    span = (splines.seconds[following] - start)[:, None]
    t = (seconds - start)[:, None] / np.where(span > 0, span, 1)
    before, after = splines.values[keys], splines.values[following]
    slopes = (1 - t) * before[:, 2] - t * after[:, 0]
    rise = after[:, 1].astype(np.float64) - before[:, 1]
    values = before[:, 1] + t * t * (3 - 2 * t) * rise + span * t * (1 - t) * slopes
    return unit_rotations(values) if rotations else values
