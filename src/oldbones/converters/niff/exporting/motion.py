"""Clips as NIFF plays them: a linear key on every frame, with rotations as angles."""

import math

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from oldbones.converters.niff.exporting.euler import angles_of, best_pivots, rotations_of, stray_radians
from oldbones.converters.niff.hardware import FRAMES_PER_SECOND
from oldbones.diagnostics import limits
from oldbones.rigging.fold import differs
from oldbones.scene import Clip, Curves, Node, Scene
from oldbones.scene.algebra import IDENTITY_ROTATION, compose, conjugate, length, multiply
from oldbones.scene.arrays import Flags, Floats, Integers
from oldbones.scene.posing import accumulate, diagonal, local_pose
from oldbones.scene.tree import depth_first

_STRAY = 4e-4  # the share of the diagonal by which one node's angles may swing the surface astray
_WORTH_A_PIVOT = 0.7  # the share of the stray that may remain
_END_SLACK_FRAMES = 0.05  # a duration in whole milliseconds is up to 0.03 frames long
_FLOAT32_STEP = 2e-7  # a held key stored a rounding after its frame still belongs to that frame
_STEPS = 2  # quaternion keys a frame that stand for the angles when the loss is measured


class Motion(Struct, eq=False):
    """One clip on F frames, for N nodes."""

    name: str
    translations: Floats
    """(F, N, 3)."""
    rotations: Floats
    """(F, N, 4)."""
    scales: Floats
    """(F, N, 3)."""
    morph_weights: Floats
    """(F, channels)."""

    def moving(self) -> Flags:
        """Return (N,) whether each node needs keys."""
        moving = np.zeros(self.scales.shape[:2], bool).ravel()
        for values in (self.translations, self.rotations, self.scales):
            first = np.broadcast_to(values[0], values.shape).reshape(len(moving), -1)
            moving |= differs(values.reshape(first.shape), first, np.abs(first).max(1))
        return np.count_nonzero(moving.reshape(len(self.scales), -1), axis=0) > 0

    def to_world(self, parents: Integers, frames: int | slice = slice(None)) -> Floats:
        return accumulate(compose(self.translations[frames], self.rotations[frames], self.scales[frames]), parents)

    def played(self) -> Clip:
        """Return the clip that a player of these keys shows."""
        angles, frames = angles_of(self.rotations), np.arange(len(self.scales))
        between = np.arange(_STEPS * frames[-1] + 1) / _STEPS
        before, after = np.floor(between).astype(np.intp), np.ceil(between).astype(np.intp)
        turned = rotations_of(angles[before] + (angles[after] - angles[before]) * (between - before)[:, None, None])
        return Clip(
            self.name,
            frames[-1] / FRAMES_PER_SECOND,
            _curves(frames, self.translations),
            _curves(between, turned),
            _curves(frames, self.scales),
            _curves(frames, self.morph_weights[..., None]),
        )


def _curves(frames: np.ndarray, values: Floats) -> Curves:
    count, width = values.shape[1:]
    seconds, keys = np.tile(frames / FRAMES_PER_SECOND, count), values.swapaxes(0, 1).reshape(-1, width)
    return Curves(np.arange(count), np.arange(count + 1) * len(frames), seconds, keys, np.zeros(count, bool))


def frame_count(clip: Clip) -> int:
    return math.ceil(clip.duration * FRAMES_PER_SECOND - _END_SLACK_FRAMES) + 1


def measuring_step(clip: Clip) -> float:
    """Return the seconds between moments at which to measure. A pose strays most at a key, or midway between frames."""
    keys = [curves.seconds for curves in (clip.translations, clip.rotations, clip.scales, clip.morph_weights)]
    halves = np.concatenate([[clip.duration], *keys]) * 2 * FRAMES_PER_SECOND
    return (0.5 if np.abs(halves - np.rint(halves)).max() < _END_SLACK_FRAMES else 0.125) / FRAMES_PER_SECOND


def sampled(scene: Scene, clip: Clip) -> Motion:
    """Sample a clip on whole frames. The last shows its very end, so that a loop closes."""
    count = frame_count(clip)
    limits.BAKED_KEYS.check(count * (len(scene.nodes) + len(scene.morph_channels)), file=scene.report.file)
    seconds = np.append(np.arange(count - 1) / FRAMES_PER_SECOND, clip.duration) * (1 + _FLOAT32_STEP)
    rest = np.reshape([channel.weight for channel in scene.morph_channels], (-1, 1))
    return Motion(clip.name, *local_pose(scene, clip, seconds), clip.morph_weights.sample(seconds, rest)[..., 0])


def clear_of_gimbal_lock(scene: Scene, motions: list[Motion]) -> tuple[Scene, list[Motion]]:
    """Put a pivot above each node whose angles would stray between frames. All the motions get the same tree.

    The pivot takes the node's translation and a fixed turn A, and the node keeps A⁻¹ r and its scale.
    """
    levers = _reaches(scene) / diagonal(scene.pose())
    turns = [_pivot_turns(motion, levers) for motion in motions]
    chosen = np.flatnonzero(np.any([turn[:, 3] < 1 for turn in turns], 0))
    nodes = list(scene.nodes)
    for index in chosen.tolist():
        nodes.append(Node(f"{nodes[index].name}_pivot", nodes[index].parent))
        nodes[index] = replace(nodes[index], parent=len(nodes) - 1)
    pivoted = [_on_pivots(motion, chosen, turn[chosen]) for motion, turn in zip(motions, turns, strict=True)]
    return replace(scene, nodes=nodes), pivoted


def _pivot_turns(motion: Motion, levers: Floats) -> Floats:
    turns, strays = np.tile(IDENTITY_ROTATION, (len(levers), 1)), stray_radians(motion.rotations)
    if len(needy := np.flatnonzero(strays * levers > _STRAY)):
        best, remaining = best_pivots(motion.rotations[:, needy])
        helps = remaining < strays[needy] * _WORTH_A_PIVOT
        turns[needy[helps]] = best[helps]
    return turns


def _on_pivots(motion: Motion, chosen: Integers, turns: Floats) -> Motion:
    shape = (len(motion.scales), len(chosen))
    translations = np.concatenate([motion.translations, motion.translations[:, chosen]], 1)
    rotations = np.concatenate([motion.rotations, np.broadcast_to(turns, (*shape, 4))], 1)
    translations[:, chosen], rotations[:, chosen] = 0, multiply(conjugate(turns), rotations[:, chosen])
    scales = np.concatenate([motion.scales, np.ones((*shape, 3))], 1)
    return replace(motion, translations=translations, rotations=rotations, scales=scales)


def _reaches(scene: Scene) -> Floats:
    """Return (nodes,) a bound on how far from each node lie the vertices that it turns, at rest."""
    reaches = np.zeros(len(scene.nodes) + 1)
    for part in (mesh.influences for mesh in scene.meshes):
        np.maximum.at(reaches, part.joints.ravel(), (length(part.positions) * (part.weights > 0)).ravel())
    for index in reversed(depth_first(scene.parents)):
        if reaches[index]:
            node = scene.nodes[index]
            reaches[node.parent] = max(reaches[node.parent], reaches[index] + math.hypot(*node.translation))
    return reaches[:-1]
