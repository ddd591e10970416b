"""Small files that ask for a product of two large counts are refused, and depth costs no stack."""

import numpy as np
import pytest

import oldbones
from oldbones.diagnostics import limits
from oldbones.formats.niff.graph import Part

from support import installs
from support.gltfs import Gltf, encoded
from support.niff_scenes import Maker, anims

DEPTH = 10_000


def crowd(nodes):
    gltf = Gltf()
    gltf["nodes"] += [{} for _ in range(nodes)]
    gltf["nodes"][0]["children"] = list(range(1, 1 + nodes))
    return gltf


def a_clip_for_each_node(count):
    gltf = crowd(count).animate("translation", [0, 1], [[0, 0, 0], [1, 0, 0]])
    samplers = gltf["animations"][0]["samplers"]
    channels = ({"sampler": 0, "target": {"node": node, "path": "translation"}} for node in range(count))
    gltf["animations"] = [{"samplers": samplers, "channels": [channel]} for channel in channels]
    return gltf


def half_turns_for_each_node(count):
    gltf = crowd(count).animate("rotation", np.arange(2000), [[0, 0, 0, 1], [0, 1, 0, 0]] * 1000)
    gltf["animations"][0]["channels"] = [
        {"sampler": 0, "target": {"node": n, "path": "rotation"}} for n in range(count)
    ]
    return gltf


def a_skin_for_each_node(count):
    gltf = Gltf().skin([[0, 1, 0, 0]] * 3, [[0.5, 0.5, 0, 0]] * 3)
    gltf["skins"] *= count
    gltf["scenes"][0]["nodes"] += [gltf.add("nodes", {"mesh": 0, "skin": skin}) for skin in range(count)]
    return gltf


@pytest.mark.parametrize(
    ("make", "count", "output", "reason"),
    [
        (a_clip_for_each_node, 1500, "a.glb", "curves in one glTF"),
        (a_clip_for_each_node, 1500, "a.cir", "clips times nodes"),
        (half_turns_for_each_node, 250, "a.glb", "keys added"),
        (a_skin_for_each_node, 2001, "a.glb", "skins times nodes"),
    ],
)
def test_a_product_past_a_limit_is_refused(tmp_path, make, count, output, reason):
    with pytest.raises(oldbones.InputError, match=f"LIMIT_EXCEEDED.*{reason}"):
        oldbones.convert(make(count).glb(), tmp_path / output)


def test_tinted_copies_of_a_picture_count_towards_the_limit(tmp_path, monkeypatch):
    gltf = Gltf().paint(encoded((200, 200, 200)))
    for tint in range(1, 5):
        paint = {"baseColorFactor": [tint / 5, 1, 1, 1], "baseColorTexture": {"index": 0}}
        material = gltf.add("materials", {"pbrMetallicRoughness": paint})
        gltf["meshes"][0]["primitives"].append(gltf.primitive | {"material": material})
    scene = gltf.load()
    monkeypatch.setattr(limits, "DECODED_BYTES", limits.Limit(4 * 2 * 2 * 3, "bytes"))
    with pytest.raises(oldbones.InputError, match="LIMIT_EXCEEDED: 60 bytes"):
        oldbones.save(scene, tmp_path / "a.cir")


def test_compare_refuses_too_many_clips_of_too_many_nodes():
    scene = a_clip_for_each_node(1500).load()
    with pytest.raises(oldbones.InputError, match="clips times nodes"):
        oldbones.compare(scene, scene)


def test_an_archive_with_too_much_to_guess_is_refused(tmp_path):
    (path := tmp_path / "a.xarc").write_bytes(
        installs.xarc({f"{n}.{s}": b"" for n in range(501) for s in ("cir", "tm")})
    )
    with pytest.raises(oldbones.InputError, match="251,001 companions"):
        oldbones.open_game(path)


def drawn_often(objs, parts):
    maker = Maker()
    shape = maker.shape()
    maker.niff.shapes[shape].shape_part_link = [maker.add("parts", Part(tri_group_index=0, tri_index=[0]))] * parts
    for _ in range(objs):
        maker.obj(shape=shape)
    return maker


def test_parts_count_for_each_obj_that_draws_them():
    with pytest.raises(oldbones.InputError, match="30,100 Shapes and Parts"):
        drawn_often(100, 300).load()


def test_instances_are_refused_as_soon_as_their_vertices_pass_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "VERTICES", limits.Limit(10, "vertices"))
    with pytest.raises(oldbones.InputError, match=" 12 vertices"):
        drawn_often(100, 0).load()


def cir_chain():
    return installs.body(DEPTH)


def gltf_chain():
    gltf = Gltf()
    gltf["nodes"] = [{"children": [node + 1], "translation": [0, 1, 0]} for node in range(DEPTH)] + [{"mesh": 0}]
    return gltf.glb()


def niff_chain():
    maker, parent = Maker(), None
    step = maker.motion(anims((0, 1, 0)))
    for _ in range(DEPTH):
        parent = maker.obj(parent=parent)
        maker.niff.objs[parent].obj_anim_link = step
    maker.obj(parent=parent, shape=maker.shape())
    return maker.source().data


@pytest.mark.parametrize(("make", "other"), [(cir_chain, "gltf"), (gltf_chain, "niff"), (niff_chain, "cir")])
def test_a_chain_of_ten_thousand_joints(cli, tmp_path, make, other):
    (path := tmp_path / "chain").write_bytes(make())
    assert cli("convert", path, "-o", tmp_path / f"out.{other}").status == 0
    assert "more, which --json lists" in cli("info", path).out
