import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image

import oldbones
from oldbones.scene import Material, Node, Scene, Texture

from support.props import RED, card, cards, overgrown, quarters, worm


def records(path, keyword):
    return [line.split()[1:] for line in path.read_text("utf-8").splitlines() if line.startswith(f"{keyword} ")]


def test_a_card_is_written_literally(tmp_path):
    paint = Material("wet paint", (1, 0.2, 0, 1), Texture(0))
    report = oldbones.save(cards([card()], [Material("unused"), paint][::-1], [quarters()]), tmp_path / "a b.obj")
    assert [path.name for path in report.outputs] == ["a b.obj", "a_b.mtl", "a_b_quarters.png"]
    assert report.diagnostics == []
    assert (tmp_path / "a b.obj").read_text().splitlines() == [
        "mtllib a_b.mtl",
        *("v -1 -1 0", "v 1 -1 0", "v 1 1 0", "v -1 1 0"),
        *("vt 0 0", "vt 1 0", "vt 1 1", "vt 0 1"),
        *["vn 0.00000 0.00000 1.00000"] * 4,
        *("g card", "usemtl wet_paint", "f 1/1/1 2/2/2 3/3/3", "f 1/1/1 3/3/3 4/4/4"),
    ]
    expected = "newmtl wet_paint\nKd 1.0000 0.4845 0.0000\nKs 0 0 0\nillum 1\nmap_Kd a_b_quarters.png\n"
    assert (tmp_path / "a_b.mtl").read_text() == expected
    with Image.open(tmp_path / "a_b_quarters.png") as picture:
        assert picture.getpixel((0, 0)) == RED[:3]


def test_the_command_writes_the_chosen_moment(cli, tmp_path):
    oldbones.save(worm(), tmp_path / "worm.glb")
    assert (
        cli("convert", tmp_path / "worm.glb", "-o", tmp_path / "a.obj", "--clip", "hop", "--time", "0.25").status == 0
    )
    assert np.array(records(tmp_path / "a.obj", "v"), float) == pytest.approx(
        worm().pose() + np.array([1, 1.5, 0]), abs=1e-6
    )


def test_the_first_clip_is_the_default(tmp_path):
    oldbones.save(worm(), tmp_path / "a.obj", time=0.5)
    assert np.array(records(tmp_path / "a.obj", "v"), float) == pytest.approx(worm().pose("bend", 0.5), abs=1e-6)


def test_mirrored_meshes_are_rewound_and_vertex_colours_kept(tmp_path):
    scene = cards([card(), card(node=1, colours=np.tile([0.2, 0, 1, 1], (4, 1)))], [Material("m")])
    oldbones.save(replace(scene, nodes=[Node("a"), Node("b", scale=(-1, 1, 1))]), tmp_path / "a.obj")
    assert records(tmp_path / "a.obj", "g") == [["card"], ["card_2"]]
    assert records(tmp_path / "a.obj", "f")[2] == ["7/7/7", "6/6/6", "5/5/5"]
    colours = [vertex[3:] for vertex in records(tmp_path / "a.obj", "v")[::4]]
    assert colours == [["1.0000"] * 3, ["0.4845", "0.0000", "1.0000"]]


def test_glass_keeps_its_alpha_glow_and_clamping(tmp_path):
    glass = Material("", (1, 1, 1, 0.5), Texture(0, "clamp", "clamp"), (1, 0, 0), unlit=True, alpha_mode="BLEND")
    oldbones.save(cards([card(uv_span=2)], [glass], [quarters()]), tmp_path / "a.obj", strict=True)
    assert (tmp_path / "a.mtl").read_text().splitlines()[3:] == [
        *("illum 0", "Ke 1.0000 0.0000 0.0000", "d 0.5"),
        *("map_Kd -clamp on a_quarters.png", "map_d -clamp on a_quarters.png"),
    ]
    with Image.open(tmp_path / "a_quarters.png") as picture:
        assert picture.mode == "RGBA"


def test_what_obj_cannot_hold_is_reported(tmp_path):
    material = Material("m", texture=Texture(0, "mirror"), alpha_mode="BLEND")
    meshes = [card(uv_span=2), card(), card(colours=np.full((4, 4), 0.5))]
    report = oldbones.save(cards(meshes, [material], [quarters()]), tmp_path / "a.obj")
    assert [(d.code, d.count) for d in report.warnings] == [("FEATURE_DROPPED", 1)] * 2


def test_names_cannot_add_lines_or_leave_the_folder(tmp_path):
    image = replace(quarters(), name="../../x.bmp")
    report = oldbones.save(cards([card()], [Material("m\nKd 0 #", texture=Texture(0))], [image]), tmp_path / "-a.obj")
    assert {path.parent for path in report.outputs} == {tmp_path}
    assert records(tmp_path / "_a.mtl", "newmtl") == [["mKd_0__"]]
    assert records(tmp_path / "_a.mtl", "map_Kd") == [["_a_.._.._x.png"]]


def test_an_absurd_pose_or_a_scene_without_triangles_is_refused(tmp_path):
    with pytest.raises(oldbones.InputError, match="LIMIT_EXCEEDED"):
        oldbones.save(overgrown(), tmp_path / "a.obj")
    with pytest.raises(oldbones.InputError, match="no triangles"):
        oldbones.save(Scene("void"), tmp_path / "a.obj")
