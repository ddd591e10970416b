"""What is drawn, with which normals, and how skins and shapes move."""

import numpy as np
import pytest

from oldbones.formats.niff import geometry, graph
from oldbones.formats.niff.words import NONE, OBJ_LIST, SWITCHED

from support.niff_scenes import CORNERS, Maker, anims, close, cluster_shape, corners, envelope, said

FLAT, UP, FRONT = 0x02, (0, 1, 0), (0, 0, 1)


def drawn(scene):
    return sorted(scene.nodes[mesh.node].name for mesh in scene.meshes)


@pytest.fixture
def maker():
    return Maker()


def test_hidden_unlinked_and_null_objs_draw_nothing(maker):
    shape = maker.shape()
    maker.obj("below hidden", maker.obj("hidden", shape=shape, obj_state=0), shape=shape)
    maker.obj("unlinked", shape=shape, linked=False)
    maker.obj("below null", maker.obj("null", shape=shape, obj_type=0), shape=shape)
    maker.obj("empty", shape=maker.shape(triangles=np.zeros((0, 3))))
    assert drawn(maker.load()) == ["below null"]


def test_the_tree_comes_from_downward_links_in_any_order(maker):
    child = maker.obj("child", shape=maker.shape(), linked=False, obj_parent_link=77)
    maker.obj("parent", motion=anims((0, 0, 2)), obj_child_link=[child])
    close(corners(maker.load()), CORNERS + np.array([0, 0, 2]))


@pytest.mark.parametrize(("lod", "wanted"), [(0, "fine"), (1, "coarse"), (5, "coarse")])
def test_one_level_of_detail_is_drawn_with_the_ordinary_children(maker, lod, wanted):
    levels = [maker.obj(name, shape=maker.shape(), linked=False) for name in ("fine", "coarse")]
    maker.obj("hat", maker.obj(obj_lod_dist=[50, np.nan], obj_lod_link=levels), shape=0)
    scene = maker.load(lod=lod)
    assert drawn(scene) == [wanted, "hat"]
    assert scene.nodes[2].extras["niff"]["lod"] == [
        {"distance": 50, "obj": "fine"},
        {"distance": None, "obj": "coarse"},
    ]
    assert "--lod" in said(scene, "ALTERNATIVES")[0].message


@pytest.mark.parametrize(("case", "obj", "mat"), [(None, "a", "red"), (7, "b", "blue"), (8, "a", "red")])
def test_switches_take_their_default_or_the_case_asked_for(maker, case, obj, mat):
    maker.niff.switches += [graph.Switch(kind, 0, 0, [7], [1]) for kind in (OBJ_LIST, 0x000A0000)]
    maker.mat("red"), maker.mat("blue")
    for name in "ab":
        maker.obj(name, shape=maker.shape(mat=SWITCHED + 1), linked=False)
    maker.obj(obj_child_link=[SWITCHED])
    scene = maker.load(switch=case)
    assert (drawn(scene), scene.materials[0].name) == ([obj], mat)
    assert scene.extras["niff"]["switches"][0]["case_val"] == [7]


@pytest.mark.parametrize(
    ("shape_type", "order", "double_sided"),
    [(0x15, [0, 1, 2], False), (0x07, [0, 1, 2], True), (0x25, [2, 1, 0], False)],
)
def test_culling(maker, shape_type, order, double_sided):
    maker.obj(shape=maker.shape(shape_type=shape_type))
    maker.obj(shape=maker.shape(shape_type=0x35))
    scene = maker.load()
    close(corners(scene), CORNERS[None, order])
    close(scene.pose_normals(), FRONT)
    assert [material.double_sided for material in scene.materials] == [double_sided]


def test_repeated_and_flat_triangles_are_kept_and_corners_are_welded(maker):
    maker.obj(shape=maker.shape(triangles=[(0, 1, 2), (0, 1, 2), (0, 0, 1)], normals=[FRONT] * 9))
    maker.niff.tri_groups[0].tris["corners"]["vtx_nv_index"] = np.arange(9).reshape(3, 3)
    assert maker.load().meshes[0].triangles.tolist() == [[0, 1, 2], [0, 1, 2], [0, 0, 1]]


