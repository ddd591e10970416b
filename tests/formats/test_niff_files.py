import struct

import numpy as np
import pytest

import oldbones
from oldbones.binary import Locator
from oldbones.files import Source
from oldbones.formats.niff import animation, geometry, graph
from oldbones.formats.niff.container import VERSION_1_0, Niff, read_niff, write_niff

from support import literal_niff as literal
from support.documents import SAMPLES, at, exactly, refusal, tree_of
from support.literal_niff import NONE, anim_group, framed, head3, head4, name, pack, tri

NEW = SAMPLES["new.niff"]
FIELDS = {
    "/scene": {"scene_name_index": 1, "scene_obj_link_index": [2, 3], "scene_light_link_index": [6]},
    "/scene/block": {"scene_chain_root_link_index": [10], "external_objs": [[11, 13], [12, 14]]},
    "/envs/0": {"fog": 2, "fog_far": 5, "fill_depth": "0x00000007", "bg_depth_image": 9},
    "/cams/0": {"near": 3, "right": 5, "bottom": 8, "scale": 11, "lookat_obj": 12, "eye_obj": 13, "up_obj": 14},
    "/cams/0/block": {"lookat_name": 21, "eye_file": 22, "up_name": 25},
    "/lights/0": {"ambient": [2, 3, 4]},
    "/lights/0/dir_lights/1": {"colour": [1, 2, 3], "vector": [4, 5, 6], "attenuation": [7, 8]},
    "/objs/0": {"obj_type": 3, "have_link_billboard": 10, "obj_parent_link": 11, "obj_coll_link": 15}
    | {"obj_lod_dist": [20, "NaN(0xFFFFFFFF)"], "obj_lod_link": [21, 22], "obj_child_link": [23]}
    | {"nintendo_extension_block": b"more".hex(), "user_extension_block": b"user".hex()},
    "/objs/0/block": {
        "obj_chain_root_link": [40],
        "external_obj_lod_dist": [41],
        "external_objs": [[44, 46], [45, 47]],
    },
    "/shapes/0": {"shape_tri_link": 3, "shape_mat_link": 4, "shape_part_link": [5, 6]},
    "/shapes/0/block": {"kind_of_node_for_geometry": "0x00280100", "external_mat_name_index": 8},
    "/vtx_groups/0": {"vtx_group_name_index": 1, "values": [[1, 2, 3], [4, 5, 6]]},
    "/tri_groups/0": {"vtx_group": {"frames": [0, 9], "group_indices": [1, 2]}, "st_group": {"group_indices": [8]}}
    | {"tri_color_group": {"group_indices": [3, 4]}, "tri_nv_group": {"group_indices": [6]}},
    "/tri_groups/0/tris/1": {"tri_nv_index": 1, "tri_color_index": 2},
    "/tri_groups/0/tris/1/corners/2": {"vtx_index": 11, "st_index": 12, "vtx_nv_index": 13, "vtx_color_index": 14},
    "/vtx_color_groups/0": {"values": [[5, 6, 7, 8]]},
    "/vtx_nv_groups/0": {"values": [[4, 5, 6]]},
    "/st_groups/0": {"values": [[1, 2]]},
    "/parts/0": {"mat_index": 2, "tri_group_index": 3, "tri_index": [4, 5]},
    "/mats/0": {"color_type1": "0x00000005", "prim": [8, 9, 10, 11], "local_light_index": 20, "tex_index": [21, 22]},
    "/mats/0/block": {"emission": [24, 25, 26, 27], "fog_prim": [50, 51, 52, 53], "external_tex_name": [63]}
    | {"prim_keys": [{"interpolation": 2, "key": 64, "rgba": [70, 71, 72, 73]}]},
    "/texs/0": {"wrap_t": "0x00000100", "img_width": 10, "tile_height": 13, "offset_x": 14, "img_index": 16},
    "/texs/0/block": {"palette_bank": [21], "external_img_name": [23], "external_palette_file": [24]},
    "/texs/1/tracks": {"tile_width": [11], "offset_y": [15], "img_key": [16, 17], "img_index": [18, 19]},
    "/texs/1/block": {"filter": 0, "mipmap_level": 2, "palette_index": [20, 21], "palette_bank": [22, 23]},
    "/tex_imgs/0": {"pixels": b"RGBArgba".hex(), "block": {"mipmap_offset": [4]}},
    "/anim_groups/0": {"frame_rate": 2, "anim_loop": 3, "rot_order": "0x00010302"},
    "/anim_groups/0/block": {"target": list(range(10, 24)), "external_target": list(range(24, 38))},
    "/anim_groups/0/block/rotate_axis/0": {"interpolation": 2, "key": 5, "value": [1, 2, 3, 4], "slope": [5, 6, 7, 8]},
    "/anim_groups/0/block/classical_scale/0": {"value": [1, 2, 3], "slope": [4, 5, 6]},
    "/anim_groups/1/anims/1": {"translate": [1, 2, 3], "rotate": [4, 5, 6], "rotate_flag": 7, "scale": [8, 9, 10]},
    "/anim_groups/2/anims/0": {"key": 20, "next_key": 21, "interpolation": 1, "scale": [8, 9, 10]},
    "/anim_groups/3/anims/0": {"lookat_obj": 30, "upper_obj": 31},
    "/coll_groups/0/colls/0/data": {"z_subdivide": 2, "shape_list_index": 3},
    "/coll_groups/0/colls/2/data": {"normal": [4, 5, 6], "radius": 7},
    "/coll_groups/0/colls/4/data": {"radius": 4, "height": 5},
    "/coll_groups/0/colls/6": {"unparsed": b"what".hex()},
    "/switches/0": {"default_link_index": 1, "switch_condition": 3, "case_val": [4, 5], "case_dest_index": [6, 7]},
    "/names/1": {"text": "頭の"},
    "/ci_imgs/0": {"width": 3, "depth": 4, "indices": "0123456780000000"},
    "/color_palettes/0": {"color_type": 1, "colors": [0x1234, 0x5678]},
    "/envelopes/0/full/0": {"transform_node_index_full": 3, "vtx_nv_group_index": 7, "st_group_index": 11},
    "/envelopes/0/weighted/0": {"weight_st_group_index": 3, "affected_node_index": [12, 13]}
    | {"external_affected_obj_name_index": [15], "weight_group_index": [16, 17, 18]},
    "/envelopes/0/morph/0": {"node_index1": 7, "morph_st_group_index": 10, "morph_tri_color_group_index": [28, 29]},
    "/envelopes/0/tris/0": {"envelope_part_index_for_tri": 2, "weight_index_tri": 5},
    "/envelopes/0/tris/0/corners/1": {"kind_of_envelope_part": 13, "vtx_index": 15, "weight_index": 19},
    "/cluster_shapes/0/clusters/0": {"cluster_tri_nv_group_index": 8, "cluster_vtx_color_group_index": 9},
    "/cluster_shapes/0/tris/0/corners/2": {"cluster_index": 18, "vtx_index": 19, "vtx_color_index": 22},
    "/weight_groups/0": {"weight": [25, 75]},
    "/chain_roots/0": {"anim_index": 2, "joint_index": 3, "obj_index": [4], "external_name": [6]},
    "/joints/0": {"length": 3, "plane_axis": [4, 5, 6], "effector_index": 8, "anim_index": 9, "external_file": [11]},
    "/effectors/0": {"type": 2, "anim_index": 3, "obj_index": [4]},
    "/external_names/0": {"text": "rig.nif"},
}


