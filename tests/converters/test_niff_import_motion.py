"""AnimGroups: their encodings, their times, and the curves that they become."""

import numpy as np
import pytest
from scipy.interpolate import CubicHermiteSpline
from scipy.spatial.transform import Rotation

from oldbones.formats.niff import animation

from support.niff_scenes import HERMITE, HOLD, Maker, anims, channels, close, corners, keys, said, world


def moved_by(group, **options):
    maker = Maker()
    maker.obj("node", motion=group, shape=maker.shape())
    return maker.load(**options)


def turn(axes, angles):
    return Rotation.from_euler(axes, angles).as_matrix()


@pytest.mark.parametrize(
    ("word", "axes"),
    [(0x010203, "xyz"), (0x010302, "xzy"), (0x020103, "yxz"), (0x030102, "yzx"), (0x020301, "zxy"), (0x030201, "zyx")],
)
def test_the_bytes_of_the_rotation_order_are_ranks(word, axes):
    angles = {"x": 0.3, "y": -1.1, "z": 2.5}
    wanted = turn(axes, [angles[axis] for axis in axes])
    curves = {f"rotate_{axis}": keys((0, angle)) for axis, angle in angles.items()}
    for group in anims(rotate=list(angles.values()), rot_order=word), channels(order=word, **curves):
        close(world(moved_by(group), "node")[:3, :3], wanted)


def test_an_unknown_rotation_order_is_xyz_with_a_warning():
    scene = moved_by(anims(rotate=(1, 2, 3), rot_order=0))
    close(world(scene, "node")[:3, :3], turn("xyz", [1, 2, 3]))
    assert said(scene, "MEANING_GUESSED")


def test_axis_angle_renormalises_and_two_axes_make_a_basis():
    close(world(moved_by(channels(rotate_axis=keys((0, (0, 5, 0, 1))))), "node")[:3, :3], turn("y", 1))
    close(world(moved_by(channels(rotate_axis=keys((0, (0, 0, 0, 1))))), "node"), np.eye(4))
    group = channels(orientation_xy=keys((0, (0, 2, 0, -1, 1, 0))))
    close(world(moved_by(group), "node")[:3, :3], turn("z", np.pi / 2))


@pytest.mark.parametrize(("rate", "seconds"), [(0, 0.5), (1, 0.5), (2, 1), (4, 2), (10, 3), (30, 1)])
def test_the_frame_rate_divides_60_unless_it_is_large(rate, seconds):
    scene = moved_by(anims(translate=np.arange(31)[:, None] * (1, 0, 0), frame_rate=rate))
    assert (scene.clips[0].name, scene.clips[0].duration) == ("model", pytest.approx(seconds))
    assert bool(said(scene, "MEANING_GUESSED")) == (rate > 2)


@pytest.mark.parametrize("rate", [0, 1, 30])
def test_a_static_group_of_any_rate_gives_no_clip_and_no_warning(rate):
    scene = moved_by(anims((1, 2, 3), frame_rate=rate))
    assert not scene.clips
    assert not scene.report.warnings
    assert scene.nodes[0].translation == (1, 2, 3)


def test_a_full_group_turns_the_short_way_between_frames_and_is_exact():
    scene = moved_by(anims(rotate=[(0, 0, 3), (0, 0, -3)]))
    close(world(scene, "node", 0.5)[:3, :3], turn("z", np.pi))
    assert not scene.report.warnings


def test_keyed_angles_are_plain_numbers():
    scene = moved_by(anims(rotate=[(0, 0, 3), (0, 0, -3)], frames=[0, 10]))
    for frame in 2, 5, 7.5:
        close(world(scene, "node", frame)[:3, :3], turn("z", 3 - 0.6 * frame))


def test_an_angle_that_wraps_between_neighbouring_frames_does_not_spin():
    scene = moved_by(anims(rotate=[(0, 0, 3.1), (0, 0, -3.1), (0, 0, -3)], frames=[0, 1, 2]))
    close(world(scene, "node", 0.5)[:3, :3], turn("z", np.pi))


def test_several_whole_turns_survive_thinning():
    scene = moved_by(channels(rotate_y=keys((0, 0), (120, 4 * np.pi))))
    assert len(scene.clips[0].rotations.seconds) < 20
    for frame in range(0, 120, 7):
        close(world(scene, "node", frame)[:3, :3], turn("y", frame * np.pi / 30))


@pytest.mark.parametrize("mode", [1, 2, 4, 6])
def test_linear_and_eased_keys_stay_as_they_are(mode):
    scene = moved_by(anims(translate=[(0, 0, 0), (4, 0, 0), (4, 8, 0)], frames=[0, 10, 50], mode=mode))
    (curve,) = scene.clips[0].translations
    close(curve.seconds * 60, [0, 10, 50])
    assert not curve.held
    assert not len(scene.clips[0].rotations)
    assert not scene.report.warnings


def test_linear_and_held_keys_stay_beside_a_baked_curve():
    steps = keys((0, (1, 1, 1)), (7, (2, 2, 2)), (40, (1, 1, 3)), mode=HOLD)
    line = keys((0, (0, 0, 0)), (7, (1, 2, 3)), (40, (0, 0, 0)))
    clip = moved_by(
        channels(translation=line, classical_scale=steps, rotate_x=keys((0, 0, 1), (40, 1), mode=HERMITE))
    ).clips[0]
    for (curve,), held in (clip.translations, False), (clip.scales, True):
        close(curve.seconds * 60, [0, 7, 40])
        assert curve.held == held


