import numpy as np
import pytest

import oldbones
from oldbones.scene import Image, Material, Texture

from support.niff_trips import trip
from support.niff_walker import floats
from support.props import BLUE, GREEN, RED, WHITE, card, cards, quarters


def textured(pixels, meshes=None, wraps=(), **material):
    rgba = np.full((*pixels.shape[:2], 4), 255, np.uint8)
    rgba[..., : pixels.shape[2]] = pixels
    look = Material("skin", texture=Texture(0, *wraps), **material)
    return cards(meshes or [card()], [look], [Image("picture", rgba)])


def noise(height, width, channels=3):
    return np.random.default_rng(1).integers(0, 256, (height, width, channels), np.uint8)


def packed(*colours):
    return tuple(int.from_bytes(bytes(colour)) for colour in colours)


def test_a_small_texture_is_kept_exactly_bottom_row_first(tmp_path):
    done = trip(
        cards([card()], [Material("skin", texture=Texture(0, "mirror", "clamp", True))], [quarters()]), tmp_path
    )
    assert not done.report.warnings
    assert done.file.img[0][6:10] == packed(BLUE, WHITE, RED, GREEN)
    assert done.file.tex[0][6:8] == (2, 0x100) and done.file.tex[0][20] == 0
    assert floats(done.file.st[0][5:]) == (0, 0, 1, 0, 1, 1, 0, 1)
    assert done.file.mat[0][4:10] == (0x01010101, 0x12, 0x010F040F, 0xFFFFFFFF, 0x0F0F0F04, 0xFFFFFFFF)


