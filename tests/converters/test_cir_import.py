"""Whatever the engine would play must convert, and whatever it could not must be refused by field and offset."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import oldbones

from support.cir_bytes import STILL, ani, arm, arm_clip, cir, face, tm, vertex
from support.outside import compare_poses, corpus_files, validator_findings
from support.random_rigs import Glb, worst_error

H = 0.5**0.5
CORNERS = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
TRIANGLE = face(map(vertex, CORNERS), [(0, 1, 2)])
REST = ani({0: [(0, STILL, (0, 0, 0))]})


def load(model, clip=REST, **options):
    return oldbones.load(model, anim=[clip] if clip else [], **options)


def said(scene):
    return {diagnostic.code for diagnostic in scene.report.diagnostics}


def sliding(*keys, duration=1000):
    """A triangle whose one joint has (ms, y) keys."""
    return load(cir([[]], [TRIANGLE]), ani({0: [(ms, STILL, (0, y, 0)) for ms, y in keys]}, duration))


@pytest.mark.parametrize("path", corpus_files("tlj/*/*.cir"))
def test_the_corpus(path, tmp_path):
    report = oldbones.convert(path, tmp_path / "a.glb")
    verdict = compare_poses(tmp_path / "a.glb", path.with_suffix(".expected.npz"))
    assert verdict["ok"], verdict
    assert validator_findings(tmp_path / "a.glb") == []
    assert ("corrective_joints" in report.figures) == (path.stem == "loose")


def test_a_vertex_lands_where_the_engine_puts_it_with_x_negated():
    blended = vertex((3, 0, 0), (1, 0, 1), (1, 0, 0), 0, 1, 0.25)
    clip = ani({1: [(0, (0, 0, H, H), (2, 0, 0))], 0: [(0, (0, H, 0, H), (0, 10, 0))]})
    scene = load(cir([[1], []], [face([blended], [(0, 0, 0)])]), clip)
    assert_allclose(scene.pose(0), [(-0.75, 10.75, -2.25)], atol=1e-5)
    assert_allclose(scene.pose_normals(0), [(0, 0.94868, -0.31623)], atol=1e-5)


def test_an_ordinary_model_is_exact_and_draws_no_warning(tmp_path):
    scene = load(arm(), arm_clip(), strict=True)
    oldbones.save(scene, tmp_path / "a.glb", strict=True)
    assert worst_error(scene, tmp_path / "a.glb") < 1e-6
    assert scene.triangles.tolist() == [[0, 2, 1]]
    assert_allclose(Glb(tmp_path / "a.glb").pose()[0], [(-1, 0, 0), (-2, 0, 0), (-1, 1, 0)], atol=1e-5)


def test_triangles_follow_their_normals():
    scene = load(cir([[]], [face(map(vertex, CORNERS), [(0, 2, 1), (0, 2, 1), (0, 1, 2)])]))
    assert scene.triangles.tolist() == [[0, 2, 1], [0, 2, 1], [0, 1, 2]]
    assert said(scene) == {"WINDING_REVERSED"}


@pytest.mark.parametrize("normal", [(0, 0, 0), (np.nan, 0, 0)])
def test_missing_normals_come_from_the_triangles(normal):
    vertices = [vertex(corner, normal=normal) for corner in [*CORNERS, (9, 9, 9)]]
    scene = load(cir([[]], [face(vertices, [(0, 1, 2)])]), ani({0: [(0, (0, H, 0, H), (0, 0, 0))]}))
    assert_allclose(scene.pose_normals(), [(-1, 0, 0)] * 3 + [(0, 1, 0)], atol=1e-6)
    assert said(scene) == {"NORMALS_REBUILT"}


def test_one_joint_named_twice_blends_its_positions_with_any_weight():
    scene = load(cir([[]], [face([vertex((0, 2, 0), (0, 6, 0), w=w) for w in (0.25, 1.5, 0)], [(0, 1, 2)])]))
    assert scene.pose()[:, 1].tolist() == [5, 0, 6]
    assert said(scene) == set()


def test_wild_weights_are_clamped_and_reported():
    vertices = [vertex((0, 2, 0), (0, 6, 0), j2=1, w=w) for w in (1.5, -0.25, 0.5)]
    scene = load(cir([[1], []], [face(vertices, [(0, 1, 2)])]), arm_clip(0))
    assert scene.pose()[:, 1].tolist() == [2, 6, 4]
    assert [(d.code, d.count) for d in scene.report.diagnostics] == [("WEIGHTS_CLAMPED", 2)]


def test_empty_faces_and_models_convert(tmp_path):
    assert len(load(cir([[]], [face([], [], material=9), TRIANGLE, TRIANGLE])).triangles) == 2
    oldbones.save(load(cir([[]], [face([], [])])), tmp_path / "a.glb")
    assert validator_findings(tmp_path / "a.glb") == []


def test_the_tables_may_be_missing_but_spare_bytes_are_pointed_out():
    assert said(load(cir([[]], [TRIANGLE])[:-8])) == set()
    assert said(load(cir([[]], [TRIANGLE])[:-8] + TRIANGLE[::-1])) == {"BYTES_UNREAD"}


def test_a_joint_that_does_not_hang_from_joint_0_is_never_posed():
    stray = face([vertex(corner, j1=1) for corner in CORNERS], [(0, 1, 2)])
    scene = load(cir([[], []], [stray]), arm_clip())
    assert_allclose(scene.pose(0, 1) * (-1, 1, 1), CORNERS)
    assert said(scene) == {"JOINT_UNREACHABLE"}


@pytest.mark.parametrize(
    ("keys", "heights", "codes"),
    [
        ([(0, 0), (500, 1), (500, 5), (1000, 6)], [0, 0.5, 1, 5.5, 6], set()),
        ([(700, 3)], [3] * 5, set()),
        ([(250, 1), (500, 2)], [1, 1, 2, 2, 2], set()),
        ([(0, 0), (2000, 8)], [0, 1, 2, 3, 4], {"KEYS_PAST_END"}),
        ([(0, 0), (500, 2), (400, 2), (1000, 4)], [0, 1, 2, 3, 4], {"KEYS_OUT_OF_ORDER"}),
        ([], [0] * 5, {"EMPTY_TRACK"}),
    ],
)
def test_key_times(tmp_path, keys, heights, codes):
    scene = sliding(*keys)
    oldbones.save(scene, tmp_path / "a.glb")
    glb = Glb(tmp_path / "a.glb")
    assert_allclose([glb.pose("model", t)[0][0, 1] for t in (0, 0.25, 0.5, 0.75, 1)], heights, atol=1e-5)
    assert max(times[-1] for _, _, times, *_ in glb.curves("model")) == 1
    assert said(scene) == codes
    assert validator_findings(tmp_path / "a.glb") == []


def test_a_clip_without_duration_stays_at_its_start():
    assert sliding((0, 1), (100, 5), duration=0).pose(0, 0.1)[0, 1] == 1


@pytest.mark.parametrize(("rotation", "x"), [((0, 0, 1.01, 0), 1), ((0, 0, 0, 0), -1)])
def test_rotations_are_normalised(rotation, x):
    scene = load(cir([[]], [TRIANGLE]), ani({0: [(0, rotation, (0, 0, 0))]}))
    assert_allclose(scene.pose(0)[1], (x, 0, 0), atol=1e-6)
    assert said(scene) == {"ROTATIONS_NORMALISED"}


def test_surplus_tracks_are_ignored_and_missing_ones_refused():
    assert said(load(arm(), arm_clip(extra=1))) == {"SURPLUS_TRACKS"}
    with pytest.raises(oldbones.InputError, match="TRACK_MISSING"):
        load(arm(), REST)


def test_without_a_clip_the_blended_vertices_assemble_the_model(tmp_path):
    scene = load(arm(), None)
    assert_allclose(scene.pose(), [(-1, 0, 0), (-2, 0, 0), (-1, 1, 0)], atol=1e-5)
    assert said(scene) == {"NO_CLIPS"}
    assert said(load(arm(blended=False), None)) >= {"NO_CLIPS", "PARTS_UNPLACED"}
    oldbones.save(scene, tmp_path / "a.glb")
    assert validator_findings(tmp_path / "a.glb") == []


def test_a_texture_replaces_the_colour_and_a_missing_one_does_not():
    model = cir([[]], [TRIANGLE], "Puppær.BMP".encode("cp1252"))
    found = load(model, textures=tm("puppær.bmp".encode("cp1252"), index=1))
    assert (found.materials[0].colour, found.materials[0].texture.wrap_s) == ((1, 1, 1, 1), "mirror")
    assert (found.images[0].name, found.images[0].rgba().tolist()) == (
        "puppær.bmp",
        [[[10, 20, 30, 255], [0, 0, 0, 255]]],
    )
    assert said(found) == {"PALETTE_TOO_SHORT"}
    missing = load(model)
    assert_allclose(missing.materials[0].colour, (1, 0.21404, 0, 1), atol=1e-5)
    assert said(missing) == {"TEXTURE_MISSING"}


def spoilt(**changes):
    return cir([[]], [face([vertex((0, 0, 0)), vertex(**{"p1": (0, 0, 0)} | changes)], [(0, 1, 1)])])


@pytest.mark.parametrize(
    ("model", "start"),
    [
        (spoilt(j2=41), "JOINT_OUT_OF_RANGE at /groups/0/faces/0/vertices/1/j2 (byte 0xcc)"),
        (spoilt(p1=(0, np.nan, 0)), "NOT_FINITE at /groups/0/faces/0/vertices/1/p1 (byte 0x9c)"),
        (spoilt(p2=(0, 1e30, 0)), "LIMIT_EXCEEDED at /groups/0/faces/0/vertices/1/p2 (byte 0xa8)"),
        (cir([[]], [face([], [(0, 0, 0)])]), "INDEX_OUT_OF_RANGE at /groups/0/faces/0/triangles/0 (byte 0x68)"),
        (
            cir([[]], [face(map(vertex, CORNERS), [(0, 1, 2)], 1)]),
            "INDEX_OUT_OF_RANGE at /groups/0/faces/0/material_index",
        ),
        (cir([[]], [], colour=(0, np.inf, 0)), "NOT_FINITE at /materials/0/green (byte 0x28)"),
        (cir([[1], [0]], []), "CYCLE at /joints/1/children/0 (byte 0x54)"),
        (cir([[], [], [1, 2]], []), "CYCLE at /joints/2/children/1"),
        (cir([[1, 2], [2], []], []), "CYCLE at /joints/0/children/1"),
        (cir([[7]], []), "JOINT_OUT_OF_RANGE at /joints/0/children/0 (byte 0x44)"),
        (cir([], []), "BAD_VALUE at /joints"),
        (spoilt()[:150], "TRUNCATED at /groups/0/faces/0"),
    ],
    ids=lambda value: value.split()[0] if isinstance(value, str) else "",
)
def test_a_bad_model_gives_one_message_and_no_file(cli, tmp_path, model, start):
    (tmp_path / "bad.cir").write_bytes(model)
    done = cli("convert", tmp_path / "bad.cir", "-o", tmp_path / "bad.glb")
    assert (done.status, done.out, done.err.count("\n")) == (1, "", 1)
    assert done.err.startswith(f"{tmp_path / 'bad.cir'}: error {start}")
    assert [path.name for path in tmp_path.iterdir()] == ["bad.cir"]


@pytest.mark.parametrize(
    ("clip", "start"),
    [
        (
            ani({0: [(0, STILL, (0, 0, 0)), (1, STILL, (np.inf, 0, 0))]}),
            "NOT_FINITE at /tracks/0/keys/1/position .byte 0x50",
        ),
        (ani({0: [(0, STILL, (0, 0, 0))]}, 2**32 - 1), "LIMIT_EXCEEDED at /duration_ms .byte 0x8"),
    ],
    ids=["key", "duration"],
)
def test_a_bad_clip_is_refused(clip, start):
    with pytest.raises(oldbones.InputError, match=start):
        load(cir([[]], [TRIANGLE]), clip)


def test_a_chain_of_ten_thousand_joints(tmp_path):
    count = 10_000
    tip = face([vertex(corner, j1=count - 1) for corner in CORNERS], [(0, 1, 2)])
    model = cir([[joint + 1] for joint in range(count - 1)] + [[]], [tip])
    scene = load(model, ani({joint: [(0, STILL, (0, 1, 0))] for joint in range(count)}))
    assert scene.pose(0)[0].tolist() == [0, count, 0]
    oldbones.save(scene, tmp_path / "a.glb")
    assert len(Glb(tmp_path / "a.glb").json["skins"][0]["joints"]) == count
