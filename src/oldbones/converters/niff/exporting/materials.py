"""Mats and Texs. Their combiner words are those of Nintendo's own files, wherever those have one that serves."""

from collections import defaultdict

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from oldbones.converters.niff.exporting.codes import LIGHTING_DROPPED, TEXTURE_REDUCED
from oldbones.converters.niff.exporting.draft import Draft, appended
from oldbones.converters.niff.exporting.texels import Fitted, Picture
from oldbones.converters.niff.exporting.tiles import Atlas, Tile, meshes_on, tiles_of
from oldbones.diagnostics import Report
from oldbones.diagnostics.codes import FEATURE_DROPPED
from oldbones.formats.niff import graph
from oldbones.formats.niff.appearance import MAT_TYPE_NIFF, SMOOTH, Mat, MatBlock, Tex, TexBlock, TexImg
from oldbones.scene import Material, Mesh, Scene
from oldbones.scene.appearance import to_srgb
from oldbones.scene.arrays import Floats, Vector

# N64-type words, whose bytes are the A, B, C and D of (A - B) * C + D.
_SHADE, _PRIM_SHADE, _TEX_SHADE, _TEX_PRIM = 0x0F0F0F04, 0x030F040F, 0x010F040F, 0x010F030F
# NIFF-type words, which are sets of inputs. Their alphas are 16 bits up.
_VTX, _TEX_VTX = 0x1, 0x9
_NEARLY_BLACK = 2**-10  # a block of zeros reads as unset; this is 0 only once it is rounded to 8 bits
_WRAPS = {"repeat": 0, "clamp": 1, "mirror": 2}
_RENDER_MODES = {"OPAQUE": graph.OPA_SURF, "MASK": graph.TEX_EDGE, "BLEND": graph.XLU_SURF}


class Look(Struct, eq=False):
    """What becomes one Mat."""

    material: Material
    colour: Vector
    """Display RGBA, if it is lit. An unlit one has its colour in the vertices."""
    fit: Fitted | None = None

    @property
    def render_mode(self) -> int:
        return _RENDER_MODES[self.material.alpha_mode]


def dressed(scene: Scene, is_2_0: bool, report: Report) -> tuple[list[Mesh], list[Look]]:
    """Return meshes whose `material` is a look, whose `uvs` are ST and whose `colours` are display values."""
    wearers: defaultdict[tuple[int, bool], list[Mesh]] = defaultdict(list)
    for mesh in scene.meshes:
        wearers[mesh.material, _has_colours(mesh, scene.materials[mesh.material])].append(mesh)
    looks, meshes, atlases = [], [], {}
    for index, ((number, coloured), group) in enumerate(sorted(wearers.items(), key=lambda item: item[0])):
        looks.append(_look(scene.materials[number], coloured, is_2_0, report))
        meshes.append([replace(mesh, colours=_colours(mesh, looks[-1].material)) for mesh in group])
        if looks[-1].material.texture:
            atlases[index] = _atlas(scene, looks[-1], group, is_2_0)
    tiles: defaultdict[int, list[Tile]] = defaultdict(list)
    for tile in tiles_of(atlases):
        tiles[tile.material].append(tile)

    worn: list[tuple[Look, list[Mesh]]] = []
    for index, (look, group) in enumerate(zip(looks, meshes, strict=True)):
        if index in atlases:
            worn += [(replace(look, fit=tile.fit), list(meshes_on(tile, group))) for tile in tiles[index]]
            _report_reduction(look, atlases[index], tiles[index], report)
        else:
            worn.append((look, [replace(mesh, uvs=None) for mesh in group]))
    numbered = [replace(mesh, material=index) for index, (_, group) in enumerate(worn) for mesh in group]
    return numbered, [look for look, _ in worn]


def _has_colours(mesh: Mesh, material: Material) -> bool:
    shown = 3 if material.alpha_mode == "OPAQUE" else 4
    return mesh.colours is not None and bool(mesh.colours[:, :shown].min() < 0.998)


def _look(material: Material, coloured: bool, is_2_0: bool, report: Report) -> Look:
    if coloured and not material.unlit:
        report.add(LIGHTING_DROPPED(f"material {material.name!r} shows its vertex colours, and so is unlit"))
        material = replace(material, unlit=True)
    if any(material.emission) and (material.unlit or not is_2_0):
        report.add(FEATURE_DROPPED(f"material {material.name!r} loses its emission, which needs a lit Mat of NIFF 2.0"))
    return Look(material, tuple(_displayed(np.array([material.colour]), material)[0].tolist()))


def _displayed(colours: Floats, material: Material) -> Floats:
    """Turn (n, 4) linear colours into display values. A cut-out's alpha is all or nothing, or else its texture's."""
    alpha = colours[:, 3:]
    if material.alpha_mode != "BLEND":
        solid = material.alpha_mode == "OPAQUE" or material.texture is not None
        alpha = np.where(solid | (alpha >= material.alpha_cutoff), 1.0, 0.0)
    return np.hstack([to_srgb(colours[:, :3]), alpha])


def _colours(mesh: Mesh, material: Material) -> Floats:
    own = np.ones((1, 4)) if mesh.colours is None else mesh.colours
    shown = _displayed(own * material.colour, material) if material.unlit else np.ones((1, 4))
    return np.broadcast_to(shown, (len(mesh.influences), 4))


