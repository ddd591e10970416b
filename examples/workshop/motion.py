"""Looping motions. Each takes phases from 0 to 2π, and gives joints their turns about X, Y and Z in degrees.

A positive turn about X swings a hanging limb backwards, and one about Z swings it to Dusty's left.
"""

import numpy as np
from numpy import cos, sin


def idle(phase):
    breath, glance = sin(2 * phase), sin(phase)
    left = {"arm": (3 * breath, 0, -17 + 2 * breath), "forearm": (-16 - 4 * breath, 0, -8), "hand": (0, 20, -6)}
    left |= {"thigh": (-4 - 3 * breath, 8, 2), "shin": (8 + 6 * breath, 0, 0), "foot": (-4 - 3 * breath, 0, -2)}
    return _both_sides(left, left) | {
        "spine": (breath, 3 * glance, 0),
        "chest": (-2 + 2 * breath, 4 * glance, 0),
        "head": (-3 + 2 * sin(2 * phase - 1), 16 * glance, 4 * glance),
        "scarf": (-3 + 2 * breath, 0, 4 * sin(2 * phase - 1)),
        "scarf_tip": (-3, 0, 7 * sin(2 * phase - 2)),
    }


def walk(phase):
    def side(phase):
        thigh = -8 - 28 * sin(phase)
        knee = 8 + 52 * np.maximum(cos(phase + 0.45), 0) ** 2
        roll = -16 * sin(phase) * np.abs(sin(phase)) + 14 * np.maximum(cos(phase + 0.8), 0)
        leg = {"thigh": (thigh, 3, 0), "shin": (knee, 0, 0), "foot": (roll - thigh - knee, 0, 0)}
        arm = {"arm": (34 * sin(phase), 0, -16), "forearm": (-34 + 20 * sin(phase - 0.5), 0, -10)}
        return leg | arm | {"hand": (10 * sin(phase - 1), 35, 0)}

    return _both_sides(side(phase), side(phase + np.pi)) | {
        "hips": (0, -7 * sin(phase), -2 * cos(phase)),
        "spine": (3, 6 * sin(phase), 2 * cos(phase)),
        "chest": (1 + 2 * cos(2 * phase), 9 * sin(phase), 2 * cos(phase)),
        "head": (-7 + 3 * cos(2 * phase - 1), -6 * sin(phase), -4 * cos(phase - 0.6)),
        "hat": (2.5 * cos(2 * phase - 2), 0, 0),
        "scarf": (-12 + 7 * cos(2 * phase - 1), 0, 12 * sin(phase - 0.8)),
        "scarf_tip": (-10 + 12 * cos(2 * phase - 2), 0, 16 * sin(phase - 1.8)),
    }


def wave(phase):
    swing, sway = sin(3 * phase), sin(phase)
    return idle(phase) | {
        "spine": (0, 0, -3 - sway),
        "chest": (-3, 5, -4 - sway),
        "head": (-5, -4 + 4 * sway, -5 + 3 * sin(phase - 0.7)),
        "hat": (0, 0, 1.5 * sin(3 * phase - 1.5)),
        "arm_right": (-14, 12, -58 - 5 * sin(3 * phase + 0.6)),
        "forearm_right": (-8, 0, -42 - 20 * swing),
        "hand_right": (0, 0, -8 - 18 * sin(3 * phase - 0.9)),
    }


def _both_sides(left, right):
    """Name the turns of two sides, both given as for the left."""
    mirrored = {f"{name}_right": (x, -y, -z) for name, (x, y, z) in right.items()}
    return {f"{name}_left": turn for name, turn in left.items()} | mirrored


MOTIONS = {"idle": (idle, 3.0, 24), "walk": (walk, 1.0, 20), "wave": (wave, 1.8, 36)}
"""Each clip's motion, seconds and steps between keys."""
