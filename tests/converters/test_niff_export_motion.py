import numpy as np
import pytest
from msgspec.structs import replace
from scipy.spatial.transform import Rotation

import oldbones
from oldbones.converters.niff.exporting.euler import angles_of, rotations_of
from oldbones.scene import Camera, Clip, Curve, Curves, Influences, Light, Material, Morph, MorphChannel, Node, Scene
from oldbones.scene.posing import joint_to_world
from oldbones.scene.still import still

from support.niff_trips import gaps, trip
from support.niff_walker import floats, text
from support.outside import compare_poses, corpus_files, validator_findings
from support.props import card, cards, worm

ANY_TIME = np.linspace(0, 1, 47)


def curves(target, seconds, values, held=False):
    return Curves.pack([Curve(target, np.array(seconds, float), np.array(values, float), held)])


def moving_card(**tracks):
    return cards([card(z=0.5)], [Material("plain")], clips=[Clip("move", 1.0, **tracks)])


def test_angles_are_those_of_rz_ry_rx():
    rotations = Rotation.random(200, random_state=1)
    angles = angles_of(rotations.as_quat()[:, None])[:, 0]
    assert (Rotation.from_euler("xyz", angles) * rotations.inv()).magnitude().max() < 1e-9
    assert (Rotation.from_quat(rotations_of(angles)) * rotations.inv()).magnitude().max() < 1e-9


def test_a_spin_about_y_runs_straight_through_gimbal_lock():
    turns = np.arange(17) * np.pi / 4
    angles = angles_of(Rotation.from_rotvec(turns[:, None] * [0, 1, 0]).as_quat()[:, None])[:, 0]
    assert np.allclose(angles, turns[:, None] * [0, 1, 0], atol=1e-6)


def test_a_tilted_spin_gets_a_pivot_and_stays_true(tmp_path):
    seconds = np.linspace(0, 1, 13)
    turns = Rotation.from_rotvec(seconds[:, None] * [0, 6.2, 0]) * Rotation.from_rotvec([0.02, 0, 0.03])
    scene = moving_card(rotations=curves(0, seconds, turns.as_quat()))
    done = trip(scene, tmp_path)
    assert "OBJS_ADDED" in done.codes and "root_pivot" in [node.name for node in done.scene.nodes]
    assert gaps(scene, done.scene, ANY_TIME).max() < 1e-3


def test_a_fast_swing_about_any_axis_stays_true(tmp_path):
    seconds = np.arange(5) / 30
    turns = Rotation.from_rotvec(np.arange(5)[:, None] * [0.7, -0.5, 0.6]) * Rotation.from_rotvec([0.3, 0.2, -0.9])
    scene = moving_card(rotations=curves(0, seconds, turns.as_quat()))
    assert gaps(scene, trip(scene, tmp_path).scene, ANY_TIME / 7).max() < 1e-3


def test_the_loss_is_measured_between_frames_whatever_the_rounding(tmp_path):
    seconds = np.float32([0, 1 / 24, 8 / 15])  # the last is stored a little after frame 32
    scene = moving_card(translations=curves(0, seconds, [[0, 0, 0], [1, 0, 0], [1, 0, 0]]))
    scene.clips[0].duration = float(seconds[-1])
    assert trip(scene, tmp_path).report.figures["max_error"] == pytest.approx(0.1 / 8**0.5, rel=1e-4)


def test_the_loss_of_many_clips_is_that_of_the_worst(tmp_path, monkeypatch):
    monkeypatch.setattr("oldbones.rigging.measure._MOST_POSED_VERTICES", 4 * 130)
    scene = moving_card(translations=curves(0, [0, 1 / 24, 1], [[0, 0, 0], [1, 0, 0], [1, 0, 0]]))
    scene.clips += [Clip(f"still_{k}", 1.0) for k in range(4)]
    assert trip(scene, tmp_path, clip="all").report.figures["max_error"] == pytest.approx(0.1 / 8**0.5)


def test_an_envelope_keeps_every_weight(tmp_path):
    done = trip(worm(), tmp_path)
    assert len(done.file.envelope) == 1 and not done.file.cluster
    assert gaps(worm(), done.scene, ANY_TIME).max() < 1e-4
    assert "Left out: hop" in str(done.report) and done.report.figures["triangles"] == len(worm().triangles)


def test_clusters_beat_keeping_the_heaviest(tmp_path):
    scene, done = worm(), trip(worm(), tmp_path, skin="cluster")
    part = scene.meshes[0].influences.heaviest_first()
    heaviest = Influences(part.joints[:, :1], np.ones((len(part), 1)), part.positions[:, :1], part.normals[:, :1])
    naive = replace(scene, meshes=[replace(scene.meshes[0], influences=heaviest)])
    assert len(done.file.cluster) == 1 and not done.file.envelope and "SURFACE_ERROR" in done.codes
    assert gaps(scene, done.scene, ANY_TIME).mean() < gaps(scene, naive, ANY_TIME).mean()


