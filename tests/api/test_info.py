import json
import struct

import pytest

import oldbones
from oldbones.api.info.records import ClipInfo, ClusterInfo, MaterialInfo, MemberInfo, ResourceInfo, TextureInfo
from oldbones.converters.tlj.game.archive import Member
from oldbones.formats.niff import geometry, graph, words
from oldbones.formats.niff.container import Niff

from support import cir_bytes
from support.gltfs import Gltf, encoded

XMG = struct.pack("<7I", 3, 0, 4, 2, 12, 0, 0) + b"\x42"
XRC = b"\1\0\0\0\4\0root\0\0\0\0\1\0\0\0" + b"\x63\2\7\0\1\0x\0\0\0\0\0\0\0\0"
XARC = struct.pack("<3I", 1, 1, 26) + b"a.txt\0" + struct.pack("<2I", 2, 0) + b"hi"


@pytest.fixture
def folder(tmp_path):
    files = {"arm.cir": cir_bytes.arm(texture=b"skin.bmp"), "arm_wave.ani": cir_bytes.arm_clip()}
    files |= {"arm.tm": cir_bytes.tm(b"skin.bmp"), "a.xmg": XMG, "a.xrc": XRC, "a.xarc": XARC, "notes.txt": b"hello"}
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    return tmp_path


def test_a_cir_with_its_companions(folder):
    info = oldbones.info(folder / "arm.cir")
    assert (info.format, info.version, info.bytes) == ("cir", "16", (folder / "arm.cir").stat().st_size)
    assert [(node.parent, node.depth) for node in info.nodes[:2]] == [(None, 0), (0, 1)]
    assert [clip.name for clip in info.clips] == ["arm_wave"]
    assert info.materials[0].texture == info.textures[0].name == "skin.bmp"
    assert sorted(info.companions) == [str(folder / "arm.tm"), str(folder / "arm_wave.ani")]


def test_files_that_hold_no_model(folder):
    assert oldbones.info(folder / "arm_wave.ani").clips == oldbones.info(folder / "arm.cir").clips
    assert oldbones.info(folder / "arm.tm").textures[0].name == "skin.bmp"
    assert oldbones.info(folder / "a.xmg").textures == [TextureInfo("a", 4, 2, None)]
    assert oldbones.info(XRC).resources == [
        ResourceInfo("root", 0, "root", 0, 0),
        ResourceInfo("x", 1, "type_99", 2, 7),
    ]
    assert oldbones.info(XARC).members == oldbones.info(folder / "a.xarc").members == [MemberInfo("a.txt", 2)]


