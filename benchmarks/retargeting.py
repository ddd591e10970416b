"""Weights for an unrigged mesh: oldbones against Blender's Data Transfer and automatic weights.

    OLDBONES_CORPUS=... OLDBONES_BLENDER_PYTHON=... python benchmarks/retargeting.py

Each character is subdivided and stripped of its skin, as it is and twice inflated to stand for clothes. Figures
are the mean distance from the original's surface over its clips, as a share of the diagonal. oldbones is measured on
the file that it writes, which for a CIR has two joints a vertex. Blender keeps as many as it likes.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import oldbones
from oldbones.scene.posing import joint_to_world

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from support.stripped import Stripped  # noqa: E402

INFLATIONS = {"bare": 0.0, "inflated": 0.01, "thick": 0.02}


def characters():
    corpus = os.environ.get("OLDBONES_CORPUS")
    return [ROOT / "examples" / "dusty.cir", *(sorted(Path(corpus).glob("tlj/*/*.cir")) if corpus else [])]


def our_error(case, path, folder):
    oldbones.save(case.scene, folder / "bare.glb", force=True)
    oldbones.convert(folder / "bare.glb", folder / "out.cir", like=path, retarget=True, force=True)
    result = oldbones.load(folder / "out.cir", anim=sorted(path.parent.glob("*.ani")))
    return case.mean_error(result.pose)


def blender_errors(case, glb, found):
    """Play Blender's weights on the skeleton of the GLB that it was given. A vertex without any stays where it is."""
    exported, points = oldbones.load(glb), case.scene.pose()
    names = [node.name for node in exported.nodes]
    joints = [names.index(name) for name in found["names"]]
    rest_to_joint = np.linalg.inv(joint_to_world(exported)[joints])

    def error(weights):
        weights = weights / np.maximum(weights.sum(1, keepdims=True), 1e-12)

        def pose_at(clip, seconds):
            moves = joint_to_world(exported, exported.clip(clip), seconds)[joints] @ rest_to_joint - np.eye(4)
            blended = (weights @ moves.reshape(-1, 16)).reshape(-1, 4, 4)
            return points + np.einsum("vij,vj->vi", blended[:, :3, :3], points) + blended[:, :3, 3]

        return case.mean_error(pose_at)

    return error(found["data_transfer"]), error(found["automatic"])


def main(folder):
    cases = {}
    for path in characters():
        original = oldbones.load(path)
        oldbones.save(original, folder / f"{path.stem}.glb")
        for kind, inflation in INFLATIONS.items():
            cases[path, kind] = case = Stripped.of(original, inflation=inflation)
            np.savez(folder / f"{path.stem}.{kind}.npz", points=case.scene.pose(), triangles=case.scene.triangles)
    if blender := os.environ.get("OLDBONES_BLENDER_PYTHON"):
        script = Path(__file__).with_name("retargeting_blender.py")
        subprocess.run([blender, script, *folder.glob("*.glb")], check=True, stdout=subprocess.DEVNULL)

    print("| Character | Mesh | Vertices | oldbones | Data Transfer | Automatic weights |\n|---|---|---|---|---|---|")
    for (path, kind), case in cases.items():
        cells = [f"{our_error(case, path, folder):.2e}", "not run", "not run"]
        if blender:
            with np.load(folder / f"{path.stem}.{kind}.weights.npz") as found:
                cells[1:] = (f"{error:.2e}" for error in blender_errors(case, folder / f"{path.stem}.glb", found))
        print(f"| {path.stem} | {kind} | {len(case.scene.pose()):,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
