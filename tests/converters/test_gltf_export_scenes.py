"""Clips, materials, cameras and files, as the glTF exporter writes them."""

import io
import json

import numpy as np
import PIL.Image
import pytest
from numpy.testing import assert_allclose

import oldbones
from oldbones.formats.png import encode_png
from oldbones.scene import (
    Camera,
    Clip,
    Curve,
    Curves,
    Image,
    Influences,
    Light,
    Material,
    MaterialCurve,
    Mesh,
    Morph,
    MorphChannel,
    Node,
    Scene,
    Texture,
)
from oldbones.scene.clip import separate

from support.outside import validator_findings
from support.random_rigs import Glb, random_rig, worst_error

PIXELS = np.random.default_rng(0).integers(0, 256, (3, 5, 4), dtype=np.uint8)


def triangle(**changes):
    corners = np.eye(3, dtype="f4")
    mesh = Mesh("tri", 0, Influences.rigid(0, corners, corners), np.array([[0, 1, 2]]), 0, uvs=corners[:, :2])
    return Scene("tri", **{"nodes": [Node("a"), Node("b")], "meshes": [mesh], "materials": [Material("m")]} | changes)


def curves(target, seconds, values, held=False):
    return Curves.pack([Curve(target, np.array(seconds, float), np.array(values, float), held)])


@pytest.fixture
def export(tmp_path):
    def run(scene, **options):
        oldbones.save(scene, tmp_path / "a.glb", **options)
        assert worst_error(scene, tmp_path / "a.glb") < 1e-6
        assert validator_findings(tmp_path / "a.glb") == []
        return Glb(tmp_path / "a.glb")

    return run


def test_rotation_keys_are_at_most_15_degrees_apart(export):
    for _, path, _, keys, _ in export(random_rig(1)).curves("walk"):
        if path == "rotation":
            assert np.abs((keys[1:] * keys[:-1]).sum(1)).min() >= np.cos(np.radians(7.5)) - 1e-6


def test_what_one_clip_keys_every_clip_keys_to_its_end(export):
    slide = Clip("slide", 2, translations=curves(0, [0, 1], [[0, 0, 0], [1, 2, 3]]))
    flip = Clip("flip", 1, rotations=curves(1, [0, 1], [[0, 0, 0, 1], [1, 0, 0, 0]], held=True))
    glb = export(triangle(clips=[slide, flip, Clip("still", 3)]))
    for clip, duration in (("slide", 2), ("flip", 1), ("still", 3)):
        found = list(glb.curves(clip))
        assert [(node, path) for node, path, *_ in found] == [(0, "translation"), (1, "rotation")]
        assert max(times[-1] for _, _, times, *_ in found) == duration
    assert [(len(times), mode) for _, _, times, _, mode in glb.curves("flip")] == [(1, "LINEAR"), (2, "STEP")]


def test_a_jump_is_fenced_by_keys_that_blender_does_not_merge(export):
    jump = curves(0, separate(np.array([0, 0.5, 0.5, 1])), [[0, 0, 0], [1, 0, 0], [5, 0, 0], [6, 0, 0]])
    ((_, _, times, keys, _),) = export(triangle(clips=[Clip("jump", 1, jump)])).curves("jump")
    assert_allclose(times, [0, 0.4995, 0.5, 0.5, 0.5005, 1], atol=1e-6)
    assert_allclose(keys[:, 0], [0, 0.999, 1, 5, 5.001, 6], atol=1e-5)


def test_a_clip_without_curves_keeps_its_name_and_length(export):
    ((*_, times, _, _),) = export(triangle(clips=[Clip("pause", 2)])).curves("pause")
    assert times[-1] == 2


def test_one_clip_can_be_picked(tmp_path):
    oldbones.save(random_rig(1), tmp_path / "a.glb", clip="walk")
    assert [animation["name"] for animation in Glb(tmp_path / "a.glb").json["animations"]] == ["walk"]


