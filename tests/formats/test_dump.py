import codecs
import json
from pathlib import Path

import numpy as np
import pytest

import oldbones
from oldbones.binary.dump.numbers import spelt_column
from oldbones.files import Source
from oldbones.formats.tlj import cir

from support import literal_niff, literal_tlj
from support.documents import SAMPLES, at, built, exactly, holder, leaves, refusal, tree_of

CIR, NIFF = SAMPLES["new.cir"], SAMPLES["new.niff"]
FACE = "/groups/0/faces/0"


@pytest.mark.parametrize("name", ["new.cir", "new.niff"])
def test_dumps_of_version_1_still_build(name):
    assert oldbones.build(Path(__file__).with_name("dumps") / f"{name}.json") == SAMPLES[name].data


def test_a_row_is_a_line_and_names_are_text():
    lines = [line.strip(" ,") for line in oldbones.dump(CIR).splitlines()]
    assert lines[1:4] == ['"dump_version": 1', '"format": "cir"', '"encoding": "cp1252"']
    assert (
        '{"name": "skin", "unknown_c": 7, "texture_name": "hår.bmp", "red": 0.5, "green": 0.25, "blue": 0.1}' in lines
    )
    assert (
        '{"p1": ["NaN(0x7FA00001)", 2.0, 3.0], "p2": [4.0, 5.0, 6.0], "normal": [7.0, 8.0, 9.0], '
        '"s": 10.0, "t": 11.0, "j1": 0, "j2": 1, "w": 0.25}'
    ) in lines


def test_floats_are_as_short_as_numpy_prints_them():
    rng = np.random.default_rng(1)
    any_bits = rng.integers(0, 2**32, 20_000, np.uint32).view(np.float32)
    usual = np.concatenate([rng.normal(size=20_000), rng.normal(size=2000).round(3), 2.0 ** np.arange(-149, 128)])
    singles = np.concatenate([any_bits[np.isfinite(any_bits)], usual.astype(np.float32)])
    assert [float(token) for token in spelt_column(singles)] == [float(str(single)) for single in singles]


@pytest.mark.parametrize(
    "bits", [0x7F800001, 0xFFC00000, 0x7FFFFFFF, 0x7F800000, 0xFF800000, 0x80000000, 1, 0x7F7FFFFF]
)
def test_special_floats_keep_their_bits_alone_and_in_rows(bits):
    exactly("a.cir", CIR.data.replace(literal_tlj.SIGNALLING_NAN, literal_tlj.pack(bits)))


def test_names_that_are_no_text_stay_bytes_and_controls_are_escaped():
    data = oldbones.write(cir.Cir(joints=[cir.Joint(b"\x81"), cir.Joint(b"\x1b[2J\x7f\xad")]))
    dump = oldbones.dump(data)
    assert '"name": {"hex": "81"}' in dump
    assert dump.replace("\n", "").isprintable()
    assert oldbones.build(dump) == data


def test_the_encoding_is_chosen_once():
    dump = oldbones.dump(CIR, encoding="cp1251")
    assert "hеr.bmp" in dump
    assert oldbones.build(dump) == CIR.data
    with pytest.raises(oldbones.UsageError):
        oldbones.dump(CIR, encoding="klingon")


def test_as_notepad_saves_it():
    assert oldbones.build(codecs.BOM_UTF8 + oldbones.dump(CIR).replace("\n", "\r\n").encode()) == CIR.data


def test_accents_after_their_letters_and_whole_numbers_with_a_point():
    assert oldbones.build(oldbones.dump(CIR).replace("å", "a\u030a").replace('"j2": 1', '"j2": 1.0')) == CIR.data


def test_the_order_of_keys_does_not_matter():
    assert oldbones.build(json.dumps(tree_of(NIFF), sort_keys=True)) == NIFF.data


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_other_encodings_are_named(encoding):
    assert "UTF-8" in refusal(oldbones.build, oldbones.dump(CIR).encode(encoding)).message


def test_counts_follow_edits_of_a_cir():
    tree = tree_of(CIR)
    tree["joints"][0]["name"] = "a longer name"
    vertices = at(tree, f"{FACE}/vertices")
    vertices.append(vertices[0])
    del tree["materials"][0]
    model = oldbones.read(built(tree))
    assert (model.joints[0].name, len(model.groups[0].faces[0].vertices), model.materials) == (b"a longer name", 3, [])
    assert model.groups[0].table_3[0].name == b"hand"


