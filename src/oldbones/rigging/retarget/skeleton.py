"""The joints that shape a body, linked as they are in the flesh.

A rig holds much else: IK targets, roll controls, nodes that only carry a mesh, feet that hang from the root so that
they stay planted. Joints keep their node indices throughout.
"""

import numpy as np
from msgspec import Struct
from scipy.sparse import csc_array

from oldbones.diagnostics import limits
from oldbones.rigging.fold import hosts_of, moving_nodes
from oldbones.rigging.retarget.body import Body
from oldbones.scene.algebra import dot, length
from oldbones.scene.arrays import Flags, Floats, Integers
from oldbones.scene.posing import diagonal
from oldbones.scene.tree import children_of, depth_first

_TRACE = 1e-5  # a share of the surface below this is stray weight, not flesh
_TIP_REACH = 0.6  # how far from the end of a bone a detached foot or hand may start, in lengths of that bone
_LOOSE_BRANCHES = 5  # a trunk and four limbs


class Skeleton(Struct, eq=False):
    """Arrays have a row for every node. Only those of `joints` count."""

    body: Body
    size: float
    joints: list[int]
    """Each before its descendants."""
    parents: Integers
    children: list[list[int]]
    hosts: Integers
    """The joint that speaks for each node's vertices."""
    flesh: csc_array
    """(V, nodes) the share of the whole surface that a joint moves at a vertex."""
    masses: Floats
    """The share of the surface that a joint moves itself."""
    centres: Floats
    """(nodes, 3) of that share."""
    loads: Floats
    """The mass of a joint and all below it."""
    reaches: Floats
    """The length of the longest way down from a joint, to the middle of the last one's flesh."""

    @property
    def origins(self) -> Floats:
        return self.body.origins

    def chain(self, joint: int, most: int | None = None) -> list[int]:
        """Follow the longest way down from a joint."""
        chain = [joint]
        while len(chain) != most and (below := self.children[chain[-1]]):
            ways = length(self.origins[below] - self.origins[chain[-1]]) + self.reaches[below]
            chain.append(below[ways.argmax()])
        return chain

    def subtree(self, joint: int) -> list[int]:
        found = [joint]
        for member in found:
            found += self.children[member]
        return found

    def lineage(self, joint: int) -> list[int]:
        """Return a joint and then its ancestors."""
        found = [joint]
        while self.parents[found[-1]] >= 0:
            found.append(int(self.parents[found[-1]]))
        return found

    def is_blended(self, joint: int) -> bool:
        """Whether a joint shares vertices with its parent or grandparent, which fixes how it sits on them."""
        return bool((self.flesh[:, [joint]].sum(1) * self.flesh[:, self.lineage(joint)[1:3]].sum(1)).any())

    def centre(self, joints: list[int]) -> Floats:
        return np.average(self.centres[joints], 0, self.masses[joints] + 1e-300)

    def extent(self, joints: list[int], direction: Floats) -> float:
        """Return how far along a direction the vertices go that these joints move most."""
        shares = self.flesh[:, joints].sum(1) / self.body.areas
        return float((self.body.points[shares >= shares.max() / 2] @ direction).max())

    def boundary(self, joints: list[int], start: Floats, direction: Floats) -> Floats:
        """Return the point that lies as far along a unit direction from `start` as `extent` says."""
        return start + direction * (self.extent(joints, direction) - start @ direction)

    def distances_along(self, points: Floats) -> Floats:
        """Measure a path from its first point. The result rises even where joints coincide."""
        return np.append(0, np.cumsum(length(np.diff(points, axis=0)) + 1e-9 * self.size))


def find_skeleton(body: Body) -> Skeleton | None:
    """Return None for a body that all moves as one."""
    hosts = _hosts(body)
    if len(set(hosts[body.weights.indices].tolist())) < 2:
        return None
    skeleton = _linked(body, hosts, body.scene.parents)
    limits.RETARGETED_JOINTS.check(len(skeleton.joints), file=body.scene.report.file)
    for relink in (_with_ends_attached, _with_limbs_attached):
        if ((parents := relink(skeleton)) != skeleton.parents).any():
            skeleton = _linked(body, hosts, parents)
    return skeleton


