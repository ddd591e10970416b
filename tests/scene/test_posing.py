import numpy as np
import pytest
from msgspec.structs import replace
from numpy.testing import assert_allclose

from oldbones import InputError
from oldbones.scene import Clip, Curve, Curves, Influences, Material, Mesh, Morph, MorphChannel, Node, Scene
from oldbones.scene.clip import separate
from oldbones.scene.names import corrected_joint, corrective_name, node_names
from oldbones.scene.posing import joint_to_world
from oldbones.scene.resize import resized
from oldbones.scene.validate import validate

H = 0.5**0.5


def two_joints():
    """One vertex between two joints, worked out by hand."""
    nodes = [Node("a", -1, (0, 10, 0), (0, H, 0, H)), Node("b", 0, (2, 0, 0), (0, 0, H, H))]
    positions, normals = np.array([[[3.0, 0, 0], [1, 0, 1]]]), np.array([[[1.0, 0, 0]] * 2])
    influences = Influences(np.array([[0, 1]]), np.array([[0.25, 0.75]]), positions, normals)
    slide = Curves.pack([Curve(0, np.array([1.0, 3]), np.array([[0.0, 10, 0], [8, 10, 0]]))])
    mesh = Mesh("m", 0, influences, np.zeros((1, 3), int), 0, skinned=True)
    return Scene("s", nodes, [mesh], [Material("m")], clips=[Clip("Slide", 3, slide)])


def test_a_vertex_is_the_blend_of_its_copies():
    assert_allclose(two_joints().pose(), [[0.75, 10.75, -2.25]])
    assert_allclose(two_joints().pose_normals(), [[0, 0.94868, -0.31623]], atol=1e-5)


@pytest.mark.parametrize(("seconds", "shift"), [(0, 0), (1.5, 2), (3, 8), (9, 8)])
def test_a_curve_is_linear_and_holds_its_ends(seconds, shift):
    assert_allclose(two_joints().pose("slide", seconds), [[0.75 + shift, 10.75, -2.25]])


def test_a_held_curve_steps_at_its_keys():
    curves = Curves.pack([Curve(1, np.array([0.0, 1, 2]), np.array([[5.0], [6], [7]]), held=True)])
    assert curves.sample(np.array([0.99, 1, 5]), np.zeros((2, 1)))[..., 0].tolist() == [[0, 5], [0, 6], [0, 7]]


def test_morphs_are_added_before_skinning():
    scene = two_joints()
    scene.morph_channels = [MorphChannel("bulge", 0.5)]
    scene.meshes[0].morphs = [Morph(0, np.array([[[0, 8.0, 0], [0, 0, 0]]]))]
    assert_allclose(scene.pose(), [[0.75, 11.75, -2.25]])


def test_an_unknown_clip_is_told_with_the_known_ones():
    with pytest.raises(InputError, match="no clip 'run'; the clips are: Slide"):
        two_joints().pose("run")


def test_a_clip_is_found_without_its_models_name_unless_that_is_ambiguous():
    scene = Scene("s", clips=[Clip(name, 1) for name in ("ann_walk", "ann_run", "ann_fast_run")])
    assert scene.clip("Walk").name == "ann_walk"
    with pytest.raises(InputError, match="NO_SUCH_CLIP"):
        scene.clip("run")


def test_a_long_chain_listed_child_first():
    count = 10_000
    nodes = [Node("", index + 1 if index + 1 < count else -1, (0, 1, 0)) for index in range(count)]
    assert joint_to_world(Scene("chain", nodes))[:, 1, 3].tolist() == list(range(count, 0, -1))


def test_repeated_times_are_moved_apart_by_next_to_nothing():
    seconds = separate(np.array([0, 0, 1, 1, 1, 2.0]))
    assert (np.diff(seconds) > 0).all()
    assert_allclose(seconds, [0, 0, 1, 1, 1, 2], atol=1e-6)


def test_resizing_scales_every_pose():
    assert_allclose(resized(two_joints(), 0.01).pose(0, 2), two_joints().pose(0, 2) * 0.01)


def test_node_names_are_unique_portable_and_stable():
    scene = Scene("s", [Node(name, is_joint=True) for name in ("", "arm L", "x", "x", "é" * 60, "joint_0", "arm_L")])
    assert node_names(scene) == ["joint_0", "arm L", "x_2", "x_3", "é" * 27, "joint_0_2", "arm_L_2"]
    assert corrected_joint(corrective_name("arm_L", 12)) == "arm_L"


@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        (lambda s: setattr(s.nodes[0], "parent", 1), "CYCLE"),
        (lambda s: setattr(s.nodes[0], "parent", 2), "INDEX_OUT_OF_RANGE"),
        (lambda s: s.meshes[0].triangles.fill(1), "INDEX_OUT_OF_RANGE"),
        (lambda s: s.meshes[0].influences.positions.fill(np.nan), "NOT_FINITE"),
        (lambda s: s.clips[0].translations.values.fill(1e30), "LIMIT_EXCEEDED"),
        (lambda s: s.meshes.append(replace(s.meshes[0], uvs=np.zeros((2, 2)))), "BAD_VALUE"),
    ],
)
def test_a_spoilt_scene_is_refused(spoil, code):
    scene = two_joints()
    validate(scene)
    spoil(scene)
    with pytest.raises(InputError, match=code):
        validate(scene)
