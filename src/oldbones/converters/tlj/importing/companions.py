"""Finding a loose model's clips and textures. Nothing in a CIR names them, so the folder has to tell."""

import re
from collections.abc import Container, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from oldbones.binary import Locator
from oldbones.converters.tlj.importing import codes
from oldbones.converters.tlj.importing.ani import ClipFile
from oldbones.converters.tlj.importing.textures import TextureSets, texture_key
from oldbones.diagnostics import InputError, Report
from oldbones.files import Source, files_in, open_source
from oldbones.files.names import folded
from oldbones.files.source import Listing
from oldbones.formats.tlj.ani import Ani
from oldbones.formats.tlj.cir import Cir

_SHORTEST_PREFIX = 3

Words = tuple[str, ...]


class _Neighbours(NamedTuple):
    """What the names of a folder's files say. It is shared, and must not be changed."""

    models: dict[Words, Path]
    clips: dict[Words | None, list[Path]]
    """By the model that they are named after."""
    texture_sets: dict[Words, list[Path]]


def _neighbours(model: Path) -> _Neighbours:
    oddly_named = None if model.suffix.lower() == ".cir" else model
    return _read_names(model.parent, Listing(model.parent).names, oddly_named)


@lru_cache(maxsize=4)  # a batch asks once for each model of a folder. `names` tells when that has changed
def _read_names(folder: Path, names: frozenset[str], extra_model: Path | None) -> _Neighbours:
    found = _Neighbours({_words(path): path for path in (*files_in(folder, ".cir"), extra_model) if path}, {}, {})
    for path in files_in(folder, ".ani"):
        found.clips.setdefault(_owner(_words(path), found.models), []).append(path)
    for path in files_in(folder, ".tm"):
        found.texture_sets.setdefault(_words(path), []).append(path)
    return found


def find_clips(source: Source, cir: Cir, report: Report) -> list[ClipFile]:
    """Return the ANIs beside a CIR that are its own.

    A name settles it: `april_walk` is April's, and not Emma's whatever her skeleton. Bone lengths settle the rest:
    clips that name nobody, and those that a model with none of its own, such as `april_coat`, may share.
    """
    if source.path is None:
        return []
    (models, named_after, _), name = _neighbours(source.path), _words(source.path)
    own = [ClipFile.read(path.stem, open_source(path)) for path in named_after.get(name, ())]
    for clip in own:
        if not clip.covers(len(cir.joints)):
            message = f"it is named after {source.path.name}, but lacks tracks for some of its {len(cir.joints)} joints"
            report.add(Locator(clip.source, Ani).blame(codes.COMPANION_SKIPPED, message, "/tracks"))
    clips = own = [clip for clip in own if clip.covers(len(cir.joints))]

    owners = [None] if own else [owner for owner in named_after if owner != name]
    if doubtful := {path: models[o] if o else None for o in owners for path in named_after.get(o, ())}:
        from oldbones.converters.tlj.importing.clip_fit import clips_that_fit

        rivals = {words: path for words, path in models.items() if words != name}
        relative = rivals.get(_owner(name, rivals) or ())
        clips = own + clips_that_fit(cir, own, doubtful, list(rivals.values()), relative, report)
        clips.sort(key=lambda clip: folded(clip.name))
    if clips:
        report.inputs += [clip.source.path for clip in clips if clip.source.path]
        left = sum(map(len, named_after.values())) - len(clips)
        others = f" ({left} other ANI files left)" if left else ""
        report.add(codes.COMPANIONS_CHOSEN(f"clips: {', '.join(clip.name for clip in clips)}{others}"))
    return clips


def find_textures(source: Source, names: Sequence[bytes], report: Report) -> TextureSets:
    """Return the TM beside a model that holds the most of its texture names. Its namesake comes first."""
    wanted = {texture_key(name) for name in names} - {b""}
    if source.path is None or not wanted:
        return TextureSets()
    ranked = []
    for path in _texture_sets_beside(source.path):
        namesake = _words(path) == _words(source.path)
        try:
            textures = TextureSets([open_source(path)])
        except InputError as error:
            if namesake:
                raise
            report.add(codes.COMPANION_SKIPPED(f"it is damaged: {error.diagnostic.message}", file=str(path)))
            continue
        if held := len(wanted & textures.entries.keys()):
            ranked.append(((held, _kinship(path, source.path)), path, textures))
            if namesake:
                break
    if not ranked:
        return TextureSets()
    rank, path, textures = max(ranked, key=lambda entry: entry[0])
    report.inputs.append(path)
    if equals := [other.name for other_rank, other, _ in ranked if other_rank == rank and other != path]:
        report.add(codes.COMPANION_GUESSED(f"took {path.name}, but {equals[0]} fits as well; --textures chooses"))
    else:
        report.add(codes.COMPANIONS_CHOSEN(f"textures: {path.name}"))
    return textures


def _texture_sets_beside(model: Path) -> Iterator[Path]:
    """Yield the model's namesakes, and then the rest."""
    by_name, name = _neighbours(model).texture_sets, _words(model)
    yield from by_name.get(name, ())
    yield from (path for words, paths in by_name.items() if words != name for path in paths)


def _words(path: Path) -> Words:
    """Split a file's stem at separators and between letters and digits: `Guard2_Walk` is guard, 2, walk."""
    return tuple(re.findall(r"\d+|[^\W\d_]+", folded(path.stem))) or (folded(path.stem),)


def _owner(words: Words, models: Container[Words]) -> Words | None:
    """Return the model whose name the file's contains: the earliest in it, and of those the longest.

    Failing whole words, the file's name may start with a model's: `aprilwalk`.
    """
    runs = [words[start:end] for start in range(len(words)) for end in range(len(words), start, -1)]
    runs += [(words[0][:end],) for end in range(len(words[0]) - 1, _SHORTEST_PREFIX - 1, -1)]
    return next((run for run in runs if run in models), None)


def _kinship(path: Path, model: Path | None) -> float:
    """Return the share of their words that two names have in common."""
    a, b = set(_words(path)), set(_words(model) if model else ())
    return len(a & b) / len(a | b)
