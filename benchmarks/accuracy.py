"""Print how much lower the mean vertex error is after refitting than after keeping the heaviest joints.

    OLDBONES_CORPUS=path/to/corpus python benchmarks/accuracy.py [MODEL...]

Errors are shares of the diagonal, against the source, at random times that the fit has not seen. For CIR, both
methods get the same rigid skeleton and millisecond keys. "Held out" is the median gain on a clip left out of the fit.
"In glTF" is the gain over keeping the heaviest in the source itself, with its animated scale and exact key times.
"""

import os
import statistics
import sys
from pathlib import Path

import numpy as np
from msgspec.structs import replace

import oldbones
from oldbones.converters.tlj.exporter import MOST_JOINTS
from oldbones.diagnostics import Report
from oldbones.rigging.refit import limit_influences
from oldbones.rigging.rigid import on_rigid_skeleton
from oldbones.scene import Influences, Scene
from oldbones.scene.posing import diagonal, joint_to_world, skin

CHARACTERS = ("characters/**/*.glb", "khronos/Fox.glb", "khronos/RiggedFigure.glb", "khronos/RiggedSimple.glb")
MOMENTS = 16
MOST_HELD_OUT = 12


def keeping_heaviest(scene: Scene, count: int) -> Scene:
    def cut(part: Influences) -> Influences:
        part = part.heaviest_first()
        weights = part.weights[:, :count] / part.weights[:, :count].sum(1, keepdims=True)
        return Influences(part.joints[:, :count], weights, part.positions[:, :count], part.normals[:, :count])

    return replace(scene, meshes=[replace(mesh, influences=cut(mesh.influences), morphs=[]) for mesh in scene.meshes])


def mean_error(truth: Scene, result: Scene, clip: int) -> float:
    seconds = np.random.default_rng(clip).uniform(0, truth.clips[clip].duration, MOMENTS)

    def posed(scene: Scene) -> np.ndarray:
        to_world = joint_to_world(scene, scene.clips[clip], seconds)
        return np.concatenate([skin(mesh.influences, to_world) for mesh in scene.meshes], 1)

    return float(np.linalg.norm(posed(truth) - posed(result), axis=-1).mean()) / diagonal(truth.pose(0))


def gains(truth: Scene, start: Scene, count: int) -> tuple[float, float, float | None]:
    """Return the error of keeping the heaviest, that of refitting, and the gain on the median clip held out."""
    clips, fitted, cut = range(len(truth.clips)), limit_influences(start, count), keeping_heaviest(start, count)
    plain = [mean_error(truth, cut, clip) for clip in clips]
    held_out = []
    for clip in clips[:: 1 + len(clips) // MOST_HELD_OUT] if len(clips) > 1 else ():
        blind = limit_influences(replace(start, clips=start.clips[:clip] + start.clips[clip + 1 :]), count)
        held_out.append(plain[clip] / mean_error(truth, replace(blind, clips=start.clips), clip))
    refitted = statistics.fmean(mean_error(truth, fitted, clip) for clip in clips)
    return statistics.fmean(plain), refitted, statistics.median(held_out) if held_out else None


def print_table(title: str, scenes: dict[str, Scene], count: int) -> None:
    print(f"\n{title:28}{'heaviest':>10}{'refitted':>10}{'gain':>8}{'held out':>10}{'in glTF':>10}")
    ratios = []
    for name, scene in scenes.items():
        if scene.clips and any(mesh.influences.heaviest_first().joints.shape[1] > count for mesh in scene.meshes):
            start = on_rigid_skeleton(scene, MOST_JOINTS, Report()) if count == 2 else scene
            plain, refitted, held_out = gains(scene, start, count)
            ratios.append(plain / refitted)
            unseen = "-" if held_out is None else f"{held_out:.2f}x"
            cut = keeping_heaviest(scene, count)
            in_gltf = statistics.fmean(mean_error(scene, cut, clip) for clip in range(len(scene.clips))) / refitted
            print(f"{name:28}{plain:10.1e}{refitted:10.1e}{ratios[-1]:7.2f}x{unseen:>10}{in_gltf:9.2f}x")
    if ratios:
        print(f"{'geometric mean':48}{statistics.geometric_mean(ratios):7.2f}x")


def main() -> None:
    paths = [Path(argument) for argument in sys.argv[1:]]
    if not paths and (corpus := os.environ.get("OLDBONES_CORPUS")):
        paths = [path for pattern in CHARACTERS for path in sorted(Path(corpus, "gltf").glob(pattern))]
    if not paths:
        sys.exit("Give some models, or set OLDBONES_CORPUS to the reference corpus.")
    scenes = {path.stem: oldbones.load(path) for path in paths}
    print_table("CIR: two joints", scenes, 2)
    print_table("NIFF clusters: one joint", scenes, 1)


if __name__ == "__main__":
    main()
