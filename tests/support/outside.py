"""What the tests need from outside the project. Each function skips the test where its thing is missing."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def corpus():
    folder = os.environ.get("OLDBONES_CORPUS")
    if not folder or not Path(folder).is_dir():
        pytest.skip("OLDBONES_CORPUS does not name the reference corpus")
    return Path(folder).resolve()


def corpus_files(*patterns):
    """Parameters for a test of each matching corpus file, or one that skips."""
    folder = os.environ.get("OLDBONES_CORPUS")
    if not folder or not Path(folder).is_dir():
        return [pytest.param(None, marks=pytest.mark.skip(reason="OLDBONES_CORPUS does not name the reference corpus"))]
    paths = sorted(path for pattern in patterns for path in Path(folder).resolve().glob(pattern))
    assert paths, f"nothing in the corpus matches {patterns}"
    return [pytest.param(path, id=path.name) for path in paths]


def compare_poses(model, expected, *options):
    """Return the verdict of the corpus's own judge: `ok`, `max_error`, `mean_error` and more."""
    judge = corpus().parent / "tools" / "compare_poses.py"
    if not judge.is_file():
        pytest.skip("there is no tools/compare_poses.py beside the corpus")
    done = subprocess.run([sys.executable, judge, model, expected, *map(str, options)], capture_output=True, text=True)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


def validator_findings(*paths):
    """Return the errors and warnings of the Khronos validator."""
    if not shutil.which("node") or not (ROOT / "node_modules" / "gltf-validator").is_dir():
        pytest.skip("npm's gltf-validator is not installed: run `npm install`")
    script = Path(__file__).with_name("validate.mjs")
    done = subprocess.run(["node", script, *paths], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def blender_python():
    python = os.environ.get("OLDBONES_BLENDER_PYTHON")
    if not python or not Path(python).is_file():
        pytest.skip("OLDBONES_BLENDER_PYTHON does not name a Python with bpy: run `make judges`")
    return python


def run_blender(script, *arguments):
    """Run a script in the Python that has `bpy`, and return what it printed."""
    done = subprocess.run([blender_python(), script, *map(str, arguments)], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-4000:]
    return done.stdout


def chromium():
    return shutil.which("chromium") or pytest.skip("Chromium is not on the PATH")
