"""The map file, through the command line."""

import re

import numpy as np
import pytest

import oldbones

from support.mannequin import mannequin
from support.outside import ROOT
from support.stripped import Stripped

DUSTY = ROOT / "examples" / "dusty.cir"


@pytest.fixture
def run(cli, tmp_path):
    oldbones.save(mannequin("fingers"), tmp_path / "person.glb")

    def convert(output="out.cir", model="person.glb"):
        options = ("--like", DUSTY, "--retarget", "--map", tmp_path / "joints.txt")
        return cli("convert", tmp_path / model, "-o", tmp_path / output, *options)

    return convert


def test_a_saved_map_gives_the_same_file_even_from_notepad(run, tmp_path):
    first = run("a/out.cir")
    assert first.status == 0
    assert "LeftHand = hand_left" in first.out + first.err
    text = (tmp_path / "joints.txt").read_text("utf-8")
    assert re.search(r"^ *LeftHandThumb1 = -$", text, re.MULTILINE)
    (tmp_path / "joints.txt").write_bytes(text.upper().replace("\n", "\r\n").encode("utf-8-sig"))
    assert run("b/out.cir").status == 0
    assert (tmp_path / "a" / "out.cir").read_bytes() == (tmp_path / "b" / "out.cir").read_bytes()


def test_swapping_sides_turns_the_model_round(run, tmp_path):
    run("forwards.cir")
    text = (tmp_path / "joints.txt").read_text("utf-8")
    swapped = re.sub("_left|_right", lambda side: "_right" if side[0] == "_left" else "_left", text)
    (tmp_path / "joints.txt").write_text(swapped, "utf-8")
    assert run("backwards.cir").status == 0
    for name, sign in (("forwards", 1), ("backwards", -1)):
        points = oldbones.load(tmp_path / f"{name}.cir", anim=DUSTY.with_name("dusty_idle.ani")).pose(0)
        assert np.sign(points[points[:, 1] < 4, 2].mean()) == sign


def test_joints_without_a_line_go_with_their_parents(run, tmp_path):
    (tmp_path / "joints.txt").write_text("Head = head\n", "utf-8")
    assert run().status == 0
    result = oldbones.load(tmp_path / "out.cir", anim=DUSTY.with_name("dusty_idle.ani"))
    assert {result.nodes[joint].name for joint in result.meshes[0].influences.joints.ravel()} == {"hips", "head"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"Hips = hips\nLeftHnd = hand_left", "line 2: the model has no joint 'LeftHnd'; did you mean 'LeftHand'?"),
        (b"\n\nHips = pelvis", "line 3: the original has no joint 'pelvis'"),
        (b"Hips hips", "line 1: expected"),
        (b"Hips =", "line 1: expected"),
        (b"= hips", "line 1: expected"),
        (b"Hips = hips\nhips = chest", "line 2: 'hips' is on line 1 already"),
        (b"# nothing", "it maps no joint"),
        ("Hips = hips".encode("utf-16"), "save it as UTF-8"),
    ],
)
def test_mistakes_are_named(run, tmp_path, content, message):
    (tmp_path / "joints.txt").write_bytes(content)
    done = run()
    assert done.status == 1
    assert "joints.txt" in done.err and message in done.err
    assert not (tmp_path / "out.cir").exists()


def test_a_poor_match_leaves_only_a_map_which_then_overrules_it(run, tmp_path, corpus):
    fox = corpus / "gltf" / "khronos" / "Fox.glb"
    assert run(model=fox).status == 1
    assert sorted(path.name for path in tmp_path.iterdir()) == ["joints.txt", "person.glb"]
    again = run(model=fox)
    assert again.status == 0 and "DOUBTFUL_MATCH" in again.err


def test_a_bare_mesh_has_no_use_for_a_map(run, tmp_path):
    oldbones.save(Stripped.of(oldbones.load(DUSTY), rounds=0).scene, tmp_path / "bare.glb")
    (tmp_path / "joints.txt").write_text("Hips = hips", "utf-8")
    done = run(model="bare.glb")
    assert done.status == 0 and "MAP_UNUSED" in done.err
