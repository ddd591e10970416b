"""Meshes and skins, and the nodes that carry them."""

import numpy as np
from msgspec import Struct

from oldbones.converters.gltf.exporting.buffer import BufferWriter
from oldbones.converters.gltf.exporting.rig import Rig
from oldbones.files import unique_names
from oldbones.formats.gltf import schema
from oldbones.rigging.bind.merge import Merged, unit_normals
from oldbones.rigging.bind.skins import Skin
from oldbones.scene import Mesh, Morph
from oldbones.scene.algebra import cofactors, length
from oldbones.scene.arrays import Floats, Integers
from oldbones.scene.mesh import BLOCK
from oldbones.scene.names import distinct_names
from oldbones.scene.posing import blend, by_joint


class MorphedNode(Struct):
    node: int
    channels: list[int]
    """The scene's morph channel for each of the node's targets."""


def write_meshes(rig: Rig, buffer: BufferWriter) -> list[MorphedNode]:
    """Write one glTF mesh for each node's rigid meshes, and one for those of each of its skins."""
    document = buffer.document
    skin_of = {mesh: index for index, skin in enumerate(rig.skins) for mesh in skin.meshes}
    groups: dict[tuple[int, int | None], list[Mesh]] = {}
    for mesh in rig.scene.meshes:
        groups.setdefault((mesh.node, skin_of.get(mesh)), []).append(mesh)
    names = distinct_names([meshes[0].name for meshes in groups.values()], "mesh")
    taken = [node.name for node in rig.nodes]
    spare_names = unique_names([*taken, *(f"{name}_mesh" for name in names)], same=str)[len(taken) :]
    document.skins = [_skin(skin, rig, buffer) for skin in rig.skins]

    morphed = []
    for ((node, skin_index), meshes), name, spare_name in zip(groups.items(), names, spare_names, strict=True):
        if skin_index is not None:  # its node's transform would be ignored, so it gets one at the root
            node = len(document.nodes)
            document.nodes.append(schema.Node(name=spare_name, skin=skin_index))
            document.scenes[0].nodes.append(node)
        channels = sorted({morph.channel for mesh in meshes for morph in mesh.morphs})
        skin = None if skin_index is None else rig.skins[skin_index]
        written = schema.Mesh([_primitive(mesh, skin, channels, buffer) for mesh in meshes], name=name)
        if channels:
            morphed.append(MorphedNode(node, channels))
            targets = [rig.scene.morph_channels[channel] for channel in channels]
            written.weights = [float(target.weight) for target in targets]
            written.extras = {"targetNames": distinct_names([target.name for target in targets], "morph")}
        document.nodes[node].mesh = len(document.meshes)
        document.meshes.append(written)
    return morphed


def _skin(skin: Skin, rig: Rig, buffer: BufferWriter) -> schema.Skin:
    matrices = skin.mesh_to_joint[skin.joints]
    matrices[:, 3] = 0, 0, 0, 1
    joints = skin.joints.tolist()
    members = set(joints)
    root = next(joint for joint in joints if rig.nodes[joint].parent not in members)
    name = rig.nodes[rig.nodes[root].parent].name
    return schema.Skin(joints, buffer.accessor(matrices.swapaxes(1, 2)), root, name=name)


def _primitive(mesh: Mesh, skin: Skin | None, channels: list[int], buffer: BufferWriter) -> schema.Primitive:
    part = mesh.influences
    if skin is None:
        positions, normals = part.positions[:, 0], unit_normals(part.normals[:, 0])
    else:
        positions, normals = skin.meshes[mesh].positions, skin.meshes[mesh].normals
    attributes = {"POSITION": buffer.attribute(positions, bounds=True), "NORMAL": buffer.attribute(normals)}
    if mesh.uvs is not None:
        attributes["TEXCOORD_0"] = buffer.attribute(mesh.uvs)
    if mesh.colours is not None:
        attributes["COLOR_0"] = buffer.attribute(np.clip(mesh.colours, 0, 1))
    if skin is not None:
        for number, (joints, weights) in enumerate(
            zip(*_influence_sets(skin.meshes[mesh], part.weights, skin), strict=True)
        ):
            attributes[f"JOINTS_{number}"] = buffer.attribute(joints)
            attributes[f"WEIGHTS_{number}"] = buffer.attribute(weights)
    corners = mesh.triangles.astype("<u2" if len(part) < 0xFFFF else "<u4", copy=False)  # 0xFFFF restarts a strip
    indices = buffer.accessor(corners.ravel(), schema.ELEMENT_ARRAY_BUFFER)
    morphs = {morph.channel: morph for morph in mesh.morphs}
    targets = [_target(mesh, morphs.get(channel), skin, buffer) for channel in channels]
    return schema.Primitive(attributes, indices, mesh.material, targets, extras=mesh.extras or None)


def _influence_sets(merged: Merged, weights: Floats, skin: Skin) -> tuple[Integers, Floats]:
    """Return (sets, V, 4) joints and weights: heaviest first, summing to 1, and with joint 0 in unused slots."""
    count, width = weights.shape
    used = width if width <= 4 else int(np.count_nonzero(weights, axis=1).max())
    slot_of = np.zeros(len(skin.mesh_to_joint), "u1" if len(skin.joints) <= 256 else "<u2")
    slot_of[skin.joints] = np.arange(len(skin.joints))
    all_joints = np.zeros(((used + 3) // 4, count, 4), slot_of.dtype)
    all_weights = np.zeros(all_joints.shape, "<f4")
    for start in range(0, count, BLOCK):
        rows = slice(start, start + BLOCK)
        slots, shares = slot_of.take(merged.joints[rows].T), weights[rows].T.astype(np.float32, order="C")
        _sort_columns(shares, slots)
        shares /= shares.sum(0)
        slots *= shares > 0
        for rank in range(used):
            all_joints[rank // 4, rows, rank % 4], all_weights[rank // 4, rows, rank % 4] = slots[rank], shares[rank]
    return all_joints, all_weights


def _sort_columns(keys: Floats, companions: Integers) -> None:
    """Sort each column of (K, V) keys downwards in place, by swapping neighbours: `argsort` is slow on short runs."""
    for step in range(len(keys)):
        upper, lower = slice(step % 2, -1, 2), slice(step % 2 + 1, None, 2)
        flip = (companions[upper] ^ companions[lower]) * (keys[upper] < keys[lower])
        companions[upper] ^= flip
        companions[lower] ^= flip
        keys[upper], keys[lower] = np.maximum(keys[upper], keys[lower]), np.minimum(keys[upper], keys[lower])


def _target(mesh: Mesh, morph: Morph | None, skin: Skin | None, buffer: BufferWriter) -> dict[str, int]:
    part = mesh.influences
    if morph is None:
        zeros = schema.Accessor(schema.FLOAT, len(part), "VEC3", min=[0, 0, 0], max=[0, 0, 0])
        return {"POSITION": buffer.add(zeros)}
    to_mesh, joints = (skin.source_to_mesh[:, :3, :3], part.joints) if skin else (np.eye(3)[None], part.joints * 0)
    offsets = blend(by_joint(to_mesh, joints, morph.positions), part.weights)
    target = {"POSITION": buffer.attribute(offsets, bounds=True)}
    if morph.normals is not None:  # to the same scale as the stored normals, which have length 1
        base, turned = (
            blend(by_joint(cofactors(to_mesh), joints, normals), part.weights)
            for normals in (part.normals, morph.normals)
        )
        target["NORMAL"] = buffer.attribute(turned / np.maximum(length(base), 1e-18)[:, None])
    return target
