"""Whether a clip was made for a skeleton, judged by the lengths of its bones."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from oldbones.converters.tlj.faults import joint_parents, read_character
from oldbones.converters.tlj.importing import codes
from oldbones.converters.tlj.importing.ani import ClipFile
from oldbones.converters.tlj.importing.faces import meshes_of
from oldbones.diagnostics import InputError, Report
from oldbones.files import open_source
from oldbones.formats.tlj.cir import Cir
from oldbones.rigging.bind.recovery import bind_pose
from oldbones.scene.algebra import length
from oldbones.scene.arrays import Floats

# Shares by which bones differ. A clip may move joints a little, and a loose mesh gives lengths only roughly.
_SAME = 0.02
LIKE = 0.15


def clips_that_fit(
    cir: Cir,
    own: list[ClipFile],
    doubtful: dict[Path, Path | None],
    rivals: list[Path],
    relative: Path | None,
    report: Report,
) -> list[ClipFile]:
    """Choose among clips that are not named after the model. `doubtful` gives the model that each is named after.

    One that names another model must have the very same bones. One that names none must be like this model's, and
    no closer to a rival's. `relative` is the model that this one is named after, as an outfit is.
    """
    count, candidates = len(cir.joints), []
    for path, owner in doubtful.items():
        try:
            clip = ClipFile.read(path.stem, open_source(path))
        except InputError as error:
            if owner is None:
                report.add(codes.COMPANION_SKIPPED(f"it is damaged: {error.diagnostic.message}", file=str(path)))
            continue
        if clip.covers(count):
            candidates.append((clip, owner))
    if not candidates:
        return []
    bones = mesh_bones(cir)
    bones = np.where(np.isnan(bones), _clip_bones(own[0], count), bones) if own else bones
    others = _rival_bones(rivals, {len(clip.ani.tracks) for clip, owner in candidates if owner is None} | {count})
    any_exact = bool(own) or any(len(clip.ani.tracks) == count for clip, _ in candidates)

    chosen, guesses = [], []
    for clip, owner in candidates:
        misfit, exact = bone_misfit(bones, clip), len(clip.ani.tracks) == count
        if owner is not None:
            fits, sure = misfit <= _SAME or (np.isnan(misfit) and exact and owner == relative), owner == relative
        else:
            theirs = [bone_misfit(other, clip) for other in others if len(other) == len(clip.ani.tracks)]
            unopposed = exact or not (theirs or (any_exact and np.isnan(misfit)))
            fits = unopposed and not misfit > LIKE and not any(their + _SAME / 4 < misfit for their in theirs)
            fits &= not (np.isnan(misfit) and any(their <= _SAME for their in theirs))
            sure = all(their > misfit + _SAME / 4 for their in theirs)
        chosen += [clip] * bool(fits)
        guesses += [clip.name] * bool(fits and not sure)
    if guesses:
        message = f"took {', '.join(guesses)}, which fit but may be another model's in this folder; --anim chooses"
        report.add(codes.COMPANION_GUESSED(message))
    return chosen


def _rival_bones(paths: list[Path], joint_counts: set[int]) -> list[Floats]:
    found = []
    for path in paths:
        with suppress(InputError):  # a damaged model is no rival
            if len((cir := read_character(open_source(path))).joints) in joint_counts:
                found.append(mesh_bones(cir))
    return found


def mesh_bones(cir: Cir) -> Floats:
    """Return each joint's distance from its parent, or NaN where the vertices do not determine it."""
    parents = joint_parents(cir)
    parts = [mesh.influences for mesh in meshes_of(cir, "")]
    joint_to_mesh, pieces = bind_pose(parts, parents, np.tile(np.eye(4), (len(parents), 1, 1)))
    origins = joint_to_mesh[:, :3, 3]
    return np.where((parents >= 0) & (pieces == pieces[parents]), length(origins - origins[parents]), np.nan)


def _clip_bones(clip: ClipFile, count: int) -> Floats:
    """Return the same from a clip's first keys. Joint 0 has no bone."""
    bones = np.full(count, np.nan)
    for track in clip.ani.tracks:
        if 0 < track.joint_index < count and len(track.keys):
            bones[track.joint_index] = length(track.keys["position"][0])
    return bones


def bone_misfit(bones: Floats, clip: ClipFile) -> float:
    """Return the mean share by which the bones differ, or NaN if none is known.

    The worst fifth are left out, since a clip may carry a few joints far from their parents.
    """
    found = _clip_bones(clip, len(bones))
    longer = np.maximum(bones, found)
    known = longer > 1e-3 * np.max(longer, initial=0, where=~np.isnan(longer))
    shares = np.sort(np.abs(bones - found)[known] / longer[known])
    return float(shares[: len(shares) - len(shares) // 5].mean()) if len(shares) else np.nan
