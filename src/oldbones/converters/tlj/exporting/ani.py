"""Clips as ANI files beside their CIR."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from oldbones.converters.registry import Export
from oldbones.converters.tlj.axes import MIRROR_QUATERNION, MIRROR_VECTOR
from oldbones.converters.tlj.exporting.codes import STALE_CLIPS
from oldbones.converters.tlj.exporting.names import clip_file_names
from oldbones.diagnostics import Report
from oldbones.files import Outputs, files_in, open_source
from oldbones.files.names import folded
from oldbones.formats.tlj import ani, cir
from oldbones.scene import Clip


def ani_of(clip: Clip, model: cir.Cir) -> ani.Ani:
    """Take a clip from `rigging.rebake`. It gets its model's generation of the format, and its `unknown_a`.

    In a later game of Funcom's, that field is a skeleton's signature, which model and clip share.
    """
    curves = clip.rotations
    keys = np.empty(len(curves.seconds), ani.KEY)
    keys["time_ms"] = np.rint(curves.seconds * 1000)
    keys["rotation"] = curves.values * MIRROR_QUATERNION
    keys["position"] = clip.translations.values * MIRROR_VECTOR
    tracks = ani.Tracks(curves.targets.tolist(), np.diff(curves.starts).tolist(), keys)
    version = 3 if model.version == 16 else 256
    return ani.Ani(version=version, unknown_a=model.unknown_a, duration_ms=round(clip.duration * 1000), tracks=tracks)


def clip_files(clips: Sequence[tuple[str, ani.Ani]], stem: str, export: Export) -> Outputs:
    names = clip_file_names(stem, [name for name, _ in clips])
    if export.folder is not None:
        point_out_stale_clips(export.folder, stem, names, export.report)
    return {name: ani.write_ani(clip) for name, (_, clip) in zip(names, clips, strict=True)}


def point_out_stale_clips(folder: Path, stem: str, names: list[str], report: Report) -> None:
    """Those of a model with a longer name are not stale, and nor are the original's clips or copies of them."""
    prefix, written = folded(f"{stem}_"), set(map(folded, names))
    others = tuple(f"{folded(p.stem)}_" for p in files_in(folder, ".cir") if folded(p.stem).startswith(prefix))
    found = {folded(path.name): path for path in files_in(folder, ".ani")}
    left = [
        path
        for key, path in found.items()
        if key.startswith(prefix) and not key.startswith(others) and key not in written
    ]
    if not left:
        return
    known = {open_source(path).data for path in report.inputs if path.suffix.lower() == ".ani"}
    if stale := [path.name for path in left if not known or open_source(path).data not in known]:
        listed = ", ".join(stale[:5]) + ", ..." * (len(stale) > 5)
        report.add(
            STALE_CLIPS(f"{len(stale)} older clips beside the output will load with it and may not fit: {listed}")
        )
