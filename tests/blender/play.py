"""Run by Blender's Python: import GLBs with the default settings, play them, and save the triangles.

Arguments are triples: a GLB, an .npz with `clips` and `seconds`, and the .npz to write.
"""

import sys

import bpy
import numpy as np


def play(clip):
    """Make everything that the named animation moves follow it, as choosing it in the NLA editor would."""
    for owner in (*bpy.data.objects, *bpy.data.shape_keys):
        if data := owner.animation_data:
            for track in data.nla_tracks:
                if track.name == clip:
                    data.action, data.action_slot = track.strips[0].action, track.strips[0].action_slot


def triangles():
    graph, found = bpy.context.evaluated_depsgraph_get(), []
    shapes = {bone.custom_shape for owner in bpy.data.objects if owner.pose for bone in owner.pose.bones}
    for owner in bpy.context.scene.objects:
        if owner.type == "MESH" and owner not in shapes:
            posed = owner.evaluated_get(graph)
            mesh, matrix = posed.to_mesh(), np.array(posed.matrix_world)
            points, corners = np.empty(len(mesh.vertices) * 3), np.empty(len(mesh.loop_triangles) * 3, int)
            mesh.vertices.foreach_get("co", points)
            mesh.loop_triangles.foreach_get("vertices", corners)
            found.append((points.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3])[corners])
    x, y, z = np.concatenate(found).T
    return np.stack([x, z, -y], -1).reshape(-1, 3, 3)


for model, moments, result in zip(*[iter(sys.argv[1:])] * 3, strict=True):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=model)
    scene, wanted, poses = bpy.context.scene, np.load(moments), []
    for clip, seconds in zip(wanted["clips"], wanted["seconds"], strict=True):
        play(str(clip))
        frame = float(seconds) * scene.render.fps
        scene.frame_set(int(frame), subframe=frame % 1)
        poses.append(triangles())
    np.savez(result, triangles=poses)
