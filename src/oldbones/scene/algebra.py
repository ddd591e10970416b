"""Vectors, quaternions (x, y, z, w) and matrices that act on column vectors. Leading axes broadcast."""

import numpy as np

from oldbones.scene.arrays import Floats

IDENTITY_ROTATION = (0.0, 0.0, 0.0, 1.0)


def dot(a: Floats, b: Floats) -> Floats:
    return np.einsum("...i,...i->...", a, b)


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


def rotation_matrix(q: Floats) -> Floats:
    """Return (..., 3, 3) matrices for unit quaternions."""
    x, y, z, w = np.moveaxis(q, -1, 0)
    rows = [
        *(0.5 - y * y - z * z, x * y - z * w, x * z + y * w),
        *(x * y + z * w, 0.5 - x * x - z * z, y * z - x * w),
        *(x * z - y * w, y * z + x * w, 0.5 - x * x - y * y),
    ]
    return 2 * np.stack(rows, -1).reshape(*q.shape[:-1], 3, 3)


def quaternion(rotation: Floats) -> Floats:
    """Return unit quaternions for (..., 3, 3) rotation matrices.

    Each row below is the answer times four times one of its components. The largest is the best conditioned.
    """
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = np.moveaxis(rotation, (-2, -1), (0, 1))
    rows = [
        *(1 + xx - yy - zz, xy + yx, xz + zx, zy - yz),
        *(xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx),
        *(xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy),
        *(zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz),
    ]
    outer = np.stack(rows, -1).reshape(*rotation.shape[:-2], 4, 4)
    best = np.einsum("...ii->...i", outer).argmax(-1)
    return unit(np.take_along_axis(outer, best[..., None, None], -2)[..., 0, :])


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
    result = np.cross(linear[..., [1, 2, 0], :], linear[..., [2, 0, 1], :])
    return result * np.where(dot(result[..., 0, :], linear[..., 0, :]) < 0, -1, 1)[..., None, None]


def apply(linear: Floats, vectors: Floats) -> Floats:
    """Multiply (..., 3) vectors by (..., 3, 3) matrices."""
    return np.einsum("...ij,...j->...i", linear, vectors)


def transform(matrix: Floats, points: Floats) -> Floats:
    """Move (..., 3) points by (..., 4, 4) matrices."""
    return apply(matrix[..., :3, :3], points) + matrix[..., :3, 3]


def face_normals(corners: Floats) -> Floats:
    """Return the front normals of (..., 3, 3) triangles, each twice as long as its triangle's area."""
    return np.cross(corners[..., 1, :] - corners[..., 0, :], corners[..., 2, :] - corners[..., 0, :])
