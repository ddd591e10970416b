"""A new mesh's textures, added to the game's sets without changing what any other model shows.

A set may be shared, and a `name.tm.zip` stands in for every `name.tm` in the game. So no image of the game's is ever
replaced: a picture that differs from it gets a name of its own, which the new mesh then uses.
"""

import re
import unicodedata
import zlib
from collections.abc import Iterator
from functools import cache

import numpy as np
from msgspec.structs import replace

from oldbones.converters.tlj.exporting.tm import texture_set
from oldbones.converters.tlj.game.archive import Member
from oldbones.converters.tlj.game.catalogue import Catalogue
from oldbones.converters.tlj.game.codes import PALETTE_ONLY
from oldbones.converters.tlj.game.loading import texture_set_of
from oldbones.converters.tlj.game.mod_targets import Target
from oldbones.converters.tlj.game.mods import Mods
from oldbones.converters.tlj.importing.textures import TextureSets, texture_key
from oldbones.diagnostics import Report
from oldbones.diagnostics.codes import FEATURE_DROPPED
from oldbones.files import Source, open_source, unique_names
from oldbones.files.names import folded
from oldbones.formats.tlj import biff, cir
from oldbones.formats.tlj.tm_zip import encode_dds, read_tm_zip, write_tm_zip
from oldbones.scene.appearance import to_linear, to_srgb
from oldbones.scene.arrays import Bytes
from oldbones.scene.pictures import resampled

Pictures = dict[bytes, Bytes]
"""(height, width, 3) sRGB, by `texture_key`."""


class Wardrobe:
    """The texture sets that the target's mesh may be shown with, and the pictures that go into them."""

    def __init__(self, game: Catalogue, target: Target, mods: Mods, report: Report) -> None:
        self.game, self.target, self.mods, self.report = game, target, mods, report
        self.images_of = cache(lambda member: self._images(member.read()))
        self.sets = list(dict.fromkeys(self._worn_sets()))
        self.pictures: Pictures = {}
        places = "|".join(sorted(folded(f"{mesh.place}/{mesh.name}") for mesh in target.meshes))
        self.mark = f"_{zlib.crc32(places.encode()):08x}.bmp".encode()
        """Ends the names of this mesh's own pictures. It is the same next time, so that they can be found again."""

    def dress(self, model: cir.Cir, pictures: Pictures) -> cir.Cir:
        """Take the model's pictures, and return it with the names that they will have."""
        pictures = {texture_key(name): picture for name, picture in pictures.items()}
        if pictures and not self.sets:
            message = f"the game gives {self.target.figure.name} no texture set, so each texture became its mean colour"
            self.report.add(FEATURE_DROPPED(message, count=len(pictures)))
            return replace(model, materials=[_plain(material, pictures) for material in model.materials])
        shipped = self._images(self.mods.pristine(self.sets[0])) if pictures else {}
        changed = [name for name, picture in pictures.items() if not self._can_stay(name, picture, shipped)]
        names = dict(zip(changed, self._private_names(changed), strict=True))
        self.pictures = {names.get(name, name): picture for name, picture in pictures.items()}
        materials = [
            replace(m, texture_name=names.get(texture_key(m.texture_name), m.texture_name)) for m in model.materials
        ]
        return replace(model, materials=materials)

    def rebuilt_sets(self) -> dict[Member, bytes]:
        """Return the TMs that need new images, with all their old ones."""
        wanted = {member: [name for name in self.pictures if self._lacks(member, name)] for member in self.sets}
        needed = {name: self.pictures[name] for names in wanted.values() for name in names}
        chunks = dict(zip(needed, texture_set(needed, self.mods.encoding, self.report).chunks, strict=True))
        return {
            member: _with_images(member.read(), [chunks[name] for name in names], self.mark)
            for member, names in wanted.items()
            if self._changes(member)
        }

    def zips(self) -> Iterator[tuple[str, bytes]]:
        """Yield each `name.tm.zip`, which starts from the one that wins today."""
        for name, member in {folded(member.name): member for member in self.sets[::-1] if self.pictures}.items():
            winner = self.mods.winners().get(f"{name}.zip")
            namesakes = self._namesakes(member)
            is_needed = any(self._changes(each) for each in namesakes if each in self.sets)
            if winner is None and (obstacle := self._obstacle(namesakes)):
                if is_needed:
                    self.report.add(PALETTE_ONLY(f"there is no {member.name}.zip, because {obstacle}"))
            elif is_needed or (winner is None and len(namesakes) == 1):
                files = read_tm_zip(open_source(winner)) if winner else {}
                yield f"{member.name}.zip", write_tm_zip(self._zipped(files, namesakes))

    def _worn_sets(self) -> Iterator[Member]:
        """Yield the set of each replaced variant, then those that scripts may switch to for the same mesh."""
        used = set[bytes]()
        for variant in (self.target.variant, *self.target.wearers):
            names = [material.texture_name for material in cir.read_cir(self.mods.pristine(variant.mesh)).materials]
            used |= set(map(texture_key, names))
            chosen = texture_set_of(variant, names, self.report if variant is self.target.variant else Report())
            yield from [chosen] if chosen else variant.textures[:1]
        for figure in self.target.figures:
            spoken_for = {each for variant in figure.variants if not variant.guessed for each in variant.textures}
            yield from (m for m in figure.texture_sets if m not in spoken_for and used & self.images_of(m).keys())

    def _images(self, source: Source) -> Pictures:
        sets = TextureSets([source])
        return {key: sets.image(key, self.mods.encoding, Report()).rgba()[..., :3] for key in sets.entries}

    def _namesakes(self, member: Member) -> list[Member]:
        return [other for other in self.game.pictures if folded(other.name) == folded(member.name)] or [member]

    def _can_stay(self, name: bytes, picture: Bytes, shipped: Pictures) -> bool:
        """An unedited picture keeps its name, so that other skins and texture packs still apply to it."""
        rivals = [self.images_of(other) for other in self._namesakes(self.sets[0]) if other not in self.sets]
        is_shipped = name in shipped and name in self.images_of(self.sets[0])
        return is_shipped and all(np.array_equal(images.get(name, picture), picture) for images in (shipped, *rivals))

    def _private_names(self, names: list[bytes]) -> list[bytes]:
        """Return marked names in ASCII, which every zip tool keeps."""
        stems = (name.removesuffix(self.mark).removesuffix(b".bmp").decode(self.mods.encoding) for name in names)
        plain = (re.sub(r"[^a-z0-9_-]", "", unicodedata.normalize("NFKD", stem).lower())[:40] for stem in stems)
        return [stem.encode() + self.mark for stem in unique_names(plain)]

    def _lacks(self, member: Member, name: bytes) -> bool:
        return name.endswith(self.mark) or name not in self.images_of(member)

    def _changes(self, member: Member) -> bool:
        """Tell whether a set needs a picture, or holds one from an earlier edit of this mesh."""
        return any(self._lacks(member, name) for name in (*self.pictures, *self.images_of(member)))

    def _in_use(self, member: Member) -> Pictures:
        """Return the images of a set that something may still show once the mod is in."""
        variants = [variant for figure in (*self.game.characters, *self.game.props) for variant in figure.variants]
        is_shared = any(member == v.mouths or (member in v.textures and v not in self.target.wearers) for v in variants)
        if is_shared or member not in self.sets:
            return self.images_of(member)
        return {name: picture for name, picture in self.images_of(member).items() if name in self.pictures}

    def _obstacle(self, namesakes: list[Member]) -> str | None:
        """Say why one zip cannot stand in for all these sets, if it cannot."""
        seen: Pictures = {}
        for member in namesakes:
            for name, picture in self._in_use(member).items():
                text = name.decode(self.mods.encoding, "replace")
                if not name.endswith(b".bmp"):
                    return f"a zip cannot stand in for the image {text!r}"
                if not np.array_equal(seen.setdefault(name, picture), picture):
                    return f"it would also replace the set of that name in {member.place}, whose {text!r} differs"
        return None

    def _zipped(self, files: dict[bytes, bytes], namesakes: list[Member]) -> dict[bytes, bytes]:
        """Add the changed pictures to a zip's files, and whatever else of these sets it lacks."""
        files = {name: content for name, content in files.items() if not _image_name(name).endswith(self.mark)}
        held = set(map(_image_name, files))
        layers = [*map(self.images_of, namesakes), self.pictures, *map(self._in_use, namesakes)]
        wanted = {name: picture for layer in layers for name, picture in layer.items() if not name.endswith(self.mark)}
        wanted |= {name: picture for name, picture in self.pictures.items() if name.endswith(self.mark)}
        new = sorted(name for name in wanted.keys() - held if name.endswith(b".bmp"))
        return files | {name.removesuffix(b".bmp") + b".dds": encode_dds(_mip_levels(wanted[name])) for name in new}


