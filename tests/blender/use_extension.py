"""Run by Blender's Python: install the extension's zip, then import, edit and export as a user would.

Arguments: the zip, a folder with `in/dusty.cir` and `in/dusty_cluster.niff`, and optionally a game and a character.
"""

import os
import sys
from pathlib import Path

archive, folder, *game = sys.argv[1:]
os.environ["BLENDER_USER_RESOURCES"] = str(Path(folder, "profile"))

import bpy  # noqa: E402 (it reads the variable on import)


def clear():
    for blocks in (bpy.data.objects, bpy.data.actions):
        bpy.data.batch_remove(list(blocks))


def pull_out_a_vertex():
    (mesh,) = (o.data for o in bpy.data.objects if o.find_armature())
    max(mesh.vertices, key=lambda vertex: vertex.co.z).co.z *= 1.5


bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
assert hasattr(bpy.types, "IO_FH_oldbones")

# The start-up cube, camera and light are still there, and the file arrives as a dropped one does.
bpy.ops.import_scene.oldbones(directory=f"{folder}/in", files=[{"name": "dusty.cir"}], scale=0.01)
bpy.ops.export_scene.oldbones_cir(filepath=f"{folder}/same/dusty.cir")
pull_out_a_vertex()
bpy.ops.export_scene.oldbones_cir(filepath=f"{folder}/edited/dusty.cir")
try:
    bpy.ops.export_scene.oldbones_cir(filepath=f"{folder}/in/dusty.cir", replace=True)
except RuntimeError as error:
    print(error)

clear()
bpy.ops.import_scene.oldbones(filepath=f"{folder}/in/dusty_cluster.niff")
bpy.ops.export_scene.oldbones_niff(filepath=f"{folder}/same/dusty_cluster.niff", skin="cluster")

clear()
bpy.ops.import_scene.oldbones(filepath=f"{folder}/bare/dusty.cir")

if game:
    clear()
    bpy.ops.import_scene.oldbones_character(game=game[0], character=game[1])
    bpy.ops.export_scene.oldbones_cir(filepath=f"{folder}/same/character.cir")
    pull_out_a_vertex()
    bpy.ops.export_scene.oldbones_mod(mod="taller")