def test_a_triangle_takes_the_first_mat_of_part_shape_and_objs_above(maker):
    above, own, early, late = (maker.mat(name) for name in ("above", "own", "early", "late"))
    parts = [(early, [3, 1, 0]), (late, [1]), (graph.SHAPE_MATERIAL, [3]), (NONE, [4])]
    maker.niff.parts += [graph.Part(NONE, mat, NONE, np.array(tris)) for mat, tris in parts]
    parent = maker.obj(parent=maker.obj(obj_mat_link=above))
    for mat in own, NONE:
        maker.obj(parent=parent, shape=maker.shape(mat, triangles=[(0, 1, 2)] * 5))
        maker.niff.shapes[-1].shape_part_link = [0, 1, 2, 3]
    scene = maker.load()
    found = [(scene.materials[mesh.material].name, len(mesh.triangles)) for mesh in scene.meshes]
    assert found == [("own", 3), ("early", 1), ("late", 1), ("above", 3), ("early", 1), ("late", 1)]


def test_parts_that_cover_everything_need_no_other_mat(maker):
    maker.obj(shape=maker.shape())
    maker.niff.shapes[0].shape_part_link = [maker.add("parts", graph.Part(NONE, maker.mat(), 0, np.array([0])))]
    assert [material.name for material in maker.load().materials] == ["mat"]


@pytest.mark.parametrize(("shade_type", "wanted"), [(0x12, UP), (FLAT, (1, 0, 0))])
def test_the_mat_chooses_between_corner_and_face_normals(maker, shade_type, wanted):
    maker.obj(shape=maker.shape(maker.mat(shade_type=shade_type), normals=[(-0.0, 1.22, 0)], faces=[(0.96, 0, 0)]))
    close(maker.load().pose_normals(), wanted)


@pytest.mark.parametrize("shade_type", [0x12, FLAT])
@pytest.mark.parametrize("stored", [(), (0, 0, 0)])
def test_a_missing_or_zero_normal_is_that_of_the_plane(maker, shade_type, stored):
    maker.obj(shape=maker.shape(maker.mat(shade_type=shade_type), [(0, 2, 1)], normals=stored, faces=stored))
    scene = maker.load()
    close(scene.pose_normals(), (0, 0, -1))
    assert said(scene, "PLANE_NORMALS")


def test_a_missing_position_is_0_with_a_warning(maker):
    maker.obj(shape=maker.shape(triangles=[(1, NONE, 2)], positions=CORNERS + 1))
    scene = maker.load()
    close(corners(scene)[0, 1], 0)
    assert said(scene, "ENTRY_MISSING")[0].path == "/tri_groups/0/tris/0/corners/1/vtx_index"


def test_an_st_index_of_none_is_0_and_unused_groups_do_no_harm(maker):
    maker.add("vtx_groups", geometry.VtxGroup(values=np.ones((1, 3)))), maker.groups(positions=())
    maker.niff.vtx_groups.pop()
    maker.obj(
        shape=maker.shape(maker.mat(color_type0=0x0F0F0F01, tex_index=[maker.tex([[[9] * 4]])]), st=[(3, -2)] * 3)
    )
    maker.niff.tri_nv_groups.append(geometry.TriNvGroup())
    maker.niff.tri_groups[0].tris["corners"]["st_index"] = (NONE, 1, 2)
    scene = maker.load()
    close(scene.meshes[0].uvs, [(0, 1), (3, 3), (3, 3)])
    assert not scene.report.warnings


