"""Scenes written as CIR and ANI, read back, and held to what the engine accepts."""

import struct

import numpy as np
import pytest
from msgspec.structs import replace
from scipy.spatial import KDTree

import oldbones
from oldbones.scene import Camera, Clip, Curves, Influences, Material, Mesh, Morph, MorphChannel, Node, Scene
from oldbones.scene.algebra import face_normals, unit
from oldbones.scene.posing import all_triangles, joint_to_world

from support.limbs import chain, curves, gaps, keeping_heaviest, limb, turn, waving
from support.outside import compare_poses, corpus_files, validator_findings

CORNERS = np.array([[1, 0, 0], [0, 2, 0], [0, 0, 3.0]])


def plate(node):
    normals = np.tile(unit(face_normals(CORNERS)), (3, 1))
    return Mesh("plate", node, Influences.rigid(node, CORNERS, normals), np.array([[0, 1, 2]]), 0)


def plates(nodes, on, *clips):
    return Scene("plates", nodes, [plate(node) for node in on], [Material("paint")], clips=list(clips))


def codes(report):
    return [diagnostic.code for diagnostic in report.diagnostics]


def assert_engine_accepts(path):
    model = oldbones.read(path)
    assert (len(model.groups), len(model.table_1)) == (1, 0)
    assert len(model.joints) <= 70
    assert sorted(child for joint in model.joints for child in joint.children) == list(range(1, len(model.joints)))
    for face in model.groups[0].faces:
        assert max(face.vertices["j1"].max(), face.vertices["j2"].max()) < len(model.joints)
    clips = [oldbones.read(clip) for clip in path.parent.glob("*.ani")]
    assert clips
    for clip in clips:
        assert sorted(clip.tracks.joint_indices) == list(range(len(model.joints)))
        for times in (track.keys["time_ms"].astype(int) for track in clip.tracks):
            assert times[0] == 0 and times[-1] <= clip.duration_ms and (np.diff(times) > 0).all()


@pytest.fixture
def through_cir(tmp_path):
    """Save and load again. The result's `report` is that of saving."""

    def run(scene, **options):
        report = oldbones.save(scene, tmp_path / "hero.cir", force=True, **options)
        assert_engine_accepts(tmp_path / "hero.cir")
        clips = [path for path in report.outputs if path.suffix == ".ani"]
        return replace(oldbones.load(tmp_path / "hero.cir", anim=clips), report=report)

    return run


def test_the_bytes_of_a_moving_triangle(tmp_path):
    move = Clip("go", 0.5, curves(n0={0: (1, 2, 3), 0.5: (4, 5, 6)}), curves(n0={0: (0, 0, 0, 1)}))
    oldbones.save(plates([Node("a")], [0], move), tmp_path / "t.cir")
    keys = struct.pack("<I7fI7f", 0, 0, -0.0, -0.0, 1, -1, 2, 3, 500, 0, -0.0, -0.0, 1, -4, 5, 6)
    header = struct.pack("<8I", 3, 256, 0xA9F5D5CE, 0xDEADBABE, 500, 1, 0, 2)
    assert (tmp_path / "t_go.ani").read_bytes() == header + keys
    data = (tmp_path / "t.cir").read_bytes()
    assert data.endswith(struct.pack("<6I", 1, 0, 2, 1, 0, 0))  # one rewound triangle, and two empty tables
    first = struct.unpack("<11f2If", data[-24 - 3 * 56 :][:56])
    assert first == pytest.approx((-1, 0, 0, -1, 0, 0, -6 / 7, 3 / 7, 2 / 7, 0, 0, 0, 0, 1))


def test_a_skin_of_two_joints_is_exact_and_so_are_its_normals(through_cir):
    scene = limb(influences=2)
    back = through_cir(scene, strict=True)
    assert gaps(scene, back).max() < 1e-5
    np.testing.assert_allclose(back.pose_normals(1, 0.3), scene.pose_normals(1, 0.3), atol=1e-5)


def test_a_skin_with_no_stated_bind_pose_gets_one_orientation_too(through_cir):
    scene = limb(influences=2)
    scene.meshes[0].binding = None
    np.testing.assert_allclose(through_cir(scene).pose_normals(1, 0.3), scene.pose_normals(1, 0.3), atol=1e-4)


