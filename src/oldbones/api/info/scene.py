"""The part of `info` that is the same for a model of any format."""

from collections import Counter

import numpy as np

from oldbones.api.info.records import ClipInfo, Info, MaterialInfo, NodeInfo, TextureInfo
from oldbones.scene import Clip, Image, Scene
from oldbones.scene.appearance import to_srgb
from oldbones.scene.tree import depth_first


@np.errstate(all="ignore")
def describe_scene(info: Info, scene: Scene) -> None:
    info.nodes, info.materials = _nodes(scene), _materials(scene)
    info.clips, info.textures = [*map(_clip, scene.clips)], [*map(_texture, scene.images)]
    info.counts = {
        "vertices": sum(len(mesh.influences) for mesh in scene.meshes),
        "triangles": sum(len(mesh.triangles) for mesh in scene.meshes),
        "nodes": len(scene.nodes),
        "joints": sum(node.is_joint for node in info.nodes),
        "morphs": len(scene.morph_channels),
        "clips": len(scene.clips),
        "materials": len(scene.materials),
        "textures": len(scene.images),
    }
    if scene.meshes and np.isfinite(size := [np.ptp(axis) for axis in scene.pose().T]).all():
        info.size = [float(f"{side:.6g}") for side in size]
    info.companions = [str(path) for path in dict.fromkeys(scene.report.inputs) if str(path) != info.file]
    info.diagnostics += [d for d in scene.report.diagnostics if d.severity == "warning"]


def _nodes(scene: Scene) -> list[NodeInfo]:
    moved, skins = np.zeros(len(scene.nodes), np.intp), np.zeros(len(scene.nodes), bool)
    for mesh in scene.meshes:
        joints = mesh.influences.joints[mesh.influences.weights > 0]
        np.add.at(moved, joints, 1)
        skins[joints] |= mesh.skinned
    rows, depths = [], {-1: -1}
    for index in depth_first(scene.parents):
        node = scene.nodes[index]
        depths[index], parent = depths[node.parent] + 1, None if node.parent < 0 else node.parent
        is_joint = node.is_joint or bool(skins[index])
        rows.append(NodeInfo(index, node.name, parent, depths[index], is_joint, int(moved[index])))
    return rows


def _materials(scene: Scene) -> list[MaterialInfo]:
    triangles, rows = Counter[int](), []
    for mesh in scene.meshes:
        triangles[mesh.material] += len(mesh.triangles)
    for index, material in enumerate(scene.materials):
        colour = np.rint(255 * to_srgb(np.array(material.colour[:3]))).astype(np.uint8).tobytes().hex()
        texture = scene.images[material.texture.image].name if material.texture else None
        rows.append(MaterialInfo(material.name, f"#{colour}", material.alpha_mode.lower(), triangles[index], texture))
    return rows


def _clip(clip: Clip) -> ClipInfo:
    nodes = {node for curves in (clip.translations, clip.rotations, clip.scales) for node in curves.targets.tolist()}
    tracks = len(nodes) + len(clip.morph_weights) + len({curve.material for curve in clip.materials})
    return ClipInfo(clip.name, round(float(clip.duration), 6), tracks)


def _texture(image: Image) -> TextureInfo:
    height, width = image.pixels.shape[:2]
    return TextureInfo(image.name, width, height, None if image.palette is None else len(image.palette))
