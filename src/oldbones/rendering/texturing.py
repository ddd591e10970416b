"""Reading a texture as a graphics card does: wrapped, filtered, and from a smaller copy when it is far away."""

import numpy as np

from oldbones.scene import Image, Texture
from oldbones.scene.appearance import Wrap, to_linear
from oldbones.scene.arrays import Floats, Integers
from oldbones.scene.pictures import resampled

_LINEAR = to_linear(np.arange(256) / 255).astype(np.float32)


class Mipmaps:
    """A picture and its halvings down to one texel, end to end in one array."""

    def __init__(self, image: Image, *, with_alpha: bool) -> None:
        levels = [image.rgba()[..., : 4 if with_alpha else 3]]
        while max(size := levels[-1].shape[:2]) > 1:
            levels.append(resampled(levels[-1], max(size[1] // 2, 1), max(size[0] // 2, 1)))
        self.texels = np.concatenate([level.reshape(-1, level.shape[2]).T for level in levels], 1).copy("C")
        self.heights, self.widths = np.array([level.shape[:2] for level in levels], np.int32).T
        self.starts = np.cumsum([0, *self.heights * self.widths], dtype=np.int32)

    def read(self, texture: Texture, uvs: Floats, footprints: Floats) -> Floats:
        """Return (3 or 4, N) linear colours at (2, N) places, where a pixel covers (N,) shares of the picture."""
        texels_per_pixel = footprints * np.float32(self.starts[1])
        # Each level has a quarter of the texels. Rounding down keeps a slanted surface sharp.
        level = np.minimum(np.log2(np.maximum(texels_per_pixel, 1)) / 2, len(self.widths) - 1).astype(np.intp)
        widths, starts = self.widths.take(level), self.starts.take(level)
        left, right, across = _neighbours(uvs[0], widths, texture.wrap_s, texture.nearest)
        above, below, down = _neighbours(uvs[1], self.heights.take(level), texture.wrap_t, texture.nearest)
        upper, lower = (
            _mix(self._texels(row + left), self._texels(row + right), across)
            for row in (starts + above * widths, starts + below * widths)
        )
        return _mix(upper, lower, down)

    def _texels(self, indices: Integers) -> Floats:
        stored = self.texels.take(indices, 1)
        colours = _LINEAR.take(stored)
        colours[3:] = stored[3:] / np.float32(255)
        return colours


def _neighbours(place: Floats, sizes: Integers, wrap: Wrap, nearest: bool) -> tuple[Integers, Integers, Floats]:
    """Return, along one axis, the texels on both sides of each place, and the share of the second."""
    if wrap == "mirror":
        place = np.abs(place - 2 * np.rint(place / 2))
    place = place - np.floor(place) if wrap == "repeat" else place.clip(0, 1)
    texel = place * sizes.astype(np.float32) - np.float32(0.5)
    whole = np.floor(texel)
    first, share = whole.astype(np.int32), texel - whole
    second, last = first + 1, sizes - 1
    if wrap == "repeat":
        first, second = np.where(first < 0, last, first), np.where(second > last, 0, second)
    return np.maximum(first, 0), np.minimum(second, last), np.rint(share) if nearest else share


def _mix(a: Floats, b: Floats, share: Floats) -> Floats:
    return a + (b - a) * share
