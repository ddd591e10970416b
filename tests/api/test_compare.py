import json

import numpy as np
import pytest

import oldbones
from oldbones.rigging.distance import Probes
from oldbones.rigging.surface import Surface

from support.gltfs import Gltf

SQUARE = np.array([[0, 0, 0], [3, 0, 0], [3, 4, 0], [0, 0, 0], [3, 4, 0], [0, 4, 0]], float)  # its diagonal is 5


def moving(rises, name="model"):
    """A square with a clip for each name, which lifts it by the height given."""
    gltf = Gltf(SQUARE)
    for number, (clip, rise) in enumerate(rises.items()):
        gltf.animate("translation", [0, 1], [[0, 0, 0], [0, 0, rise]], clip=number)["animations"][number]["name"] = clip
    scene = gltf.load()
    scene.name = name
    return scene


def pairs(result):
    return [(clip.a, clip.b) for clip in result.clips]


def test_one_surface_cut_another_way_has_no_distance():
    middle, corners = [1, 1, 0], SQUARE[[0, 1, 2, 5, 0]]
    result = oldbones.compare(Gltf(SQUARE).glb(), Gltf([middle, *corners], mode=6).glb())
    assert result.max_error < 1e-6
    assert pairs(result) == [(None, None)]


def test_the_mean_is_over_the_area_and_both_directions():
    """The far point of the missing half is 2.4 from the diagonal, and its mean distance a third of that."""
    for a, b in [(SQUARE, SQUARE[:3]), (SQUARE[:3], SQUARE)]:
        result = oldbones.compare(Gltf(a).glb(), Gltf(b).glb())
        assert (result.diagonal, result.max_error) == pytest.approx((5, 2.4 / 5))
        assert result.mean_error == pytest.approx(0.8 / 4 / 5, rel=0.02)


def test_a_hole_between_shared_vertices_is_seen():
    a, b, c, d = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]])
    open_box = [a, b, c, a, b, d, a, c, d]
    assert oldbones.compare(Gltf(open_box).glb(), Gltf([*open_box, b, c, d]).glb()).max_error > 0.2


def test_remembered_neighbours_do_not_change_the_largest_distance():
    random = np.random.default_rng(3)
    triangles = np.arange(9000).reshape(-1, 3)
    points = random.normal(size=(3000, 1, 3)) + 0.01 * random.normal(size=(3000, 3, 3))
    points = points.reshape(-1, 3)
    probes = Probes(points, triangles, triangles[::-1], 0)
    for _ in range(3):
        other = points + 0.02 * random.normal(size=points.shape)
        everywhere = Surface(other, triangles).closest(points).distances.max()
        assert probes.gap(points, other).largest == pytest.approx(everywhere)


def test_each_clip_has_its_own_figures():
    result = oldbones.compare(moving({"hop": 1, "sit": 0, "run": 0}), moving({"fly": 0, "sit": 0, "hop": 2}), samples=3)
    hop, sit = result.clips
    assert (hop.max_error, hop.mean_error, hop.worst_seconds, hop.samples) == pytest.approx((0.2, 0.1, 1, 3))
    assert sit.max_error < 1e-6
    assert (result.only_in_a, result.only_in_b) == (["run"], ["fly"])
    assert [d.code for d in result.diagnostics] == ["CLIP_UNPAIRED"] * 2


@pytest.mark.parametrize(
    ("name", "renamed"),
    [("hero", ["hero_walk", "hero_fast_walk"]), ("x", ["Rig|Walk", "Rig|Fast Walk"]), ("x", ["WALK", "fast-walk"])],
)
def test_renamed_clips_are_paired(name, renamed):
    result = oldbones.compare(moving({"Walk": 1, "Fast_Walk": 2}), moving({renamed[1]: 2, renamed[0]: 1}, name))
    assert pairs(result) == [("Walk", renamed[0]), ("Fast_Walk", renamed[1])]


def test_a_lone_clip_finds_its_like():
    result = oldbones.compare(moving({"a": 1, "b": 2, "c": 3}), moving({"hero": 2}, "hero"))
    assert pairs(result) == [("b", "hero")]
    assert pairs(oldbones.compare(moving({"a": 1, "b": 2}), moving({"hero": 2}), clip="a")) == [("a", "hero")]


def test_bad_requests():
    square, empty = Gltf(SQUARE).glb(), Gltf(mode=0).glb()
    for options in ({"tolerance": float("nan")}, {"samples": 0}):
        with pytest.raises(oldbones.UsageError):
            oldbones.compare(square, square, **options)
    with pytest.raises(oldbones.InputError, match="no triangles"):
        oldbones.compare(square, empty)


def test_the_tolerance_sets_the_exit_status(cli, tmp_path):
    a, b = tmp_path / "a.glb", tmp_path / "b.glb"
    a.write_bytes(Gltf(SQUARE).glb())
    b.write_bytes(Gltf(2 * SQUARE).glb())
    assert [cli("compare", a, b, *more).status for more in ([], ["--tolerance", 0.6], ["--tolerance", 0.4])] == [
        0,
        0,
        1,
    ]
    assert "5.0e-01" in cli("compare", a, b).out
    assert json.loads(cli("compare", a, b, "--scale", 2, "--tolerance", 1e-6, "--json").out)["ok"] is True
