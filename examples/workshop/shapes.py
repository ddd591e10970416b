"""Modelling with stacks of rings. A grid is (rings, sides, 3) points, each ring closed on itself."""

import numpy as np

from oldbones.scene.algebra import face_normals, unit

X, Y, Z = np.eye(3)


def _rings(centres, axes, radii, sides, depth, across):
    """Circle each centre about its axis. `depth` squashes the circle at right angles to `across`."""
    second = unit(np.cross(axes, across))
    first = np.cross(second, axes)
    angle = 2 * np.pi * (np.arange(sides) + 0.5) / sides
    circle = np.cos(angle)[:, None] * first[:, None] + depth * np.sin(angle)[:, None] * second[:, None]
    return centres[:, None] + np.asarray(radii, float)[:, None, None] * circle


def lathe(origin, axis, profile, sides, depth=1.0, across=X):
    """Turn a profile of (distance along the axis, radius) pairs. A repeated pair makes a crease."""
    distances, radii = np.array(profile, float).T
    axes = np.tile(unit(np.array(axis, float)), (len(radii), 1))
    return _rings(origin + distances[:, None] * axes, axes, radii, sides, depth, across)


def ball(centre, axis, half_length, radius, sides, rings, depth=1.0, across=X):
    angle = np.linspace(0, np.pi, rings + 1)
    profile = np.stack([-half_length * np.cos(angle), radius * np.sin(angle).round(9)], 1)
    return lathe(centre, axis, profile, sides, depth, across)


def sweep(path, radii, sides, depth=1.0, across=X):
    """Draw a tube along a path of points."""
    path = np.array(path, float)
    return _rings(path, unit(np.gradient(path, axis=0)), np.broadcast_to(radii, len(path)), sides, depth, across)


def hoop(centre, width, depth, thickness, steps, sides, droop=0.0, flat=1.0):
    """Draw a level ring, whose front hangs lower by `droop`."""
    angle = 2 * np.pi * np.arange(-1, steps + 2) / steps
    path = centre + np.stack([width * np.sin(angle), droop * np.cos(angle), -depth * np.cos(angle)], 1)
    return sweep(path, thickness, sides, flat, across=Y)[1:-1]


def surface(grid):
    """Return a grid's (T, 3) triangles and (V, 3) smooth normals, without the slivers at poles and creases."""
    index = np.arange(grid[..., 0].size).reshape(grid.shape[:2])
    a, b = index[:-1], index[1:]
    c, d = np.roll(a, -1, 1), np.roll(b, -1, 1)
    triangles = np.stack([a, c, d, a, d, b], -1).reshape(-1, 3)
    areas = face_normals(grid.reshape(-1, 3)[triangles])
    normals = np.zeros((index.size, 3))
    np.add.at(normals, triangles, areas[:, None])
    normals = normals.reshape(grid.shape)
    poles = np.ptp(grid, axis=1).max(1) < 1e-6
    normals[poles] = normals[poles].sum(1, keepdims=True)
    if np.allclose(grid[0], grid[-1]):
        normals[[0, -1]] = normals[0] + normals[-1]
    return triangles[np.abs(areas).max(1) > 1e-6], unit(normals.reshape(-1, 3))