def test_every_record_has_its_fields_in_place():
    tree = tree_of(NEW)
    assert {path: {name: at(tree, path)[name] for name in fields} for path, fields in FIELDS.items()} == FIELDS


@pytest.mark.parametrize("version", [0x02010200, 0x05000100, 0x03000098])
def test_right_sizes_are_recomputed_and_not_kept(version):
    exactly("a.niff", literal.niff(version))
    dump = oldbones.dump(literal.niff(version))
    assert "stated" not in dump
    assert "size" not in dump


def test_1_0_has_default_blocks_and_can_be_raised_to_2_0():
    niff = read_niff(SAMPLES["old.nif"])
    assert (niff.is_2_0, niff.mats[0].block.diffuse, niff.texs[0].block.filter) == (False, (1, 1, 1, 1), 1)
    niff.version = 0x05000200
    raised = b"".join(write_niff(niff))
    blocks = 36 + 20 + 24 + 28 + 12 + 104 + 2 * 20 + 4 + 4 * 148
    assert len(raised) == len(SAMPLES["old.nif"].data) + blocks + 9 * 24


def test_an_empty_document_has_every_list():
    lists = {kind: framed(kind, *[[]] * len(sections)) for kind, sections in literal.records(True).items()}
    scene = pack(0x00010000, 44, 64, 0x18, NONE, 0, 0, 0, 0, 20, 0, bytes(20))
    assert oldbones.write(Niff()) == literal.niff(0xFF000200, lists | {0x01: scene})


