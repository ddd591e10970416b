"""Rewriting clips for another skeleton, whose joints each follow a node of the old one.

A new joint's world matrix is `W[source] @ joint_to_source`. Between two joints with only still nodes between them,
that puts constant matrices on both sides of the old local one, which commutes with interpolation: the source's own
key times are enough. Below a dropped node that moves, or a scale that is uneven or animated, keys are added.

All keys fall on whole milliseconds. A key is moved there and sampled again, so it stays on the source's curve.
"""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from oldbones.diagnostics import limits
from oldbones.rigging.fold import differs
from oldbones.rigging.moments import MOST_MATRICES, REST, LocalPose, unflattened
from oldbones.scene import Clip, Curves, Node, Scene
from oldbones.scene.algebra import apply, decompose, dot, nearest_rotation, quaternion
from oldbones.scene.arrays import Flags, Floats, Integers
from oldbones.scene.posing import accumulate, local_pose
from oldbones.scene.tree import depth_first

_DENSE_MS = 17
_HALF_TURN_COSINE = 0.1  # of half the angle between two keys. Near a half turn, rounding could change the short way
_EVEN = 2e-5


class Followers(Struct, eq=False):
    """A skeleton of N joints."""

    sources: Integers
    """(N,) the node that each follows."""
    parents: Integers
    """(N,) among these joints."""
    joint_to_source: Floats
    """(N, 4, 4)."""
    rigid: bool
    """Whether to drop scale and shear. Every joint's origin stays exact even so."""


def rest_nodes(scene: Scene, followers: Followers) -> list[Node]:
    """Return the new joints, named after their sources and following their rest pose."""
    pose = (values[0].tolist() for values in _local_pose(scene, REST, np.zeros(1), followers))
    rows = zip(followers.sources.tolist(), followers.parents.tolist(), *pose, strict=True)
    return [
        Node(scene.nodes[s].name, parent, tuple(t), tuple(r), tuple(k), is_joint=True) for s, parent, t, r, k in rows
    ]