def test_the_loss_of_refitting_is_reported_and_fails_a_strict_conversion(through_cir, tmp_path):
    scene = limb()
    with pytest.raises(oldbones.Error, match="SURFACE_ERROR"):
        oldbones.save(scene, tmp_path / "hero.cir", strict=True)
    assert not list(tmp_path.iterdir())
    back = through_cir(scene)
    errors = gaps(scene, back, np.linspace(0, 1, 41)) / np.linalg.norm(np.ptp(scene.pose(0), axis=0))
    assert back.report.figures["max_error"] == pytest.approx(errors.max(), rel=0.1)
    assert back.report.figures["mean_error"] == pytest.approx(errors.mean(), rel=0.1)
    assert gaps(scene, back).mean() < gaps(scene, keeping_heaviest(scene, 2)).mean()


@pytest.mark.parametrize("scales", [(0.01, 3, 1), (-2, 1, 1), ((-1, 1, 1), (2, -2, 2), 1), (1, 1, (1, 4, -2))])
def test_static_scale_and_mirrors_are_baked_exactly(through_cir, scales):
    scene = limb(joints=3, influences=2)
    scene.nodes = [replace(n, scale=tuple(np.ones(3) * s)) for n, s in zip(scene.nodes, scales, strict=True)]
    back = through_cir(scene)
    assert gaps(scene, back).max() < 1e-5 * np.ptp(scene.pose(0))


def test_static_shear_is_baked_and_a_mirrored_prop_keeps_its_front(through_cir):
    nodes = [Node("spin"), Node("squash", 0, scale=(-1, 3, 1)), Node("tilt", 1, rotation=turn([1, 1, 1], 40))]
    scene = plates(nodes, [2], waving(nodes[:1], 1))
    back = through_cir(scene, strict=True)
    assert gaps(scene, back).max() < 1e-5
    assert [node.name for node in back.nodes] == ["spin"]
    front = face_normals(scene.pose(0)[all_triangles(scene.meshes, joint_to_world(scene))])
    np.testing.assert_allclose(face_normals(back.pose(0)[back.triangles]), front, atol=1e-4)
    np.testing.assert_allclose(back.pose_normals(0), scene.pose_normals(0), atol=1e-5)


def test_a_scale_that_every_clip_overrides_is_static(through_cir):
    scene = plates([Node("a")], [0], Clip("big", 1.0, scales=curves(n0={0: (2, 2, 2), 1: (2, 2, 2)})))
    assert gaps(scene, through_cir(scene, strict=True)).max() < 1e-6


def test_under_animated_scale_each_part_stays_centred_where_it_belongs(through_cir):
    nodes = [Node("grow"), Node("swing", 0, (5, 0, 0))]
    swing = curves(n1={0: turn([0, 0, 1], 0), 1: turn([0, 0, 1], 90)})
    scene = plates(nodes, [1], Clip("a", 1.0, rotations=swing, scales=curves(n0={0: (0, 0, 0), 1: (2, 1, 3)})))
    back = through_cir(scene)
    for seconds in (0, 0.33, 0.8, 1):
        np.testing.assert_allclose(back.pose(0, seconds).mean(0), scene.pose(0, seconds).mean(0), atol=2e-3)
    assert "SURFACE_ERROR" in codes(back.report)


def test_held_keys_and_jumps_stay_sharp(through_cir):
    steps = curves(held=True, n0={0.25: (0, 0, 0), 0.5: (9, 0, 0), 0.7004: (0, 9, 0)})
    jump = curves(n0={0: (0, 0, 0), 0.5: (1, 0, 0), 0.500001: (9, 0, 0), 1: (8, 0, 0)})
    scene = plates([Node("a")], [0], Clip("steps", 1.0, steps), Clip("jump", 1.0, jump))
    assert gaps(scene, through_cir(scene), [0, 0.3, 0.499, 0.5, 0.501, 0.699, 0.7004, 1]).max() < 1e-3


def test_keys_between_milliseconds_lose_no_corner(through_cir):
    zigzag = curves(n0={frame / 24: (frame % 2, 0, 0) for frame in range(25)})
    scene = plates([Node("a")], [0], Clip("zigzag", 1.0, zigzag))
    assert gaps(scene, through_cir(scene), np.arange(0, 1000, 7) / 1000).max() < 1e-4


