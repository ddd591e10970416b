"""One animated value of a NIFF, and its value at any moment."""

import numpy as np
from msgspec import Struct

from oldbones.scene.algebra import slerp
from oldbones.scene.arrays import Floats, Integers
from oldbones.scene.clip import separate

HOLD, LINEAR, HERMITE, SLERP = range(4)
CONSOLE_RATE = 60
"""Frames a second. A `frame_rate` divides it."""
LOWEST_PLAIN_RATE = 10
"""From here up, a `frame_rate` can only have been meant as frames a second."""


def to_seconds(frames: Floats | Integers, frame_rate: int = 1) -> Floats:
    """Each is one division of whole numbers, so that equal moments of different rates are equal floats."""
    frames = np.asarray(frames, np.float64)
    return frames / frame_rate if frame_rate >= LOWEST_PLAIN_RATE else frames * max(frame_rate, 1) / CONSOLE_RATE


def frame_seconds(frame_rate: int) -> float:
    return float(to_seconds(np.array(1), frame_rate))


def kept_apart(seconds: Floats) -> Floats:
    """Make two keys on one frame a jump that glTF can hold."""
    return seconds if np.diff(seconds).all() else separate(seconds).astype(np.float64)


class Track(Struct, eq=False, frozen=True):
    """K keys of W numbers. It holds before the first and after the last."""

    seconds: Floats
    """(K,), never falling."""
    values: Floats
    """(K, W)."""
    modes: Integers
    """(K - 1,) how each key leads to the next."""
    slopes: Floats | None = None
    """(K, W) per second, if any mode is HERMITE."""

    @classmethod
    def constant(cls, *value: float) -> "Track":
        return cls(np.zeros(1), np.array([value], np.float64), np.zeros(0, np.intp))

    @property
    def moves(self) -> bool:
        return len(self.seconds) > 1

    @property
    def steps(self) -> bool:
        """Whether it changes only by jumps, or not at all."""
        return not self.modes.any()

    def settled(self, tolerance: float = 0.0) -> "Track":
        """Reduce a track that never changes to one key, so that it has no say in the clip's length."""
        if not self.moves or (self.slopes is not None and self.slopes.any()):
            return self
        return self if np.abs(self.values - self.values[0]).max() > tolerance else Track.constant(*self.values[0])

    def jumps(self) -> Floats:
        """Return the moments at which the value changes all at once."""
        sudden = (self.modes == HOLD) | (self.seconds[1:] == self.seconds[:-1])
        return self.seconds[1:][sudden & (self.values[1:] != self.values[:-1]).any(1)] if sudden.any() else np.empty(0)

    def sample(self, seconds: Floats) -> Floats:
        """Return (moments, W) values, or (1, W) for a constant."""
        if not self.moves:
            return self.values
        following = np.searchsorted(self.seconds, seconds, "right")
        before, after = np.maximum(following - 1, 0), np.minimum(following, len(self.seconds) - 1)
        modes, start = self.modes.take(before, mode="clip"), self.seconds[before]
        span = self.seconds[after] - start
        tau = ((seconds - start) / np.where((span > 0) & (modes != HOLD), span, np.inf))[:, None]
        first, second = self.values.take(before, 0), self.values.take(after, 0)
        if self.modes[0] == SLERP:
            return slerp(first, second, tau[:, 0])
        rise = second - first
        if self.slopes is None:
            return first + tau * rise
        # The Hermite cubic is the straight line plus a bulge, which the slopes' excess over that line sets.
        leaving, arriving = (self.slopes.take(keys, 0) * span[:, None] - rise for keys in (before, after))
        bulge = tau * (1 - tau) * ((1 - tau) * leaving - tau * arriving)
        return first + tau * rise + bulge * (modes == HERMITE)[:, None]