def test_sizes_and_indices_follow_edits_of_a_niff():
    tree = tree_of(NIFF)
    tree["names"] = [{"text": "a_longer_name"}, tree["names"][0]]
    tree["st_groups"][0]["values"].append([3, 4])
    tree["switches"] = []
    framed, name = literal_niff.framed, literal_niff.name
    lists = {
        0x11: framed(0x11, [name(b"a_longer_name\0\0\0"), name(b"hip\0", 1)]),
        0x07: framed(0x07, [literal_niff.head4(0x00070100, 20, 2, literal_niff.floats(1, 4))]),
        0x13: framed(0x13, []),
    }
    assert built(tree) == literal_niff.niff(replaced=lists)


def test_offsets_follow_edits_of_an_archive():
    tree = tree_of(SAMPLES["archive.xarc"])
    tree["members"] = [{"name": "x", "data": ["00 01", "02"], "flag": 0}]
    assert built(tree) == literal_tlj.pack(1, 1, 25, b"x\0", 3, 0, b"pad\0\1\2end")


def test_long_tables_go_in_blocks():
    triangles = np.arange(3 * 40_000).reshape(-1, 3)
    data = oldbones.write(cir.Cir(groups=[cir.Group(faces=[cir.Face(triangles=triangles)])]))
    dump = oldbones.dump(data)
    assert oldbones.build(dump) == data
    for wrong in ("-1", "1.5"):
        assert refusal(oldbones.build, dump.replace("119998", wrong)).path == f"{FACE}/triangles/39999/1"


@pytest.mark.parametrize(
    ("name", "path", "value", "words"),
    [
        ("new.cir", "/dump_version", 2, "version 1, not 2"),
        ("new.cir", "/format", "fbx", "none of cir"),
        ("new.cir", "/encoding", "klingon", "no encoding"),
        ("new.cir", "/version", 17, "16, 256"),
        ("old.cir", "/unknown_a", 1, "no such field"),
        ("new.cir", "/marker", 1, "worked out"),
        ("new.cir", "/joints/1/nmae", "", "is name meant"),
        ("new.cir", "/joints/1/name", "頭", "cp1252 cannot hold"),
        ("new.cir", "/joints/1/name", 5, "got `int`"),
        ("new.cir", "/joints/0/children/0", -1, "from 0 to 4,294,967,295"),
        ("new.cir", "/joints/0/children/0", True, "got `bool`"),
        ("new.cir", "/joints/0/unknown_d", "1.5", "without quotes"),
        ("new.cir", "/unknown_b", "NaN(0x7F800000)", "NaN such as"),
        ("new.cir", f"{FACE}/vertices/1/j1", 2**32, "from 0 to"),
        ("new.cir", f"{FACE}/vertices/1/j1", "one", "whole number"),
        ("new.cir", f"{FACE}/vertices/1/p2/2", 1e39, "32-bit float"),
        ("new.cir", f"{FACE}/vertices/1/p2", [1, 2], "length 3"),
        ("new.cir", f"{FACE}/vertices/1/w", None, "got `null`"),
        ("new.ani", "/tracks/2/keys/0/time_ms", 0.5, "got `float`"),
        ("set.tm", "/chunks/0/payload/colours/1/0", 65536, "65,535"),
        ("archive.xarc", "/members/0/data", "abc", "hexadecimal"),
        ("new.niff", "/objs/0/obj_lod_link", [1], "call for 2"),
        ("new.niff", "/mats/0/prim", [1, 1, 1], "4 numbers"),
        ("new.niff", "/tri_groups/0/tris/1/corners/2/st_index", -1, "from 0 to"),
        ("new.niff", "/tri_groups/0/tris/1/user_extension_block", "x", "hexadecimal"),
        ("new.niff", "/tri_groups/0/tris/1/stated_index", 2**70, "from 0 to"),
        ("new.niff", "/names/0/extra_padding", 2**70, "padding"),
    ],
)
def test_a_mistake_is_named_by_its_path(name, path, value, words):
    tree = tree_of(SAMPLES[name])
    parent, key = holder(tree, path)
    parent[key] = value
    found = refusal(built, tree)
    assert (found.file, found.path) == ("edit.json", path)
    assert words in found.message


