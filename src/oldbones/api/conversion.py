"""Converting one file: a model with its companions, or a picture. Batches build on this, and it knows none of them."""

import os
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from oldbones.api.models import load_chosen, save_scene
from oldbones.converters.options import Options
from oldbones.converters.registry import EXPORTERS, exporter_for
from oldbones.diagnostics import InputError, Report, UsageError
from oldbones.diagnostics.codes import BAD_USAGE, UNREADABLE
from oldbones.files import Input, Source, StrPath, open_source, write_files
from oldbones.files.names import encodable
from oldbones.formats.identify import Format, by_suffix, identify

PICTURE_FORMATS = ("xmg", "tm")
TARGETS = (*EXPORTERS, "png")
_HEAD_BYTES = 1 << 16  # holds any real archive's directory, which is what tells an archive


def convert(source: Input, path: StrPath | None = None, *, to: str | None = None, **options: Any) -> Report:
    """Load a model and save it, or turn an XMG or TM into PNG. Keywords are the fields of `Options`.

    `path` is a file, whose extension sets the format, or a folder. In a folder the format is `to`: by default GLB for
    a model and PNG for a picture. With no path, the output goes beside the source. A TM gives a PNG for each image.
    """
    chosen = Options.of(**options)
    if isinstance(source, str | os.PathLike) and os.path.isdir(source):  # noqa: PTH112 (`Path("")` is a folder)
        raise UsageError(BAD_USAGE("this is a folder: `convert_all` converts what is in it", file=str(source)))
    output = None if path is None else output_file(path, to)
    if output is not None and output.suffix.lower() != ".png":
        exporter_for(output.name)  # refuse an unknown extension before any work
        return _convert_model(source, output, chosen)
    report = Report()
    given = source if isinstance(source, str | os.PathLike) else open_source(source)
    origin = given.path if isinstance(given, Source) else Path(given)
    if path is None and origin is None:
        raise UsageError(BAD_USAGE("bytes have no folder to write into, so an output path is needed"))
    found = identify(given) if isinstance(given, Source) else format_of(Path(given))
    stem = given.stem if isinstance(given, Source) else encodable(Path(given).stem)
    folder = Path(path) if path is not None else Path(origin or "").parent
    extension = target(to) if to else "png" if output or found in PICTURE_FORMATS else "glb"
    if extension != "png":
        return _convert_model(given, folder / f"{stem}.{extension}", chosen)
    from oldbones.converters.tlj.pictures import png_files

    pictures = png_files(open_source(given, report), chosen, report)
    if output is not None:
        files = {output: _only_picture(pictures, report.file)}
    else:
        folder = folder / f"{stem}-png" if path is None and found == "tm" else folder
        files = {folder / name: content for name, content in pictures.items()}
    write_files({file: [content] for file, content in files.items()}, report, force=chosen.force)
    return report


def _convert_model(source: Input, output: Path, options: Options) -> Report:
    return save_scene(load_chosen(source, for_loading(options)), output, options)


def _only_picture(pictures: dict[str, bytes], file: str) -> bytes:
    if len(pictures) != 1:
        raise UsageError(BAD_USAGE(f"it holds {len(pictures)} images, so the output must be a folder", file=file))
    return next(iter(pictures.values()))


def for_loading(options: Options) -> Options:
    """With `like`, the clips in `anim` are the original's and not the model's."""
    return replace(options, anim=None) if options.like else options


def target(to: str) -> str:
    """Return the extension that `to` names."""
    extension = to.lower().removeprefix(".")
    if extension not in TARGETS:
        raise UsageError(BAD_USAGE(f"--to must be one of {', '.join(TARGETS)}"))
    return extension


def output_file(path: StrPath, to: str | None) -> Path | None:
    """Return the output if it names a file, and None if it names a folder."""
    output, extension = Path(path), Path(path).suffix[1:].lower()
    if output.is_dir() or os.fspath(path).endswith(("/", os.sep)) or not extension.isalnum() or extension.isdigit():
        return None
    if to is None or target(to) == extension:
        return output
    if extension in TARGETS:
        raise UsageError(BAD_USAGE(f"--to {to} disagrees with this name's extension", file=str(path)))
    return None


def format_of(path: Path) -> Format | None:
    """Tell a file's format from its first bytes, or return None for a file of no known format."""
    try:
        path.stat()
        if not path.is_file():
            return None
        with path.open("rb") as file:
            found = identify(Source(path.name, file.read(_HEAD_BYTES)))
    except OSError as error:
        raise InputError(UNREADABLE(error.strerror or str(error), file=str(path))) from error
    except InputError:
        return None
    return "biff" if found == "tm" and by_suffix(path.name) == "biff" else found  # the mesh may lie further on


def is_collection(path: Path) -> bool:
    """Tell whether this is a folder or an archive, which may hold many models."""
    return path.is_dir() or (os.access(path, os.R_OK) and format_of(path) == "xarc")
