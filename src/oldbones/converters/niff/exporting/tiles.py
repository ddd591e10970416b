"""Giving each textured material one or more tiles: textures of its own, each for some of its triangles.

Texture memory holds 64 by 64 texels at best, but it is loaded anew for each material. So where an atlas would be
ruined, its triangles are halved by where they lie in it, and each half gets all of the memory.
"""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from oldbones.converters.niff.exporting.pieces import some_triangles, some_vertices
from oldbones.converters.niff.exporting.texels import Fitted, Picture, fitted
from oldbones.converters.niff.hardware import MOST_TEXELS
from oldbones.scene import Mesh
from oldbones.scene.arrays import Floats, Integers

MOST_ADDED_TILES = 23
"""In one model. Each costs up to 4 KB of the cartridge, and a texture load in every frame."""

_GOOD_ENOUGH = 5.0  # levels of 255; five bits a channel alone cost 3
_WORTH_A_TILE = 0.97  # of the squared error


class Tile(Struct, eq=False):
    material: int
    triangles: Integers
    """Among all the triangles of the material's meshes, in order."""
    fit: Fitted
    final: bool = False

    @property
    def cost(self) -> float:
        return self.fit.error**2 * len(self.triangles)


class Atlas(Struct, eq=False):
    """A material's picture and the (T, 3, 2) UVs that read it."""

    picture: Picture
    corners: Floats
    cut_out: bool

    def tile(self, material: int, triangles: Integers) -> Tile:
        return Tile(material, triangles, fitted(self.picture, self.corners[triangles], self.cut_out))


def tiles_of(atlases: dict[int, Atlas]) -> list[Tile]:
    """Start with a tile for each material, and keep halving the one that is most wrong."""
    tiles = [atlas.tile(material, np.arange(len(atlas.corners))) for material, atlas in atlases.items()]
    for _ in range(2 * MOST_ADDED_TILES):
        poor = [tile for tile in tiles if tile.fit.error > _GOOD_ENOUGH and len(tile.triangles) > 1 and not tile.final]
        if not poor or len(tiles) == len(atlases) + MOST_ADDED_TILES:
            break
        worst = max(poor, key=lambda tile: tile.cost)
        atlas = atlases[worst.material]
        halves = [atlas.tile(worst.material, worst.triangles[half]) for half in _halves(atlas.corners[worst.triangles])]
        if sum(half.cost for half in halves) < _WORTH_A_TILE * worst.cost:
            tiles = [*(tile for tile in tiles if tile is not worst), *halves]
        else:
            worst.final = True
    return tiles


def _halves(corners: Floats) -> list[Integers]:
    """Cut across the axis and at the place where the two boxes, weighed by their triangles, are smallest."""
    cuts: list[tuple[float, list[Integers]]] = []
    counts = np.arange(1, len(corners))
    for axis in (0, 1):
        order = np.argsort(corners[..., axis].sum(1), kind="stable")
        before, after = _growing_areas(corners[order])[:-1], _growing_areas(corners[order[::-1]])[-2::-1]
        costs = before * counts + after * counts[::-1]
        cuts.append((costs.min(), [np.sort(half) for half in np.split(order, [costs.argmin() + 1])]))
    return min(cuts, key=lambda cut: cut[0])[1]


def _growing_areas(corners: Floats) -> Floats:
    return (np.maximum.accumulate(corners.max(1)) - np.minimum.accumulate(corners.min(1)) + 1e-3).prod(1)


def meshes_on(tile: Tile, meshes: list[Mesh]) -> Iterator[Mesh]:
    """Yield a tile's share of its material's meshes, with ST in place of the UVs."""
    starts = np.cumsum([0, *(len(mesh.triangles) for mesh in meshes)])
    shares = np.split(tile.triangles, np.searchsorted(tile.triangles, starts[1:-1]))
    for mesh, start, share in zip(meshes, starts, shares, strict=False):
        if len(share):
            yield _with_st(some_triangles(mesh, share - start), tile.fit)


def _with_st(mesh: Mesh, fit: Fitted) -> Mesh:
    """Turn UVs into ST, moved by whole periods to just above 0: each triangle by itself, if they reach too far."""
    assert mesh.uvs is not None
    st = (mesh.uvs - fit.origin) * fit.zoom * (1, -1) + (0, 1)
    periods = np.array([2 if wrap == "mirror" else 1 for wrap in fit.picture.wraps])
    repeats, reach = np.array([wrap != "clamp" for wrap in fit.picture.wraps]), MOST_TEXELS / fit.picture.size
    st -= np.floor(st.min(0) / periods) * periods * repeats
    if (repeats & (st.max(0) > reach)).any():
        corners = st[mesh.triangles]
        st = (corners - np.floor(corners.min(1, keepdims=True) / periods) * periods * repeats).reshape(-1, 2)
        mesh = replace(some_vertices(mesh, mesh.triangles.ravel()), triangles=np.arange(len(st)).reshape(-1, 3))
    return replace(mesh, uvs=np.clip(st, -reach, reach))
