"""The best picture that texture memory holds for some triangles: its window, size and format."""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from oldbones.converters.niff import hardware
from oldbones.converters.niff.hardware import CI4, I8, IA16, RGBA16, RGBA32
from oldbones.scene.appearance import Wrap
from oldbones.scene.arrays import Bytes, Floats, Integers
from oldbones.scene.pictures import palettised, resampled

_SIDES = (256, 128, 64, 32, 16, 8, 4, 2, 1)
_SHORTEST_SIDE = 8
_GREY = 2  # levels by which the channels of a grey may differ
_MOST_PROBED_TRIANGLES = 400
_PROBES = np.array([[1, 1, 1], [4, 1, 1], [1, 4, 1], [1, 1, 4]]) / np.array([[3], [6], [6], [6]])  # barycentric


class Picture(Struct, eq=False):
    pixels: Bytes
    """(height, width, 3), or 4 if the alpha shows."""
    wraps: tuple[Wrap, ...]
    """Across, then down."""
    nearest: bool

    @property
    def size(self) -> Integers:
        return np.array(self.pixels.shape[1::-1])

    def at(self, uvs: Floats) -> Floats:
        """Return (n, channels) colours at (n, 2) places, filtered as the console does."""
        texels = uvs * self.size - 0.5
        first = np.floor(texels).astype(np.intp)
        across, down = (np.rint(texels - first) if self.nearest else texels - first).T[..., None]
        (left, right), (above, below) = (self.wrapped(np.add(first[:, axis], [[0], [1]]), axis) for axis in (0, 1))
        upper, lower = (self.pixels[y, left] * (1 - across) + self.pixels[y, right] * across for y in (above, below))
        return upper * (1 - down) + lower * down

    def continued(self, width: int, height: int) -> "Picture":
        """Return a larger picture, which goes on as this one's wrapping does."""
        columns, rows = self.wrapped(np.arange(width), 0), self.wrapped(np.arange(height), 1)
        return replace(self, pixels=self.pixels[rows[:, None], columns])

    def wrapped(self, texels: Integers, axis: int) -> Integers:
        side, wrap = self.pixels.shape[1 - axis], self.wraps[axis]
        if wrap == "mirror":
            return np.minimum(texels % (2 * side), ~texels % (2 * side))
        return texels % side if wrap == "repeat" else np.clip(texels, 0, side - 1)


class Fitted(Struct, eq=False):
    """A picture for the console, to be read at `(uv - origin) * zoom`."""

    picture: Picture
    tex_type: int
    origin: Floats
    zoom: Floats
    error: float = 0.0
    """The root mean square of each probe's worst channel, in levels of 255."""


def fitted(source: Picture, corners: Floats, cut_out: bool) -> Fitted:
    """Try the formats and sizes on (T, 3, 2) UVs, and keep the one that shows them the truest colours."""
    probes = (_PROBES @ corners[:: 1 + len(corners) // _MOST_PROBED_TRIANGLES]).reshape(-1, 2)
    truth = source.at(probes)
    window, origin, extent = _window(source, corners.reshape(-1, 2))
    # A triangle may start anywhere in a mirrored pair of periods, and must end within the reach of ST.
    longest = hardware.MOST_TEXELS / (np.ptp(corners, axis=1).max(0) / extent + 2)
    candidates = []
    for tex_type, size in _choices(window, longest, cut_out):
        shown = np.where([wrap == "clamp" for wrap in window.wraps], np.minimum(size, window.size), size)
        pixels = _quantised(resampled(window.pixels, *shown.tolist()), tex_type, cut_out)
        picture = replace(window, pixels=pixels).continued(*np.maximum(size, (_narrowest(tex_type), 1)))
        candidate = Fitted(picture, tex_type, origin, shown / picture.size / extent)
        gaps = np.abs(picture.at((probes - origin) * candidate.zoom) - truth).max(1)
        candidate.error = float(np.sqrt(np.mean(gaps**2)))
        candidates.append(candidate)
    return min(candidates, key=lambda candidate: round(candidate.error, 3))


def _window(source: Picture, uvs: Floats) -> tuple[Picture, Floats, Floats]:
    """Cut out what (n, 2) UVs show, along each axis that they do not span. Return it, its origin and its extent."""
    pixels, wraps, origin, extent = source.pixels, list(source.wraps), np.zeros(2), np.ones(2)
    is_small = hardware.texture_bytes(RGBA32, *source.size.tolist()) <= hardware.texture_memory(RGBA32)
    for axis, side in enumerate(source.size.tolist()):
        low, high = int(np.floor(uvs[:, axis].min() * side - 0.5)), int(np.ceil(uvs[:, axis].max() * side + 0.5))
        if high - low < side and not (is_small and hardware.is_power_of_two(side)):
            pixels = pixels.take(source.wrapped(np.arange(low, high), axis), 1 - axis)
            wraps[axis], origin[axis], extent[axis] = "clamp", low / side, (high - low) / side
    height, width = (min(side, _SIDES[0]) for side in pixels.shape[:2])
    return Picture(resampled(pixels, width, height), tuple(wraps), source.nearest), origin, extent


def _choices(window: Picture, longest: Floats, cut_out: bool) -> Iterator[tuple[int, Integers]]:
    """Yield formats, cheapest first, each with the largest sizes that fit. Sides are always powers of two."""
    is_grey = np.ptp(window.pixels[..., :3], axis=-1).max() <= _GREY
    if window.pixels.shape[2] == 3:
        formats = [I8] if is_grey else [CI4, RGBA16, RGBA32]
    else:
        formats = [IA16] if is_grey else [RGBA16, RGBA32] if cut_out else [RGBA32]
    most = [
        next((side for side in _SIDES if side < 2 * whole and side <= limit), 1)
        for whole, limit in zip(window.size, longest, strict=True)
    ]
    for tex_type in formats:
        texels = hardware.texture_memory(tex_type) * 8 // hardware.texel_bits(tex_type)
        widths = {min(most[0], width) for width in _SIDES if width >= _SHORTEST_SIDE}
        tallest = {min(most[1], texels // max(width, _narrowest(tex_type))): width for width in sorted(widths)}
        for height, width in tallest.items():
            if height >= min(_SHORTEST_SIDE, most[1]) and (width >= _narrowest(tex_type) or tex_type == formats[-1]):
                yield tex_type, np.array([width, height])


def _narrowest(tex_type: int) -> int:
    """Return the fewest texels in a row. The console loads 8 bytes at a time."""
    return 64 // hardware.texel_bits(tex_type)


def _quantised(pixels: Bytes, tex_type: int, cut_out: bool) -> Bytes:
    """Return the colours that the console will show, so that Nintendo's converters have nothing to reduce."""
    colours, alpha = pixels[..., :3], pixels[..., 3:]
    if tex_type == CI4:
        indices, palette = palettised(colours, 16)
        colours = palette[indices]
    if tex_type in (CI4, RGBA16):
        colours = np.rint(np.rint(colours * (31 / 255)) * (255 / 31)).astype(np.uint8)
    elif tex_type in (I8, IA16):
        colours = colours[..., [1, 1, 1]]
    return np.concatenate([colours, (alpha > 127) * np.uint8(255) if cut_out else alpha], -1)
