"""Cutting the joints that move each vertex down to a few, by least squares over the clips.

A vertex keeps some of its joints, with new weights, and is shifted once in the bind pose. So its copies still meet
wherever they met before, and the mesh's `Binding` still holds.

The squared error, averaged over poses, depends on them only through `mean(M_aᵀ M_b)` for pairs of joint matrices.
Those are summed once, so the cost is vertices plus poses and not their product. `refit_solve` does the rest.

Clips show few of the poses that a game may ask for. Made-up ones, with every joint bent at random, are therefore
mixed in, in proportion to how much the clips bend that vertex. A vertex that they never bend is not shifted.
"""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from oldbones.rigging.moments import made_up_poses, sampled_poses
from oldbones.rigging.refit_solve import Problem, best_fit
from oldbones.rigging.reframe import inverse_binds, with_slots
from oldbones.scene import Influences, Mesh, Scene
from oldbones.scene.algebra import affine, apply, compose
from oldbones.scene.arrays import Floats, Integers
from oldbones.scene.posing import accumulate

_CANDIDATES = 6  # a vertex chooses among its heaviest joints
_CAUTION = 0.008  # what the made-up poses count for, against the clips
_LEAST_CAUTION = 1e-7
_MADE_UP_POSES = 96
_WILD_SHIFT = 100  # times the mesh's reach. Under joints scaled to next to nothing, a shift is only rounding, magnified
_BLOCK_PAIRS = 1 << 15


class _Moments(Struct, eq=False):
    """`mean(M_aᵀ M_b)` for the (3, 4) world matrices of L ordered pairs of joints."""

    nodes: int
    pairs: Integers
    """(L,) ascending, as `a * nodes + b`."""
    seen: Floats
    """(L, 4, 4) over the clips."""
    made_up: Floats

    def between(self, first: Integers, second: Integers) -> tuple[Floats, Floats]:
        """Return (V, A, B, 4, 4) of each kind, for (V, A) and (V, B) joints."""
        index = np.searchsorted(self.pairs, _pair_numbers(first, second, self.nodes))
        return self.seen[index], self.made_up[index]


def limit_influences(scene: Scene, count: int) -> Scene:
    """Return the scene with at most `count` joints a vertex. Meshes and vertices keep their order.

    A vertex that has no more than that is unchanged.
    """
    meshes = [_heaviest_first(mesh) if mesh.influences.joints.shape[1] > count else mesh for mesh in scene.meshes]
    crowded = [index for index, mesh in enumerate(meshes) if mesh.influences.joints.shape[1] > count]
    if crowded:
        moments = _moments(scene, [meshes[index].influences for index in crowded], count)
        binds = inverse_binds(scene, {meshes[index].binding for index in crowded})
        for index in crowded:
            meshes[index] = _refit(meshes[index], count, moments, binds[meshes[index].binding][:, :3, :3])
    return replace(scene, meshes=meshes)


def _heaviest_first(mesh: Mesh) -> Mesh:
    """Equal weights go by joint, so that the copies of a vertex along a seam are treated alike."""
    part = mesh.influences
    width = np.count_nonzero(part.weights, axis=1).max()
    return with_slots(mesh, np.lexsort((part.joints, -part.weights))[:, :width])


def _blocks(part: Influences, count: int) -> Iterator[tuple[Integers, int]]:
    """Yield the vertices that have too many joints, in blocks with the same number, and that number."""
    widths = np.count_nonzero(part.weights, axis=1)
    for width in range(count + 1, part.joints.shape[1] + 1):
        rows, size = np.flatnonzero(widths == width), _BLOCK_PAIRS // (width * min(width, _CANDIDATES))
        yield from ((rows[start : start + size], width) for start in range(0, len(rows), size))


def _pair_numbers(first: Integers, second: Integers, nodes: int) -> Integers:
    return first.astype(np.int64)[:, :, None] * nodes + second[:, None, :]


