"""Recovering the bind pose that CIR and NIFF do not store.

glTF keeps one position a vertex and one matrix a joint. That equals a skin stored per joint, in every pose, only
with matrices B such that `B[a] p_a = B[b] p_b` for each blended vertex. An animation's first frame is not such a
pose: it is off by up to 5% of the model's size.

1. Fit the rigid transform between each two joints that share vertices. What the points leave free, such as the turn
   about a line of them, is taken from a starting pose.
2. Chain the best supported fits into a tree. A joint that shares no vertex follows its parent, as in that pose.
3. Where the other pairs are left with gaps, close them by moving all joints together (`refine`).
"""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from oldbones.rigging.bind.links import Links, find_links
from oldbones.scene import Clip, Influences, Node, Scene
from oldbones.scene.algebra import affine as join
from oldbones.scene.algebra import apply, nearest_rotation, quaternion, rigid_inverse, rotation_matrix
from oldbones.scene.arrays import Flags, Floats, Integers
from oldbones.scene.posing import accumulate, local_pose
from oldbones.scene.tree import Groups, depth_first

# All are shares of `Links.reach`, whose float32 rounding is 1e-7.
_START_PULL = 1e-5  # a spread of points below this leaves the turn to the starting pose
_FIRM_SPREAD = 1e-3  # one above this, off a line, fixes it
_CLOSED_GAP = 2e-6


def start_pose(scene: Scene, clip: Clip | None = None) -> Floats:
    """Return (nodes, 4, 4) rigid matrices: the rest pose, or a clip's first frame, with no scale."""
    translations, rotations, _ = local_pose(scene, clip)
    return accumulate(join(rotation_matrix(rotations), translations), scene.parents)


def resting_in(scene: Scene, to_world: Floats) -> list[Node]:
    """Return the nodes with their joints resting in a rigid (nodes, 4, 4) pose."""
    local = rigid_inverse(np.concatenate([to_world, np.eye(4)[None]])[scene.parents]) @ to_world
    poses = zip(scene.nodes, local[:, :3, 3].tolist(), quaternion(local[:, :3, :3]).tolist(), strict=True)
    return [replace(node, translation=tuple(t), rotation=tuple(r)) if node.is_joint else node for node, t, r in poses]


def recover_bind(scene: Scene, start: Floats, *, affine: bool = False) -> Floats:
    """Return (nodes, 4, 4) `joint_to_mesh` matrices under which the copies of each blended vertex meet.

    `start` is a rigid pose, whose roots stay where they are. With `affine`, a joint may be stretched if no rigid
    pose will do.
    """
    return bind_pose([mesh.influences for mesh in scene.meshes], scene.parents, start, affine=affine)[0]


def bind_pose(
    parts: Sequence[Influences], parents: Integers, start: Floats, *, affine: bool = False
) -> tuple[Floats, Integers]:
    """Return what `recover_bind` does, and (nodes,) labels, equal among joints that the vertices fix to each other."""
    links = find_links(parts)
    if not len(links.joints):
        return start, np.arange(len(parents))
    reach = links.reach()
    second_to_first, spread = _fit_pairs(links, start, (_START_PULL * reach) ** 2)
    best_first = np.lexsort((-links.weights, -np.maximum(spread, _START_PULL * reach)))
    firm = spread[best_first] > _FIRM_SPREAD * reach
    joint_to_mesh, pieces = _chain(links.joints[best_first], second_to_first[best_first], firm, parents, start)
    open_links = links.squared_gaps(joint_to_mesh) > links.weights * (_CLOSED_GAP * reach) ** 2
    if open_links.any():
        from oldbones.rigging.bind.refine import close_gaps

        joint_to_mesh = close_gaps(links, open_links, parents, joint_to_mesh, affine=affine)
    return joint_to_mesh, pieces


def _fit_pairs(links: Links, start: Floats, pull: float) -> tuple[Floats, Floats]:
    """Return (L, 4, 4) Kabsch fits from each link's second joint to its first, and its points' spread off a line."""
    mean = links.moments / links.weights[:, None, None]
    first_centre, second_centre = mean[:, :3, 3], mean[:, 4:7, 3]
    covariance = mean[:, :3, 4:7] - first_centre[:, :, None] * second_centre[:, None, :]
    first, second = start[links.joints.T, :3, :3]
    rotation = nearest_rotation(covariance + pull * first.swapaxes(1, 2) @ second)
    spread = np.sqrt(np.abs(np.linalg.eigvalsh(covariance @ rotation.swapaxes(1, 2))[:, 1]))
    return join(rotation, first_centre - apply(rotation, second_centre)), spread


def _chain(
    pairs: Integers, second_to_first: Floats, firm: Flags, parents: Integers, start: Floats
) -> tuple[Floats, Integers]:
    """Place every joint along a spanning tree, which takes the given pairs in order and then the skeleton's bones."""
    world = len(parents)  # an extra node, that roots hang from
    nodes = np.array(depth_first(parents), np.intp)
    above = np.where(parents[nodes] < 0, world, parents[nodes])
    start = np.concatenate([start, np.eye(4)[None]])
    edges = [*pairs.tolist(), *zip(above.tolist(), nodes.tolist(), strict=True)]
    forward = np.concatenate([second_to_first, rigid_inverse(start[above]) @ start[nodes]])

    groups, firm_count = Groups(world + 1), int(firm.sum())
    pieces: Integers = np.arange(world)
    neighbours: list[list[tuple[int, int]]] = [[] for _ in range(world + 1)]
    for index, (a, b) in enumerate(edges):
        if index == firm_count:
            pieces = groups.labels()[:world]
        if groups.join(a, b):
            neighbours[a].append((b, index))
            neighbours[b].append((a, index + len(edges)))

    anchor, via, pending = [-1] * (world + 1), [0] * (world + 1), [world]
    while pending:
        node = pending.pop()
        for other, edge in neighbours[node]:
            if other != anchor[node]:
                anchor[other], via[other] = node, edge
                pending.append(other)
    to_anchor = np.concatenate([forward, rigid_inverse(forward)])[via]
    to_anchor[world] = np.eye(4)
    return accumulate(to_anchor, np.array(anchor))[:world], pieces
