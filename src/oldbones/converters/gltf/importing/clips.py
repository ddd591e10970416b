"""A glTF's animations."""

import re
from collections import defaultdict
from functools import cached_property

import numpy as np
from msgspec import Struct

from oldbones.converters.gltf.importing.codes import CLIP_SHIFTED, SPLINES_BAKED
from oldbones.converters.gltf.importing.common import drop, extras_of
from oldbones.converters.gltf.importing.materials import Materials
from oldbones.converters.gltf.importing.nodes import unit_rotations
from oldbones.converters.gltf.importing.splines import baked
from oldbones.diagnostics import limits
from oldbones.diagnostics.codes import BAD_VALUE, RENAMED
from oldbones.files import unique_names
from oldbones.formats.gltf import extensions, schema
from oldbones.formats.gltf.accessors import Reader
from oldbones.scene import Clip, Curve, Curves, MaterialCurve, Scene, posing
from oldbones.scene.arrays import Floats, Integers
from oldbones.scene.clip import separate

_SPLINE_TOLERANCE = 1e-5  # of the model's diagonal for translations; otherwise of 1
_BYTES_PER_CLIP, _BYTES_PER_CURVE, _BYTES_PER_BAKED_KEY = 32_768, 1024, 128  # with what it takes to make them
_TYPES = {
    "translation": "VEC3",
    "rotation": "VEC4",
    "scale": "VEC3",
    "weights": "SCALAR",
    "colour": "VEC4",
    "uv_offset": "VEC2",
    "uv_scale": "VEC2",
}
_NODE_FIELDS = ("translation", "rotation", "scale", "weights")
_NODE_POINTER = r"/nodes/(\d{1,9})/(translation|rotation|scale|weights)"
_MATERIAL_POINTER = (
    r"/materials/(\d{1,9})/pbrMetallicRoughness/"
    r"(?:baseColorFactor|baseColorTexture/extensions/KHR_texture_transform/(offset|scale))"
)


class _Track(Struct, gc=False):
    """A curve as the file has it. A spline's values are (keys, 3, width)."""

    target: int
    seconds: Floats
    values: Floats
    interpolation: str
    path: str


def import_clips(reader: Reader, scene: Scene, channels_of_node: dict[int, range], materials: Materials) -> list[Clip]:
    """`scene` has all but its clips. Nameless clips are named by their position, and repeated names are numbered."""
    animations, clips = reader.document.animations, _Clips(reader, scene, channels_of_node, materials)
    reader.spend(len(animations) * _BYTES_PER_CLIP, "/animations")
    given = [animation.name or f"clip_{index}" for index, animation in enumerate(animations)]
    names = unique_names(given, same=str)
    if repeats := sum(old != new for old, new in zip(given, names, strict=True)):
        reader.report.add(
            RENAMED("a clip has the name of another, so it is numbered", path="/animations", count=repeats)
        )
    return [clips.clip(name, animations[index], f"/animations/{index}") for index, name in enumerate(names)]


