"""The images of TM texture sets."""

from collections.abc import Iterable

import numpy as np

from oldbones.binary import Locator, decoded
from oldbones.converters.tlj.importing.codes import PALETTE_TOO_SHORT
from oldbones.diagnostics import Report, limits
from oldbones.diagnostics.codes import BAD_VALUE, LIMIT_EXCEEDED
from oldbones.files import Source
from oldbones.formats.tlj import biff
from oldbones.scene import Image


def texture_key(name: bytes) -> bytes:
    """Return the form in which the engine compares texture names: up to any NUL, ignoring ASCII case."""
    return name.partition(b"\0")[0].lower()


class TextureSets:
    """Images by `texture_key`, from one or more TM files. The first of a name wins."""

    def __init__(self, sources: Iterable[Source] = ()) -> None:
        self.entries: dict[bytes, tuple[biff.Image, biff.Palette | None, str, Source]] = {}
        for source in sources:
            latest = None
            for path, chunk, parent in biff.read_biff(source).walk():
                if isinstance(chunk.payload, biff.Palette):
                    latest = chunk.payload
                elif isinstance(image := chunk.payload, biff.Image) and image.levels and image.levels[0]:
                    palette = parent.payload if parent and isinstance(parent.payload, biff.Palette) else latest
                    self.entries.setdefault(texture_key(image.name), (image, palette, f"{path}/payload", source))

    def __contains__(self, name: bytes) -> bool:
        return texture_key(name) in self.entries

    def image(self, name: bytes, encoding: str, report: Report) -> Image:
        """Return the full-size level of an image that the sets hold."""
        image, stored, path, source = self.entries[texture_key(name)]
        where, side = Locator(source, biff.Biff), max(image.width, image.height)
        if side > limits.PICTURE_SIDE.most:
            raise where.error(LIMIT_EXCEEDED, limits.PICTURE_SIDE.excess(side), f"{path}/width")
        if stored is None:
            raise where.error(BAD_VALUE, "this image has no palette before it", path)
        pixels = np.frombuffer(image.levels[0], np.uint8).reshape(-1, max(image.width, 1))
        colours = stored.colours[:256]
        palette = np.zeros((max(len(colours), int(pixels.max()) + 1), 4), np.uint8)
        palette[: len(colours), :3], palette[:, 3] = colours & 0xFF, 255
        if len(palette) > len(colours):
            message = f"colour {len(palette) - 1} is used, but the palette has {len(colours)}"
            report.add(where.blame(PALETTE_TOO_SHORT, message, path))
        return Image(decoded(image.name, encoding), pixels, palette)
