"""Drawing a surface: which triangle each sample sees, and the pixels that result.

Colours are mixed as a browser's canvas mixes them: in sRGB, premultiplied by their opacity.
"""

from collections.abc import Iterator

import numpy as np

from oldbones.rendering.coverage import SAMPLE_X, SAMPLE_Y, SAMPLES, Band, Fragments, fragments
from oldbones.rendering.shading import Surface
from oldbones.scene.arrays import Bytes, Floats, Integers

_BAND_PIXELS = 65_536
_NOTHING = -1
_HALF = 0.501  # for rounding: white is a hair under 1 in float32, and should round as its opacity does

# A set of a pixel's samples is a number with one bit for each.
_MEMBERS = (np.arange(1 << SAMPLES)[:, None] >> np.arange(SAMPLES) & 1).astype(np.float32)
_SHARE = _MEMBERS.mean(1)
_CENTRE_X, _CENTRE_Y = (_MEMBERS @ along / np.maximum(_MEMBERS.sum(1), 1) for along in (SAMPLE_X, SAMPLE_Y))


def draw(surface: Surface, canvas: Bytes) -> None:
    """Paint over a (height, width, 4) canvas of premultiplied sRGB."""
    heights = surface.screen[1].take(surface.corners)
    tops, bottoms = heights.min(0), heights.max(0)
    by_mode = [surface.with_alpha_mode(mode) for mode in ("OPAQUE", "MASK", "BLEND")]
    for band in _bands(surface.screen, canvas):
        inside = (bottoms > band.top) & (tops < band.top + band.height)
        solid, cut_out, blended = (triangles[inside[triangles]] for triangles in by_mode)
        nearest = _nearest(surface, solid, cut_out, band)
        veil = _veil(surface, blended, nearest, band) if len(blended) else None
        pixels, colours = _resolve(surface, nearest, veil, band)
        _paint(canvas, band, pixels, colours)


def _bands(screen: Floats, canvas: Bytes) -> Iterator[Band]:
    """Cut the part of the canvas that holds the model into strips, so that a large picture needs no more memory."""
    size = canvas.shape[1::-1]
    left, top = np.floor(screen[:2].min(1, initial=np.inf).clip(0, size)).astype(int).tolist()
    right, bottom = np.ceil(screen[:2].max(1, initial=0).clip(0, size)).astype(int).tolist()
    if right > left:
        step = _BAND_PIXELS // (right - left)
        yield from (Band(left, row, right - left, min(step, bottom - row)) for row in range(top, bottom, step))


def _nearest(surface: Surface, solid: Integers, cut_out: Integers, band: Band) -> Integers:
    """Return, for each sample, the greatest `_rank` of the fragments that hide what is behind them."""
    nearest = np.full(band.height * SAMPLES * band.width, _NOTHING, np.int64)
    for found in fragments(surface.screen, surface.corners, solid, band):
        np.maximum.at(nearest, found.samples, _rank(found))
    for found, colours in _shaded_in_front(surface, cut_out, nearest, band):
        kept = found.only(colours[3] > 0)
        np.maximum.at(nearest, kept.samples, _rank(kept))
    return nearest


def _rank(found: Fragments) -> Integers:
    """Pack nearness above the triangle's number. Positive floats order as their bits do, so the nearest is greatest."""
    return found.nearness.view(np.int32).astype(np.int64) << 32 | found.triangles


def _shaded_in_front(
    surface: Surface, triangles: Integers, nearest: Integers, band: Band
) -> Iterator[tuple[Fragments, Floats]]:
    for found in fragments(surface.screen, surface.corners, triangles, band):
        seen = found.only(_rank(found) > nearest.take(found.samples))
        if len(seen.samples):
            yield seen, surface.shade(seen.triangles, *band.place(seen.samples))


def _veil(surface: Surface, triangles: Integers, nearest: Integers, band: Band) -> Floats:
    """Return (4, samples): all the blended triangles that lie in front of `nearest`, as one layer.

    Batches come from far to near, and within one each sample's fragments are sorted. A fragment counts by its
    opacity times the product of (1 - opacity) over those before it, which is a running sum of logarithms.
    """
    veil = np.zeros((4, len(nearest)), np.float32)
    far_to_near = triangles[surface.screen[2].take(surface.corners[:, triangles]).sum(0).argsort(kind="stable")]
    for found, colours in _shaded_in_front(surface, far_to_near, nearest, band):
        order = np.lexsort((-_rank(found), found.samples))
        samples, colours = found.samples[order], colours.take(order, 1)
        firsts = np.flatnonzero(np.diff(samples, prepend=-1))
        dimming = np.log(np.maximum(1 - colours[3], 1e-6), dtype=np.float64)
        before = dimming.cumsum() - dimming
        colours[3] *= np.exp(before - before[firsts].repeat(np.diff(firsts, append=len(samples))))
        colours[:3] *= colours[3]
        layer = np.add.reduceat(colours, firsts, 1)
        veil[:, samples[firsts]] = layer + (1 - layer[3]) * veil[:, samples[firsts]]
    return veil


def _resolve(surface: Surface, nearest: Integers, veil: Floats | None, band: Band) -> tuple[Integers, Floats]:
    """Return the P pixels of the band that show anything, and their (4, P) colours.

    A triangle is shaded once in each pixel, in the middle of the samples that see it, and counts by their number.
    """
    triangles = _by_pixel(nearest.astype(np.int32), band)
    shows = triangles != _NOTHING
    pixels = np.flatnonzero((shows if veil is None else shows | (_by_pixel(veil[3], band) > 0)).any(0))
    triangles = triangles.take(pixels, 1)
    alike = sum((triangles == triangles[sample]).view(np.uint8) << np.uint8(sample) for sample in range(SAMPLES))
    earlier = np.array([(1 << sample) - 1 for sample in range(SAMPLES)], np.uint8)[:, None]
    firsts = np.flatnonzero((alike & earlier == 0) & (triangles != _NOTHING))
    owners, groups = firsts % max(len(pixels), 1), np.take(alike, firsts).astype(np.intp)

    row, column = (along.astype(np.float32).take(owners) for along in np.divmod(pixels, band.width))
    x, y = band.left + column + _CENTRE_X.take(groups), band.top + row + _CENTRE_Y.take(groups)
    shaded = surface.shade(triangles.take(firsts).astype(np.intp), x, y)
    shaded[3] = 1
    if veil is None:
        return pixels, _summed(shaded * _SHARE.take(groups), owners, len(pixels))
    veil = np.array([_by_pixel(channel, band).take(pixels, 1) for channel in veil])
    shares = (_MEMBERS[groups].T * (1 - veil[3].take(owners, 1))).mean(0)
    return pixels, veil.mean(1) + _summed(shaded * shares, owners, len(pixels))


def _by_pixel(samples: np.ndarray, band: Band) -> np.ndarray:
    """Return (SAMPLES, pixels) for one value of each sample."""
    return samples.reshape(band.height, SAMPLES, band.width).swapaxes(0, 1).reshape(SAMPLES, -1)


def _summed(colours: Floats, owners: Integers, count: int) -> Floats:
    return np.array([np.bincount(owners, channel, count) for channel in colours], np.float32)


def _paint(canvas: Bytes, band: Band, pixels: Integers, colours: Floats) -> None:
    row, column = np.divmod(pixels, band.width)
    places = ((band.top + row) * canvas.shape[1] + band.left + column) * 4
    flat, behind = canvas.reshape(-1), 1 - colours[3]
    for channel, values in enumerate(colours):
        flat[places + channel] = (values * 255 + behind * flat.take(places + channel) + _HALF).clip(0, 255)
