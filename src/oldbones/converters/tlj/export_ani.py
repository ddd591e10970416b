"""Clips as ANI files beside their CIR."""

from collections.abc import Sequence

import numpy as np

from oldbones.converters.registry import Export
from oldbones.converters.tlj.axes import MIRROR_QUATERNION, MIRROR_VECTOR
from oldbones.converters.tlj.export_codes import STALE_CLIPS
from oldbones.converters.tlj.export_names import clip_file_names
from oldbones.files import Outputs, files_in
from oldbones.files.names import folded
from oldbones.formats.tlj import ani, cir
from oldbones.scene import Clip


def ani_of(clip: Clip, model: cir.Cir) -> ani.Ani:
    """Take a clip from `rigging.rebake`. It is written in the same generation of the format as its model."""
    curves = clip.rotations
    keys = np.empty(len(curves.seconds), ani.KEY)
    keys["time_ms"] = np.rint(curves.seconds * 1000)
    keys["rotation"] = curves.values * MIRROR_QUATERNION
    keys["position"] = clip.translations.values * MIRROR_VECTOR
    tracks = ani.Tracks(curves.targets.tolist(), np.diff(curves.starts).tolist(), keys)
    return ani.Ani(version=3 if model.version == 16 else 256, duration_ms=round(clip.duration * 1000), tracks=tracks)


def clip_files(clips: Sequence[tuple[str, ani.Ani]], stem: str, export: Export) -> Outputs:
    names = clip_file_names(stem, [name for name, _ in clips])
    if clips:
        _point_out_stale_clips(stem, names, export)
    return {name: ani.write_ani(clip) for name, (_, clip) in zip(names, clips, strict=True)}


def _point_out_stale_clips(stem: str, names: list[str], export: Export) -> None:
    if export.folder is None:
        return
    written = set(map(folded, names))
    found = [path.name for path in files_in(export.folder, ".ani")]
    stale = [name for name in found if folded(name).startswith(folded(f"{stem}_")) and folded(name) not in written]
    if stale:
        listed = ", ".join(stale[:5]) + ", ..." * (len(stale) > 5)
        message = (
            f"{len(stale)} older clips in the output folder will load with this model and may not fit it: {listed}"
        )
        export.report.add(STALE_CLIPS(message))
