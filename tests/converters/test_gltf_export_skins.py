"""Skins stored per joint must come out the same in every pose, and in the shape that Blender needs."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from numpy.testing import assert_allclose

import oldbones
from oldbones.scene import Curve, Curves, Morph, MorphChannel, Node

from support.outside import validator_findings
from support.random_rigs import Glb, random_rig, worst_error


@pytest.fixture
def out(tmp_path):
    return tmp_path / "rig.glb"


def codes(report):
    return [diagnostic.code for diagnostic in report.diagnostics]


def assert_fit_for_blender(glb):
    (skin,) = glb.json["skins"]
    outsiders = {glb.parents[joint] for joint in skin["joints"]} - set(skin["joints"])
    (armature,) = outsiders
    assert glb.json["nodes"][armature] == {"name": "rig", "children": [skin["skeleton"]]}
    assert armature not in glb.parents
    linear = glb.inverse_binds()[:, :3, :3]
    assert_allclose(linear @ linear.swapaxes(1, 2), np.broadcast_to(np.eye(3), linear.shape), atol=1e-5)
    assert (np.linalg.det(linear) > 0).all()


@given(seed=st.integers(0, 10**6), joints=st.integers(4, 20), vertices=st.integers(6, 200), width=st.integers(1, 4))
def test_random_rigs_survive(tmp_path_factory, seed, joints, vertices, width):
    scene, path = random_rig(seed, joints, vertices, width), tmp_path_factory.mktemp("rig") / "rig.glb"
    report = oldbones.save(scene, path)
    assert worst_error(scene, path) <= max(report.figures["skin_error"] * 1.01, 2e-6)
    assert report.figures["skin_error"] <= 1e-3
    assert_fit_for_blender(Glb(path))


def test_a_true_bind_pose_is_found_with_no_helper_and_no_remark(out):
    scene = random_rig(1)
    assert oldbones.save(scene, out, strict=True).diagnostics == []
    assert worst_error(scene, out) < 1e-6
    glb = Glb(out)
    assert len(glb.json["skins"][0]["joints"]) == len(scene.nodes)
    assert_allclose(
        glb.pose()[0], glb.values(glb.json["meshes"][0]["primitives"][0]["attributes"]["POSITION"]), atol=1e-5
    )
    assert_allclose(glb.pose("idle", 0)[1], scene.pose_normals(), atol=1e-4)
    assert validator_findings(out) == []


@pytest.mark.parametrize("seed", range(5))
def test_a_joint_that_only_several_neighbours_fix_together(out, seed):
    firm = [[a, b] for a, b in ((0, 1), (1, 2), (2, 3)) for _ in range(5)]
    scene = random_rig(seed, joints=5, chosen=np.array([*firm, [0, 4], [1, 4], [2, 4], [3, 4]]))
    assert oldbones.save(scene, out).diagnostics == []
    assert worst_error(scene, out) < 1e-5


@pytest.mark.parametrize("width", [2, 3])
@pytest.mark.parametrize("max_error", [1e-2, 1e-3, 0])
def test_corrective_joints_keep_the_error_within_what_was_asked(out, width, max_error):
    scene = random_rig(2, noise=0.08, width=width)
    report = oldbones.save(scene, out, max_error=max_error)
    assert worst_error(scene, out) <= max(max_error, 1e-5)
    assert "CORRECTIVE_JOINTS" in codes(report)
    assert ("SURFACE_ERROR" in codes(report)) == (max_error > 0)
    assert_fit_for_blender(Glb(out))
    assert validator_findings(out) == []


def test_corrective_joints_are_shared(out):
    scene = random_rig(3, joints=2, vertices=600, noise=0.01)
    assert 0 < oldbones.save(scene, out).figures["corrective_joints"] < 60


def test_a_small_gap_is_reported_and_gets_no_joint(out):
    scene = random_rig(4, noise=1e-3)
    report = oldbones.save(scene, out)
    assert codes(report) == ["SURFACE_ERROR"]
    assert 1e-5 < worst_error(scene, out) <= report.figures["skin_error"] < 1e-3


def test_a_stretched_binding_is_exact_and_its_matrices_rigid(out):
    scene = random_rig(5, width=3, stretch=0.2, loose_rest=False)
    assert codes(oldbones.save(scene, out)) == ["STRETCHED_JOINTS"]
    assert worst_error(scene, out) < 1e-5
    assert_fit_for_blender(Glb(out))
    assert_allclose(Glb(out).pose()[1], scene.pose_normals(), atol=1e-4)
    assert validator_findings(out) == []


@pytest.mark.parametrize("noise", [1e-6, 3e-5, 1e-4])
def test_a_stretched_binding_is_found_through_coarse_rounding(out, noise):
    scene = random_rig(6, width=3, noise=noise, stretch=0.2, loose_rest=False)
    assert "CORRECTIVE_JOINTS" not in codes(oldbones.save(scene, out))
    assert worst_error(scene, out) < 1e-4


@pytest.mark.parametrize("seed", range(5))
def test_rounding_is_not_taken_for_a_stretch(out, seed):
    scene = random_rig(seed, joints=3, noise=1e-5, loose_rest=False, chosen=np.repeat([[0, 1], [1, 2]], [3, 4], 0))
    assert "STRETCHED_JOINTS" not in codes(oldbones.save(scene, out))
    assert worst_error(scene, out) < 1e-5


def test_several_roots_and_uneven_scale(out):
    scene = random_rig(6, loose_rest=False)
    scene.nodes[3] = replace(scene.nodes[3], parent=-1, scale=(1, 2, -1))
    scene.nodes.append(Node("bystander"))
    scene.clips[0].scales = Curves.pack([Curve(1, np.array([0.0, 1]), np.array([[0.0, 0, 0], [3, 1, 2]]))])
    oldbones.save(scene, out)
    assert worst_error(scene, out) < 1e-5
    assert_fit_for_blender(Glb(out))
    assert validator_findings(out) == []


def test_bones_point_at_their_children(out):
    scene = random_rig(7)
    scene.nodes = [replace(node, parent=index - 1) for index, node in enumerate(scene.nodes)]
    oldbones.save(scene, out)
    for node in Glb(out).json["nodes"][1:6]:
        x, y, z = node["translation"]
        assert y > 1e5 * max(abs(x), abs(z))


def test_morphs_of_a_skin(out):
    scene = random_rig(8, width=1)
    mesh = scene.meshes[0]
    mesh.morphs = [Morph(0, mesh.influences.positions * 0.3, mesh.influences.normals * 0.1)]
    scene.morph_channels = [MorphChannel("swell")]
    scene.clips[1].morph_weights = Curves.pack([Curve(0, np.array([0.0, 1]), np.array([[0.0], [1]]))])
    oldbones.save(scene, out)
    assert worst_error(scene, out) < 1e-5
    assert validator_findings(out) == []


def test_a_fifth_joint_is_kept_only_where_four_would_not_do(out):
    scene = random_rig(9, joints=8, width=6)
    assert "MANY_INFLUENCES" in codes(oldbones.save(scene, out))
    assert worst_error(scene, out) < 1e-5
    assert validator_findings(out) == []

    weights = scene.meshes[0].influences.weights
    weights[:, 4:] = 1e-5
    weights /= weights.sum(1, keepdims=True)
    assert "MANY_INFLUENCES" not in codes(oldbones.save(scene, out, force=True))
    assert "JOINTS_1" not in Glb(out).json["meshes"][0]["primitives"][0]["attributes"]
    assert worst_error(scene, out) < 1e-3


def test_weights_are_heaviest_first_and_unused_slots_name_joint_0(out):
    oldbones.save(random_rig(10, width=3), out)
    glb = Glb(out)
    attributes = glb.json["meshes"][0]["primitives"][0]["attributes"]
    assert (np.diff(glb.values(attributes["WEIGHTS_0"])) <= 0).all()
    assert not glb.values(attributes["JOINTS_0"])[:, 3].any()
