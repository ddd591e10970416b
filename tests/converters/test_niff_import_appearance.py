"""Combiners, alpha, textures and their animation."""

import numpy as np
import pytest

from oldbones.formats.niff import appearance, graph
from oldbones.formats.niff.appearance import MatBlock, TexBlock, TexTracks
from oldbones.formats.niff.words import NONE
from oldbones.scene.appearance import to_srgb

from support.niff_scenes import Maker, close, said

PRIM, DIFFUSE = np.array([0.2, 0.4, 0.6, 0.5]), np.array([0.9, 0.5, 0.3, 0.7])
TEXEL, SECOND = np.array([51, 204, 102, 153]) / 255, np.array([255, 51, 0, 102]) / 255
VERTEX, FACE = np.array([0.5, 1, 0.25, 0.8]), np.array([1, 0.5, 0.5, 0.25])
LIT, UNLIT, N64, NIFF = 0x12, 0x10, appearance.MAT_TYPE_N64, 0
TEXTURED = {"color_type0": 0x0F0F0F01, "alpha_type0": 0x0F0F0F01}
RAMP = np.arange(32).reshape(2, 4, 4) + 1


def painted(obj=None, version=0x200, diffuse=DIFFUSE, **fields):
    maker = Maker(version)
    texs = [maker.tex([[np.rint(255 * texel)]]) for texel in (TEXEL, SECOND)]
    usual = {"prim": tuple(PRIM), "tex_index": texs, "block": MatBlock(diffuse=tuple(diffuse))}
    maker.obj(shape=maker.shape(maker.mat(**usual | fields), colours=VERTEX, tri=FACE), **obj or {})
    return maker.load()


def shown(scene):
    """The product of factor, texel and vertex colour, in sRGB."""
    material, colours = scene.materials[0], scene.meshes[0].colours
    linear = [np.array(material.colour), np.ones(4) if colours is None else colours[0]]
    texel = scene.images[material.texture.image].pixels[0, 0] / 255 if material.texture else 1
    return np.prod([[*to_srgb(colour[:3]), colour[3]] for colour in linear], 0) * texel


@pytest.mark.parametrize(
    ("kind", "shade", "word", "wanted"),
    [
        (N64, LIT, 0x0F0F0F04, DIFFUSE),
        (N64, UNLIT, 0x0F0F0F04, VERTEX),
        (N64, LIT, 0x030F040F, PRIM * DIFFUSE),
        (N64, LIT, 0x010F040F, TEXEL * DIFFUSE),
        (N64, 0x110, 0x0E0F0401, np.minimum(1, DIFFUSE + TEXEL)),
        (N64, 0x210, 0x0E0F0104, np.minimum(1, DIFFUSE + TEXEL)),
        (N64, LIT, 0x030F0701, np.minimum(1, PRIM * TEXEL[3] + TEXEL)),
        (N64, LIT, 0x020F050F, SECOND * FACE),
        (N64, LIT, 0x0E120C03, PRIM),
        (N64, LIT, NONE, DIFFUSE),
        (NIFF, UNLIT, 0x1, VERTEX),
        (NIFF, LIT, 0x1, DIFFUSE),
        (NIFF, UNLIT, 0x2, FACE),
        (NIFF, LIT, 0x2, FACE * DIFFUSE),
        (NIFF, UNLIT, 0x5, PRIM * VERTEX),
        (NIFF, UNLIT, 0x8, TEXEL),
        (NIFF, LIT, 0x8, TEXEL * DIFFUSE),
        (NIFF, UNLIT, 0x9, TEXEL * VERTEX),
        (NIFF, UNLIT, 0xC, (1 - PRIM) * TEXEL + PRIM),
        (NIFF, LIT, 0x18, (TEXEL - SECOND) * DIFFUSE + SECOND),
        (NIFF, LIT, 0x8000C, (TEXEL - PRIM) * TEXEL[3] + PRIM),
        (NIFF, LIT, 0xE, np.minimum(1, (TEXEL - PRIM) * DIFFUSE + 1) * FACE),
    ],
)
def test_colour_words(kind, shade, word, wanted):
    scene = painted(mat_type=kind, shade_type=shade, color_type0=word)
    close(shown(scene)[:3], wanted[:3], 3e-3)
    assert scene.materials[0].unlit == (shade == UNLIT)


