"""Finding a pose of the original, and one of the model, in which their joints lie on each other.

The model was exported in a bind pose recovered from the original. That pose depends on the clip that the recovery
started from, and the wrong one can be off by a third of the model's size. So each clip is tried.
"""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from oldbones.rigging.bind import recover_bind, start_pose
from oldbones.rigging.moments import unflattened
from oldbones.rigging.reframe import vertex_moments, weighted_nodes
from oldbones.scene import Scene
from oldbones.scene.algebra import affine, length, nearest_rotation, transform
from oldbones.scene.arrays import Flags, Floats, Integers
from oldbones.scene.posing import accumulate, diagonal, joint_to_world, local_pose
from oldbones.scene.tree import depth_first, with_ancestors

SAME_PLACE = 1e-4
"""The share of the diagonal within which a joint has not been moved."""

_SAME_SHAPES = 1e-3
_REWEIGHINGS = 12
_PULL = 1e-9  # settles the turn about a skeleton that lies along one line


class Placing(Struct, eq=False):
    model_pose: Floats
    """(model's nodes, 4, 4) world matrices."""
    original_pose: Floats
    """(original's nodes, 4, 4)."""
    model_to_original: Floats
    """(4, 4): one turn, scale and shift."""
    residuals: Floats
    """(original's nodes,) how far each joint then is from its match, as a share of the diagonal. 0 if not compared."""

    def node_to_joint(self, nodes: Integers, joints: Integers) -> Floats:
        """Return (n, 4, 4) matrices from the spaces of the model's nodes into those of the original's joints."""
        return np.linalg.pinv(self.original_pose[joints]) @ self.model_to_original @ self.model_pose[nodes]


def best_placing(scene: Scene, original: Scene, sources: Integers) -> Placing:
    """Return the placing whose joints lie closest, given the model's node for each of the original's.

    Origins do not show how a last joint, such as a head, is turned. So of equally close placings, a later one wins if
    it clearly puts each joint's vertices more nearly where the original has them.
    """
    compared = sources >= 0
    if original.loose_rest and not original.clips:  # then only vertices say where a joint is
        compared &= weighted_nodes(original) | ~(compared & weighted_nodes(original)).any()
    size = diagonal(original.pose() if original.meshes else joint_to_world(original)[:, :3, 3])
    shapes, tried = _Shapes(scene, original, sources), []
    for model_pose, original_pose in _pose_pairs(scene, original):
        placing = _placed(scene, model_pose, original_pose, sources, compared, size)
        tried.append((float(placing.residuals.sum()), shapes.difference(placing), placing))
        if placing.residuals.max() < SAME_PLACE and tried[-1][1] < _SAME_SHAPES:
            break
    closest = min(miss for miss, _, _ in tried)
    equals = [(difference, placing) for miss, difference, placing in tried if not miss > closest + SAME_PLACE]
    least = min(difference for difference, _ in equals)
    return next(placing for difference, placing in equals if not difference > 4 * least + _SAME_SHAPES)


class _Shapes:
    """The centre and spread of each joint's vertices, in the model and in the original."""

    def __init__(self, scene: Scene, original: Scene, sources: Integers) -> None:
        own, wanted = vertex_moments(scene)[sources], vertex_moments(original)
        self.joints = np.flatnonzero((sources >= 0) & (own[:, 3, 3] > 0) & (wanted[:, 3, 3] > 0))
        self.nodes = sources[self.joints]
        self.own, self.wanted = (sums[self.joints] / sums[self.joints, 3:, 3:] for sums in (own, wanted))
        reach = np.sqrt(np.einsum("nii->", self.wanted[:, :3, :3]) / max(len(self.joints), 1)) or 1.0
        units = np.array([reach, reach, reach, 1])
        self.units = np.outer(units, units)

    def difference(self, placing: Placing) -> float:
        across = placing.node_to_joint(self.nodes, self.joints)
        return float(np.abs((across @ self.own @ across.swapaxes(1, 2) - self.wanted) / self.units).sum())


