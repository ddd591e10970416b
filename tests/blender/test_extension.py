"""The built zip, installed into Blender."""

import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import numpy as np
from packaging.tags import cpython_tags, mac_platforms
from packaging.utils import parse_wheel_filename

import oldbones

from support.outside import ROOT, blender_python, run_blender

SYSTEMS = {
    "windows-x64": ["win_amd64"],
    "macos-arm64": list(mac_platforms((11, 0), "arm64")),
    "macos-x64": list(mac_platforms((11, 0), "x86_64")),
    "linux-x64": [f"manylinux_2_{minor}_x86_64" for minor in range(17, 29)],
}


def assert_wheels_cover_every_blender(archive):
    manifest = tomllib.loads(archive.read("blender_manifest.toml").decode())
    assert {wheel.removeprefix("./") for wheel in manifest["wheels"]} <= set(archive.namelist())
    assert manifest["platforms"] == list(SYSTEMS)
    wheels = [parse_wheel_filename(Path(wheel).name) for wheel in manifest["wheels"]]
    for python in ((3, 11), (3, 13)):
        for platforms in SYSTEMS.values():
            usable = set(cpython_tags(python, [f"cp3{python[1]}"], platforms))
            found = {name for name, _, _, tags in wheels if tags & usable or {t.platform for t in tags} == {"any"}}
            assert found == {"oldbones", "msgspec", "pillow"}, (python, platforms)


def moved_vertices(before, after):
    """Count the places, in the middle of the first clip, where `after` has a vertex and `before` has none."""
    old, new = (scene.pose(0, scene.clips[0].duration / 2) for scene in (before, after))
    gaps = np.linalg.norm(new[:, None] - old, axis=-1).min(1) / np.linalg.norm(np.ptp(old, axis=0))
    return len(np.unique(new[gaps > 1e-4].round(2), axis=0))


def test_import_edit_and_export(corpus, tmp_path):
    blender_python()
    built = subprocess.run([sys.executable, ROOT / "blender/build.py", tmp_path], capture_output=True, text=True)
    assert built.returncode == 0, built.stderr
    (archive,) = tmp_path.glob("*.zip")
    with zipfile.ZipFile(archive) as opened:
        assert_wheels_cover_every_blender(opened)

    shutil.copytree(ROOT / "examples", tmp_path / "in")
    game = shutil.copytree(corpus / "tlj/game", tmp_path / "game", copy_function=shutil.copyfile)
    for folder in (game, *filter(Path.is_dir, game.rglob("*"))):
        folder.chmod(0o755)
    (tmp_path / "bare").mkdir()
    shutil.copy(ROOT / "examples/dusty.cir", tmp_path / "bare")
    said = run_blender(Path(__file__).with_name("use_extension.py"), archive, tmp_path, game, "Cat")
    assert "error OUTPUT_IS_INPUT" in said
    assert any(line.startswith("Warning: ") and "NO_CLIPS" in line for line in said.splitlines())

    original, clips = oldbones.load(tmp_path / "in/dusty.cir"), sorted((tmp_path / "in").glob("*.ani"))
    assert not list(tmp_path.glob("same/*.ani"))
    assert oldbones.compare(original, oldbones.load(tmp_path / "same/dusty.cir", anim=clips), tolerance=1e-4).ok
    assert moved_vertices(original, oldbones.load(tmp_path / "edited/dusty.cir", anim=clips)) == 1
    niffs = (oldbones.load(tmp_path / folder / "dusty_cluster.niff") for folder in ("in", "same"))
    assert oldbones.compare(*niffs).max_error < 1e-2  # Blender resamples the clip to 24 frames a second

    cat, like = oldbones.open_game(game).load("Cat"), oldbones.open_game(game).like("Cat")
    assert moved_vertices(cat, oldbones.load(tmp_path / "same/character.cir", anim=like["anim"])) == 0
    shutil.copytree(game / "mods/taller", game, dirs_exist_ok=True)
    assert moved_vertices(cat, oldbones.open_game(game).load("Cat")) == 1
