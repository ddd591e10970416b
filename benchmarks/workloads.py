"""What the speed benchmark runs: every command, with the library call that does the same, on seeded inputs."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from characters import write_character
from install import write_install
from msgspec.structs import replace

import oldbones
from oldbones.scene import Binding, Influences, Node
from oldbones.scene.algebra import transform
from oldbones.scene.posing import joint_to_world

USUAL_VERTICES = 2880


class Work(NamedTuple):
    name: str
    command: list[str | Path]
    call: Callable[[], object] | None
    inputs: list[Path]
    target: str = ""


def conversion(name: str, source: Path, output: Path, inputs: list[Path], target: str = "", **options: object) -> Work:
    flags = [f"--{key}" if value is True else f"--{key}={value}" for key, value in options.items()]
    command = ["convert", source, "-o", output, *flags]
    return Work(name, command, lambda: oldbones.convert(source, output, **options), inputs, target)


def headlines(folder: Path, out: Path, seed: int, corpus: Path | None) -> list[Work]:
    """The cases that have a target. Without the corpus, a generated character of the same size is the typical one."""
    typical = (
        corpus / "tlj/typical/typical.cir" if corpus else write_character(folder / "typical", seed, USUAL_VERTICES)
    )
    large = write_character(folder / "large", seed, 500_000, joints=60)
    clusters = folder / "clusters.niff"
    oldbones.convert(write_character(folder / "dense", seed, 105_000, clips=1), clusters, skin="cluster")
    works = [
        conversion("typical CIR to GLB", typical, out / "a.glb", [typical.parent], "1.1 N, warm 0.09 N"),
        conversion("large CIR to GLB", large, out / "a.glb", [large.parent], "2.8 N, 128 MiB"),
        conversion("200,000-triangle cluster NIFF to GLB", clusters, out / "a.glb", [clusters], "5 N"),
        Work("--help", ["--help"], None, [], "0.6 N"),
        Work("--version", ["--version"], None, [], "0.6 N"),
    ]
    if corpus:
        niff, knight = corpus / "niff/made/typical.niff", corpus / "gltf/characters/kaykit-Knight.glb"
        works.insert(1, conversion("typical NIFF to GLB", niff, out / "a.glb", [niff], "1.5 N, warm 0.3 N"))
        works.append(conversion("76-clip knight to CIR", knight, out / "a.cir", [knight], "20 N"))
    return works


def every_command(folder: Path, out: Path, seed: int, times: int) -> list[Work]:
    """Every command on a character and a game of `times` the usual size."""
    cir = write_character(folder / "cir", seed, USUAL_VERTICES * times, clips=20 * times)
    glb, still, bare, niff, dump = (folder / n for n in ("hero.glb", "still.glb", "bare.glb", "hero.niff", "hero.json"))
    one_clip = write_character(folder / "one", seed, USUAL_VERTICES * times, clips=1)
    oldbones.convert(cir, glb)
    oldbones.convert(one_clip, still)
    oldbones.convert(one_clip, niff)
    oldbones.dump(cir, dump)
    _write_variants(still, smooth := folder / "smooth.glb", bare)
    game = write_install(folder / "game", seed, scale=times / 10)
    archive, unpacked = game / "01/01.xarc", folder / "unpacked"
    oldbones.unpack(archive, unpacked)
    oldbones.save(oldbones.open_game(game).load("Person 1"), person := folder / "person.glb")
    model, like = [cir.parent], [one_clip.parent]
    return [
        conversion("CIR to GLB", cir, out / "a.glb", model),
        conversion("CIR to NIFF", one_clip, out / "a.niff", like),
        conversion("CIR to OBJ", cir, out / "a.obj", model),
        conversion("NIFF to GLB", niff, out / "a.glb", [niff]),
        conversion("NIFF to CIR", niff, out / "a.cir", [niff]),
        conversion("GLB to CIR", glb, out / "a.cir", [glb]),
        conversion("GLB to CIR, refitting", smooth, out / "a.cir", [smooth]),
        conversion("GLB to NIFF envelope", smooth, out / "a.niff", [smooth]),
        conversion("GLB to NIFF clusters", smooth, out / "a.niff", [smooth], skin="cluster"),
        conversion("GLB to CIR --like", still, out / "a.cir", [still, *like], like=one_clip),
        conversion("--retarget, unrigged", bare, out / "a.cir", [bare, *like], like=one_clip, retarget=True),
        Work("info", ["info", cir], lambda: oldbones.info(cir), model),
        Work("check", ["check", cir], lambda: oldbones.check(cir), model),
        Work("compare", ["compare", one_clip, still], lambda: oldbones.compare(one_clip, still), [still, *like]),
        Work("dump", ["dump", cir, "-o", out / "a.json"], lambda: oldbones.dump(cir, out / "a.json"), [cir]),
        Work("build", ["build", dump, "-o", out / "a.cir"], lambda: oldbones.build(dump, out / "a.cir"), [dump]),
        Work("render", ["render", cir, "-o", out / "a.png"], lambda: oldbones.render(cir, out / "a.png"), model),
        Work("view", ["view", cir, "-o", out / "a.html"], lambda: oldbones.view(cir, out / "a.html"), model),
        Work("unpack", ["unpack", archive, "-o", out / "a"], lambda: oldbones.unpack(archive, out / "a"), [archive]),
        Work(
            "pack",
            ["pack", unpacked, "-o", out / "a.xarc"],
            lambda: oldbones.pack(unpacked, out / "a.xarc"),
            [unpacked],
        ),
        Work("info GAME", ["info", game], lambda: oldbones.open_game(game), []),
        Work("convert GAME", ["convert", game, "-o", out], lambda: oldbones.convert_all(game, out), [game]),
        Work("convert GAME --jobs 1", ["convert", game, "-o", out, "--jobs=1"], None, [game]),
        Work(
            "mod",
            ["mod", game, "--character", "Person 1", "--model", person, "-o", out / "mod"],
            lambda: oldbones.mod(game, "Person 1", person, out / "mod"),
            [person, archive],
        ),
    ]


def _write_variants(source: Path, smooth: Path, bare: Path) -> None:
    """Write a copy with four joints a vertex, which has to be refitted, and one with no rig."""
    scene = oldbones.load(source)
    above, to_joint = np.maximum(scene.parents, 0), np.linalg.inv(joint_to_world(scene))
    binding, smooth_meshes, bare_meshes = Binding(np.arange(len(scene.nodes)), to_joint), [], []
    for mesh in scene.meshes:
        alone = replace(scene, meshes=[mesh])
        points, normals = alone.pose(), alone.pose_normals()
        first = mesh.influences.joints[:, 0]
        joints = np.stack([first, above[first], above[above[first]], above[above[above[first]]]], 1)
        weights = np.array([0.4, 0.3, 0.2, 0.1]) * (np.diff(joints, prepend=-1) != 0)
        weights[:, 1:] *= joints[:, 1:] != joints[:, :1]
        turned = (to_joint[joints, :3, :3] @ normals[:, None, :, None])[..., 0]
        part = Influences(
            joints, weights / weights.sum(1, keepdims=True), transform(to_joint[joints], points[:, None]), turned
        )
        smooth_meshes.append(replace(mesh, influences=part, binding=binding))
        bare_meshes.append(
            replace(mesh, node=0, influences=Influences.rigid(0, points, normals), skinned=False, binding=None)
        )
    oldbones.save(replace(scene, meshes=smooth_meshes), smooth)
    oldbones.save(replace(scene, nodes=[Node("mesh")], meshes=bare_meshes, clips=[]), bare)
