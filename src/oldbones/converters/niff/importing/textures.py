"""A Tex as the tile that it shows: the first entry of each of its tracks, at mipmap level 0."""

from typing import NamedTuple

import numpy as np
from msgspec import Struct

from oldbones.converters.niff.importing.codes import LOOK_APPROXIMATED, MEANING_GUESSED
from oldbones.converters.niff.importing.file import Found, externals
from oldbones.converters.niff.importing.library import Library
from oldbones.converters.niff.importing.stored_keys import scroll_seconds
from oldbones.converters.niff.importing.tracks import kept_apart
from oldbones.diagnostics import limits
from oldbones.diagnostics.codes import CYCLE, TEXTURE_MISSING
from oldbones.formats.niff.appearance import CiImg, ColorPalette, Tex, TexTracks
from oldbones.scene import Texture
from oldbones.scene.appearance import Wrap
from oldbones.scene.arrays import Bytes, Floats

_INTENSITY, _INTENSITY_ALPHA = 0, 1
_IA16 = 1
_FLIPS, _RESIZES = 0x003, 0x300
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_WRAPS: tuple[Wrap, ...] = ("repeat", "clamp", "mirror", "clamp")


class Scroll(NamedTuple):
    seconds: Floats
    uv_offsets: Floats
    """(K, 2), each held until the next."""


class Tile(Struct, eq=False):
    name: str
    pixels: Bytes
    """(height, width, 4), the top row first."""
    texture: Texture
    """Its `image` is yet to be set."""
    scroll: Scroll | None


def read_tile(found: Found, library: Library) -> Tile | None:
    """Return None, which stands for white, if the image is missing or too short."""
    tex: Tex = found.record
    image = _image(found, library)
    if image is None or not image.size:
        message = f"the image of the Tex {found.name!r} is missing or too short, and white stands in for it"
        library.say(TEXTURE_MISSING, message, found.file, found.ref.path)
        return None
    tracks, (height, width) = _tracks(tex), image.shape[:2]
    size = _first(tracks.tile_width) or width, _first(tracks.tile_height) or height
    if max(size) > limits.PICTURE_SIDE.most:
        path = f"{found.ref.path}/{'tracks/' if tex.tex_anim else ''}tile_{'width' if size[0] > size[1] else 'height'}"
        limits.PICTURE_SIDE.check(
            max(size), file=found.file.source.name, path=path, offset=found.file.where.offset(path)
        )
    x, y = _first(tracks.offset_x), _first(tracks.offset_y)
    if x or y:
        message = "a tile's offset is counted from the image's bottom left, where its stored rows start"
        library.say(MEANING_GUESSED, message, found.file, found.ref.path)
    pixels = image.take((y + np.arange(size[1]))[::-1] % height, 0).take((x + np.arange(size[0])) % width, 1)
    if (kind := tex.tex_type & 0xFF) in (_INTENSITY, _INTENSITY_ALPHA):
        pixels[..., : 4 if kind == _INTENSITY else 3] = np.rint(pixels[..., :3] @ _LUMA)[..., None]
    wrap_s, wrap_t = (_WRAPS[(word | word >> 8) & 3] for word in (tex.wrap_s, tex.wrap_t))
    tile = Tile(found.name, pixels, Texture(0, wrap_s, wrap_t, nearest=tex.block.filter == 0), None)
    if tex.tex_anim:
        _animate(tile, found, (width, height), library)
    return tile


def _tracks(tex: Tex) -> TexTracks:
    if tex.tex_anim:
        return tex.tracks
    return TexTracks(
        [0], [tex.tile_width], [tex.tile_height], [0], [tex.offset_x], [tex.offset_y], [0], [tex.img_index]
    )


def _first(track: list[int]) -> int:
    return track[0] if track else 0


