"""File > Import, and drag and drop."""

from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import bpy
from bpy.props import CollectionProperty, FloatProperty, StringProperty
from bpy_extras.io_utils import ImportHelper, poll_file_object_drop

import oldbones

from .bridge import import_glb, run

_SCALE = FloatProperty(name="Scale", description="Multiply every length by this", default=1.0, min=1e-6, max=1e6)


class ImportModel(bpy.types.Operator, ImportHelper):
    """Import a CIR with its clips and textures, or a NIFF"""

    bl_idname = "import_scene.oldbones"
    bl_label = "Import CIR or NIFF"
    bl_options = {"REGISTER", "UNDO"}

    filter_glob: StringProperty(default="*.cir;*.biff;*.niff;*.nif", options={"HIDDEN"})
    directory: StringProperty(subtype="DIR_PATH", options={"HIDDEN", "SKIP_SAVE"})
    files: CollectionProperty(type=bpy.types.OperatorFileListElement, options={"HIDDEN", "SKIP_SAVE"})
    scale: _SCALE

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        return self.execute(context) if self.files else super().invoke(context, event)  # dropped files need no dialog

    def execute(self, context: bpy.types.Context) -> set[str]:
        paths = [Path(self.directory, file.name) for file in self.files if file.name] or [Path(self.filepath)]
        outcomes = [run(self, partial(self.import_one, path.absolute())) for path in paths]
        return {"FINISHED"} if {"FINISHED"} in outcomes else {"CANCELLED"}

    def import_one(self, path: Path, glb: Path) -> oldbones.Report:
        report = oldbones.convert(path, glb, scale=self.scale)
        import_glb(glb, {"file": str(path), "scale": self.scale})
        return report


class DropModel(bpy.types.FileHandler):
    bl_idname = "IO_FH_oldbones"
    bl_label = "CIR or NIFF"
    bl_import_operator = ImportModel.bl_idname
    bl_file_extensions = ".cir;.biff;.niff;.nif"

    @classmethod
    def poll_drop(cls, context: bpy.types.Context) -> bool:
        return poll_file_object_drop(context)


class ChooseGame(bpy.types.Operator):
    """Import a character from an install of The Longest Journey"""

    bl_idname = "import_scene.oldbones_choose_game"
    bl_label = "Choose the game's folder"

    directory: StringProperty(subtype="DIR_PATH", options={"HIDDEN"})

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        _catalogue.cache_clear()
        try:
            _catalogue(self.directory)
        except oldbones.Error as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        bpy.ops.import_scene.oldbones_character("INVOKE_DEFAULT", game=self.directory)
        return {"FINISHED"}


@lru_cache(maxsize=1)
def _catalogue(folder: str) -> Any:
    """The search fields ask on every key stroke."""
    return oldbones.open_game(folder)


def _characters(operator: "ImportCharacter", context: bpy.types.Context, typed: str) -> list[str]:
    return _catalogue(operator.game).labels()


def _outfits(operator: "ImportCharacter", context: bpy.types.Context, typed: str) -> list[str]:
    try:
        return [variant.name for variant in _catalogue(operator.game).figure(operator.character).variants]
    except oldbones.Error:  # no character is chosen yet
        return []


class ImportCharacter(bpy.types.Operator):
    """Import a character of the game, with its textures and named clips"""

    bl_idname = "import_scene.oldbones_character"
    bl_label = "Import from the game"
    bl_options = {"REGISTER", "UNDO"}

    game: StringProperty(options={"HIDDEN"})
    character: StringProperty(name="Character", search=_characters)
    outfit: StringProperty(name="Outfit", description="Empty for the default", search=_outfits, options={"SKIP_SAVE"})
    scale: _SCALE

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        return context.window_manager.invoke_props_dialog(self)

    def execute(self, context: bpy.types.Context) -> set[str]:
        return run(self, self.import_character)

    def import_character(self, glb: Path) -> oldbones.Report:
        game = str(Path(self.game).absolute())
        report = oldbones.save(_catalogue(self.game).load(self.character, self.outfit or None), glb, scale=self.scale)
        import_glb(glb, {"game": game, "character": self.character, "variant": self.outfit, "scale": self.scale})
        return report
