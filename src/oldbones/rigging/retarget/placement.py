"""Finding where an unrigged mesh stands: in which of the original's poses, and in what units and axes."""

from itertools import product

import numpy as np
from msgspec import Struct
from scipy.spatial import KDTree

from oldbones.rigging.retarget.body import Body, resting_bodies
from oldbones.scene import Scene
from oldbones.scene.algebra import affine, face_normals, length, transform
from oldbones.scene.arrays import Floats
from oldbones.scene.posing import diagonal

_SAMPLES = 3000
_IN_PLACE = 0.02  # a mesh whose mean distance is below this share of the diagonal is not resized
_TURNED_WELL = 0.025  # nor is any turned unless that brings it below this
_CLEARLY_BETTER = 0.65  # the share of the distance that either may leave, at most
_QUARTER_TURN = np.array([[0.0, 0, 1], [0, 1, 0], [-1, 0, 0]])
_Z_TO_Y = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])


class Placement(Struct, eq=False):
    original: Body
    model_to_original: Floats
    """(4, 4)"""
    distance: float
    """Between the two surfaces on average, as a share of the diagonal."""


def place(model: Body, original: Scene) -> Placement:
    ours = surface_samples(model)
    bodies = resting_bodies(original)
    judges = [_Judge(body, ours) for body in bodies]
    unmoved = min((judge.rate(np.eye(4)) for judge in judges), key=lambda found: found.distance)
    resized = _closest(judges, model, [np.eye(3)])
    best = resized if unmoved.distance > max(_IN_PLACE, resized.distance / _CLEARLY_BETTER) else unmoved
    turns = [np.linalg.matrix_power(_QUARTER_TURN, n) @ tilt for tilt in (np.eye(3), _Z_TO_Y) for n in range(4)]
    turned = _closest(judges, model, turns[1:])
    # Seen from behind a figure is much like itself, and on end a fox is rather like a person: a turn must fit well.
    return turned if turned.distance < min(_TURNED_WELL, _CLEARLY_BETTER * best.distance) else best


def _closest(judges: list["_Judge"], model: Body, turns: list[Floats]) -> Placement:
    options = (judge.rate(_same_box(model.points, judge.body.points, turn)) for judge, turn in product(judges, turns))
    return min(options, key=lambda found: found.distance)


def surface_samples(body: Body) -> Floats:
    """Return points spread evenly over the surface, the same each time."""
    corners, steps = body.points[body.triangles], np.arange(_SAMPLES) + 0.5
    areas = np.cumsum(length(face_normals(corners)))
    chosen = corners[np.searchsorted(areas, steps / _SAMPLES * areas[-1])]
    u, v = np.sqrt(steps * 0.7548776662 % 1)[:, None], (steps * 0.5698402910 % 1)[:, None]  # the R2 sequence
    return (1 - u) * chosen[:, 0] + u * ((1 - v) * chosen[:, 1] + v * chosen[:, 2])


def _same_box(ours: Floats, theirs: Floats, turn: Floats) -> Floats:
    """Return the move that gives the turned points the original's height and middle."""
    ours = ours @ turn.T
    scale = np.ptp(theirs[:, 1]) / (np.ptp(ours[:, 1]) or 1) or 1
    return affine(scale * turn, (theirs.min(0) + theirs.max(0) - scale * (ours.min(0) + ours.max(0))) / 2)


class _Judge:
    def __init__(self, body: Body, ours: Floats) -> None:
        self.body, self.ours, self.theirs = body, ours, surface_samples(body)

    def rate(self, model_to_original: Floats) -> Placement:
        ours = transform(model_to_original, self.ours)
        there, back = KDTree(self.theirs).query(ours[::4])[0], KDTree(ours).query(self.theirs[::4])[0]
        return Placement(
            self.body, model_to_original, float(np.mean(there) + np.mean(back)) / 2 / diagonal(self.theirs)
        )
