"""The colour of a triangle at a place on the screen. Arrays have vertices or fragments along their last axis."""

import numpy as np

from oldbones.rendering import studio
from oldbones.rendering.camera import Camera
from oldbones.rendering.texturing import Mipmaps
from oldbones.scene import Image, Material, Scene
from oldbones.scene.appearance import to_srgb
from oldbones.scene.arrays import Floats, Integers
from oldbones.scene.still import Still

_TO_LAMPS, _LAMP_COLOURS = np.array(studio.LAMPS, np.float32).swapaxes(0, 1)
_SKY, _GROUND = np.array([studio.SKY, studio.GROUND], np.float32)[..., None]
_BLOCK = 16_384  # fragments shaded at a time, so that temporary arrays stay in the processor's cache


class Textures:
    """A scene's pictures, each prepared when a frame first shows it."""

    def __init__(self, scene: Scene) -> None:
        self._images: list[Image] = scene.images
        self._prepared: dict[tuple[int, bool], Mipmaps] = {}

    def get(self, image: int, *, with_alpha: bool) -> Mipmaps:
        if (image, with_alpha) not in self._prepared:
            self._prepared[image, with_alpha] = Mipmaps(self._images[image], with_alpha=with_alpha)
        return self._prepared[image, with_alpha]


class Surface:
    """A still as one camera sees it, without the triangles that face away."""

    def __init__(self, still: Still, camera: Camera, textures: Textures) -> None:
        self.materials, self.textures = still.materials, textures
        self.screen = camera.project(still.positions)
        self.normals = (camera.world_to_view @ still.normals.T).astype(np.float32)
        self.uvs = np.ascontiguousarray(still.uvs.T, np.float32)
        self.colours = None if still.colours is None else np.ascontiguousarray(still.colours.T, np.float32)

        areas = -_doubled_areas(self.screen[:2], still.triangles.T)  # the screen's y points down
        double_sided = np.array([material.double_sided for material in still.materials], bool)[still.material_of]
        shown = np.flatnonzero(np.where(double_sided, np.abs(areas), areas) > 1e-9)
        self.corners = still.triangles.T.take(shown, 1)
        self.material_of = still.material_of[shown]
        self.sides = np.sign(areas[shown])
        self.footprints = np.abs(_doubled_areas(self.uvs, self.corners) / areas[shown])

    def with_alpha_mode(self, mode: str) -> Integers:
        """Return the triangles whose material has this mode."""
        return np.flatnonzero(np.array([m.alpha_mode == mode for m in self.materials], bool)[self.material_of])

    def shade(self, triangles: Integers, x: Floats, y: Floats) -> Floats:
        """Return (4, N) sRGB colours and opacities. A cut-out's opacity is 0 or 1."""
        result = np.empty((4, len(triangles)), np.float32)
        materials = self.material_of.take(triangles).astype(np.min_scalar_type(len(self.materials)))
        order = materials.argsort(kind="stable")  # a radix sort, for so narrow a type
        changes = np.flatnonzero(np.diff(materials.take(order))) + 1
        for part in np.split(order, sorted({*changes.tolist(), *range(_BLOCK, len(order), _BLOCK)})):
            if len(part):
                material = self.materials[materials[part[0]]]
                colours = self._shade_as(material, triangles.take(part), x.take(part), y.take(part))
                for channel, values in zip(result, colours, strict=True):
                    channel[part] = values
        return result

    def _shade_as(self, material: Material, triangles: Integers, x: Floats, y: Floats) -> Floats:
        corners = self.corners.take(triangles, 1)
        shares = _corner_shares(self.screen.take(corners, 1), x, y)

        def blended(values: Floats) -> Floats:
            return np.einsum("acn,cn->an", values.take(corners, 1), shares)

        colour = np.array(material.colour, np.float32)[:, None].repeat(len(triangles), 1)
        if self.colours is not None:
            colour *= blended(self.colours)
        if texture := material.texture:
            mipmaps = self.textures.get(texture.image, with_alpha=material.alpha_mode != "OPAQUE")
            texels = mipmaps.read(texture, blended(self.uvs), self.footprints.take(triangles))
            colour[: len(texels)] *= texels
        if not material.unlit:
            colour[:3] *= _light(blended(self.normals) * self.sides.take(triangles))
            colour[:3] += np.array(material.emission, np.float32)[:, None]
        colour[:3] = to_srgb(colour[:3])
        if material.alpha_mode != "BLEND":
            colour[3] = material.alpha_mode == "OPAQUE" or colour[3] >= material.alpha_cutoff
        return colour


def _doubled_areas(points: Floats, corners: Integers) -> Floats:
    """Return (T,) signed areas, times two, of (3, T) triangles among (2, V) points."""
    x, y = points.take(corners, 1)
    return (x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0])


def _corner_shares(corners: Floats, x: Floats, y: Floats) -> Floats:
    """Return (3, N) weights that sum to 1, given (x, y and nearness, 3, N) corners and a place inside each triangle.

    On the screen a corner's share is the area that the place spans with the other two. Weighting that by the
    corner's nearness undoes the perspective.
    """
    (ax, bx, cx), (ay, by, cy) = corners[0] - x, corners[1] - y
    shares = np.abs([bx * cy - cx * by, cx * ay - ax * cy, ax * by - bx * ay]) * corners[2] + np.float32(1e-20)
    return shares / shares.sum(0)


def _light(normals: Floats) -> Floats:
    """Return the (3, N) light that falls on matt surfaces with (3, N) normals in view axes."""
    normals = normals / np.sqrt(np.einsum("in,in->n", normals, normals) + np.float32(1e-20))
    ambient = (_SKY + _GROUND) / 2 + (_SKY - _GROUND) / 2 * normals[1]
    return ambient + _LAMP_COLOURS.T @ np.maximum(_TO_LAMPS @ normals, 0)
