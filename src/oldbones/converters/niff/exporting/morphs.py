"""Morph targets as shape animation, which stores the whole mesh at each of its keys."""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from oldbones.converters.niff.exporting.codes import MORPHS_BAKED
from oldbones.converters.niff.exporting.motion import Motion
from oldbones.converters.niff.exporting.pieces import some_triangles
from oldbones.diagnostics import Report, limits
from oldbones.diagnostics.codes import FEATURE_DROPPED
from oldbones.scene import Influences, Mesh, Scene
from oldbones.scene.algebra import unit
from oldbones.scene.arrays import Flags, Floats, Integers
from oldbones.scene.posing import skin, skin_normals

_STRAIGHT = 2e-6  # a weight's change of slope, in a frame, that is only rounding
_MOST_BAKED_VERTICES = 500_000  # of a skin, over all frames: 12 MB, which is more than the console's memory


class States(Struct, eq=False):
    """V vertices at n keys."""

    frames: list[int]
    positions: Floats
    """(n, V, 3)."""
    normals: Floats
    """(n, V, 3), of unit length."""


def with_still_morphs_applied(mesh: Mesh, weights: Floats) -> Mesh:
    """Add to a mesh the morphs whose (frames, channels) weights never change, and keep the rest."""
    changes = np.ptp(weights, axis=0) > 0
    still = replace(mesh, morphs=[morph for morph in mesh.morphs if not changes[morph.channel]])
    moving = [morph for morph in mesh.morphs if changes[morph.channel]]
    return replace(mesh, influences=_morphed(still, weights[0]), morphs=moving)


def _morphed(mesh: Mesh, weights: Floats) -> Influences:
    morphs = [(weights[morph.channel], morph) for morph in mesh.morphs if weights[morph.channel]]
    part = mesh.influences
    return replace(
        part,
        positions=sum((weight * morph.positions for weight, morph in morphs), part.positions),
        normals=sum((weight * morph.normals for weight, morph in morphs if morph.normals is not None), part.normals),
    )


def within_budget(scene: Scene, motions: list[Motion], report: Report) -> Scene:
    """Say what becomes of morphs. Those of a skin that is too large to bake stay at their first weights."""
    if not scene.morph_channels:
        return scene
    moving = np.any([np.ptp(motion.morph_weights, axis=0) > 0 for motion in motions], 0)
    if count := np.count_nonzero(~moving):
        report.add(FEATURE_DROPPED(f"morph targets that never move were fixed at their weights: {count}"))
    meshes, frames = [], max(len(motion.scales) for motion in motions)
    for mesh in scene.meshes:
        touched = _touched(replace(mesh, morphs=[morph for morph in mesh.morphs if moving[morph.channel]]))
        if mesh.skinned and touched.any():
            what = f"{touched.sum():,} morphing triangles of skin {mesh.name!r}"
            if len(some_triangles(mesh, touched).influences) * frames > _MOST_BAKED_VERTICES:
                report.add(FEATURE_DROPPED(f"{what} keep their first shape: {frames:,} frames of them are too many"))
                mesh = with_still_morphs_applied(mesh, motions[0].morph_weights[:1])
            else:
                report.add(MORPHS_BAKED(f"{what} are stored as they lie in each frame, and no longer follow joints"))
        meshes.append(mesh)
    return replace(scene, meshes=meshes)


def _touched(mesh: Mesh) -> Flags:
    """Return (T,) whether a morph moves each triangle."""
    moved = np.zeros(len(mesh.influences), bool)
    for morph in mesh.morphs:
        moved |= morph.positions.any((1, 2))
    return np.logical_or.reduce(moved[mesh.triangles], 1)


def apart_from_skin(mesh: Mesh) -> Iterator[Mesh]:
    """Part a skin's morphing triangles from the others, which can stay a skin."""
    if not (mesh.skinned and mesh.morphs):
        yield mesh
        return
    touched = _touched(mesh)
    if touched.any():
        yield some_triangles(mesh, touched)
    if not touched.all():
        yield some_triangles(replace(mesh, morphs=[]), ~touched)


def states_of(meshes: list[Mesh], motion: Motion, parents: Integers, file: str) -> States:
    """Return the keys of a Shape's meshes: in their node's space, or for skins in the world's, on every frame."""
    skinned = meshes[0].skinned
    frames = list(range(len(motion.scales))) if skinned else _corners(meshes, motion.morph_weights)
    limits.VERTICES.check(len(frames) * sum(len(mesh.influences) for mesh in meshes), file=file)
    positions, normals = [], []
    for frame in frames:
        part = Influences.stack([_morphed(mesh, motion.morph_weights[frame]) for mesh in meshes])
        to_world = motion.to_world(parents, frame) if skinned else None
        positions.append(part.positions[:, 0] if to_world is None else skin(part, to_world))
        normals.append(unit(part.normals[:, 0]) if to_world is None else skin_normals(part, to_world))
    return States(frames, np.array(positions), np.array(normals))


def _corners(meshes: list[Mesh], weights: Floats) -> list[int]:
    """Return the frames between which all the meshes' weights run straight."""
    channels = [morph.channel for mesh in meshes for morph in mesh.morphs]
    if not channels:
        return [0]
    bends = (np.abs(np.diff(weights[:, channels], 2, axis=0)) > _STRAIGHT).any(1)
    return [0, *(np.flatnonzero(bends) + 1).tolist(), len(weights) - 1]