def test_a_triangle_stretches_between_clusters_and_the_linking_obj_is_not_applied_again(maker):
    bone = maker.obj("bone", motion=anims([(0, 0, 0), (0, 0, 5)]), obj_state=0)
    clusters = [maker.cluster(None), maker.cluster(bone, positions=CORNERS * 2, normals=[UP])]
    maker.obj(motion=anims((10, 0, 0)), shape=maker.skin(cluster_shape(clusters, (0, 1, 1))))
    scene = maker.load()
    close(corners(scene, 1), [(10, 0, 0), (2, 0, 5), (0, 2, 5)])
    close(scene.pose_normals(), [FRONT, UP, UP])
    assert scene.meshes[0].skinned


def test_a_face_normal_comes_from_the_triangles_own_cluster(maker):
    turned = maker.obj(motion=anims(rotate=(0, 0, np.pi / 2)))
    clusters = [maker.cluster(turned, faces=[(1, 0, 0)]), maker.cluster(maker.obj(motion=anims(scale=(1, 3, 0))))]
    maker.obj(shape=maker.skin(cluster_shape(clusters, (0, 1, 1)), maker.mat(shade_type=FLAT)))
    scene = maker.load()
    close(scene.pose_normals()[0], UP)
    close(scene.meshes[0].influences.normals[1:], UP)


def blended(maker, weights, mat=NONE, copies=({}, {}), drivers=(0, 1)):
    maker.obj("low"), maker.obj("high", motion=anims((0, 0, 10)))
    record = envelope(weighted=[maker.weighted(drivers, weights, copies)])
    maker.obj(shape=maker.skin(record, mat))
    return record


def test_weights_differ_by_vertex_and_are_divided_by_their_sum(maker):
    blended(maker, [(48.7, 0, 0), (48.7, 100, 0)])
    close(corners(maker.load())[0, :, 2], [5, 10, 0])  # with no weight at all, the first driver takes the vertex


def test_each_driver_has_its_own_copy_and_normals_blend_as_unit_vectors(maker):
    blended(maker, [[50] * 3] * 2, copies=[{"normals": [(0, 1.22, 0)]}, {"positions": CORNERS - (0, 0, 8)}])
    scene = maker.load()
    close(corners(scene)[0, :, 2], 1)
    close(scene.pose_normals(), np.array([0, 1, 1]) / 2**0.5)


def test_a_driver_that_is_named_twice_is_one_influence(maker):
    blended(maker, [[25] * 3, [75] * 3], copies=[{}, {"positions": CORNERS + np.array([0, 0, 4])}], drivers=(1, 1))
    scene = maker.load()
    close(corners(scene)[0, :, 2], 13)
    assert np.count_nonzero(scene.meshes[0].influences.weights) == 3


def test_colours_come_from_the_one_driver_that_has_them(maker):
    mat = maker.mat(shade_type=0x10)
    blended(maker, [[50] * 3] * 2, mat, [{"colours": ()}, {"colours": [(1, 0, 0, 1)]}])
    close(maker.load().meshes[0].colours, (1, 0, 0, 1))


@pytest.mark.parametrize("weight_index", [NONE, 0])
def test_a_face_whose_own_part_has_no_weights_takes_the_normal_of_its_posed_corners(maker, weight_index):
    record = blended(maker, [(100, 100, 0), (0, 0, 100)], maker.mat(shade_type=FLAT))
    record.weighted.append(maker.weighted([0] * 16, [()] * 16, [{"positions": (), "faces": [(1, 0, 0)]}] * 16))
    record.full.append(geometry.FullWeightedPart(NONE, OBJ_LIST, 0, NONE, NONE, *[maker.groups(positions=())] * 6))
    record.tris["envelope_part_index_for_tri"], record.tris["weight_index_tri"] = 1, weight_index
    scene = maker.load()
    close(scene.pose_normals(), np.array([0, -10, 1]) / 101**0.5)
    assert scene.meshes[0].influences.joints.shape == (3, 1)