def test_a_half_turn_goes_the_same_way(through_cir):
    nodes = [Node("tilt", rotation=turn([1, 2, 3], 50)), Node("a", 0), Node("b", 0)]
    turns = curves(n1={0: (0, 0, 0, 1), 1: (1, 0, 0, 1e-10)}, n2={0: (0, 0, 0, 1), 1: (-1, 0, 0, 1e-10)})
    scene = plates(nodes, [1, 2], Clip("flip", 1.0, rotations=turns))
    assert gaps(scene, through_cir(scene)).max() < 1e-5


def test_several_roots_get_one_above_them_and_a_static_model_gets_a_pose(through_cir):
    scene = plates([Node("a", translation=(7, 0, 0), is_joint=True), Node("b", scale=(2, 2, 2))], [0, 1])
    back = through_cir(scene, strict=True)
    assert [(node.name, node.parent) for node in back.nodes] == [("root", -1), ("a", 0)]
    assert [path.name for path in back.report.outputs] == ["hero.cir", "hero_rest.ani"]
    np.testing.assert_allclose(back.pose(), scene.pose(), atol=1e-6)


def test_unused_joints_go_first_when_there_are_too_many(through_cir):
    scene = limb(influences=2)
    scene.nodes += [Node(f"spare{index}", 2, is_joint=True) for index in range(66)]
    back = through_cir(scene)
    assert (len(back.nodes), codes(back.report)) == (5, ["JOINTS_DROPPED"])
    assert gaps(scene, back).max() < 1e-5


def test_the_joints_that_matter_least_are_merged(through_cir):
    nodes = chain(80)
    scene = limb(influences=2, nodes=nodes, clips=0)
    scene.meshes += [plate(index) for index in range(80)]
    big, small = list(waving(nodes, 1, 20).rotations), list(waving(nodes, 1, 0.01).rotations)
    quiet = range(4, 80, 8)
    scene.clips = [Clip("a", 1.0, rotations=Curves.pack([(small if i in quiet else big)[i] for i in range(80)]))]
    back = through_cir(scene)
    assert {node.name for node in nodes} - {node.name for node in back.nodes} == {f"bone{index}" for index in quiet}
    assert "JOINTS_MERGED" in codes(back.report)
    assert back.report.figures["max_error"] < 1e-4


def test_what_a_cir_cannot_hold_is_reported_and_resting_morphs_are_kept(through_cir):
    scene = plates(
        [Node("a", camera=Camera("", 1, 2))], [0], Clip("a", 1.0, morph_weights=curves(n0={0: [0.5], 1: [1]}))
    )
    scene.morph_channels, scene.meshes[0].morphs = [MorphChannel("", 0.5)], [Morph(0, np.ones((3, 1, 3)))]
    back = through_cir(scene)
    np.testing.assert_allclose(back.pose(0), CORNERS + 0.5)
    assert codes(back.report) == ["FEATURE_DROPPED", "FEATURE_DROPPED", "SURFACE_ERROR"]


def test_names_that_the_encoding_lacks_get_unique_replacements(tmp_path):
    scene = limb(joints=4)
    for node, name in zip(scene.nodes, ["Åse", "腕", "_", "脚"], strict=True):
        node.name = name
    assert "RENAMED" in codes(oldbones.save(scene, tmp_path / "a.cir"))
    assert [joint.name for joint in oldbones.read(tmp_path / "a.cir").joints] == [b"\xc5se", b"__2", b"_", b"__3"]
    oldbones.save(scene, tmp_path / "b.cir", encoding="cp932")
    assert oldbones.read(tmp_path / "b.cir").joints[1].name == b"\x98\x72"


def test_clips_are_named_so_that_loading_finds_them(tmp_path):
    scene = limb(clips=5)
    for clip, name in zip(scene.clips, ["Hero_idle", "Rig|Walk", "rig/walk", "", "heroic"], strict=True):
        clip.name = name
    oldbones.save(scene, tmp_path / "hero.cir")
    found = [clip.name for clip in oldbones.load(tmp_path / "hero.cir").clips]
    assert found == ["hero_clip3", "hero_heroic", "Hero_idle", "hero_Rig_Walk", "hero_rig_walk_2"]


