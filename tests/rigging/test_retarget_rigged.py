"""Models with skeletons of their own. The names that the matcher may not use tell whether it was right."""

import re

import numpy as np
import pytest
from msgspec.structs import replace

import oldbones
from oldbones.rigging.retarget import PoorMatch, retarget
from oldbones.rigging.surface import Surface
from oldbones.scene import Influences, Morph, MorphChannel, Node
from oldbones.scene.posing import diagonal, joint_to_world, skin
from oldbones.scene.validate import validate

from support.mannequin import mannequin, turn
from support.outside import ROOT, corpus_files

DUSTY = ROOT / "examples" / "dusty.cir"
LIMB_JOINTS = {"Arm": "arm", "ForeArm": "forearm", "Hand": "hand", "UpLeg": "thigh", "Leg": "shin", "Foot": "foot"}
ON_DUSTY = {"Hips": "hips", "Spine2": "chest", "Head": "head"} | {
    f"{side}{ours}": f"{theirs}_{side.lower()}" for side in ("Left", "Right") for ours, theirs in LIMB_JOINTS.items()
}
RIGS = {
    "plain": mannequin(),
    "fingers, A pose, facing back": mannequin("fingers", droop=45, axes=turn("y", 180), seed=1),
    "chained twists, Z up, metres": mannequin("fingers", "chained twists", axes=turn("x", 90), scale=0.01, seed=2),
    "leaf twists, IK feet, askew": mannequin("leaf twists", "controls", axes=turn("y", 37), droop=80, seed=3),
    "costume, facing sideways": mannequin("costume", "fingers", axes=turn("y", 90), droop=40, seed=4),
    "biped, Z down": mannequin("biped", axes=turn("x", -90), scale=100, seed=5),
    "bare bones": mannequin("bare bones", "fingers", seed=6),
    "mittens": mannequin("mittens", seed=7),
    "rigify": mannequin("rigify", "chained twists", droop=30, seed=8),
    "wings": mannequin("wings", droop=45, seed=9),
    "pigtails": mannequin("pigtails", seed=10),
}


@pytest.fixture(scope="module")
def dusty():
    return oldbones.load(DUSTY)


def retargeted(model, original):
    report = oldbones.Report()
    result, _ = retarget(model, original, None, report)
    validate(result)
    return result, report


def nameless(scene):
    return replace(scene, nodes=[replace(node, name="") for node in scene.nodes])


def turned_round(scene, scale=1.0):
    nodes = [replace(node, parent=len(scene.nodes)) if node.parent < 0 else node for node in scene.nodes]
    return replace(scene, nodes=[*nodes, Node("", -1, (3, 0, 5), (0, 1, 0, 0), (scale, scale, scale))])


def heaviest_joints(scene):
    part = Influences.stack([mesh.influences for mesh in scene.meshes])
    return part.joints[np.arange(len(part)), part.weights.argmax(1)]


def drivers_by_name(model, result):
    """For each of the model's joints, the original's joint that now has most of its vertices."""
    before, after = heaviest_joints(model), heaviest_joints(result)
    return {model.nodes[joint].name: np.bincount(after[before == joint]).argmax() for joint in set(before)}


def points_of(scene, name, clip, seconds):
    (mesh,) = (mesh for mesh in scene.meshes if mesh.name == name)
    return skin(mesh.influences, joint_to_world(scene, scene.clip(clip), seconds))


@pytest.mark.parametrize("rig", RIGS)
def test_every_joint_finds_its_counterpart(dusty, rig):
    result, report = retargeted(nameless(RIGS[rig]), nameless(dusty))
    found = {name: dusty.nodes[joint].name for name, joint in drivers_by_name(RIGS[rig], result).items()}
    for name, driver in found.items():
        stem = re.sub(r"Twist|(?<=Hand).+", "", name).replace("ToeBase", "Foot")
        assert driver == ON_DUSTY.get(stem, driver), name
    assert set(ON_DUSTY.values()) - set(found.values()) <= ({"hand_left", "hand_right"} if rig == "mittens" else set())
    assert [d.code for d in report.warnings] == ["JOINTS_UNMATCHED"]


def test_pose_units_axes_and_joint_order_make_no_difference(dusty):
    plain, _ = retargeted(mannequin(), dusty)
    other, _ = retargeted(mannequin(droop=45, axes=turn("x", 90) @ turn("y", 180), scale=0.01, seed=9), dusty)
    for name in ("Head", "LeftHand", "RightForeArm", "LeftToeBase", "Spine1"):
        a, b = (points_of(scene, name, "dusty_walk", 0.3)[-1] for scene in (plain, other))
        assert np.linalg.norm(a - b) < 0.5, name