def test_a_gltf():
    gltf = Gltf().paint(encoded((1, 2, 3))).skin([[0, 1, 0, 0]] * 3, [[1, 0, 0, 0], [0, 1, 0, 0], [0.5, 0.5, 0, 0]])
    gltf["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] = [1, 0.214, 0, 1]
    info = oldbones.info(gltf.animate("scale", [2], [[1, 1, 1]]).glb())
    assert (info.format, info.version, info.size) == ("gltf", "2.0", [1, 1, 0])
    assert [(node.is_joint, node.vertices) for node in info.nodes] == [(False, 0), (True, 2), (True, 2)]
    assert info.clips == [ClipInfo("clip_0", 2, 1)]
    assert info.materials == [MaterialInfo("", "#ff7f00", "opaque", 1, "image_0")]
    assert [info.counts[name] for name in ("vertices", "triangles", "joints")] == [3, 1, 2]


def test_a_file_that_makes_no_model_is_described_as_far_as_it_goes():
    gltf = Gltf()
    gltf["extensionsRequired"] = ["ACME_fur"]
    info = oldbones.info(gltf.glb())
    assert (info.extensions, info.records["meshes"], info.ok) == (["ACME_fur"], 1, False)


def test_what_drives_a_niffs_clusters():
    niff = Niff(names=[graph.Name(text=b"hip")], objs=[graph.Obj(obj_name_index=0)], joints=[graph.Joint()])
    niff.external_names = [graph.ExternalName(text=b"rig.niff"), graph.ExternalName(text=b"arm")]
    local = geometry.Cluster(0, words.OBJ_LIST, 0)
    external = geometry.Cluster(external_transform_obj_file_name_index=0, external_transform_obj_name_index=1)
    niff.cluster_shapes = [geometry.ClusterShape(clusters=[local, external])]
    hinge = geometry.MorphPart(
        kind_of_node0=words.JOINT_LIST, node_index0=0, kind_of_node1=words.OBJ_LIST, node_index1=5
    )
    niff.envelopes = [geometry.Envelope(0, full=[geometry.FullWeightedPart()], morph=[hinge])]
    assert oldbones.info(oldbones.write(niff)).clusters == [
        ClusterInfo("ClusterShape 0", "hip", "cluster", None, ["hip (Obj 0)"]),
        ClusterInfo("ClusterShape 0", "", "cluster", None, ["arm (in rig.niff)"]),
        ClusterInfo("hip", "", "full", None, ["nothing"]),
        ClusterInfo("hip", "", "morph", None, ["Joint 0", "missing (Obj 5)"]),
    ]


def test_a_game_is_listed_without_reading_its_meshes(corpus, cli, monkeypatch):
    names, read = [], Member.read
    monkeypatch.setattr(Member, "read", lambda member, *more: names.append(member.name) or read(member, *more))
    done = cli("info", corpus / "tlj/game")
    assert all(word in done.out for word in ("Åse", "Coat", "Wave", "Guard", "Crate"))
    assert all(name.lower().endswith(".xrc") for name in names)


def test_every_file_of_the_corpus(corpus, cli):
    done = cli("info", corpus / "tlj", corpus / "niff", "--json")
    formats = {file["format"] for folder in json.loads(done.out) for file in folder["files"]}
    assert (done.status, formats) == (0, {"cir", "ani", "tm", "biff", "xmg", "game", "niff"})


def test_a_folder_goes_on_past_a_bad_file(folder, cli):
    (folder / "bad.cir").write_bytes(b"\4\0\0")
    done = cli("info", folder)
    assert done.status == 1
    assert "7 files, 1 unrelated file" in done.out
    assert "bad.cir: error TRUNCATED" in done.err


def test_wildcards_and_json(folder, cli):
    assert json.loads(cli("info", folder / "a.xmg", "--json").out)["textures"][0]["width"] == 4
    assert [info["format"] for info in json.loads(cli("info", folder / "a.x*", "--json").out)] == ["xarc", "xmg", "xrc"]
    done = cli("info", folder / "gone.cir", folder / "a.x*")
    assert (done.status, done.out.count(" bytes\n")) == (1, 3)


@pytest.mark.parametrize("terminal", [False, True])
def test_the_tree_is_drawn_and_names_stay_text(tmp_path, cli, monkeypatch, terminal):
    gltf = Gltf()
    gltf["nodes"] = [{"name": "a", "children": [1, 3]}, {"name": "b", "children": [2]}, {"name": "\x1b[2J"}]
    gltf["nodes"].append({"name": "[red]d"})
    (tmp_path / "[b]t.glb").write_bytes(gltf.glb())
    monkeypatch.setattr("sys.stdout.isatty", lambda: terminal)
    out = cli("info", tmp_path / "[b]t.glb").out
    assert "[b]t.glb" in out
    assert out.splitlines()[-4:] == ["  0  a", "  1  ├ b", "  2  │ └ \\x1b[2J", "  3  └ [red]d"]


def test_a_long_chain_gives_short_output(tmp_path, cli):
    gltf = Gltf()
    gltf["nodes"] = [{"children": [index + 1]} for index in range(10_000)] + [{"mesh": 0}]
    (tmp_path / "chain.glb").write_bytes(gltf.glb())
    out = cli("info", tmp_path / "chain.glb").out
    assert "9,801 more" in out and len(out) < 20_000
    assert json.loads(cli("info", tmp_path / "chain.glb", "--json").out)["nodes"][-1]["depth"] == 10_000
