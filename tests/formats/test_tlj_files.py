import io

import numpy as np
import pytest

import oldbones
from oldbones.files import Source
from oldbones.formats.tlj import ani, biff, cir, xarc, xmg, xrc, xrc_payloads
from oldbones.formats.tlj.xrc_outline import read_outline

from support import literal_tlj as literal
from support.documents import SAMPLES, exactly, refusal
from support.literal_tlj import chunk, node, pack, str16


@pytest.mark.parametrize("version", [16, 256])
def test_cir_fields(version):
    model = exactly("a.cir", literal.cir(version))
    assert (model.version, model.unknown_a) == (version, 0xA9F5D5CE if version == 256 else 0)
    assert model.materials[0].texture_name == b"h\xe5r.bmp"
    assert (model.materials[0].unknown_c, model.materials[0].red, model.materials[0].green) == (7, 0.5, 0.25)
    assert model.table_1.tolist() == [[50, 51, 52, 53]]
    assert [(j.name, j.unknown_d, j.children) for j in model.joints] == [(b"root", 1, [1]), (b"", 1.5, [])]
    (group,) = model.groups
    vertex = group.faces[0].vertices[0]
    assert [vertex[name].tolist() for name in ("p1", "p2", "normal")] == [[1, 2, 3], [4, 5, 6], [7, 8, 9]]
    assert [vertex[name] for name in ("s", "t", "j1", "j2", "w")] == [10, 11, 0, 1, 0.25]
    assert group.faces[0].triangles.tolist() == [[0, 1, 0]]
    assert group.table_2["unknown_1"].tolist() == [[60, 61, 62, 63]]
    assert (group.table_3[0].name, group.table_3[0].unknown_1[-1]) == (b"hand", 77)


def test_a_cir_made_by_keyword_gives_the_literal_bytes():
    face = cir.Face(triangles=np.array([[0, 1, 2]]))
    model = cir.Cir(version=16, joints=[cir.Joint(b"j")], groups=[cir.Group(b"g", [face])])
    expected = pack(4, 16, 0xDEADBABE, 0.0, 0, 0, 1, 1, b"j", 1.0, 0, 1, 1, b"g", 1, 0, 0, 1, 0, 1, 2, 0, 0)
    assert b"".join(cir.write_cir(model)) == expected


@pytest.mark.parametrize(
    ("tables", "has_table_2", "trailing"),
    [(b"", False, b""), (pack(0), True, b""), (b"\0\0", False, b"\0\0"), (b"garbage!", False, b"garbage!")],
)
def test_a_cir_may_end_in_anything_after_its_last_triangle(tables, has_table_2, trailing):
    model = exactly("a.cir", literal.cir(tables=tables))
    assert (model.groups[0].table_2 is not None, model.trailing_bytes) == (has_table_2, trailing)
    assert not model.groups[0].table_3


def test_only_the_last_group_may_lack_its_tables():
    model = cir.Cir(groups=[cir.Group(table_2=None), cir.Group()])
    assert refusal(oldbones.write, model).path == "/groups/0/table_2"
    cut = oldbones.write(cir.Cir(groups=[cir.Group(), cir.Group()]))[:62]
    assert refusal(cir.read_cir, Source("a.cir", cut)).path == "/groups/0/table_3"


@pytest.mark.parametrize(
    ("offset", "word", "code", "path"),
    [
        (0, 5, "BAD_VALUE", "/id"),
        (4, 17, "BAD_VALUE", "/version"),
        (12, 0, "BAD_VALUE", "/marker"),
        (20, 0xFFFFFFFF, "TRUNCATED", "/materials"),
        (24, 0x7FFFFFFF, "TRUNCATED", "/materials/0/name"),
        (143, 1000, "TRUNCATED", "/groups/0/faces/0/vertices"),
    ],
)
def test_a_bad_word_is_named_with_its_offset(offset, word, code, path):
    data = literal.cir()
    found = refusal(cir.read_cir, Source("a.cir", data[:offset] + pack(word) + data[offset + 4 :]))
    assert (found.file, found.code, found.path, found.offset) == ("a.cir", code, path, offset)


def test_converters_read_views_and_people_get_copies():
    source = SAMPLES["new.cir"]
    view = cir.read_cir(source).groups[0].faces[0].vertices
    assert np.shares_memory(view, np.frombuffer(source.data, np.uint8))
    model = oldbones.read(source)
    model.groups[0].faces[0].vertices["w"][1] = 0.75
    assert oldbones.read(oldbones.write(model)).groups[0].faces[0].vertices["w"].tolist() == [0.25, 0.75]
    assert view["w"].tolist() == [0.25, 0.25]