def test_a_morph_part_is_rigid_on_node_0_with_its_middle_entry(maker):
    table = [maker.groups(positions=CORNERS * step) for step in range(9)]
    part = geometry.MorphPart(NONE, OBJ_LIST, maker.obj(motion=anims((0, 0, 1))), *[NONE] * 6, 0, *[table] * 5)
    maker.obj(shape=maker.skin(envelope(geometry.MorphPart, morph=[part])))
    scene = maker.load()
    close(corners(scene), CORNERS * 4 + FRONT)
    assert said(scene, "FEATURE_DROPPED")


def swelling(maker, frames, tracks=("vtx_group", "vtx_nv_group"), mat=NONE):
    """A triangle whose sizes are 1, 2 and 4, and whose normals turn from Z to Y."""
    maker.obj(motion=anims((0, 0, 1)), shape=maker.shape(mat))
    groups = [0, *(maker.groups(positions=CORNERS * size, normals=[(0, 2, 0)], faces=[UP]) for size in (2, 4))]
    record = maker.niff.tri_groups[0]
    record.tri_anim_frame_num = frames[-1] if frames else 2
    for name in tracks:
        setattr(record, name, geometry.Reference(frames, groups))
        record.tri_anim_type |= (2 if frames else 1) << 4 * geometry.REFERENCES.index(name)
    return maker


@pytest.mark.parametrize(("frames", "sizes"), [([], {0.5: 1.5, 2: 4, 9: 4}), ([4, 10, 30], {2: 1, 7: 1.5, 20: 3})])
def test_shape_animation_blends_between_its_entries(maker, frames, sizes):
    scene = swelling(maker, frames).load()
    for frame, size in sizes.items():
        close(corners(scene, frame), CORNERS * size + FRONT)
    close(scene.pose_normals(0, 9), UP)
    assert np.diff(scene.clips[0].morph_weights.starts).tolist() == [3, 2]
    assert not scene.report.warnings


def test_flat_normals_follow_their_own_track_and_repeated_frames_jump(maker):
    scene = swelling(maker, [0, 5, 5], ("vtx_group", "tri_nv_group"), maker.mat(shade_type=FLAT)).load()
    close(scene.pose_normals(0, 1), UP)
    close(corners(scene, 6), CORNERS * 4 + FRONT)


@pytest.mark.parametrize("tracks", [("vtx_group", "st_group"), ("vtx_nv_group",)])
def test_other_tracks_keep_their_first_state_and_say_so(maker, tracks):
    scene = swelling(maker, [], tracks).load()
    close(scene.pose_normals(0 if scene.clips else None, 9), FRONT)
    assert said(scene, "FEATURE_DROPPED")


def test_normals_with_other_keys_keep_their_first_state(maker):
    swelling(maker, [0, 5, 9]).niff.tri_groups[0].vtx_nv_group.frames = [0, 4, 9]
    scene = maker.load()
    assert scene.meshes[0].morphs[0].normals is None
    assert said(scene, "FEATURE_DROPPED")


def test_a_further_clip_brings_its_own_shapes(maker):
    other = swelling(Maker(), [])
    other.niff.vtx_groups[0].values = CORNERS * 7
    scene = swelling(maker, [0, 10, 20]).load(anim=[other.source("burst.niff")])
    close(corners(scene, 10, "model"), CORNERS * 2 + FRONT)
    close(corners(scene, 0.5, "burst"), CORNERS * 4.5 + FRONT)
    other.niff.tri_groups[0].tris["corners"]["vtx_index"] = (2, 1, 0)
    assert said(maker.load(anim=[other.source()]), "FEATURE_DROPPED")


@pytest.mark.parametrize(
    ("stored", "encoding", "name"),
    [
        (b"eightchr", None, "eightchr"),
        (b"four\0\0\0\0", None, "four"),
        ("狐".encode("cp932"), None, "狐"),
        (b"caf\xe9", "latin-1", "café"),
        (b"bad\x81", None, "bad\ufffd"),
    ],
)
def test_names(maker, stored, encoding, name):
    maker.obj(stored)
    assert maker.load(encoding=encoding).nodes[0].name == name
