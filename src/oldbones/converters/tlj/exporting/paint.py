"""A scene's materials as the game has them: a texture or a colour, never both, and no vertex colours."""

import re
from collections.abc import Hashable, Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from oldbones.converters.tlj.exporting.codes import TM_REDRAWN
from oldbones.converters.tlj.exporting.names import stored_names
from oldbones.converters.tlj.exporting.tints import even_colour, in_even_tints
from oldbones.converters.tlj.exporting.tm import within_limit
from oldbones.converters.tlj.exporting.uvs import Span, colour_atlas, for_mirrored_repeat
from oldbones.diagnostics import Report, limits
from oldbones.files import unique_names
from oldbones.formats.tlj import cir
from oldbones.scene import Image, Material, Mesh, Scene, Texture
from oldbones.scene.appearance import to_linear, to_srgb
from oldbones.scene.arrays import Bytes, Floats, Vector

_CRISP_SIDE = 256  # the game always filters, so a smaller picture that is meant to look blocky is enlarged


class Paint(Struct, eq=False):
    meshes: list[Mesh]
    """The scene's, split where UVs or tints need it. `material` counts in `materials`."""
    materials: list[cir.Material]
    pictures: dict[bytes, Bytes]
    """(height, width, 3) sRGB in full colour, by the name that materials and the TM use: `skin.bmp`."""


def paint(scene: Scene, encoding: str, report: Report) -> Paint:
    """Bake colour factors, wrap modes and vertex colours into pictures. Materials that no mesh uses are left out."""
    meshes = in_even_tints(scene, report)
    groups: dict[tuple[int, Vector], list[int]] = {}
    for index, mesh in enumerate(meshes):
        groups.setdefault((mesh.material, even_colour(mesh) or ()), []).append(index)
    painter, names = _Painter(scene, report), list[str]()
    looks = []
    for number, ((material, _), members) in enumerate(sorted(groups.items())):
        painted, look = painter.paint(scene.materials[material], [meshes[index] for index in members])
        for index, mesh in zip(members, painted, strict=True):
            meshes[index] = replace(mesh, material=number)
        names.append(scene.materials[material].name)
        looks.append(look)

    labels = unique_names(_picture_label(name) for name in painter.names)
    files = [label + b".bmp" for label in stored_names(labels, encoding, "texture", report)]
    materials = [
        cir.Material(name, texture_name=files[look]) if isinstance(look, int) else cir.Material(name, 0, b"", *look)
        for name, look in zip(stored_names(names, encoding, "material", report), looks, strict=True)
    ]
    return Paint(meshes, materials, dict(zip(files, painter.pictures, strict=True)))


def _picture_label(name: str) -> str:
    name = re.split(r"[/\\]", name)[-1]
    return re.sub(r"(\.(bmp|png|jpe?g|webp|tga|dds))+$", "", name, flags=re.IGNORECASE) or "texture"


class _Painter:
    def __init__(self, scene: Scene, report: Report) -> None:
        self.images, self.report = scene.images, report
        self.names: list[str] = []
        self.pictures: list[Bytes] = []
        self.numbers: dict[Hashable, int] = {}
        self.bytes = 0

    def paint(self, material: Material, meshes: Sequence[Mesh]) -> tuple[Sequence[Mesh], int | Vector]:
        """Return the meshes with final UVs, and either the number of their picture or their sRGB colour."""
        if material.texture is None and not any(material.colour[:3]):  # a glow is all that it shows
            return meshes, tuple(to_srgb(np.array(material.emission)).tolist())
        factor = np.array(material.colour[:3])
        if not (even := even_colour(meshes[0])):
            self.report.add(TM_REDRAWN("vertex colours were drawn into a texture"))
            colours = [factor * mesh.colours[:, :3] for mesh in meshes if mesh.colours is not None]
            meshes, picture = colour_atlas(meshes, colours)
            return meshes, self._added(f"{material.name or 'vertex'}_colours", picture)
        if material.texture is None:
            return meshes, tuple(to_srgb(factor * even).tolist())
        return self._textured(meshes, material.texture, factor * even)

    def _added(self, name: str, picture: Bytes) -> int:
        self.bytes += picture.nbytes  # many materials may each tint one large picture
        limits.DECODED_BYTES.check(self.bytes, file=self.report.file)
        self.names.append(name)
        self.pictures.append(picture)
        return len(self.pictures) - 1

    def _textured(self, meshes: Sequence[Mesh], texture: Texture, tint: Floats) -> tuple[Sequence[Mesh], int]:
        image = self.images[texture.image]
        meshes, spans = for_mirrored_repeat(meshes, texture, (image.pixels.shape[1], image.pixels.shape[0]))
        key = (texture.image, texture.nearest, spans, *tint.tolist())
        if key not in self.numbers:
            picture = self._spanning(image, spans)
            if texture.nearest and (zoom := _CRISP_SIDE // max(picture.shape[:2])) > 1:
                picture = picture.repeat(zoom, 0).repeat(zoom, 1)
            self.numbers[key] = self._added(image.name, _tinted(picture, tint))
        return meshes, self.numbers[key]

    def _spanning(self, image: Image, spans: tuple[Span, Span]) -> Bytes:
        picture, name = np.ascontiguousarray(image.rgba()[..., :3]), image.name[:80]
        if spans == (Span(), Span()):
            return picture
        self.report.add(TM_REDRAWN(f"texture {name!r} was extended to cover its UVs, since the game only mirrors"))
        s, t = spans
        picture = within_limit(name, picture, self.report, (s.end - s.start, t.end - t.start))
        return picture[t.texels(picture.shape[0])][:, s.texels(picture.shape[1])]


def _tinted(picture: Bytes, tint: Floats) -> Bytes:
    if (tint == 1).all():
        return picture
    table = np.rint(to_srgb(to_linear(np.arange(256) / 255)[:, None] * tint) * 255).astype(np.uint8)
    return table[picture, np.arange(3)]
