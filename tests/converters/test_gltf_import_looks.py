"""Materials, pictures, cameras and lights."""

import base64
import math
import struct
import zlib

import numpy as np
import PIL.Image
import pytest
from numpy.testing import assert_allclose

from oldbones.scene import Camera, Light, Texture

from support.gltfs import Gltf, encoded, refusal, said

RED = encoded((255, 0, 0))


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP"])
def test_each_kind_of_picture(kind):
    gltf = Gltf().paint("data:image/x;base64," + base64.b64encode(encoded((200, 100, 50), kind)).decode())
    gltf["textures"][0]["sampler"] = gltf.add("samplers", {"wrapS": 33071, "wrapT": 33648, "magFilter": 9728})
    if kind == "WEBP":
        gltf["textures"][0]["extensions"] = {"EXT_texture_webp": {"source": gltf["textures"][0].pop("source")}}
    scene = gltf.load()
    assert_allclose(scene.images[0].rgba()[1, 1], [200, 100, 50, 255], atol=3)
    assert scene.materials[0].texture == Texture(0, "clamp", "mirror", nearest=True)
    assert not said(scene)


def test_a_palette_is_kept_with_its_transparency():
    picture = PIL.Image.frombytes("P", (2, 1), b"\2\0")
    picture.putpalette([1, 2, 3, 4, 5, 6, 7, 8, 9])
    image = Gltf().paint(encoded(picture, transparency=0)).load().images[0]
    assert image.pixels.tolist() == [[2, 0]]
    assert image.palette.tolist() == [[1, 2, 3, 0], [4, 5, 6, 255], [7, 8, 9, 255]]


def test_sixteen_bit_grey_is_not_clipped():
    picture = PIL.Image.fromarray(np.array([[0x8000]], np.uint16))
    assert Gltf().paint(encoded(picture)).load().images[0].rgba().tolist() == [[[128, 128, 128, 255]]]


@pytest.mark.parametrize(
    "image", [b"", b"junk", RED[:45], "gone.png", ""], ids=["empty", "junk", "cut", "gone", "none"]
)
def test_an_unusable_picture_leaves_the_plain_colour(image):
    scene = Gltf().paint(image).load()
    assert scene.materials[0].texture is None
    assert [(d.code, d.path) for d in scene.report.warnings] == [("TEXTURE_MISSING", "/images/0")]


def test_a_texture_without_a_picture_or_coordinates():
    gltf = Gltf().paint(RED, texCoord=1)
    assert gltf.load().meshes[0].uvs.tolist() == [[0, 0]] * 3
    assert "UVS_MISSING" in str(gltf.load().report)
    gltf["textures"] = [{}]
    assert gltf.load().report.warnings[0].path == "/textures/0"


@pytest.mark.parametrize("side", [9000, 60_000])
def test_a_huge_picture_is_refused_from_its_header(side):
    header = b"IHDR" + struct.pack(">II", side, side) + RED[24:29]
    png = RED[:12] + header + struct.pack(">I", zlib.crc32(header)) + RED[33:]
    assert refusal(Gltf().paint(png)) == ("LIMIT_EXCEEDED", "/images/0")


def test_the_texture_transform_and_set_are_baked_in():
    moved = {"offset": [0, 1], "rotation": math.pi / 2, "scale": [0.5, 0.25], "texCoord": 1}
    gltf = Gltf().paint(RED, extensions={"KHR_texture_transform": moved})
    scene = gltf.attribute("TEXCOORD_1", [[0, 0], [2, 0], [0, 2]]).load()
    assert_allclose(scene.meshes[0].uvs, [[0, 1], [0, 0], [0.5, 1]], atol=1e-7)


def test_the_fields_of_a_material():
    gltf = Gltf().paint(RED)
    older = {"diffuseFactor": [0.5, 2, 0, 1], "diffuseTexture": {"index": 0}}
    extensions = {"KHR_materials_pbrSpecularGlossiness": older, "KHR_materials_unlit": {}}
    extensions["KHR_materials_emissive_strength"] = {"emissiveStrength": 4}
    fields = {"alphaMode": "MASK", "alphaCutoff": 0.25, "doubleSided": True, "emissiveFactor": [0.5, 0.25, 0]}
    (material,) = gltf.material(name="cloak", extensions=extensions, extras=3, **fields).load().materials
    assert (material.name, material.colour, material.emission) == ("cloak", (0.5, 1, 0, 1), (1, 0.5, 0))
    assert (material.alpha_mode, material.alpha_cutoff, material.extras) == ("MASK", 0.25, {"value": 3})
    assert material.unlit and material.double_sided and material.texture == Texture(0)


def test_other_maps_are_reported():
    gltf, other = Gltf().paint(RED), {"index": 0}
    gltf["materials"][0] |= dict.fromkeys(["normalTexture", "occlusionTexture", "emissiveTexture"], other)
    gltf["materials"][0]["emissiveFactor"] = [1, 1, 1]
    gltf["materials"][0]["pbrMetallicRoughness"]["metallicRoughnessTexture"] = other
    scene = gltf.load()
    assert {message.split()[0] for message in said(scene)} == {"normal", "occlusion", "emission", "metalness"}
    assert scene.materials[0].emission == (0, 0, 0)


def test_a_black_material_with_an_emission_map_is_unlit():
    gltf, black = Gltf().paint(RED), {"baseColorFactor": [0, 0, 0, 1]}
    gltf.material(pbrMetallicRoughness=black, emissiveTexture={"index": 0}, emissiveFactor=[1, 1, 1])
    (material,) = gltf.load().materials
    assert (material.colour, material.texture, material.unlit) == ((1, 1, 1, 1), Texture(0), True)


@pytest.mark.parametrize(
    ("kind", "fields", "expected"),
    [
        ("perspective", {"yfov": 1, "znear": 0.5}, Camera("", 0.5, None, None, 1)),
        ("orthographic", {"xmag": 6, "ymag": 3, "znear": 0, "zfar": 9}, Camera("", 0, 9, 2, None, 3)),
        ("perspective", {"yfov": 1, "znear": 2, "zfar": 1}, None),
    ],
)
def test_cameras(kind, fields, expected):
    gltf = Gltf()
    gltf["nodes"][0]["camera"] = gltf.add("cameras", {"type": kind, kind: fields})
    scene = gltf.load()
    assert scene.nodes[0].camera == expected
    assert len(said(scene)) == (expected is None)


@pytest.mark.parametrize(("kind", "becomes"), [("directional", "directional"), ("spot", "point")])
def test_lights(kind, becomes):
    gltf = Gltf()
    gltf["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": kind, "color": [1, 0, 0], "intensity": 3}]}}
    gltf["nodes"][0]["extensions"] = {"KHR_lights_punctual": {"light": 0}}
    scene = gltf.load()
    assert scene.nodes[0].light == Light("", becomes, (1, 0, 0), 3)
    assert len(said(scene)) == (kind != becomes)