def _image_name(zipped: bytes) -> bytes:
    """The engine takes the æ of Emma's `puppær` in three encodings, and the same image twice would be fatal."""
    name = texture_key(zipped).removesuffix(b".dds") + b".bmp"
    return name.replace("æ".encode(), b"\xe6").replace("æ".encode("cp437"), b"\xe6")


def _mip_levels(picture: Bytes) -> list[Bytes]:
    levels = [np.ascontiguousarray(picture)]
    while min(levels[-1].shape[:2]) > 1:
        levels.append(resampled(levels[-1], levels[-1].shape[1] // 2, levels[-1].shape[0] // 2))
    return levels


def _plain(material: cir.Material, pictures: Pictures) -> cir.Material:
    if (picture := pictures.get(texture_key(material.texture_name))) is None:
        return material
    red, green, blue = to_srgb(to_linear(np.arange(256) / 255)[picture].mean((0, 1))).tolist()
    return replace(material, texture_name=b"", red=red, green=green, blue=blue)


def _with_images(source: Source, chunks: list[biff.Chunk], mark: bytes) -> bytes:
    """Add palettes with their images to a TM, in place of any that an earlier run added with this mark."""

    def is_outdated(chunk: biff.Chunk) -> bool:
        return isinstance(chunk.payload, biff.Image) and texture_key(chunk.payload.name).endswith(mark)

    document = biff.read_biff(source)
    document.chunks = [top for top in document.chunks if not all(map(is_outdated, top.children or [top]))]
    for _, chunk, _ in document.walk():
        chunk.children = [child for child in chunk.children if not is_outdated(child)]
    document.chunks += chunks
    return b"".join(biff.write_biff(document))
