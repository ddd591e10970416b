"""Which samples of the picture each triangle covers.

A pixel has four samples on a rotated grid, as on a graphics card. Each has a height of its own, so the samples form
rows a quarter of a pixel apart, and a triangle is a run of samples in each row that it crosses. Triangles are
expanded to runs and runs to samples in batches of a fixed size, so memory is the same for any triangles.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from oldbones.scene.arrays import Floats, Integers

SAMPLES = 4
SAMPLE_X = np.array([0.625, 0.125, 0.875, 0.375], np.float32)
SAMPLE_Y = np.array([0.125, 0.375, 0.625, 0.875], np.float32)

_TRIANGLE_BATCH = 16_384
_RUN_BATCH = 16_384
_FRAGMENT_BATCH = 65_536


class Band(NamedTuple):
    """A rectangle of pixels. Its samples are numbered as an array of (height, SAMPLES, width)."""

    left: int
    top: int
    width: int
    height: int

    def place(self, samples: Integers) -> tuple[Floats, Floats]:
        """Return where samples lie in the whole picture."""
        row, column = np.divmod(samples, self.width)
        x, y = self.left + column + SAMPLE_X[row % SAMPLES], self.top + (row + 0.5) / SAMPLES
        return x.astype(np.float32), y.astype(np.float32)


class Fragments(NamedTuple):
    """Pairs of a triangle and a sample that it covers."""

    triangles: Integers
    samples: Integers
    nearness: Floats

    def only(self, chosen: np.ndarray) -> "Fragments":
        return Fragments(self.triangles[chosen], self.samples[chosen], self.nearness[chosen])


def fragments(screen: Floats, corners: Integers, chosen: Integers, band: Band) -> Iterator[Fragments]:
    """Yield what the `chosen` of (3, T) triangles cover, in their order. `screen` is from `Camera.project`."""
    for start in range(0, len(chosen), _TRIANGLE_BATCH):
        triangles = chosen[start : start + _TRIANGLE_BATCH]
        first_rows, row_counts, shapes = _outlines(screen, corners.take(triangles, 1), band)
        for batch in _batches(row_counts, _RUN_BATCH):
            counts = row_counts[batch]
            rows = _count_from(first_rows[batch], counts)
            yield from _fill(triangles[batch].repeat(counts), rows, shapes[:, batch].repeat(counts, 1), band)


def _outlines(screen: Floats, corners: Integers, band: Band) -> tuple[Integers, Integers, Floats]:
    """Return each triangle's first row, its number of rows, and the ten numbers that `_fill` unpacks.

    An edge is always followed downwards from its upper end, so two triangles that share it agree on it to the bit.
    """
    downwards = np.take_along_axis(corners, screen[1].take(corners).argsort(0), 0)
    x, y, nearness = screen.take(downwards, 1)
    x, y = x - np.float32(band.left), (y - np.float32(band.top)) * np.float32(SAMPLES) - np.float32(0.5)
    first, end = np.ceil(y[::2].clip(0, band.height * SAMPLES)).astype(np.intp)
    (x1, x2), (y1, y2), (n1, n2) = x[1:] - x[0], y[1:] - y[0], nearness[1:] - nearness[0]
    slopes = _ratio(x2, y2), _ratio(x1, y1), _ratio(x[2] - x[1], y[2] - y[1])
    area = x1 * y2 - x2 * y1
    nearness_per_x, nearness_down_long_edge = _ratio(n1 * y2 - n2 * y1, area), _ratio(n2, y2)
    shapes = np.array([x[0], y[0], x[1], y[1], *slopes, nearness[0], nearness_per_x, nearness_down_long_edge])
    return first, end - first, shapes


def _fill(triangles: Integers, rows: Integers, shapes: Floats, band: Band) -> Iterator[Fragments]:
    """Yield the samples of runs, each given by its triangle, its row and that triangle's shape."""
    top_x, top_y, middle_x, middle_y, long_slope, upper_slope, lower_slope, top_nearness, per_x, per_row = shapes
    y, shift = rows.astype(np.float32), SAMPLE_X.take(rows & (SAMPLES - 1))
    down = y - top_y
    long_x = top_x + down * long_slope - shift
    short_x = np.where(y < middle_y, top_x + down * upper_slope, middle_x + (y - middle_y) * lower_slope) - shift
    left = np.ceil(np.minimum(long_x, short_x).clip(0, band.width))
    lengths = (np.ceil(np.maximum(long_x, short_x).clip(0, band.width)) - left).astype(np.intp)
    left_nearness = top_nearness + down * per_row + (left - long_x) * per_x
    first_samples = rows * band.width + left.astype(np.intp)
    for batch in _batches(lengths, _FRAGMENT_BATCH):
        counts = lengths[batch]
        runs = np.arange(batch.start, batch.stop).repeat(counts)
        steps = np.arange(len(runs)) - (counts.cumsum() - counts).take(runs - batch.start)
        nearness = left_nearness.take(runs) + steps.astype(np.float32) * per_x.take(runs)
        yield Fragments(triangles.take(runs), first_samples.take(runs) + steps, nearness)


def _count_from(firsts: Integers, counts: Integers) -> Integers:
    """Return first, first + 1, ... for each pair, end to end."""
    return np.arange(counts.sum()) + (firsts - counts.cumsum() + counts).repeat(counts)


def _batches(counts: Integers, size: int) -> list[slice]:
    """Cut a list into stretches whose counts sum to about `size`."""
    ends = counts.cumsum()
    cuts = [0, *np.searchsorted(ends, np.arange(size, ends[-1], size)).tolist(), len(counts)]
    return [slice(start, stop) for start, stop in pairwise(cuts) if counts[start:stop].any()]


def _ratio(above: Floats, below: Floats) -> Floats:
    """Divide, with 0 for a level edge or a flat triangle, which cover nothing."""
    return np.divide(above, below, out=np.zeros_like(above), where=np.abs(below) > 1e-12)
