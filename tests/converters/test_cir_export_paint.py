"""Materials written as CIR and TM: what the game shows at a point must be what the source shows there."""

import numpy as np
import pytest

import oldbones
from oldbones.formats.tlj import biff
from oldbones.scene import Image, Influences, Material, Mesh, Node, Scene, Texture

POINTS = np.array([[0.6, 0.3, 0.1], [0.12, 0.21, 0.67], [0.31, 0.52, 0.17]])
SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1.0]])


def picture(width=8, height=4):
    y, x = np.mgrid[:height, :width]
    return np.stack([x * 255 // width, y * 255 // height, 0 * x + 200, 0 * x + 255], -1).astype(np.uint8)


def quad(uvs=SQUARE, material=0, colours=None):
    part = Influences.rigid(0, np.column_stack([SQUARE, np.zeros(4)]), np.tile([0, 0, 1.0], (4, 1)))
    return Mesh("quad", 0, part, np.array([[0, 1, 2], [0, 2, 3]]), material, uvs=uvs, colours=colours)


def scene_of(meshes, *materials, pixels=None):
    image = Image("maps/skin.png", picture() if pixels is None else pixels)
    return Scene("", [Node("")], meshes, list(materials), [image])


def texels(scene):
    """Return the nearest texel at a few points of every triangle."""
    found = []
    for mesh in scene.meshes:
        texture = scene.materials[mesh.material].texture
        pixels, uvs = scene.images[texture.image].rgba(), POINTS @ mesh.uvs[mesh.triangles]
        rules = {
            "repeat": lambda u: u % 1,
            "clamp": lambda u: u.clip(0, 0.9999),
            "mirror": lambda u: 1 - abs(u % 2 - 1),
        }
        x = rules[texture.wrap_s](uvs[..., 0]) * pixels.shape[1]
        y = rules[texture.wrap_t](uvs[..., 1]) * pixels.shape[0]
        found.append(pixels[y.astype(int), x.astype(int), :3].astype(int))
    return np.concatenate(found)


@pytest.fixture
def through_cir(tmp_path):
    def run(scene):
        report = oldbones.save(scene, tmp_path / "a.cir")
        return oldbones.load(tmp_path / "a.cir"), {d.code: d.message for d in report.diagnostics}

    return run


@pytest.mark.parametrize("wraps", [("repeat", "repeat"), ("clamp", "clamp"), ("mirror", "repeat"), ("repeat", "clamp")])
@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1, -1), (0.5, 3.2), (2.6, -0.7)])
def test_every_wrap_mode_shows_the_same_texels(through_cir, wraps, scale, shift):
    scene = scene_of([quad(SQUARE * scale + shift), quad()], Material("", texture=Texture(0, *wraps)))
    np.testing.assert_array_equal(texels(through_cir(scene)[0]), texels(scene))


def test_triangles_in_other_tiles_move_without_enlarging_the_picture(through_cir):
    uvs = np.array([[1, 0], [2, 0], [1, 1], [0, 1.0]])
    scene = scene_of([quad(uvs)], Material("", texture=Texture(0)))
    back, _ = through_cir(scene)
    assert (back.images[0].pixels.shape, len(back.pose())) == ((4, 8), 6)
    np.testing.assert_array_equal(texels(back), texels(scene))


def test_a_picture_that_repeats_very_often_is_shrunk(through_cir):
    back, said = through_cir(scene_of([quad(SQUARE * [1024, 1])], Material("", texture=Texture(0))))
    assert back.images[0].pixels.shape == (4, 2048)
    assert "8 x 4 to 2 x 4" in said["TM_SHRUNK"]


def test_colour_factors_and_even_vertex_colours_are_multiplied_into_pictures(through_cir):
    white = np.full((2, 2, 4), 255, np.uint8)
    meshes = [quad(), quad(material=1), quad(material=1, colours=np.tile([1, 0.5, 1, 1], (4, 1))), quad(material=2)]
    plain, tinted = Material("a", texture=Texture(0)), Material("b", (0.5, 0.5, 0, 1), Texture(0))
    back, _ = through_cir(scene_of(meshes, plain, tinted, plain, pixels=white))
    assert texels(back)[::2, 0].tolist() == [[255, 255, 255], [188, 188, 0], [188, 137, 0], [255, 255, 255]]
    assert sorted(image.name for image in back.images) == ["skin.bmp", "skin_2.bmp", "skin_3.bmp"]


