"""Reading an AnimGroup: static, FULL, KEY, or the channel curves of 2.0."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from oldbones.binary import Table
from oldbones.converters.niff.importing.codes import MEANING_GUESSED
from oldbones.converters.niff.importing.file import External, Found, NiffFile, Ref
from oldbones.converters.niff.importing.library import Library
from oldbones.converters.niff.importing.motion import NO_ROTATION, ONE, XYZ, ZERO, Motion, Order, Rotation, from_euler
from oldbones.converters.niff.importing.stored_keys import (
    HERMITE_CODE,
    anims_in_force,
    curves_in_force,
    slopes_in_force,
)
from oldbones.converters.niff.importing.tracks import HERMITE, HOLD, LINEAR, SLERP, Track, frame_seconds, to_seconds
from oldbones.formats.niff.animation import CONSTRAINTS, KEY, AnimGroup

_ROTATION_BITS = 0x0F1F  # the five rotation curves and the four rotation constraints
_SCALE_ROUNDING = 1e-6
_NO_ANGLE = Track.constant(0)


def group_of(file: NiffFile, node: Ref) -> Found | None:
    ref = file.ref("anim_groups", file[node].obj_anim_link if node.kind == "objs" else file[node].anim_index)
    return Found(file, ref) if ref else None


def constraints_of(found: Found) -> Iterator[tuple[str, Ref | External]]:
    """Yield the name and target of each constraint that is switched on."""
    block = found.record.block
    for slot, name in enumerate(CONSTRAINTS):
        if block.channels >> 8 + slot & 1:
            pair = slice(2 * slot, 2 * slot + 2)
            file, obj_name = block.external_target[pair]
            external = External(file, obj_name, f"{found.ref.path}/block/external_target/{pair.start}")
            yield name, found.file.node_ref(*block.target[pair]) or external


def read_motion(found: Found, library: Library) -> Motion:
    """Return a group's curves. Its constraints have no targets yet."""
    group: AnimGroup = found.record
    order = _order(found, library)
    motion = _from_channels(group, order) if group.block.channels else _from_anims(group, order)
    motion.frame_rate = group.frame_rate
    motion.blame = partial(found.file.where.blame, path=f"{found.ref.path}/block/target")
    if group.frame_rate > 2 and any(motion.moving_tracks()):
        rate = 1 / frame_seconds(group.frame_rate)
        message = f"a frame_rate of {group.frame_rate} is taken as {rate:.4g} frames a second"
        library.say(MEANING_GUESSED, message, found.file, f"{found.ref.path}/frame_rate")
    return motion


def _order(found: Found, library: Library) -> Order:
    """The low three bytes are the ranks of X, Y and Z."""
    ranks = found.record.rot_order.to_bytes(4, "big")[1:]
    if sorted(ranks) == [1, 2, 3]:
        return tuple(ranks.index(rank) for rank in (1, 2, 3))
    message = "the rotation order is none of the six, and is taken as XYZ"
    library.say(MEANING_GUESSED, message, found.file, f"{found.ref.path}/rot_order")
    return XYZ


def _from_anims(group: AnimGroup, order: Order) -> Motion:
    anims = anims_in_force(group)
    if not len(anims):
        return Motion(states_rotation=True)
    keyed = group.anim_type == KEY
    seconds = to_seconds(anims["key"] if keyed else np.arange(len(anims)), group.frame_rate)
    # Nintendo's converters play an eased key as linear.
    modes = np.where(anims["interpolation"][:-1], LINEAR, HOLD) if keyed else np.full(len(anims) - 1, LINEAR)
    translation, angles, scale = (
        Track(seconds, anims[field].astype(np.float64), modes) for field in ("translate", "rotate", "scale")
    )
    angles = angles.settled()
    rotation = Rotation("euler", (angles,), order)
    if angles.moves and not keyed:  # a FULL group's angles may jump from frame to frame
        rotation = Rotation(
            "quaternion", (Track(seconds, from_euler(angles.values, order), np.full_like(modes, SLERP)),)
        )
    return Motion(translation.settled(), rotation, _scale(scale), states_rotation=True)


def _from_channels(group: AnimGroup, order: Order) -> Motion:
    tracks = {name: _curve(keys, group.frame_rate) for name, keys in curves_in_force(group).items()}
    angles = tuple(tracks.get(name, _NO_ANGLE) for name in ("rotate_x", "rotate_y", "rotate_z"))
    if "rotate_axis" in tracks:
        rotation = Rotation("axis_angle", (tracks["rotate_axis"],))
    elif "orientation_xy" in tracks:
        rotation = Rotation("x_and_y_axes", (tracks["orientation_xy"],))
    else:
        rotation = NO_ROTATION if angles == (_NO_ANGLE,) * 3 else Rotation("euler", angles, order)
    scale, unique_scale = (_scale(tracks.get(name, ONE)) for name in ("classical_scale", "unique_scale"))
    states_rotation = bool(group.block.channels & _ROTATION_BITS)
    return Motion(tracks.get("translation", ZERO), rotation, scale, unique_scale, states_rotation=states_rotation)


def _curve(keys: Table, frame_rate: int) -> Track:
    if len(keys) == 1:
        return Track.constant(*keys["value"][0].tolist())
    codes = keys["interpolation"][:-1]
    hermite = codes == HERMITE_CODE
    modes = np.where(hermite, HERMITE, np.where(codes, LINEAR, HOLD))
    slopes = None
    if hermite.any():
        per_frame = np.where(slopes_in_force(keys)[:, None], keys["slope"], 0).astype(np.float64)
        slopes = per_frame / frame_seconds(frame_rate)
    return Track(to_seconds(keys["key"], frame_rate), keys["value"].astype(np.float64), modes, slopes).settled()


def _scale(track: Track) -> Track:
    """Real scales miss 1 by rounding."""
    if track is ONE or (track := track.settled(2 * _SCALE_ROUNDING)).moves:
        return track
    return ONE if np.abs(track.values - 1).max() <= _SCALE_ROUNDING else track
