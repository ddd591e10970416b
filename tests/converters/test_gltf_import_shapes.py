"""Primitives, nodes, skins and morphs."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import oldbones

from support import outside
from support.gltfs import TRIANGLE, Gltf, refusal, said

ZIGZAG = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0], [0, 2, 0]]
PRIMITIVE = "/meshes/0/primitives/0"
FIRST_JOINT = [[1, 0, 0, 0]] * 3


@pytest.mark.parametrize(
    ("mode", "triangles"),
    [(4, [[0, 1, 2]]), (5, [[0, 1, 2], [1, 3, 2], [2, 3, 4]]), (6, [[0, 1, 2], [0, 2, 3], [0, 3, 4]])],
)
def test_lists_strips_and_fans(mode, triangles):
    assert Gltf(ZIGZAG, mode=mode).attribute("NORMAL", [[0, 0, 1]] * 5).load().triangles.tolist() == triangles


def test_what_has_no_triangle_is_counted():
    gltf = Gltf()
    attributes, two = gltf.primitive["attributes"], gltf.accessor([0, 1], "uint8")
    gltf["meshes"][0]["primitives"] += [{"attributes": attributes, "mode": mode} for mode in range(4)]
    gltf["meshes"][0]["primitives"] += [{"attributes": {}}, {"attributes": attributes, "indices": two, "mode": 6}]
    assert said(gltf.load()) == {"points and lines are left out": 4, "primitives without a triangle are left out": 2}


def test_only_the_vertices_in_use_are_read():
    gltf = Gltf([[np.nan] * 3, *ZIGZAG]).attribute("NORMAL", [[0, 0, 1]] * 6).attribute("_HEAT", range(6))
    gltf.primitive["indices"] = gltf.accessor([4, 3, 2], "uint16")
    scene = gltf.load()
    assert (scene.pose().tolist(), scene.triangles.tolist()) == (ZIGZAG[1:4], [[2, 1, 0]])
    assert scene.report.warnings[0].path == f"{PRIMITIVE}/attributes/_HEAT"


def test_missing_normals_are_flat_and_follow_morphs():
    gltf = Gltf([*TRIANGLE, [0, 0, 1]])
    gltf.primitive["indices"] = gltf.accessor([0, 1, 2, 0, 3, 1], "uint8")
    assert_allclose(gltf.load().pose_normals(), [[0, 0, 1]] * 3 + [[0, 1, 0]] * 3)
    gltf.primitive["targets"] = [{"POSITION": gltf.accessor([[0, 0, 0], [0, 0, 0], [0, -2, 0], [0, 0, 0]])}]
    gltf["meshes"][0]["weights"] = [1]
    assert_allclose(gltf.load().pose_normals()[0], [0, 0, -1])


def test_an_unusable_normal_is_replaced_by_its_faces():
    scene = Gltf().attribute("NORMAL", [[0, 0, 0], [np.nan, 0, 0], [1, 0, 0]]).load()
    assert_allclose(scene.pose_normals(), [[0, 0, 1], [0, 0, 1], [1, 0, 0]])


def test_bad_vertices_are_refused():
    assert refusal(Gltf([[np.inf, 0, 0]] * 3)) == ("NOT_FINITE", f"{PRIMITIVE}/attributes/POSITION")
    assert refusal(Gltf().attribute("NORMAL", ZIGZAG)) == ("BAD_VALUE", f"{PRIMITIVE}/attributes/NORMAL")
    for dtype, code in [("uint8", "INDEX_OUT_OF_RANGE"), ("float32", "BAD_VALUE")]:
        gltf = Gltf()
        gltf.primitive["indices"] = gltf.accessor([0, 1, 3], dtype)
        assert refusal(gltf) == (code, f"{PRIMITIVE}/indices")


@pytest.mark.parametrize(
    "linear",
    [
        [[0, -2, 0], [3, 0, 0], [0, 0, 1]],
        [[1, 0, 0], [0, -1, 0], [0, 0, 1]],
        [[1, 2, 0], [0, 1, 0], [1, 0, -1]],
        np.zeros((3, 3)),
    ],
    ids=["turned", "mirrored", "sheared", "flattened"],
)
def test_any_matrix_is_kept(linear):
    points, matrix = np.eye(3), np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = linear, (4, 5, 6)
    gltf = Gltf(points)
    gltf["nodes"][0]["matrix"] = matrix.T.ravel().tolist()
    assert_allclose(gltf.load().pose(), np.transpose(linear) + np.array([4, 5, 6]), atol=1e-9)


def test_only_the_default_scene_is_drawn():
    gltf = Gltf()
    hidden = {"children": [3], "extensions": {"KHR_node_visibility": {"visible": False}}}
    gltf["nodes"] += [{"mesh": 0, "translation": [0, 0, 5]}, hidden, {"mesh": 0}]
    gltf["scene"] = gltf.add("scenes", {"nodes": [1, 2]})
    scene = gltf.load()
    assert scene.pose()[:, 2].tolist() == [5, 5, 5]
    assert list(said(scene).values()) == [2]


@pytest.mark.parametrize("absent", [["scenes"], ["scenes", "nodes"]])
def test_with_no_scene_everything_is_drawn(absent):
    gltf = Gltf()
    for key in absent:
        del gltf[key]
    assert_array_equal(gltf.load().pose(), TRIANGLE)


def test_gpu_instances_become_nodes():
    gltf = Gltf()
    attributes = {"TRANSLATION": gltf.accessor([[0, 0, 1], [0, 0, 2]]), "ROTATION": gltf.accessor([[0, 0, 1, 0]] * 2)}
    gltf["nodes"][0]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
    assert gltf.load().pose()[1::3].tolist() == [[-1, 0, 1], [-1, 0, 2]]
    attributes["SCALE"] = gltf.accessor([[1, 1, 1]])
    assert refusal(gltf)[0] == "BAD_VALUE"


def test_a_small_file_cannot_draw_without_end():
    gltf = Gltf()
    gltf["meshes"][0]["primitives"] *= 1000
    gltf["nodes"] *= 1000
    del gltf["scenes"]
    assert refusal(gltf) == ("LIMIT_EXCEEDED", "/nodes")


def test_the_nodes_must_form_a_tree():
    gltf = Gltf()
    gltf["nodes"] += [{"children": [2]}, {"children": [1]}]
    assert refusal(gltf) == ("CYCLE", "/nodes/1")
    gltf["nodes"][2]["children"] = []
    gltf["nodes"][0]["children"] = [2]
    assert refusal(gltf) == ("CYCLE", "/nodes/1/children/0")


def test_a_chain_of_ten_thousand_nodes():
    gltf = Gltf()
    gltf["nodes"] = [{"children": [index + 1], "translation": [1, 0, 0]} for index in range(10_000)] + [{"mesh": 0}]
    assert gltf.load().pose()[0].tolist() == [10_000, 0, 0]


def test_an_unknown_extension_is_refused_only_if_required():
    gltf = Gltf()
    gltf["extensionsUsed"] = ["ACME_fur", "KHR_materials_sheen"]
    gltf["extensionsRequired"] = ["KHR_materials_sheen"]
    assert list(said(gltf.load())) == ["the effects of ACME_fur, KHR_materials_sheen are left out"]
    gltf["extensionsRequired"] = ["ACME_fur"]
    with pytest.raises(oldbones.InputError, match="requires ACME_fur"):
        gltf.load()


def test_a_skinned_vertex_is_stored_in_each_joints_space():
    gltf = Gltf().skin([[0, 1, 0, 0]] * 3, [[0.25, 0.75, 0, 0]] * 3)
    gltf["nodes"][0]["translation"] = [9, 9, 9]  # glTF ignores a skinned mesh's own transform
    gltf["meshes"][0]["primitives"] *= 2
    scene = gltf.animate("translation", [0, 1], [[0, 1, 0], [0, 1, 4]], node=2).load()
    first, second = scene.meshes
    assert first.influences.positions[1].tolist() == [[1, 0, 0], [1, -1, 0]]
    assert first.binding is second.binding
    assert [node.is_joint for node in scene.nodes] == [False, True, True]
    assert scene.pose(0, 1)[1].tolist() == [1, 0, 3]


def test_weights_are_merged_and_repaired():
    joints = [[1, 0, 1, 200], [1, 0, 0, 0], [0, 1, 0, 0]]
    scene = Gltf().skin(joints, [[0.25, 0.5, 0.25, 0], [0, 0, 0, 0], [1, 3, -0.001, 0]]).load()
    part = scene.meshes[0].influences
    assert part.weights.tolist() == [[0.5, 0.5], [1, 0], [0.25, 0.75]]
    assert part.joints.tolist() == [[2, 1], [2, 2], [1, 2]]
    assert [d.code for d in scene.report.warnings] == ["WEIGHTS_REPAIRED"] * 2


def test_eight_influences():
    gltf = Gltf().skin([range(8)] * 3, [[1 / 8] * 8] * 3, [(0, 0, 0)] * 8)
    gltf["nodes"][8]["translation"] = [0, 0, 8]
    del gltf["skins"][0]["inverseBindMatrices"]
    assert gltf.load().pose()[:, 2].tolist() == [1, 1, 1]


def test_a_bad_skin_is_refused():
    assert refusal(Gltf().skin([[2, 0, 0, 0]] * 3, FIRST_JOINT))[0] == "JOINT_OUT_OF_RANGE"
    for joints, path in [([], "joints"), ([1, 1], "joints"), ([0, 1, 2], "inverseBindMatrices")]:
        gltf = Gltf().skin([[0] * 4] * 3, FIRST_JOINT)
        gltf["skins"][0]["joints"] = joints
        assert refusal(gltf) == ("BAD_VALUE", f"/skins/0/{path}")


def test_only_an_idle_joint_may_have_a_matrix_of_zeros():
    gltf = Gltf().skin([[0] * 4] * 3, FIRST_JOINT)
    gltf["skins"][0]["inverseBindMatrices"] = gltf.accessor([np.eye(4), np.zeros((4, 4))])
    assert_array_equal(gltf.load().pose(), TRIANGLE)
    assert refusal(gltf.attribute("JOINTS_0", FIRST_JOINT, "uint8")) == ("BAD_VALUE", "/skins/0/inverseBindMatrices")


@pytest.mark.parametrize("skinned", [False, True])
def test_morphs_have_names_rest_weights_and_curves(skinned):
    gltf = Gltf().attribute("NORMAL", [[0, 0, 1]] * 3)
    if skinned:
        gltf.skin([[0, 1, 0, 0]] * 3, [[0.5, 0.5, 0, 0]] * 3)
    up, tilt = gltf.accessor([[0, 0, 2]] * 3), gltf.accessor([[1, 0, -1]] * 3)
    gltf.primitive["targets"] = [{"POSITION": up}, {"NORMAL": tilt, "COLOR_0": up}]
    gltf["meshes"][0] |= {"weights": [1, 1], "extras": {"targetNames": ["smile"], "kept": 1}}
    gltf["nodes"][0]["weights"] = [0.5, 0]
    scene = gltf.animate("weights", [0, 1], [0, 0, 1, 1]).load()
    assert [channel.name for channel in scene.morph_channels] == ["smile", "morph_1"]
    assert scene.meshes[0].extras == {"kept": 1}
    assert [scene.pose()[0, 2], scene.pose(0, 0.25)[0, 2]] == [1, 0.5]
    assert_allclose(scene.pose_normals(0, 1), [[1, 0, 0]] * 3)


@pytest.mark.parametrize("path", outside.corpus_files("gltf/characters/**/*.glb", "gltf/khronos/[FIN]*.glb"))
def test_other_peoples_models_keep_their_poses_and_colours(path, tmp_path):
    oldbones.convert(path, tmp_path / "again.glb")
    assert outside.compare_poses(tmp_path / "again.glb", path, "--tolerance", 2e-5)["ok"]


def test_every_model_in_the_corpus_loads_and_saves_valid(corpus, tmp_path):
    paths = sorted((corpus / "gltf").rglob("*.gl[bt]*"))
    for number, path in enumerate(paths):
        oldbones.convert(path, tmp_path / f"{number}.glb")
    assert len(paths) > 50
    assert outside.validator_findings(*tmp_path.iterdir()) == []
