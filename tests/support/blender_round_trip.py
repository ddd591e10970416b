"""Run in Blender's Python: import and export GLB files with the default settings, with an edit in between.

The one argument is a JSON list of [input, output, edit], where the edit names a function below.
"""

import json
import sys

import bpy


def armature():
    return next(thing for thing in bpy.context.scene.objects if thing.type == "ARMATURE")


def skins():
    return [thing for thing in armature().children if thing.type == "MESH"]


def nothing(source):
    pass


def subdivide(source):
    import bmesh

    for skin in skins():
        mesh = bmesh.new()
        mesh.from_mesh(skin.data)
        bmesh.ops.subdivide_edges(mesh, edges=mesh.edges, cuts=1, use_grid_fill=True)
        mesh.to_mesh(skin.data)


def roll_and_move(source):
    rig = bpy.context.view_layer.objects.active = armature()
    bpy.ops.object.mode_set(mode="EDIT")
    for number, bone in enumerate(rig.data.edit_bones):
        bone.roll += 0.7 * number
    bpy.ops.object.mode_set(mode="OBJECT")
    rig.rotation_mode = "XYZ"
    rig.location, rig.rotation_euler, rig.scale = (3, -2, 1), (0.2, 0, 1.1), (2.5, 2.5, 2.5)


def import_again(source):
    """The second copy's materials and pictures get `.001`."""
    for thing in [*armature().children, armature()]:
        bpy.data.objects.remove(thing)
    bpy.ops.import_scene.gltf(filepath=source)


def unweight(source):
    for group in skins()[0].vertex_groups:
        group.remove([0, 1, 2])


for source, target, edit in json.loads(sys.argv[1]):
    bpy.ops.wm.read_factory_settings()  # with the start-up cube, camera and light
    bpy.ops.import_scene.gltf(filepath=source)
    globals()[edit](source)
    bpy.ops.export_scene.gltf(filepath=target)