@pytest.mark.parametrize(
    ("kind", "word", "wanted"),
    [
        (N64, 0x0F0F0F04, VERTEX[3]),
        (N64, 0x030F040F, PRIM[3] * VERTEX[3]),
        (N64, 0x010F0B0F, TEXEL[3] * FACE[3]),
        (N64, 0, 1),
        (NIFF, 0, 1),
        (NIFF, 0x10000, VERTEX[3]),
        (NIFF, 0x20000, FACE[3]),
        (NIFF, 0xC0000, PRIM[3] * TEXEL[3]),
        (NIFF, 0x100000, SECOND[3]),
        (NIFF, 0xE0000, ((TEXEL[3] - 1) * PRIM[3] + 1) * FACE[3]),
        (NIFF, 0xD0000, ((1 - PRIM[3]) * TEXEL[3] + PRIM[3]) * VERTEX[3]),
        (NIFF, 0xF0000, VERTEX[3] * FACE[3]),
    ],
)
def test_alpha_follows_the_alpha_word_alone_and_only_on_a_blended_obj(kind, word, wanted):
    fields = {"mat_type": kind, "color_type0": 0x0F0F0F03 if kind else 4, "alpha_type0": word, "diffuse": (1, 1, 1, 0)}
    close(shown(painted({"obj_render_pri": graph.XLU_SURF}, **fields)), [*PRIM[:3], wanted], 3e-3)
    close(shown(painted(**fields))[3], 1)


@pytest.mark.parametrize(("kind", "first", "second"), [(N64, 0x010F040F, 0x000F030F), (NIFF, 0x8, 0x4)])
def test_the_second_word_counts_only_on_a_two_cycle_obj(kind, first, second):
    words = {"mat_type": kind, "color_type0": first, "color_type1": second}
    close(shown(painted(**words))[:3], (TEXEL * DIFFUSE)[:3])
    close(shown(painted({"obj_render_cycle_type": 1}, **words))[:3], (TEXEL * DIFFUSE * PRIM)[:3])


@pytest.mark.parametrize(
    ("priority", "type0", "type1", "cycles", "mode"),
    [
        (graph.OPA_SURF, 0x101, 0x201, 0, "OPAQUE"),  # leftovers
        (graph.OPA_DECAL, 0, 0, 0, "OPAQUE"),
        (graph.TEX_EDGE, NONE, NONE, 0, "MASK"),
        (graph.XLU_SURF + 5, 0, 0, 0, "BLEND"),
        (graph.XLU_DECAL, 0, 0, 0, "BLEND"),
        (0x04D00000, 0x101, 0x201, 0, "BLEND"),
        (0x04500000, 0x01000106, 0x01000206, 0, "MASK"),
        (0x04D00000, 0x111, 0x205, 1, "BLEND"),
        (0x04500000, 0x100, 0x200, 0, "OPAQUE"),
        (0x01D00000, 0x5000, 0, 0, "MASK"),
        (0x01D00000, 0x1000, 0, 0, "BLEND"),
        (0x01500000, 0x1002, 0, 0, "OPAQUE"),
    ],
)
def test_render_modes(priority, type0, type1, cycles, mode):
    obj = {"obj_render_pri": priority, "obj_render_type0": type0, "obj_render_type1": type1}
    assert painted(obj | {"obj_render_cycle_type": cycles}).materials[0].alpha_mode == mode  # not the fog's OPA_SURF


def test_diffuse_is_1_in_version_1_and_when_all_colours_are_unset():
    close(shown(painted(version=0x100)), 1)
    zero = (0, 0, 0, 1)
    close(shown(painted(block=MatBlock(zero, zero, zero))), 1)


