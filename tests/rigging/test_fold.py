import numpy as np
from msgspec.structs import replace

from oldbones.rigging.fold import fold_correctives, moving_nodes, pruned
from oldbones.scene import Clip, Curves, Morph, MorphChannel

from support.limbs import chain, curves, gaps, limb, turn


def with_still_tip(name):
    """The last joint has no curve, and is scaled and turned on its parent."""
    nodes = chain()
    nodes[-1] = replace(nodes[-1], name=name, scale=(1, 2, -0.5))
    scene = limb(nodes=nodes)
    for clip in scene.clips:
        clip.rotations = Curves.pack(list(clip.rotations)[:-1])
    return scene


def test_a_corrective_joint_folds_into_its_parent_exactly():
    scene = replace(with_still_tip("bone3_fix1"), morph_channels=[MorphChannel("", 0.5)])
    scene.meshes[0].morphs = [Morph(0, scene.meshes[0].influences.normals)]
    result = fold_correctives(scene)
    assert [node.name for node in result.nodes] == ["bone0", "bone1", "bone2", "bone3"]
    assert gaps(scene, result).max() < 1e-12
    part = result.meshes[0].influences
    assert all(len(set(j[w > 0])) == np.count_nonzero(w) for j, w in zip(part.joints, part.weights, strict=True))
    assert result.meshes[0].binding.joints.tolist() == [0, 1, 2, 3]


def test_a_joint_that_only_has_the_name_of_a_corrective_stays():
    scene = limb()
    scene.nodes[-1].name = "bone3_fix1"
    assert len(fold_correctives(scene).nodes) == 5
    assert len(fold_correctives(with_still_tip("tip")).nodes) == 5


def test_pruning_renumbers_the_curves_that_stay():
    scene = with_still_tip("tip")
    result = pruned(scene, np.array([0, 0, 0, 1, 0], bool))
    assert len(result.nodes) == 4
    assert gaps(scene, result).max() < 1e-12


def test_a_node_moves_if_any_two_moments_of_any_clips_differ():
    scene = limb(clips=0)
    bent, flipped = turn([1, 0, 0], 20), tuple(-np.array(scene.nodes[0].rotation))
    scene.clips = [
        Clip("a", 1.0, rotations=curves(n0={0: flipped}, n1={0: bent}, n2={0: bent})),
        Clip("b", 1.0, rotations=curves(n1={0: bent}), scales=curves(n3={0: (1, 1, 1), 1: (1, 2, 1)})),
    ]
    assert moving_nodes(scene).tolist() == [False, False, True, True, False]