def _atlas(scene: Scene, look: Look, meshes: list[Mesh], is_2_0: bool) -> Atlas:
    material, texture = look.material, look.material.texture
    assert texture is not None
    pixels = scene.images[texture.image].rgba()
    colours, alpha = pixels[..., :3], pixels[..., 3:]
    if not (is_2_0 or material.unlit):  # a lit Mat of 1.0 has no colour of its own beside a texture
        colours = np.rint(colours * np.array(look.colour[:3], np.float32)).astype(np.uint8)
    if material.alpha_mode == "MASK":
        alpha = (alpha * material.colour[3] >= 255 * material.alpha_cutoff) * np.uint8(255)
    if material.alpha_mode != "OPAQUE" and alpha.min() < 255:
        colours = np.concatenate([colours, alpha], -1)
    corners = np.concatenate([mesh.uvs[mesh.triangles] for mesh in meshes if mesh.uvs is not None], dtype=np.float64)
    picture = Picture(colours, (texture.wrap_s, texture.wrap_t), texture.nearest)
    return Atlas(picture, corners, material.alpha_mode == "MASK")


def _report_reduction(look: Look, atlas: Atlas, tiles: list[Tile], report: Report) -> None:
    error = (sum(tile.cost for tile in tiles) / len(atlas.corners)) ** 0.5
    report.figures["texture_error"] = max(error, report.figures.get("texture_error", 0))
    if error > 0.01:
        sizes = ["{}x{}".format(*picture.size) for picture in (atlas.picture, tiles[0].fit.picture)]
        result = f"{len(tiles)} textures" if len(tiles) > 1 else sizes[1]
        message = f"the {sizes[0]} picture of material {look.material.name!r} became {result}"
        report.add(TEXTURE_REDUCED(f"{message}; its colours are off by {error:.1f} of 255 (root mean square)"))


def add_mats(draft: Draft, looks: list[Look]) -> None:
    """Add Mat i for look i. Equal textures are stored once."""
    texs: dict[object, int] = {}
    for look in looks:
        mat = _unlit_mat(look) if look.material.unlit else _lit_mat(look, draft.niff.is_2_0)
        mat.name = draft.name(look.material.name, "material")
        block = mat.block
        block.fog_mat_type, block.fog_prim = mat.mat_type, mat.prim
        block.fog_color_type0, block.fog_color_type1 = mat.color_type0, mat.color_type1
        block.fog_alpha_type0, block.fog_alpha_type1 = mat.alpha_type0, mat.alpha_type1
        if fit := look.fit:
            key = fit.tex_type, fit.picture.wraps, fit.picture.nearest, *fit.picture.size, fit.picture.pixels.tobytes()
            if key not in texs:
                texs[key] = _add_tex(draft, look.material.name, fit)
            mat.tex_index = [texs[key]]
        draft.niff.mats.append(mat)


def _unlit_mat(look: Look) -> Mat:
    word = _TEX_VTX if look.fit else _VTX
    alpha = (word if _shows_texture_alpha(look) else _VTX) << 16
    return Mat(
        mat_type=MAT_TYPE_NIFF,
        shade_type=SMOOTH,
        color_type0=word,
        color_type1=word,
        alpha_type0=alpha,
        alpha_type1=alpha,
    )


def _lit_mat(look: Look, is_2_0: bool) -> Mat:
    """The colour goes in `diffuse`, or in `prim` in 1.0. The alpha goes in `prim`."""
    *colour, alpha = look.colour
    in_prim = not is_2_0 and not look.fit
    alpha_words = (_TEX_SHADE, _TEX_PRIM) if _shows_texture_alpha(look) else (_SHADE, _PRIM_SHADE)
    base = (*(colour if any(colour) else [_NEARLY_BLACK] * 3), 1.0)
    return Mat(
        color_type0=_TEX_SHADE if look.fit else _PRIM_SHADE if in_prim else _SHADE,
        alpha_type0=alpha_words[alpha < 1],
        prim=look.colour if in_prim else (1.0, 1.0, 1.0, alpha),
        block=MatBlock(base, (*to_srgb(np.array(look.material.emission)).tolist(), 0.0), base),
    )


def _shows_texture_alpha(look: Look) -> bool:
    return look.fit is not None and look.fit.picture.pixels.shape[2] == 4


def _add_tex(draft: Draft, owner: str, fit: Fitted) -> int:
    picture, (width, height) = fit.picture, fit.picture.size.tolist()
    rgba = np.full((height, width, 4), 255, np.uint8)
    rgba[..., : picture.pixels.shape[2]] = picture.pixels[::-1]
    tex = Tex(
        name=draft.label(owner, "texture"),
        tex_type=fit.tex_type,
        wrap_s=_WRAPS[picture.wraps[0]],
        wrap_t=_WRAPS[picture.wraps[1]] << 8,
        img_width=width,
        img_height=height,
        tile_width=width,
        tile_height=height,
        img_index=appended(draft.niff.tex_imgs, TexImg(rgba.tobytes())),
        block=TexBlock(filter=0 if picture.nearest else 1),
    )
    return appended(draft.niff.texs, tex)