@pytest.mark.parametrize(
    ("pixels", "mode", "tex_type"),
    [
        (noise(64, 64, 1).repeat(3, 2), "OPAQUE", 0x100),
        (noise(64, 64) // 128 * 255, "OPAQUE", 0x002),
        (noise(32, 64), "OPAQUE", 0x205),
        (noise(32, 32), "OPAQUE", 0x405),
        (noise(64, 32, 4), "MASK", 0x205),
        (noise(100, 70, 4), "BLEND", 0x405),
        (noise(32, 64, 2)[..., [0, 0, 0, 1]], "BLEND", 0x201),
    ],
)
def test_the_format_suits_the_picture(tmp_path, pixels, mode, tex_type):
    done = trip(textured(pixels, alpha_mode=mode), tmp_path)
    assert {tex[5] for tex in done.file.tex} == {tex_type}
    assert done.scene.materials[0].alpha_mode == mode


@pytest.mark.parametrize(("wrap", "row"), [("repeat", "abababab"), ("mirror", "abbaabba"), ("clamp", "abbbbbbb")])
def test_a_narrow_texture_is_continued_to_a_whole_row(tmp_path, wrap, row):
    scene = textured(np.uint8([[[10] * 3, [200] * 3]]))
    scene.materials[0].texture = Texture(0, wrap, wrap)
    done = trip(scene, tmp_path, strict=True)
    assert [word >> 24 for word in done.file.img[0][6:-1]] == [{"a": 10, "b": 200}[letter] for letter in row]
    assert max(floats(done.file.st[0][5::2])) == 0.25


def test_an_atlas_is_cut_to_what_is_used(tmp_path):
    near, far = card(uv_span=20 / 512), card(z=1, uv_span=20 / 512)
    near.uvs, far.uvs = near.uvs + 10 / 512, far.uvs + 400 / 512
    pixels = noise(512, 512)
    done = trip(textured(pixels, [near, far]), tmp_path)
    assert len(done.file.tex) == 2 and "TEXTURE_REDUCED" not in done.codes
    for mesh in done.scene.meshes:
        image = done.scene.images[done.scene.materials[mesh.material].texture.image].rgba()
        x, y = np.rint(mesh.uvs.min(0) * image.shape[1::-1]).astype(int)
        start = 400 if mesh.influences.positions[0, 0, 2] else 10
        assert (image[y : y + 20, x : x + 20, :3] == pixels[start : start + 20, start : start + 20]).all()


@pytest.mark.parametrize("wrap", ["repeat", "mirror"])
def test_st_is_positive_and_within_reach(tmp_path, wrap):
    near, far = card(uv_span=100), card(z=1, uv_span=3)
    near.uvs, far.uvs = near.uvs - 50.25, far.uvs + 7001.5
    near.triangles, far.triangles = near.triangles[:1], far.triangles[:1]
    done = trip(textured(noise(30, 51), [near, far], (wrap, wrap)), tmp_path)
    assert "TEXTURE_REDUCED" in done.codes
    for mesh in done.scene.meshes:
        size = done.scene.images[done.scene.materials[mesh.material].texture.image].rgba().shape[1::-1]
        st = mesh.uvs * (1, -1) + (0, 1)
        assert st.min() >= 0 and (st * size).max() < 1024


def test_far_apart_triangles_move_by_whole_periods(tmp_path):
    mesh = card()
    mesh.influences, mesh.triangles = mesh.influences[np.array([0, 1, 2, 0, 2, 3])], np.arange(6).reshape(2, 3)
    mesh.uvs = np.tile([[0, 0], [0.5, 0], [0.5, 0.5]], (2, 1)) + np.repeat([0, 5000], 3)[:, None]
    done = trip(textured(noise(8, 8), [mesh]), tmp_path)
    assert floats(done.file.st[0][5:]) == (0, 1, 0.5, 1, 0.5, 0.5) * 2


@pytest.mark.parametrize("version", ["1.0", "2.0"])
@pytest.mark.parametrize("colour", [(0.8, 0.2, 0.05, 0.5), (0, 0, 0, 1)])
def test_a_lit_colour_comes_back(tmp_path, version, colour):
    material = Material("glass", colour, alpha_mode="BLEND", double_sided=True)
    back = trip(cards([card()], [material]), tmp_path, niff_version=version, strict=True).scene.materials[0]
    assert np.allclose(back.colour, colour, atol=1e-3)
    assert (back.name, back.alpha_mode, back.double_sided, back.unlit) == ("glass", "BLEND", True, False)


def test_version_1_tints_the_texture_and_reports_emission(tmp_path):
    scene = textured(np.full((2, 2, 3), 200, np.uint8), colour=(1, 0, 1, 1), emission=(0.2, 0, 0))
    assert np.allclose(trip(scene, tmp_path).scene.materials[0].emission, (0.2, 0, 0), atol=1e-6)
    done = trip(scene, tmp_path, niff_version="1.0")
    assert set(done.file.img[0][6:]) == set(packed((200, 0, 200, 255))) and "FEATURE_DROPPED" in done.codes


def test_vertex_colours_outrank_lighting(tmp_path):
    colours = np.array([[1, 0, 0, 1], [0, 1, 0, 1], [0, 0, 1, 1], [1, 1, 1, 1.0]])
    scene = cards([card(colours=colours), card(z=1)], [Material("paint", (0.5, 0.5, 0.5, 1))])
    done = trip(scene, tmp_path)
    lit, painted = sorted(done.scene.meshes, key=lambda mesh: done.scene.materials[mesh.material].unlit)
    assert "LIGHTING_DROPPED" in done.codes and lit.colours is None
    assert np.allclose(sorted(painted.colours[:, :3].tolist()), sorted((colours[:, :3] / 2).tolist()), atol=1e-6)
    with pytest.raises(oldbones.LossError):
        trip(scene, tmp_path, strict=True)


def test_each_render_mode_gets_an_obj(tmp_path):
    materials = [Material(mode, alpha_mode=mode, unlit=True) for mode in ("OPAQUE", "MASK", "BLEND")]
    done = trip(cards([card(k) for k in range(3)], materials), tmp_path)
    assert [obj[9] for obj in done.file.obj if obj[5]] == [0xD00000, 0x700000, 0x500000]