def test_a_plain_colour_is_stored_for_display_and_needs_no_tm(tmp_path):
    oldbones.save(scene_of([quad(None)], Material("a", (0.5, 1, 0, 1)), Material("unused")), tmp_path / "a.cir")
    (material,) = oldbones.read(tmp_path / "a.cir").materials
    assert (material.red, material.green, material.blue) == pytest.approx((0.73536, 1, 0), abs=1e-5)
    assert not (tmp_path / "a.tm").exists()


def test_vertex_colours_become_a_picture(through_cir):
    colours = np.array([[1, 0, 0, 1], [0, 1, 0, 1], [0, 0, 1, 1], [0, 0, 1, 1.0]])
    back, _ = through_cir(scene_of([quad(None, colours=colours)], Material("a")))
    mesh, pixels = back.meshes[0], back.images[0].rgba()
    corners = mesh.uvs[mesh.triangles[0]] * len(pixels)
    x, y = np.vstack([corners, corners.mean(0)]).astype(int).T
    assert pixels[y, x, :3].tolist() == [[255, 0, 0], [0, 255, 0], [0, 0, 255], [85, 85, 85]]


def test_vertex_colours_over_a_texture_are_a_reported_loss(through_cir):
    colours = np.repeat([[1.0], [1], [0], [0]], 4, axis=1)
    back, said = through_cir(scene_of([quad(colours=colours)], Material("a", texture=Texture(0))))
    assert sorted(texels(back)[:, 0, 2].tolist()) == [pytest.approx(66, abs=3), pytest.approx(133, abs=3)]
    assert "cut to 2, which are off by up to 170 levels" in said["FEATURE_DROPPED"]


def test_flat_patches_of_vertex_colour_each_tint_the_texture_exactly(through_cir):
    mesh = quad()
    corners = mesh.triangles.ravel()
    mesh.influences, mesh.uvs, mesh.triangles = mesh.influences[corners], SQUARE[corners], np.arange(6).reshape(2, 3)
    mesh.colours = np.repeat([[1.0, 1, 0, 1], [1, 1, 1, 1]], 3, axis=0)
    back, said = through_cir(scene_of([mesh], Material("a", texture=Texture(0))))
    assert texels(back)[:, 0, 2].tolist() == [0, 200]
    assert "FEATURE_DROPPED" not in said


def test_a_material_that_only_glows_takes_the_colour_of_its_glow(through_cir):
    back, _ = through_cir(scene_of([quad()], Material("eye", (0, 0, 0, 1), emission=(0, 1, 0.25))))
    assert back.materials[0].colour == pytest.approx((0, 1, 0.25, 1), abs=1e-6)


def test_a_small_unfiltered_picture_is_enlarged_to_stay_crisp(through_cir):
    scene = scene_of([quad()], Material("", texture=Texture(0, nearest=True)))
    back, _ = through_cir(scene)
    assert back.images[0].pixels.shape == (128, 256)
    np.testing.assert_array_equal(texels(back), texels(scene))


def test_images_hang_from_their_palettes_with_mip_levels(through_cir, tmp_path):
    _, said = through_cir(scene_of([quad()], Material("", texture=Texture(0)), pixels=picture(64, 20)))
    (palette,) = oldbones.read(tmp_path / "a.tm").chunks
    (image,) = palette.children
    assert (palette.type, len(palette.payload.colours), image.type) == (biff.PALETTE, 256, biff.IMAGE)
    assert [len(level) for level in image.payload.levels] == [64 * 20, 32 * 10, 16 * 5, 8 * 2, 4 * 1]
    smallest = palette.payload.colours[list(image.payload.levels[-1])]
    np.testing.assert_allclose(smallest[:, 0], [30, 94, 158, 222], atol=12)
    assert "levels of 255" in said["TM_PALETTE"]


def test_a_very_large_picture_is_shrunk(through_cir):
    back, said = through_cir(scene_of([quad()], Material("", texture=Texture(0)), pixels=picture(4096, 2)))
    assert back.images[0].pixels.shape == (2, 2048)
    assert "4096 x 2 to 2048 x 2" in said["TM_SHRUNK"]
