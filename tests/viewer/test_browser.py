"""The page in Chromium. Every test also fails on a console error or an outside request: see `open_tab`."""

import numpy as np
import pytest
from msgspec.structs import replace
from scipy.ndimage import binary_dilation

import oldbones
from oldbones.diagnostics import Report
from oldbones.diagnostics.codes import TEXTURE_MISSING
from oldbones.rendering.shot import Shot
from oldbones.rendering.stage import Stage
from oldbones.scene import Clip, Material, MaterialCurve, Node, Scene, Texture

from support.browser import serving
from support.props import RED, card, cards, quarters, worm

MARKUP = "</script><img src=x onerror=alert(1)><!--$title"


def changed(a, b):
    """Return how many pixels clearly differ."""
    return int((np.abs(a - b).max(-1) > 24).sum())


def area(picture):
    return changed(picture, picture[0, 0])


def count_of(picture, *, red=False, green=False, blue=False):
    """Count the pixels that are bright in just those channels."""
    return int(np.where([red, green, blue], picture > 170, picture < 130).all(-1).sum())


def test_it_starts_playing_and_the_clock_obeys(open_tab):
    tab = open_tab(worm())
    page, first = tab.page, tab.picture()
    assert any(changed(first, tab.picture()) > 500 for _ in range(10))

    page.click("#play")
    assert page.get_attribute("#play", "aria-label") == "Play"
    assert changed(tab.picture(), tab.picture()) == 0
    tab.scrub(0)
    straight = tab.picture()
    tab.scrub(0.5)
    bent = tab.picture()
    assert page.text_content("#clock") == "0.50 / 1.00 s" and changed(straight, bent) > 3000

    assert page.locator("#clip option").all_text_contents() == ["bend", "hop", "(rest pose)"]
    page.select_option("#clip", "hop")
    tab.scrub(0.5)
    assert changed(bent, tab.picture()) > 3000
    page.select_option("#clip", "(rest pose)")
    assert page.is_disabled("#scrub")

    page.select_option("#clip", "bend")
    for speed, expected in (("0.25", 0.05), ("4", 0.8)):
        page.select_option("#speed", speed)
        script = "player.pauseAt(0); player.play(true); player.advance(0.2); return player.seconds"
        assert tab.run(script) == pytest.approx(expected)


def test_the_mouse_orbits_and_zooms(open_tab):
    tab = open_tab(worm())
    tab.scrub(0.5)
    mouse, start = tab.page.mouse, tab.picture()
    mouse.move(200, 200)
    mouse.down()
    mouse.move(320, 220)
    mouse.up()
    turned = tab.picture()
    assert changed(start, turned) > 3000
    mouse.wheel(0, 900)
    assert area(tab.picture()) < 0.8 * area(turned)
    tab.page.click("#reset")
    assert changed(start, tab.picture()) == 0


def test_each_overlay_comes_and_goes_and_follows_the_pose(open_tab):
    tab = open_tab(replace(worm(), materials=[Material("green", (0, 0.8, 0, 1))]))
    tab.page.uncheck("#floor")
    tab.scrub(0.5)
    plain = tab.picture()
    near_model = binary_dilation(plain[..., 1] > 70, iterations=12)
    for name in ("skeleton", "wireframe", "normals", "floor"):
        tab.page.check(f"#{name}")
        shown = tab.picture()
        assert changed(plain, shown) > 150, name
        assert name == "floor" or changed(plain[~near_model], shown[~near_model]) == 0, f"{name} is not bent"
        tab.page.uncheck(f"#{name}")
        assert changed(plain, tab.picture()) == 0, name


def test_the_heat_map_is_hot_where_the_joint_pulls(open_tab):
    scene = worm()
    tab = open_tab(scene)
    tab.scrub(0)
    plain, heights = tab.picture(), []
    assert tab.page.locator("#joint option").all_text_contents() == ["(none)", "tail", "belly", "head"]
    for index, joint in enumerate(("tail", "belly", "head")):
        tab.page.select_option("#joint", joint)
        red, green, blue = np.moveaxis(tab.picture(), -1, 0)
        heights.append(np.nonzero((red > 150) & (green > blue + 40))[0].mean())
        part = scene.meshes[0].influences
        assert (
            tab.page.text_content("#moved")
            == f"It moves {((part.joints == index) & (part.weights > 0)).sum()} vertices."
        )
    assert heights[0] - 50 > heights[1] > heights[2] + 50
    tab.page.select_option("#joint", "(none)")
    assert changed(plain, tab.picture()) == 0


