"""An XMG's pixels. All blocks of one mode are decoded together, whatever runs they are in."""

import numpy as np

from oldbones.binary import Locator
from oldbones.diagnostics import limits
from oldbones.diagnostics.codes import BAD_VALUE
from oldbones.files import Source
from oldbones.formats.tlj.xmg import BLOCK_BYTES, RGB, YCRCB, Xmg, read_xmg
from oldbones.scene.arrays import Bytes

# Red, green and blue for a unit of Cr and of Cb. These are JPEG's factors, which are reported to match the original
# game. ScummVM's are 5% weaker.
_CHROMA_TO_RGB = np.array([[1.402, -0.714136, 0], [0, -0.344136, 1.772]], np.float32)


def xmg_pixels(source: Source) -> Bytes:
    """Return (height, width, 4) RGBA. What is transparent is black, so that it also reads right as premultiplied."""
    xmg = read_xmg(source)
    for field, offset, side in (("/width", 8, xmg.width), ("/height", 12, xmg.height)):
        limits.PICTURE_SIDE.check(side, file=source.name, path=field, offset=offset)
        if not side:
            raise Locator(source, Xmg).error(BAD_VALUE, "a picture needs at least one pixel", field)
    across, down = -(-xmg.width // 2), -(-xmg.height // 2)
    modes = np.repeat(np.array([run.mode for run in xmg.runs], np.uint8), [run.block_count for run in xmg.runs] or 0)
    blocks = np.zeros((max(len(modes), across * down), 4, 4), np.uint8)  # an end mark leaves the rest transparent
    blocks[np.flatnonzero(modes == YCRCB)] = _from_ycrcb(_data_of(xmg, YCRCB))
    blocks[np.flatnonzero(modes == RGB)] = _from_rgb(_data_of(xmg, RGB), xmg.key_colour)
    rows = blocks[: across * down].reshape(down, across, 2, 2, 4).swapaxes(1, 2)
    return rows.reshape(2 * down, 2 * across, 4)[: xmg.height, : xmg.width]


def _data_of(xmg: Xmg, mode: int) -> Bytes:
    data = b"".join(run.data for run in xmg.runs if run.mode == mode)
    return np.frombuffer(data, np.uint8).reshape(-1, BLOCK_BYTES[mode])


def _from_ycrcb(data: Bytes) -> Bytes:
    """Turn (blocks, 6) four lumas, Cr and Cb into (blocks, 4, 4) RGBA."""
    chroma = np.rint((data[:, 4:].astype(np.float32) - 128) @ _CHROMA_TO_RGB).astype(np.int16)
    pixels = np.full((len(data), 4, 4), 255, np.uint8)
    for channel in range(3):
        pixels[..., channel] = np.clip(data[:, :4] + chroma[:, channel, None], 0, 255)
    return pixels


def _from_rgb(data: Bytes, key_colour: tuple[int, ...]) -> Bytes:
    """Turn (blocks, 12) into (blocks, 4, 4) RGBA. Only in this mode is the key colour transparent."""
    pixels = np.full((len(data), 4, 4), 255, np.uint8)
    pixels[..., :3] = data.reshape(-1, 4, 3)
    whole = pixels.view("<u4")
    whole[whole == int.from_bytes(bytes([*key_colour, 255]), "little")] = 0
    return pixels
