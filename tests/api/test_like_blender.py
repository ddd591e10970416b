"""CIR to GLB to Blender to GLB to CIR, played with the original's ANI files. Blender starts once for all cases."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial import KDTree

import oldbones

from support import outside

CASES = [
    *((name, "nothing", 1) for name in ("fox", "knight", "robot", "twig", "loose")),
    ("fox", "nothing", 0.01),
    ("loose", "roll_and_move", 1),
    ("twig", "import_again", 1),
    ("twig", "unweight", 1),
]
SUBDIVIDED = [("robot", "subdivide", 1), ("twig", "subdivide", 1)]


@pytest.fixture(scope="module")
def round_trip(corpus, tmp_path_factory):
    """Return a function from a case to Blender's GLB, the original, the result, and the report of making it."""
    folders = {case: tmp_path_factory.mktemp(case[0]) for case in CASES + SUBDIVIDED}
    for (name, _, scale), folder in folders.items():
        oldbones.convert(corpus / "tlj" / name / f"{name}.cir", folder / "before.glb", scale=scale)
    jobs = [(str(folder / "before.glb"), str(folder / "after.glb"), case[1]) for case, folder in folders.items()]
    outside.run_blender(Path(outside.__file__).with_name("blender_round_trip.py"), json.dumps(jobs))

    def finish(case):
        name, folder = case[0], folders[case]
        original = corpus / "tlj" / name / f"{name}.cir"
        report = oldbones.convert(folder / "after.glb", folder / f"{name}.cir", like=original, force=True)
        result = oldbones.load(folder / f"{name}.cir", anim=sorted(original.parent.glob("*.ani")))
        return folder / "after.glb", original, result, report

    return finish


@pytest.mark.parametrize("case", CASES, ids=str)
def test_the_engines_poses_come_back(round_trip, case, tmp_path):
    _, original, result, report = round_trip(case)
    oldbones.save(result, tmp_path / "back.glb", max_error=1e-5)
    tolerance = 2e-3 if case[0] == "loose" else 1e-4
    verdict = outside.compare_poses(
        tmp_path / "back.glb", original.with_suffix(".expected.npz"), "--tolerance", tolerance
    )
    assert verdict["ok"], verdict
    old, new = oldbones.read(original), oldbones.read(report.outputs[0])
    assert (new.version, new.joints) == (old.version, old.joints)
    assert [(m.name, m.texture_name) for m in new.materials] == [(m.name, m.texture_name) for m in old.materials]
    assert "start-up cube" in str(report)


@pytest.mark.parametrize(("edit", "said"), [("import_again", "'skin.001'"), ("unweight", "'neutral_bone'")])
def test_what_blender_added_is_named(round_trip, edit, said):
    assert said in str(round_trip(("twig", edit, 1))[3])


@pytest.mark.parametrize("case", SUBDIVIDED, ids=str)
def test_a_subdivided_mesh_passes_through_every_old_vertex(round_trip, case):
    _, original, result, _ = round_trip(case)
    truth = oldbones.load(original)
    assert len(result.triangles) > 3 * len(truth.triangles)
    for clip in truth.clips:
        old, new = (scene.pose(clip.name, 0.4 * clip.duration) for scene in (truth, result))
        assert KDTree(new).query(old)[0].max() < 1e-4 * np.linalg.norm(np.ptp(old, axis=0))
