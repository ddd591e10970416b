"""ANI files as clips. All tracks of all clips are converted as one array."""

import numpy as np
from msgspec import Struct

from oldbones.binary import Locator
from oldbones.converters.tlj.axes import MIRROR_QUATERNION, MIRROR_VECTOR
from oldbones.converters.tlj.faults import ani_faults, raise_first
from oldbones.converters.tlj.importing import codes
from oldbones.converters.tlj.importing.word_rows import word_rows
from oldbones.diagnostics import Report
from oldbones.files import Source
from oldbones.files.names import encodable
from oldbones.formats.tlj.ani import Ani, Tracks, read_ani
from oldbones.scene import Clip, Curve, Curves
from oldbones.scene.algebra import IDENTITY_ROTATION, length
from oldbones.scene.arrays import Floats
from oldbones.scene.clip import separate

_UNIT_WITHIN = 1e-5  # float32 rounding stays under 2e-7


class ClipFile(Struct, eq=False):
    name: str
    source: Source
    ani: Ani

    @classmethod
    def read(cls, name: str, source: Source) -> "ClipFile":
        ani = read_ani(source)
        raise_first(ani_faults(ani, Locator(source, Ani)))
        return cls(encodable(name), source, ani)

    def covers(self, joint_count: int) -> bool:
        return set(self.ani.tracks.joint_indices).issuperset(range(joint_count))


def import_clips(files: list[ClipFile], posed: set[int], joint_count: int, report: Report) -> list[Clip]:
    """Convert the tracks of the `posed` joints."""
    if not files:
        return []
    played = [_played_tracks(file, posed, joint_count, report) for file in files]
    words = word_rows([tracks.keys for tracks in played])
    seconds, rotations, translations = words[0].view("<u4") / 1000, words[1:5].T, words[5:].T
    rotations *= MIRROR_QUATERNION
    translations *= MIRROR_VECTOR
    _normalise(rotations, report)

    joints = np.array([joint for tracks in played for joint in tracks.joint_indices], np.intp)
    starts = np.cumsum([0, *(count for tracks in played for count in tracks.key_counts)])
    durations = [file.ani.duration_ms / 1000 for file in files]
    irregular = seconds[starts[1:] - 1] > np.repeat(durations, [len(tracks) for tracks in played])
    stalled = np.flatnonzero(seconds[1:] <= seconds[:-1]) + 1
    owners = np.searchsorted(starts, stalled, "right") - 1
    irregular[owners[starts[owners] != stalled]] = True

    clips, linear, first = [], np.zeros(len(joints), bool), 0
    for file, tracks, duration in zip(files, played, durations, strict=True):
        own, edges = slice(first, first + len(tracks)), starts[first : first + len(tracks) + 1]
        keys, own_starts, first = slice(edges[0], edges[-1]), edges - edges[0], own.stop
        moves, turns = (
            Curves(joints[own], own_starts, seconds[keys], v[keys], linear[own]) for v in (translations, rotations)
        )
        if irregular[own].any():
            _report_irregular_times(file, moves, duration, report)
            moves, turns = _regular(moves, duration), _regular(turns, duration)
        clips.append(Clip(file.name, duration, moves, turns, _NO_CURVES, _NO_CURVES))
    return clips


_NO_CURVES = Curves.pack()


def _played_tracks(file: ClipFile, posed: set[int], joint_count: int, report: Report) -> Tracks:
    """Keep what the engine uses: for each joint, the last track filed under it."""
    tracks = file.ani.tracks
    if len(tracks) == len(posed) and set(tracks.joint_indices) == posed and all(tracks.key_counts):
        return tracks
    if len(tracks) > joint_count:
        message = f"the clip has {len(tracks)} tracks and the model {joint_count} joints; the rest are ignored"
        report.add(Locator(file.source, Ani).blame(codes.SURPLUS_TRACKS, message, "/tracks"))
    by_joint = {track.joint_index: track for track in tracks if track.joint_index in posed}
    if empty := [joint for joint, track in by_joint.items() if not len(track.keys)]:
        report.add(codes.EMPTY_TRACK(f"joint {empty[0]} has no keys", file=file.source.name, count=len(empty)))
    return Tracks.of([track for track in by_joint.values() if len(track.keys)])


def _normalise(rotations: Floats, report: Report) -> None:
    """The engine uses quaternions as stored, so one that is not of length 1 shears a little. glTF cannot."""
    sizes = length(rotations)
    off = np.abs(sizes - 1)
    if off.max(initial=0) > _UNIT_WITHIN:
        message = f"rotation keys are off length 1 by up to {off.max():.1e}, and poses differ by about as much"
        report.add(codes.ROTATIONS_NORMALISED(message, count=int((off > _UNIT_WITHIN).sum())))
        zero = sizes < 1e-12
        rotations[zero], sizes[zero] = IDENTITY_ROTATION, 1
    rotations /= sizes[:, None]


def _report_irregular_times(file: ClipFile, curves: Curves, duration: float, report: Report) -> None:
    if backwards := sum(int((np.diff(curve.seconds) < 0).sum()) for curve in curves):
        message = "a key is earlier than the one before it, and is taken to be at the same time"
        report.add(codes.KEYS_OUT_OF_ORDER(message, file=file.source.name, count=backwards))
    if late := sum(int((curve.seconds[1:] > duration).sum()) for curve in curves):
        report.add(codes.KEYS_PAST_END(f"{late} keys after {duration:g} s were cut", file=file.source.name))


def _regular(curves: Curves, duration: float) -> Curves:
    """Make times rise strictly, and end each curve at the duration with the value that it has then."""
    rising = Curves.pack([Curve(c.target, separate(np.maximum.accumulate(c.seconds)), c.values) for c in curves])
    end = float(np.float32(duration))
    final = rising.sample(np.array([end]), np.zeros((rising.targets.max() + 1, rising.values.shape[1])))[0]
    cut = []
    for curve in rising:
        if curve.seconds[-1] > end:
            early = curve.seconds < end
            values = np.vstack([curve.values[early], final[curve.target]])
            curve = Curve(curve.target, np.concatenate([curve.seconds[early], [end]]), values)
        cut.append(curve)
    return Curves.pack(cut)
