"""Putting any scene on one tree of joints that only turn and move.

In a typical pose, a node's world matrix is `Q C`: the product Q of the rotations above it, and a remainder C of
scale, mirror and shear. C goes into the vertices, and the joint follows `W C⁻¹`. That is rigid at every moment, and so
exact, unless a scale is animated or an uneven one has something turning below it. Then the joint takes the nearest
rotation, and moves so that the centre of its vertices is where it belongs.
"""

import numpy as np
from msgspec.structs import replace

from oldbones.diagnostics import Report, limits
from oldbones.rigging.budget import cheapest_to_lose
from oldbones.rigging.codes import JOINTS_DROPPED, JOINTS_MERGED
from oldbones.rigging.fold import folded, hosts_of, moving_nodes, under_new_root
from oldbones.rigging.moments import typical_pose, unflattened
from oldbones.rigging.rebake import Followers, rebaked, rest_nodes
from oldbones.rigging.reframe import inverse_binds, reframed, vertex_centres
from oldbones.scene import Mesh, Scene
from oldbones.scene.algebra import affine, apply, compose, nearest_rotation, unit
from oldbones.scene.arrays import Flags, Floats
from oldbones.scene.names import corrected_joint
from oldbones.scene.posing import accumulate, weighted_nodes
from oldbones.scene.tree import with_ancestors


def on_rigid_skeleton(scene: Scene, most_joints: int, report: Report) -> Scene:
    """Return the scene on at most `most_joints` rigid joints, of which the first is the only root.

    Joints that share vertices get one orientation in the bind pose, so a vertex has the same normal in both their
    spaces. Clips are as `rebake.rebaked` gives them.
    """
    scene = under_new_root(scene, "root")
    parents, typical = scene.parents, typical_pose(scene)
    local = unflattened(typical)
    to_world = accumulate(local, parents)
    limits.COORDINATE.check(np.abs(to_world).max(), file=report.file)
    keep = _joints_to_keep(scene, most_joints, to_world, report)
    scene = folded(scene, keep, local)

    unscaled = accumulate(compose(typical[0], typical[1], np.ones(3)), parents)
    remainders = unscaled[:, :3, :3].swapaxes(1, 2) @ to_world[:, :3, :3]
    node_to_joint = affine(_bind_turns(scene, remainders) @ remainders, np.zeros(3))

    keep[-1] = _needs_added_root(scene, keep)
    above = np.append(hosts_of(parents, keep), -1)[parents]
    sources = np.flatnonzero(keep)[np.argsort(above[keep] >= 0, kind="stable")]
    numbers = np.zeros(len(parents), np.intp)
    numbers[sources] = np.arange(len(sources))
    new_parents = np.append(numbers, -1)[above[sources]]
    centres = apply(node_to_joint[:, :3, :3], vertex_centres(scene))
    followers = Followers(sources, new_parents, np.linalg.pinv(node_to_joint[sources]), centres[sources])
    return replace(
        scene,
        nodes=rest_nodes(scene, followers),
        meshes=reframed(scene.meshes, numbers, node_to_joint),
        clips=[rebaked(scene, clip, followers) for clip in scene.clips],
    )


def _needs_added_root(scene: Scene, keep: Flags) -> bool:
    """Whether the last node, which stands above all others, has vertices or other than one kept node under it."""
    hosts, root = hosts_of(scene.parents, keep), len(keep) - 1
    tops = np.count_nonzero(hosts[scene.parents[:-1][keep[:-1]]] == root)
    return bool(tops != 1 or (hosts[weighted_nodes(scene)] == root).any())


def _joints_to_keep(scene: Scene, most: int, typical_to_world: Floats, report: Report) -> Flags:
    """Keep the source's joints, and other nodes that move a mesh. The added root is always among them."""
    weighted, moving = weighted_nodes(scene), moving_nodes(scene)
    used = with_ancestors(scene.parents, weighted)
    joints = weighted_nodes(scene, skinned_only=True)
    joints |= [node.is_joint for node in scene.nodes]
    joints &= moving | [corrected_joint(node.name) is None for node in scene.nodes]
    keep = joints | (moving & used)
    keep[-1] = True

    def fits(chosen: Flags) -> bool:
        return bool(chosen.sum() - (not _needs_added_root(scene, chosen)) <= most)

    if fits(keep):
        return keep
    fewer = keep & used
    if not fits(fewer):
        fewer = cheapest_to_lose(scene, fewer, most + 1, typical_to_world)
    if not fits(fewer):
        fewer = cheapest_to_lose(scene, fewer, most, typical_to_world)
    for code, gone, what in (
        (JOINTS_DROPPED, keep & ~fewer & ~weighted, "that have no vertices were dropped"),
        (JOINTS_MERGED, keep & ~fewer & weighted, "that matter least were merged into those above them"),
    ):
        if gone.any():
            example = scene.nodes[int(gone.argmax())].name[:80]
            report.add(code(f"only {most} joints fit, so {gone.sum()} {what}, such as {example!r}"))
    return fewer


def _bind_turns(scene: Scene, remainders: Floats) -> Floats:
    """Return (nodes, 3, 3) rotations that give every blending joint the mesh's own axes in the bind pose."""
    turns = np.tile(np.eye(3), (len(scene.nodes), 1, 1))
    meshes = [mesh for mesh in scene.meshes if _has_unequal_normals(mesh)]
    bindings = dict.fromkeys(mesh.binding for mesh in meshes)
    for binding, mesh_to_joint in reversed(inverse_binds(scene, bindings).items()):  # the first skin has the last word
        bound = replace(scene, meshes=[mesh for mesh in scene.meshes if mesh.binding is binding])
        joints = weighted_nodes(bound, skinned_only=True)
        linear = remainders[joints] @ mesh_to_joint[joints, :3, :3]
        linear[np.linalg.det(linear) < 0, :, 0] *= -1  # mirrored joints must agree on which axis is mirrored
        turns[joints] = nearest_rotation(linear).swapaxes(1, 2)
    return turns


def _has_unequal_normals(mesh: Mesh) -> bool:
    part = mesh.influences.heaviest_first()
    normals = unit(part.normals)
    return bool((np.abs(normals - normals[:, :1])[part.weights > 0] > 1e-5).any())