def test_each_key_has_its_own_mode():
    scene = moved_by(channels(translation=keys((0, (0, 0, 0), 0, HOLD), (10, (5, 0, 0), 0, 1), (20, (7, 0, 0)))))
    close([world(scene, "node", frame)[0, 3] for frame in (9.9, 10, 15, 99)], [0, 5, 6, 7])


def test_two_keys_on_one_frame_are_a_jump():
    scene = moved_by(anims(translate=np.array([[0], [1], [5], [6]]) * (1, 0, 0), frames=[0, 10, 10, 20]))
    close([world(scene, "node", frame)[0, 3] for frame in (5, 10, 15)], [0.5, 5, 5.5])


@pytest.mark.parametrize("max_error", [1e-3, 1e-4])
def test_hermite_slopes_are_per_frame_and_are_baked_to_the_tolerance(max_error):
    frames, values, slopes = [0, 6, 20], [0, 1, 0], [0.5, -0.2, 0.1]
    rows = [(f, (v, 0, 0), (s, 0, 0)) for f, v, s in zip(frames, values, slopes, strict=True)]
    scene = moved_by(channels(rate=2, translation=keys(*rows, mode=HERMITE)), max_error=max_error)
    moments = np.linspace(0, 20, 233)
    found = [world(scene, "node", 2 * frame)[0, 3] for frame in moments]
    close(found, CubicHermiteSpline(frames, values, slopes)(moments), max_error * 2**0.5)
    assert 1e-5 < scene.report.figures["bake_error"] < max_error
    assert said(scene, "MOTION_BAKED")


def test_baking_allows_for_a_scale_that_starts_small():
    maker = Maker()
    maker.obj(shape=maker.shape())
    maker.obj("node", motion=channels(classical_scale=keys((0, [0.01] * 3), (8, [1] * 3), mode=HERMITE)), shape=0)
    scene, tau = maker.load(), np.linspace(0, 1, 65)
    close([world(scene, "node", 8 * t)[0, 0] for t in tau], 0.01 + 0.99 * (3 * tau**2 - 2 * tau**3), 1e-3)


def test_slopes_that_nothing_reads_may_be_nan():
    scene = moved_by(channels(translation=keys((0, (0, 0, 0), np.nan), (4, (4, 0, 0), np.nan))))
    close(world(scene, "node", 1)[0, 3], 1)


def test_a_late_first_key_holds_from_time_0():
    scene = moved_by(channels(translation=keys((30, (1, 0, 0)), (60, (2, 0, 0)))))
    assert scene.nodes[0].translation == (1, 0, 0)
    close([world(scene, "node", frame)[0, 3] for frame in (0, 30, 45)], [1, 1, 1.5])


def test_curves_that_never_change_say_nothing_of_the_length():
    constants = {"rotate_x": keys((1, 0.5), mode=HOLD), "rotate_y": keys((0, 0), (900, 0), mode=HERMITE)}
    assert not moved_by(channels(**constants)).clips
    scene = moved_by(channels(translation=keys((0, (0, 0, 0)), (30, (1, 0, 0))), **constants))
    assert scene.clips[0].duration == 0.5
    close(world(scene, "node")[:3, :3], turn("x", 0.5))


def test_an_endless_animation_keeps_a_last_pose_that_differs_from_its_first():
    close(world(moved_by(anims(translate=[(0, 0, 0), (1, 0, 0), (3, 0, 0)])), "node", 50)[0, 3], 3)


def test_channels_override_anims_and_are_applied_by_their_bits():
    group = channels(translation=keys((0, (1, 0, 0))), rotate_x=keys((0, 1)))
    group.anims = anims((9, 9, 9), scale=(2, 2, 2)).anims
    group.block.channels = 0x20 | 0x08  # the X keys are off, and Z is on without keys
    close(corners(moved_by(group)), [[1, 0, 0], [2, 0, 0], [1, 1, 0]])


def test_a_scale_that_misses_1_by_rounding_is_1():
    scene = moved_by(channels(unique_scale=keys((0, (1, 1 + 5e-7, 1)), (9, (1 - 5e-7, 1, 1)))))
    assert (len(scene.nodes), scene.clips, scene.nodes[0].scale) == (1, [], (1, 1, 1))


def test_a_billboard_is_drawn_unturned_and_kept_in_extras():
    scene = moved_by(animation.AnimGroup(anim_type=4, anims=np.array([(0, 0xFFFFFFFF)], animation.BILLBOARD_ANIM)))
    close(world(scene, "node"), np.eye(4))
    assert scene.nodes[0].extras["niff"]["billboard"] == [{"lookat_obj": 0, "upper_obj": None}]
    assert said(scene, "FEATURE_DROPPED")


def test_slow_drift_is_not_thinned_away():
    frames = np.arange(3000)
    path = np.stack([100 + (frames / 3000) ** 2, 0 * frames, 0 * frames], 1)
    scene = moved_by(anims(translate=path))
    assert len(scene.clips[0].translations.seconds) < 400
    close(scene.clips[0].translations.sample(frames / 60, np.zeros((1, 3)))[:, 0], path, 4e-5)
