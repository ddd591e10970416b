"""To NIFF and back, with every file held to the independent checker and to `check` on the way."""

from types import SimpleNamespace

import numpy as np
from scipy.spatial import cKDTree

import oldbones
from oldbones.scene.posing import diagonal

from support.niff_walker import walk


def trip(scene, folder, **options):
    report = oldbones.save(scene, folder / "out.niff", force=True, **options)
    files = [walk(path.read_bytes()) for path in report.outputs]
    for path in report.outputs:
        found = oldbones.check(path)
        assert not found.errors and not found.warnings, str(found)
    codes = {diagnostic.code for diagnostic in report.diagnostics}
    return SimpleNamespace(
        report=report, codes=codes, file=files[0], files=files, scene=oldbones.load(report.outputs[0])
    )


def gaps(source, result, seconds, clip=0):
    """Return how far each vertex of a result is from the nearest of its source, and the reverse, in diagonals."""
    found = []
    for moment in seconds:
        a = source.pose(clip if source.clips else None, moment)[source.triangles.ravel()]
        b = result.pose(0 if result.clips else None, moment)
        found += [cKDTree(a).query(b)[0], cKDTree(b).query(a)[0]]
    return np.concatenate(found) / diagonal(source.pose())