def _animate(tile: Tile, found: Found, image_size: tuple[int, int], library: Library) -> None:
    """Moving the UVs is the same as moving the tile only along a side that spans the image and repeats."""
    tex, tracks, lost = found.record, found.record.tracks, []
    if tex.tex_anim & _FLIPS and (len(set(tracks.img_index)) > 1 or len(tex.block.external_img_name) > 1):
        lost.append("a flip book shows only its first image")
    if tex.tex_anim & _RESIZES and len(set(zip(tracks.tile_width, tracks.tile_height, strict=True))) > 1:
        lost.append("a tile that changes size keeps its first")
    if len(seconds := scroll_seconds(tex)) > 1:
        shifts = np.array([tracks.offset_x, tracks.offset_y], np.float64).T
        shifts -= shifts[0].copy()
        repeats = np.array([tile.texture.wrap_s, tile.texture.wrap_t]) == "repeat"
        if (shifts.any(0) & ~(repeats & np.equal(tile.pixels.shape[1::-1], image_size))).any():
            lost.append("a tile that scrolls over part of its image, or does not repeat, keeps its first offset")
        elif shifts.any():
            tile.scroll = Scroll(kept_apart(seconds), shifts / image_size * (1, -1))
    for message in lost:
        library.say(LOOK_APPROXIMATED, message, found.file, found.ref.path)


def _image(found: Found, library: Library) -> Bytes | None:
    """Return (height, width, 4) texels as they are stored, the bottom row first.

    A TexImg has no name, so an external one can only be meant by that of a Tex in its file.
    """
    visited = {found}
    while not (block := found.record.block).use_palette and block.external_img_file:
        path = f"{found.ref.path}/block/external_img_file"
        link = externals(block.external_img_file, block.external_img_name, path)[0]
        if (other := library.follow(found.file, link, "texs")) is None:
            return None
        if other in visited:
            raise found.file.where.error(CYCLE, "these textures take their images from one another", link.path)
        visited.add(found := other)
    return _paletted(found, library) if block.use_palette else _direct(found)


def _own(found: Found, kind: str, links: list[int]) -> Found | None:
    ref = found.file.ref(kind, links[0]) if links else None
    return Found(found.file, ref) if ref and ref.number < len(getattr(found.file.niff, kind)) else None


def _direct(found: Found) -> Bytes | None:
    tex: Tex = found.record
    image, count = _own(found, "tex_imgs", _tracks(tex).img_index), tex.img_width * tex.img_height
    stored = np.frombuffer(image.record.pixels if image else b"", np.uint8)
    if not count or (len(stored) < 4 * count and len(stored) not in (count, 3 * count)):
        return None
    channels = min(len(stored) // count, 4)
    texels = np.full((tex.img_height, tex.img_width, 4), 255, np.uint8)
    texels[..., : max(channels, 3)] = stored[: channels * count].reshape(tex.img_height, tex.img_width, channels)
    return texels


def _paletted(found: Found, library: Library) -> Bytes | None:
    block, path = found.record.block, f"{found.ref.path}/block"
    if block.external_img_file:
        images = externals(block.external_img_file, block.external_img_name, f"{path}/external_img_file")
        palettes = externals(block.external_palette_file, block.external_palette_name, f"{path}/external_palette_file")
        image = library.follow(found.file, images[0], "ci_imgs")
        palette = library.follow(found.file, palettes[0], "color_palettes")
    else:
        image = _own(found, "ci_imgs", _tracks(found.record).img_index)
        palette = _own(found, "color_palettes", block.palette_index)
    if image is None or palette is None or image.record.depth not in (4, 8):
        return None
    colours = _palette_colours(palette.record)[16 * _first(block.palette_bank) :]
    return np.concatenate([colours, np.full((256, 4), 255, np.uint8)])[_palette_indices(image.record)]


def _palette_indices(image: CiImg) -> Bytes:
    indices = np.frombuffer(image.indices, np.uint8)
    if image.depth == 4:
        indices = np.stack([indices >> 4, indices & 15], 1).ravel()
    return indices[: image.width * image.height].reshape(image.height, image.width)


def _palette_colours(palette: ColorPalette) -> Bytes:
    words = palette.colors.astype(np.int64)[:, None]
    if palette.color_type == _IA16:
        return (words >> [8, 8, 8, 0] & 255).astype(np.uint8)
    largest = np.array([31, 31, 31, 1])
    return np.rint((words >> [11, 6, 1, 0] & largest) * 255 / largest).astype(np.uint8)
