"""Meshes without a skeleton."""

import numpy as np
import pytest
from msgspec.structs import replace

import oldbones
from oldbones.rigging.refit import limit_influences
from oldbones.rigging.retarget import PoorMatch, retarget
from oldbones.scene.posing import diagonal
from oldbones.scene.validate import validate

from support.mannequin import mannequin, turn
from support.outside import ROOT, corpus_files
from support.stripped import Stripped, bare_scene


@pytest.fixture(scope="module")
def dusty():
    return oldbones.load(ROOT / "examples" / "dusty.cir")


@pytest.fixture(scope="module")
def stripped(dusty):
    return Stripped.of(dusty, rounds=0)


def retargeted(model, original):
    report = oldbones.Report()
    result, text = retarget(model, original, None, report)
    validate(result)
    assert text == ""
    return result, report


def weights_on(scene, *names):
    part, joints = scene.meshes[0].influences, [i for i, node in enumerate(scene.nodes) if node.name in names]
    return (part.weights * np.isin(part.joints, joints)).sum(1)


def with_tube(scene, heights, radii, sides=24):
    """Add an open tube about the Y axis, whose seam has its own vertices. Also return its (rings, sides + 1) rows."""
    angles = np.linspace(0, 2 * np.pi, sides + 1)
    rings = [
        np.stack([r * np.sin(angles), np.full(sides + 1, y), r * np.cos(angles)], 1)
        for y, r in zip(heights, radii, strict=True)
    ]
    rows = np.arange(len(rings) * (sides + 1)).reshape(len(rings), -1) + len(scene.pose())
    a, b, c, d = rows[:-1, :-1], rows[1:, :-1], rows[1:, 1:], rows[:-1, 1:]
    triangles = np.concatenate([scene.triangles, np.stack([a, b, c, a, c, d], -1).reshape(-1, 3)])
    return bare_scene(np.concatenate([scene.pose(), *rings]), triangles), rows


@pytest.mark.parametrize("path", corpus_files("tlj/*/*.cir", "niff/made/cluster_fox.niff", "niff/made/envelope_*.niff"))
def test_a_stripped_character_follows_its_original(path):
    original = oldbones.load(path)
    case = Stripped.of(original)
    assert case.mean_error(limit_influences(retargeted(case.scene, original)[0], 2).pose) < 2e-3


@pytest.mark.parametrize("path", corpus_files("tlj/*/*.cir"))
def test_so_does_an_inflated_one(path):
    original = oldbones.load(path)
    case = Stripped.of(original, inflation=0.01)
    assert case.mean_error(retargeted(case.scene, original)[0].pose) < 2e-3


@pytest.mark.parametrize("path", corpus_files("tlj/knight/*.cir", "tlj/typical/*.cir"))
def test_thick_clothes_all_over_are_not_blurred(path):
    original = oldbones.load(path)
    case = Stripped.of(original, rounds=0, inflation=0.02)
    assert case.mean_error(retargeted(case.scene, original)[0].pose) < 2e-3


def test_clothes_stay_with_the_part_that_they_cover(dusty):
    case = Stripped.of(dusty, inflation=0.01)
    result, report = retargeted(case.scene, dusty)
    assert case.mean_error(result.pose) < 2e-4
    assert report.figures["matched_surface"] > 0.95
    assert not report.warnings


def test_one_leg_does_not_drag_the_other(dusty):
    """The boots swell until they overlap, so that each lies partly closer to the other foot."""
    case = Stripped.of(dusty, inflation=0.017)
    result, _ = retargeted(case.scene, dusty)
    plain = Stripped.of(dusty).scene.pose()
    left_boot = (plain[:, 0] > 0) & (plain[:, 1] < 20)
    assert case.scene.pose()[left_boot, 0].min() < 0
    assert weights_on(result, "shin_right", "foot_right")[left_boot].max() < 0.01


def test_a_loose_skirt_follows_both_legs_smoothly(dusty, stripped):
    model, skirt = with_tube(stripped.scene, np.linspace(62, 26, 10), np.linspace(16, 34, 10))
    result, _ = retargeted(model, dusty)
    left = weights_on(result, "thigh_left", "shin_left")[skirt]
    assert left[-1, 6] > 0.5 and left[-1, 18] < 0.1
    assert np.abs(np.diff(left[-1])).max() < 0.2
    assert weights_on(result, "hand_left", "hand_right", "forearm_left", "forearm_right")[skirt].max() < 0.1
    posed = result.pose("dusty_walk", 0.25)
    assert posed[skirt[:, 0]] == pytest.approx(posed[skirt[:, -1]])


def test_a_part_far_from_everything_goes_with_what_is_nearest(dusty, stripped):
    model, halo = with_tube(stripped.scene, [186, 184], [14, 14])
    assert weights_on(retargeted(model, dusty)[0], "hat")[halo].min() > 0.99


@pytest.mark.parametrize("axes", [np.eye(3), turn("y", 180), turn("x", 90)])
def test_other_units_and_axes_are_found(dusty, stripped, axes):
    model = bare_scene(stripped.scene.pose() @ axes.T * 0.01 + 3, stripped.scene.triangles)
    result, report = retargeted(model, dusty)
    assert stripped.mean_error(result.pose) < 1e-4
    assert "resized by 100" in str(report)


def test_a_mesh_that_faces_backwards_where_the_original_stands_is_turned(dusty, stripped):
    model = bare_scene(stripped.scene.pose() @ turn("y", 180), stripped.scene.triangles)
    assert stripped.mean_error(retargeted(model, dusty)[0].pose) < 1e-4


def test_a_mesh_in_the_first_frame_of_the_idle_clip_is_taken_too(dusty):
    result, _ = retargeted(bare_scene(dusty.pose(), dusty.triangles), dusty)
    assert np.linalg.norm(result.pose("dusty_walk", 0.3) - dusty.pose("dusty_walk", 0.3), axis=1).mean() < 0.05


def test_a_t_pose_on_an_a_pose_is_refused(dusty):
    model = mannequin(sides=12)
    with pytest.raises(PoorMatch, match="near the original's left wrist or right wrist"):
        retargeted(bare_scene(model.pose(), model.triangles), dusty)


def test_a_bare_fox_on_a_person_is_refused(corpus, dusty):
    fox = oldbones.load(corpus / "gltf" / "khronos" / "Fox.glb")
    with pytest.raises(PoorMatch, match="must have the original's build"):
        retargeted(bare_scene(fox.pose(), fox.triangles), dusty)


def test_an_original_without_clips_still_gives_weights(dusty, stripped):
    result, report = retargeted(stripped.scene, replace(dusty, clips=[]))
    assert np.linalg.norm(result.pose() - dusty.pose(), axis=1).mean() < 0.05
    assert report.figures["edge_stretch"] == 1


@pytest.mark.parametrize(
    "path", corpus_files("tlj/[frk]*/*.cir", "niff/made/typical.niff", "niff/made/envelope_s*.niff")
)
def test_the_rest_pose_is_the_one_that_the_glb_export_shows(path, tmp_path):
    oldbones.convert(path, tmp_path / "exported.glb")
    exported, original = oldbones.load(tmp_path / "exported.glb"), oldbones.load(path)
    result, report = retargeted(bare_scene(exported.pose(), exported.triangles), original)
    gaps = np.linalg.norm(result.pose(0, 0.3) - exported.pose(0, 0.3), axis=1)
    assert gaps.mean() < 2e-4 * diagonal(exported.pose())
    assert not report.warnings
