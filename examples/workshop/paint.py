"""The texture atlas: the lower half of the face above, and a strip for each stuff below."""

import numpy as np

SIDE = 128
FACE_WIDTH, FACE_TOP, FACE_HEIGHT = 56.0, 134.0, 28.0  # the part of the model that the face's half covers

BONE = (252, 244, 222)
STUFFS = {  # the colours at the two ends of a strip
    "bone": (BONE, (240, 226, 194)),
    "dark": ((40, 28, 52), (52, 36, 68)),
    "felt": ((176, 118, 62), (214, 160, 92)),
    "leather": ((104, 60, 38), (140, 86, 50)),
    "brass": ((236, 174, 50), (255, 214, 96)),
    "canvas": ((36, 116, 122), (62, 160, 156)),
    "wool": ((206, 52, 48), (236, 76, 58)),
    "stripes": ((236, 76, 58), (222, 62, 52)),
}


def stuff_uvs(stuff, along):
    """Return texture coordinates down the middle of a strip, for `along` from 0 to 1."""
    u = (list(STUFFS).index(stuff) + 0.5) / len(STUFFS)
    return np.stack([np.full_like(along, u), 0.56 + 0.38 * along], -1)


def face_uvs(points):
    """Project the face from the front. The back of the skull takes the plain bone at the picture's edge."""
    x, y, z = points.T
    u = 0.5 + np.where(z > 0, x, np.sign(x) * 25) / FACE_WIDTH
    v = np.where((z < 0) & (np.abs(x) < 6), 0, (FACE_TOP - y) / FACE_HEIGHT)
    return np.stack([np.clip(u, 0.04, 0.96), np.clip(v, 0.08, 0.9) / 2], -1)


def atlas():
    """Return (SIDE, SIDE, 4) RGBA pixels."""
    rgb = np.concatenate([_face(), _strips()])
    return np.dstack([(rgb / 4).round() * 4 - 1, np.full((SIDE, SIDE), 255)]).clip(0, 255).astype(np.uint8)


def _face():
    row, column = np.mgrid[: SIDE // 2, :SIDE] + 0.5
    x, y = np.abs(column / SIDE - 0.5) * FACE_WIDTH, FACE_TOP - row / (SIDE // 2) * FACE_HEIGHT
    smile = y - (113.2 + 0.028 * x**2)
    picture = np.zeros((*x.shape, 3)) + BONE
    layers = [  # a colour, the distance outside its shape, and the softness of its edge
        ((250, 176, 160), np.hypot(x - 17, 1.4 * (y - 122.5)) - 3.2, 3.0),
        (STUFFS["dark"][0], np.maximum(np.abs(smile) - 0.55, x - 12), 0.45),
        (STUFFS["dark"][0], np.max([np.abs((x + 2.2) % 4.4 - 2.2) - 0.4, np.abs(smile) - 2.3, x - 10], 0), 0.45),
        (STUFFS["dark"][0], np.hypot(x - 12, y - 117.3) - 1.0, 0.45),
    ]
    for colour, outside, softness in layers:
        picture += (colour - picture) * np.clip(0.5 - outside / softness, 0, 1)[..., None]
    return picture


def _strips():
    along = np.linspace(0, 1, SIDE // 2)[:, None, None]
    first, last = np.array(list(STUFFS.values()), float).swapaxes(0, 1)
    strips = first + (last - first) * (along * 7).round() / 7
    strips[36:42, -1] = strips[48:54, -1] = 255, 226, 160
    return strips.repeat(SIDE // len(STUFFS), axis=1)
