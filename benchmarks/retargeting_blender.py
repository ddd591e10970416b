"""Run by `retargeting.py` in Blender's Python: weight bare meshes in Blender's two ways.

Each argument is an exported GLB. Every STEM.*.npz beside it holds a mesh, and gains a STEM.*.weights.npz.
"""

import sys
from pathlib import Path

import bpy
import numpy as np


def bare_object(points, triangles):
    """Seams are welded first, as an artist would do. Also return each given point's vertex."""
    _, first, welded = np.unique((points / np.ptp(points)).round(6), axis=0, return_index=True, return_inverse=True)
    faces = welded.ravel()[triangles]
    faces = faces[(faces != np.roll(faces, 1, 1)).all(1)]
    mesh = bpy.data.meshes.new("bare")
    mesh.from_pydata((points[first][:, [0, 2, 1]] * (1, -1, 1)).tolist(), [], faces.tolist())
    bare = bpy.data.objects.new("bare", mesh)
    bpy.context.collection.objects.link(bare)
    return bare, welded.ravel()


def select(*objects):
    bpy.ops.object.select_all(action="DESELECT")
    for one in objects:
        one.select_set(True)
    bpy.context.view_layer.objects.active = objects[-1]


def data_transfer(bare, source, _armature):
    select(bare, source)
    bpy.ops.object.data_transfer(
        data_type="VGROUP_WEIGHTS", vert_mapping="POLYINTERP_NEAREST", layers_select_src="ALL", layers_select_dst="NAME"
    )


def automatic(bare, _source, armature):
    select(bare, armature)
    bpy.ops.object.parent_set(type="ARMATURE_AUTO")


def weights_of(bare, names):
    columns = [names.index(group.name) for group in bare.vertex_groups]
    weights = np.zeros((len(bare.data.vertices), len(names)), np.float32)
    for vertex in bare.data.vertices:
        for group in vertex.groups:
            weights[vertex.index, columns[group.group]] = group.weight
    return weights


def run(glb):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(glb), disable_bone_shape=True, guess_original_bind_pose=False)
    armature = next(one for one in bpy.data.objects if one.type == "ARMATURE")
    armature.data.pose_position = "REST"
    select(*(one for one in bpy.data.objects if one.type == "MESH"))
    bpy.ops.object.join()
    source, names = bpy.context.active_object, [bone.name for bone in armature.data.bones]
    for bone, moves_skin in zip(armature.data.bones, weights_of(source, names).any(0), strict=True):
        bone.use_deform = bool(moves_skin)  # or IK targets would be given flesh
    for path in sorted(glb.parent.glob(f"{glb.stem}.*.npz")):
        found = {}
        for method in (data_transfer, automatic):
            bare, welded = bare_object(**np.load(path))
            method(bare, source, armature)
            found[method.__name__] = weights_of(bare, names)[welded]
        np.savez(path.with_suffix(".weights.npz"), names=names, **found)


for argument in sys.argv[1:]:
    run(Path(argument))
