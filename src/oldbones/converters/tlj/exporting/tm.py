"""Pictures as a TM texture set: each under a palette of its own, with its mip levels."""

from collections.abc import Mapping

import numpy as np

from oldbones.converters.tlj.exporting.codes import TM_PALETTE, TM_SHRUNK
from oldbones.diagnostics import Report
from oldbones.formats.tlj import biff
from oldbones.scene.arrays import Bytes
from oldbones.scene.pictures import nearest_indices, palettised, resampled

LONGEST_SIDE = 2048
_COLOURS = 256


def texture_set(pictures: Mapping[bytes, Bytes], encoding: str, report: Report) -> biff.Biff:
    return biff.Biff(chunks=[palette_chunk(name, picture, encoding, report) for name, picture in pictures.items()])


def palette_chunk(name: bytes, picture: Bytes, encoding: str, report: Report) -> biff.Chunk:
    """Return a palette with a (height, width, 3) picture as its child, since the engine skips top-level chunks."""
    label = name.decode(encoding, "replace")
    picture = within_limit(label, picture, report)
    indices, palette = palettised(picture, _COLOURS)
    _report_loss(label, picture, np.take(palette, indices, axis=0), report)
    height, width = indices.shape
    levels = [indices.tobytes(), *_smaller_levels(picture, palette)]
    image = biff.Chunk(type=biff.IMAGE, payload=biff.Image(name, 0, width, height, levels))
    full_palette = np.pad(palette, ((0, _COLOURS - len(palette)), (0, 0)))
    return biff.Chunk(type=biff.PALETTE, payload=biff.Palette(full_palette), children=[image])


def within_limit(name: str, picture: Bytes, report: Report, repeats: tuple[float, float] = (1, 1)) -> Bytes:
    """Shrink a picture until it fits the longest side so many times across and down."""
    size = (picture.shape[1], picture.shape[0])
    width, height = (max(min(side, int(LONGEST_SIDE / count)), 1) for side, count in zip(size, repeats, strict=True))
    if (width, height) != size:
        report.add(TM_SHRUNK(f"texture {name!r} was shrunk from {size[0]} x {size[1]} to {width} x {height}"))
    return resampled(picture, width, height)


def _smaller_levels(picture: Bytes, palette: Bytes) -> list[bytes]:
    """Stop before either side reaches 0, where readers disagree on what is stored."""
    levels = []
    while min(picture.shape[:2]) > 1:
        picture = resampled(picture, picture.shape[1] // 2, picture.shape[0] // 2)
        levels.append(nearest_indices(picture, palette).tobytes())
    return levels


def _report_loss(name: str, picture: Bytes, shown: Bytes, report: Report) -> None:
    errors = np.maximum(picture, shown) - np.minimum(picture, shown)
    if errors.any():
        figures = f"off by up to {errors.max()} levels of 255 (mean {errors.mean():.1f})"
        report.add(TM_PALETTE(f"texture {name!r} was cut to {_COLOURS} colours, which are {figures}"))
