"""Mats as materials. One Mat can need several, as cycles and blending are the Obj's and culling is the Shape's."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from oldbones.converters.niff.import_codes import LOOK_APPROXIMATED
from oldbones.converters.niff.importing.base_colour import BaseColour
from oldbones.converters.niff.importing.combiners import Combiner, Inputs
from oldbones.converters.niff.importing.file import Found, NiffFile, externals
from oldbones.converters.niff.importing.geometry import Channels, linear_colours
from oldbones.converters.niff.importing.library import Library
from oldbones.converters.niff.importing.plain import plain_record
from oldbones.converters.niff.importing.render_modes import AlphaMode, alpha_mode, two_cycles
from oldbones.converters.niff.importing.textures import Tile, read_tile
from oldbones.converters.niff.importing.thinning import thinned
from oldbones.converters.niff.importing.tracks import HOLD, LINEAR, Track, to_seconds
from oldbones.diagnostics import limits
from oldbones.formats.niff.appearance import LIGHT_GLOBAL, LIGHT_LOCAL, SMOOTH, USE_HILIGHT, USE_REFLECT, Mat
from oldbones.formats.niff.graph import Obj
from oldbones.scene import Image, Material, MaterialCurve
from oldbones.scene.appearance import to_linear
from oldbones.scene.arrays import Bytes, Floats
from oldbones.scene.clip import separate

_GENERATED_ST = USE_HILIGHT | USE_REFLECT
_LIT = LIGHT_LOCAL | LIGHT_GLOBAL | _GENERATED_ST
_WHITE = np.ones(4)


class Look(NamedTuple):
    """A material, and what it needs of a mesh."""

    material: int
    smooth: bool = True
    textured: bool = False
    vertex_channels: Channels = (False, False)
    triangle_channels: Channels = (False, False)


class _Use(NamedTuple):
    mat: Found | None
    cycles: int
    alpha_mode: AlphaMode
    double_sided: bool


class Materials:
    def __init__(self, library: Library) -> None:
        self.library = library
        self.materials: list[Material] = []
        self.images: list[Image] = []
        self.curves: list[MaterialCurve] = []
        self._looks: dict[_Use, Look] = {}
        self._tiles: dict[Found, Tile | None] = {}
        self._image_numbers: dict[tuple[Tile, bytes], int] = {}
        self._bytes = 0

    def look(self, mat: Found | None, obj: Obj, *, double_sided: bool) -> Look:
        """With no Mat, a triangle is white, lit and smooth."""
        use = _Use(mat, 1 + two_cycles(obj), alpha_mode(obj), double_sided)
        if use not in self._looks:
            self.materials.append(Material("default", double_sided=double_sided, alpha_mode=use.alpha_mode))
            self._looks[use] = self._fill_last(mat, use) if mat else Look(len(self.materials) - 1)
        return self._looks[use]

    def _fill_last(self, found: Found, use: _Use) -> Look:
        mat: Mat = found.record
        index, material, lit = len(self.materials) - 1, self.materials[-1], bool(mat.shade_type & _LIT)
        alpha_words = () if use.alpha_mode == "OPAQUE" else (mat.alpha_type0, mat.alpha_type1)[: use.cycles]
        combiner = Combiner(mat.mat_type != 0, lit, (mat.color_type0, mat.color_type1)[: use.cycles], alpha_words)
        texs = self._texs(found)
        first, second = (tex and self._tile(tex, found.file) for tex in (*texs, None, None)[:2])
        tile, prims = None if mat.shade_type & _GENERATED_ST else first, _prims(mat)
        inputs = Inputs(_shade(mat) if lit else _WHITE, prims.values, _WHITE if tile else _mean(first), _mean(second))
        base = BaseColour(combiner, inputs, has_picture=tile is not None)

        material.name, material.unlit = found.name, not lit
        material.colour = tuple(linear_colours(base.factors(prims.values[:1]))[0].tolist())
        if lit:
            material.emission = tuple(to_linear(np.array(mat.block.emission[:3])).tolist())
        if tile and base.textured:
            material.texture = replace(tile.texture, image=self._image(tile, base.picture(tile.pixels), found.file))
            if tile.scroll:
                self.curves.append(MaterialCurve(index, "uv_offset", *_strictly_rising(*tile.scroll), held=True))
        if prims.moves:
            self._animate_colour(found, base, prims)
        material.extras = {"niff": plain_record(found) | {"texs": [tex and plain_record(tex) for tex in texs]}}
        if first and not tile:
            self._approximated("a highlight or reflection map counts as its mean colour", found)
        if second:
            self._approximated("a second texture counts as its mean colour", found)
        smooth = bool(mat.shade_type & SMOOTH)
        return Look(
            index, smooth, material.texture is not None, combiner.vertex_channels(), combiner.triangle_channels()
        )

    def _texs(self, found: Found) -> list[Found | None]:
        """Return TEX0 and TEX1. External ones fill the links that are NONE, and then follow."""
        file, block = found.file, found.record.block
        links = externals(block.external_tex_file, block.external_tex_name, f"{found.ref.path}/block/external_tex_file")
        outside = (self.library.follow(file, link, "texs") for link in links[:2])
        own = (file.ref("texs", word) for word in found.record.tex_index[:2])
        return [*(Found(file, ref) if ref else next(outside, None) for ref in own), *outside][:2]

    def _tile(self, tex: Found, user: NiffFile) -> Tile | None:
        if tex not in self._tiles:
            self._tiles[tex] = tile = read_tile(tex, self.library)
            self._spend(tile.pixels.size if tile else 0, user)
        return self._tiles[tex]

    def _image(self, tile: Tile, pixels: Bytes, user: NiffFile) -> int:
        self._spend(pixels.size, user)
        number = self._image_numbers.setdefault((tile, pixels.tobytes()), len(self.images))
        if number == len(self.images):
            self.images.append(Image(tile.name or f"texture_{number}", pixels))
        return number

    def _spend(self, size: int, file: NiffFile) -> None:
        self._bytes += size
        limits.DECODED_BYTES.check(self._bytes, file=file.source.name)

    def _animate_colour(self, found: Found, base: BaseColour, prims: Track) -> None:
        """The console blends keys in sRGB and glTF in linear light, so a blend gets a key on every frame."""
        if "baked" in base.forms:
            self._approximated("a keyed colour that is mixed into a texture keeps its first key", found)
        keys = found.record.block.prim_keys["key"]
        seconds = to_seconds(np.arange(keys[-1] + 1))
        self._spend(64 * len(seconds), found.file)
        colours = linear_colours(base.factors(prims.sample(seconds)))
        if (colours != colours[0]).any():
            curve = thinned(np.zeros(1, np.intp), seconds, colours[None], np.array([prims.steps]))
            self.curves.append(
                MaterialCurve(len(self.materials) - 1, "colour", curve.seconds, curve.values, prims.steps)
            )

    def _approximated(self, message: str, mat: Found) -> None:
        self.library.say(LOOK_APPROXIMATED, message, mat.file, mat.ref.path)


def _shade(mat: Mat) -> Floats:
    """One exporter leaves all three colours 0, to mean that they are unset."""
    block = mat.block
    return np.array(block.diffuse) if any(block.ambient[:3] + block.emission[:3] + block.diffuse[:3]) else _WHITE


def _prims(mat: Mat) -> Track:
    keys = mat.block.prim_keys
    if not len(keys):
        return Track.constant(*mat.prim)
    modes = np.where(keys["interpolation"][:-1], LINEAR, HOLD)
    return Track(to_seconds(keys["key"]), keys["rgba"].astype(np.float64), modes).settled()


def _mean(tile: Tile | None) -> Floats:
    return tile.pixels.mean((0, 1)) / 255 if tile else _WHITE


def _strictly_rising(seconds: Floats, values: Floats) -> tuple[Floats, Floats]:
    return (seconds if np.diff(seconds).all() else separate(seconds)), values
