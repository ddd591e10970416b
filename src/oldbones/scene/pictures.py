"""Resizing and palettising pictures. Pixels are (height, width, 3 or 4) sRGB bytes, top row first."""

import numpy as np

from oldbones.scene.arrays import Bytes

_SEARCH_BLOCK = 4096  # pixels compared with a palette at a time


def resampled(pixels: Bytes, width: int, height: int) -> Bytes:
    """Return the picture at another size, each new pixel the mean of those it covers, or bilinear when enlarged.

    With four channels, colours are weighted by alpha, so that what is transparent does not tint its neighbours.
    Pass three if the alpha means nothing.
    """
    if pixels.shape[:2] == (height, width):
        return pixels
    from PIL import Image

    shrinks = height <= pixels.shape[0] and width <= pixels.shape[1]
    method = Image.Resampling.BOX if shrinks else Image.Resampling.BILINEAR
    return np.asarray(Image.fromarray(pixels).resize((width, height), method))


def palettised(rgb: Bytes, colours: int = 256) -> tuple[Bytes, Bytes]:
    """Return (height, width) indices and a palette of at most `colours` RGB rows, for a three-channel picture.

    A picture that has no more colours than that is kept exactly. Nothing is dithered: texels are seen magnified.
    """
    from PIL import Image

    picture = Image.fromarray(rgb)
    if counted := picture.getcolors(colours):
        palette = np.array(sorted(colour for _, colour in counted), np.uint8)
        return np.searchsorted(_packed(palette), _packed(rgb)).astype(np.uint8), palette
    reduced = picture.quantize(colours, Image.Quantize.MEDIANCUT, dither=Image.Dither.NONE)
    indices = np.asarray(reduced)
    return indices, np.array(reduced.getpalette(), np.uint8).reshape(-1, 3)[: int(indices.max()) + 1]


def nearest_indices(rgb: Bytes, palette: Bytes) -> Bytes:
    """Return (...) the closest of a palette's (at most 256, 3) colours to each of (..., 3), as for a mip level."""
    flat, entries = rgb.reshape(-1, 3).astype(np.float32), palette.astype(np.float32)
    half_squares = (entries**2).sum(1) / 2  # |p - e|² / 2 = |e|² / 2 - p·e + a constant
    blocks = np.split(flat, range(_SEARCH_BLOCK, len(flat), _SEARCH_BLOCK))
    found = np.concatenate([(half_squares - block @ entries.T).argmin(1) for block in blocks])
    return found.astype(np.uint8).reshape(rgb.shape[:-1])


def _packed(rgb: Bytes) -> np.ndarray:
    return rgb[..., 0].astype(np.uint32) << 16 | rgb[..., 1].astype(np.uint32) << 8 | rgb[..., 2]
