"""Loading and saving one model. Keywords are the fields of `converters.options.Options`."""

from collections.abc import Mapping, Sequence, Set
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace

from oldbones.converters.options import Options
from oldbones.converters.registry import Export, Original, exporter_for, importer_for
from oldbones.diagnostics import Report
from oldbones.diagnostics.codes import OPTION_UNUSED
from oldbones.files import Input, Outputs, StrPath, open_source, write_files
from oldbones.formats.identify import identify
from oldbones.scene import Scene
from oldbones.scene.resize import resized
from oldbones.scene.validate import validate

READING_OPTIONS = {
    "anim": ["cir", "niff"],
    "textures": ["cir", "biff"],
    "search": ["niff"],
    "lod": ["niff"],
    "switch": ["niff"],
}
WRITING_OPTIONS = {"skin": ["niff", "nif"], "niff_version": ["niff", "nif"], "time": ["obj"]}

# Once glibc has freed a block this large, it keeps smaller ones for reuse instead of returning each to the system.
# Taking their pages back is otherwise a tenth of a typical conversion. The block itself is never touched.
np.empty(4 << 20, np.uint8)


def load(source: Input, **options: Any) -> Scene:
    """Load a CIR, BIFF, NIFF or glTF from a path, bytes or an open file, with the companions beside it."""
    chosen = Options.of(**options)
    scene = resized(load_chosen(source, chosen), chosen.scale)
    if chosen.strict:
        scene.report.require_exact()
    return scene


def save(scene: Scene, path: StrPath, **options: Any) -> Report:
    """Write a scene, and its companions, in the format of the path's extension."""
    validate(scene)
    return save_scene(scene, Path(path), Options.of(**options))


def load_chosen(given: Input, options: Options) -> Scene:
    """Load the one model that the options were chosen for, and point out those that its format has no use for."""
    source = open_source(given)
    scene = load_scene(source, options)
    point_out_unused(options, READING_OPTIONS, {identify(source)}, scene.report)
    return scene


def point_out_unused(
    options: Options, uses: Mapping[str, Sequence[str]], formats: Set[str | None], report: Report
) -> None:
    """Warn of each option that is set, and that none of `formats` uses."""
    for name, users in uses.items():
        if getattr(options, name) not in (getattr(Options(), name), []) and formats.isdisjoint(users):
            doing = "reading" if uses is READING_OPTIONS else "writing"
            kinds = " or ".join(user.upper() for user in users if user != "nif")
            report.add(OPTION_UNUSED(f"--{name.replace('_', '-')} had no effect: it is for {doing} {kinds}"))


@np.errstate(all="ignore")  # absurd numbers in a file end in a diagnostic, not in numpy's warnings
def load_scene(given: Input, options: Options) -> Scene:
    report = Report()
    source = open_source(given, report)
    report.file = source.name
    scene = replace(importer_for(source)(source, options, report), report=report)
    validate(scene)
    return scene


def save_scene(scene: Scene, path: Path, options: Options) -> Report:
    outputs, report = encode_scene(scene, path.name, options, folder=path.parent)
    write_files({path.parent / name: chunks for name, chunks in outputs.items()}, report, force=options.force)
    return report


@np.errstate(all="ignore")
def encode_scene(
    scene: Scene, name: str, options: Options, original: Original | None = None, folder: Path | None = None
) -> tuple[Outputs, Report]:
    """Return the files that saving would write. `original` stands in for `options.like`, already loaded."""
    export_scene = exporter_for(name)
    report = Report(scene.report.file or name)
    report.include(scene.report)
    scene = resized(scene, options.scale)
    if original is None and options.like is not None:
        source = open_source(options.like)
        original = Original(source, load_scene(source, replace(options, textures=None)))
    if original is not None:
        from oldbones.api.skeleton import onto_skeleton

        report.inputs += original.scene.report.inputs
        scene = onto_skeleton(scene, original.scene, options, report)
    if folder is not None:  # a batch says it once for all
        point_out_unused(options, WRITING_OPTIONS, {name.rpartition(".")[2].lower()}, report)
    outputs = export_scene(scene, Export(name, options, report, original, folder))
    if options.strict:
        report.require_exact()
    return outputs, report
