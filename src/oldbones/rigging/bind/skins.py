"""Turning skins stored per joint into conventional ones: one position a vertex, one bind matrix a joint."""

from collections import Counter
from functools import cached_property
from itertools import chain

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from oldbones.diagnostics import Report, limits
from oldbones.diagnostics.codes import SURFACE_ERROR
from oldbones.rigging.bind.codes import CORRECTIVE_JOINTS, STRETCHED_JOINTS
from oldbones.rigging.bind.correctives import share_correctives
from oldbones.rigging.bind.merge import Merged, Merger
from oldbones.rigging.bind.recovery import recover_bind, start_pose
from oldbones.scene import Binding, Influences, Mesh, Node, Scene
from oldbones.scene.algebra import affine, length, quaternion
from oldbones.scene.arrays import Flags, Floats, Integers
from oldbones.scene.names import corrective_name
from oldbones.scene.posing import EXACT, by_joint, diagonal, joint_to_world, skin, weighted_nodes
from oldbones.scene.tree import with_ancestors


class Skin(Struct, eq=False):
    meshes: dict[Mesh, Merged]
    joints: Integers
    """Node indices, ascending: those with weights, the rest of their skeleton, and all above them."""
    mesh_to_joint: Floats
    """(nodes, 4, 4). Only the rows of `joints` count."""
    source_to_mesh: Floats
    """(nodes, 4, 4): the bind pose of the source's own joints, in which `Influences` and morphs are given."""
    recovered: bool
    """Whether the bind pose was found here, not stated by the source."""


def conventional_skins(scene: Scene, max_error: float, report: Report) -> tuple[Scene, list[Skin]]:
    """Return the skins, and the scene with any helper joints that they need appended. Node names must be final."""
    by_binding: dict[Binding | None, list[Mesh]] = {}
    for mesh in scene.meshes:
        if mesh.skinned:
            by_binding.setdefault(mesh.binding, []).append(mesh)
    if not by_binding:
        return scene, []
    limits.BIND_MATRICES.check(len(by_binding) * len(scene.nodes), file=report.file)
    binder = _Binder(scene, max_error, report)
    skins = [binder.bind(meshes, binding) for binding, meshes in by_binding.items()]
    report.figures["skin_error"] = binder.worst
    if binder.worst > EXACT:
        message = f"no bind pose fits exactly: vertices may be off by up to {binder.worst:.1e} of the model's diagonal"
        report.add(SURFACE_ERROR(f"{message}; a lower --max-error adds corrective joints"))
    return replace(scene, nodes=binder.nodes), skins


def _largest_error(meshes: dict[Mesh, Merged]) -> float:
    return max(float(merged.errors.max()) for merged in meshes.values())