def test_1_0_refuses_the_lists_of_2_0():
    assert refusal(oldbones.write, Niff(VERSION_1_0, joints=[graph.Joint()])).path == "/joints"


def test_later_versions_are_refused():
    assert refusal(read_niff, Source("a.niff", literal.niff(0x0300))).path == "/version"


@pytest.mark.parametrize("absent", [(0x28, 0x27), (0x05,), (0x01,)])
def test_absent_lists_stay_absent(absent):
    niff = exactly("a.niff", literal.niff(replaced=dict.fromkeys(absent, b"")))
    assert [frame.absent for frame in niff.list_frames] == [True] * len(absent)


def test_an_absent_list_appears_with_its_first_record():
    niff = oldbones.read(literal.niff(replaced={0x27: b""}))
    niff.external_names.append(graph.ExternalName(b"rig.nif"))
    assert oldbones.write(niff) == NEW.data


def test_an_absent_block_appears_when_it_is_edited():
    niff = oldbones.read(NEW)
    assert niff.anim_groups[1].block.absent
    niff.anim_groups[1].block.channels = 0x100
    assert len(oldbones.write(niff)) == len(NEW.data) + 148


def test_a_short_block_is_refused():
    data = literal.niff(replaced={0x0C: framed(0x0C, [anim_group(0, 0, block=bytes(40))])})
    assert refusal(oldbones.read, data).path == "/anim_groups/0/block/target"


def test_a_1_0_block_stays_bytes():
    data = literal.niff(0x100, {0x0C: framed(0x0C, [anim_group(0, 0, block=b"junk")], user=b"list")})
    niff = exactly("a.nif", data)
    assert (niff.anim_groups[0].nintendo_extension_block, niff.list_frames[0].user_extension_block) == (
        b"junk",
        b"list",
    )


@pytest.mark.parametrize(
    ("stored", "text", "extra_padding"),
    [
        (b"fillsall", b"fillsall", 0),
        (b"four\0\0\0\0", b"four", 4),
        (b"", b"", 0),
        (b"odd", b"odd", -1),
        (b"a\0b\0", b"a\0b", 0),
        (b"\x81\xff\xfe\0", b"\x81\xff\xfe", 0),
    ],
)
def test_names_keep_their_padding_and_may_repeat(stored, text, extra_padding):
    names = exactly("a.niff", literal.niff(replaced={0x11: framed(0x11, [name(stored), name(stored, 1)])})).names
    assert [(each.text, each.extra_padding) for each in names] == [(text, extra_padding)] * 2


def test_a_wrong_header_size_is_kept_while_other_sizes_follow_edits():
    def with_anims(count):
        anims = [head3(0x000C0103, literal.POSE, index=index) for index in range(count)]
        return literal.niff(replaced={0x0C: framed(0x0C, [anim_group(0, 2, *anims, header_size=196)])})

    niff = exactly("a.niff", with_anims(2))
    assert niff.anim_groups[0].misstated == {"header_size": (196, 48)}
    niff.anim_groups[0].anims = niff.anim_groups[0].anims[:1]
    assert oldbones.write(niff) == with_anims(1)


