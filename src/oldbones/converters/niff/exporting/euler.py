"""Rotations as NIFF's angles (x, y, z), which stand for Rz Ry Rx and are interpolated as plain numbers."""

import numpy as np

from oldbones.scene.algebra import conjugate, dot, length, multiply, rotation_matrix, slerp, unit
from oldbones.scene.arrays import Floats

_LOCKED = 1e-5  # cos y below which x is rounding noise
_PIVOTS = 24
_TILTS = (0.2, 0.07)  # radians; the first pivots lie about 0.5 apart


def angles_of(rotations: Floats) -> Floats:
    """Return (frames, n, 3) angles for (frames, n, 4) quaternions, each triple as near the one before as it can be.

    In gimbal lock only x - z or x + z counts, so x keeps its last value, and z is what remains once Rx is undone.
    """
    r = rotation_matrix(rotations)
    cos_y = np.hypot(r[..., 2, 1], r[..., 2, 2])
    frames = np.arange(len(r))[:, None]
    free = cos_y > _LOCKED
    last_free = np.maximum.accumulate(np.where(free, frames, free.argmax(0)), 0)
    x = np.take_along_axis(np.arctan2(r[..., 2, 1], r[..., 2, 2]) * free, last_free, 0)
    sin, cos = np.sin(x), np.cos(x)
    z = np.arctan2(sin * r[..., 0, 2] - cos * r[..., 0, 1], cos * r[..., 1, 1] - sin * r[..., 1, 2])
    angles = np.stack([x, np.arctan2(-r[..., 2, 0], cos_y), z], -1)

    # Every rotation has a twin triple. Swapping both of two frames keeps their distance, so swaps simply add up.
    twins = np.pi + angles * (1, -1, 1)
    swaps = length(_wrapped(twins[1:] - angles[:-1])) < length(_wrapped(angles[1:] - angles[:-1]))
    angles[1:] = np.where(np.cumsum(swaps, 0)[..., None] % 2, twins[1:], angles[1:])
    angles[1:] = angles[0] + np.cumsum(_wrapped(np.diff(angles, axis=0)), 0)
    return angles


def _wrapped(angles: Floats) -> Floats:
    return angles - 2 * np.pi * np.rint(angles / (2 * np.pi))


def rotations_of(angles: Floats) -> Floats:
    """Undo `angles_of`."""
    (sx, sy, sz), (cx, cy, cz) = np.moveaxis(np.sin(angles / 2), -1, 0), np.moveaxis(np.cos(angles / 2), -1, 0)
    x, y = sx * cy * cz - cx * sy * sz, cx * sy * cz + sx * cy * sz
    return np.stack([x, y, cx * cy * sz - sx * sy * cz, cx * cy * cz + sx * sy * sz], -1)


def stray_radians(rotations: Floats) -> Floats:
    """Return (n,) how far the blend of angles strays from the short way, midway between (frames, n, 4) rotations."""
    angles = angles_of(rotations)
    found = rotations_of((angles[1:] + angles[:-1]) / 2)
    wanted = slerp(rotations[:-1], rotations[1:], np.array(0.5))
    return 2 * length(found - wanted * np.sign(dot(found, wanted))[..., None]).max(0, initial=0)


def best_pivots(rotations: Floats) -> tuple[Floats, Floats]:
    """Return (n, 4) fixed turns A for which A⁻¹ r strays least, and (n,) by how much.

    Angles lock where r takes X to the Z axis, and follow a turn about Z exactly. Under a parent turned by A, that
    axis is A's Z instead: so try axes spread over a hemisphere, then ever nearer ones around the best.
    The turn from Z to a unit vector v is (Z × v, 1 + Z · v), normalised.
    """
    height = 1 - np.arange(_PIVOTS) / (_PIVOTS - 1)
    around, radius = np.arange(_PIVOTS) * np.pi * (3 - 5**0.5), np.sqrt(1 - height**2)
    spread = unit(np.stack([-radius * np.sin(around), radius * np.cos(around), 0 * height, 1 + height], -1))
    best, strays = _least_straying(spread[:, None].repeat(rotations.shape[1], 1), rotations)
    for tilt in _TILTS:
        nudges = unit(np.array([[x * tilt / 2, y * tilt / 2, 0, 1] for x in (0, -1, 1) for y in (0, -1, 1)]))
        best, strays = _least_straying(multiply(best, nudges[:, None]), rotations)
    return best, strays


def _least_straying(pivots: Floats, rotations: Floats) -> tuple[Floats, Floats]:
    """Choose for each of n nodes among its (choices, n, 4) pivots."""
    strays = np.array([stray_radians(multiply(conjugate(pivot), rotations)) for pivot in pivots])
    return pivots[strays.argmin(0), np.arange(pivots.shape[1])], strays.min(0)