@pytest.mark.parametrize("path", ["/format", "/joints/0/children", "/groups/0/table_2"])
def test_a_missing_field_is_not_given_a_default(path):
    tree = tree_of(CIR)
    parent, key = holder(tree, path)
    del parent[key]
    assert (refusal(built, tree).path, refusal(built, tree).message) == (path, "this field is missing")


def test_a_list_frame_must_name_a_list():
    assert refusal(built, tree_of(NIFF) | {"list_frames": [{"name": "cats"}]}).path == "/list_frames/0/name"


def test_fields_that_contradict_each_other_are_not_written():
    tree = tree_of(SAMPLES["picture.xmg"]) | {"height": 30}
    assert "could not be read again" in refusal(built, tree).message


def test_bad_syntax_is_named_by_line_and_column():
    found = refusal(oldbones.build, b'{\r\n  "dump_version": 1,\r\n  "\xc3\xa5" 2}')
    assert found.message.startswith("line 3, column 7 is not valid JSON")


@pytest.mark.parametrize(
    ("text", "code"),
    [(b"[]", "UNKNOWN_FORMAT"), (b"{}", "UNKNOWN_FORMAT"), (b'{"a":' + b"[" * 3_000_000, "LIMIT_EXCEEDED")],
    ids=["list", "object", "deep"],
)
def test_other_json(text, code):
    assert refusal(oldbones.build, text).code == code


def test_a_dump_cut_at_every_length():
    dump = oldbones.dump(CIR).encode().rstrip()
    assert {refusal(oldbones.build, Source("a.json", dump[:n])).code for n in range(len(dump))} == {"BAD_VALUE"}


@pytest.mark.parametrize("source", SAMPLES.values(), ids=list(SAMPLES))
def test_spoiling_a_field_gives_an_error_or_a_readable_file(source):
    tree, spoilers, refused = tree_of(source), [None, -1, 2**32 - 1, "x", [], {}, 0.5, 3], 0
    fields = list(leaves(tree))
    for turn, (path, value) in enumerate(fields[:: 1 + len(fields) // 150]):
        parent, key = holder(tree, path)
        parent[key] = spoilers[turn % len(spoilers)]
        try:
            assert built(tree)
        except oldbones.InputError as error:
            assert error.diagnostic.path, error
            refused += 1
        parent[key] = value
    assert refused


def test_dump_and_build_commands(cli, tmp_path):
    original, dump = tmp_path / "å b.cir", tmp_path / "å b.cir.json"
    original.write_bytes(CIR.data)
    assert cli("dump", original).out == oldbones.dump(CIR)
    assert cli("dump", original, "-o", dump).out == f"{dump}\n"
    assert "OUTPUT_IS_INPUT" in cli("dump", original, "-o", original, "-f").err
    assert "OUTPUT_EXISTS" in cli("build", dump).err
    assert cli("build", dump.rename(tmp_path / "copy.json")).status == 0
    assert (tmp_path / "copy.cir").read_bytes() == CIR.data


def test_a_failed_build_leaves_nothing(cli, tmp_path):
    dump = tmp_path / "a.json"
    dump.write_text(oldbones.dump(CIR).replace('"j2": 1', '"j2": -1'), encoding="utf-8")
    done = cli("build", dump, "-o", tmp_path / "out" / "a.cir")
    assert (done.status, list(tmp_path.iterdir())) == (1, [dump])
    assert f"BAD_VALUE at {FACE}/vertices/0/j2" in done.err


def test_the_library_writes_only_where_it_may(tmp_path):
    path, dump = tmp_path / "a.cir", tmp_path / "a.json"
    assert oldbones.write(oldbones.read(CIR.data), path) == path.read_bytes() == CIR.data
    assert oldbones.dump(path, dump) == dump.read_text(encoding="utf-8")
    with pytest.raises(oldbones.OutputError):
        oldbones.build(dump, path)
    assert oldbones.build(str(dump), path, force=True) == CIR.data


def test_gltf_and_scenes_are_not_documents():
    assert "glTF" in refusal(oldbones.read, b"glTF\2\0\0\0").message
    with pytest.raises(oldbones.UsageError):
        oldbones.write(cir.Joint())