def test_emission_is_linear_and_junk_in_unused_fields_does_no_harm():
    block = MatBlock(emission=(0.5, 0, 1, 1), fog_mat_type=0, fog_color_type0=0x15151515, fog_prim=(np.nan,) * 4)
    scene = painted(block=block, local_light_index=0, color_type1=0x0F0F0F0F)
    close(scene.materials[0].emission, (0.21404, 0, 1))
    close(shown(scene), 1)
    assert scene.materials[0].extras["niff"]["fog_prim"] == [None] * 4


def test_one_mat_gives_a_material_for_each_use_and_they_share_the_picture():
    maker = Maker()
    shape = maker.shape(maker.mat(tex_index=[maker.tex(RAMP)], **TEXTURED))
    for priority in graph.OPA_SURF, graph.TEX_EDGE, graph.OPA_INTER:
        maker.obj(shape=shape, obj_render_pri=priority)
    scene = maker.load()
    assert ([mesh.material for mesh in scene.meshes], len(scene.images)) == ([0, 1, 0], 1)


def textured(rows=RAMP, prepare=None, **fields):
    maker = Maker()
    maker.obj(shape=maker.shape(maker.mat(tex_index=[maker.tex(rows, **fields)], **TEXTURED), st=[(0.25, 0.1)] * 3))
    if prepare:
        prepare(maker)
    return maker.load()


@pytest.mark.parametrize("tex_type", [0x002, 0x205, 0x405, 0x204])
def test_the_top_row_comes_first_and_nothing_is_reduced(tex_type):
    scene = textured(tex_type=tex_type)
    assert scene.images[0].pixels.tolist() == RAMP[::-1].tolist()
    close(scene.meshes[0].uvs, (0.25, 0.9))
    assert not scene.report.warnings


def test_an_opaque_texture_with_alpha_0_everywhere_shows():
    assert textured([[(9, 8, 7, 0)]]).images[0].pixels.tolist() == [[[9, 8, 7, 255]]]


@pytest.mark.parametrize(("tex_type", "alpha"), [(0x000, 124), (0x100, 124), (0x001, 9), (0x201, 9)])
def test_intensity_formats_turn_grey(tex_type, alpha):
    assert textured([[(200, 100, 50, 9)]], tex_type=tex_type).images[0].pixels.tolist() == [[[124, 124, 124, alpha]]]


@pytest.mark.parametrize(("stored", "texel"), [([1, 2, 3], [1, 2, 3, 255]), ([7], [7, 7, 7, 255])])
def test_three_bytes_a_texel_are_rgb_and_one_is_grey(stored, texel):
    assert textured([[stored] * 4]).images[0].pixels.tolist() == [[texel] * 4]


@pytest.mark.parametrize("fields", [{"img_width": 5}, {"img_index": NONE}, {"img_index": 9}, {"img_height": 0}])
def test_a_short_or_missing_image_is_white(fields):
    scene = textured(**fields)
    close(shown(scene), 1)
    assert said(scene, "TEXTURE_MISSING")


def test_only_mipmap_level_0_is_taken():
    assert textured(img_height=1, tile_height=1).images[0].pixels.tolist() == RAMP[:1].tolist()


def test_a_tile_is_cropped_in_stored_rows_and_wraps():
    scene = textured(tile_width=2, tile_height=1, offset_x=3, offset_y=1)
    assert scene.images[0].pixels.tolist() == RAMP[1:, [3, 0]].tolist()
    assert said(scene, "MEANING_GUESSED")


@pytest.mark.parametrize(
    ("word", "wrap"), [(0, "repeat"), (1, "clamp"), (0x100, "clamp"), (2, "mirror"), (0x200, "mirror")]
)
def test_wrap_words_and_the_point_filter(word, wrap):
    texture = textured(wrap_t=word, block=TexBlock(filter=0)).materials[0].texture
    assert (texture.wrap_s, texture.wrap_t, texture.nearest) == ("repeat", wrap, True)


