"""The materials that a glTF's drawn meshes use, reduced to base colour, emission and transparency."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from oldbones.converters.gltf.importing.codes import FINISH_IGNORED
from oldbones.converters.gltf.importing.common import drop, extras_of
from oldbones.converters.gltf.importing.pictures import import_picture
from oldbones.diagnostics.codes import TEXTURE_MISSING
from oldbones.formats.gltf import extensions, schema
from oldbones.formats.gltf.accessors import Reader
from oldbones.scene import Image, Material, Texture
from oldbones.scene.appearance import Wrap
from oldbones.scene.arrays import Floats, Vector

_SPECULAR_GLOSSINESS = "KHR_materials_pbrSpecularGlossiness"
_WRAPS: dict[int, Wrap] = {schema.CLAMP_TO_EDGE: "clamp", schema.MIRRORED_REPEAT: "mirror"}
_WHITE = (1.0, 1.0, 1.0, 1.0)


class Mapping(Struct):
    """Which texture coordinates a material reads, and the KHR_texture_transform that is baked into them."""

    uv_set: int = 0
    offset: Vector = (0.0, 0.0)
    rotation: float = 0.0
    scale: Vector = (1.0, 1.0)

    def apply(self, uvs: Floats) -> Floats:
        """Scale, turn and then shift (V, 2) coordinates. With V pointing down, the turn is counter-clockwise."""
        if self == Mapping(self.uv_set):
            return uvs
        cosine, sine = math.cos(self.rotation), math.sin(self.rotation)
        linear = np.array([[cosine, sine], [-sine, cosine]]) * self.scale
        return (uvs @ linear.T + self.offset).astype(np.float32)


class Materials:
    """`materials` keeps the file's order, and `mappings` runs beside it."""

    def __init__(self, reader: Reader, drawn_meshes: set[int]) -> None:
        self.reader = reader
        self.materials: list[Material] = []
        self.mappings: list[Mapping] = []
        self.images: list[Image] = []
        self.index_of: dict[int | None, int] = {}
        """From a primitive's `material` to a position in `materials`."""
        self._image_of: dict[int, int | None] = {}
        used = self._used(drawn_meshes)
        for index in sorted(used, key=lambda index: math.inf if index is None else index):
            self.index_of[index] = len(self.materials)
            self._add(used[index], f"/materials/{index}")

    def _used(self, meshes: set[int]) -> dict[int | None, schema.Material]:
        document, used = self.reader.document, {}
        plain = schema.Material(schema.MetallicRoughness(metallic_factor=0), name="default")
        for mesh in sorted(meshes):
            for number, primitive in enumerate(document.meshes[mesh].primitives):
                index, path = primitive.material, f"/meshes/{mesh}/primitives/{number}/material"
                used[index] = plain if index is None else self.reader.item(document.materials, index, path)
        return used

    def _add(self, source: schema.Material, path: str) -> None:
        reader = self.reader
        material = Material(source.name or "", double_sided=source.double_sided, extras=extras_of(reader, source, path))
        material.unlit = "KHR_materials_unlit" in (source.extensions or ())
        material.alpha_mode = source.alpha_mode or "OPAQUE"
        material.alpha_cutoff = 0.5 if source.alpha_cutoff is None else min(max(source.alpha_cutoff, 0.0), 1.0)
        material.colour, reference, reference_path = self._base_colour(source, material.unlit, path)
        glow = self._emission(source, path)
        if source.emissive_texture is None:
            material.emission = glow
        elif reference is None and not any(material.colour[:3]):  # how Blender writes a plain emission shader
            material.colour, material.unlit = (*glow, material.colour[3]), True
            reference, reference_path = source.emissive_texture, f"{path}/emissiveTexture"
        else:  # without its map, the factor would light the whole surface
            drop(reader, "emission maps", f"{path}/emissiveTexture")
        if source.normal_texture:
            drop(reader, "normal maps", f"{path}/normalTexture")
        if source.occlusion_texture:
            drop(reader, "occlusion maps", f"{path}/occlusionTexture")
        material.texture = self._texture(reference.index, f"{reference_path}/index") if reference else None
        self.materials.append(material)
        self.mappings.append(self._mapping(reference, reference_path) if reference else Mapping())

    def _base_colour(
        self, source: schema.Material, unlit: bool, path: str
    ) -> tuple[Vector, schema.TextureInfo | None, str]:
        """Return the factor, the texture reference and that reference's path."""
        pbr = source.pbr_metallic_roughness or schema.MetallicRoughness()
        if older := self.reader.extension(source, _SPECULAR_GLOSSINESS, extensions.SpecularGlossiness, path):
            factor, reference, finish = older.diffuse_factor, older.diffuse_texture, older.specular_glossiness_texture
            field = f"extensions/{_SPECULAR_GLOSSINESS}/diffuseTexture"
        else:
            factor, reference, finish = pbr.base_color_factor, pbr.base_color_texture, pbr.metallic_roughness_texture
            field = "pbrMetallicRoughness/baseColorTexture"
        if finish:
            drop(self.reader, "metalness and roughness maps", path)
        elif not unlit and (pbr.metallic_factor != 0 or pbr.roughness_factor not in (None, 1)):
            self.reader.report.add(FINISH_IGNORED("metalness and roughness are not carried over", path=path))
        return _clamped(factor or _WHITE), reference, f"{path}/{field}"

    def _emission(self, source: schema.Material, path: str) -> Vector:
        boost = self.reader.extension(source, "KHR_materials_emissive_strength", extensions.EmissiveStrength, path)
        glow = [part * (boost.emissive_strength if boost else 1) for part in source.emissive_factor or (0.0, 0.0, 0.0)]
        if max(glow) > 1:
            drop(self.reader, "emission strengths above 1", path)
        return _clamped([part / max(*glow, 1) for part in glow])

    def _mapping(self, reference: schema.TextureInfo, path: str) -> Mapping:
        moved = self.reader.extension(reference, "KHR_texture_transform", extensions.TextureTransform, path)
        if moved is None:
            return Mapping(reference.tex_coord)
        uv_set = reference.tex_coord if moved.tex_coord is None else moved.tex_coord
        return Mapping(uv_set, tuple(moved.offset or (0.0, 0.0)), moved.rotation, tuple(moved.scale or (1.0, 1.0)))

    def _texture(self, index: int, path: str) -> Texture | None:
        reader = self.reader
        source, here = reader.item(reader.document.textures, index, path), f"/textures/{index}"
        sampler = schema.Sampler()
        if source.sampler is not None:
            sampler = reader.item(reader.document.samplers, source.sampler, f"{here}/sampler")
        webp = reader.extension(source, "EXT_texture_webp", extensions.TextureSource, here)
        picture = webp.source if webp else source.source
        if picture is None:
            reader.report.add(
                TEXTURE_MISSING("a texture has no PNG, JPEG or WebP; the plain colour is used", path=here)
            )
            return None
        if (image := self._image(picture, f"{here}/source")) is None:
            return None
        wrap_s, wrap_t = _WRAPS.get(sampler.wrap_s, "repeat"), _WRAPS.get(sampler.wrap_t, "repeat")
        return Texture(image, wrap_s, wrap_t, sampler.mag_filter == schema.NEAREST)

    def _image(self, index: int, path: str) -> int | None:
        if index not in self._image_of:
            self.reader.item(self.reader.document.images, index, path)
            image = import_picture(self.reader, index)
            self._image_of[index] = len(self.images) if image else None
            self.images += [image] if image else []
        return self._image_of[index]


def _clamped(colour: Sequence[float]) -> Vector:
    return tuple(min(max(part, 0.0), 1.0) for part in colour)
