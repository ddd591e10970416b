"""A scene standing still, as one surface with a table of weights."""

import numpy as np
from msgspec import Struct
from scipy.sparse import csr_array

from oldbones.rigging.bind.recovery import recover_bind, start_pose
from oldbones.scene import Binding, Influences, Scene
from oldbones.scene.algebra import face_normals, length
from oldbones.scene.arrays import Floats, Integers
from oldbones.scene.posing import all_triangles, joint_to_world, skin
from oldbones.scene.tree import depth_first

_SAME_BONES = 0.05  # the share of their total length by which bones may differ between two poses of one skeleton


class Body(Struct, eq=False):
    scene: Scene
    pose: Floats
    """(nodes, 4, 4) `joint_to_world`, each with an inverse."""
    points: Floats
    """(V, 3) of all meshes, in order."""
    triangles: Integers
    areas: Floats
    """(V,) each vertex's share of the surface. They sum to 1, so that fine meshing counts for nothing."""
    weights: csr_array
    """(V, nodes)"""

    @classmethod
    def of(cls, scene: Scene, pose: Floats) -> "Body":
        part = Influences.stack([mesh.influences for mesh in scene.meshes])
        points, triangles = np.ascontiguousarray(skin(part, pose)), all_triangles(scene.meshes, pose)
        areas = np.bincount(triangles.ravel(), length(face_normals(points[triangles])).repeat(3), len(points)) + 1e-300
        rows, slots = np.nonzero(part.weights)
        entries = part.weights[rows, slots].astype(np.float64), (rows, part.joints[rows, slots])
        return cls(scene, pose, points, triangles, areas / areas.sum(), csr_array(entries, (len(points), len(pose))))

    @property
    def origins(self) -> Floats:
        return self.pose[:, :3, 3]


def picked(table: csr_array, rows: Integers, columns: Integers) -> Floats:
    """Index a sparse table with arrays that broadcast, as a dense one can be."""
    rows, columns = np.broadcast_arrays(rows, columns)
    return np.reshape(table[rows.flatten(), columns.flatten()], rows.shape)


def edges_of(triangles: Integers) -> Integers:
    """Return (E, 2) edges between different vertices, without repeats."""
    low, high = np.sort(np.stack([triangles, np.roll(triangles, 1, 1)], -1).reshape(-1, 2).astype(np.int64)).T
    keys = np.sort((low << 32 | high)[low < high])
    keys = keys[np.diff(keys, prepend=-1) > 0]
    return np.stack([keys >> 32, keys & 0xFFFFFFFF], 1)


def shown_pose(scene: Scene) -> Floats:
    """Return the nodes' own pose, without scale wherever that has squashed a joint flat."""
    pose = joint_to_world(scene)
    flat = np.linalg.cond(pose[:, :3, :3]) > 1e9
    return np.where(flat[:, None, None], start_pose(scene), pose)


def neutral_pose(scene: Scene) -> Floats:
    """Return the pose in which the model was skinned if that is known, since it is symmetric and undistorted."""
    if scene.loose_rest:
        return recover_bind(scene, start_pose(scene))
    shown, bindings = shown_pose(scene), {mesh.binding for mesh in scene.meshes if mesh.skinned}
    binding = bindings.pop() if len(bindings) == 1 else None
    if binding is None or not np.linalg.cond(binding.mesh_to_joint).max() < 1e12:
        return shown
    stated, parents = _stated_pose(scene.parents, shown, binding), scene.parents
    bones = binding.joints[parents[binding.joints] >= 0]
    before, after = (length(pose[bones, :3, 3] - pose[parents[bones], :3, 3]) for pose in (shown, stated))
    return stated if np.abs(after - before).sum() <= _SAME_BONES * before.sum() else shown


def resting_bodies(scene: Scene) -> list[Body]:
    """Return the neutral pose first. An exported GLB shows one pose at rest, and may store its vertices in another."""
    poses = [neutral_pose(scene), shown_pose(scene)]
    if not scene.loose_rest:
        poses.append(recover_bind(scene, start_pose(scene), affine=True))
    return [Body.of(scene, pose) for n, pose in enumerate(poses) if not any(np.allclose(pose, p) for p in poses[:n])]


def _stated_pose(parents: Integers, shown: Floats, binding: Binding) -> Floats:
    """Place a bind pose by its first joint, as a mesh's own space may have any axes. Other nodes follow a parent."""
    mesh_to_joint = dict(zip(binding.joints.tolist(), binding.mesh_to_joint, strict=True))
    order = depth_first(parents)
    first = next(node for node in order if node in mesh_to_joint)
    mesh_to_world, pose = shown[first] @ mesh_to_joint[first], shown.copy()
    for node in order:
        if node in mesh_to_joint:
            pose[node] = mesh_to_world @ np.linalg.inv(mesh_to_joint[node])
        elif parents[node] >= 0:
            pose[node] = pose[parents[node]] @ np.linalg.solve(shown[parents[node]], shown[node])
    return pose


def describe_move(linear: Floats) -> str:
    """Put a (3, 3) rotation with an even scale into words."""
    scale = float(length(linear[0]))
    degrees = np.degrees(np.arccos(np.clip((np.trace(linear) / scale - 1) / 2, -1, 1)))
    return f"the model was turned by {degrees:.0f} degrees and resized by {scale:.3g}"