@pytest.mark.parametrize(
    ("depth", "indices", "bank", "kind", "texels"),
    [
        (4, b"\x10\0\0\0", 1, 0, [[255, 0, 8, 255], [0, 0, 0, 0]]),
        (8, b"\x11\0\0\0", 0, 1, [[0xF8, 0xF8, 0xF8, 3], [0, 0, 0, 0]]),
    ],
)
def test_palettes(depth, indices, bank, kind, texels):
    def prepare(maker):
        maker.add("ci_imgs", appearance.CiImg(NONE, 2, 1, depth, indices=indices))
        maker.add("color_palettes", appearance.ColorPalette(NONE, kind, colors=(np.arange(256) == 17) * 0xF803))

    block = TexBlock(use_palette=1, palette_index=[0], palette_bank=[bank])
    assert textured(RAMP[:1, :2], prepare, block=block).images[0].pixels.tolist() == [texels]


def test_a_flip_book_shows_its_first_image_whatever_its_unused_keys_hold():
    tracks = TexTracks([53], [4], [2], [53], [0], [0], [0, 0], [0, 1])
    scene = textured(prepare=lambda maker: maker.tex(RAMP * 2), tex_anim=0x001, tracks=tracks)
    assert scene.images[0].pixels.tolist() == RAMP[::-1].tolist()
    assert scene.materials[0].extras["niff"]["texs"][0]["tracks"]["img_index"] == [0, 1]
    assert (len(said(scene, "LOOK_APPROXIMATED")), scene.clips) == (1, [])


@pytest.mark.parametrize(("tex_anim", "rate", "frames"), [(0x10, 0, [0, 1, 2]), (0x20, 2, [0, 20, 60])])
def test_a_whole_repeating_tile_scrolls(tex_anim, rate, frames):
    tracks = TexTracks([0], [4], [2], [0, 10, 30], [0, 1, 2], [0, 0, 1], [0], [0])
    (curve,) = textured(tex_anim=tex_anim, frame_rate=rate, tracks=tracks).clips[0].materials
    assert (curve.field, curve.held) == ("uv_offset", True)
    close(curve.seconds * 60, frames)
    close(curve.values, [(0, 0), (0.25, 0), (0.5, -0.5)])


@pytest.mark.parametrize(("widths", "wrap"), [([4], 1), ([2], 0), ([2, 4], 0)])
def test_scrolling_that_moved_uvs_would_not_match_is_left_out(widths, wrap):
    tracks = TexTracks([0] * len(widths), widths, [2] * len(widths), [0, 0], [0, 1], [0, 0], [0], [0])
    scene = textured(tex_anim=0x110, wrap_s=wrap, tracks=tracks)
    assert not scene.clips
    assert said(scene, "LOOK_APPROXIMATED")


def keyed(mode):
    return MatBlock(prim_keys=np.array([(mode, 0, (0, 0, 1, 1)), (mode, 20, (1, 0, 1, 1))], appearance.PRIM_KEY))


@pytest.mark.parametrize(("mode", "halfway"), [(0, 0), (2, 0.21404)])
def test_prim_keys_replace_prim_and_blend_in_srgb(mode, halfway):
    scene = painted(color_type0=0x030F010F, block=keyed(mode))
    (curve,) = scene.clips[0].materials
    assert (scene.materials[0].colour, curve.held) == ((0, 0, 1, 1), mode == 0)
    close(curve.values[np.searchsorted(curve.seconds, 10 / 60, "right") - 1], (halfway, 0, 1, 1))


def test_a_further_clips_own_material_animation_is_reported():
    other = Maker()
    other.mat(block=keyed(2))
    assert said(Maker().load(anim=[other.source("blink.niff")]), "FEATURE_DROPPED")[0].file == "blink.niff"


def test_prim_keys_that_are_baked_into_a_picture_or_never_read_do_not_move():
    scene = painted(color_type0=0x030F0701, block=keyed(2), tex_index=[0])
    assert not scene.clips
    assert said(scene, "LOOK_APPROXIMATED")
    assert not painted(block=keyed(2)).clips
