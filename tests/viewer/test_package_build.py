"""The wheel carries three.js, and builds without npm too. Both are built from the sdist, as an installer would."""

import os
import shutil
import subprocess
import sys
import tarfile
import zipfile

import pytest

from support.outside import ROOT

BUNDLE = "oldbones/viewer/static/three.js"


def build(target, folder, output, **environment):
    pytest.importorskip("hatchling")
    command = [sys.executable, "-m", "hatchling", "build", "-t", target, "-d", output]
    done = subprocess.run(command, cwd=folder, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return next(output.iterdir()), done.stdout + done.stderr


@pytest.fixture
def source(tmp_path):
    with tarfile.open(build("sdist", ROOT, tmp_path / "sdist")[0]) as archive:
        archive.extractall(tmp_path, **({"filter": "data"} if hasattr(tarfile, "data_filter") else {}))
    return next(tmp_path.glob("oldbones-*"))


@pytest.mark.skipif(not shutil.which("npm"), reason="npm is not installed")
def test_the_wheel_carries_three_with_its_licence_and_the_tree_stays_clean(source, tmp_path):
    before = set(source.rglob("*"))
    with zipfile.ZipFile(build("wheel", source, tmp_path / "wheel", PYTHONDONTWRITEBYTECODE="1")[0]) as wheel:
        bundle = wheel.read(BUNDLE)
    assert bundle.startswith(b"/*! three.js ") and b"Permission is hereby granted" in bundle[:1000]
    assert b" as GLTFLoader" in bundle and len(bundle) < 800_000
    assert set(source.rglob("*")) - before == {source / "src" / BUNDLE}


def test_without_npm_the_build_succeeds_and_says_what_is_missing(source, tmp_path):
    path, said = build("wheel", source, tmp_path / "wheel", PATH=str(tmp_path))
    with zipfile.ZipFile(path) as wheel:
        assert BUNDLE not in wheel.namelist() and "oldbones/viewer/static/three-parts.js" in wheel.namelist()
    assert "CDN" in said