def test_a_rigid_part_belongs_to_its_node(open_tab):
    scene = replace(cards([card(), card(node=1)], [Material("m")]), nodes=[Node("body"), Node("lid.l", 0, (0, 3, 0))])
    tab = open_tab(scene)
    tab.page.select_option("#joint", "lid.l")
    upper, lower = np.array_split(tab.picture(), 2)
    assert count_of(upper, red=True, green=True) > 3000 and count_of(lower, red=True, green=True) == 0


def test_the_keyboard_does_it_all(open_tab):
    tab = open_tab(worm())
    page, press = tab.page, tab.page.keyboard.press
    press(" ")
    assert page.get_attribute("#play", "aria-label") == "Play"
    press("]")
    for key in "...,":
        press(key)
    assert (page.input_value("#clip"), page.text_content("#clock")) == ("hop", "0.07 / 1.00 s")
    for key in ("ArrowLeft", "ArrowUp", "+", "r"):
        before = tab.picture()
        press(key)
        assert changed(before, tab.picture()) > 150, key
    before = area(tab.picture())
    press("+")
    assert area(tab.picture()) > before
    for key in "swnf":
        press(key)
    assert [page.is_checked(f"#{name}") for name in ("skeleton", "wireframe", "normals", "floor")] == [True] * 3 + [
        False
    ]

    stops = []
    for _ in range(12):
        press("Tab")
        stops.append(page.evaluate("document.activeElement.id"))
    assert " ".join(stops) == "canvas play scrub speed reset download clip skeleton wireframe normals floor joint"


def test_names_and_warnings_stay_text(open_tab):
    scene = worm()
    report = Report(diagnostics=[TEXTURE_MISSING(MARKUP, file=MARKUP)])
    tab = open_tab(replace(scene, name=MARKUP, clips=[replace(scene.clips[0], name=MARKUP)], report=report))
    assert tab.page.title().startswith(MARKUP)
    assert tab.page.text_content("#name") == tab.page.input_value("#clip") == MARKUP
    assert tab.page.text_content("#warnings .warning") == f"warning TEXTURE_MISSING{MARKUP}"
    assert tab.page.locator("img").count() == 0


def test_a_scene_without_triangles_opens(open_tab):
    assert open_tab(Scene("void")).page.text_content("#counts") == "0 triangles · 0 nodes · 0 clips"


@pytest.fixture
def folder(tmp_path):
    oldbones.save(worm(), tmp_path / "in" / "a worm.glb")
    oldbones.save(cards([card()], [Material("m", (1, 0, 0, 1))]), tmp_path / "in" / "sub" / "Åse & co.glb")
    (tmp_path / "in" / "broken.glb").write_bytes(b"glTF\2\0\0\0")
    return tmp_path / "in"


def test_a_folder_is_searched_and_converted_on_demand(open_tab, folder, tmp_path):
    with serving(folder) as server:
        tab = open_tab(server.url)
        page = tab.page
        assert page.locator("#models span").all_text_contents() == ["a worm.glb", "broken.glb", "Åse & co.glb"]
        page.wait_for_function("document.querySelector('#models img').naturalWidth === 192")
        assert [url for url in tab.requests if url.endswith("/glb")] == [f"{server.url}models/0/glb"]

        page.keyboard.press("/")
        page.keyboard.type("ASE")
        assert page.text_content("#found") == "1 of 3 models"
        page.keyboard.press("Enter")
        tab.wait_until_loaded()
        assert count_of(tab.picture(), red=True) > 10_000
        with page.expect_download() as download:
            page.click("#download")
        oldbones.convert(folder / "sub" / "Åse & co.glb", tmp_path / "direct.glb")
        assert download.value.suggested_filename == "Åse & co.glb"
        assert download.value.path().read_bytes() == (tmp_path / "direct.glb").read_bytes()

        page.fill("#search", "")
        page.press("#models :checked", "ArrowUp")
        tab.wait_until_loaded()
        assert "broken.glb: error" in page.text_content("#status") and page.is_hidden("#download")


