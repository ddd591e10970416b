"""Aiming frames, and the two-bone chain. Frames are (..., 3, 3) rotations whose columns are the X, Y and Z axes."""

import numpy as np

from oldbones.scene.algebra import cross, length, unit
from oldbones.scene.arrays import Floats

_NO_LENGTH = 1e-9
_X, _Y, _Z = np.eye(3)


def direction(vectors: Floats, otherwise: Floats) -> Floats:
    """Scale to length 1, and take `otherwise` where there is no length."""
    size = length(vectors)[..., None]
    return np.where(size > _NO_LENGTH, vectors / np.maximum(size, _NO_LENGTH), otherwise)


def normal_to(x: Floats, y: Floats) -> Floats:
    """Return unit(x × y) for a unit `x`. Where the two span no plane, any direction across `x` stands in."""
    normal = cross(x, unit(y))
    if (length(normal) > _NO_LENGTH).all():
        return unit(normal)
    return direction(normal, direction(cross(x, _Y), _Z))


def basis(x: Floats, y: Floats) -> Floats:
    """Return frames whose X axis points along `x`, and whose Y axis leans towards `y`."""
    x = direction(x, _X)
    return _frame(x, normal_to(x, y))


def _frame(x: Floats, z: Floats) -> Floats:
    return np.stack(np.broadcast_arrays(x, cross(z, x), z), -1)


def bend(distance: Floats, plane: Floats, upper: Floats, lower: Floats, side: float) -> tuple[Floats, Floats, Floats]:
    """Bend two bones, each along its own X, so that they reach `distance` along the X axis of `plane`.

    With bones of lengths a and b and a goal d away, the knee lies where the two circles about the ends meet:

        x = (a² − b² + d²) / 2d        h = √(a² − x²)

    along the plane's X and `side` (1 or -1) times its Y. Clamping x to ±a straightens or folds a chain whose goal is
    out of reach. Return the knee relative to the root, and the frames of the two bones.
    """
    x_axis, y_axis, z_axis = plane[..., 0], plane[..., 1], plane[..., 2]
    along = (upper**2 - lower**2 + distance**2) / (2 * np.maximum(distance, _NO_LENGTH))
    along = np.clip(along, -np.abs(upper), np.abs(upper))
    knee = along[..., None] * x_axis + side * np.sqrt(upper**2 - along**2)[..., None] * y_axis
    first = direction(knee, x_axis)
    second = direction(distance[..., None] * x_axis - knee, first)
    return knee, _frame(first, z_axis), _frame(second, z_axis)
