"""Seeded random skins whose true bind pose is known, and a plain glTF player to judge their export."""

import json
import struct

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from oldbones.scene import Clip, Curve, Curves, Influences, Material, Mesh, Node, Scene


def rigid(random, count):
    matrices = np.tile(np.eye(4), (count, 1, 1))
    matrices[:, :3, :3] = Rotation.random(count, random).as_matrix()
    matrices[:, :3, 3] = random.normal(size=(count, 3))
    return matrices


def random_rig(seed, joints=6, vertices=90, width=2, noise=0.0, stretch=0.0, loose_rest=True, chosen=None):
    """Return a scene with two clips, neither of which passes through the bind pose. `noise` spoils the copies."""
    random = np.random.default_rng(seed)
    bind = rigid(random, joints) @ (
        np.eye(4) + np.pad(stretch * random.uniform(-1, 1, (joints, 3, 3)), [(0, 0), (0, 1), (0, 1)])
    )
    if chosen is None:
        chosen = np.argsort(random.random((vertices, joints)))[:, :width]
    points = np.c_[random.normal(size=(len(chosen), 3)), np.ones(len(chosen))]
    copies = np.einsum("vkij,vj->vki", np.linalg.inv(bind)[chosen], points)[..., :3]
    copies += noise * random.normal(size=copies.shape)
    normals = np.einsum("vkji,vj->vki", bind[chosen, :3, :3], random.normal(size=(len(chosen), 3)))
    weights = random.dirichlet(np.full(chosen.shape[1], 4), len(chosen))
    influences = Influences(chosen, weights.astype("f4"), copies.astype("f4"), normals.astype("f4"))
    mesh = Mesh("body", 0, influences, np.arange(len(chosen) // 3 * 3).reshape(-1, 3), 0, skinned=True)

    def clip(name):
        seconds = np.array([0, 0.4, 1])
        moves = [Curve(j, seconds, 0.5 * random.normal(size=(3, 3))) for j in range(joints)]
        turns = [Curve(j, seconds, Rotation.random(3, random).as_quat()) for j in range(joints)]
        return Clip(name, 1.0, Curves.pack(moves), Curves.pack(turns))

    clips = [clip("idle"), clip("walk")]
    first_keys = (curves.values[::3].tolist() for curves in (clips[0].translations, clips[0].rotations))
    nodes = [
        Node("", int(random.integers(j)) if j else -1, tuple(t), tuple(r), is_joint=True)
        for j, (t, r) in enumerate(zip(*first_keys, strict=True))
    ]
    return Scene("rig", nodes, [mesh], [Material("plain")], clips=clips, loose_rest=loose_rest)


class Glb:
    """Plays the GLBs that oldbones writes, by the specification and with none of its code."""

    def __init__(self, path):
        data = path.read_bytes()
        (size,) = struct.unpack_from("<I", data, 12)
        self.json, self.binary = json.loads(data[20 : 20 + size]), data[28 + size :]
        self.parents = {c: n for n, node in enumerate(self.json.get("nodes", [])) for c in node.get("children", [])}

    def raw(self, holder, component, count):
        start = self.json["bufferViews"][holder["bufferView"]].get("byteOffset", 0) + holder.get("byteOffset", 0)
        return np.frombuffer(self.binary, {5121: "u1", 5123: "u2", 5125: "u4", 5126: "f4"}[component], count, start)

    def values(self, index):
        accessor = self.json["accessors"][index]
        count = accessor["count"] * {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}[accessor["type"]]
        flat = self.raw(accessor, accessor["componentType"], count) if "bufferView" in accessor else np.zeros(count)
        if sparse := accessor.get("sparse"):
            flat[self.raw(sparse["indices"], 5125, sparse["count"])] = self.raw(sparse["values"], 5126, sparse["count"])
        return flat.reshape(accessor["count"], -1)

    def curves(self, clip):
        """Yield each channel's node, path, times, values and interpolation."""
        (animation,) = (a for a in self.json["animations"] if a["name"] == clip)
        for channel in animation["channels"]:
            sampler, target = animation["samplers"][channel["sampler"]], channel["target"]
            times = self.values(sampler["input"])[:, 0].astype(float)
            keys = self.values(sampler["output"]).reshape(len(times), -1)
            yield target.get("node"), target["path"], times, keys, sampler.get("interpolation", "LINEAR")

    def nodes(self, clip, seconds):
        nodes = [dict(node) for node in self.json["nodes"]]
        for node, path, times, keys, mode in self.curves(clip) if clip else ():
            if mode == "STEP" or len(times) == 1:
                value = keys[max(np.searchsorted(times, seconds, "right") - 1, 0)]
            elif path == "rotation":
                value = Slerp(times, Rotation.from_quat(keys))(np.clip(seconds, times[0], times[-1])).as_quat()
            else:
                value = [np.interp(seconds, times, column) for column in keys.T]
            if node is not None:
                nodes[node][path] = value
        return nodes

    def world(self, nodes, index):
        node, local = nodes[index], np.eye(4)
        turn = Rotation.from_quat(node.get("rotation", (0, 0, 0, 1))).as_matrix()
        local[:3, :3], local[:3, 3] = turn @ np.diag(node.get("scale", (1, 1, 1))), node.get("translation", 0)
        return self.world(nodes, self.parents[index]) @ local if index in self.parents else local

    def inverse_binds(self, skin=0):
        return self.values(self.json["skins"][skin]["inverseBindMatrices"]).reshape(-1, 4, 4).swapaxes(1, 2)

    def pose(self, clip=None, seconds=0.0):
        """Return the positions and normals of all vertices, mesh by mesh."""
        nodes, positions, normals = self.nodes(clip, seconds), [], []
        for mesh_index, index in sorted((node["mesh"], i) for i, node in enumerate(nodes) if "mesh" in node):
            node, mesh = nodes[index], self.json["meshes"][mesh_index]
            for primitive in mesh["primitives"]:
                attributes = {name: self.values(at) for name, at in primitive["attributes"].items()}
                points, matrices = attributes["POSITION"], self.world(nodes, index)[None]
                for weight, target in zip(
                    node.get("weights", mesh.get("weights", [])), primitive.get("targets", []), strict=True
                ):
                    points = points + weight * self.values(target["POSITION"])
                if "skin" in node:
                    joints = [self.world(nodes, joint) for joint in self.json["skins"][node["skin"]]["joints"]]
                    slots, weights = (
                        np.hstack([v for k, v in attributes.items() if kind in k]) for kind in ("JOINTS", "WEIGHTS")
                    )
                    matrices = (weights[..., None, None] * (joints @ self.inverse_binds(node["skin"]))[slots]).sum(1)
                positions.append((matrices[:, :3, :3] @ points[..., None])[..., 0] + matrices[:, :3, 3])
                normals.append((attributes["NORMAL"][:, None] @ np.linalg.pinv(matrices[:, :3, :3]))[:, 0])
        normals = np.concatenate(normals)
        return np.concatenate(positions), normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-30)


def worst_error(scene, path):
    """Return how far a GLB's vertices get from the scene's in any clip, as a share of the diagonal."""
    glb, size = Glb(path), np.linalg.norm(np.ptp(scene.pose(), axis=0))
    moments = [(clip.name, clip.duration * share) for clip in scene.clips for share in (0, 0.23, 0.71, 1)] or [
        (None, 0)
    ]
    return max(np.linalg.norm(glb.pose(*moment)[0] - scene.pose(*moment), axis=1).max() for moment in moments) / size
