"""Clips, as glTF animations."""

from collections.abc import Iterator
from itertools import islice, repeat
from typing import Literal

import numpy as np

from oldbones.converters.gltf.exporting.buffer import TYPES, BufferWriter
from oldbones.converters.gltf.exporting.keys import Tracks, node_tracks
from oldbones.converters.gltf.exporting.meshes import MorphedNode
from oldbones.converters.gltf.exporting.rig import Rig
from oldbones.formats.gltf import schema
from oldbones.scene import Clip, Curve, MaterialCurve
from oldbones.scene.names import distinct_names

_TRANSFORM = "pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform"
_POINTERS = {
    "colour": "pbrMetallicRoughness/baseColorFactor",
    "uv_offset": f"{_TRANSFORM}/offset",
    "uv_scale": f"{_TRANSFORM}/scale",
}


def write_clips(rig: Rig, morphed: list[MorphedNode], buffer: BufferWriter) -> None:
    clips = rig.scene.clips
    if not clips or not rig.nodes:
        return
    keyed = {channel for clip in clips for channel in clip.morph_weights.targets.tolist()}
    morphed = [node for node in morphed if not keyed.isdisjoint(node.channels)]
    tracks = node_tracks(rig, sum(len(node.channels) for node in morphed))
    columns = [(t.per_clip, _samplers(t, buffer), _targets(t)) for t in tracks]
    for clip, name in zip(clips, distinct_names([clip.name for clip in clips], "clip"), strict=True):
        samplers = [sampler for count, found, _ in columns for sampler in islice(found, count)]
        targets = [target for count, _, found in columns for target in islice(found, count)]
        for node in morphed:
            samplers.append(_morph_sampler(rig, clip, node.channels, buffer))
            targets.append(schema.ChannelTarget("weights", node.node))
        for curve in clip.materials:
            samplers.append(_sampler(curve, buffer))
            pointer = {"pointer": f"/materials/{curve.material}/{_POINTERS[curve.field]}"}
            targets.append(schema.ChannelTarget("pointer", extensions={"KHR_animation_pointer": pointer}))
        if not samplers:  # glTF has no clip without a curve, so a still one keys a node where it is
            seconds = np.unique([0.0, clip.duration])
            rest = Curve(0, seconds, np.array([rig.nodes[0].translation] * len(seconds), float))
            samplers, targets = [_sampler(rest, buffer)], [schema.ChannelTarget("translation", 0)]
        channels = list(map(schema.Channel, range(len(targets)), targets))
        buffer.document.animations.append(schema.Animation(channels, samplers, name=name, extras=clip.extras or None))


def _targets(tracks: Tracks) -> Iterator[schema.ChannelTarget]:
    return map(schema.ChannelTarget, repeat(tracks.path), tracks.curves.targets.tolist())


def _samplers(tracks: Tracks, buffer: BufferWriter) -> Iterator[schema.AnimationSampler]:
    """Write one buffer view of values, with an accessor for each curve. Curves with the same times share them."""
    curves, accessors = tracks.curves, buffer.document.accessors
    counts, width = np.diff(curves.starts).tolist(), curves.values.shape[1]
    view, first_output = buffer.view(curves.values.astype("<f4", order="C", copy=False)), len(accessors)
    offsets = (curves.starts * 4 * width).tolist()
    accessors += map(schema.Accessor, repeat(schema.FLOAT), counts, repeat(TYPES[width]), repeat(view), offsets)

    seconds, edges = curves.seconds.astype("<f4", copy=False).tobytes(), (curves.starts * 4).tolist()
    timelines = list(map(seconds.__getitem__, map(slice, edges, edges[1:])))
    inputs = dict.fromkeys(timelines, 0)
    joined = np.frombuffer(b"".join(inputs), "<f4")
    view, start = buffer.view(joined), 0
    for timeline in inputs:
        count = len(timeline) // 4
        bounds = [joined.item(start)], [joined.item(start + count - 1)]
        inputs[timeline] = buffer.add(schema.Accessor(schema.FLOAT, count, "SCALAR", view, 4 * start, *bounds))
        start += count
    modes: list[Literal["STEP", "LINEAR"]] = ["STEP" if held else "LINEAR" for held in curves.held.tolist()]
    return map(schema.AnimationSampler, map(inputs.__getitem__, timelines), range(first_output, len(accessors)), modes)


def _sampler(curve: Curve | MaterialCurve, buffer: BufferWriter) -> schema.AnimationSampler:
    seconds, values = buffer.accessor(curve.seconds, bounds=True), buffer.accessor(curve.values)
    return schema.AnimationSampler(seconds, values, "STEP" if curve.held else "LINEAR")


def _morph_sampler(rig: Rig, clip: Clip, channels: list[int], buffer: BufferWriter) -> schema.AnimationSampler:
    """glTF keys all of a node's weights at once. Stored sparsely, a target for every frame stays linear in size."""
    curves = {curve.target: curve for curve in clip.morph_weights}
    rest = [Curve(c, np.zeros(1), np.array([[rig.scene.morph_channels[c].weight]])) for c in channels]
    own = [curves.get(still.target, still) for still in rest]
    held = all(curve.held or len(curve.seconds) == 1 for curve in own)
    own = [curve if held or not curve.held else _as_ramps(curve) for curve in own]
    seconds = np.unique(np.concatenate([[clip.duration], *(curve.seconds for curve in own)]).astype(np.float32))
    places, weights = [], []
    for column, curve in enumerate(own):
        own_seconds, values = curve.seconds.astype(np.float32), curve.values[:, 0]
        first, last = np.searchsorted(seconds, own_seconds[[0, -1]])
        rows = np.arange(0 if values[0] else first, len(seconds) if values[-1] else last + 1)
        if held:
            found = values[np.maximum(np.searchsorted(own_seconds, seconds[rows], "right") - 1, 0)]
        else:
            found = np.interp(seconds[rows], own_seconds, values)
        places.append(rows[found != 0] * len(own) + column)
        weights.append(found[found != 0])
    order = np.argsort(all_places := np.concatenate(places))
    output = buffer.sparse_scalars(len(seconds) * len(own), all_places[order], np.concatenate(weights)[order])
    return schema.AnimationSampler(buffer.accessor(seconds, bounds=True), output, "STEP" if held else "LINEAR")


def _as_ramps(curve: Curve) -> Curve:
    """Spell a held curve as a linear one, which reaches each key in the least time that float32 has."""
    seconds = np.repeat(curve.seconds.astype(np.float32), 2)[1:]
    seconds[1::2] = np.nextafter(seconds[1::2], np.float32(0))
    return Curve(curve.target, seconds, np.repeat(curve.values, 2, axis=0)[:-1])
