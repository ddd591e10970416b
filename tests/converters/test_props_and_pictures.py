import math

import numpy as np
import pytest
from PIL import Image

import oldbones
from oldbones.scene.algebra import face_normals

from support import installs as make
from support.outside import compare_poses, validator_findings

WOOD = make.skins({"wood.bmp": (90, 60, 0)})
EIGHTH_TURN = (0, 0, math.sin(math.pi / 8), math.cos(math.pi / 8))


def test_a_prop_is_turned_to_face_the_front():
    scene = oldbones.load(make.prop([make.prop_key(translation=(1, 2, 3))]), textures=WOOD, strict=True)
    assert scene.pose().tolist() == [[-1, 2, -3], [-2, 2, -3], [-1, 3, -3]]
    assert scene.pose_normals().tolist() == [[0, 0, -1]] * 3


def test_a_stretch_along_turned_axes_shears():
    scene = oldbones.load(make.prop([make.prop_key(stretch=EIGHTH_TURN, scale=(3, 1, 1))]), textures=WOOD)
    np.testing.assert_allclose(scene.pose(), [[0, 0, 0], [-2, -1, 0], [1, 2, 0]], atol=1e-6)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("corners", [(0, 1, 2), (0, 2, 1)])
def test_triangles_follow_their_normals(sign, corners):
    scene = oldbones.load(make.prop([make.prop_key(sign=sign)], corners=corners))
    assert face_normals(scene.pose()[scene.triangles]).tolist() == [[0, 0, -sign]]
    assert scene.pose_normals()[0].tolist() == [0, 0, -sign]


@pytest.mark.parametrize(("double_sided", "uv"), [(1, [0.25, 0.875]), (0, [0.75, 0.875])])
def test_the_uv_rule_depends_on_the_material(double_sided, uv):
    scene = oldbones.load(make.prop(double_sided=double_sided), textures=WOOD)
    assert scene.meshes[0].uvs[0].tolist() == uv
    assert scene.materials[0].double_sided == bool(double_sided)


def test_what_the_engine_ignores_is_reported():
    scene = oldbones.load(make.prop([make.prop_key()] * 2, normals=(), opacity=0.5), textures=WOOD)
    assert sorted(d.code for d in scene.report.warnings) == ["FEATURE_DROPPED", "FEATURE_DROPPED", "NORMALS_REBUILT"]


@pytest.mark.parametrize(
    ("data", "code", "path"),
    [
        (make.prop(corners=(0, 1, 3)), "INDEX_OUT_OF_RANGE", "faces/0/position_indices"),
        (make.prop(x=math.nan), "NOT_FINITE", "vertices/1/position"),
        (make.prop([make.prop_key(sign=math.inf)]), "NOT_FINITE", "keys/0/determinant_sign"),
        (make.prop(triangles=0), "NOTHING_TO_CONVERT", ""),
    ],
)
def test_a_faulty_prop_is_refused_by_field(data, code, path):
    with pytest.raises(oldbones.InputError) as caught:
        oldbones.load(data)
    assert caught.value.diagnostic.code == code
    assert caught.value.diagnostic.path.endswith(path)


def test_the_reference_prop(corpus, tmp_path):
    oldbones.convert(corpus / "tlj" / "crate" / "crate.biff", tmp_path / "crate.glb", strict=True)
    assert compare_poses(tmp_path / "crate.glb", corpus / "tlj" / "crate" / "crate.expected.npz")["ok"]
    assert not validator_findings(tmp_path / "crate.glb")


def pixels_of(path):
    with Image.open(path) as image:
        return np.asarray(image.convert("RGBA"))


def test_every_block_mode_with_odd_sides(tmp_path):
    luma_red = b"\x01" + bytes([100, 110, 120, 250, 178, 128])
    keyed = b"\x81" + bytes([255, 0, 255, 1, 2, 3, 4, 5, 6, 7, 8, 9])
    long_clear, luma_blue = b"\xd0\x01", b"\x01" + bytes([50, 0, 0, 0, 128, 228])
    oldbones.convert(make.picture(3, 3, luma_red + keyed + long_clear + luma_blue), tmp_path / "a.png")
    assert pixels_of(tmp_path / "a.png").tolist() == [
        [[170, 64, 100, 255], [180, 74, 110, 255], [0, 0, 0, 0]],
        [[190, 84, 120, 255], [255, 214, 250, 255], [4, 5, 6, 255]],
        [[0, 0, 0, 0], [0, 0, 0, 0], [50, 16, 227, 255]],
    ]


def test_an_end_mark_leaves_the_rest_transparent(tmp_path):
    oldbones.convert(make.picture(4, 2, b"\xff"), tmp_path / "a.png")
    assert pixels_of(tmp_path / "a.png").shape == (2, 4, 4)
    assert not pixels_of(tmp_path / "a.png").any()


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (make.picture(0, 2, b""), "BAD_VALUE"),
        (make.picture(2, 100_000, b"\xff"), "LIMIT_EXCEEDED"),
        (make.biff([]), "NOTHING_TO_CONVERT"),
        (make.body(), "UNKNOWN_FORMAT"),
    ],
)
def test_what_gives_no_picture_is_refused(tmp_path, data, code):
    with pytest.raises(oldbones.InputError, match=code):
        oldbones.convert(data, tmp_path / "a.png")


def test_a_texture_set_gives_a_picture_for_each_image(tmp_path):
    (tmp_path / "mouths.tm").write_bytes(make.skins({"a.bmp": (1, 2, 3), "..\\hår.bmp": (4, 5, 6)}))
    oldbones.convert(tmp_path / "mouths.tm", strict=True)
    assert list(make.files_under(tmp_path)) == ["mouths-png/.._hår.png", "mouths-png/a.png", "mouths.tm"]
    assert pixels_of(tmp_path / "mouths-png" / "a.png")[1, 1].tolist() == [1, 2, 3, 255]
    with pytest.raises(oldbones.UsageError, match="2 images"):
        oldbones.convert(tmp_path / "mouths.tm", tmp_path / "one.png")


def test_the_reference_picture(corpus, tmp_path):
    """The reference is ScummVM's decoding, whose weaker chroma is up to 3 levels from the game's here."""
    oldbones.convert(corpus / "tlj" / "picture" / "picture.xmg", tmp_path / "a.png")
    difference = pixels_of(tmp_path / "a.png") - pixels_of(corpus / "tlj" / "picture" / "picture.expected.png").astype(
        int
    )
    assert np.abs(difference[..., :3]).max() <= 3
    assert not difference[..., 3].any()
