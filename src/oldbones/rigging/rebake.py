"""Rewriting clips for another skeleton, whose joints each follow a node of the old one.

A new joint's world matrix is `W[source] @ joint_to_source`. Between two joints with only still nodes between them,
that puts constant matrices on both sides of the old local one, which commutes with interpolation: the source's own
key times are enough. Below a dropped node that moves, or a scale that is uneven or animated, keys are added.
"""

import numpy as np
from msgspec import Struct

from oldbones.rigging.key_times import key_times, on_milliseconds
from oldbones.rigging.moments import MOST_MATRICES, REST, LocalPose, unflattened
from oldbones.scene import Clip, Curves, Node, Scene
from oldbones.scene.algebra import apply, decompose, dot, nearest_rotation, quaternion
from oldbones.scene.arrays import Flags, Floats, Integers
from oldbones.scene.posing import accumulate, local_pose


class Followers(Struct, eq=False):
    """A skeleton of N joints."""

    sources: Integers
    """(N,) the node that each follows."""
    parents: Integers
    """(N,) among these joints."""
    joint_to_source: Floats
    """(N, 4, 4)."""
    pivots: Floats | None = None
    """If given, the joints are rigid. When scale and shear are dropped, these (N, 3) points of theirs stay exact."""


def rest_nodes(scene: Scene, followers: Followers) -> list[Node]:
    """Return the new joints, named after their sources and following their rest pose."""
    pose = (values[0].tolist() for values in _local_pose(scene, REST, np.zeros(1), followers))
    rows = zip(followers.sources.tolist(), followers.parents.tolist(), *pose, strict=True)
    return [
        Node(scene.nodes[s].name, parent, tuple(t), tuple(r), tuple(k), is_joint=True) for s, parent, t, r, k in rows
    ]


def rebaked(scene: Scene, clip: Clip, followers: Followers) -> Clip:
    """Return a clip with linear curves for every new joint, in order. A joint's curves share their times, from 0."""
    clip, duration_ms = on_milliseconds(clip), round(clip.duration * 1000)
    times_ms, keyed = key_times(scene, clip, followers.sources, followers.parents)
    parts = np.array_split(times_ms / 1000, 1 + len(times_ms) * len(scene.nodes) // MOST_MATRICES)
    pieces = [_local_pose(scene, clip, seconds, followers) for seconds in parts]
    poses = [np.concatenate(values) for values in zip(*pieces, strict=True)]
    keyed[:, 1:] &= np.any([_changes(values) for values in poses], axis=0)[:, None]

    joints, moments = np.nonzero(keyed)
    count = len(followers.sources)
    starts = np.searchsorted(joints, np.arange(count + 1))
    translations, rotations, scales = (
        Curves(np.arange(count), starts, times_ms[moments] / 1000, values[moments, joints], np.zeros(count, bool))
        for values in poses
    )
    return Clip(
        clip.name, duration_ms / 1000, translations, rotations, scales if followers.pivots is None else Curves.pack()
    )


def _changes(values: Floats) -> Flags:
    """Return (N,) whether (moments, N, width) values differ by more than float32 can show."""
    return np.ptp(values, axis=0).max(1) > 1e-7 * np.abs(values[0]).max(1)


def _local_pose(scene: Scene, clip: Clip, seconds: Floats, followers: Followers) -> LocalPose:
    to_world = accumulate(unflattened(local_pose(scene, clip, seconds)), scene.parents)
    to_world = to_world[:, followers.sources] @ followers.joint_to_source
    to_world = np.concatenate([to_world, np.broadcast_to(np.eye(4), (len(seconds), 1, 4, 4))], 1)  # the roots' parent
    if followers.pivots is None:
        return decompose(np.linalg.pinv(to_world)[:, followers.parents] @ to_world[:, :-1])
    rotations = _rotations(to_world[..., :3, :3])
    origins = to_world[..., :3, 3] + apply(
        to_world[..., :3, :3] - rotations, np.pad(followers.pivots, ((0, 1), (0, 0)))
    )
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