class _Binder:
    def __init__(self, scene: Scene, max_error: float, report: Report) -> None:
        self.scene, self.report = scene, report
        self.nodes, self.helpers_of = list(scene.nodes), Counter[int]()
        self.start, self.shown = start_pose(scene), joint_to_world(scene)
        self.allowed = max(max_error, EXACT / 2)
        self.size, self.worst = self._diagonal(self.shown), 0.0

    def bind(self, meshes: list[Mesh], binding: Binding | None) -> Skin:
        own = replace(self.scene, meshes=meshes)
        if binding is None:
            joint_to_mesh = recover_bind(own, self.start, affine=not own.loose_rest)
        else:
            joint_to_mesh = self._stated(binding)
        mesh_to_joint = np.linalg.inv(joint_to_mesh)
        merger = Merger(joint_to_mesh, mesh_to_joint, self._unflattened)
        merged = {mesh: merger.merge(mesh.influences) for mesh in meshes}
        weighted = weighted_nodes(own)
        magnification, size = self._magnification(mesh_to_joint, weighted), self.size
        if magnification * _largest_error(merged) > EXACT * size:
            size = self._compact_size
        share_per_unit = magnification / size

        padding = np.tile(np.eye(4), (len(self.nodes) - len(mesh_to_joint), 1, 1))
        mesh_to_joint = np.concatenate([mesh_to_joint, padding])
        result = Skin(merged, np.flatnonzero(weighted), mesh_to_joint, joint_to_mesh, recovered=binding is None)
        if _largest_error(merged) * share_per_unit > self.allowed:
            self._add_correctives(result, self.allowed / share_per_unit)
        if binding is None:
            self._split_stretch(result)
        self.worst = max(self.worst, _largest_error(merged) * share_per_unit)

        chosen = np.zeros(len(self.nodes), bool)
        chosen[result.joints] = True
        chosen[binding.joints if binding else [i for i, n in enumerate(self.scene.nodes) if n.is_joint]] = True
        result.joints = np.flatnonzero(with_ancestors(np.array([node.parent for node in self.nodes]), chosen))
        return result

    @cached_property
    def _compact_size(self) -> float:
        """The least diagonal of any starting pose, since users may measure against any."""
        return min([self.size, *(self._diagonal(joint_to_world(self.scene, clip)) for clip in self.scene.clips)])

    def _diagonal(self, to_world: Floats) -> float:
        """A sample of the vertices is enough: it can only come out too small, which errs on the safe side."""
        samples = (mesh.influences[:: 1 + len(mesh.influences) // 512] for mesh in self.scene.meshes)
        return diagonal(np.concatenate([skin(sample, to_world) for sample in samples]))

    def _stated(self, binding: Binding) -> Floats:
        joint_to_mesh = self.start.copy()
        stretch = np.linalg.svd(binding.mesh_to_joint[:, :3, :3], compute_uv=False)
        invertible = stretch[:, 2] > 1e-6 * stretch[:, 0]
        stated = binding.mesh_to_joint[invertible]
        joint_to_mesh[binding.joints[invertible]] = np.linalg.inv(affine(stated[:, :3, :3], stated[:, :3, 3]))
        return joint_to_mesh

    @cached_property
    def _unflattened(self) -> Floats:
        """Return the rest pose, without scale wherever that has squashed a joint flat."""
        flat = np.abs(np.linalg.det(self.shown)) < 1e-18
        return np.where(flat[:, None, None], self.start, self.shown)

    def _magnification(self, mesh_to_joint: Floats, weighted: Flags) -> float:
        """Return the most by which a joint's scale enlarges a gap in the bind pose."""
        scaling = [clip for clip in self.scene.clips if len(clip.scales)]
        moving = (joint_to_world(self.scene, clip, np.linspace(0, clip.duration, 8)) for clip in scaling)
        linear = (pose[..., weighted, :3, :3] @ mesh_to_joint[weighted, :3, :3] for pose in chain([self.shown], moving))
        return max(float(length(matrices).max()) for matrices in linear) or 1.0

    def _add_helper(self, parent: int) -> int:
        self.helpers_of[parent] += 1
        self.nodes.append(Node(corrective_name(self.nodes[parent].name, self.helpers_of[parent]), parent))
        return len(self.nodes) - 1

    def _add_correctives(self, skin: Skin, allowed: float) -> None:
        """Bring every vertex within `allowed` units, as `rigging.bind.correctives` explains."""
        needy = {mesh: np.flatnonzero(part.errors > allowed) for mesh, part in skin.meshes.items()}
        part = Influences.stack([mesh.influences[rows] for mesh, rows in needy.items()])
        copies = by_joint(skin.source_to_mesh, part.joints, part.positions)
        positions = copies[np.arange(len(part)), part.weights.argmax(1)]
        offsets = copies - positions[:, None]  # in the mesh's space, so that they compare with `allowed`
        others = np.count_nonzero(part.weights, axis=1)[:, None] - 1
        slack = allowed / np.maximum(part.weights * np.maximum(others, 1), 1e-30)

        flat_joints, flat_offsets = part.joints.ravel(), offsets.reshape(-1, 3)
        assigned, founders = share_correctives(flat_joints, flat_offsets, slack.ravel(), self.report.file)
        helpers = np.array([self._add_helper(int(joint)) for joint in flat_joints[founders]], np.intp)
        shifts = affine(np.tile(np.eye(3), (len(founders), 1, 1)), flat_offsets[founders])
        skin.mesh_to_joint = np.concatenate([skin.mesh_to_joint, skin.mesh_to_joint[flat_joints[founders]] @ shifts])
        skin.joints = np.concatenate([skin.joints, helpers])

        joints = np.where(assigned < 0, flat_joints, len(self.nodes) - len(helpers) + assigned).reshape(
            part.joints.shape
        )
        absorbed = np.concatenate([flat_offsets[founders], np.zeros((1, 3))])[assigned].reshape(offsets.shape)
        errors = (length(offsets - absorbed) * part.weights).sum(1)
        start = 0
        for mesh, rows in needy.items():
            merged, own = skin.meshes[mesh], slice(start, start := start + len(rows))
            merged.joints = merged.joints.astype(np.int32)
            merged.joints[rows] = joints[own, : merged.joints.shape[1]]
            merged.positions[rows], merged.errors[rows] = positions[own], errors[own]
        self.report.figures["corrective_joints"] = len(self.nodes) - len(self.scene.nodes)
        if len(helpers):
            message = f"added {len(helpers)} corrective joints for {len(part)} vertices that no bind pose fits"
            self.report.add(CORRECTIVE_JOINTS(message))

    def _split_stretch(self, skin: Skin) -> None:
        """Make every inverse bind matrix rigid, since Blender rebuilds the bind pose without scale.

        With the linear part U S Vᵀ, a fixed child takes over the weights. It has rotation U and scale S, and what is
        left of the matrix is a rotation.
        """
        u, stretch, vt = np.linalg.svd(skin.mesh_to_joint[skin.joints, :3, :3])
        stretched = np.abs(stretch - 1).max(1) > 1e-6
        stretched |= np.linalg.det(u @ vt) < 0
        if not stretched.any():
            return
        joints, u, stretch, vt = skin.joints[stretched], u[stretched], stretch[stretched], vt[stretched]
        u_sign, v_sign = np.sign(np.linalg.det(u)), np.sign(np.linalg.det(vt))
        u[:, :, 2] *= u_sign[:, None]
        stretch[:, 2] *= u_sign * v_sign
        remainder = np.linalg.inv(affine(u * stretch[:, None], np.zeros(3))) @ skin.mesh_to_joint[joints]

        # A corrective joint is a fixed child already.
        helpers = [joint if joint >= len(self.scene.nodes) else self._add_helper(joint) for joint in joints.tolist()]
        for helper, rotation, scale in zip(helpers, quaternion(u).tolist(), stretch.tolist(), strict=True):
            self.nodes[helper].rotation, self.nodes[helper].scale = tuple(rotation), tuple(scale)
        skin.mesh_to_joint = np.resize(skin.mesh_to_joint, (len(self.nodes), 4, 4))
        skin.mesh_to_joint[joints] = affine(u, np.zeros(3)) @ remainder
        skin.mesh_to_joint[helpers] = remainder
        successor = np.arange(len(self.nodes))
        successor[joints] = helpers
        for merged in skin.meshes.values():
            merged.joints = successor[merged.joints]
        skin.joints = successor[skin.joints]
        self.report.add(STRETCHED_JOINTS(f"{len(joints)} joints are bound with a stretch, now held by a child of each"))
