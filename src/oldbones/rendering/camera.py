"""Placing the camera so that a model stays in the picture for the whole of a clip."""

import itertools
import math

import numpy as np
from msgspec import Struct

from oldbones.rendering.studio import FIELD_OF_VIEW_DEGREES
from oldbones.scene import Clip, Influences, Scene, posing
from oldbones.scene.arrays import Floats, Integers

_TANGENT = math.tan(math.radians(FIELD_OF_VIEW_DEGREES) / 2)
_FILL = 0.88  # of the picture's width or height
_MOMENTS_PER_SECOND = 20
_MOST_JOINT_POSES = 20_000  # nodes times moments
_MOST_MORPHED_VERTICES = 2_000_000  # vertices times moments
_FAR_OFF = 1e6  # pixels: an absurd pose must not overflow the rasteriser's float32
_AXES = np.array([axis for axis in itertools.product((-1, 0, 1), repeat=3) if axis > (0, 0, 0)], np.float32)
"""The 13 lines through a cube's faces, edges and corners."""


class Camera(Struct, eq=False):
    eye: Floats
    """(3,) in the world."""
    world_to_view: Floats
    """(3, 3) with rows right, up and backwards."""
    distance: float
    """From the eye to the middle of the model."""
    width: int
    height: int

    def project(self, positions: Floats) -> Floats:
        """Return (3, V) for (V, 3): pixels from the left, pixels from the top, and nearness.

        Nearness is `distance` over depth, which unlike depth is linear across a triangle on the screen.
        """
        right, up, backwards = self.world_to_view @ (positions - self.eye).T / self.distance
        nearness = -1 / np.minimum(backwards, -1e-3)
        pixels = nearness * self.height / (2 * _TANGENT)
        screen = np.array([self.width / 2 + right * pixels, self.height / 2 - up * pixels, nearness])
        return np.nan_to_num(screen).clip(-_FAR_OFF, _FAR_OFF).astype(np.float32)


def framing(points: Floats, view: tuple[float, float], width: int, height: int) -> Camera:
    """Return the closest camera that has all of (N, 3) points in the picture, from one of `studio.VIEWS`.

    In view axes, a point is inside the right edge if x - eye_x <= t (eye_z - z), with t the tangent of half the
    angle. So eye_x + t eye_z >= max(x + t z), and -eye_x + t eye_z >= max(-x + t z) for the left edge. Equality in
    both gives eye_x and eye_z. The same holds for y, and the larger eye_z serves both.
    """
    around, above = np.radians(view)
    backwards = np.array([np.sin(around) * np.cos(above), np.sin(above), np.cos(around) * np.cos(above)])
    right = np.array([np.cos(around), 0, -np.sin(around)])
    world_to_view = np.array([right, np.cross(backwards, right), backwards])
    seen = world_to_view @ points.T
    tangents = _FILL * _TANGENT * np.array([width / height, 1])
    slack = tangents[:, None] * seen[2]
    high, low = (slack + seen[:2]).max(1), (slack - seen[:2]).max(1)
    nearest, farthest = seen[2].max(), seen[2].min()
    eye_z = max(((high + low) / (2 * tangents)).max(), nearest + posing.diagonal(points) / 4)
    eye = np.array([*(high - low) / 2, eye_z]) @ world_to_view
    return Camera(eye, world_to_view, float(eye_z - (nearest + farthest) / 2), width, height)


def reach(scene: Scene, clip: Clip | None, seconds: Floats, joints: Integers) -> Floats:
    """Return (moments, N, 3) points that outline the model and some of its joints. N is at least 1."""
    to_world = posing.joint_to_world(scene, clip, seconds)
    points = [to_world[..., :3, 3][:, joints]]
    if scene.meshes:
        stride = 1 + len(seconds) * sum(len(mesh.influences) for mesh in scene.meshes) // _MOST_MORPHED_VERTICES
        shaped_at = seconds[::stride] if clip and len(clip.morph_weights) else seconds[:1]
        outlines = [_outermost(Influences.stack(list(posing.morphed(scene, clip, moment)))) for moment in shaped_at]
        outline = outlines[0] if len(outlines) == 1 else _outermost(Influences.stack(outlines))
        points.append(posing.skin(outline, to_world))
    return np.concatenate(points, 1) if scene.meshes or len(joints) else np.zeros((1, 1, 3))


def moments(scene: Scene, clip: Clip | None) -> Floats:
    """Return the times at which a clip is looked at for framing."""
    duration = clip.duration if clip else 0.0
    most = max(8, _MOST_JOINT_POSES // max(len(scene.nodes), 40))
    return np.linspace(0, duration, min(math.ceil(duration * _MOMENTS_PER_SECOND) + 1, most))


def _outermost(influences: Influences) -> Influences:
    """Keep, of the vertices that each joint moves most, the first and last along each of `_AXES` in its space."""
    vertices, heaviest = np.arange(len(influences)), influences.weights.argmax(1)
    joints, positions = influences.joints[vertices, heaviest], influences.positions[vertices, heaviest]
    kept = np.zeros(len(vertices), bool)
    for axis in (*_AXES, *-_AXES):
        along = (positions @ axis).astype(np.float64)
        farthest, winners = np.full(joints.max() + 1, -np.inf), np.full(joints.max() + 1, -1)
        np.maximum.at(farthest, joints, along)
        tied = np.flatnonzero(along == farthest[joints])
        winners[joints[tied]] = tied
        kept[winners[winners >= 0]] = True
    return influences[kept]
