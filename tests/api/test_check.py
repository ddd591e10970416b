import json
import runpy
import struct
from pathlib import Path

import numpy as np
import pytest

import oldbones
from oldbones.files import Source
from oldbones.formats.niff.graph import ExternalName, Joint, Name, Obj
from oldbones.formats.tlj import biff, cir, xrc_payloads
from oldbones.formats.tlj.xarc import Member, Xarc
from oldbones.formats.tlj.xmg import Run, Xmg
from oldbones.formats.tlj.xrc import Node, Xrc
from oldbones.scene import Material

from support.documents import SAMPLES
from support.outside import ROOT
from support.props import card, cards, worm

NONE = 0xFFFFFFFF


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("worm")
    oldbones.save(worm(8, 6), folder / "worm.cir")
    oldbones.save(worm(8, 6), folder / "worm.niff")
    oldbones.save(cards([card()], [Material("plain")]), folder / "card.nif", niff_version="1.0")
    return folder


def found(document, name="model"):
    """Return the paths of a document's faults by their codes, having checked that each has an offset."""
    data = oldbones.write(document)
    result = {}
    for fault in oldbones.check(Source(name, data)).diagnostics:
        assert fault.path and 0 <= fault.offset <= len(data), fault
        result.setdefault(fault.code, []).append(fault.path)
    return result


def test_sound_files_pass(cli, folder):
    done = cli("check", folder, "--strict")
    assert done.status == 0 and done.out.endswith("6 files, 0 errors, 0 warnings\n")


def test_every_fault_of_a_cir_is_listed_with_its_offset(folder):
    model = oldbones.read(folder / "worm.cir")
    face = model.groups[0].faces[0]
    face.vertices["j1"][3], face.vertices["p1"][5], face.vertices["w"][6], face.triangles[2, 0] = (
        4141,
        np.nan,
        1.5,
        9999,
    )
    model.joints[2].children.append(0)
    model.groups.append(cir.Group())
    model.trailing_bytes = b"junk"
    expected = {
        "JOINT_OUT_OF_RANGE",
        "NOT_FINITE",
        "WEIGHTS_UNBALANCED",
        "INDEX_OUT_OF_RANGE",
        "CYCLE",
        "ENGINE_REFUSES",
    }
    assert found(model).keys() == expected | {"TRAILING_BYTES"}
    data = oldbones.write(model)
    fault = next(fault for fault in oldbones.check(data).errors if fault.code == "JOINT_OUT_OF_RANGE")
    assert fault.path == "/groups/0/faces/0/vertices/3/j1" and struct.unpack_from("<I", data, fault.offset) == (4141,)


def test_missing_companions_and_winding(folder, tmp_path):
    model = oldbones.read(folder / "worm.cir")
    face = model.groups[0].faces[0]
    face.triangles = face.triangles[:, ::-1]
    oldbones.write(model, tmp_path / "alone.cir")
    paths = {fault.code: fault.path for fault in oldbones.check(tmp_path / "alone.cir").warnings}
    assert paths["TEXTURE_MISSING"] == "/materials/0/texture_name" and {"NO_CLIPS", "WINDING_REVERSED"} <= paths.keys()
    model = oldbones.read(folder / "card.nif")
    model.vtx_nv_groups[0].values *= -1
    assert found(model)["WINDING_DISAGREES"] == ["/shapes/0/shape_tri_link"]


def test_the_rules_of_an_ani(folder):
    clip = oldbones.read(folder / "worm_bend.ani")
    first, second, third = clip.tracks
    first.joint_index, third.joint_index, third.keys = 7, 1, third.keys[:0]
    second.keys["time_ms"][0], second.keys["rotation"][1] = 900, 0
    assert found(clip) == {
        "ENGINE_REFUSES": ["/tracks/0/joint_index"],
        "ENGINE_MISREADS": ["/tracks/1/keys/0/time_ms", "/tracks/1/keys/1/rotation", "/tracks/2/joint_index"],
        "KEYS_OUT_OF_ORDER": ["/tracks/1/keys/1/time_ms"],
        "EMPTY_TRACK": ["/tracks/2/keys"],
    }


