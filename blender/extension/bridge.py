"""What every operator needs: a GLB to pass along, the model's remembered origin, and Blender's reports."""

from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bpy

import oldbones

ORIGIN = "oldbones"
"""The custom property of an imported model's top objects. It holds `file`, or `game`, `character` and `variant`."""


def run(operator: bpy.types.Operator, work: Callable[[Path], oldbones.Report]) -> set[str]:
    """Call `work` with the path for a temporary GLB, and show what the library has to say."""
    with TemporaryDirectory(prefix="oldbones-") as folder:
        try:
            report = work(Path(folder) / "model.glb")
        except oldbones.Error as error:
            operator.report({"ERROR"}, str(error))
            return {"CANCELLED"}
    for diagnostic in sorted(report.diagnostics, key=lambda d: d.severity != "note"):  # the last one stays in view
        level = "INFO" if diagnostic.severity == "note" else "WARNING"
        operator.report({level}, str(diagnostic).replace(str(Path(folder) / "model.glb"), "Blender's export"))
    return {"FINISHED"}


def import_glb(glb: Path, origin: dict[str, Any]) -> None:
    before = set(bpy.data.objects)
    bpy.ops.import_scene.gltf(filepath=str(glb), import_pack_images=True, disable_bone_shape=True)
    for new in set(bpy.data.objects) - before:
        if new.parent is None:
            new[ORIGIN] = origin


def imported_root(context: bpy.types.Context) -> bpy.types.Object | None:
    """Return the imported model that the selection belongs to, or else the scene's only one."""
    for chosen in (context.active_object, *context.selected_objects):
        while chosen is not None:
            if ORIGIN in chosen:
                return chosen
            chosen = chosen.find_armature() or chosen.parent
    roots = [root for root in context.scene.objects if ORIGIN in root and root.type == "ARMATURE"]
    return roots[0] if len(roots) == 1 else None


def parts_of(root: bpy.types.Object, context: bpy.types.Context) -> list[bpy.types.Object]:
    """Return an armature with all that hangs from it or is deformed by it."""
    return [root, *root.children_recursive, *(o for o in context.scene.objects if o.find_armature() == root)]


def export_glb(glb: Path, objects: Iterable[bpy.types.Object], *, clips: bool) -> Path:
    """Export some objects, through a collection, so that the user's selection stays as it is."""
    collection = bpy.data.collections.new("oldbones export")
    try:
        for chosen in dict.fromkeys(objects):
            collection.objects.link(chosen)
        bpy.context.scene.collection.children.link(collection)
        bpy.ops.export_scene.gltf(
            filepath=str(glb),
            export_format="GLB",
            collection=collection.name,
            export_apply=not any(getattr(o.data, "shape_keys", None) for o in collection.objects),  # it would drop them
            export_animations=clips,
            export_all_influences=True,
        )
    finally:
        bpy.data.collections.remove(collection)
    return glb