def test_limbs_bend_at_the_originals_joints(dusty):
    result, _ = retargeted(mannequin(droop=20), dusty)
    names = [node.name for node in dusty.nodes]
    for clip, seconds in (("dusty_walk", 0.6), ("dusty_wave", 0.4)):
        origins = joint_to_world(dusty, dusty.clip(clip), seconds)[:, :3, 3]
        for name in ("LeftArm", "RightForeArm", "RightHand", "LeftUpLeg", "LeftLeg", "RightLeg"):
            gap = points_of(result, name, clip, seconds)[0] - origins[names.index(ON_DUSTY[name])]
            assert np.linalg.norm(gap) < 1.5, name


def test_it_takes_the_originals_height_and_stands_on_the_ground_facing_forwards(dusty):
    result, _ = retargeted(mannequin(axes=turn("y", 180), scale=0.01), dusty)
    heights = result.pose("dusty_idle")[:, 1]
    assert heights.min() == pytest.approx(0, abs=1.5)
    assert heights.max() == pytest.approx(dusty.pose("dusty_idle")[:, 1].max(), rel=0.06)
    toes, heel = (points_of(result, name, "dusty_idle", 0)[0] for name in ("LeftToeBase", "LeftFoot"))
    assert toes[0] > 0 and toes[2] > heel[2] + 5


def test_a_model_on_its_own_skeleton_is_unchanged(dusty):
    result, report = retargeted(nameless(dusty), dusty)
    assert np.abs(result.pose("dusty_wave", 0.7) - dusty.pose("dusty_wave", 0.7)).max() < 0.05
    assert np.abs(result.pose_normals("dusty_wave", 0.7) - dusty.pose_normals("dusty_wave", 0.7)).max() < 0.01
    assert not report.warnings


@pytest.mark.parametrize("path", [DUSTY, *corpus_files("tlj/[fkrt]*/*.cir", "niff/made/cluster_fox.niff")])
def test_an_export_without_names_comes_back_exactly_from_any_size_and_facing(path, tmp_path):
    oldbones.convert(path, tmp_path / "exported.glb")
    original, exported = oldbones.load(path), oldbones.load(tmp_path / "exported.glb")
    result, _ = retargeted(turned_round(nameless(exported), scale=0.01), original)
    truth = exported.pose(0, 0.3)
    assert np.abs(result.pose(0, 0.3) - truth).max() < 1e-3 * diagonal(truth)


def test_a_cir_that_faces_backwards_is_followed(dusty, tmp_path):
    oldbones.save(turned_round(dusty), tmp_path / "back.cir")
    result, _ = retargeted(mannequin(), oldbones.load(tmp_path / "back.cir"))
    toes, heel = (points_of(result, name, 0, 0)[0] for name in ("LeftToeBase", "LeftFoot"))
    assert toes[0] < 3 and toes[2] < heel[2] - 5


def test_misleading_names_are_ignored(dusty):
    model = mannequin()
    swapped = [replace(node, name=node.name.translate({76: "R", 82: "L"})) for node in model.nodes]
    result, _ = retargeted(replace(model, nodes=swapped), dusty)
    assert dusty.nodes[drivers_by_name(model, result)["LeftHand"]].name == "hand_left"


def test_the_report_has_the_mapping_the_unmatched_joints_and_the_stretch(dusty):
    _, report = retargeted(mannequin("fingers"), dusty)
    assert "LeftForeArm = forearm_left (left elbow)" in str(report)
    assert report.figures["matched_joints"] == 17
    assert report.figures["unmatched_joints"] == 35
    assert 1 < report.figures["edge_stretch"] < 3


def test_morphs_follow_their_mesh(dusty):
    model = mannequin(scale=0.01)
    swollen = [replace(m, morphs=[Morph(0, 0.01 * m.influences.normals)] * (m.name == "Head")) for m in model.meshes]
    result, _ = retargeted(replace(model, meshes=swollen, morph_channels=[MorphChannel("swell")]), dusty)
    moves = replace(result, morph_channels=[MorphChannel("swell", 1.0)]).pose() - result.pose()
    assert 1.5 < np.linalg.norm(moves, axis=1).max() < 3.5