def test_a_clip_is_picked_by_name_or_each_gets_a_file(tmp_path):
    assert gaps(worm(), trip(worm(), tmp_path, clip="hop").scene, ANY_TIME, "hop").max() < 1e-5
    done = trip(worm(), tmp_path, clip="all")
    assert [path.name for path in done.report.outputs] == ["out_bend.niff", "out_hop.niff"]
    assert "CLIPS_LEFT_OUT" not in done.codes and done.files[0].obj == done.files[1].obj
    with pytest.raises(oldbones.InputError, match="NO_SUCH_CLIP"):
        trip(worm(), tmp_path, clip="swim")


def test_held_keys_are_right_on_every_frame(tmp_path):
    seconds = np.float32([0, 0.1, 0.7])  # 0.1 is stored a little after its frame
    scene = moving_card(translations=curves(0, seconds, [[0, 0, 0], [3, 0, 0], [0, 5, 0]], held=True))
    done = trip(scene, tmp_path)
    assert "JUMPS_RAMPED" in done.codes
    assert gaps(scene, done.scene, np.arange(61) / 60 + 1e-7).max() < 1e-4


def test_a_corner_between_frames_is_measured(tmp_path):
    scene = moving_card(translations=curves(0, [0, 1 / 24, 1], [[0, 0, 0], [1, 0, 0], [1, 0, 0]]))
    cut = 0.1 / 8**0.5  # frames 2 and 3 are at 0.8 and 1, so their middle misses the corner by 0.1
    assert trip(scene, tmp_path).report.figures["max_error"] == pytest.approx(cut)


def test_uneven_scale_shears_children_as_in_gltf(tmp_path):
    scene = moving_card(scales=curves(1, [0, 1], [[1, 1, 1], [3, 0.5, 1]]))
    scene.nodes = [Node("child", 1, (1, 0, 0), (0, 0, 0.38268343, 0.92387953)), Node("parent")]
    assert gaps(scene, trip(scene, tmp_path).scene, ANY_TIME).max() < 1e-5


def test_no_shape_is_left_under_a_mirror(tmp_path):
    scene = replace(cards([card()], [Material("plain")]), nodes=[Node("mirrored", scale=(1, 1, -2))])
    result = trip(scene, tmp_path).scene
    assert np.linalg.det(joint_to_world(result)[result.meshes[0].node]) > 0
    a, b, c = (shown := still(result)).positions[shown.triangles[0]]
    assert np.cross(b - a, c - a)[2] < 0 and shown.normals[0, 2] < 0


def test_a_fixed_unit_scale_moves_into_the_vertices(tmp_path):
    scene = worm()
    scene.nodes = [replace(scene.nodes[0], parent=3), *scene.nodes[1:], Node("armature", scale=(100, 100, 100))]
    done = trip(scene, tmp_path, clip="hop")
    assert np.allclose([node.scale for node in done.scene.nodes], 1)
    assert gaps(scene, done.scene, ANY_TIME, "hop").max() < 1e-5


def test_many_children_and_vertices_are_split_up(tmp_path):
    big = card()
    big.influences, big.uvs = big.influences[np.tile([0, 1, 2], 11_000)], None
    big.triangles = np.arange(33_000).reshape(-1, 3)
    nodes = [Node("same name", translation=(k, 0, 0)) for k in range(40)]
    scene = Scene("crowd", nodes, [big, *(card(node=k) for k in range(40))], [Material("plain")])
    done = trip(scene, tmp_path)
    assert len(done.scene.triangles) == 11_080 and gaps(scene, done.scene, [0]).max() < 1e-6


def test_version_1_takes_rigid_parts_and_refuses_a_skin(tmp_path):
    scene = moving_card(translations=curves(0, [0, 1], [[0, 0, 0], [1, 2, 3]]))
    scene.meshes.append(replace(card(), skinned=True))
    done = trip(scene, tmp_path, niff_version="1.0")
    assert not done.file.new and "niff2gfx out.niff" in str(done.report)
    assert gaps(scene, done.scene, ANY_TIME).max() < 1e-6
    with pytest.raises(oldbones.InputError, match="SKIN_NEEDS_2_0"):
        trip(worm(), tmp_path, niff_version="1.0")


def morphing(scene, rows):
    offsets = np.zeros_like(scene.meshes[0].influences.positions)
    offsets[rows] = 0, 0, 1
    scene.meshes[0].morphs = [Morph(0, offsets, offsets / 4), Morph(1, offsets / 2)]
    scene.morph_channels = [MorphChannel("moves"), MorphChannel("stays", 0.5)]
    scene.clips[0].morph_weights = curves(0, [0, 0.25, 1], [[0], [1], [0.5]])
    return scene


def test_morphs_become_keyed_shapes(tmp_path):
    scene = morphing(moving_card(), [0])
    done = trip(scene, tmp_path)
    assert done.file.tri[0][5:12] == (0x00020002, 60, 2, 3, 0, 15, 60)
    assert gaps(scene, done.scene, ANY_TIME).max() < 1e-6 and "FEATURE_DROPPED" in done.codes


