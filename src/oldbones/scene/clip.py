"""Animation. All curves of one property lie end to end in one array, so that no work is done per track."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np
from msgspec import Struct, field

from oldbones.scene.algebra import slerp
from oldbones.scene.arrays import Extras, Flags, Floats, Integers

MERGED_SECONDS = 5e-4
"""Keys closer than this become one in Blender, which merges within a hundredth of a frame at 24 frames a second."""


class Curve(NamedTuple):
    """One curve, for building and walking `Curves` where speed does not matter."""

    target: int
    seconds: Floats
    values: Floats
    held: bool = False


class Curves(Struct, eq=False):
    """C curves with K keys in all. Each has a key at least, and holds its first and last keys outside them."""

    targets: Integers
    """(C,) nodes or morph channels, without repeats."""
    starts: Integers
    """(C + 1,): curve c has the keys from `starts[c]` up to `starts[c + 1]`."""
    seconds: Floats
    """(K,), not negative. They rise strictly within a curve, even as float32: see `separate`."""
    values: Floats
    """(K, width). Rotations are unit quaternions."""
    held: Flags
    """(C,) whether a curve steps from key to key. Otherwise it is linear, and rotations slerp the short way."""

    @classmethod
    def pack(cls, curves: Sequence[Curve] = ()) -> "Curves":
        return cls(
            np.array([curve.target for curve in curves], np.intp),
            np.cumsum([0, *(len(curve.seconds) for curve in curves)]),
            np.concatenate([curve.seconds for curve in curves] or [np.empty(0)]),
            np.concatenate([curve.values for curve in curves] or [np.empty((0, 1))]),
            np.array([curve.held for curve in curves], bool),
        )

    @classmethod
    def join(cls, parts: Sequence["Curves"]) -> "Curves":
        """Lay several sets end to end, as when one operation is to serve many clips. Targets may then repeat."""
        parts = [part for part in parts if len(part)]
        if len(parts) < 2:
            return parts[0] if parts else cls.pack()
        offsets = np.cumsum([0, *(len(part.seconds) for part in parts)])
        starts = np.concatenate([*(part.starts[:-1] for part in parts), [0]])
        return cls(
            np.concatenate([part.targets for part in parts]),
            starts + np.repeat(offsets, [*map(len, parts), 1]),
            np.concatenate([part.seconds for part in parts]),
            np.concatenate([part.values for part in parts]),
            np.concatenate([part.held for part in parts]),
        )

    @classmethod
    def constant(cls, targets: Integers, values: Floats) -> "Curves":
        """Give each target one key, at time 0."""
        count = len(targets)
        return cls(targets, np.arange(count + 1), np.zeros(count, values.dtype), values, np.zeros(count, bool))

    def __len__(self) -> int:
        return len(self.targets)

    def __iter__(self) -> Iterator[Curve]:
        for target, start, end, held in zip(self.targets, self.starts, self.starts[1:], self.held, strict=False):
            yield Curve(int(target), self.seconds[start:end], self.values[start:end], bool(held))

    def curve_of_key(self) -> Integers:
        """Return (K,) the curve that each key belongs to."""
        return np.repeat(np.arange(len(self)), np.diff(self.starts))

    def sample(self, seconds: Floats, rest: Floats) -> Floats:
        """Return (moments, targets, width) values: the curves' own, and `rest` (targets, width) where there is none."""
        result = rest.astype(np.float64)[None].repeat(len(seconds), 0)
        if not len(self):
            return result
        first, last, now = self.starts[:-1], self.starts[1:] - 1, np.asarray(seconds, np.float64)[:, None]
        # Complex numbers sort by real part and then imaginary part, so one search serves every curve.
        following = np.searchsorted(self.curve_of_key() + 1j * self.seconds, np.arange(len(self)) + 1j * now, "right")
        before, after = np.maximum(following - 1, first), np.minimum(following, last)
        span = self.seconds[after] - self.seconds[before]
        fraction = (now - self.seconds[before]) / np.where((span > 0) & ~self.held, span, np.inf)
        a, b = self.values[before].astype(np.float64), self.values[after].astype(np.float64)
        result[:, self.targets] = interpolate(a, b, fraction)
        return result


def interpolate(a: Floats, b: Floats, fraction: Floats) -> Floats:
    """Return the values between two keys. Those of four numbers are rotations."""
    return slerp(a, b, fraction) if a.shape[-1] == 4 else a + (b - a) * fraction[..., None]


def separate(seconds: Floats) -> Floats:
    """Return one curve's ascending, non-negative times as float32, with repeats moved apart by the least step.

    Two keys at one time are a jump, which glTF can only hold as a very short ramp.
    """
    steps = np.arange(len(seconds))
    order = np.abs(seconds).astype(np.float32).view(np.int32)  # positive floats order as their bits do
    return (np.maximum.accumulate(order - steps) + steps).astype(np.int32).view(np.float32)


class MaterialCurve(Struct, eq=False):
    material: int
    field: Literal["colour", "uv_offset", "uv_scale"]
    """Linear RGBA, or two numbers: the texture is read at `uv * uv_scale + uv_offset`."""
    seconds: Floats
    values: Floats
    held: bool = False


class Clip(Struct, eq=False):
    """A named motion. Whatever it has no curve for stays at rest."""

    name: str
    duration: float
    """In seconds. No key is later."""
    translations: Curves = field(default_factory=Curves.pack)
    rotations: Curves = field(default_factory=Curves.pack)
    scales: Curves = field(default_factory=Curves.pack)
    morph_weights: Curves = field(default_factory=Curves.pack)
    materials: list[MaterialCurve] = []
    extras: Extras = {}