def test_a_folder_as_one_page_fits_a_phone(open_tab, folder):
    tab = open_tab(folder, width=340, height=700)
    tab.page.click("#models label:last-child")
    tab.wait_until_loaded()
    assert count_of(tab.picture(), red=True) > 10_000
    assert tab.page.evaluate("document.documentElement.scrollWidth") == 340
    for control in ("canvas", "#search", "#play", "#scrub", "#speed", "#reset", "#joint", "#download"):
        box = tab.page.locator(control).bounding_box()
        assert box["x"] >= 0 and box["x"] + box["width"] <= 340 and box["width"] >= 36, control


def test_a_game_has_outfits(open_tab, corpus):
    with serving(corpus / "tlj" / "game") as server:
        tab = open_tab(server.url)
        tab.page.locator("#models label", has_text="Åse").first.click()
        tab.wait_until_loaded()
        tab.scrub(0)
        usual = tab.picture()
        tab.page.select_option("#outfit", "Coat")
        tab.wait_until_loaded()
        assert changed(usual, tab.picture()) > 100  # the same mesh, in another texture
        assert tab.page.get_attribute("#download", "download") == "Åse - Coat.glb"


def showcase():
    """Every way that a surface can look, with a clip that changes two of the materials."""
    materials = [
        Material("lit", (1, 0.9, 0.8, 1), Texture(0, "mirror", "clamp"), emission=(0.05, 0, 0.1)),
        Material("glass", (0.2, 1, 0.4, 0.5), alpha_mode="BLEND", unlit=True),
        Material("leaf", texture=Texture(1, nearest=True), alpha_mode="MASK", double_sided=True),
        Material("painted"),
    ]
    paint = np.array([[1, 0, 0, 1], [0, 1, 0, 1], [0, 0, 1, 1], [1.0, 1, 1, 1]])
    meshes = [
        card(0, uv_span=2),
        card(1, z=0.6, half=0.7),
        card(2, half=0.4, node=1),
        card(3, half=0.5, node=2, colours=paint),
    ]
    nodes = [
        Node("root"),
        Node("turned", 0, (0.5, 0, 1), (0, 1, 0, 0)),
        Node("mirrored", 0, (-1, 0.8, 0.3), scale=(-1, 1, 1)),
    ]
    seconds = np.array([0.0, 1.0])
    curves = [
        MaterialCurve(0, "uv_offset", seconds, np.array([[0, 0], [0.7, 0]])),
        MaterialCurve(1, "colour", seconds, np.array([[0.2, 1, 0.4, 0.5], [1, 0, 0, 0.2]])),
    ]
    images = [quarters(), quarters(RED, (0, 0, 0, 0), (0, 0, 0, 0), RED)]
    return Scene("showcase", nodes, meshes, materials, images, [Clip("change", 1, materials=curves)])


def assert_agreement(tab, scene):
    """Compare the model's pixels. One of a pixel's four samples is worth up to 64 levels, and the browser rounds
    corners to a grid, so it decides a few samples on an edge the other way."""
    tab.page.uncheck("#floor")
    tab.page.select_option("#clip", index=0)
    tab.scrub(0.4)
    stage = Stage(scene, scene.clips[0], Shot(size=tab.picture().shape[1::-1], view=(40, 15)))
    eye, backwards = stage.camera.eye, stage.camera.world_to_view[2]
    script = "stage.camera.position.set(...argument[0]); stage.controls.target.set(...argument[1]);"
    tab.run(f"{script} stage.controls.update()", [eye.tolist(), (eye - backwards * stage.camera.distance).tolist()])
    theirs = tab.picture()

    def differences(seconds):
        ours = stage.frame(seconds)[..., :3]
        return np.abs(theirs - ours)[(ours != ours[0, 0]).any(-1) | (theirs != ours[0, 0]).any(-1)]

    same_moment = differences(0.4)
    assert len(same_moment) > 5000
    assert same_moment.mean() < 1.5 < differences(0.3).mean()
    assert (same_moment.max(1) > 64).mean() < 0.005


@pytest.mark.parametrize("make", [worm, showcase])
def test_render_agrees_with_the_browser(open_tab, make):
    assert_agreement(open_tab(make()), make())


@pytest.mark.parametrize("name", ["tlj/knight/knight.cir", "niff/made/cluster_fox.niff"])
def test_render_agrees_with_the_browser_on_reference_characters(open_tab, corpus, name):
    assert_agreement(open_tab(corpus / name), oldbones.load(corpus / name))
