from itertools import combinations

import numpy as np
import pytest
from msgspec.structs import replace
from scipy.optimize import least_squares

from oldbones.rigging.refit import limit_influences
from oldbones.scene import Clip, Influences, Morph, MorphChannel
from oldbones.scene.algebra import transform
from oldbones.scene.posing import by_joint, joint_to_world

from support.limbs import curves, gaps, keeping_heaviest, limb, turn, waving


def unbound(scene):
    return replace(scene, meshes=[replace(mesh, binding=None) for mesh in scene.meshes])


@pytest.mark.parametrize("count", [1, 2, 4])
@pytest.mark.parametrize("prepare", [lambda scene: scene, unbound], ids=["bound", "unbound"])
def test_refitting_beats_keeping_the_heaviest(count, prepare):
    scene = prepare(limb(joints=8, influences=8))
    result = limit_influences(scene, count)
    part = result.meshes[0].influences
    assert part.joints.shape[1] == count
    assert part.weights.min() >= 0
    np.testing.assert_allclose(part.weights.sum(1), 1, atol=1e-6)
    assert 1.3 * gaps(scene, result).mean() < gaps(scene, keeping_heaviest(scene, count)).mean()


def test_the_fit_is_as_good_as_a_general_optimiser_on_posed_points():
    scene, vertex = limb(), 70
    mesh, seconds = scene.meshes[0], np.linspace(0, 1, 41)
    skinning = (
        np.concatenate([joint_to_world(scene, clip, seconds) for clip in scene.clips]) @ mesh.binding.mesh_to_joint
    )
    point = scene.pose()[vertex]
    wanted = np.array([scene.pose(clip, t)[vertex] for clip in scene.clips for t in seconds])

    def errors(x, a, b):
        return (transform(x[0] * skinning[:, a] + (1 - x[0]) * skinning[:, b], point + x[1:]) - wanted).ravel()

    pairs = combinations(mesh.influences.joints[vertex], 2)
    least = min(2 * least_squares(errors, [0.5, 0, 0, 0], args=pair).cost for pair in pairs)
    assert (gaps(scene, limit_influences(scene, 2), seconds)[:, vertex] ** 2).sum() < 1.02 * least


@pytest.mark.parametrize("count", [1, 2])
def test_the_fit_holds_in_a_clip_that_it_has_not_seen(count):
    scene = limb()
    unseen = [waving(scene.nodes, 99)]
    truth, result = replace(scene, clips=unseen), replace(limit_influences(scene, count), clips=unseen)
    assert gaps(truth, result).mean() < gaps(truth, keeping_heaviest(truth, count)).mean()


def test_the_binding_still_gives_one_position_a_vertex():
    mesh = limit_influences(limb(), 2).meshes[0]
    copies = by_joint(np.linalg.inv(mesh.binding.mesh_to_joint), mesh.influences.joints, mesh.influences.positions)
    np.testing.assert_allclose(copies[:, 0], copies[:, 1], atol=1e-9)


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize("clips", [[], [Clip("still", 1.0)]], ids=["no clips", "a still clip"])
def test_a_model_that_never_moves_keeps_its_shape(clips, count):
    scene = replace(limb(), clips=clips)
    assert gaps(scene, limit_influences(scene, count)).max() < 1e-6


def test_a_single_bent_pose_is_met_closely():
    scene = replace(limb(), clips=[Clip("bent", 0.0, rotations=curves(n2={0: turn([1, 0, 0], 40)}))])
    assert gaps(scene, limit_influences(scene, 2)).max() < 0.1 * gaps(scene, keeping_heaviest(scene, 2)).max()


def test_vertices_within_the_limit_are_left_alone():
    scene = limb(influences=2)
    padded = replace(scene, meshes=[replace(scene.meshes[0], influences=scene.meshes[0].influences.widened(4))])
    assert limit_influences(scene, 2).meshes[0] is scene.meshes[0]
    assert gaps(scene, limit_influences(padded, 2)).max() < 1e-12


def test_a_seam_does_not_open_when_its_copies_list_their_joints_in_another_order():
    scene = limb()
    part = scene.meshes[0].influences
    backwards = Influences(*(getattr(part, field)[:, ::-1] for field in Influences.__struct_fields__))
    scene.meshes.append(replace(scene.meshes[0], influences=backwards))
    first, second = np.split(limit_influences(scene, 2).pose(0, 0.4), 2)
    np.testing.assert_allclose(first, second, atol=1e-9)


def test_morphs_follow_the_joints_that_are_kept():
    scene = replace(limb(clips=0), morph_channels=[MorphChannel("swell", 1.0)])
    mesh = scene.meshes[0]
    mesh.morphs = [Morph(0, 0.1 * mesh.influences.normals, mesh.influences.normals)]
    assert gaps(scene, limit_influences(scene, 2)).max() < 1e-6
