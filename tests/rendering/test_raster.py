"""What the rasteriser draws, against colours and places worked out by hand."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from oldbones.rendering.coverage import SAMPLE_X, SAMPLE_Y, Band, fragments
from oldbones.rendering.shot import Shot
from oldbones.rendering.stage import Stage
from oldbones.scene import Clip, Curve, Curves, Image, Material, MaterialCurve, Morph, MorphChannel, Node, Texture

from support.props import BLUE, GREEN, RED, WHITE, card, cards, quarters, worm

BLACK = (0, 0, 0, 255)


def draw(scene, clip=None, seconds=0.0, size=100, **shot):
    """From the front, a card of half size 1 covers pixels 6 to 93."""
    shot = Shot(**{"size": (size, size), "view": (0, 0), "background": BLACK, **shot})
    return Stage(scene, clip, shot).frame(seconds).astype(int)


def colours_at(picture, *places):
    return [tuple(picture[y, x]) for x, y in places]


def flat(*colour, **fields):
    return Material("flat", colour or (1, 1, 1, 1), unlit=True, **fields)


def covered(corners):
    screen = np.vstack([np.array(corners, np.float32).reshape(-1, 2).T, np.ones(3 * len(corners), np.float32)])
    triangles = np.arange(3 * len(corners)).reshape(-1, 3).T
    found = list(fragments(screen, triangles, np.arange(len(corners)), Band(0, 0, 16, 16)))
    return np.bincount(np.concatenate([[], *(f.samples for f in found)]).astype(int), minlength=1024).reshape(16, 4, 16)


@given(st.integers(0, 10_000))
def test_a_triangle_covers_the_samples_on_the_inner_side_of_its_edges(seed):
    corners = np.random.default_rng(seed).uniform(-8, 24, (3, 2))
    x, y = np.arange(16) + SAMPLE_X[:, None], np.arange(16)[:, None, None] + SAMPLE_Y[:, None]
    sides = np.array(
        [
            (b[0] - a[0]) * (y - a[1]) - (b[1] - a[1]) * (x - a[0])
            for a, b in zip(corners, np.roll(corners, 1, 0), strict=True)
        ]
    )
    clear = np.abs(sides).min(0) > 1e-3
    assert (covered([corners]) == ((sides > 0).all(0) | (sides < 0).all(0)))[clear].all()


@given(st.integers(1, 127), st.integers(1, 127))
def test_a_fan_covers_each_sample_once_even_with_its_hub_on_one(x, y):
    rim = [(0, 0), (8, 0), (16, 0), (16, 16), (0, 16)]
    assert (covered([[(x / 8, y / 8), rim[i - 1], rim[i]] for i in range(5)]) == 1).all()


def test_a_texture_is_upright_and_unmirrored():
    picture = draw(cards([card()], [flat(texture=Texture(0, nearest=True))], [quarters()]))
    assert colours_at(picture, (25, 25), (75, 25), (25, 75), (75, 75), (2, 2)) == [RED, GREEN, BLUE, WHITE, BLACK]


@pytest.mark.parametrize(
    ("wrap", "expected"),
    [("repeat", [RED, GREEN, RED, GREEN]), ("mirror", [RED, GREEN, GREEN, RED]), ("clamp", [RED, GREEN, GREEN, GREEN])],
)
def test_wrap_modes(wrap, expected):
    across = draw(cards([card(uv_span=2)], [flat(texture=Texture(0, wrap_s=wrap, nearest=True))], [quarters()]))
    assert colours_at(across, *((x, 17) for x in (17, 39, 61, 83))) == expected
    turned = quarters(RED, BLUE, GREEN, WHITE)
    down = draw(cards([card(uv_span=2)], [flat(texture=Texture(0, wrap_t=wrap, nearest=True))], [turned]))
    assert colours_at(down, *((17, y) for y in (17, 39, 61, 83))) == expected


def test_a_far_texture_averages_instead_of_sparkling():
    squares = Image("fine", (np.indices((1024, 1024)).sum(0) % 2).astype(np.uint8), np.array([BLACK, WHITE], np.uint8))
    picture = draw(cards([card()], [flat(texture=Texture(0))], [squares]))
    assert np.ptp(picture[10:90, 10:90, :3]) <= 1


def test_textures_are_right_in_perspective():
    scene = cards([card()], [flat(texture=Texture(0, nearest=True))], [quarters()])
    stage = Stage(scene, None, Shot(size=(200, 200), view=(60, 0), background=BLACK))
    middle_x = stage.camera.project(np.zeros((1, 3)))[0, 0]
    for row in stage.frame(0)[[60, 90]]:
        assert abs(np.flatnonzero(row[:, 1] > 128)[0] - middle_x) <= 1


def test_vertex_colours_multiply_the_material_in_linear_light():
    picture = draw(cards([card(colours=np.tile([0.5, 1, 0, 1], (4, 1)))], [flat(1, 0.2, 1, 1)]))
    assert colours_at(picture, (50, 50)) == [(188, 124, 0, 255)]


def test_light_shapes_a_lit_model_and_emission_adds_to_it():
    scene = replace(worm(), materials=[Material("grey", (0.5, 0.5, 0.5, 1))])
    picture = draw(scene)
    assert picture[40, 42, 0] > picture[60, 58, 0] + 30  # the key light is above and to the left
    glowing = draw(replace(scene, materials=[Material("ember", (0, 0, 0, 1), emission=(1, 0, 0))]))
    assert colours_at(glowing, (50, 50)) == [RED]


def test_edges_are_anti_aliased():
    scene = replace(cards([card()], [flat()]), nodes=[Node("tilted", rotation=(0, 0, np.sin(0.1), np.cos(0.1)))])
    assert set(draw(scene)[..., 0].ravel()) == {0, 64, 128, 191, 255}


@pytest.mark.parametrize("order", [1, -1])
def test_the_nearer_surface_wins_in_any_order(order):
    picture = draw(cards([card(0), card(1, z=0.1, half=0.5)][::order], [flat(1, 0, 0, 1), flat(0, 1, 0, 1)]))
    assert colours_at(picture, (50, 50), (15, 50)) == [GREEN, RED]


def test_backs_show_only_when_double_sided_and_are_then_lit_as_fronts():
    assert not draw(cards([card()], [Material("one")]), view=(180, 0))[..., :3].any()
    both = cards([card()], [Material("two", double_sided=True)])
    assert colours_at(draw(both, view=(180, 0)), (50, 50)) == colours_at(draw(both), (50, 50)) != [BLACK]


def test_a_mirrored_node_keeps_its_front():
    scene = cards([card()], [flat(texture=Texture(0, nearest=True))], [quarters()])
    picture = draw(replace(scene, nodes=[Node("mirror", scale=(-1, 1, 1))]))
    assert colours_at(picture, (25, 25), (75, 25)) == [GREEN, RED]


def test_only_a_cut_out_has_holes():
    holed = quarters(RED, (255, 0, 0, 100), RED, RED)
    for mode, expected in (("MASK", BLUE), ("OPAQUE", RED)):
        materials = [flat(0, 0, 1, 1), flat(texture=Texture(0, nearest=True), alpha_mode=mode)]
        picture = draw(cards([card(0), card(1, z=0.01)], materials, [holed]))
        assert colours_at(picture, (25, 25), (75, 25)) == [RED, expected]


@pytest.mark.parametrize("size", [100, 600])
@pytest.mark.parametrize("order", [1, -1])
def test_blended_layers_mix_from_back_to_front_without_seams(order, size):
    materials = [flat(0, 0, 1, 1), flat(1, 0, 0, 0.5, alpha_mode="BLEND"), flat(0, 1, 0, 0.5, alpha_mode="BLEND")]
    layers = [card(1, z=-0.01), card(0), card(1, z=0.01), card(2, z=0.02)]
    inside = draw(cards(layers[::order], materials), size=size)[size // 8 : -size // 8, size // 8 : -size // 8]
    assert np.abs(inside - [63.75, 127.5, 63.75, 255]).max() <= 1


def test_a_transparent_background_keeps_colours_straight():
    picture = draw(cards([card()], [flat(1, 0, 0, 0.5, alpha_mode="BLEND")]), background=(0, 0, 0, 0))
    assert picture[0, 0, 3] == 0
    assert np.abs(picture[50, 50] - [255, 0, 0, 127.5]).max() <= 1


def test_materials_are_animated():
    seconds = np.array([0.0, 1.0])
    curves = [
        MaterialCurve(0, "uv_offset", seconds, np.array([[0, 0], [0.5, 0]]), held=True),
        MaterialCurve(0, "colour", seconds, np.array([[0, 1, 1, 1], [1.0, 1, 1, 1]])),
    ]
    scene = cards([card()], [flat(texture=Texture(0, nearest=True))], [quarters()])
    seen = [colours_at(draw(scene, Clip("c", 1, materials=curves), moment), (25, 25))[0] for moment in (0, 0.5, 1)]
    assert seen == [BLACK, (188, 0, 0, 255), GREEN]


def growing_card():
    mesh = card()
    mesh.morphs = [Morph(0, mesh.influences.positions * 3)]
    clip = Clip("grow", 1, morph_weights=Curves.pack([Curve(0, np.array([0.0, 1]), np.array([[0.0], [1]]))]))
    return cards([mesh], [flat()], morph_channels=[MorphChannel("big")], clips=[clip])


@pytest.mark.parametrize("size", [(90, 90), (160, 40), (40, 160)])
@pytest.mark.parametrize(("scene", "clip"), [(worm(), "hop"), (worm(), "bend"), (growing_card(), "grow")])
def test_the_whole_clip_is_framed_and_fills_the_picture(scene, clip, size):
    stage = Stage(scene, scene.clip(clip), Shot(size=size, background=(0, 0, 0, 0)))
    swept = np.any([stage.frame(moment)[..., 3] for moment in np.linspace(0, 1, 7)], 0)
    assert not swept[[0, -1]].any() and not swept[:, [0, -1]].any()
    assert max(swept.any(0).mean(), swept.any(1).mean()) > 0.8


@pytest.mark.parametrize(("scale", "shift"), [(1e-6, 0), (1e6, 0), (1, 1e6)])
def test_units_and_place_do_not_matter(scale, shift):
    scene = worm()
    moved = replace(
        scene, nodes=[replace(scene.nodes[0], translation=(shift, 0, 0), scale=(scale,) * 3), *scene.nodes[1:]]
    )
    assert np.abs(draw(moved) - draw(scene)).mean() < 0.05


def test_the_skeleton_shows_through_the_skin():
    scene = replace(worm(), materials=[flat(0, 0, 1, 1)])
    plain, boned = draw(scene, size=300), draw(scene, size=300, skeleton=True)
    ys, xs = np.nonzero(boned[..., 0] > 150)
    assert plain[..., 0].max() == 0
    assert np.abs(xs - 149.5).max() < 4
    assert (ys.min(), ys.max()) == pytest.approx((106, 282), abs=4)  # heights 2 and 0 of the 3 that span 18 to 282


def test_memory_does_not_grow_with_overdraw():
    def peak_bytes(layers):
        scene = cards([card(z=index / 1000) for index in range(layers)], [flat()])
        tracemalloc.start()
        draw(scene, size=256)
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak_bytes(60) < 1.5 * peak_bytes(1)
