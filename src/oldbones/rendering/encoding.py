"""Frames as the bytes of a PNG, a GIF or a WebP. A frame is (height, width, 4) sRGB with straight alpha."""

import io
from collections.abc import Callable, Sequence

import numpy as np

from oldbones.formats.png import encode_png
from oldbones.scene.arrays import Bytes
from oldbones.scene.pictures import palettised

_PALETTE_SAMPLES = 100_000
_CLEAR = 255  # a GIF's transparent index


def png(frames: Sequence[Bytes], seconds: float) -> bytes:
    return encode_png(frames[0][..., :3] if frames[0][..., 3].min() == 255 else frames[0])


def webp(frames: Sequence[Bytes], seconds: float) -> bytes:
    from PIL import Image

    first, *others = (Image.fromarray(frame) for frame in frames)
    file, delays = io.BytesIO(), _delays_ms(len(frames), seconds, 1)
    first.save(file, "WEBP", save_all=True, append_images=others, duration=delays, loop=0, quality=88, method=2)
    return file.getvalue()


def gif(frames: Sequence[Bytes], seconds: float) -> bytes:
    """All frames share one palette. That is many times faster than one for each, and colours do not flicker."""
    from PIL import Image

    colours, backdrop = _shared_palette(frames), frames[0][0, 0]
    palette = Image.new("P", (1, 1))
    palette.putpalette(colours.tobytes())
    pictures = []
    for frame in frames:
        indices = np.array(Image.fromarray(frame).convert("RGB").quantize(palette=palette, dither=Image.Dither.NONE))
        indices[_same_colour(frame, backdrop)] = 0  # Pillow's search is approximate, and this one must be exact
        indices[frame[..., 3] < 128] = _CLEAR
        pictures.append(Image.fromarray(indices))
        pictures[-1].putpalette(colours.tobytes().ljust(768, b"\0"))
    file = io.BytesIO()
    clear = {} if backdrop[3] else {"transparency": _CLEAR, "disposal": 2}
    delays = _delays_ms(len(frames), seconds, 10)
    timing = {"duration": delays, "loop": 0} if len(frames) > 1 else {}
    pictures[0].save(file, "GIF", save_all=True, append_images=pictures[1:], optimize=False, **timing, **clear)
    return file.getvalue()


ENCODERS: dict[str, Callable[[Sequence[Bytes], float], bytes]] = {".png": png, ".gif": gif, ".webp": webp}
"""By extension. Each takes the frames, and the time that they last together."""


def _shared_palette(frames: Sequence[Bytes]) -> Bytes:
    """Return (at most 255, 3): the backdrop's colour, then the best for the pixels that show something else."""
    backdrop = frames[0][0, 0]
    shown = np.concatenate([[backdrop], *(f[~_same_colour(f, backdrop)] for f in frames[:: 1 + len(frames) // 8])])
    sample = shown[:: 1 + len(shown) // _PALETTE_SAMPLES, :3]
    return np.concatenate([[backdrop[:3]], palettised(np.ascontiguousarray(sample[None]), _CLEAR - 1)[1]])


def _same_colour(frame: Bytes, colour: Bytes) -> np.ndarray:
    return frame.view(np.uint32)[..., 0] == colour.view(np.uint32)


def _delays_ms(count: int, seconds: float, step_ms: int) -> list[int]:
    """Share a time among frames in whole steps, so that rounding does not add up."""
    ends = np.rint(np.linspace(0, seconds * 1000, count + 1) / step_ms) * step_ms
    return np.diff(ends).clip(20, 65_000).astype(int).tolist()