def _hosts(body: Body) -> Integers:
    """Give each node's vertices to the joint on which they really pivot."""
    scene, parents = body.scene, body.scene.parents
    masses, moving = body.areas @ body.weights, moving_nodes(scene)
    pivots = moving | [node.is_joint for node in scene.nodes]
    for mesh in scene.meshes:
        pivots[mesh.influences.joints[mesh.influences.weights > 0]] |= mesh.skinned
    # A CIR has only joints, so a part's holder shows as a still leaf under a moving joint that has no flesh.
    is_leaf = np.bincount(parents + 1, minlength=len(parents) + 1)[1:] == 0
    pivots &= ~(is_leaf & ~moving & (parents >= 0) & moving[parents] & (masses[parents] == 0) & scene.loose_rest)
    hosts = hosts_of(parents, pivots)

    held = np.flatnonzero((hosts >= 0) & (masses > 0))
    centres = body.weights.T @ (body.areas[:, None] * body.points) / np.maximum(masses, 1e-300)[:, None]
    for stray in np.flatnonzero((hosts < 0) & (masses > 0) & (len(held) > 1)):  # say, eyes that were never parented
        hosts[stray] = hosts[held[length(centres[held] - centres[stray]).argmin()]]
    return hosts if len(held) > 1 else np.full_like(hosts, -1)


def _linked(body: Body, hosts: Integers, parents: Integers) -> Skeleton:
    entries = body.weights.tocoo()
    shares = entries.data * body.areas[entries.row]
    flesh = csc_array((shares, (entries.row, hosts[entries.col])), body.weights.shape)
    masses = np.asarray(flesh.sum(0), np.float64)
    centres = np.where(masses[:, None] > 0, flesh.T @ body.points / np.maximum(masses, 1e-300)[:, None], body.origins)

    keep = _fleshy_or_forks(parents, masses > _TRACE)
    above = np.append(hosts_of(parents, keep), -1)
    joints = [node for node in depth_first(parents) if keep[node]]
    parents = np.where(keep, above[parents], -1)
    children = children_of(parents)[:-1]
    loads, reaches = masses.copy(), length(centres - body.origins)
    for joint in reversed(joints):
        if below := children[joint]:
            loads[joint] += loads[below].sum()
            reaches[joint] = (length(body.origins[below] - body.origins[joint]) + reaches[below]).max()
    hosts = np.where(above[hosts] < 0, joints[0], above[hosts])
    return Skeleton(
        body, diagonal(body.points), joints, parents, children, hosts, flesh, masses, centres, loads, reaches
    )


def _fleshy_or_forks(parents: Integers, fleshy: Flags) -> Flags:
    """Choose the joints with flesh, and those at which two ways to flesh part."""
    ways = np.zeros(len(parents) + 1, int)
    for node in reversed(depth_first(parents)):
        ways[parents[node]] += bool(fleshy[node] or ways[node])
    return fleshy | (ways[:-1] > 1)


def _with_ends_attached(skeleton: Skeleton) -> Integers:
    """Hang whatever starts at the far end of another branch, such as an IK foot, from that branch."""
    parents, origins = skeleton.parents.copy(), skeleton.origins
    leaves = np.array([joint for joint in skeleton.joints if not skeleton.children[joint]])
    halves = skeleton.centres[leaves] - origins[leaves]
    top = max(skeleton.joints, key=lambda joint: skeleton.loads[joint])
    for joint in skeleton.joints:
        parent = parents[joint]
        hangs_free = parent < 0 or (skeleton.parents[parent] < 0 and skeleton.masses[parent] <= _TRACE)
        if joint == top or not hangs_free or skeleton.loads[joint] > 0.5:
            continue
        gaps = length(origins[leaves] + 2 * halves - origins[joint])
        fitting = (gaps < _TIP_REACH * 2 * length(halves)) & (
            dot(origins[joint] - skeleton.centres[leaves], halves) > 0
        )
        fitting &= (skeleton.parents[leaves] != parent) & (
            hosts_of(parents, np.arange(len(parents)) == joint)[leaves] < 0
        )
        if fitting.any():
            parents[joint] = leaves[np.where(fitting, gaps, np.inf).argmin()]
        elif parent < 0:
            parents[joint] = top
    return parents


def _with_limbs_attached(skeleton: Skeleton) -> Integers:
    """Hang limbs from the nearest part of the trunk, where no flesh links them to it.

    Rigify hangs them from controls, which only constraints tie to the spine. The trunk is the branch nearest to all.
    """
    parents, fleshy = skeleton.parents.copy(), skeleton.masses > _TRACE
    above = np.append(hosts_of(parents, fleshy), -1)
    loose = np.flatnonzero(fleshy & (above[parents] < 0))
    if len(loose) < _LOOSE_BRANCHES:
        return parents
    branches = [np.array([joint for joint in skeleton.subtree(first) if fleshy[joint]]) for first in loose.tolist()]
    gaps = [length(skeleton.origins[loose, None] - skeleton.centres[branch]) for branch in branches]
    trunk = int(np.argmin([skeleton.loads[loose] @ gap.min(1) for gap in gaps]))
    parents[loose] = branches[trunk][gaps[trunk].argmin(1)]
    parents[loose[trunk]] = -1
    return parents
