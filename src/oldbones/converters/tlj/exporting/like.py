"""Carrying over from an original CIR all that a scene does not hold."""

import numpy as np
from msgspec.structs import replace

from oldbones.converters.tlj.exporting.codes import BEYOND_ENGINE
from oldbones.diagnostics import Report
from oldbones.formats.tlj import cir
from oldbones.scene import Scene


def like_original(new: cir.Cir, original: cir.Cir, original_scene: Scene, report: Report) -> cir.Cir:
    """Return the original with the new faces and materials. The tables of several groups are joined in the one."""
    if len(original.table_1):
        report.add(BEYOND_ENGINE(f"the original's table 1 has {len(original.table_1)} rows, and the game allows none"))
    group, old_groups = new.groups[0], original.groups or new.groups
    tables_2 = [old.table_2 for old in (group, *old_groups) if old.table_2 is not None]
    table_3 = [row for old in old_groups for row in old.table_3 or []]
    whole = old_groups[-1].table_3 is not None  # otherwise the trailing bytes are what was left of the tables
    return replace(
        original,
        materials=[_like_material(material, original, original_scene) for material in new.materials],
        groups=[cir.Group(old_groups[0].name, group.faces, np.concatenate(tables_2), table_3)],
        trailing_bytes=original.trailing_bytes if whole else b"",
    )


def _like_material(new: cir.Material, original: cir.Cir, original_scene: Scene) -> cir.Material:
    pairs = zip(original.materials, original_scene.materials, strict=False)
    namesakes = [(old, loaded) for old, loaded in pairs if old.name.partition(b"\0")[0] == new.name]
    for old, _ in namesakes:
        if new.texture_name and new.texture_name.lower() == old.texture_name.lower():
            return old
    if not namesakes:
        return new
    old, loaded = namesakes[0]
    # A texture that was not at hand could not have been exported, and the game will still have it.
    texture_name = new.texture_name or (b"" if loaded.texture else old.texture_name)
    return replace(new, unknown_c=old.unknown_c, texture_name=texture_name)