def test_a_creature_without_arms_is_refused(dusty):
    model = mannequin()
    armless = [mesh for mesh in model.meshes if not re.search("Shoulder|Arm|Hand", mesh.name)]
    with pytest.raises(PoorMatch, match="the model has one pair of limbs and the original has two"):
        retargeted(replace(model, meshes=armless), dusty)


def test_a_model_without_triangles_is_refused(dusty):
    with pytest.raises(oldbones.InputError, match="the model has no triangles"):
        retargeted(replace(mannequin(), meshes=[]), dusty)


HUMANOIDS = {  # how each names its arms, legs and head, and the side at +X
    "characters/kaykit-Knight.glb": (r"arm|wrist|^hand", r"leg|foot|toes", r"^head", r"\.l$"),
    "characters/raylib-robot.glb": (r"Arm|Palm|Thumb|Index|Middle|Ring", r"Leg|Foot", r"Head", r"\.L"),
    "characters/kenney-soldier/character-soldier.glb": (r"arm", r"leg", r"head", r"left"),
    "characters/godot-player.glb": (r"arm", r"thigh|leg|foot", r"head|vent", r"^r-"),  # named as the viewer sees it
    "khronos/RiggedFigure.glb": (r"arm", r"leg", r"neck_joint_2", r"_L_"),
}
# Each limb's first joint. The files name none, so these were told by where the joints lie.
LIMB_ROOTS = {
    "knight": {"left arm": 37, "right arm": 25, "left leg": 35, "right leg": 47, "head": 3},
    "robot": {"left arm": 43, "right arm": 41, "left leg": 22, "right leg": 34, "head": 8},
}
ROBOT_FEET = {25: "left leg", 28: "right leg"}


def limb_of(original, name, joint):
    limbs = {root: limb for limb, root in LIMB_ROOTS[name].items()} | (ROBOT_FEET if name == "robot" else {})
    while joint >= 0 and joint not in limbs:
        joint = original.nodes[joint].parent
    return limbs.get(joint)


@pytest.mark.parametrize("name", LIMB_ROOTS)
@pytest.mark.parametrize("path", HUMANOIDS)
def test_each_humanoid_has_every_limb_on_the_right_limb(corpus, path, name):
    model, original = oldbones.load(corpus / "gltf" / path), oldbones.load(corpus / "tlj" / name / f"{name}.cir")
    result, report = retargeted(nameless(model), original)
    arm, leg, head, left = HUMANOIDS[path]
    seen = set()
    for ours, joint in drivers_by_name(model, result).items():
        side = "left" if re.search(left, ours) else "right"
        for pattern, limb in ((arm, f"{side} arm"), (leg, f"{side} leg"), (head, "head")):
            if re.search(pattern, ours):
                assert limb_of(original, name, joint) == limb, ours
                seen.add(limb)
    assert len(seen) >= 4
    assert {d.code for d in report.warnings} <= {"JOINTS_UNMATCHED"}


@pytest.mark.parametrize(
    ("path", "original", "tolerance"),
    [("characters/kaykit-Knight.glb", "knight/knight.cir", 2e-3), ("khronos/Fox.glb", "fox/fox.cir", 1e-3)],
)
def test_a_characters_own_source_moves_as_it_does(corpus, path, original, tolerance):
    original = oldbones.load(corpus / "tlj" / original)
    result, _ = retargeted(nameless(oldbones.load(corpus / "gltf" / path)), original)
    truth = original.pose(1, 0.4)
    gaps = Surface(truth, original.triangles).closest(result.pose(1, 0.4)).distances
    assert gaps.mean() < tolerance * diagonal(truth)


def test_a_fox_and_a_person_do_not_mix(corpus):
    fox, knight = corpus / "tlj" / "fox" / "fox.cir", corpus / "tlj" / "knight" / "knight.cir"
    for model, original in ((corpus / "gltf" / "khronos" / "Fox.glb", knight), (knight, fox)):
        with pytest.raises(PoorMatch, match="one stands on four legs and the other on two"):
            retargeted(oldbones.load(model), oldbones.load(original))


def test_a_niff_can_be_the_original(corpus):
    original = oldbones.load(corpus / "niff" / "made" / "envelope_figure.niff")
    model = mannequin("fingers", "leaf twists")
    found = drivers_by_name(model, retargeted(model, original)[0])
    assert original.nodes[found["LeftForeArm"]].name == "arm_joint_L_2"
    assert original.nodes[found["RightFoot"]].name == "leg_joint_R_3"
