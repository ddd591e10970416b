"""Whatever is done to a glTF, the result is an `oldbones.Error` or a GLB that the Khronos validator accepts."""

import copy
import os
import random

import pytest

import oldbones

from support import outside
from support.gltfs import Gltf, encoded, glb

REMOVED = object()
SPOILERS = [REMOVED, None, -1, 0, 1, 2, 3, 0.5, 1e-30, 1e11, 1e38, 2**32, 2**70, "", "x", "nan", [], {}, [0], True]
WORDS = [b"\0\0\0\0", b"\xff\xff\xff\xff", b"\0\0\x80\x7f", b"\0\0\x80\xbf", b"\1\0\0\0", b"\0\0\0\x50", b"\0\0\0\x7e"]
EVERY_SPOILER = bool(os.environ.get("OLDBONES_LONG_SWEEPS"))


def sample():
    """A little of everything."""
    moved = {"KHR_texture_transform": {"offset": [0, 1], "scale": [2, 2], "rotation": 1}}
    gltf = Gltf(mode=4).paint(encoded((9, 9, 9)), extensions=moved).attribute("NORMAL", [[0, 0, 1]] * 3)
    gltf.attribute("COLOR_0", [[255, 0, 0, 255]] * 3, "uint8", normalized=True)
    gltf.skin([[0, 1, 0, 0]] * 3, [[0.5, 0.5, 0, 0]] * 3)
    indices = {"bufferView": gltf.view(b"\1"), "componentType": 5121}
    sparse = {"count": 1, "indices": indices, "values": {"bufferView": 0}}
    gltf.primitive["targets"] = [{"POSITION": gltf.accessor([[0, 0, 1]] * 3, sparse=sparse)}]
    gltf.primitive["indices"] = gltf.accessor([0, 1, 2], "uint16")
    gltf["meshes"][0] |= {"weights": [0.5], "extras": {"targetNames": ["up"]}}
    gltf["materials"][0] |= {"name": "m", "alphaMode": "MASK", "alphaCutoff": 0.25, "emissiveFactor": [0, 0, 1]}
    gltf["textures"][0]["sampler"] = gltf.add("samplers", {"wrapS": 33071})
    gltf["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 2, "color": [1, 1, 0]}]}}
    lens = {"yfov": 1, "znear": 1, "zfar": 9, "aspectRatio": 1}
    box = {"xmag": 1, "ymag": 1, "znear": 1, "zfar": 9}
    gltf["cameras"] = [{"type": "perspective", "perspective": lens}, {"type": "orthographic", "orthographic": box}]
    prop = {"mesh": 0, "camera": 0, "matrix": [0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 2, 0, 1, 2, 3, 1]}
    prop["extensions"] = {"KHR_lights_punctual": {"light": 0}}
    gltf["nodes"][1] |= {"name": "hip", "children": [2, gltf.add("nodes", prop)], "camera": 1}
    gltf["nodes"][2] |= {"rotation": [0, 0, 0, 1], "scale": [1, 1, 1]}
    gltf |= {"scene": 0, "scenes": [{"nodes": [0, 1]}], "buffers": []}
    gltf.animate("rotation", [0, 1], [[0, 0, 0, 1], [0, 1, 0, 0]], node=2).animate("weights", [0, 1], [0, 1], "STEP")
    gltf.animate("translation", [0, 1], [[0, 0, 0]] * 4 + [[0, 0, 0.01]] * 2, "CUBICSPLINE", node=1)
    gltf.animate("/materials/0/pbrMetallicRoughness/baseColorFactor", [0], [[1, 0, 0, 1]])
    gltf["buffers"].append({"byteLength": len(gltf.binary)})
    return dict(gltf), bytes(gltf.binary)


def fields(value, path=()):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield (*path, key)
        yield from fields(value[key], (*path, key))


def with_spoiled_json(choose):
    document, binary = sample()
    for path in fields(document):
        for spoiler in choose(SPOILERS):
            owner = spoiled = copy.deepcopy(document)
            for key in path[:-1]:
                owner = owner[key]
            if spoiler is REMOVED:
                del owner[path[-1]]
            else:
                owner[path[-1]] = spoiler
            yield f"{path} = {spoiler!r}", glb(spoiled, binary)


def with_spoiled_words(choose):
    document, binary = sample()
    for offset in range(0, len(binary), 4):
        for word in choose(WORDS):
            yield f"word {offset} = {word}", glb(document, binary[:offset] + word + binary[offset + 4 :])


@pytest.mark.parametrize("tries", [with_spoiled_json, with_spoiled_words])
def test_every_field_spoiled_in_turn(tries, tmp_path):
    seeded, changes = random.Random(6), {}
    for number, (change, data) in enumerate(
        tries(lambda options: options if EVERY_SPOILER else seeded.sample(options, 2))
    ):
        try:
            oldbones.convert(data, path := tmp_path / f"{number}.glb")
            changes.setdefault(path.read_bytes(), (path, change))
        except oldbones.Error:
            assert not path.exists()
        except Exception as error:
            error.add_note(change)
            raise
    assert len(changes) > 20
    findings = outside.validator_findings(*(path for path, _ in changes.values()))
    assert [(change, f) for path, change in changes.values() for f in findings if f.startswith(str(path))] == []


@pytest.mark.parametrize("data", [glb(*sample()), Gltf().text()], ids=["glb", "gltf"])
def test_a_file_cut_at_any_length_is_refused(data):
    assert oldbones.load(data).meshes
    for length in range(len(data)):
        with pytest.raises(oldbones.InputError):
            oldbones.load(data[:length])
