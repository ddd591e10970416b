"""Dusty's skeleton and parts. He faces +Z, so his left is +X. Only that side of a pair is drawn."""

from typing import NamedTuple

import numpy as np

from workshop.shapes import X, Y, Z, ball, hoop, lathe, sweep

_MIDDLE_AND_LEFT = {  # each joint's parent and place
    "root": (None, (0, 0, 0)),
    "hips": ("root", (0, 60, 0)),
    "spine": ("hips", (0, 72, -2)),
    "chest": ("spine", (0, 84, -2)),
    "neck": ("chest", (0, 101, -1)),
    "head": ("neck", (0, 109, 0)),
    "hat": ("head", (0, 146, -2)),
    "scarf": ("neck", (7, 103, 11)),
    "scarf_tip": ("scarf", (11, 90, 16)),
    "arm_left": ("chest", (17, 96, -1)),
    "forearm_left": ("arm_left", (29, 80, -2)),
    "hand_left": ("forearm_left", (40, 65, 0)),
    "thigh_left": ("hips", (8.5, 56, 0)),
    "shin_left": ("thigh_left", (9.5, 33, 1)),
    "foot_left": ("shin_left", (10.5, 9, 0)),
}


def other_side(name):
    return name and name.replace("_left", "_right")


JOINTS = _MIDDLE_AND_LEFT | {
    other_side(name): (other_side(parent), (-x, y, z))
    for name, (parent, (x, y, z)) in _MIDDLE_AND_LEFT.items()
    if name.endswith("_left")
}
AT = {name: np.array(place, float) for name, (_, place) in JOINTS.items()}


class Part(NamedTuple):
    grid: np.ndarray
    stuff: str
    joints: str
    """The names of a chain of joints, with spaces between."""
    places: float | list[float] = 0.0
    """Where on that chain each ring lies: 1.25 is three parts the second joint and one part the third."""

    def mirrored(self):
        return self._replace(grid=self.grid[:, ::-1] * (-1, 1, 1), joints=other_side(self.joints))


def parts():
    left = [*_eye(), *_arm(), *_leg()]
    return [*_skull(), *_hat(), *_scarf(), *_trunk(), *left, *(part.mirrored() for part in left)]


def _skull():
    profile = [(107, 0), (108, 11), (112, 15.5), (117, 17.5), (121, 22), (127, 25), (135, 25.5), (144, 22), (151, 12)]
    yield Part(lathe((0, 0, 1), Y, profile, 16, depth=0.88), "face", "head")
    nose = lathe((0, 120.3, 20), (0, 1, 0.42), [(0, 0), (0.7, 2.5), (2.2, 2.2), (5.2, 0)], 6, depth=0.6)
    yield Part(nose, "dark", "head")


def _eye():
    outward = np.array([0.36, -0.04, 0.93])
    centre = np.array([10, 131.5, 20.6])
    socket = [(-2.5, 7.4), (0.5, 7.1), (1.6, 4.4), (1.9, 0)]
    yield Part(lathe(centre, outward, socket, 12, depth=1.12), "dark", "head")
    glint = centre + 1.7 * outward + (-1.0, 1.0, 0.4)
    yield Part(lathe(glint, outward, [(0, 2.9), (0.7, 0)], 8, depth=1.2), "bone", "head")


def _hat():
    origin, up = (0, 145, 0), (0.1, 1, -0.2)
    brim = [(0, 18), (-0.8, 31), (1.6, 38), (1.8, 30), (2.6, 22)]
    crown = [(7, 21.8), (15, 19.5), (21, 15), (22.6, 8), (20.5, 0)]
    yield Part(lathe(origin, up, brim, 16, depth=0.92), "felt", "hat")
    yield Part(lathe(origin, up, [(2, 23.2), (7.6, 22.4), (7.6, 21)], 16, depth=0.92), "canvas", "hat")
    yield Part(lathe(origin, up, crown, 16, depth=0.92), "felt", "hat")
    feather = [(22, 147, 5), (25, 153, 2), (27.5, 160, -2), (28, 166, -8), (27, 168, -14)]
    yield Part(sweep(feather, [0.5, 2.6, 4, 3, 0], 4, depth=0.3, across=(-0.5, 0, 1)), "brass", "hat")


def _scarf():
    yield Part(hoop((0, 103.5, 0), 10, 9.5, 4.8, 10, 5, droop=1.2), "wool", "neck")
    tail = [(6, 104, 10), (8, 100, 14.5), (10, 94, 16), (11.5, 88, 16.5), (13, 81, 16.5), (14, 75, 16), (14, 74.8, 16)]
    grid = sweep(tail, [3.5, 4.6, 5.2, 5.8, 6.4, 6.8, 0], 4, depth=0.3)
    yield Part(grid, "stripes", "neck scarf scarf_tip", [0, 0.7, 1.2, 1.7, 2, 2, 2])


