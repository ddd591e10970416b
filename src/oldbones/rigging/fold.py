"""Taking nodes out of a scene: their vertices go to a node above them."""

import numpy as np
from msgspec.structs import replace

from oldbones.rigging.moments import typical_pose, unflattened
from oldbones.rigging.reframe import reframed
from oldbones.scene import Curves, Node, Scene
from oldbones.scene.algebra import dot
from oldbones.scene.arrays import Flags, Floats, Integers
from oldbones.scene.names import corrected_joint
from oldbones.scene.posing import accumulate, local_pose
from oldbones.scene.tree import depth_first, with_ancestors

_STILL = 5e-6  # the wobble that an editor's baking leaves in a constant curve


def fold_correctives(scene: Scene) -> Scene:
    """Fold corrective joints into their parents, which is exact where a vertex is stored once per joint."""
    named = np.array([node.parent >= 0 and corrected_joint(node.name) is not None for node in scene.nodes], bool)
    if not named.any():
        return scene
    return pruned(scene, ~named | moving_nodes(scene))


def under_new_root(scene: Scene, name: str) -> Scene:
    """Append a node that does nothing, and hang every root from it."""
    nodes = [replace(node, parent=len(scene.nodes)) if node.parent < 0 else node for node in scene.nodes]
    return replace(scene, nodes=[*nodes, Node(name)])


def moving_nodes(scene: Scene) -> Flags:
    """Return (nodes,) whether each has more than one place on its parent, in all the clips together."""
    moving = np.zeros(len(scene.nodes), bool)
    if not scene.clips:
        return moving
    first_poses = local_pose(scene, scene.clips[0])
    for field, first, rest in zip(("translations", "rotations", "scales"), first_poses, local_pose(scene), strict=True):
        size = np.abs(first).max(1 if field == "scales" else None, keepdims=True).ravel() * np.ones(len(first))
        rest_differs = differs(rest, first, size)
        for clip in scene.clips:
            curves: Curves = getattr(clip, field)
            unkeyed = np.ones(len(moving), bool)
            unkeyed[curves.targets] = False
            moving |= unkeyed & rest_differs
            nodes = curves.targets[curves.curve_of_key()]
            moving[nodes[differs(curves.values, first[nodes], size[nodes])]] = True
    return moving


def differs(a: Floats, b: Floats, size: Floats) -> Flags:
    """Compare (n, 3) vectors of about the given size, or (n, 4) rotations, beyond an editor's wobble."""
    if a.shape[1] == 4:
        b = b * np.copysign(1, dot(a, b))[:, None]
    return np.abs(a - b).max(1) > _STILL * size


def hosts_of(parents: Integers, keep: Flags) -> Integers:
    """Return (nodes,) each node itself if it is kept, or else the nearest kept node above it, or else -1."""
    hosts, above, kept = [-1] * (len(parents) + 1), parents.tolist(), keep.tolist()
    for node in depth_first(parents):
        hosts[node] = node if kept[node] else hosts[above[node]]
    return np.array(hosts[:-1], np.intp)


def node_to_host(parents: Integers, keep: Flags, node_to_parent: Floats) -> Floats:
    """Return (nodes, 4, 4) matrices into the spaces of `hosts_of`, from local ones."""
    return accumulate(np.where(keep[:, None, None], np.eye(4), node_to_parent), np.where(keep, -1, parents))


def folded(scene: Scene, keep: Flags, node_to_parent: Floats) -> Scene:
    """Give the vertices of nodes that are not kept to their hosts, as placed by (nodes, 4, 4) local matrices.

    That is exact for nodes that stay so placed. No node is removed, and one with no host keeps its vertices.
    """
    parents = scene.parents
    keep = keep | (hosts_of(parents, keep) < 0)
    return replace(
        scene, meshes=reframed(scene.meshes, hosts_of(parents, keep), node_to_host(parents, keep, node_to_parent))
    )


def pruned(scene: Scene, wanted: Flags) -> Scene:
    """Fold away and remove all nodes but the wanted ones, those above them, and roots."""
    keep = with_ancestors(scene.parents, wanted) | (scene.parents < 0)
    scene = folded(scene, keep, unflattened(typical_pose(scene)))
    numbers = np.maximum(np.cumsum(keep) - 1, 0)
    nodes = [node for node, kept in zip(scene.nodes, keep, strict=True) if kept]
    return replace(
        scene,
        nodes=[replace(node, parent=int(numbers[node.parent])) if node.parent >= 0 else node for node in nodes],
        meshes=reframed(scene.meshes, numbers, np.tile(np.eye(4), (len(keep), 1, 1))),
        clips=[
            replace(
                clip,
                translations=_kept_curves(clip.translations, keep, numbers),
                rotations=_kept_curves(clip.rotations, keep, numbers),
                scales=_kept_curves(clip.scales, keep, numbers),
            )
            for clip in scene.clips
        ],
    )


def _kept_curves(curves: Curves, keep: Flags, numbers: Integers) -> Curves:
    chosen = keep[curves.targets]
    keys = chosen[curves.curve_of_key()]
    starts = np.concatenate([[0], np.cumsum(np.diff(curves.starts)[chosen])])
    return Curves(
        numbers[curves.targets[chosen]], starts, curves.seconds[keys], curves.values[keys], curves.held[chosen]
    )