@pytest.mark.parametrize("held", [(False, False), (True, True), (True, False)])
def test_morph_weights_with_their_own_keys(export, held):
    scene = triangle(morph_channels=[MorphChannel("a"), MorphChannel("b"), MorphChannel("c", 0.5)])
    other = triangle().meshes[0]
    scene.meshes[0].morphs = [Morph(c, np.full((3, 1, 3), c + 1.0), np.ones((3, 1, 3))) for c in (0, 1)]
    other.morphs = [Morph(2, np.ones((3, 1, 3)))]
    scene.meshes.append(other)
    weights = Curves.join(
        [curves(0, [0, 0.3, 0.6], [[0], [1], [0]], held[0]), curves(1, [0.1, 0.9], [[1], [0.5]], held[1])]
    )
    scene.clips = [Clip("talk", 1, morph_weights=weights), Clip("rest", 1)]
    assert export(scene).json["meshes"][0]["extras"] == {"targetNames": ["a", "b", "c"]}


def test_materials_cameras_and_lights(export):
    glow = Material("glow", (1, 0.5, 0, 0.5), Texture(1, "clamp", "mirror", True), (0, 1, 0), True, True, "MASK", 0.25)
    nodes = [
        Node("eye", camera=Camera("lens", 1, 50, 1.5, 0.7), extras={"niff": {"group": 3}}),
        Node("plan", camera=Camera("flat", 0, None, 2, half_height=4)),
        Node("sun", light=Light("sun", "directional", (1, 1, 0))),
    ]
    seconds = np.array([0.0, 1])
    pulses = [
        MaterialCurve(0, "colour", seconds, np.eye(4)[:2]),
        MaterialCurve(0, "uv_offset", seconds, np.eye(2), True),
    ]
    images = [Image("unused", PIXELS[:1]), Image("used", PIXELS)]
    found = export(
        triangle(nodes=nodes, materials=[glow], images=images, clips=[Clip("pulse", 1, materials=pulses)])
    ).json
    (material,) = found["materials"]
    assert material["pbrMetallicRoughness"]["baseColorFactor"] == [1, 0.5, 0, 0.5]
    assert (material["alphaMode"], material["alphaCutoff"], material["doubleSided"]) == ("MASK", 0.25, True)
    assert found["samplers"] == [{"magFilter": 9728, "minFilter": 9728, "wrapS": 33071, "wrapT": 33648}]
    assert [image["name"] for image in found["images"]] == ["used"]
    assert found["cameras"][0]["perspective"] == {"yfov": 0.7, "znear": 1, "zfar": 50, "aspectRatio": 1.5}
    assert found["cameras"][1]["orthographic"]["xmag"] == 8
    assert found["extensions"]["KHR_lights_punctual"]["lights"][0]["color"] == [1, 1, 0]
    assert found["nodes"][0]["extras"] == {"niff": {"group": 3}}
    assert found["asset"]["extras"] == {"oldbones": {"version": 1}}
    assert len(found["extensionsUsed"]) == 4


def test_gltf_has_its_files_beside_it(tmp_path):
    scene = triangle(materials=[Material("m", texture=Texture(0))], images=[Image("../pupp æ.bmp", PIXELS)])
    report = oldbones.save(scene, tmp_path / "my #1.gltf")
    assert [path.name for path in report.outputs] == ["my #1.gltf", "my #1.bin", "my #1_.._pupp æ.png"]
    assert json.loads(report.outputs[0].read_bytes())["buffers"][0]["uri"] == "my%20%231.bin"
    assert validator_findings(report.outputs[0]) == []


def test_an_empty_scene_is_valid(tmp_path):
    paths = [tmp_path / "a.glb", tmp_path / "b.gltf"]
    for path in paths:
        oldbones.save(Scene("nothing"), path)
    assert validator_findings(*paths) == []


def test_scale_and_repeatability(tmp_path):
    for name in "ab":
        oldbones.save(random_rig(2), tmp_path / f"{name}.glb", scale=0.01)
    assert (tmp_path / "a.glb").read_bytes() == (tmp_path / "b.glb").read_bytes()
    assert_allclose(Glb(tmp_path / "a.glb").pose("walk", 0.3)[0], random_rig(2).pose("walk", 0.3) / 100, atol=1e-7)


@pytest.mark.parametrize("image", [Image("", PIXELS), Image("", PIXELS[:1]), Image("", PIXELS[..., 0] % 5, PIXELS[0])])
def test_pillow_reads_our_png(image):
    decoded = PIL.Image.open(io.BytesIO(encode_png(image.pixels, image.palette))).convert("RGBA")
    assert np.array_equal(decoded, image.rgba())