def test_groups_may_be_empty_and_unequal_in_number():
    normals = framed(0x06, [], [head4(0x00060200, 20, 0), head4(0x00060200, 20, 0, index=1)])
    niff = exactly("a.niff", literal.niff(replaced={0x06: normals}))
    assert (niff.tri_nv_groups, [group.values.shape for group in niff.vtx_nv_groups]) == ([], [(0, 3)] * 2)


def test_a_channel_group_may_have_no_anim_and_any_type():
    groups = [anim_group(0, 0, block=pack(0x20, bytes(144))), anim_group(1, 77)]
    assert [
        len(g.anims) for g in exactly("a.niff", literal.niff(replaced={0x0C: framed(0x0C, groups)})).anim_groups
    ] == [0, 0]


ODD_VALUES = {
    "/scene/scene_name_index": NONE,
    "/vtx_groups/0/vtx_group_name_index": NONE,
    "/tri_groups/0/tri_group_name_index": NONE,
    "/shapes/0/shape_name_index": NONE,
    "/envs/0/name": NONE,
    "/mats/0/name": NONE,
    "/anim_groups/0/name": NONE,
    "/objs/0/obj_parent_link": NONE,
    "/objs/0/obj_child_link/0": 0,
    "/objs/0/obj_anim_link": NONE,
    "/objs/0/obj_render_type0": NONE,
    "/objs/0/obj_render_type1": 0,
    "/objs/0/obj_render_pri": 0x04D00000,
    "/objs/0/block/obj_render_pri_for_fog": 0xD00000,
    "/shapes/0/shape_type": 0x17,
    "/shapes/0/shape_mat_link": NONE,
    "/parts/0/tri_index/0": 9,
    "/parts/0/tri_group_index": NONE,
    "/tri_groups/0/tris/0/corners/0/st_index": NONE,
    "/st_groups/0/values/0/0": -2.5,
    "/vtx_groups/0/values/0/0": -0.0,
    "/vtx_nv_groups/0/values/0/0": 1.22,
    "/vtx_color_groups/0/values/0/3": 0.5,
    "/weight_groups/0/weight/0": 0.0,
    "/weight_groups/0/weight/1": 97.4,
    "/envelopes/0/tris/0/weight_index_tri": NONE,
    "/envelopes/0/tris/0/corners/0/vtx_color_index": 5000,
    "/texs/0/wrap_t": 1,
    "/texs/1/tracks/scale_key/0": 2,
    "/mats/0/color_type1": 0x0F0F0F0F,
    "/mats/0/alpha_type0": 0,
    "/mats/0/local_light_index": 0,
    "/mats/0/block/fog_color_type0": 0x15151515,
    "/mats/0/block/diffuse/0": 0.0,
    "/envs/0/fill_depth": 0xFFFC00,
    "/cams/0/right": -10000.0,
    "/cams/0/scale": 100.0,
    "/cams/0/fovy": 0.0,
    "/cams/0/eye_obj": NONE,
    "/anim_groups/0/frame_rate": 30,
    "/anim_groups/1/frame_rate": 0,
    "/anim_groups/0/anims/0/scale/0": 0.0,
    "/anim_groups/0/anims/0/scale/1": 1.0000001,
    "/anim_groups/0/block/rotate_x/0/key": 1,
    "/anim_groups/2/anims/0/next_key": NONE,
    "/joints/0/type": 0x10001,
    "/effectors/0/type": 1,
}


@pytest.mark.parametrize(("path", "value"), ODD_VALUES.items())
def test_the_odd_values_of_real_files_are_kept(path, value):
    offset = Locator(NEW, Niff).offset(path)
    data = NEW.data[:offset] + pack(value) + NEW.data[offset + 4 :]
    exactly("a.niff", data)
    shown = at(tree_of(data), path)
    assert repr({"NONE": NONE}.get(shown) or int(shown, 16) if isinstance(shown, str) else shown) == repr(value)


def test_triangles_of_one_size_are_a_view():
    tris = read_niff(NEW).tri_groups[0].tris
    assert (tris.dtype.names, tris.strides) == (geometry.TRI.names, (76,))
    assert np.shares_memory(tris, np.frombuffer(NEW.data, np.uint8))


