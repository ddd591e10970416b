"""No name, in a file or of a file, gets to command the terminal."""

import os

import pytest

from support import installs
from support.gltfs import Gltf, encoded
from support.niff_scenes import Maker

NAME = "a\x1b[2J\x07\r\x7fb"
COMMANDS = ["info", "info --json", "check", "convert -o out", "convert -o out --to cir --json", "render -o out.png"]


@pytest.fixture(params=["gltf", "niff", "game"])
def model(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if request.param == "game":
        clips = installs.hierarchy(NAME, installs.anim(NAME, "a.ani"), installs.anim("Lost", NAME))
        files = {f"{NAME}.cir": installs.body(texture=NAME, material=NAME), "a.ani": installs.motion()}
        hero = installs.template(0, NAME, installs.mesh(NAME, f"{NAME}.cir"), clips)
        installs.write_archive(tmp_path / "game", "global", [hero], files)
        return "game"
    if request.param == "niff":
        maker = Maker()
        maker.obj(NAME, shape=maker.shape(maker.mat(NAME)))
        maker.niff.scene.block.external_objs = [maker.external(NAME, NAME)]
        data = maker.source().data
    else:
        gltf = Gltf().paint(encoded((1, 2, 3))).animate("scale", [0], [[1, 1, 1]])
        for kind in ("nodes", "meshes", "materials", "images", "animations"):
            gltf[kind][0]["name"] = f"{NAME}\x9b\u202e"
        gltf["asset"]["generator"], gltf["extensionsUsed"] = NAME, [NAME]
        data = gltf.glb()
    path = tmp_path / f"{NAME if os.name == 'posix' else 'a'}.model"
    path.write_bytes(data)
    return path.name


def assert_harmless(result):
    assert result.out or result.err
    assert (result.out + result.err).replace("\n", "").isprintable()


@pytest.mark.parametrize("command", COMMANDS)
def test_names_are_escaped(cli, model, command):
    name, *options = command.split()
    assert_harmless(cli(name, model, *options))


@pytest.mark.parametrize("arguments", [[NAME], ["info", NAME], ["info", "a", f"-{NAME}"], ["view", "a", "--lod", NAME]])
def test_arguments_are_escaped(cli, arguments):
    assert_harmless(cli(*arguments))


def test_a_dump_on_the_terminal_is_escaped(cli, tmp_path):
    (path := tmp_path / "a.cir").write_bytes(installs.body(material=NAME.encode() + b"\x9b"))
    assert_harmless(cli("dump", path, "--encoding", "latin-1"))