@pytest.mark.parametrize("version", [3, 256, 7])
def test_ani_fields(version):
    clip = exactly("a.ani", literal.ani(version) + b"tail")
    tracks = clip.tracks
    assert (clip.duration_ms, clip.trailing_bytes) == (900, b"tail")
    assert (tracks.joint_indices, tracks.key_counts) == ([1, 2, 0], [2, 0, 1])
    assert tracks.keys["time_ms"].tolist() == [0, 500, 0]
    assert tracks.keys["rotation"][1].tolist() == [11, 12, 13, 14]
    assert tracks[2].keys["position"].tolist() == [[25, 26, 27]]
    assert [tracks.key_path(key) for key in (1, 2)] == ["/tracks/0/keys/1", "/tracks/2/keys/0"]
    assert repr(tracks) == "Tracks(3 tracks, 3 keys)"


def test_tracks_are_edited_as_a_list_or_as_one_array():
    clip = ani.read_ani(SAMPLES["new.ani"])
    clip.tracks[0].joint_index = 5
    clip.tracks[0].keys = clip.tracks[0].keys[1:]
    del clip.tracks[1]
    clip.tracks.append(ani.Track(9))
    clip.tracks[-1] = ani.Track(8)
    clip.tracks.keys["time_ms"] += 1
    clip.tracks[1].keys["time_ms"] += 1
    expected = pack(3, 5, 1, 501, literal.floats(11, 7), 0, 1, 2, literal.floats(21, 7), 8, 0)
    assert b"".join(ani.write_ani(clip))[20:] == expected


def test_key_counts_must_cover_the_keys():
    assert "add up to 2" in refusal(oldbones.write, ani.Ani(tracks=ani.Tracks([0], [2]))).message


def test_a_cut_track_is_named():
    found = refusal(ani.read_ani, Source("a.ani", literal.ani()[:-1]))
    assert (found.path, found.offset) == ("/tracks/2/keys", 108)


def test_tm_fields():
    textures = exactly("a.tm", literal.tm())
    (_, palette, _), (path, image, parent), (_, unknown, _) = textures.walk()
    assert (path, parent) == ("/chunks/0/children/0", palette)
    assert palette.payload.colours.tolist() == [[1, 2, 3], [253, 254, 255]]
    assert (image.payload.name, image.payload.unknown, image.payload.width) == (b"fur.bmp", 6, 4)
    assert image.payload.levels == [b"\0\1\1\0\1\0\0\1", b"\1\0"]
    assert (unknown.payload, unknown.unparsed) == (None, b"odd")
    assert b"".join(biff.write_biff(biff.read_biff(SAMPLES["set.tm"]))) == literal.tm()


def test_a_version_1_container_has_no_chunk_versions():
    textures = exactly("a.tm", literal.biff(chunk(biff.PALETTE, literal.PALETTE, version=None), version=1))
    assert len(textures.chunks[0].payload.colours) == 2


@pytest.mark.parametrize("size", [0, 15, 17, 0xFFFFFFFF])
def test_a_wrong_chunk_size_is_kept_until_an_edit_changes_the_right_one(size):
    textures = exactly("a.tm", literal.biff(chunk(biff.PALETTE, literal.PALETTE, size=size)))
    assert textures.chunks[0].misstated == {"size": (size, 16)}
    textures.chunks[0].payload.colours = [[9, 9, 9]]
    assert oldbones.write(textures) == literal.biff(chunk(biff.PALETTE, pack(1, b"\x09\0" * 3)))


@pytest.mark.parametrize("surplus", [b"xy", b"\x0f" * 4])
def test_a_payload_may_be_longer_than_its_fields(surplus):
    assert exactly("a.tm", literal.biff(chunk(biff.PALETTE, literal.PALETTE + surplus))).chunks[0].unparsed == surplus


@pytest.mark.parametrize(("stored", "name"), [(b"a.bmp", b"a.bmp"), (b"", b""), (b"a\0junk\0", b"a\0junk")])
def test_names_with_odd_terminators(stored, name):
    assert exactly("a.tm", literal.biff(chunk(biff.IMAGE, literal.image(stored)))).chunks[0].payload.name == name


@pytest.mark.parametrize("last", [b"", b"\7"])
def test_a_level_whose_side_reaches_0_is_decided_by_the_chunk_size(last):
    levels = [bytes(8), bytes(2), last]
    textures = exactly("a.tm", literal.biff(chunk(biff.IMAGE, literal.image(levels=levels))))
    assert textures.chunks[0].payload.levels == levels


