"""Reading the catalogue of an install, or of one archive, from its directories and resource trees alone."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from oldbones.converters.tlj.game.archive import Archive, Member
from oldbones.converters.tlj.game.catalogue import Catalogue, Figure, GameClip, Variant
from oldbones.converters.tlj.game.characters import characters_in, likeness, member_named
from oldbones.converters.tlj.game.resources import Address, Resource, Resources
from oldbones.diagnostics import Error, InputError, Report, limits
from oldbones.diagnostics.codes import UNKNOWN_FORMAT, UNREADABLE
from oldbones.files import find, unique_names
from oldbones.files.names import folded
from oldbones.formats.tlj.words import ENCODING
from oldbones.formats.tlj.xrc import Type
from oldbones.formats.tlj.xrc_outline import Outline, read_outline

MODS = "mods"
_GLOBAL_LEVEL, _ORDINARY_LEVEL = 1, 2
_HEX_PLACE = re.compile(r"(?:([0-9a-f]{2})/)?([0-9a-f]{2})/\2\.xarc")


def is_install(folder: Path) -> bool:
    try:
        return any(find(folder, *parts) for parts in (["x.xarc"], ["global", "global.xarc"]))
    except InputError:
        return False  # whoever lists the folder will say why it cannot be read


def visible_files(folder: Path, report: Report, whole: Callable[[Path], bool]) -> Iterator[Path]:
    """Yield the files under a folder, the shallow first. A folder for which `whole` holds is yielded, not entered."""
    folders, entered = [folder], set()
    for current in folders:
        if whole(current):
            yield current
        elif (real := current.resolve()) not in entered:  # links may lead in a circle
            entered.add(real)
            try:
                entries = [(folded(e.name), e.name, e.is_dir()) for e in os.scandir(current) if e.name[0] != "."]
            except OSError as error:
                report.add(UNREADABLE(error.strerror or str(error), file=str(current)))
                continue
            folders += [current / name for _, name, is_folder in sorted(entries) if is_folder]
            yield from (current / name for _, name, is_folder in sorted(entries) if not is_folder)


def read_catalogue(path: Path, encoding: str | None = None, shadows: Mapping[str, Path] | None = None) -> Catalogue:
    """`shadows` maps case-folded places to the archives of mods, which are read instead of the game's own."""
    reader = _Reader(Catalogue(path, report=Report(str(path))), encoding or ENCODING)
    catalogue = reader.catalogue
    if not path.is_dir():
        reader.add(Archive(path, path.name, reader.encoding))
        return reader.finish()
    mods, files = find(path, MODS), {}
    for file in visible_files(path, catalogue.report, whole=lambda folder: folder == mods):
        if file.suffix.lower() == ".xarc":
            files[file.relative_to(path).as_posix()] = file
        elif file != mods:
            catalogue.other_files.append(file)
    if not files:
        raise InputError(UNKNOWN_FORMAT("this is not an install: it holds no XARC archive", file=str(path)))
    for place in sorted(files, key=lambda place: not folded(place).startswith("global/")):
        try:
            reader.add(Archive((shadows or {}).get(folded(place), files[place]), place, reader.encoding))
        except Error as error:
            catalogue.report.add(error.diagnostic)
    return reader.finish()


class _Reader:
    def __init__(self, catalogue: Catalogue, encoding: str) -> None:
        self.catalogue, self.encoding, self.report = catalogue, encoding, catalogue.report
        self.resources = Resources()
        self.archives: list[Archive] = []
        self.levels: dict[tuple[str, ...], int] = {}

    def add(self, archive: Archive) -> None:
        self.archives.append(archive)
        self.report.inputs.append(archive.path)
        for tree in archive.ending(".xrc")[:1]:
            try:
                root = read_outline(tree.read())
            except Error as error:
                self.report.add(error.diagnostic)  # its meshes still come out, as unnamed ones
            else:
                self.resources.add_tree(root, self._address(root, archive.place), archive)

    def finish(self) -> Catalogue:
        catalogue = self.catalogue
        catalogue.characters = characters_in(self.resources, self.report)
        catalogue.props = _props(self.resources.prop_anims, self.report)
        figures = catalogue.characters + catalogue.props
        named = {variant.mesh for figure in figures for variant in figure.variants}
        named |= {clip.file for figure in figures for clip in figure.clips}
        for archive in self.archives:
            meshes = [mesh for mesh in archive.ending(".cir", ".biff") if mesh not in named]
            catalogue.unnamed += _unnamed(meshes, archive, named) if meshes else ()
            catalogue.pictures += archive.ending(".xmg", ".tm")
        return catalogue

    def _address(self, root: Outline, place: str) -> Address:
        """Return how references reach a tree. The engine goes by the folders' names; an early demo has other ones."""
        folders, numbered = tuple(place.split("/")[:-1]), _HEX_PLACE.fullmatch(folded(place))
        index = int(numbered[2], 16) if numbered else root.index
        if root.type == Type.LOCATION:
            level = int(numbered[1], 16) if numbered and numbered[1] else self.levels.get(folders[:-1])
            return (Type.LEVEL, level), (Type.LOCATION, index)
        if root.type == Type.LEVEL and root.subtype in (_GLOBAL_LEVEL, _ORDINARY_LEVEL):
            self.levels[folders] = 0 if root.subtype == _GLOBAL_LEVEL else index
            return ((Type.LEVEL, self.levels[folders]),)
        return ((Type.ROOT, len(self.archives)),)  # the interface, which nothing refers to


def _props(anims: list[Resource], report: Report) -> list[Figure]:
    """Each prop animation names a mesh and its textures. Those of one item are one prop."""
    by_item: dict[Resource, dict[tuple[Member, Member | None], str]] = defaultdict(dict)
    for anim in anims:
        item = anim
        while item.type != Type.ITEM and item.parent is not None:
            item = item.parent
        for name in getattr(anim.payload, "mesh_file_names", ()):
            if mesh := member_named(anim, name, report):
                textures = member_named(anim, anim.payload.texture_file_name, report)
                by_item[item].setdefault((mesh, textures), anim.name or mesh.stem)
    props = []
    for item, looks in by_item.items():
        named = zip(unique_names(looks.values()), looks, strict=True)
        variants = [Variant(name, mesh, (textures,) if textures else ()) for name, (mesh, textures) in named]
        props.append(Figure(item.name or variants[0].name, "prop", item.archive.place, variants))
    return props


def _unnamed(meshes: list[Member], archive: Archive, named: set[Member]) -> Iterator[Figure]:
    """Offer each mesh its archive's textures, and the clips that no tree names, but for those named after another."""
    stems = sorted((folded(mesh.stem) for mesh in meshes), key=len, reverse=True)
    anims = [anim for anim in archive.ending(".ani") if anim not in named]
    texture_sets = archive.ending(".tm")
    limits.GUESSES.check(len(meshes) * (len(anims) + len(texture_sets)), file=str(archive.path))
    owners = [next((stem for stem in stems if folded(anim.stem).startswith(f"{stem}_")), None) for anim in anims]
    for mesh in meshes:
        textures = sorted(texture_sets, key=lambda member: -likeness(member.stem, mesh.stem))
        own = [anim for anim, owner in zip(anims, owners, strict=True) if owner in (None, folded(mesh.stem))]
        clips = list(map(GameClip, unique_names(anim.stem for anim in own), own))
        variant = Variant(mesh.stem, mesh, tuple(textures), guessed=True)
        yield Figure(
            mesh.stem, "unnamed", archive.place, [variant], clips if mesh.name.lower().endswith(".cir") else []
        )
