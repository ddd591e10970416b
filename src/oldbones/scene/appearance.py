"""Pictures, materials, cameras and lights."""

from typing import Literal

import numpy as np
from msgspec import Struct

from oldbones.scene.arrays import Bytes, Extras, Floats, Vector

Wrap = Literal["repeat", "clamp", "mirror"]


class Image(Struct, eq=False):
    name: str
    pixels: Bytes
    """sRGB, top row first: (height, width, 4) RGBA, or (height, width) indices into `palette`."""
    palette: Bytes | None = None
    """(at most 256, 4) RGBA. Every index is in range."""

    def rgba(self) -> Bytes:
        return self.pixels if self.palette is None else self.palette[self.pixels]


class Texture(Struct, frozen=True):
    image: int
    wrap_s: Wrap = "repeat"
    wrap_t: Wrap = "repeat"
    nearest: bool = False


class Material(Struct):
    name: str
    colour: Vector = (1.0, 1.0, 1.0, 1.0)
    """Linear RGBA from 0 to 1. It multiplies the texture and the vertex colours."""
    texture: Texture | None = None
    emission: Vector = (0.0, 0.0, 0.0)
    unlit: bool = False
    double_sided: bool = False
    alpha_mode: Literal["OPAQUE", "MASK", "BLEND"] = "OPAQUE"
    alpha_cutoff: float = 0.5
    extras: Extras = {}


class Camera(Struct):
    """Looks along its node's -Z, with +Y up."""

    name: str
    near: float
    far: float | None
    aspect: float | None = None
    fov_y: float | None = None
    """The full vertical angle in radians, or None for an orthographic camera."""
    half_height: float = 1.0
    """Of an orthographic view."""
    extras: Extras = {}


class Light(Struct):
    """Shines along its node's -Z, or from its origin."""

    name: str
    kind: Literal["directional", "point"]
    colour: Vector = (1.0, 1.0, 1.0)
    intensity: float = 1.0
    extras: Extras = {}


def to_linear(srgb: Floats) -> Floats:
    """Decode display values, clamped to 0..1."""
    srgb = np.clip(srgb, 0, 1)
    return np.where(srgb > 0.04045, ((srgb + 0.055) / 1.055) ** 2.4, srgb / 12.92)


def to_srgb(linear: Floats) -> Floats:
    """Encode linear values, clamped to 0..1, for display."""
    linear = np.clip(linear, 0, 1)
    return np.where(linear > 0.0031308, linear ** (1 / 2.4) * 1.055 - 0.055, linear * 12.92)
