"""Finding every model, or picture, under files, folders, archives and installs, and giving each a name of its own."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Literal

from msgspec import Struct, field
from msgspec.structs import replace

from oldbones.api.conversion import PICTURE_FORMATS, format_of, is_collection
from oldbones.api.game import load_variant
from oldbones.api.models import load_scene
from oldbones.converters.options import Options
from oldbones.converters.registry import IMPORTERS
from oldbones.converters.tlj.game.archive import Member
from oldbones.converters.tlj.game.catalogue import Catalogue, Figure, distinct_labels
from oldbones.converters.tlj.game.install import is_install, read_catalogue, visible_files
from oldbones.diagnostics import Error, InputError, Report
from oldbones.diagnostics.codes import NOTHING_TO_CONVERT
from oldbones.files import StrPath, legal_file_name, unique_names
from oldbones.files.names import folded
from oldbones.scene import Scene

_NAMES_LISTED = 30


class Model(Struct, frozen=True):
    """One thing to convert. It is small, and can be sent to another process."""

    name: str
    """A relative path with `/` and no extension. It is legal everywhere, unique, and the same on every run."""
    label: str
    group: str
    """The character that it is a variant of. A loose file is a group of its own."""
    variant: str
    kind: Literal["character", "prop", "unnamed", "file", "picture"]
    origin: Path | Member
    figure: Figure | None = None
    wearers: tuple[str, ...] = ()
    """For a texture set, the characters and props that use it."""

    def load(self, options: Options) -> Scene:
        """Load a model, leaving `options.scale` and `options.strict` to the caller."""
        if self.figure is not None:
            return load_variant(self.figure, self.figure.variant(self.variant), options)
        return load_scene(self.origin if isinstance(self.origin, Path) else self.origin.read(), options)

    def matches(self, pattern: str) -> bool:
        """Compare with each of its names, in any letter case. `*` and `?` are wildcards."""
        names = (self.name, self.name.rpartition("/")[2], self.label, self.group, self.variant, self.origin.name)
        wanted = folded(pattern).replace("\\", "/").replace("[", "[[]")
        return any(fnmatchcase(folded(name), wanted) for name in (*names, *self.wearers))


class Found(Struct):
    models: list[Model] = []
    pictures: list[Model] = []
    """Every XMG and TM, if they were asked for."""
    skipped: list[Path] = []
    """Files that hold no model: companions, pictures and whatever is unrelated."""
    report: Report = field(default_factory=Report)
    """Every file seen is among its inputs. Whatever could not be read is among its errors."""


def find_models(
    inputs: Iterable[StrPath], *, encoding: str | None = None, pictures: bool = False, ignore: Iterable[Path] = ()
) -> Found:
    """List what is under the inputs. Inside folders, hidden entries and those in `ignore` are passed over."""
    paths = sorted({Path(given).resolve(): Path(given) for given in inputs}.items())
    finder = _Finder(encoding, pictures, ignore)
    for (_, path), prefix in zip(paths, _prefixes([path for _, path in paths]), strict=True):
        finder.add_input(path, prefix)
    found = finder.found
    return replace(found, models=_named_apart(found.models), pictures=_named_apart(found.pictures))


def picked(models: list[Model], patterns: Sequence[str]) -> list[Model]:
    """Keep the models that match a pattern. A pattern that matches nothing is an error."""
    for pattern in patterns:
        if not any(model.matches(pattern) for model in models):
            names = list(dict.fromkeys(model.group for model in models))
            listed = ", ".join(names[:_NAMES_LISTED]) + (", ..." if len(names) > _NAMES_LISTED else "")
            raise InputError(NOTHING_TO_CONVERT(f"nothing matches {pattern!r}; the names are: {listed or 'none'}"))
    return [model for model in models if any(map(model.matches, patterns))]


def _prefixes(paths: list[Path]) -> list[tuple[str, ...]]:
    """Return the folder under which each input's names go, so that those of several inputs stay apart.

    Files need none, unless another folder gives one of the same stem.
    """
    if len(paths) == 1:
        return [()]
    homes = [Path(os.path.abspath(path if is_collection(path) else path.parent)) for path in paths]  # noqa: PTH100 (keeps links)
    distinct = sorted(set(homes))
    labels = dict(zip(distinct, unique_names(h.name if h.is_dir() else h.stem for h in distinct), strict=True))
    folders_by_stem = Counter(stem for stem, _ in {(folded(p.stem), h) for p, h in zip(paths, homes, strict=True)})
    return [
        (labels[home],) if is_collection(path) or folders_by_stem[folded(path.stem)] > 1 else ()
        for path, home in zip(paths, homes, strict=True)
    ]


def _named_apart(models: list[Model]) -> list[Model]:
    """Give `hero.cir` and `hero.niff` the names `hero_cir` and `hero_niff`, and number whatever still clashes."""
    uses = Counter(folded(model.name) for model in models)
    names = unique_names(
        f"{model.name}_{legal_file_name(PurePosixPath(model.origin.name).suffix[1:].lower())}"
        if uses[folded(model.name)] > 1 and model.kind in ("file", "picture")
        else model.name
        for model in models
    )
    return [replace(model, name=name) for model, name in zip(models, names, strict=True)]


class _Finder:
    def __init__(self, encoding: str | None, pictures: bool, ignore: Iterable[Path]) -> None:
        self.encoding, self.wants_pictures, self.found = encoding, pictures, Found()
        self.ignored = {path.resolve() for path in ignore}
        self.seen: set[Path] = set()

    def add_input(self, path: Path, prefix: tuple[str, ...]) -> None:
        if not path.is_dir():
            self.add_file(path, prefix, prefix)
            return
        for entry in visible_files(path, self.found.report, whole=self.is_taken_whole):
            inside = (*prefix, *entry.relative_to(path).parts)
            if entry != path and entry.resolve() in self.ignored:
                continue
            if entry.is_dir():
                self.add_game(entry, inside)
            else:
                has_own_folder = inside[-2:-1] == (entry.stem,)  # as `0b/0b.xarc` has
                self.add_file(entry, inside[:-1], inside[:-1] if has_own_folder else (*inside[:-1], entry.stem))

    def is_taken_whole(self, folder: Path) -> bool:
        return is_install(folder) or folder.resolve() in self.ignored

    def add_file(self, path: Path, prefix: tuple[str, ...], archive_prefix: tuple[str, ...]) -> None:
        if (identity := path.parent.resolve() / path.name) in self.seen:
            return
        self.seen.add(identity)
        self.found.report.inputs.append(path)
        try:
            format_ = format_of(path)
        except Error as error:
            self.found.report.add(error.diagnostic)
            return
        name, label = _joined(*prefix, path.stem), "/".join((*prefix, path.name))
        if format_ == "xarc":
            self.add_game(path, archive_prefix)
        elif format_ in IMPORTERS:
            self.found.models.append(Model(name, label, label, path.stem, "file", path))
        else:
            self.found.skipped.append(path)
            if self.wants_pictures and format_ in PICTURE_FORMATS:
                self.found.pictures.append(Model(name, label, label, path.stem, "picture", path))

    def add_game(self, path: Path, prefix: tuple[str, ...]) -> None:
        try:
            game = read_catalogue(path, self.encoding)
        except Error as error:
            self.found.report.add(error.diagnostic)
            return
        self.found.report.include(game.report)
        self._skip_all(game.other_files, path)
        self.found.models += _variants(game.characters, (*prefix, "characters"))
        self.found.models += _variants(game.props, (*prefix, "props"))
        for figure in game.unnamed:
            mesh = figure.variants[0].mesh
            name, label = _joined(*prefix, "unnamed", *mesh.folders, figure.name), figure.full_name
            self.found.models.append(Model(name, label, label, figure.name, "unnamed", mesh, figure))
        if self.wants_pictures:
            self.found.pictures += _pictures(game, (*prefix, "pictures"))

    def _skip_all(self, files: list[Path], game: Path) -> None:
        """Pass over an install's sounds and videos, among which our own output folder may lie."""
        real = game.resolve()
        ours = {game / path.relative_to(real) for path in self.ignored if real in path.parents}
        others = [file for file in files if not ours or ours.isdisjoint((file, *file.parents))]
        self.found.report.inputs += others
        self.found.skipped += others


def _variants(figures: list[Figure], prefix: tuple[str, ...]) -> Iterator[Model]:
    """Name a default variant after its figure, and the others as in `April - Coat` and `April_LO_RES`."""
    for figure, group in zip(figures, distinct_labels(figures), strict=True):
        for variant in figure.variants:
            if variant is figure.variants[0]:
                label = group
            elif group == figure.name and folded(variant.name).startswith((f"{folded(group)}_", f"{folded(group)} ")):
                label = variant.name
            else:
                label = f"{group} - {variant.name}"
            yield Model(_joined(*prefix, label), label, group, variant.name, figure.kind, variant.mesh, figure)


def _pictures(game: Catalogue, prefix: tuple[str, ...]) -> Iterator[Model]:
    wearers = defaultdict(list)
    for figure in (*game.characters, *game.props):
        for member in {each for variant in figure.variants for each in (*variant.textures, variant.mouths)}:
            wearers[member].append(figure.name)
    for member in game.pictures:
        name, label = _joined(*prefix, *member.folders, member.stem), f"{member.place}/{member.name}"
        yield Model(name, label, label, member.stem, "picture", member, wearers=tuple(wearers[member]))


def _joined(*parts: str) -> str:
    return "/".join(map(legal_file_name, parts))
