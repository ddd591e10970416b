"""Every reference NIFF, converted and put before the outside judges."""

import importlib.util

import numpy as np
import pytest

import oldbones

from support import outside

PATTERNS = ("niff/*/*.niff", "niff/*/*.nif")


@pytest.fixture(scope="module")
def converted(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("niff")
    paths = [path for pattern in PATTERNS for path in corpus.glob(pattern)]
    return {path: oldbones.convert(path, folder / f"{path.stem}.glb").outputs[0] for path in paths}


@pytest.fixture(scope="module")
def judge(corpus):
    """The pose judge as a module: starting it for each of the files would take most of the suite's time."""
    path = corpus.parent / "tools" / "compare_poses.py"
    if not path.is_file():
        pytest.skip("there is no tools/compare_poses.py beside the corpus")
    spec = importlib.util.spec_from_file_location("compare_poses", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.mark.parametrize("path", outside.corpus_files("niff/*/*.expected.npz"))
def test_poses_colours_and_normals_are_as_expected(path, converted, judge):
    (model,) = (glb for niff, glb in converted.items() if f"{niff.stem}.expected.npz" == path.name)
    expected = dict(np.load(path))
    verdict = judge.compare(judge.Gltf(model), expected, float(expected["tolerance"]))
    assert verdict["ok"], verdict
    assert verdict["triangles"][0] == verdict["triangles"][1]


def test_the_validator_finds_nothing(converted):
    assert not outside.validator_findings(*converted.values())


def test_converting_twice_gives_the_same_bytes(converted, tmp_path):
    for niff, glb in converted.items():
        assert oldbones.convert(niff, tmp_path / glb.name).outputs[0].read_bytes() == glb.read_bytes()
