"""How far the clips pull a mesh's edges: the sign of a vertex on the wrong limb."""

import numpy as np
from msgspec import Struct

from oldbones.rigging.moments import even_moments, moment_counts
from oldbones.rigging.retarget.body import edges_of
from oldbones.scene import Influences, Scene
from oldbones.scene.algebra import length
from oldbones.scene.arrays import Floats
from oldbones.scene.posing import diagonal, joint_to_world, skin

_SHORTEST = 2e-3  # a shorter edge counts as this share of the diagonal, since its stretch does not show
_MOST_WORK = 6_000_000  # edges times moments
_FEWEST_MOMENTS = 24
_TORN = 4.0


class Stretch(Struct):
    worst: float = 1.0
    """The largest ratio of an edge's length to that in the bind pose."""
    clip: str = ""
    seconds: float = 0.0
    torn: float = 0.0
    """The share of edges that a typical clip makes over `_TORN` times as long. One clip may knock a head off."""


def edge_stretch(scene: Scene, joint_to_bind: Floats) -> Stretch:
    part, edges = Influences.stack([mesh.influences for mesh in scene.meshes]), edges_of(scene.triangles)
    points, count = skin(part, joint_to_bind), len(edges)
    rigid_on = np.where(part.weights[:, 0] == 1, part.joints[:, 0], -1)[edges]
    edges = edges[(rigid_on[:, 0] != rigid_on[:, 1]) | (rigid_on[:, 0] < 0)]
    result = Stretch()
    if not len(edges) or not scene.clips:
        return result
    lengths = np.maximum(length(points[edges[:, 0]] - points[edges[:, 1]]), _SHORTEST * diagonal(points))
    involved, ends = np.unique(edges, return_inverse=True)
    part, (first, second), torn = part[involved], ends.reshape(-1, 2).T.copy(), []
    counts = moment_counts(scene.clips, max(_MOST_WORK // len(edges), _FEWEST_MOMENTS))
    for clip, moments in zip(scene.clips, counts, strict=True):
        times, worst = even_moments(clip, moments), np.zeros(len(edges))
        for seconds, pose in zip(times.tolist(), joint_to_world(scene, clip, times).astype(np.float32), strict=True):
            planes = skin(part, pose).T
            ratios = length((planes.take(first, 1) - planes.take(second, 1)).T) / lengths
            np.maximum(worst, ratios, out=worst)
            if ratios.max() > result.worst:
                result = Stretch(float(ratios.max()), clip.name, seconds)
        torn.append(np.count_nonzero(worst > _TORN) / count)
    result.torn = float(np.median(torn))
    return result
