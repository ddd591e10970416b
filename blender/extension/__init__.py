"""oldbones in Blender: a thin layer that passes a GLB between the library and Blender's own glTF add-on."""

import bpy

from .exporting import ExportCir, ExportMod, ExportNiff
from .importing import ChooseGame, DropModel, ImportCharacter, ImportModel

_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    (ImportModel, DropModel, ChooseGame, ImportCharacter, ExportCir, ExportNiff, ExportMod)
)


def _import_menu(menu: bpy.types.Menu, context: bpy.types.Context) -> None:
    menu.layout.operator(ImportModel.bl_idname, text="CIR or NIFF (.cir/.niff)")
    menu.layout.operator(ChooseGame.bl_idname, text="The Longest Journey: character from the game")


def _export_menu(menu: bpy.types.Menu, context: bpy.types.Context) -> None:
    menu.layout.operator(ExportCir.bl_idname, text="The Longest Journey (.cir)")
    menu.layout.operator(ExportMod.bl_idname, text="The Longest Journey: as a mod")
    menu.layout.operator(ExportNiff.bl_idname, text="Nintendo 64 (.niff)")


def register() -> None:
    _register_classes()
    bpy.types.TOPBAR_MT_file_import.append(_import_menu)
    bpy.types.TOPBAR_MT_file_export.append(_export_menu)


def unregister() -> None:
    bpy.types.TOPBAR_MT_file_export.remove(_export_menu)
    bpy.types.TOPBAR_MT_file_import.remove(_import_menu)
    _unregister_classes()
