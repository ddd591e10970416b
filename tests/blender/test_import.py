"""Blender imports every converted corpus file, and plays the expected poses."""

from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

import oldbones

from support.outside import run_blender


def farthest(points, others):
    return KDTree(others.reshape(-1, 3)).query(points.reshape(-1, 3))[0].max()


def test_blender_plays_the_expected_poses(corpus, tmp_path):
    sources = [path for pattern in ("tlj/*/*.cir", "niff/*/*.nif*") for path in sorted(corpus.glob(pattern))]
    jobs = []
    for source in sources:
        if (expected := source.with_suffix(".expected.npz")).exists():
            oldbones.convert(source, tmp_path / f"{source.name}.glb")
            jobs.append((tmp_path / f"{source.name}.glb", expected, tmp_path / f"{source.name}.npz"))
    run_blender(Path(__file__).with_name("play.py"), *(path for job in jobs for path in job))

    too_far = {}
    for model, expected, played in jobs:
        wanted, found = np.load(expected), np.load(played)["triangles"]
        size = np.linalg.norm(np.ptp(wanted["triangles"][0].reshape(-1, 3), axis=0))
        error = max(max(farthest(a, b), farthest(b, a)) for a, b in zip(wanted["triangles"], found, strict=True)) / size
        print(f"{model.stem}: {error:.1e}")
        if error > max(2 * float(wanted["tolerance"]), 2e-4):
            too_far[model.stem] = error
    assert jobs
    assert too_far == {}
