"""Finding a pose of the original, and one of the model, in which their joints lie on each other.

The model was exported in a bind pose recovered from the original. That pose depends on the clip that the recovery
started from, and the wrong one can be off by a third of the model's size. So each clip is tried. A model that
the original was made from has a bind pose of its own, but meets the original in the clips that they share.
"""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from oldbones.files import legal_file_name
from oldbones.rigging.bind.recovery import recover_bind, start_pose
from oldbones.rigging.fold import hosts_of
from oldbones.rigging.like.tidying import without_number
from oldbones.rigging.moments import unflattened
from oldbones.rigging.reframe import vertex_moments
from oldbones.rigging.similarity import similarity
from oldbones.scene import Clip, Scene
from oldbones.scene.algebra import affine, length, nearest_rotation, transform
from oldbones.scene.arrays import Flags, Floats, Integers
from oldbones.scene.posing import accumulate, diagonal, joint_to_world, local_pose, weighted_nodes
from oldbones.scene.tree import depth_first, with_ancestors

SAME_PLACE = 1e-4
"""The share of the diagonal within which a joint has not been moved."""

_SAME_SHAPES = 1e-3
_APART = 0.01  # of the diagonal
_REWEIGHINGS = 12


class Placing(Struct, eq=False):
    model_pose: Floats
    """(model's nodes, 4, 4) world matrices."""
    original_pose: Floats
    """(original's nodes, 4, 4)."""
    model_to_original: Floats
    """(4, 4): one turn, scale and shift."""
    offsets: Floats
    """(original's nodes, 3) from each joint to where its match then is, in diagonals. 0 if not compared."""

    @property
    def residuals(self) -> Floats:
        return np.nan_to_num(length(self.offsets), nan=np.inf)

    @property
    def fits(self) -> bool:
        return bool(self.residuals.max() < SAME_PLACE)

    def node_to_joint(self, nodes: Integers, joints: Integers) -> Floats:
        """Return (n, 4, 4) matrices from the spaces of the model's nodes into those of the original's joints."""
        return np.linalg.pinv(self.original_pose[joints]) @ self.model_to_original @ self.model_pose[nodes]


def best_placing(scene: Scene, original: Scene, sources: Integers) -> Placing:
    """Return the placing whose joints lie closest, given the model's node for each of the original's.

    Origins do not show how a last joint, such as a head, is turned. So of equally close placings, a later one wins if
    it clearly puts each joint's vertices more nearly where the original has them.
    """
    placer, shapes, tried = _Placer(scene, original, sources), _Shapes(scene, original, sources), []
    for model_pose, original_pose in _pose_pairs(scene, original):
        placing = placer.placed(model_pose, original_pose)
        tried.append((float(placing.residuals.sum()), shapes.difference(placing), placing))
        if placing.fits and tried[-1][1] < _SAME_SHAPES:
            break
    closest = min(miss for miss, _, _ in tried)
    equals = [(difference, placing) for miss, difference, placing in tried if not miss > closest + SAME_PLACE]
    least = min(difference for difference, _ in equals)
    best = next(placing for difference, placing in equals if not difference > 4 * least + _SAME_SHAPES)
    if best.fits:
        return best
    best = placer.held_at_the_root(best)
    # An editor may have changed the clips or left them behind a moved joint, so they must explain more than the rest.
    for own, clip in _shared_clips(scene, original):
        placing = placer.placed(joint_to_world(scene, own), joint_to_world(original, clip))
        if placing.fits and shapes.difference(placing) < shapes.difference(best):
            return placing
    return best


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


def _shared_clips(scene: Scene, original: Scene) -> Iterator[tuple[Clip, Clip]]:
    """Pair each of the original's clips, which have the names of their files, with the model's that it came from."""
    own = {legal_file_name(without_number(clip.name)): clip for clip in scene.clips}
    for clip in original.clips:
        if names := [name for name in own if clip.name.endswith(name)]:
            yield own[max(names, key=len)], clip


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


class _Placer:
    """Lays the origins of the model's joints on those of the original's."""

    def __init__(self, scene: Scene, original: Scene, sources: Integers) -> None:
        self.scene, self.sources, self.parents = scene, sources, original.parents
        self.size = diagonal(original.pose() if original.meshes else joint_to_world(original)[:, :3, 3])
        self.compared = sources >= 0
        weighted = self.compared & weighted_nodes(original)
        if original.loose_rest and not original.clips and weighted.any():  # then only vertices say where a joint is
            self.compared = weighted

    def placed(self, model_pose: Floats, original_pose: Floats) -> Placing:
        points, wanted = model_pose[self.sources, :3, 3], original_pose[:, :3, 3]
        guess = _without_armature(self.scene, model_pose, self.sources)
        matrix = _robust_similarity(points[self.compared], wanted[self.compared], guess, self.size)
        return self._placing(model_pose, original_pose, matrix)

    def held_at_the_root(self, placing: Placing) -> Placing:
        """Fit the bones instead of the joints, if that leaves the root and some other joint exactly in place.

        A longer waist moves most of the joints, and a fit to those goes with them. But it changes only one bone.
        """
        points, wanted = placing.model_pose[self.sources, :3, 3], placing.original_pose[:, :3, 3]
        above = np.append(hosts_of(self.parents, self.compared), -1)[self.parents]
        ends, top = np.flatnonzero(self.compared & (above >= 0)), np.argmax(self.compared & (above < 0))
        if not len(ends):
            return placing
        # Each bone is given both ways round, so that the fit has no shift.
        tips, tails = np.append(ends, above[ends]), np.append(above[ends], ends)
        guess = placing.model_to_original[:3, :3]
        linear = _robust_similarity(points[tips] - points[tails], wanted[tips] - wanted[tails], guess, self.size)[
            :3, :3
        ]
        held = self._placing(
            placing.model_pose, placing.original_pose, affine(linear, wanted[top] - linear @ points[top])
        )
        apart = self.compared & (length(wanted - wanted[top]) > _APART * self.size)
        return held if (held.residuals[apart] < SAME_PLACE).any() else placing

    def _placing(self, model_pose: Floats, original_pose: Floats, matrix: Floats) -> Placing:
        offsets = (transform(matrix, model_pose[self.sources, :3, 3]) - original_pose[:, :3, 3]) / self.size
        return Placing(model_pose, original_pose, matrix, np.where(self.compared[:, None], offsets, 0))


def _robust_similarity(points: Floats, wanted: Floats, guess: Floats, size: float) -> Floats:
    """Give less and less say to the points that do not fit, so that a moved joint drags no other."""
    weights = np.ones(len(points))
    for _ in range(_REWEIGHINGS):
        matrix = similarity(points, wanted, weights / weights.sum(), guess, SAME_PLACE * size)
        distances = length(transform(matrix, points) - wanted) / size
        if distances.max() < SAME_PLACE / 10:
            break
        weights = 1 / (distances**2 + np.sort(distances)[len(points) // 2] ** 2 + 1e-12)
    return matrix


def _without_armature(scene: Scene, model_pose: Floats, sources: Integers) -> Floats:
    """Return the (3, 3) matrix that undoes whatever stands above the model's highest matched joint."""
    matched = set(sources.tolist()) - {-1}
    top = next(node for node in depth_first(scene.parents) if node in matched)
    return (unflattened(local_pose(scene))[top] @ np.linalg.pinv(model_pose[top]))[:3, :3]