def test_the_rules_of_a_tm():
    def image(name, levels=(b"\5",)):
        return biff.Chunk(type=biff.IMAGE, payload=biff.Image(name, 0, 1, 1, list(levels)))

    children = [image(b"a.bmp"), image(b"A.BMP"), image(b"deep.bmp", [b"\0", b""]), biff.Chunk(type=9)]
    palette = biff.Chunk(type=biff.PALETTE, payload=biff.Palette(np.zeros((2, 3))), children=children)
    assert found(biff.Biff(chunks=[image(b"top.bmp"), palette])) == {
        "BAD_VALUE": ["/chunks/0/payload"],
        "ENGINE_MISREADS": ["/chunks/0", "/chunks/1/children/2/payload/levels"],
        "ENGINE_REFUSES": ["/chunks/1/children/1/payload/name", "/chunks/1/children/3/type"],
        "PALETTE_TOO_SHORT": ["/chunks/1/children/0/payload"],
    }


def test_the_rules_of_an_xmg():
    picture = Xmg(unknown_1=1, width=4, height=4, runs=[Run(transparent_blocks=3)], trailing_bytes=b"\xff")
    faults = found(picture)
    assert faults["ENGINE_MISREADS"] == ["/runs/0", "/unknown_1"] and "ENGINE_REFUSES" in faults


def test_an_archive_and_its_members(folder):
    mesh = Node(32, payload=xrc_payloads.BonesMesh(b"Worm.cir"))
    prop = Node(11, 2, payload=xrc_payloads.PropAnim(texture_file_name=b"worm.cir"))
    tree = oldbones.write(Xrc(Node(3, name=b"room", children=[mesh, prop, Node(32, unparsed=b"\xff")])))
    data = (folder / "worm.cir").read_bytes()
    members = [Member(b"room.xrc", tree), Member(b"worm.cir", data), Member(b"worm.cir", data[:99]), Member(b"a.iss")]
    report = oldbones.check(oldbones.write(Xarc(members=members)))
    assert {(fault.file, fault.code) for fault in report.diagnostics} == {
        ("model", "ENGINE_MISREADS"),
        ("model/room.xrc", "MEMBER_MISSING"),
        ("model/room.xrc", "ENGINE_REFUSES"),
        ("model/room.xrc", "BAD_VALUE"),
        ("model/worm.cir", "TRUNCATED"),
    }
    assert found(Xarc(members=members[3:])) == {"ENGINE_REFUSES": ["/members"]}


def test_every_fault_of_a_niff_is_listed(folder):
    model = oldbones.read(folder / "worm.niff")
    corners = model.envelopes[0].tris["corners"]
    corners["vtx_index"][4, 1], corners["st_index"][5, 2] = 5000, 5000
    model.objs[1].obj_anim_link = 77
    model.vtx_groups[1].values[2, 0] = np.inf
    model.weight_groups[0].weight[0] = -3
    model.weight_groups[2].weight = np.ones(1)
    faults = found(model)
    assert faults["INDEX_OUT_OF_RANGE"] == ["/objs/1/obj_anim_link", "/envelopes/0/tris/4/corners/1/vtx_index"]
    fields = [path.rpartition("/")[2] for path in faults["ENTRY_MISSING"]]
    assert faults["ENTRY_MISSING"][0] == "/envelopes/0/tris/5/corners/2/st_index"
    assert fields == ["st_index", "weight_index", "weight_group_index"]
    assert faults["WEIGHTS_UNBALANCED"] == ["/weight_groups/0/weight/0"] * 2 and "NOT_FINITE" in faults


def crowd(model):
    model.objs[0].obj_child_link += range(len(model.objs), len(model.objs) + 32)
    model.objs += [Obj() for _ in range(32)]


def held_keys(model):
    model.anim_groups[2].anims["interpolation"] = 0


def many_colours(model):
    tex = model.texs[0]
    tex.tex_type, tex.img_width, tex.img_height = 0x002, 32, 1
    model.tex_imgs[0].pixels = bytes(byte for red in range(32) for byte in (8 * red, 0, 0, 255))


def bare(model):
    model.shapes[0].shape_mat_link = model.parts[0].mat_index = NONE