class _Clips:
    def __init__(self, reader: Reader, scene: Scene, channels_of_node: dict[int, range], materials: Materials) -> None:
        self.reader, self.scene, self.channels_of_node, self.materials = reader, scene, channels_of_node, materials
        self.baked_keys = 0

    def clip(self, name: str, animation: schema.Animation, path: str) -> Clip:
        tracks: dict[str, dict[int, _Track]] = defaultdict(dict)  # of two for one target, the later one counts
        for number, channel in enumerate(animation.channels):
            here = f"{path}/channels/{number}"
            if found := self._target(channel.target, here):
                sampler = self.reader.item(animation.samplers, channel.sampler, f"{here}/sampler")
                for track in self._tracks(*found, sampler, f"{path}/samplers/{channel.sampler}"):
                    tracks[found[0]][track.target] = track
        every = [track for group in tracks.values() for track in group.values()]
        clip = Clip(name, self._put_in_order(every, path), extras=extras_of(self.reader, animation, path))
        self.baked_keys = 0
        clip.translations, clip.rotations, clip.scales, clip.morph_weights = (
            self._curves(field, list(tracks[field].values()), path) for field in _NODE_FIELDS
        )
        for field in ("colour", "uv_offset", "uv_scale"):
            for curve in self._curves(field, list(tracks[field].values()), path) if field in tracks else ():
                clip.materials.append(self._material_curve(field, curve))
        return clip

    def _target(self, target: schema.ChannelTarget, path: str) -> tuple[str, int] | None:
        """Return the field that a channel drives, and whose it is: a node's or a scene material's."""
        if target.node is not None and target.path in _NODE_FIELDS:
            self.reader.item(self.reader.document.nodes, target.node, f"{path}/target/node")
            return target.path, target.node
        link = self.reader.extension(target, "KHR_animation_pointer", extensions.AnimationPointer, f"{path}/target")
        if link and (match := re.fullmatch(_NODE_POINTER, link.pointer)):
            return self._target(schema.ChannelTarget(match[2], int(match[1])), path)
        if link and (match := re.fullmatch(_MATERIAL_POINTER, link.pointer)):
            field, index = f"uv_{match[2]}" if match[2] else "colour", self.materials.index_of.get(int(match[1]))
            if index is not None and self._can_drive(field, index):
                return field, index
        drop(self.reader, "curves of anything but nodes, morphs, base colours and texture placement", path)
        return None

    def _can_drive(self, field: str, material: int) -> bool:
        """A texture's resting transform is baked in, and only a plain scale can be taken out from under a new one."""
        rest = self.materials.mappings[material]
        if field == "uv_scale" and (rest.rotation or any(rest.offset) or min(map(abs, rest.scale)) < 1e-6):
            return False
        return field == "colour" or self.scene.materials[material].texture is not None

    def _material_curve(self, field: str, curve: Curve) -> MaterialCurve:
        material, seconds, values, held = curve
        rest = self.materials.mappings[material]
        if field == "colour":
            return MaterialCurve(material, "colour", seconds, np.clip(values, 0, 1), held)
        if field == "uv_offset":
            return MaterialCurve(material, "uv_offset", seconds, values - rest.offset, held)
        return MaterialCurve(material, "uv_scale", seconds, values / rest.scale, held)

    def _tracks(self, field: str, owner: int, sampler: schema.AnimationSampler, path: str) -> list[_Track]:
        """Read a sampler: one track, or one for each morph weight of a node."""
        targets = self.channels_of_node.get(owner, ()) if field == "weights" else (owner,)
        if not targets:
            return []
        seconds = self.reader.floats(sampler.input, f"{path}/input", "SCALAR")[:, 0]
        values = self.reader.floats(sampler.output, f"{path}/output", _TYPES[field])
        shape = (len(seconds), 3) if sampler.interpolation == "CUBICSPLINE" else (len(seconds),)
        if not len(seconds) or len(values) != len(seconds) * len(targets) * (3 if len(shape) > 1 else 1):
            raise self.reader.error(BAD_VALUE, f"{len(values):,} values do not suit {len(seconds):,} key times", path)
        self.reader.spend(4 * values.nbytes + _BYTES_PER_CURVE * len(targets), path)
        values = values.reshape(*shape, len(targets), -1)
        return [_Track(t, seconds, values[..., n, :], sampler.interpolation, path) for n, t in enumerate(targets)]

    def _put_in_order(self, tracks: list[_Track], path: str) -> float:
        """Make every track's times rise strictly from 0 or later, and return the last of all."""
        if not tracks:
            return 0.0
        seconds = np.concatenate([track.seconds for track in tracks])
        ends = np.cumsum([len(track.seconds) for track in tracks])
        steps = np.diff(seconds, append=np.inf)
        steps[ends - 1] = 1
        for faulty in np.flatnonzero(~(steps >= 0) | ~np.isfinite(seconds))[:1]:
            culprit = tracks[np.searchsorted(ends, faulty, "right")]
            raise self.reader.error(BAD_VALUE, "the key times are not rising numbers", f"{culprit.path}/input")
        start = min(float(seconds.min()), 0.0)
        limits.CLIP_SECONDS.check(float(seconds.max()) - start, file=self.reader.source.name, path=path)
        if start < 0:
            self.reader.report.add(
                CLIP_SHIFTED("a clip starts before time 0, so it is moved to start there", path=path)
            )
        elif steps.all():
            return float(seconds.max())
        for track in tracks:
            track.seconds = separate(track.seconds - np.float32(start))
        return max(float(track.seconds[-1]) for track in tracks)

    def _curves(self, field: str, tracks: list[_Track], path: str) -> Curves:
        plain = self._packed([track for track in tracks if track.interpolation != "CUBICSPLINE"])
        if field == "rotation" and len(plain):
            plain.values = unit_rotations(plain.values)
        if len(plain) == len(tracks):
            return plain
        splines = self._packed([track for track in tracks if track.interpolation == "CUBICSPLINE"])
        message = f"a spline became linear keys, within {_SPLINE_TOLERANCE:g} of it"
        self.reader.report.add(SPLINES_BAKED(message, path=path, count=len(splines)))
        tolerances = _SPLINE_TOLERANCE * self._units(field, splines.targets)
        return Curves.join([plain, baked(splines, tolerances, field == "rotation", lambda n: self._grow(n, path))])

    def _packed(self, tracks: list[_Track]) -> Curves:
        curves = Curves.pack([Curve(t.target, t.seconds, t.values, t.interpolation == "STEP") for t in tracks])
        if not np.abs(curves.values).max(initial=0) <= limits.COORDINATE.most:
            for track in tracks:
                self.reader.finite(track.values, f"{track.path}/output")
        return curves

    def _grow(self, keys: int, path: str) -> None:
        self.baked_keys += keys
        limits.BAKED_KEYS.check(self.baked_keys, file=self.reader.source.name, path=path)
        self.reader.spend(keys * _BYTES_PER_BAKED_KEY, path)

    def _units(self, field: str, targets: Integers) -> Floats:
        """Return (C,) the change in each curve that moves the model by about its own size."""
        if field == "translation":
            return self._diagonal_in_parent_space[targets]
        return np.full(len(targets), 0.5 if field == "rotation" else 1.0)  # a quaternion moves by half the angle

    @cached_property
    def _diagonal_in_parent_space(self) -> Floats:
        stretch = np.linalg.norm(posing.joint_to_world(self.scene)[:, :3, :3], axis=1).max(1)
        of_parent = np.append(np.where(stretch > 0, stretch, 1), 1)[self.scene.parents]
        return posing.diagonal(self.scene.pose()) / of_parent
