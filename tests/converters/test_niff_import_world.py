"""World transforms: the two kinds of scale, constraints and IK chains."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from oldbones.formats.niff.words import EFFECTOR_LIST, JOINT_LIST

from support.niff_scenes import CORNERS, Maker, anims, channels, close, corners, keys, said, world

QUARTER = np.pi / 2


def still(**values):
    follow = values.pop("follow", None)
    return channels(follow=follow, **{name: keys((1, value)) for name, value in values.items()})


def turn(axis, angle):
    return Rotation.from_euler(axis, angle).as_matrix()


@pytest.mark.parametrize(
    ("kind", "linear"),
    [("classical_scale", np.diag([2, 1, 1]) @ turn("z", 0.5)), ("unique_scale", turn("z", 0.5) @ np.diag([2, 1, 1]))],
)
def test_classical_scale_shears_a_child_and_unique_scale_does_not(kind, linear):
    maker = Maker()
    parent = maker.obj(motion=still(**{kind: (2, 1, 1)}))
    maker.obj("child", parent, still(translation=(1, 1, 0), rotate_z=0.5), maker.shape())
    close(corners(maker.load()), CORNERS @ linear.T + (2, 1, 0))


def test_a_negative_scale_stays_on_the_node():
    maker = Maker()
    maker.obj(motion=anims(scale=(-1, 1, 1)), shape=maker.shape())
    scene = maker.load()
    assert (scene.nodes[0].scale, scene.meshes[0].triangles.tolist()) == ((-1, 1, 1), [[0, 1, 2]])


def test_position_keeps_the_parents_shear_and_follows_a_later_node():
    maker = Maker()
    parent = maker.obj("parent", motion=anims((5, 0, 0), (0, 0, 1), (2, 1, 3)))
    maker.obj("follower", parent, still(rotate_x=1, follow={"position": 2}))
    maker.obj("target", motion=anims([(0, 0, 0), (1, 2, 3)], frames=[0, 10]))
    scene = maker.load()
    assert scene.nodes[1].parent == 0
    close(world(scene, "follower", 5)[:3, 3], [0.5, 1, 1.5])
    close(world(scene, "follower", 5)[:3, :3], turn("z", 1) @ np.diag([2, 1, 3]) @ turn("x", 1))


@pytest.mark.parametrize(("scale", "parent"), [((2, 2, 2), 1), ((2, 1, 1), -1), ((-1, -1, -1), -1), ((0, 0, 0), -1)])
def test_orientation_drops_inherited_scale_and_a_curve_turns_after_it(scale, parent):
    maker = Maker()
    target = maker.obj(motion=anims(rotate=(0, 1, 0), scale=(7, 7, 7)))
    above = maker.obj(motion=anims(rotate=(0, 0, QUARTER), scale=scale))
    maker.obj("node", above, still(translation=(1, 0, 0), rotate_x=0.4, follow={"orientation": target}))
    scene = maker.load()
    assert scene.nodes[2].parent == parent
    close(world(scene, "node")[:3], np.c_[turn("y", 1) @ turn("x", 0.4), (0, scale[0], 0)])


@pytest.mark.parametrize(("follow", "y_axis"), [({}, (0, 1, 0)), ({"upvector": 1}, (-1, 0, 0))])
def test_direction_points_x_at_the_target(follow, y_axis):
    maker = Maker()
    maker.obj(motion=anims((0, 0, 5)))
    maker.obj(motion=anims((-3, 0, 1)))
    maker.obj("node", motion=still(follow={"direction": 0} | follow))
    close(world(maker.load(), "node")[:3, :2].T, [(0, 0, 1), y_axis])


@pytest.mark.parametrize("place", [(0, 0, 0), (0, 4, 0)])
def test_a_direction_without_a_plane_still_gives_a_rotation(place):
    maker = Maker()
    maker.obj("node", motion=still(follow={"direction": maker.obj(motion=anims(place))}))
    close(np.linalg.det(world(maker.load(), "node")), 1)


@pytest.mark.parametrize("constraint", ["upvector", "preferred_axis", "classical_scale"])
def test_constraints_that_have_no_effect_on_an_obj_leave_its_curve(constraint):
    maker = Maker()
    maker.obj("node", motion=still(rotate_y=1, follow={constraint: 1}))
    maker.obj(parent=0, motion=anims((1, 2, 3), scale=(2, 2, 2)))  # below it, so obeying would be a cycle
    scene = maker.load()
    close(world(scene, "node")[:3, :3], turn("y", 1))
    assert bool(said(scene, "FEATURE_DROPPED")) == (constraint == "classical_scale")


def test_the_unique_scale_constraint_replaces_what_is_handed_down():
    maker = Maker()
    target, parent = maker.obj(motion=still(unique_scale=(2, 3, 4))), maker.obj(motion=still(unique_scale=(9, 9, 9)))
    maker.obj("node", parent, still(follow={"unique_scale": target}), maker.shape())
    close(corners(maker.load()), CORNERS * (2, 3, 4))


def leg(goal=(5, 0, 0), pole=(0, 9, 0), **chain):
    """Bones of 3 and 4, with an Obj that constraints may follow."""
    maker = Maker()
    maker.obj("pole", motion=anims(pole))
    maker.chain(goal if not isinstance(goal, tuple) else still(translation=goal), **chain)
    return maker.load()


@pytest.mark.parametrize(
    ("chain", "knee"),
    [
        ({}, (1.8, -2.4, 0)),
        ({"joint_type": 0x10000}, (1.8, 2.4, 0)),
        ({"first": still(follow={"upvector": 0}), "pole": (1, 0, 7)}, (1.8, 0, -2.4)),
        ({"first": still(follow={"preferred_axis": 0})}, (1.8, 0, 2.4)),
        ({"plane_axis": (0, 1, 0)}, (1.8, 0, 2.4)),
        ({"root": anims(rotate=(np.pi, 0, 0))}, (1.8, 2.4, 0)),
        ({"first": anims((9, 9, 9), (1, 1, 1), (0.74, 1, 1)), "second": still(rotate_z=2)}, (1.8, -2.4, 0)),
        ({"root": still(unique_scale=(2, 2, 2))}, (1.8, -2.4, 0)),
        (
            {"lengths": (1, 2), "first": still(unique_scale=(3, 1, 1)), "second": still(unique_scale=(2, 1, 1))},
            (1.8, -2.4, 0),
        ),
    ],
)
def test_where_the_knee_goes(chain, knee):
    scene = leg(**chain)
    close(world(scene, "shin")[:3, 3], knee)
    close(world(scene, "thigh")[:3, 0], np.divide(knee, 3))
    close(world(scene, "foot")[:3, 3], (5, 0, 0))


def test_an_up_vector_group_that_also_has_an_anim_is_read_as_channels():
    first = still(follow={"upvector": 0})
    first.anims = anims((1, 2, 3), (1, 1, 1), (2, 2, 2)).anims
    close(world(leg(first=first), "shin")[:3, 3], (1.8, -2.4, 0))


def test_the_goal_is_in_world_space_or_comes_from_a_constraint():
    close(world(leg(root=anims((1, 1, 0), (0, 0, 2))), "foot")[:3, 3], (5, 0, 0))
    close(world(leg(still(follow={"position": 0}), pole=(0, 6, 0)), "foot")[:3, 3], (0, 6, 0))


def test_a_goal_out_of_reach_straightens_the_chain():
    close(world(leg((0, 7.1, 0)), "foot")[:3, 3], (0, 7, 0))


def test_a_goal_on_the_root_folds_the_chain():
    close(world(leg((0, 0, 0), lengths=(3, 3)), "foot")[:3, 3], 0)


def test_a_knee_that_snaps_straight_is_followed_between_frames():
    maker = Maker()
    maker.chain(anims([(5, 0, 0), (9, 0, 0)], frames=[0, 9]))
    maker.niff.joints[0].obj_index.append(maker.obj("calf", shape=maker.shape(), linked=False))
    scene = maker.load()
    for frame in np.linspace(4, 5, 41):
        reach = min(5 + 4 * frame / 9, 7)
        along = (reach**2 - 7) / (2 * reach)
        close(world(scene, "calf", frame)[:3, 3], (along, -np.sqrt(9 - along**2), 0), 2e-3)


def test_a_knee_that_is_straight_on_a_frame_has_no_key_that_blender_would_merge_with_it():
    maker = Maker()
    maker.chain(anims([(7, 0, 0), (4, 0, 0), (7, 0, 0), (5, 0, 0)], frames=[0, 20, 40, 60]))
    maker.niff.joints[0].obj_index.append(maker.obj("calf", shape=maker.shape(), linked=False))
    frames = 60 * maker.load().clips[0].rotations.seconds
    off_frame = np.abs(frames - frames.round())
    assert 0.025 < off_frame[off_frame > 1e-9].min() < 0.1  # a hundredth of a frame at 24 a second is 0.025


@pytest.mark.parametrize(
    ("kind", "curves", "angle"),
    [(1, {"rotate_z": 1}, 1 + np.arctan(0.75)), (0, {"rotate_z": 1}, 1), (0, {}, np.arctan(0.75))],
)
def test_the_effectors_rotation(kind, curves, angle):
    scene = leg(still(translation=(5, 0, 0), classical_scale=(3, 3, 3), **curves), effector_type=kind)
    close(world(scene, "foot")[:3, :3], turn("z", angle))


def test_chain_nodes_are_targets_too():
    maker = Maker()
    maker.obj("node", motion=still(follow={"position": (EFFECTOR_LIST, 0), "orientation": (JOINT_LIST, 1)}))
    maker.chain(still(translation=(5, 0, 0)))
    close(world(maker.load(), "node")[:3], np.c_[turn("z", -np.arctan(4 / 3)), (5, 0, 0)])


def test_a_chain_of_10000_objs_needs_no_recursion():
    maker, parent = Maker(), None
    step = maker.motion(anims((0, 1, 0)))
    for _ in range(10_000):
        parent = maker.obj(parent=parent)
        maker.niff.objs[parent].obj_anim_link = step
    maker.obj("follower", motion=still(follow={"position": parent}), shape=maker.shape())
    close(corners(maker.load())[0, 0], (0, 10_000, 0))