def test_levels_must_fit_the_image():
    textures = oldbones.read(SAMPLES["set.tm"])
    textures.chunks[0].children[0].payload.width = 8
    assert refusal(oldbones.write, textures).path == "/chunks/0/children/0/payload/levels"


@pytest.mark.parametrize("mesh_version", [1, 2])
def test_prop_fields(mesh_version):
    scene, base, mesh, material = (c.payload for _, c, _ in exactly("a.biff", literal.prop(mesh_version)).walk())
    assert (scene.animation_start, scene.animation_end, base.name) == (10, 20, b"base")
    key = [mesh.keys[name][0].tolist() for name in biff.MESH_KEY.names]
    assert key == [40, [1, 2, 3, 4], 5, [6, 7, 8, 9], [10, 11, 12], [13, 14, 15]]
    assert (mesh.vertices[0].name_2, mesh.vertices[0].influence_1, mesh.vertices[0].position) == (
        b"b",
        0.75,
        (20, 21, 22),
    )
    assert (mesh.normals[0, 0], mesh.texture_vertices[0, 0], mesh.has_physics) == (30, 40, 1)
    assert (mesh.faces["texture_indices"].tolist(), mesh.faces["material"][0]) == ([[6, 7, 8]], 9)
    assert (material.texture, material.diffuse, material.opacity) == (b"wood.bmp", (4, 5, 6), 11)
    assert (material.double_sided, material.environment_tiling, material.colour_key) == (1, 5, 0xFF00FF)


def test_nesting_is_limited():
    chunks, nodes = chunk(1, b""), node(1, 0, b"n")
    for depth in range(2000):
        chunks, nodes = chunk(1, b"", chunks), node(1, 0, b"n", b"", nodes)
        if depth == 90:
            exactly("deep.tm", literal.biff(chunks))
            exactly("deep.xrc", nodes)
    assert refusal(biff.read_biff, Source("a", literal.biff(chunks))).code == "LIMIT_EXCEEDED"
    assert refusal(xrc.read_xrc, Source("a", nodes)).code == "LIMIT_EXCEEDED"
    assert refusal(read_outline, Source("a", nodes)).code == "LIMIT_EXCEEDED"


def test_xmg_runs():
    picture = exactly("a.xmg", literal.xmg() + b"\xff")
    assert (picture.key_colour, picture.width, picture.height, picture.trailing_bytes) == ((10, 11, 12), 5, 3, b"\xff")
    runs = [(run.mode, run.long_form, run.block_count, run.data) for run in picture.runs]
    assert runs == [(0, 0, 1, bytes(range(6))), (1, 0, 2, b""), (2, 1, 1, bytes(range(12))), (1, 1, 2, b"")]


def test_a_long_run_takes_two_bytes():
    picture = xmg.Xmg(width=600, height=2, runs=[xmg.Run(transparent_blocks=300)])
    data = b"".join(xmg.write_xmg(picture))
    assert data[28:] == b"\xd1\x2c"
    assert xmg.read_xmg(Source("a", data)).runs[0].long_form == 0


def test_an_end_mark_stops_the_runs_and_mode_3_is_refused():
    assert len(exactly("a.xmg", literal.xmg(b"\x41\xff")).runs) == 1
    found = refusal(xmg.read_xmg, Source("a.xmg", literal.xmg(b"\x41\xf0\x01")))
    assert (found.path, found.offset) == ("/runs/1/mode", 29)


@pytest.mark.parametrize("run", [xmg.Run(3), xmg.Run(xmg.RGB, data=b"short"), xmg.Run(transparent_blocks=4096)])
def test_impossible_runs_are_not_written(run):
    assert refusal(oldbones.write, xmg.Xmg(runs=[run])).path.startswith("/runs/0")


def test_xrc_fields():
    root = exactly("a.xrc", literal.xrc()).root
    item, hierarchy, command, video, empty = root.children
    assert (root.type, root.subtype, root.index, root.payload, root.unparsed) == (2, 1, 0x102, None, b"\1\2\3")
    assert (item.payload.character_index, item.payload.clickable) == (-1, 0)
    assert [(step.type, step.index) for step in item.payload.template] == [(2, 0x45), (8, 1)]
    assert item.children[0].payload.file_name == b"ase.cir"
    assert (len(hierarchy.payload.anims[0]), hierarchy.payload.parent, hierarchy.payload.unknown) == (2, [], 2.5)
    arguments = [argument.value for argument in command.payload.arguments]
    assert (arguments[:2], len(arguments[2]), arguments[3]) == ([None, 7], 2, b"text")
    assert (video.payload.frames["rectangle"].tolist(), video.payload.preload) == ([[2, 3, 4, 5]], None)
    assert (empty.payload, empty.unparsed) == (None, b"")
    assert b"".join(xrc.write_xrc(xrc.Xrc(root))) == literal.xrc()