def test_triangles_carry_their_blocks_through_edits():
    data = literal.with_tris(tri(0), tri(1, b"nint", b"u"), tri(2, user=b"last"))
    niff = exactly("a.niff", data)
    tris = niff.tri_groups[0].tris
    assert tris["user_extension_block"].tolist() == [b"", b"u", b"last"]
    assert tris["corners"]["vtx_index"].tolist() == [[3, 7, 11]] * 3
    offset = Locator(Source("a", data), Niff).offset("/tri_groups/0/tris/2/tri_nv_index")
    assert offset == data.index(tri(2, user=b"last")) + 12
    niff.tri_groups[0].tris = tris[[2, 0]]
    assert oldbones.write(niff) == literal.with_tris(tri(0, user=b"last"), tri(1))


def test_a_block_that_runs_past_the_end_is_named():
    data = literal.with_tris(tri(0), tri(1)[:-4] + pack(1 << 30))
    assert refusal(oldbones.read, data).path == "/tri_groups/0/tris/1"


def test_wrong_own_indices_in_rows_are_kept():
    tris = exactly("a.niff", literal.with_tris(tri(0), tri(0), tri(2))).tri_groups[0].tris
    assert tris["stated_index"].tolist() == [-1, 0, -1]


def test_a_static_anim_may_have_the_full_tag_but_no_other():
    def tagged(tag):
        return literal.niff(replaced={0x0C: framed(0x0C, [anim_group(0, 0, head3(tag, literal.POSE))])})

    assert exactly("a.niff", tagged(0x000C0103)).anim_groups[0].anims["stated_tag"].tolist() == [0x000C0103]
    found = refusal(oldbones.read, tagged(0x000C0104))
    assert (found.path, found.offset) == ("/anim_groups/0/anims/0/tag", tagged(0x000C0104).index(pack(0x000C0104)))


def test_a_count_past_the_end_is_blamed_on_the_count():
    offset = Locator(NEW, Niff).offset("/vtx_groups/0/num")
    assert struct.unpack_from(">I", NEW.data, offset) == (2,)
    found = refusal(read_niff, Source("a.niff", NEW.data[:offset] + pack(NONE) + NEW.data[offset + 4 :]))
    assert (found.code, found.path, found.offset) == ("TRUNCATED", "/vtx_groups/0/values", offset)


@pytest.mark.parametrize(
    ("lists", "path"),
    [
        ({"objs": [graph.Obj(obj_lod_dist=[1.0], obj_lod_link=[])]}, "/objs/0/obj_lod_link"),
        ({"objs": [graph.Obj(obj_child_link=[0, -1])]}, "/objs/0/obj_child_link/1"),
        ({"objs": [graph.Obj(obj_child_link=None)]}, "/objs/0/obj_child_link"),
        ({"objs": [graph.Shape()]}, "/objs/0"),
        ({"scene": graph.Scene(scene_cfg=1.5)}, "/scene/scene_cfg"),
        ({"joints": [graph.Joint(plane_axis=(1, 2))]}, "/joints/0/plane_axis"),
        ({"joints": [graph.Joint(length=1e39)]}, "/joints/0/length"),
        ({"names": [graph.Name("text")]}, "/names/0/text"),
        ({"parts": [graph.Part(tri_index=np.array([1, -1]))]}, "/parts/0/tri_index/1"),
        ({"vtx_groups": [geometry.VtxGroup(values=np.ones((2, 2)))]}, "/vtx_groups/0/values"),
        ({"vtx_groups": [geometry.VtxGroup(values=np.full((1, 3), 1e39))]}, "/vtx_groups/0/values/0"),
        (
            {"tri_groups": [geometry.TriGroup(tri_anim_type=1, tri_anim_frame_num=3)]},
            "/tri_groups/0/vtx_group/group_indices",
        ),
        (
            {"anim_groups": [animation.AnimGroup(anim_type=3, anims=np.zeros(1, animation.ANIM))]},
            "/anim_groups/0/anims",
        ),
    ],
)
def test_what_cannot_be_stored_is_refused_by_path(lists, path):
    assert refusal(oldbones.write, Niff(**lists)).path == path