def test_the_morphing_part_of_a_skin_is_baked(tmp_path, monkeypatch):
    scene = morphing(worm(), slice(-17, None))
    done = trip(scene, tmp_path)
    assert "MORPHS_BAKED" in done.codes and len(done.file.envelope) == len(done.file.tri) == 1
    assert gaps(scene, done.scene, ANY_TIME).max() < 2e-4
    monkeypatch.setattr("oldbones.converters.niff.exporting.morphs._MOST_BAKED_VERTICES", 100)
    done = trip(scene, tmp_path)
    assert not done.file.tri and "keep their first shape" in str(done.report) and done.report.figures["max_error"] > 0.1


def test_cameras_and_lights_go_too(tmp_path):
    scene = cards([card()], [Material("plain")])
    quarter = (0, 0.5**0.5, 0, 0.5**0.5)
    scene.nodes += [
        Node("eye", -1, (5, 0, 0), quarter, camera=Camera("lens", 0.5, 50, 2.0, np.radians(30))),
        Node("plan", camera=Camera("flat", 0.1, None, half_height=3)),
        Node("sun", rotation=quarter, light=Light("sun", "directional", (1, 0, 0))),
        Node("bulb", translation=(0, 9, 0), light=Light("bulb", "point")),
    ]
    done = trip(scene, tmp_path)
    lens, flat = done.file.cam
    assert (
        np.allclose(floats(lens[5:7] + lens[11:13]), (0.5, 50, 30, 2)) and flat[4] == 1 and floats(flat[9:10]) == (3,)
    )
    light = done.file.light[0]
    assert np.allclose(floats(light[15:21] + light[27:30]), (1, 0, 0, 1, 0, 0, 0, 1, 0), atol=1e-6)
    camera = next(index for index, node in enumerate(done.scene.nodes) if node.camera)
    assert np.allclose(joint_to_world(done.scene)[camera], joint_to_world(scene)[1], atol=1e-5)
    assert "point lights became directional: 1" in str(done.report)


def test_names_become_unique_c_symbols(tmp_path):
    scene = cards([card()], [Material("plain")])
    scene.nodes += [Node(name) for name in ("rig:Épée", "rig Epee", "2nd", "❤")]
    done = trip(scene, tmp_path)
    assert [text(done.file.name[obj[3]]) for obj in done.file.obj[2:6]] == ["rig_Epee", "rig_Epee_2", "_2nd", "node"]
    assert "RENAMED" in done.codes


@pytest.mark.parametrize(("half", "scale"), [(0.5, 10_000), (100, 20), (5000, 1)])
def test_the_advised_scale_suits_the_model(tmp_path, half, scale):
    scene = cards([card(half=half)], [Material("plain")])
    done = trip(scene, tmp_path, strict=True)
    assert "niff2nvf out.niff" in str(done.report)
    assert 0.2 * scale <= done.report.figures["converter_scale"] <= scale


def test_an_original_niff_drives_a_new_mesh(tmp_path):
    oldbones.save(worm(), tmp_path / "original.niff")
    oldbones.convert(tmp_path / "original.niff", tmp_path / "edited.glb")
    edited = replace(oldbones.load(tmp_path / "edited.glb"), clips=[])
    done = trip(edited, tmp_path, like=tmp_path / "original.niff")
    assert gaps(worm(), done.scene, ANY_TIME).max() < 1e-4


def test_nothing_is_refused(tmp_path):
    with pytest.raises(oldbones.InputError, match="NOTHING_TO_CONVERT"):
        trip(Scene("void"), tmp_path)


@pytest.mark.parametrize(
    "path", corpus_files("gltf/khronos/Fox.glb", "gltf/characters/*.glb", "gltf/khronos/Rigged*.glb")
)
def test_public_characters_pass_the_judge(path, tmp_path):
    source = oldbones.load(path)
    result = trip(source, tmp_path).scene
    for clip in result.clips:
        clip.name = source.clips[0].name
    oldbones.save(result, tmp_path / "back.glb")
    oldbones.save(source, tmp_path / "source.glb", clip=source.clips[0].name)
    assert compare_poses(tmp_path / "back.glb", tmp_path / "source.glb", "--tolerance", 2e-3)["ok"]


def test_the_corpus_converts_and_comes_back_valid(corpus, tmp_path):
    paths = [path for path in sorted(corpus.glob("gltf/**/*.gl*")) if path.stat().st_size < 100_000]
    for number, path in enumerate([*paths, *corpus.glob("tlj/*/*.cir")]):
        report = oldbones.convert(path, tmp_path / f"{number}.niff")
        assert not oldbones.check(report.outputs[0]).warnings, path
        oldbones.convert(report.outputs[0])
    assert not validator_findings(*tmp_path.glob("*.glb"))