def test_one_clip_can_be_chosen_and_older_ones_are_pointed_out(through_cir):
    through_cir(limb())
    report = through_cir(limb(), clip="wave1").report
    assert [path.name for path in report.outputs] == ["hero.cir", "hero_wave1.ani"]
    assert "hero_wave0.ani" in next(d.message for d in report.warnings if d.code == "STALE_CLIPS")


def test_a_model_without_triangles_is_refused(tmp_path):
    with pytest.raises(oldbones.Error, match="NOTHING_TO_CONVERT"):
        oldbones.save(Scene("empty", [Node("a")]), tmp_path / "a.cir")


def test_twice_gives_the_same_bytes(tmp_path):
    first, second = (oldbones.save(limb(), tmp_path / folder / "a.cir").outputs for folder in "ab")
    assert [path.read_bytes() for path in first] == [path.read_bytes() for path in second]


def test_every_gltf_of_the_corpus_goes_to_cir_and_back_to_a_valid_glb(corpus, tmp_path):
    results = []
    for number, path in enumerate(sorted((corpus / "gltf").rglob("*.gl*"))):
        model = tmp_path / str(number) / "model.cir"
        oldbones.convert(path, model)
        assert_engine_accepts(model)
        results += oldbones.convert(model).outputs
    assert len(results) > 50
    assert not validator_findings(*results)


@pytest.mark.parametrize("name", ["NegativeScaleTest", "BoxAnimated", "RiggedSimple", "BoxVertexColors"])
def test_the_judge_finds_the_surface_of_the_source(corpus, tmp_path, name):
    source = corpus / "gltf" / "khronos" / f"{name}.glb"
    oldbones.convert(source, tmp_path / "a.cir")
    back = oldbones.load(tmp_path / "a.cir")
    back.clips[0].name = ""
    oldbones.save(back, tmp_path / "a.glb")
    verdict = compare_poses(tmp_path / "a.glb", source, "--tolerance", 5e-4)
    assert verdict["ok"], verdict


@pytest.mark.parametrize("path", corpus_files("niff/made/[!p]*.nif*"))
def test_a_niff_goes_to_cir_with_the_loss_that_is_reported(through_cir, path):
    scene = oldbones.load(path)
    back = through_cir(scene)
    for clip, source in zip(back.clips, scene.clips, strict=False):
        old, new = scene.pose(source, 0.4 * source.duration), back.pose(clip, 0.4 * source.duration)
        error = KDTree(new).query(old[scene.triangles.ravel()])[0].max() / np.linalg.norm(np.ptp(scene.pose(0), axis=0))
        assert error < 1.5 * back.report.figures["max_error"] + 1e-4
    assert len(back.triangles) == len(scene.triangles)


def test_a_part_that_most_clips_hide_keeps_its_shape(through_cir):
    hidden = [Clip(name, 1.0, scales=curves(n0={0: (0, 0, 0)})) for name in "ab"]
    back = through_cir(plates([Node("sword")], [0], *hidden, Clip("drawn", 1.0)))
    np.testing.assert_allclose(back.pose(2), CORNERS, atol=1e-6)
    assert "no animated scale: 1 dropped" in str(back.report)


def test_the_clips_of_a_model_with_a_longer_name_are_not_stale(through_cir, tmp_path):
    oldbones.save(limb(), tmp_path / "hero_coat.cir")
    assert "STALE_CLIPS" not in codes(through_cir(limb()).report)


def test_tables_that_only_like_keeps_are_a_reported_loss(through_cir):
    scene = replace(limb(influences=2), extras={"tlj": {"table_1": [[0, 0, 0, 0]]}})
    assert "--like keeps them" in str(through_cir(scene).report)


def test_joints_that_flatten_each_other_do_no_harm(through_cir):
    scene = limb(influences=2)
    scene.nodes = [replace(node, scale=(0, 1, 0)) for node in scene.nodes]
    assert np.isfinite(through_cir(scene).pose(0, 0.5)).all()


def test_a_smoothly_weighted_figure_is_three_times_closer_than_with_its_heaviest_joints(corpus, through_cir):
    scene = oldbones.load(corpus / "gltf" / "khronos" / "RiggedFigure.glb")
    fractions = np.random.default_rng(0).uniform(size=20)
    assert (
        3 * gaps(scene, through_cir(scene), fractions).mean()
        < gaps(scene, keeping_heaviest(scene, 2), fractions).mean()
    )