def rebaked(scene: Scene, clip: Clip, followers: Followers) -> Clip:
    """Return a clip with linear curves for every new joint, in order. A joint's curves share their times, from 0."""
    clip = replace(
        clip, translations=_snapped(clip.translations), rotations=_snapped(clip.rotations), scales=_snapped(clip.scales)
    )
    duration_ms = round(clip.duration * 1000)
    times_ms, keyed = _key_times(scene, clip, followers, duration_ms)
    parts = np.array_split(times_ms / 1000, 1 + len(times_ms) * len(scene.nodes) // MOST_MATRICES)
    poses = [
        np.concatenate(values)
        for values in zip(*(_local_pose(scene, clip, part, followers) for part in parts), strict=True)
    ]
    keyed[:, 1:] &= np.any([_changes(values) for values in poses], axis=0)[:, None]

    joints, moments = np.nonzero(keyed)
    count = len(followers.sources)
    starts = np.searchsorted(joints, np.arange(count + 1))
    translations, rotations, scales = (
        Curves(np.arange(count), starts, times_ms[moments] / 1000, values[moments, joints], np.zeros(count, bool))
        for values in poses
    )
    return Clip(clip.name, duration_ms / 1000, translations, rotations, Curves.pack() if followers.rigid else scales)


def _changes(values: Floats) -> Flags:
    """Return (N,) whether (moments, N, width) values differ by more than float32 can show."""
    return np.ptp(values, axis=0).max(1) > 1e-7 * np.abs(values[0]).max(1)


def _local_pose(scene: Scene, clip: Clip, seconds: Floats, followers: Followers) -> LocalPose:
    to_world = accumulate(unflattened(local_pose(scene, clip, seconds)), scene.parents)
    to_world = to_world[:, followers.sources] @ followers.joint_to_source
    to_world = np.concatenate([to_world, np.broadcast_to(np.eye(4), (len(seconds), 1, 4, 4))], 1)  # the roots' parent
    if not followers.rigid:
        return decompose(np.linalg.inv(to_world)[:, followers.parents] @ to_world[:, :-1])
    rotations, origins = _rotations(to_world[..., :3, :3]), to_world[..., :3, 3]
    to_parent = rotations[:, followers.parents].swapaxes(-1, -2)
    translations = apply(to_parent, origins[:, :-1] - origins[:, followers.parents])
    return translations, quaternion(to_parent @ rotations[:, :-1]), np.ones_like(translations)


def _rotations(linear: Floats) -> Floats:
    """Return `nearest_rotation`, which is slow, and which most matrices need only to be rescaled for."""
    result = linear / np.sqrt(np.einsum("...ij,...ij->...", linear, linear) / 3)[..., None, None]
    x, y, z = np.moveaxis(result, -2, 0)
    misfit = np.cross(x, y) - z
    skewed = ~(dot(misfit, misfit) + dot(x, y) ** 2 + (dot(x, x) - dot(y, y)) ** 2 < 1e-10)
    result[skewed] = nearest_rotation(np.nan_to_num(result[skewed]))
    return result


def _snapped(curves: Curves) -> Curves:
    """Move the keys of stepping curves back to whole milliseconds, so that each step is taken by its own time."""
    if not curves.held.any():
        return curves
    seconds = curves.seconds.astype(np.float64)
    return replace(
        curves, seconds=np.where(curves.held[curves.curve_of_key()], np.floor(seconds * 1000 + 0.01) / 1000, seconds)
    )


def _key_times(scene: Scene, clip: Clip, followers: Followers, duration_ms: int) -> tuple[Integers, Flags]:
    """Return (T,) ascending milliseconds from 0, and (N, T) which of them each new joint needs a key at."""
    found = [_needed_keys(curves) for curves in (clip.translations, clip.rotations, clip.scales)]
    nodes, key_ms = (np.concatenate(values) for values in zip(*found, strict=True))
    key_ms = np.clip(key_ms, 0, duration_ms)
    dense = _dense_joints(scene, clip, followers, moving=nodes, scaling=found[2][0])
    in_use = np.zeros(duration_ms + 1, bool)
    in_use[key_ms] = True
    in_use[:: _DENSE_MS if dense.any() else duration_ms + 1] = True
    times_ms = np.flatnonzero(in_use)
    limits.BAKED_KEYS.check(len(times_ms) * len(scene.nodes) / 4, file=scene.report.file)
    keyed = np.zeros((len(scene.nodes), len(times_ms)), bool)
    keyed[nodes, np.searchsorted(times_ms, key_ms)] = keyed[:, 0] = True
    return times_ms, keyed[followers.sources] | dense[:, None]


def _needed_keys(curves: Curves) -> tuple[Integers, Integers]:
    """Return the node and millisecond of each key that linear curves need to follow these, unless constant."""
    if not len(curves):
        return np.empty(0, np.intp), np.empty(0, np.intp)
    curve, values, exact_ms = curves.curve_of_key(), curves.values, curves.seconds.astype(np.float64) * 1000
    first = values[curves.starts[curve]]
    varies = np.logical_or.reduceat(differs(values, first, np.abs(first).max(1) / 4), curves.starts[:-1])
    keys, ms = np.flatnonzero(varies[curve]), np.rint(exact_ms).astype(np.intp)

    later = keys[keys > curves.starts[curve[keys]]]
    steps = later[curves.held[curve[later]]]
    jumps = later[ms[later] - ms[later - 1] < 1]
    turns = (
        later[np.abs(dot(values[later], values[later - 1])) < _HALF_TURN_COSINE] if values.shape[1] == 4 else later[:0]
    )
    times = [ms[keys], ms[steps] - 1, ms[jumps] - 1, ms[jumps] + 1, (ms[turns] + ms[turns - 1]) // 2]
    return curves.targets[curve[np.concatenate([keys, steps, jumps, jumps, turns])]], np.concatenate(times)


def _dense_joints(scene: Scene, clip: Clip, followers: Followers, moving: Integers, scaling: Integers) -> Flags:
    """Return (N,) which new joints do not move as their source's own curves do."""
    parents = scene.parents
    sizes = np.abs(clip.scales.sample(np.zeros(1), np.array([node.scale for node in scene.nodes]))[0])
    marks = np.zeros((len(parents) + 1, 2), np.intp)
    marks[moving, 0] = 1
    marks[:-1, 1] = np.ptp(sizes, axis=1) > _EVEN * sizes.max(1)
    marks[scaling, 1] = 1
    for node in depth_first(parents):
        marks[node] += marks[parents[node]]
    moving_above, scaling_above = marks[parents[followers.sources]].T
    moving_in_parent = marks[np.append(followers.sources, -1)[followers.parents], 0]
    return (moving_above > moving_in_parent) | (scaling_above > 0)
