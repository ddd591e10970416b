"""What is in a file, a folder or a game install."""

import os
from importlib import import_module
from pathlib import Path
from typing import Any

from msgspec.structs import asdict

from oldbones.api.conversion import format_of, is_collection
from oldbones.api.info.records import Info
from oldbones.api.info.scene import describe_scene
from oldbones.api.models import load_scene
from oldbones.converters.options import Options
from oldbones.converters.registry import IMPORTERS
from oldbones.diagnostics import InputError, Report
from oldbones.files import Input, Source, open_source
from oldbones.formats.identify import identify


def info(source: Input, **options: Any) -> Info:
    """Describe a file of any supported format, a folder of them, or a game install. Keywords are those of `load`.

    A file that cannot be read raises `InputError`. One that can, but does not make a model, is described as far as
    it goes, with the error among its `diagnostics`. So is a folder with a bad file in it.
    """
    chosen = Options.of(**options)
    if isinstance(source, str | os.PathLike) and is_collection(Path(source)):
        return _collection(Path(source), chosen)
    return _file(open_source(source), chosen)


def info_or_error(path: Path, **options: Any) -> Info:
    """Describe one of several inputs, so that a bad one does not hide the rest."""
    try:
        return info(path, **options)
    except InputError as error:
        return Info(str(path), "", diagnostics=[error.diagnostic])


def _file(source: Source, options: Options) -> Info:
    found = Info(source.name, identify(source), bytes=len(source.data))
    family = found.format if found.format in ("gltf", "niff") else "tlj"
    import_module(f"oldbones.api.info.{family}").describe_file(found, source, options.encoding)
    if found.format in IMPORTERS:
        try:
            describe_scene(found, load_scene(source, options))
        except InputError as error:
            found.diagnostics.append(error.diagnostic)
    return found


def _collection(path: Path, options: Options) -> Info:
    from oldbones.api.game import is_game
    from oldbones.api.info.game import game_info
    from oldbones.converters.tlj.game.install import is_install, visible_files

    if is_game(path):
        return game_info(path, options.encoding)
    report, keywords = Report(), asdict(options)
    entries = list(visible_files(path, report, whole=is_install))
    files = [info_or_error(entry, **keywords) for entry in entries if _is_supported(entry)]
    counts = {"files": len(files), "unrelated_files": len(entries) - len(files)}
    return Info(str(path), "folder", counts=counts, files=files, diagnostics=report.diagnostics)


def _is_supported(path: Path) -> bool:
    try:
        return path.is_dir() or format_of(path) is not None
    except InputError:
        return True  # so that it is listed with its error
