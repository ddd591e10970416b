import io
import json
import os
import shlex
import sys

import pytest

import oldbones

from support import installs as make


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    files = {"Hero.CIR": make.body(), "hero.tm": make.skins({"skin.bmp": (1, 2, 3)})}
    for name, content in (files | {"hero_idle.ani": make.motion(), "hero_walk.ani": make.motion()}).items():
        (tmp_path / name).write_bytes(content)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    "words",
    [
        "Hero.CIR --anim hero_walk.ani -o a.glb",
        "--anim hero_walk.ani Hero.CIR -o a.glb",
        "-o a.glb --anim hero_walk.ani Hero.CIR --textures hero.tm",
        "-o a.glb --anim hero_walk.ani --textures hero.tm Hero.CIR",
        "--anim *WALK.ani h*.cir -o a.glb",
    ],
)
def test_the_input_may_follow_a_list_of_companions(cli, words):
    assert cli("convert", *words.split()).status == 0
    assert [clip.name for clip in oldbones.load("a.glb").clips] == ["hero_walk"]


def test_both_of_two_inputs_may_follow_a_list(cli):
    oldbones.convert("Hero.CIR", "a.glb")
    result = json.loads(cli("compare", "--json", "--anim", "hero_walk.ani", "Hero.CIR", "a.glb").out)
    assert (result["a"], result["b"]) == ("Hero.CIR", "a.glb")


def test_a_wildcard_may_stand_for_a_single_input(cli):
    assert json.loads(cli("dump", "*.cir").out)["format"] == "cir"
    done = cli("dump", "*.ani")
    assert done.status == 2 and "*.ani matches 2 files" in done.err


@pytest.mark.parametrize(
    ("words", "problem"),
    [
        ("convert", "INPUT is missing"),
        ("convert ''", "empty"),
        ("convert --anim hero_idle.ani hero_walk.ani", "INPUT is missing"),
        ("convert Hero.CIR --bogus", "--bogus"),
        ("render Hero.CIR", "--output"),
        ("conver Hero.CIR", "'conver'"),
    ],
)
def test_bad_usage_is_one_line_and_also_data(cli, words, problem):
    done = cli(*shlex.split(words), "--json")
    (line,) = done.err.splitlines()
    assert done.status == 2 and problem in line and "--help" in line
    assert [each["code"] for each in json.loads(done.out)["diagnostics"]] == ["BAD_USAGE"]


@pytest.mark.parametrize(
    ("words", "option"),
    [
        ("convert a.glb -o b.gltf --anim hero_walk.ani", "--anim"),
        ("convert Hero.CIR -o b.glb --lod 1", "--lod"),
        ("convert Hero.CIR -o b.glb --time 1", "--time"),
        ("convert Hero.CIR a.glb -o out --skin cluster", "--skin"),
        ("convert Hero.CIR a.glb -o out --switch 0", "--switch"),
        ("render a.glb -o b.png --size 16 --textures hero.tm", "--textures"),
    ],
)
def test_an_option_without_effect_is_pointed_out_once(cli, words, option):
    oldbones.convert("Hero.CIR", "a.glb")
    done = cli(*words.split())
    assert (done.status, done.err.count("OPTION_UNUSED"), f"{option} had no effect" in done.err) == (0, 1, True)


@pytest.mark.parametrize(
    "words",
    [
        "Hero.CIR -o b.NIF --skin cluster",
        "Hero.CIR a.glb -o out --anim hero_walk.ani",
        "a.glb -o out/b.cir --like Hero.CIR --anim hero_idle.ani",
    ],
)
def test_an_option_that_something_uses_is_not(cli, words):
    oldbones.convert("Hero.CIR", "a.glb")
    done = cli("convert", *words.split())
    assert done.status == 0 and "OPTION_UNUSED" not in done.err


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a file's name is always Unicode")
@pytest.mark.parametrize("to", ["glb", "gltf", "obj", "niff", "cir"])
def test_a_name_that_is_not_utf8_converts(folder, to):
    for path in list(folder.iterdir()):
        path.rename(os.fsdecode(b"\xe9" + path.name.encode()))
    assert oldbones.convert(os.fsdecode(b"\xe9Hero.CIR"), "one", to=to).outputs[0].name == f"_Hero.{to}"
    assert oldbones.convert_all(os.fsdecode(b"\xe9Hero.CIR"), "all", to=to).converted == 1


def test_the_library_refuses_what_is_no_input_with_its_own_errors():
    closed = io.BytesIO()
    closed.close()
    for given in (io.StringIO("text"), closed, None, "a\0.cir"):
        with pytest.raises(oldbones.Error):
            oldbones.load(given)
    with pytest.raises(oldbones.UsageError, match="wrong type"):
        oldbones.load("Hero.CIR", scale="2")
