"""Passing on the gaps between the copies of the original's vertices.

A CIR or NIFF may store a vertex at places that disagree from joint to joint, so that no bind pose fits. Weights alone
cannot move a mesh as such a surface moves. It needs the same disagreement.
"""

import numpy as np
from msgspec.structs import replace
from scipy.sparse import csr_array

from oldbones.rigging.retarget.body import Body, picked
from oldbones.scene import Influences, Scene
from oldbones.scene.algebra import length
from oldbones.scene.posing import blend, by_joint, diagonal

_NOTICEABLE = 1e-3  # as a share of the diagonal


def with_gaps(result: Scene, original: Body, sources: csr_array) -> Scene:
    """`sources` (V, original's vertices) blends those into the result's. The pose of `original` looks as before."""
    part = Influences.stack([mesh.influences for mesh in original.scene.meshes])
    pulls = part.weights[..., None] * (by_joint(original.pose, part.joints, part.positions) - original.points[:, None])
    if length(pulls).max() < _NOTICEABLE * diagonal(original.points):
        return result
    where = np.arange(len(part)).repeat(part.joints.shape[1]), part.joints.ravel()
    tables = [sources @ csr_array((axis, where), original.weights.shape) for axis in pulls.reshape(-1, 3).T]
    weights, to_joint = sources @ original.weights, np.linalg.inv(original.pose)[:, :3, :3]
    meshes, start = [], 0
    for mesh in result.meshes:
        own = mesh.influences
        rows = np.arange(start, start := start + len(own))[:, None]
        gaps = np.stack([picked(table, rows, own.joints) for table in tables], -1)
        gaps /= np.maximum(picked(weights, rows, own.joints), 1e-9)[..., None]
        positions = own.positions + by_joint(to_joint, own.joints, gaps - blend(gaps, own.weights)[:, None])
        meshes.append(replace(mesh, influences=replace(own, positions=positions), binding=None))
    return replace(result, meshes=meshes)
