"""How far a converted scene's surface lies from its source's, over all clips."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct

from oldbones.diagnostics import Report
from oldbones.diagnostics.codes import SURFACE_ERROR
from oldbones.rigging.moments import REST, STEP_SECONDS, even_moments, moment_counts, most_moments
from oldbones.scene import Clip, Influences, Mesh, Scene
from oldbones.scene.algebra import length
from oldbones.scene.arrays import Floats, Integers
from oldbones.scene.posing import EXACT, diagonal, joint_to_world, skin_normals

_EXACT_DEGREES = 0.1
_MOST_POSED_VERTICES = 30_000_000
_MOST_POSED_NORMALS = 100_000
_BLOCK_CELLS = 1 << 17  # vertices times moments in one product


class Deviation(Struct, frozen=True):
    """Vertex errors are shares of the source's diagonal. In the means, every vertex and every clip counts the same."""

    largest: float
    mean: float
    largest_degrees: float
    mean_degrees: float

    @property
    def exact(self) -> bool:
        return self.largest <= EXACT and self.largest_degrees <= _EXACT_DEGREES

    @property
    def figures(self) -> dict[str, float]:
        return {
            "max_error": self.largest,
            "mean_error": self.mean,
            "max_normal_degrees": self.largest_degrees,
            "mean_normal_degrees": self.mean_degrees,
        }


class _Poses(Struct, eq=False):
    """One scene at P moments."""

    to_world: Floats
    """(P, nodes, 4, 4)."""
    morph_weights: Floats
    """(P, channels)."""

    @classmethod
    def of(cls, scene: Scene, clips: Sequence[Clip], moments: Sequence[Floats]) -> "_Poses":
        rest = np.reshape([channel.weight for channel in scene.morph_channels], (-1, 1))
        pairs = list(zip(clips, moments, strict=True))
        return cls(
            np.concatenate([joint_to_world(scene, clip, seconds) for clip, seconds in pairs]),
            np.concatenate([clip.morph_weights.sample(seconds, rest)[..., 0] for clip, seconds in pairs]),
        )


def deviation(truth: Scene, result: Scene, step_seconds: float = STEP_SECONDS) -> Deviation:
    """Compare two scenes with the same meshes and vertex order. Their nodes may differ.

    Clips are paired by name, and in order where names repeat. If there is no pair, the rest poses are compared.
    """
    true_clips, result_clips = _paired_clips(truth, result)
    vertices = sum(len(mesh.influences) for mesh in truth.meshes)
    if not vertices:
        return Deviation(0.0, 0.0, 0.0, 0.0)
    most = min(_MOST_POSED_VERTICES // vertices, most_moments(true_clips, truth, result))
    counts = moment_counts(true_clips, most, step_seconds)
    moments = [even_moments(clip, count) for clip, count in zip(true_clips, counts, strict=True)]
    shares = np.concatenate([np.full(len(seconds), 1 / len(seconds)) for seconds in moments]) / len(moments)
    true_poses, result_poses = _Poses.of(truth, true_clips, moments), _Poses.of(result, result_clips, moments)

    pairs = list(zip(truth.meshes, result.meshes, strict=True))
    largest, total = np.zeros(len(shares)), 0.0
    for true_mesh, result_mesh in pairs:
        for distances in _distances(true_mesh, true_poses, result_mesh, result_poses):
            largest, total = np.maximum(largest, distances.max(1)), total + float(shares @ distances.sum(1))

    def degrees(chosen: Integers) -> Floats:
        step = 1 + vertices // _MOST_POSED_NORMALS
        a, b = true_poses.to_world[chosen], result_poses.to_world[chosen]
        return np.concatenate([_degrees(x.influences[::step], a, y.influences[::step], b) for x, y in pairs])

    # Normals cost more, so they are looked at in a few even moments, and in those where vertices are furthest off.
    count = min(max(_MOST_POSED_NORMALS // vertices, 2), len(shares))
    usual = degrees(np.linspace(0, len(shares) - 1, count).astype(np.intp))
    worst = max(usual.max(initial=0), degrees(np.argsort(-largest)[: count // 2]).max(initial=0))
    size = diagonal(truth.pose(true_clips[0]))
    return Deviation(float(largest.max()) / size, total / vertices / size, float(worst), _mean(usual))


def report_deviation(found: Deviation, report: Report) -> None:
    """Record the figures, and a loss unless they are mere rounding."""
    report.figures |= found.figures
    if not found.exact:
        vertices = f"vertices are off by up to {found.largest:.1e} of the model's diagonal (mean {found.mean:.1e})"
        normals = f"normals by up to {found.largest_degrees:.1f} degrees (mean {found.mean_degrees:.2f})"
        report.add(SURFACE_ERROR(f"{vertices}, and {normals}"))


def _mean(values: Floats) -> float:
    return float(values.sum()) / max(len(values), 1)


def _paired_clips(truth: Scene, result: Scene) -> tuple[list[Clip], list[Clip]]:
    waiting: dict[str, list[Clip]] = {}
    for clip in reversed(truth.clips):
        waiting.setdefault(clip.name, []).append(clip)
    pairs = [(waiting[clip.name].pop(), clip) for clip in result.clips if waiting.get(clip.name)] or [(REST, REST)]
    return [true for true, _ in pairs], [other for _, other in pairs]


def _distances(true_mesh: Mesh, true_poses: _Poses, mesh: Mesh, poses: _Poses) -> Iterator[Floats]:
    """Yield (P, n) distances. Vertices are taken in the order of their heaviest joint, so a block needs few joints."""
    part = true_mesh.influences
    order = np.argsort(part.joints[np.arange(len(part)), part.weights.argmax(1)], kind="stable")
    size = min(max(_BLOCK_CELLS // len(poses.to_world), 256), 4096)
    for start in range(0, len(order), size):
        rows = order[start : start + size]
        gaps = _posed(true_mesh, rows, true_poses)
        gaps -= _posed(mesh, rows, poses)
        yield np.sqrt(np.einsum("piv,piv->pv", gaps, gaps))


def _posed(mesh: Mesh, rows: Integers, poses: _Poses) -> Floats:
    """Return (P, 3, n) positions. Skinning is linear in the matrices, so one product poses a block at every moment."""
    part = mesh.influences[rows]
    vertex, slot = np.nonzero(part.weights)
    used = np.bincount(part.joints[vertex, slot]) > 0
    column = (np.cumsum(used) - 1)[part.joints[vertex, slot]]
    matrices = poses.to_world[:, np.flatnonzero(used), :3].swapaxes(1, 2).reshape(3 * len(poses.to_world), -1)

    def product(vectors: Floats, last: float) -> Floats:
        table = np.zeros((int(used.sum()), 4, len(part)))
        table[column, :3, vertex], table[column, 3, vertex] = vectors[vertex, slot], last
        table[column, :, vertex] *= part.weights[vertex, slot, None]
        return (matrices @ table.reshape(-1, len(part))).reshape(-1, 3, len(part))

    result = product(part.positions, 1)
    for morph in mesh.morphs:
        if (weights := poses.morph_weights[:, morph.channel]).any():
            result += weights[:, None, None] * product(morph.positions[rows], 0)
    return result


def _degrees(true_part: Influences, true_to_world: Floats, part: Influences, to_world: Floats) -> Floats:
    """Return the angles between the normals in (P, nodes, 4, 4) poses. Morphs are left out."""
    a, b = skin_normals(true_part, true_to_world), skin_normals(part, to_world)
    visible = length(a) > 0.5  # a joint scaled to nothing has no normals
    return np.degrees(2 * np.arcsin(np.minimum(length(a - b)[visible] / 2, 1)))
