"""Vectors, quaternions (x, y, z, w) and matrices that act on column vectors. Leading axes broadcast."""

import numpy as np

from oldbones.scene.arrays import Floats

IDENTITY_ROTATION = (0.0, 0.0, 0.0, 1.0)
_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])


def dot(a: Floats, b: Floats) -> Floats:
    return np.einsum("...i,...i->...", a, b)


def cross(a: Floats, b: Floats) -> Floats:
    """As `np.cross`, which is slow to start on short arrays."""
    return a.take(_NEXT, -1) * b.take(_LAST, -1) - a.take(_LAST, -1) * b.take(_NEXT, -1)


def length(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def unit(vectors: Floats) -> Floats:
    """Scale to length 1. A zero vector stays zero."""
    return vectors / np.maximum(length(vectors), np.finfo(vectors.dtype).tiny ** 0.5)[..., None]


def conjugate(q: Floats) -> Floats:
    return q * np.array([-1, -1, -1, 1], q.dtype)


def multiply(a: Floats, b: Floats) -> Floats:
    """Return the rotation that applies `b`, then `a`."""
    ax, ay, az, aw = np.moveaxis(a, -1, 0)
    bx, by, bz, bw = np.moveaxis(b, -1, 0)
    x = aw * bx + ax * bw + ay * bz - az * by
    y = aw * by - ax * bz + ay * bw + az * bx
    z = aw * bz + ax * by - ay * bx + az * bw
    return np.stack([x, y, z, aw * bw - ax * bx - ay * by - az * bz], -1)


def slerp(a: Floats, b: Floats, fraction: Floats) -> Floats:
    """Turn from unit quaternions `a` to `b` at constant speed, the short way."""
    cosine = dot(a, b)
    angle = np.maximum(np.arccos(np.minimum(np.abs(cosine), 1)), 1e-6)
    share_a, share_b = np.sin((1 - fraction) * angle), np.copysign(1, cosine) * np.sin(fraction * angle)
    return unit(share_a[..., None] * a + share_b[..., None] * b)


def _rotation_terms() -> Floats:
    """Return the (16, 9) map from the products `q qᵀ` to `R - I = 2 (u uᵀ - |u|² I + w [u]×)`, for q = (u, w)."""
    terms, axes = np.zeros((4, 4, 3, 3)), np.eye(3)
    terms[:3, :3] = np.einsum("ai,bj->abij", axes, axes) - np.einsum("ab,ij->abij", axes, axes)
    terms[3, :3] = cross(axes[:, None], axes).swapaxes(1, 2)
    return (terms + terms.swapaxes(0, 1)).reshape(16, 9)


_TERMS = _rotation_terms()  # one product with this is several times faster than a numpy call for each term


def rotation_matrix(q: Floats) -> Floats:
    """Return (..., 3, 3) matrices for unit quaternions."""
    terms = _TERMS.astype(np.result_type(q.dtype, np.float32), copy=False)
    entries = (q[..., :, None] * q[..., None, :]).reshape(-1, 16) @ terms
    entries[:, ::4] += 1
    return entries.reshape(*q.shape[:-1], 3, 3)


def quaternion(rotation: Floats) -> Floats:
    """Return unit quaternions for (..., 3, 3) rotation matrices.

    The transpose of the map above takes R to `4 q qᵀ`, but for the diagonal. Each row of that is the answer times
    one of its components, and the largest is the best conditioned.
    """
    entries = rotation.reshape(-1, 9)
    outer = entries @ _TERMS.T
    outer[:, ::5] += 1 + entries[:, ::4].sum(1, keepdims=True)
    best = outer.reshape(-1, 4, 4)[np.arange(len(outer)), outer[:, ::5].argmax(1)]
    return unit(best).reshape(*rotation.shape[:-2], 4)


def nearest_rotation(linear: Floats) -> Floats:
    """Return the rotations closest to (..., 3, 3) matrices. Of a covariance, that is Kabsch's fit."""
    u, _, vt = np.linalg.svd(linear)
    u[..., 2] *= np.sign(np.linalg.det(u @ vt))[..., None]
    return u @ vt


def affine(linear: Floats, translation: Floats) -> Floats:
    """Join (..., 3, 3) and (..., 3) into (..., 4, 4)."""
    matrix = np.zeros((*linear.shape[:-2], 4, 4))
    matrix[..., :3, :3], matrix[..., :3, 3], matrix[..., 3, 3] = linear, translation, 1
    return matrix


def rigid_inverse(matrix: Floats) -> Floats:
    """Invert (..., 4, 4) matrices that only rotate and translate."""
    back = np.swapaxes(matrix[..., :3, :3], -1, -2)
    return affine(back, -apply(back, matrix[..., :3, 3]))


def compose(translation: Floats, rotation: Floats, scale: Floats) -> Floats:
    """Return (..., 4, 4) matrices that scale, then rotate, then translate."""
    return affine(rotation_matrix(rotation) * scale[..., None, :], translation)


def decompose(matrix: Floats) -> tuple[Floats, Floats, Floats]:
    """Undo `compose`. A mirror becomes a negative X scale, and any shear is lost."""
    linear = matrix[..., :3, :3]
    scale = length(np.swapaxes(linear, -1, -2))
    scale[..., 0] *= np.where(np.linalg.det(linear) < 0, -1, 1)
    rotation = nearest_rotation(linear / np.where(scale == 0, 1, scale)[..., None, :])
    return matrix[..., :3, 3].copy(), quaternion(rotation), scale


def cofactors(linear: Floats) -> Floats:
    """Return the inverse transpose of (..., 3, 3) matrices times the size of their determinant.

    That turns normals as the inverse transpose does, and exists for a flattening matrix too.
    """
    result = cross(linear.take(_NEXT, -2), linear.take(_LAST, -2))
    return result * np.where(dot(result[..., 0, :], linear[..., 0, :]) < 0, -1, 1)[..., None, None]


def apply(linear: Floats, vectors: Floats) -> Floats:
    """Multiply (..., 3) vectors by (..., 3, 3) matrices."""
    return np.einsum("...ij,...j->...i", linear, vectors)


def transform(matrix: Floats, points: Floats) -> Floats:
    """Move (..., 3) points by (..., 4, 4) matrices."""
    return apply(matrix[..., :3, :3], points) + matrix[..., :3, 3]


def face_normals(corners: Floats) -> Floats:
    """Return the front normals of (..., 3, 3) triangles, each twice as long as its triangle's area."""
    return cross(corners[..., 1, :] - corners[..., 0, :], corners[..., 2, :] - corners[..., 0, :])