@pytest.mark.parametrize(
    ("type", "subtype", "payload", "fields"),
    [
        (8, 1, pack(1, 4), {"character_index": 4}),
        (8, 2, pack(1, 4, 7), {"clickable": 7}),
        (8, 3, pack(1, 4, 0), {"template": []}),
        (8, 6, pack(1, 4, 1, 5, 6, 7), {"floor_face": 5, "position": (6, 7)}),
        (8, 8, pack(1, 4, 1, 6, 7, 0), {"position": (6, 7), "ref": []}),
        (11, 1, pack(1, 2, 0.5), {"usage": 1, "frame_count": 2, "unknown": 0.5}),
        (
            11,
            2,
            pack(1, 2, str16(b""), 1, str16(b"m"), str16(b"t"), 9),
            {"mesh_file_names": [b"m"], "movement_speed": 9},
        ),
        (11, 4, literal.SKELETAL, {"file_name": b"walk.ani", "movement_speed": 120, "casts_shadow": None}),
        (11, 4, literal.SKELETAL + pack(0), {"casts_shadow": 0, "idle_weight": None}),
        (11, 4, literal.SKELETAL + pack(1, 5), {"casts_shadow": 1, "idle_weight": 5}),
        (35, 0, pack(1, 97, 0, 2, b"xy"), {"unused": b"xy"}),
        (36, 0, pack(250, 3), {"time_ms": 250, "stock_sound_type": 3}),
        (38, 2, str16(b"face.tm"), {"file_name": b"face.tm"}),
    ],
)
def test_xrc_payloads(type, subtype, payload, fields):
    child = exactly("a.xrc", node(1, 0, b"root", b"", node(type, subtype, b"n", payload))).root.children[0]
    assert ({name: getattr(child.payload, name) for name in fields}, child.unparsed) == (fields, b"")


@pytest.mark.parametrize(("payload", "unparsed"), [(b"\x09\0short", b"\x09\0short"), (str16(b"a") + b"more", b"more")])
def test_a_payload_out_of_form_stays_bytes(payload, unparsed):
    assert exactly("a.xrc", node(32, 0, b"mesh", payload)).root.unparsed == unparsed


@pytest.mark.parametrize(("type", "payload"), [(0, xrc_payloads.Item()), (8, xrc_payloads.ModelItem())])
def test_a_payload_that_the_type_does_not_have_is_not_dropped(type, payload):
    assert refusal(oldbones.write, xrc.Xrc(xrc.Node(type, 1, payload=payload))).path == "/root/payload"


def test_the_outline_agrees_with_the_tree():
    pairs = [(read_outline(SAMPLES["tree.xrc"]), xrc.read_xrc(SAMPLES["tree.xrc"]).root)]
    for outline, full in pairs:
        assert (outline.type, outline.subtype, outline.index, outline.name) == (full.type, full.subtype, 258, full.name)
        assert repr(outline.payload()) == repr(full.payload)
        pairs += zip(outline.children, full.children, strict=True)
    assert len(pairs) == 8
    for length in range(len(literal.xrc())):
        assert refusal(read_outline, Source("a", literal.xrc()[:length])).code == "TRUNCATED"


def test_xarc_fields():
    archive = exactly("a.xarc", literal.xarc(b"pad") + b"end")
    assert [(m.name, m.data, m.flag) for m in archive.members] == [(b"a b's.cir", b"one", 0), (b"\xe5.xrc", b"22", 1)]
    assert (archive.padding, archive.trailing_bytes) == (b"pad", b"end")
    made = xarc.Xarc(members=xarc.read_xarc(SAMPLES["archive.xarc"]).members)
    assert b"".join(xarc.write_xarc(made)) == literal.xarc()


def test_a_member_name_cannot_hold_a_nul():
    assert refusal(oldbones.write, xarc.Xarc(members=[xarc.Member(b"a\0b")])).path == "/members/0/name"


def test_the_directory_is_read_alone():
    file = io.BytesIO(literal.xarc())
    entries = xarc.read_directory(file, "a.xarc")
    assert file.tell() == entries[0].offset == len(literal.xarc()) - 5
    assert xarc.read_member(file, entries[1], "member").data == b"22"
    file.truncate(entries[1].offset + 1)
    assert refusal(xarc.read_member, file, entries[1], "member").code == "TRUNCATED"
    assert refusal(xarc.read_directory, file, "a.xarc").path == "/members/1/data"
