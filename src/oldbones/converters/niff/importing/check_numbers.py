"""Numbers that are NaN, absurdly large or out of order."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike

from oldbones.converters.niff.importing.file import NiffFile
from oldbones.converters.niff.importing.stored_keys import (
    anims_in_force,
    curves_in_force,
    scroll_seconds,
    slopes_in_force,
)
from oldbones.converters.niff.importing.tracks import to_seconds
from oldbones.diagnostics import Diagnostic, InputError, limits
from oldbones.diagnostics.codes import BAD_VALUE, NOT_FINITE
from oldbones.diagnostics.limits import Limit
from oldbones.formats.niff.animation import KEY, AnimGroup
from oldbones.formats.niff.geometry import REFERENCES
from oldbones.scene.arrays import Floats

_Faults = Iterator[Diagnostic]
_POOLS = (
    "vtx_groups",
    "vtx_nv_groups",
    "tri_nv_groups",
    "vtx_color_groups",
    "tri_color_groups",
    "st_groups",
    "weight_groups",
)
_FIELDS = {
    "mats": ("prim", "block/emission", "block/diffuse"),
    "joints": ("length", "plane_axis"),
    "cams": ("near", "far", "fovy", "aspect"),
}


def number_faults(file: NiffFile) -> _Faults:
    return chain(_group_faults(file), _field_faults(file), _animation_faults(file))


def _group_faults(file: NiffFile) -> _Faults:
    for kind, pool in zip(_POOLS, file.pools, strict=True):
        if not _sane(pool.values):
            field = "weight" if kind == "weight_groups" else "values"
            for ref in file.refs(kind):
                yield from _values(file, getattr(file[ref], field), f"{ref.path}/{field}/{{}}")


def _field_faults(file: NiffFile) -> _Faults:
    for kind, fields in _FIELDS.items():
        for ref in file.refs(kind):
            for field in fields:
                holder = file[ref].block if "/" in field else file[ref]
                yield from _values(file, getattr(holder, field.removeprefix("block/")), f"{ref.path}/{field}")
    for ref in file.refs("lights"):
        for number, light in enumerate(file[ref].dir_lights):
            yield from _values(file, light.colour, f"{ref.path}/dir_lights/{number}/colour")
            yield from _values(file, light.vector, f"{ref.path}/dir_lights/{number}/vector")
    for number, envelope in enumerate(file.niff.envelopes):
        for part, record in enumerate(envelope.weighted):
            path = f"/envelopes/{number}/weighted/{part}/affected_node_num"
            yield from _past(file, limits.INFLUENCES, len(record.weight_group_index), path)


def _animation_faults(file: NiffFile) -> _Faults:
    for ref in file.refs("anim_groups"):
        yield from _anim_group_faults(file, file[ref], ref.path)
    for ref in file.refs("mats"):
        if len(keys := file[ref].block.prim_keys):
            yield from _values(file, keys["rgba"], f"{ref.path}/block/prim_keys/{{}}/rgba")
            yield from _times(file, to_seconds(keys["key"]), f"{ref.path}/block/prim_keys/{{}}/key")
    for ref in file.refs("texs"):
        yield from _times(file, scroll_seconds(file[ref]), f"{ref.path}/tracks/offset_key/{{}}")
    for ref in file.refs("tri_groups"):
        for name in REFERENCES if file[ref].tri_anim_type else ():
            yield from _times(file, to_seconds(getattr(file[ref], name).frames), f"{ref.path}/{name}/frames/{{}}")


def _anim_group_faults(file: NiffFile, group: AnimGroup, path: str) -> _Faults:
    if len(anims := anims_in_force(group)):
        for field in "translate", "rotate", "scale":
            yield from _values(file, anims[field], f"{path}/anims/{{}}/{field}")
        frames = anims["key"] if group.anim_type == KEY else np.arange(len(anims))
        yield from _times(file, to_seconds(frames, group.frame_rate), f"{path}/anims/{{}}/key")
    for name, keys in curves_in_force(group).items():
        yield from _values(file, keys["value"], f"{path}/block/{name}/{{}}/value")
        if len(keys) > 1:
            slopes = np.where(slopes_in_force(keys)[:, None], keys["slope"], 0)
            yield from _values(file, slopes, f"{path}/block/{name}/{{}}/slope")
            yield from _times(file, to_seconds(keys["key"], group.frame_rate), f"{path}/block/{name}/{{}}/key")


def _sane(values: ArrayLike) -> bool:
    return bool(np.abs(values).max(initial=0) <= limits.COORDINATE.most)


def _values(file: NiffFile, values: ArrayLike, path: str) -> _Faults:
    """Blame the first bad number. `path` has a `{}` for its row, unless the values are one vector or one number."""
    if _sane(values):
        return
    values = np.asarray(values)
    wrong = ~(np.abs(values) <= limits.COORDINATE.most)
    place = np.argwhere(wrong)[0].tolist()
    path = "/".join([path.format(*place), *map(str, place[path.count("{}") :])])
    if np.isfinite(value := values[tuple(place)]):
        yield from _past(file, limits.COORDINATE, abs(float(value)), path)
    else:
        yield file.where.blame(NOT_FINITE, f"a number is needed here, not {value}", path, int(wrong.sum()))


def _times(file: NiffFile, seconds: Floats, path: str) -> _Faults:
    """A lone key is a constant, whatever its frame."""
    if len(seconds) < 2:
        return
    if (falls := seconds[1:] < seconds[:-1]).any():
        yield file.where.blame(BAD_VALUE, "this key's frame is before the last one's", path.format(falls.argmax() + 1))
    else:
        yield from _past(file, limits.CLIP_SECONDS, seconds[-1], path.format(len(seconds) - 1))


def _past(file: NiffFile, limit: Limit, found: float, path: str) -> _Faults:
    if found > limit.most:
        try:
            limit.check(found, file=file.source.name, path=path, offset=file.where.offset(path))
        except InputError as error:
            yield error.diagnostic
