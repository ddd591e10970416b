"""File > Export."""

from functools import partial
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy_extras.io_utils import ExportHelper

import oldbones

from .bridge import ORIGIN, export_glb, imported_root, parts_of, run


def _chosen_objects(context: bpy.types.Context, selected_only: bool) -> list[bpy.types.Object]:
    chosen = context.selected_objects if selected_only else context.visible_objects
    return [*chosen, *filter(None, (o.find_armature() for o in chosen))]


def _original(origin: Any) -> dict[str, Any]:
    """Return the options that put an export on the skeleton that it was imported with."""
    if "game" in origin:
        return oldbones.open_game(origin["game"]).like(origin["character"], origin["variant"] or None)
    return {"like": origin["file"]} if origin["file"].lower().endswith(".cir") else {}


class _Export(ExportHelper):
    selected_only: BoolProperty(name="Selected Only", description="Otherwise all that is visible")
    replace: BoolProperty(
        name="Replace Existing Files",
        description="Also replace clips and textures of the same name. The imported original is never replaced",
        options={"SKIP_SAVE"},
    )

    def execute(self, context: bpy.types.Context) -> set[str]:
        return run(self, partial(self.export, context))

    def scale_back(self, context: bpy.types.Context) -> float:
        root = imported_root(context)
        return 1 / root[ORIGIN]["scale"] if root else 1.0


class ExportCir(bpy.types.Operator, _Export):
    """Export a CIR, with its textures and clips"""

    bl_idname = "export_scene.oldbones_cir"
    bl_label = "Export CIR"
    filename_ext = ".cir"

    filter_glob: StringProperty(default="*.cir", options={"HIDDEN"})
    keep_skeleton: BoolProperty(
        name="Keep the Game's Clips Working",
        description="Write an imported character for its original skeleton, and no clips",
        default=True,
    )

    def export(self, context: bpy.types.Context, glb: Path) -> oldbones.Report:
        root = imported_root(context)
        if self.keep_skeleton and root and (original := _original(root[ORIGIN])):
            export_glb(
                glb, _chosen_objects(context, True) if self.selected_only else parts_of(root, context), clips=False
            )
            return oldbones.convert(glb, self.filepath, force=self.replace, **original)
        export_glb(glb, _chosen_objects(context, self.selected_only), clips=True)
        return oldbones.convert(glb, self.filepath, force=self.replace, scale=self.scale_back(context))


class ExportNiff(bpy.types.Operator, _Export):
    """Export a NIFF for Nintendo's converters"""

    bl_idname = "export_scene.oldbones_niff"
    bl_label = "Export NIFF"
    filename_ext = ".niff"

    filter_glob: StringProperty(default="*.niff", options={"HIDDEN"})
    skin: EnumProperty(
        name="Skin",
        items=[("envelope", "Envelope", "Keep every weight"), ("cluster", "Cluster", "Refit to one joint a vertex")],
    )
    clip: StringProperty(name="Clip", description='An action\'s name, "all" for a file each, or empty for the first')

    def export(self, context: bpy.types.Context, glb: Path) -> oldbones.Report:
        export_glb(glb, _chosen_objects(context, self.selected_only), clips=True)
        options = {"skin": self.skin, "clip": self.clip or None, "scale": self.scale_back(context)}
        return oldbones.convert(glb, self.filepath, force=self.replace, **options)


class ExportMod(bpy.types.Operator):
    """Put a character that was imported from the game back, as a ScummVM mod"""

    bl_idname = "export_scene.oldbones_mod"
    bl_label = "Export as a mod"

    mod: StringProperty(name="Mod", description="Its folder's name, in the game's mods folder", default="my_mod")
    replace: BoolProperty(name="Replace", description="If the mod has this character already", options={"SKIP_SAVE"})

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Select a character that was imported from the game")
        root = imported_root(context)
        return root is not None and "game" in root[ORIGIN]

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        return context.window_manager.invoke_props_dialog(self)

    def execute(self, context: bpy.types.Context) -> set[str]:
        return run(self, partial(self.export, context))

    def export(self, context: bpy.types.Context, glb: Path) -> oldbones.Report:
        root = imported_root(context)
        origin, folder = root[ORIGIN], Path(root[ORIGIN]["game"], "mods", bpy.path.clean_name(self.mod))
        export_glb(glb, parts_of(root, context), clips=False)
        variant = origin["variant"] or None
        report = oldbones.mod(origin["game"], origin["character"], glb, folder, variant=variant, force=self.replace)
        self.report({"INFO"}, f"Wrote {len(report.outputs)} files to {folder}")
        return report
