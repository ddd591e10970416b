"""The whole milliseconds at which linear keys are needed to follow a clip.

Each of the source's keys moves to the nearest millisecond, where it is sampled again, so it stays on the curve. Where
that would cut a sharp corner, the millisecond on its other side gets a key too. Resampling at a fixed rate instead
costs about as much as refitting the weights gains.
"""

import numpy as np
from msgspec.structs import replace

from oldbones.diagnostics import limits
from oldbones.rigging.fold import differs
from oldbones.scene import Clip, Curves, Scene
from oldbones.scene.algebra import dot
from oldbones.scene.arrays import Flags, Integers
from oldbones.scene.tree import depth_first

_DENSE_MS = 17
_HALF_TURN_COSINE = 0.1  # of half the angle between two keys. Near a half turn, rounding could change the short way
_SHARP_CORNER = 1e-4  # cut off, as a share of the largest value in any curve of the kind
_EVEN_SCALE = 2e-5


def on_milliseconds(clip: Clip) -> Clip:
    """Move the keys of stepping curves back to whole milliseconds, so that each step is taken by its own time."""

    def moved(curves: Curves) -> Curves:
        seconds = curves.seconds.astype(np.float64)
        whole = np.floor(seconds * 1000 + 0.01) / 1000
        return replace(curves, seconds=np.where(curves.held[curves.curve_of_key()], whole, seconds))

    return replace(
        clip, translations=moved(clip.translations), rotations=moved(clip.rotations), scales=moved(clip.scales)
    )


def key_times(scene: Scene, clip: Clip, sources: Integers, parents: Integers) -> tuple[Integers, Flags]:
    """Return (T,) ascending milliseconds from 0, and (N, T) which of them each of N new joints needs a key at.

    The new joints follow the `sources` among the scene's nodes, and have the given `parents` among themselves.
    """
    duration_ms = round(clip.duration * 1000)
    found = [_needed_keys(curves) for curves in (clip.translations, clip.rotations, clip.scales)]
    nodes, key_ms = (np.concatenate(values) for values in zip(*found, strict=True))
    key_ms = np.clip(key_ms, 0, duration_ms)
    moving, scaling = _counts_from_root(scene, clip, moving=nodes, scaling=found[2][0])
    above, new_above = scene.parents[sources], np.append(sources, -1)[parents]
    dense = (moving[above] > moving[new_above]) | (scaling[above] > 0)

    in_use = np.zeros(duration_ms + 1, bool)
    in_use[0] = in_use[key_ms] = True
    in_use[::_DENSE_MS] |= dense.any()
    times_ms = np.flatnonzero(in_use)
    limits.BAKED_KEYS.check(len(times_ms) * len(sources), file=scene.report.file)
    keyed = np.zeros((len(scene.nodes), len(times_ms)), bool)
    keyed[nodes, np.searchsorted(times_ms, key_ms)] = keyed[:, 0] = True
    return times_ms, keyed[sources] | dense[:, None]


def _needed_keys(curves: Curves) -> tuple[Integers, Integers]:
    """Return the node and the millisecond of each key that these curves need. Constant ones need none."""
    if not len(curves):
        return np.empty(0, np.intp), np.empty(0, np.intp)
    curve, values, exact_ms = curves.curve_of_key(), curves.values, curves.seconds * 1000
    first = values[curves.starts[curve]]
    varies = np.logical_or.reduceat(differs(values, first, np.abs(first).max(1) / 4), curves.starts[:-1])
    keys, ms = np.flatnonzero(varies[curve]), np.rint(exact_ms).astype(np.intp)
    later = keys[keys > curves.starts[curve[keys]]]

    steps = later[curves.held[curve[later]]]
    jumps = later[ms[later] == ms[later - 1]]
    cosines = dot(values[later], values[later - 1]) if values.shape[1] == 4 else np.ones(len(later))
    turns = later[np.abs(cosines) < _HALF_TURN_COSINE]
    speeds = np.zeros((len(values) + 1, values.shape[1]))  # on the way to each key
    changes = values[later] - values[later - 1] * np.copysign(1, cosines)[:, None]
    speeds[later] = changes / np.maximum(exact_ms[later] - exact_ms[later - 1], 1)[:, None]
    cut_off = np.abs(np.diff(speeds, axis=0)).max(1) * (exact_ms - ms)
    corners = np.flatnonzero(np.abs(cut_off) > _SHARP_CORNER * np.abs(values).max())
    needs = [
        (keys, ms[keys]),
        (steps, ms[steps] - 1),
        (jumps, ms[jumps] - 1),
        (jumps, ms[jumps] + 1),
        (turns, (ms[turns - 1] + ms[turns]) // 2),
        (corners, ms[corners] + np.where(cut_off[corners] > 0, 1, -1)),
    ]
    rows, times = (np.concatenate(parts) for parts in zip(*needs, strict=True))
    return curves.targets[curve[rows]], times


def _counts_from_root(scene: Scene, clip: Clip, moving: Integers, scaling: Integers) -> Integers:
    """Count, from the root down to each node, those that move, and those whose scale is uneven or changes.

    Returns (2, nodes + 1), with zeros at index -1.
    """
    parents = scene.parents
    sizes = np.abs(clip.scales.sample(np.zeros(1), np.array([node.scale for node in scene.nodes]))[0])
    counts = np.zeros((len(parents) + 1, 2), np.intp)
    counts[:-1, 1] = np.ptp(sizes, axis=1) > _EVEN_SCALE * sizes.max(1)
    counts[moving, 0] = counts[scaling, 1] = 1
    for node in depth_first(parents):
        counts[node] += counts[parents[node]]
    return counts.T
