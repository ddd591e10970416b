import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import CubicHermiteSpline
from scipy.spatial.transform import Rotation

from support.gltfs import TRIANGLE, Gltf, encoded, refusal, said

RISE = [[0, 0, 0], [0, 0, 4]]
PBR = "/materials/0/pbrMetallicRoughness"
TRANSFORM = f"{PBR}/baseColorTexture/extensions/KHR_texture_transform"


def height(scene, seconds):
    return scene.pose(0, seconds)[0, 2]


@pytest.mark.parametrize("path", ["translation", "/nodes/0/translation"])
@pytest.mark.parametrize(("interpolation", "heights"), [("LINEAR", [0, 1, 4]), ("STEP", [0, 0, 4])])
def test_keys_are_followed_and_held_outside(path, interpolation, heights):
    scene = Gltf().animate(path, [1, 3], RISE, interpolation).load()
    assert [height(scene, seconds) for seconds in (0, 1.5, 9)] == heights
    assert scene.clips[0].duration == 3


@pytest.mark.parametrize("path", ["translation", "rotation", "scale"])
def test_a_spline_is_baked_to_within_its_tolerance(path):
    seconds, moments = np.array([0, 0.5, 2]), np.linspace(0, 2, 301)
    values, slopes = np.random.default_rng(1).normal(size=(2, 3, 4 if path == "rotation" else 3)).astype(np.float32)
    keys = np.stack([slopes, values, slopes], 1).reshape(9, -1)
    scene = Gltf().animate(path, seconds, keys, "CUBICSPLINE").animate("weights", [0], [1]).load()
    true = CubicHermiteSpline(seconds, values, slopes)(moments)
    expected = Rotation.from_quat(true).apply(TRIANGLE[1]) if path == "rotation" else None
    expected = {"translation": true[:, :3] + TRIANGLE[1], "scale": true[:, :3] * TRIANGLE[1]}.get(path, expected)
    assert_allclose([scene.pose(0, now)[1] for now in moments], expected, atol=1e-5 * 2**0.5, rtol=0)


def test_a_straight_spline_gains_no_keys():
    keys = [[0, 0, 2], RISE[0], [0, 0, 2], [0, 0, 2], RISE[1], [0, 0, 2]]
    assert Gltf().animate("translation", [0, 2], keys, "CUBICSPLINE").load().clips[0].translations.seconds.tolist() == [
        0,
        2,
    ]


def test_a_spline_through_the_zero_quaternion_ends():
    keys = [[0] * 4, [0, 0, 0, 1], [0] * 4, [0] * 4, [0, 0, 0, -1], [1, 0, 0, 0]]
    curves = Gltf().animate("rotation", [0, 1], keys, "CUBICSPLINE").load().clips[0].rotations
    assert_allclose(np.linalg.norm(curves.values, axis=1), 1, atol=1e-6)


def test_two_keys_at_one_time_are_a_jump():
    scene = Gltf().animate("translation", [0, 1, 1], [RISE[0], *RISE]).load()
    assert [height(scene, 0.999), height(scene, 1.001)] == [0, 4]
    assert np.diff(scene.clips[0].translations.seconds).min() > 0


def test_a_clip_that_starts_early_is_moved_whole():
    scene = Gltf().animate("translation", [-1, 1], RISE).animate("scale", [0], [[1, 1, 1]]).load()
    assert (height(scene, 1), scene.clips[0].duration, scene.clips[0].scales.seconds.tolist()) == (2, 2, [1])
    assert scene.report.warnings[0].code == "CLIP_SHIFTED"


@pytest.mark.parametrize(
    ("seconds", "values", "expected"),
    [
        ([1, 0], RISE, ("BAD_VALUE", "/animations/0/samplers/1/input")),
        ([np.nan], RISE[:1], ("BAD_VALUE", "/animations/0/samplers/1/input")),
        ([0, 1], [[0, 0, np.nan]] * 2, ("NOT_FINITE", "/animations/0/samplers/1/output")),
        ([0, 1, 2], RISE, ("BAD_VALUE", "/animations/0/samplers/1")),
        ([0, 1e9], RISE, ("LIMIT_EXCEEDED", "/animations/0")),
    ],
)
def test_bad_keys_are_refused(seconds, values, expected):
    assert refusal(Gltf().animate("scale", [0, 1], RISE).animate("translation", seconds, values)) == expected


def test_clips_get_names_of_their_own():
    gltf = Gltf()
    gltf["animations"] = [{"name": "walk"}, {}, {"name": "walk"}]
    assert [clip.name for clip in gltf.load().clips] == ["walk", "clip_1", "walk_2"]


def scrolling(rest):
    gltf = Gltf().paint(encoded((0, 0, 0)), extensions={"KHR_texture_transform": rest})
    gltf.animate(f"{PBR}/baseColorFactor", [0], [[1, 0, 0, 2]], "STEP")
    return gltf.animate(f"{TRANSFORM}/offset", [0], [[1, 1]]).animate(f"{TRANSFORM}/scale", [0], [[4, 4]])


def test_material_curves_allow_for_the_baked_transform():
    curves = scrolling({"scale": [2, 4]}).load().clips[0].materials
    found = [(curve.field, curve.values.tolist(), curve.held) for curve in curves]
    assert found == [("colour", [[1, 0, 0, 1]], True), ("uv_offset", [[1, 1]], False), ("uv_scale", [[2, 1]], False)]


def test_curves_that_the_scene_cannot_hold_are_counted():
    scene = scrolling({"offset": [1, 0]}).animate("/cameras/0/perspective/yfov", [0], [1]).load()
    assert scene.clips[0].materials[1].values.tolist() == [[0, 1]]
    assert list(said(scene).values()) == [2]