@pytest.mark.parametrize(
    ("spoil", "code", "path"),
    [
        (lambda m: m.tri_nv_groups.append(m.tri_nv_groups[0]), "SDK_REFUSES", "/tri_nv_groups"),
        (lambda m: m.names.__setitem__(0, Name(b"a b")), "OFF_FORMAT", "/names/0/text"),
        (lambda m: m.objs.insert(len(m.objs), Obj()), "OFF_FORMAT", "/objs/8"),
        (lambda m: setattr(m.objs[2], "obj_parent_link", 0), "OFF_FORMAT", "/objs/2/obj_parent_link"),
        (lambda m: setattr(m.objs[2], "obj_state", 0), "SDK_IGNORES", "/objs/2/obj_state"),
        (lambda m: setattr(m.texs[0], "tex_type", 0x402), "OFF_FORMAT", "/texs/0/tex_type"),
        (
            lambda m: m.envelopes[0].tris["tri_nv_index"].fill(999),
            "INDEX_OUT_OF_RANGE",
            "/envelopes/0/tris/0/tri_nv_index",
        ),
        (
            lambda m: setattr(m.envelopes[0].full[0], "st_group_index", NONE),
            "ENTRY_MISSING",
            "/envelopes/0/tris/0/corners/0/st_index",
        ),
        (held_keys, "SDK_IGNORES", "/anim_groups/2/anims/0/interpolation"),
        (many_colours, "SDK_IGNORES", "/tex_imgs/0/pixels"),
        (lambda m: m.external_names.append(ExternalName(b"a")), "SDK_REFUSES", "/external_names"),
        (lambda m: m.joints.append(Joint()), "SDK_REFUSES", "/joints/0/anim_index"),
        (lambda m: m.scene.scene_light_link_index.clear(), "SDK_REFUSES", "/mats/0/shade_type"),
        (lambda m: setattr(m.mats[0], "shade_type", 0x11), "SDK_REFUSES", "/mats/0/local_light_index"),
        (lambda m: m.mats[0].tex_index.append(0), "SDK_IGNORES", "/mats/0/tex_index/1"),
        (lambda m: setattr(m.objs[0], "obj_render_pri", 1 << 24), "SDK_REFUSES", "/objs/0/obj_render_pri"),
        (lambda m: setattr(m.cams[0].block, "absent", True), "SDK_REFUSES", "/cams/0/block"),
        (lambda m: setattr(m.texs[0], "tex_type", 0x203), "SDK_REFUSES", "/texs/0/tex_type"),
        (lambda m: setattr(m.texs[0], "img_width", 3), "BEYOND_HARDWARE", "/texs/0/wrap_s"),
        (lambda m: setattr(m.texs[0], "img_height", 4096), "BEYOND_HARDWARE", "/texs/0/img_width"),
        (
            lambda m: m.lights[0].dir_lights.extend(m.lights[0].dir_lights * 7),
            "BEYOND_HARDWARE",
            "/lights/0/dir_lights",
        ),
        (lambda m: setattr(m.anim_groups[0], "rot_order", 0), "SDK_REFUSES", "/anim_groups/0/rot_order"),
        (
            lambda m: setattr(m.anim_groups[0].block, "channels", 4),
            "SDK_REFUSES",
            "/anim_groups/0/block/rotate_y_key_num",
        ),
        (lambda m: m.vtx_groups[0].values.fill(2000), "SCALE_NEEDED", "/vtx_groups/0/values"),
        (lambda m: m.st_groups[0].values.fill(5000), "BEYOND_HARDWARE", "/st_groups"),
        (crowd, "SDK_REFUSES", "/objs/0/obj_child_link"),
        (bare, "SDK_REFUSES", "/shapes/0/shape_mat_link"),
    ],
)
def test_the_rules_of_nintendos_tools(folder, spoil, code, path):
    model = oldbones.read(folder / "worm.niff")
    spoil(model)
    assert path in found(model)[code]


def test_a_mat_may_come_from_above_and_a_part_must_name_its_group(folder):
    model = oldbones.read(folder / "card.nif")
    bare(model)
    model.objs[0].obj_mat_link, model.parts[0].tri_group_index = 0, NONE
    assert found(model)["SDK_REFUSES"] == ["/parts/0/tri_group_index"]


def test_wrong_sizes_and_own_indices(folder):
    data = bytearray((folder / "card.nif").read_bytes())
    own_index = data.index(struct.pack(">3I", 0x00080101, 1, 76)) + 4
    data[4:8], data[own_index + 3] = struct.pack(">I", 12345), 9
    report = oldbones.check(data)
    assert [(fault.code, fault.offset) for fault in report.errors] == [("SIZE_WRONG", 4)]
    assert [(fault.code, fault.offset) for fault in report.warnings] == [("MISSTATED", own_index)]


def test_a_wrong_link_hides_no_other_fault_of_a_niff(folder):
    model = oldbones.read(folder / "worm.niff")
    model.objs[1].obj_child_link += [500, 0]
    model.shapes[0].shape_part_link.append(500)
    model.parts[0].tri_index[1] = 5000
    faults = found(model)
    assert faults["CYCLE"] == ["/objs/1/obj_child_link/2"] and set(faults["INDEX_OUT_OF_RANGE"]) == {
        "/objs/1/obj_child_link/1",
        "/shapes/0/shape_part_link/1",
        "/parts/0/tri_index/1",
    }