def _moments(scene: Scene, parts: list[Influences], count: int) -> _Moments:
    nodes, found = len(scene.nodes), set[int]()
    for part in parts:
        for rows, width in _blocks(part, count):
            joints = part.joints[rows, :width]
            found.update(_pair_numbers(joints[:, :_CANDIDATES], joints, nodes).ravel().tolist())
    pairs = np.array(sorted(found))
    poses, shares = sampled_poses(scene)
    seen, made_up = accumulate(compose(*poses), scene.parents), made_up_poses(scene, _MADE_UP_POSES)
    return _Moments(nodes, pairs, _products(seen, shares, pairs), _products(made_up, np.ones(len(made_up)), pairs))


def _products(to_world: Floats, shares: Floats, pairs: Integers) -> Floats:
    nodes = to_world.shape[1]
    first, second = np.divmod(pairs, nodes)
    rows = to_world[:, :, :3].copy()
    rows[..., 3] -= to_world[:, first[0], None, :3, 3]  # errors do not depend on where it stands, but rounding does
    rows = (rows * np.sqrt(shares / shares.sum())[:, None, None, None]).swapaxes(0, 1).reshape(nodes, -1, 4)
    return np.array([rows[a].T @ rows[b] for a, b in zip(first, second, strict=True)])


def _refit(mesh: Mesh, count: int, moments: _Moments, mesh_to_joint: Floats) -> Mesh:
    part = mesh.influences
    slots, weights = np.tile(np.arange(count), (len(part), 1)), part.weights[:, :count].copy()
    shifts = np.zeros((len(part), 1, 3))
    for rows, width in _blocks(part, count):
        problem = _problem(part[rows], width, moments, mesh_to_joint)
        slots[rows], weights[rows], shifts[rows, 0] = best_fit(problem, count)
    mesh = with_slots(mesh, slots)
    kept = mesh.influences
    offsets = apply(mesh_to_joint[kept.joints], shifts)
    offsets[~(np.abs(offsets).max((1, 2)) <= _WILD_SHIFT * np.abs(part.positions).max())] = 0
    positions = (kept.positions + offsets).astype(kept.positions.dtype)
    return replace(mesh, influences=replace(kept, weights=weights, positions=positions))


def _problem(part: Influences, width: int, moments: _Moments, mesh_to_joint: Floats) -> Problem:
    """Bring the moments from the joints' spaces into that of each vertex's shift."""
    joints, weights = part.joints[:, :width], part.weights[:, :width].astype(np.float64)
    weights /= weights.sum(1, keepdims=True)
    shift_to_joint = affine(mesh_to_joint[joints], part.positions[:, :width])
    points = shift_to_joint[..., 3]
    seen, made_up = moments.between(joints[:, :_CANDIDATES], joints)
    spread_seen, spread_made_up = _spread(seen, points, weights), _spread(made_up, points, weights)
    caution = _CAUTION * np.minimum(spread_seen / np.maximum(spread_made_up, 1e-300), 10) + _LEAST_CAUTION
    mixed = seen + caution[:, None, None, None, None] * made_up
    forms = shift_to_joint[:, :_CANDIDATES, None].swapaxes(-1, -2) @ mixed @ shift_to_joint[:, None]
    return Problem(
        forms=np.moveaxis(forms[:, :, :_CANDIDATES], 0, -1).copy(),
        targets=np.einsum("vkli,vl->kiv", forms[..., 3], weights),
        weights=weights[:, :_CANDIDATES].T,
    )


def _spread(moments: Floats, points: Floats, weights: Floats) -> Floats:
    """Return (V,) the mean squared distance between the posed copies of each vertex, by their weights."""
    points, weights = points[:, :_CANDIDATES], weights[:, :_CANDIDATES]
    dots = np.einsum("vki,vkli->vkl", points, np.einsum("vklij,vlj->vkli", moments[:, :, :_CANDIDATES], points))
    return np.abs(
        np.einsum("vkk,vk->v", dots, weights) * weights.sum(1) - np.einsum("vkl,vk,vl->v", dots, weights, weights)
    )