def _trunk():
    backbone = [(64, 3), (68, 4.4), (70.5, 2.6), (73, 4.4), (75.5, 2.6), (78, 4.2), (83, 3), (98, 3), (109, 3.4)]
    places = [0, 0.2, 0.5, 0.8, 1.1, 1.4, 1.9, 2.3, 3.8]
    yield Part(lathe((0, 0, -3), Y, backbone, 6), "bone", "hips spine chest neck head", places)
    for height, width, depth in [(95, 14, 8.5), (88, 14, 9), (81, 11.5, 7.5)]:
        yield Part(hoop((0, height, 1), width, depth, 2.4, 10, 4, droop=1.2), "bone", "chest")
    yield Part(ball((0, 89, 10.4), Y, 11, 3, 4, 4, depth=0.7), "bone", "chest")
    yield Part(lathe((0, 0, 0), Y, [(49, 0), (52, 13), (58, 15.5), (63, 14)], 12, depth=0.7), "canvas", "hips")
    belt = [(61.5, 15.2), (66, 14.4), (66, 14.4), (65, 0)]
    yield Part(lathe((0, 0, 0), Y, belt, 12, depth=0.72), "leather", "hips")
    yield Part(lathe((0, 63.7, 9.6), Z, [(0, 5), (1.8, 4.4), (1.8, 0)], 4, depth=0.85), "brass", "hips")
    pack = [(72, 0), (73, 11), (79, 13.5), (92, 12.5), (97, 9), (98, 0)]
    yield Part(lathe((0, 0, -15), Y, pack, 8, depth=0.62), "leather", "chest")
    bedroll = [(-15, 0), (-16, 5), (-16, 5), (16, 5), (16, 5), (15, 0)]
    yield Part(lathe((0, 101, -18), X, bedroll, 8, across=Y), "canvas", "chest")


def _arm():
    shoulder, elbow, wrist = AT["arm_left"], AT["forearm_left"], AT["hand_left"]
    stations = [-0.22, -0.1, 0.1, 0.3, 0.78, 1, 1.22, 1.75, 1.95, 2.1]
    radii = [0, 4.2, 4.4, 2.5, 2.4, 4.2, 2.3, 2.2, 3.3, 2.4]
    path = [elbow + (shoulder - elbow) * (1 - t) if t < 1 else elbow + (wrist - elbow) * (t - 1) for t in stations]
    places = [0.6, 0.8, 1, 1, 1.1, 1.5, 1.9, 2, 2.4, 3]
    yield Part(sweep(path, radii, 6, across=Z), "bone", "chest arm_left forearm_left hand_left", places)
    down, sideways = np.array([0.58, -0.81, 0]), np.array([0.81, 0.58, 0])
    palm = wrist + 5.5 * down
    yield Part(ball(palm, down, 5, 5.6, 6, 4, depth=0.6, across=sideways), "bone", "hand_left")
    for spread, reach in [(-1.25, 9.5), (-0.42, 12), (0.05, 13), (0.52, 11.5)]:
        finger = [(2, 1.6), (reach - 1.5, 2.1), (reach, 0)]
        direction = np.cos(spread) * down + np.sin(spread) * sideways + 0.15 * Z
        yield Part(lathe(palm, direction, finger, 5, across=Z), "bone", "hand_left")


def _leg():
    x = AT["foot_left"][0]
    shorts = [(9.2, 42, 0.5), (9.2, 42.1, 0.5), (8.8, 50, 0), (7, 59, 0)]
    grid = sweep(shorts, [0, 8, 7.8, 7.4], 8)
    yield Part(grid, "canvas", "hips thigh_left", [1, 1, 0.8, 0.2])
    leg = [(x, 18, 0), (9.8, 28, 0.7), (9.5, 31.5, 1), (9.5, 34.5, 1), (9.4, 38, 0.8), (9.2, 45, 0.5)]
    grid = sweep(leg, [2.8, 2.6, 4.6, 4.6, 2.7, 2.9], 6)
    yield Part(grid, "bone", "thigh_left shin_left", [1, 0.95, 0.65, 0.35, 0.05, 0])
    shaft = [(2, 7), (9, 6.2), (17, 6.2)]
    yield Part(lathe((x, 0, -0.5), Y, shaft, 8), "leather", "shin_left foot_left", [1, 0.6, 0])
    yield Part(lathe((x, 0, -0.5), Y, [(16, 6), (16.5, 7.6), (21.5, 8), (20.5, 0)], 8), "felt", "shin_left")
    toe = [(0, 0), (0, 8), (0, 8), (2.6, 8.2), (7.5, 7.2), (11, 3.8), (11.5, 0)]
    yield Part(lathe((x + 0.5, 0, 5), Y, toe, 10, depth=1.7), "leather", "foot_left")