def test_an_error_hides_neither_missing_companions_nor_the_winding_of_one_face(folder, tmp_path):
    model = oldbones.read(folder / "worm.cir")
    faces = model.groups[0].faces
    faces.append(cir.Face(0, faces[0].vertices.copy(), faces[0].triangles[:9, ::-1].copy()))
    faces[0].vertices["j2"][0], faces[0].vertices["s"][1], faces[0].triangles[0, 0] = 99, np.nan, 9999
    model.joints += [cir.Joint(children=[0, 77])]
    oldbones.write(model, tmp_path / "alone.cir")
    paths = {fault.code: fault.path for fault in oldbones.check(tmp_path / "alone.cir").warnings}
    assert paths["WINDING_DISAGREES"] == "/groups/0/faces/1/triangles" and paths["JOINT_UNREACHABLE"] == "/joints/3"
    assert {"TEXTURE_MISSING", "NO_CLIPS"} <= paths.keys()


def test_a_bad_clip_is_listed_once_and_a_short_one_has_its_place(folder, tmp_path):
    (tmp_path / "worm.cir").write_bytes((folder / "worm.cir").read_bytes())
    clip = oldbones.read(folder / "worm_bend.ani")
    del clip.tracks[2]
    oldbones.write(clip, tmp_path / "worm_short.ani")
    skipped = next(fault for fault in oldbones.check(tmp_path).warnings if fault.code == "COMPANION_SKIPPED")
    assert (skipped.path, skipped.offset) == ("/tracks", 20)
    (tmp_path / "worm_cut.ani").write_bytes((folder / "worm_bend.ani").read_bytes()[:99])
    assert [fault.code for fault in oldbones.check(tmp_path).errors] == ["TRUNCATED"]


def test_headers_that_the_engine_overlooks(folder):
    clip, textures = oldbones.read(folder / "worm_bend.ani"), oldbones.read(folder / "worm.tm")
    clip.id, clip.version, clip.duration_ms = 9, 5, 1
    assert found(clip, "odd.ani") == {"OFF_FORMAT": ["/id", "/version"], "KEYS_PAST_END": ["/duration_ms"]}
    textures.version, textures.chunks[0].payload.colours[1, 2] = 3, 256
    assert found(textures) == {"OFF_FORMAT": ["/version"], "ENGINE_MISREADS": ["/chunks/0/payload/colours/1/2"]}


@pytest.mark.parametrize("name", SAMPLES)
def test_damage_never_raises(name):
    data, random = SAMPLES[name].data, np.random.default_rng(6)
    assert oldbones.check(data[: len(data) // 3]).errors
    for place in random.integers(0, len(data), 25):
        report = oldbones.check(data[:place] + bytes([random.choice([0, 1, 0x7F, 0xFF])]) + data[place + 1 :])
        assert report.figures["files"] >= 1 and all(fault.file for fault in report.diagnostics)


def test_gltf_gets_what_loading_finds(tmp_path):
    (tmp_path / "bad.gltf").write_text('{"asset": {"version": "2.0"}, "nodes": [{"children": [5]}]}', "utf-8")
    assert [fault.code for fault in oldbones.check(tmp_path / "bad.gltf").errors] == ["INDEX_OUT_OF_RANGE"]


def test_exit_status_and_json(cli, folder, tmp_path):
    done = cli("check", folder / "*.nif*", tmp_path / "absent.cir", "--json")
    assert done.status == 1 and json.loads(done.out)["figures"] == {"files": 2, "errors": 1, "warnings": 0}
    assert cli("check", tmp_path).status == 1
    (tmp_path / "alone.cir").write_bytes((folder / "worm.cir").read_bytes())
    assert (cli("check", tmp_path).status, cli("check", tmp_path, "--strict").status) == (0, 1)


def test_the_corpus_has_no_errors(corpus):
    assert not oldbones.check(corpus / "niff").errors and not oldbones.check(corpus / "tlj" / "game").errors
    assert {Path(fault.file).parent.name for fault in oldbones.check(corpus / "tlj").warnings} == {"groups"}


def test_codes_are_unique_and_their_page_is_current():
    script = runpy.run_path(str(ROOT / "scripts" / "diagnostics_page.py"))
    names = [code.name for code in script["all_codes"]()]
    assert len(names) == len(set(names)) and "CYCLE" in names
    assert script["PAGE"].read_text("utf-8") == script["page"](), "run scripts/diagnostics_page.py"
