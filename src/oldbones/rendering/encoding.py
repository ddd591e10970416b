"""Frames as the bytes of a PNG, a GIF or a WebP."""

import io
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from oldbones.formats.png import encode_png
from oldbones.scene.arrays import Bytes, Flags
from oldbones.scene.pictures import palettised

_PALETTE_SAMPLES = 100_000
_CLEAR = 255  # a GIF's transparent index


class Film(NamedTuple):
    frames: Sequence[Bytes]
    """Each (height, width, 4) sRGB with straight alpha."""
    seconds: float = 0.0
    """That all of them last."""


def png(film: Film) -> bytes:
    frame = film.frames[0]
    return encode_png(frame[..., :3] if frame[..., 3].min() == 255 else frame)


def webp(film: Film) -> bytes:
    from PIL import Image

    first, *others = (Image.fromarray(frame) for frame in film.frames)
    file, delays = io.BytesIO(), _delays_ms(film, 1)
    first.save(file, "WEBP", save_all=True, append_images=others, duration=delays, loop=0, quality=88, method=2)
    return file.getvalue()


def gif(film: Film) -> bytes:
    """All frames share one palette. That is many times faster than one for each, and colours do not flicker."""
    from PIL import Image

    frames = film.frames
    colours, is_opaque = _shared_palette(frames), frames[0][0, 0, 3]
    palette = Image.new("P", (1, 1))
    palette.putpalette(colours.tobytes())
    pictures = []
    for frame in frames:
        indices = np.array(Image.fromarray(frame).convert("RGB").quantize(palette=palette, dither=Image.Dither.NONE))
        indices[is_backdrop(frame, frames[0])] = 0  # Pillow's search is approximate, and this one must be exact
        indices[frame[..., 3] < 128] = _CLEAR
        pictures.append(Image.fromarray(indices))
        pictures[-1].putpalette(colours.tobytes().ljust(768, b"\0"))
    file = io.BytesIO()
    clear = {} if is_opaque else {"transparency": _CLEAR, "disposal": 2}
    delays = _delays_ms(film, 10)
    timing = {"duration": delays, "loop": 0} if len(frames) > 1 else {}
    pictures[0].save(file, "GIF", save_all=True, append_images=pictures[1:], optimize=False, **timing, **clear)
    return file.getvalue()


ENCODERS: dict[str, Callable[[Film], bytes]] = {".png": png, ".gif": gif, ".webp": webp}


def _shared_palette(frames: Sequence[Bytes]) -> Bytes:
    """Return (at most 255, 3): the backdrop's colour, then the best for the pixels that show something else."""
    backdrop = frames[0][0, 0]
    shown = np.concatenate([[backdrop], *(f[~is_backdrop(f, frames[0])] for f in frames[:: 1 + len(frames) // 8])])
    sample = shown[:: 1 + len(shown) // _PALETTE_SAMPLES, :3]
    return np.concatenate([[backdrop[:3]], palettised(np.ascontiguousarray(sample[None]), _CLEAR - 1)[1]])


def is_backdrop(frame: Bytes, first: Bytes) -> Flags:
    """Return which pixels have the colour of the first frame's corner, which the framing leaves empty."""
    return frame.view(np.uint32)[..., 0] == first[0, 0].view(np.uint32)


def _delays_ms(film: Film, step_ms: int) -> list[int]:
    """Share a time among frames in whole steps, so that rounding does not add up."""
    ends = np.rint(np.linspace(0, film.seconds * 1000, len(film.frames) + 1) / step_ms) * step_ms
    return np.diff(ends).clip(20, 65_000).astype(int).tolist()
