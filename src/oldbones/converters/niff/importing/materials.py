"""Mats as materials. One Mat can need several, as cycles and blending are the Obj's and culling is the Shape's."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from oldbones.converters.niff.importing.base_colour import BaseColour
from oldbones.converters.niff.importing.codes import LOOK_APPROXIMATED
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
from oldbones.diagnostics.codes import FEATURE_DROPPED
from oldbones.formats.niff.appearance import (
    LIGHT_GLOBAL,
    LIGHT_LOCAL,
    MAT_TYPE_NIFF,
    SMOOTH,
    USE_HILIGHT,
    USE_REFLECT,
    Mat,
)
from oldbones.formats.niff.graph import Obj
from oldbones.scene import Image, Material, MaterialCurve
from oldbones.scene.appearance import to_linear
from oldbones.scene.arrays import Bytes, Floats

_GENERATED_ST = USE_HILIGHT | USE_REFLECT
_LIT = LIGHT_LOCAL | LIGHT_GLOBAL | _GENERATED_ST
_WHITE = np.ones(4)
_BYTES_PER_COLOUR_KEY = 64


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
            index = len(self.materials) - 1
            self._looks[use] = self._fill(index, mat, _combiner(mat.record, use)) if mat else Look(index)
        return self._looks[use]

    def report_unplayed(self, clip_file: NiffFile) -> None:
        """A further clip moves nodes and shapes. Its materials are not the model's."""
        niff = clip_file.niff
        if count := sum(_prims(mat).moves for mat in niff.mats) + sum(bool(tex.tex_anim) for tex in niff.texs):
            message = "the animated colours and textures of a further clip are left out"
            self.library.say(FEATURE_DROPPED, message, clip_file, count=count)

    def _fill(self, index: int, found: Found, combiner: Combiner) -> Look:
        mat: Mat = found.record
        material, texs, prims = self.materials[index], self._texs(found), _prims(mat)
        tile, tex0, tex1 = self._texture_inputs(found, texs)
        inputs = Inputs(_shade(mat) if combiner.lit else _WHITE, prims.values, tex0, tex1)
        base = BaseColour(combiner, inputs, has_picture=tile is not None)

        material.name, material.unlit = found.name, not combiner.lit
        material.colour = tuple(linear_colours(base.factors(prims.values[:1]))[0].tolist())
        material.emission = tuple(to_linear(np.array(mat.block.emission[:3]) * combiner.lit).tolist())
        material.extras = {"niff": plain_record(found) | {"texs": [tex and plain_record(tex) for tex in texs]}}
        if tile and base.textured:
            material.texture = replace(tile.texture, image=self._image(tile, base.picture(tile.pixels), found.file))
            if tile.scroll:
                self.curves.append(MaterialCurve(index, "uv_offset", *tile.scroll, held=True))
        if prims.moves:
            self._animate_colour(index, found, base, prims)
        channels = combiner.vertex_channels(), combiner.triangle_channels()
        return Look(index, bool(mat.shade_type & SMOOTH), material.texture is not None, *channels)

    def _texture_inputs(self, mat: Found, texs: list[Found | None]) -> tuple[Tile | None, Floats, Floats]:
        """Return the one tile that ST maps onto the surface, and the plain colours that stand for TEX0 and TEX1."""
        first, second = (self._tile(tex, mat.file) if tex else None for tex in (*texs, None, None)[:2])
        if second:
            self._approximated("a second texture counts as its mean colour", mat)
        if first and mat.record.shade_type & _GENERATED_ST:
            self._approximated("a highlight or reflection map counts as its mean colour", mat)
            return None, _mean(first), _mean(second)
        return first, _WHITE, _mean(second)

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

    def _animate_colour(self, index: int, found: Found, base: BaseColour, prims: Track) -> None:
        """The console blends keys in sRGB and glTF in linear light, so a blend gets a key on every frame."""
        if "baked" in base.forms:
            self._approximated("a keyed colour that is mixed into a texture keeps its first key", found)
        keys = found.record.block.prim_keys["key"]
        seconds = to_seconds(np.arange(keys[-1] + 1))
        self._spend(_BYTES_PER_COLOUR_KEY * len(seconds), found.file)
        colours = linear_colours(base.factors(prims.sample(seconds)))
        if (colours != colours[0]).any():
            curve = thinned(np.zeros(1, np.intp), seconds, colours[None], np.array([prims.steps]))
            self.curves.append(MaterialCurve(index, "colour", curve.seconds, curve.values, prims.steps))

    def _approximated(self, message: str, mat: Found) -> None:
        self.library.say(LOOK_APPROXIMATED, message, mat.file, mat.ref.path)


def _combiner(mat: Mat, use: _Use) -> Combiner:
    alpha_words = () if use.alpha_mode == "OPAQUE" else (mat.alpha_type0, mat.alpha_type1)
    colour_words, lit = (mat.color_type0, mat.color_type1), bool(mat.shade_type & _LIT)
    return Combiner(mat.mat_type != MAT_TYPE_NIFF, lit, colour_words[: use.cycles], alpha_words[: use.cycles])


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
