"""Making texture coordinates and vertex colours work in a game that knows one texture, in mirrored repeat."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from oldbones.converters.tlj.exporting.tm import LONGEST_SIDE
from oldbones.scene import Mesh, Texture
from oldbones.scene.appearance import Wrap, to_srgb
from oldbones.scene.arrays import Bytes, Floats, Integers

_OVERHANG = 1e-3  # UVs that leave a tile by less than this count as inside it
_CELL = 4  # texels along the side of the square that holds one triangle's colours


class Span(Struct, frozen=True):
    """The stretch of one texture axis that a picture must show, where the source's picture is 0 to 1."""

    wrap: Wrap = "mirror"
    start: float = 0.0
    end: float = 1.0

    def texels(self, side: int) -> Integers:
        """Return the source texel for each of the new picture's."""
        count = min(round((self.end - self.start) * side), LONGEST_SIDE)
        places = self.start + (np.arange(count) + 0.5) * (self.end - self.start) / count
        indices = np.floor(places * side).astype(np.int64)
        return indices % side if self.wrap == "repeat" else np.clip(indices, 0, side - 1)


def for_mirrored_repeat(
    meshes: Sequence[Mesh], texture: Texture, size: tuple[int, int]
) -> tuple[list[Mesh], tuple[Span, Span]]:
    """Return the meshes with new UVs, and what their picture of this width and height must span along S and T.

    Under plain repeat, each triangle moves by whole tiles into the first. Only if one then crosses into the next tile
    is the picture repeated. Under clamping, its edges are drawn out as far as the UVs go.
    """
    wraps = (texture.wrap_s, texture.wrap_t)
    meshes = [_in_first_tile(mesh, np.array(wraps) == "repeat") for mesh in meshes]
    uvs = np.concatenate([uvs_of(mesh)[mesh.triangles.ravel()] for mesh in meshes])
    s, t = map(_span, wraps, size, uvs.min(0).tolist(), uvs.max(0).tolist())
    start, extent = np.array([s.start, t.start]), np.array([s.end - s.start, t.end - t.start])
    return [replace(mesh, uvs=(uvs_of(mesh) - start) / extent) for mesh in meshes], (s, t)


def uvs_of(mesh: Mesh) -> Floats:
    return np.zeros((len(mesh.influences), 2)) if mesh.uvs is None else mesh.uvs


def _span(wrap: Wrap, side: int, low: float, high: float) -> Span:
    if wrap == "mirror" or (low > -2 * _OVERHANG and high < 1 + _OVERHANG):
        return Span()
    if wrap == "repeat":
        return Span(wrap, 0, math.ceil(high - _OVERHANG))
    return Span(wrap, min(math.floor(low * side) / side, 0), max(math.ceil(high * side) / side, 1))


def _in_first_tile(mesh: Mesh, repeats: np.ndarray) -> Mesh:
    corners = uvs_of(mesh)[mesh.triangles]
    outside = (corners.min(1) < -_OVERHANG) | (corners.max(1) > 1 + _OVERHANG)
    tiles = np.floor(corners.min(1) + _OVERHANG) * (outside & repeats)
    return with_corner_uvs(mesh, corners - tiles[:, None]) if tiles.any() else mesh


def with_corner_uvs(mesh: Mesh, uvs: Floats) -> Mesh:
    """Give each of (T, 3) corners its own UV, splitting the vertices whose corners disagree."""
    rows, corners = np.unique(
        np.column_stack([mesh.triangles.ravel(), uvs.reshape(-1, 2)]), axis=0, return_inverse=True
    )
    part = mesh.influences[rows[:, 0].astype(np.intp)]
    return replace(mesh, influences=part, triangles=corners.reshape(-1, 3), uvs=rows[:, 1:], colours=None, morphs=[])


def colour_atlas(meshes: Sequence[Mesh], colours: Sequence[Floats]) -> tuple[list[Mesh], Bytes]:
    """Draw each mesh's (V, 3) linear colours into one picture, with a cell for each distinct triangle.

    A triangle's corners lie at the centres of three corner texels of its cell. Display values are blended between
    them, as the hardware of the game's time blends vertex colours.
    """
    corners = np.concatenate([to_srgb(own)[mesh.triangles] for mesh, own in zip(meshes, colours, strict=True)])
    for levels in (255, 63, 15, 3):  # four levels a channel always fit
        cells, cell_of = np.unique(
            np.rint(corners.reshape(-1, 9) * levels).astype(np.uint8), axis=0, return_inverse=True
        )
        if len(cells) <= (LONGEST_SIDE // _CELL) ** 2:
            break
    across = 1 << math.ceil(math.log2(len(cells)) / 2)
    y, x = np.mgrid[:_CELL, :_CELL] / (_CELL - 1)
    cells = np.resize(cells * np.float32(255 / levels), (across, across, 3, 3))
    shades = np.einsum("kyx,rckj->rycxj", np.array([1 - x - y, x, y], np.float32), cells)
    picture = np.rint(shades.clip(0, 255)).astype(np.uint8).reshape(across * _CELL, across * _CELL, 3)

    origins = np.stack(np.divmod(cell_of.ravel(), across)[::-1], 1) * _CELL + 0.5
    uvs = (origins[:, None] + np.array([[0, 0], [1, 0], [0, 1]]) * (_CELL - 1)) / (across * _CELL)
    ends = np.cumsum([len(mesh.triangles) for mesh in meshes])[:-1]
    return list(map(with_corner_uvs, meshes, np.split(uvs, ends))), picture