def _pose_pairs(scene: Scene, original: Scene) -> Iterator[tuple[Floats, Floats]]:
    """Yield poses of the model and of the original that may be the same, the likeliest first."""
    bound = _model_bind_pose(scene)
    yield bound, _recovered_pose(original, start_pose(original))
    yield _following(scene), _following(original)
    yield from ((bound, _recovered_pose(original, start_pose(original, clip))) for clip in original.clips)
    if original.loose_rest:  # exported without its clips
        yield bound, _recovered_pose(original, np.tile(np.eye(4), (len(original.nodes), 1, 1)))


def _following(scene: Scene, placed: Flags | None = None, to_world: Floats | None = None) -> Floats:
    """Return (nodes, 4, 4) world matrices: the given ones for the placed nodes. The others rest on their parents."""
    local, parents = unflattened(local_pose(scene)), scene.parents
    if placed is not None and to_world is not None:
        local[placed], parents[placed] = to_world[placed], -1
    return accumulate(local, parents)


def _model_bind_pose(scene: Scene) -> Floats:
    bindings = dict.fromkeys(mesh.binding for mesh in scene.meshes if mesh.skinned)
    if None in bindings:
        return _recovered_pose(scene, start_pose(scene))
    placed, to_world = np.zeros(len(scene.nodes), bool), np.empty((len(scene.nodes), 4, 4))
    for binding in filter(None, reversed(bindings)):
        invertible = np.abs(np.linalg.det(binding.mesh_to_joint)) > 1e-30
        joints = binding.joints[invertible]
        placed[joints], to_world[joints] = True, np.linalg.inv(binding.mesh_to_joint[invertible])
    return _following(scene, placed, to_world)


def _recovered_pose(scene: Scene, start: Floats) -> Floats:
    """Return the bind pose that an export has, in which helper joints carry any stretch."""
    if not any(mesh.skinned for mesh in scene.meshes):
        return _following(scene)
    pose = recover_bind(scene, start, affine=not scene.loose_rest)
    joints = weighted_nodes(scene, skinned_only=True) | [node.is_joint for node in scene.nodes]
    rigid = affine(nearest_rotation(pose[:, :3, :3]), pose[:, :3, 3])
    return _following(scene, with_ancestors(scene.parents, joints), rigid)


def _placed(
    scene: Scene, model_pose: Floats, original_pose: Floats, sources: Integers, compared: Flags, size: float
) -> Placing:
    """Fit the origins, giving less and less say to those that do not fit, so that a moved joint drags no other."""
    points, wanted = model_pose[sources[compared], :3, 3], original_pose[compared, :3, 3]
    guess, weights = _without_armature(scene, model_pose, sources), np.ones(len(points))
    for _ in range(_REWEIGHINGS):
        matrix = _similarity(points, wanted, weights / weights.sum(), guess, size)
        distances = length(transform(matrix, points) - wanted) / size
        if distances.max() < SAME_PLACE / 10:
            break
        weights = 1 / (distances**2 + np.sort(distances)[len(points) // 2] ** 2 + 1e-12)
    residuals = np.zeros(len(sources))
    residuals[compared] = distances
    return Placing(model_pose, original_pose, matrix, residuals)


def _without_armature(scene: Scene, model_pose: Floats, sources: Integers) -> Floats:
    """Return the (3, 3) matrix that undoes whatever stands above the model's highest matched joint."""
    matched = set(sources.tolist()) - {-1}
    top = next(node for node in depth_first(scene.parents) if node in matched)
    return (unflattened(local_pose(scene))[top] @ np.linalg.pinv(model_pose[top]))[:3, :3]


def _similarity(points: Floats, wanted: Floats, shares: Floats, guess: Floats, size: float) -> Floats:
    """Return the (4, 4) turn, scale and shift that best take points to others. `guess` settles what is left free."""
    centre, wanted_centre = shares @ points, shares @ wanted
    points, wanted = points - centre, wanted - wanted_centre
    spread, wanted_spread = shares @ length(points) ** 2, shares @ length(wanted) ** 2
    linear = guess
    if spread > 0 and wanted_spread > (SAME_PLACE * size) ** 2:
        covariance = (wanted * shares[:, None]).T @ points / np.sqrt(spread * wanted_spread)
        linear = nearest_rotation(covariance + _PULL * nearest_rotation(guess)) * np.sqrt(wanted_spread / spread)
    return affine(linear, wanted_centre - linear @ centre)
