"""Which module converts which format. Each is imported only when it is used."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from msgspec import Struct

from oldbones.converters.options import Options
from oldbones.diagnostics import InputError, Report, UsageError
from oldbones.diagnostics.codes import BAD_USAGE, UNKNOWN_FORMAT
from oldbones.files import Outputs, Source
from oldbones.formats.identify import identify
from oldbones.scene import Scene


class Original(Struct):
    """The model that `like` names."""

    source: Source
    scene: Scene


class Export(Struct):
    """What an exporter is asked for."""

    name: str
    """Of the main file, with its extension. Companions are named after it."""
    options: Options
    report: Report
    original: Original | None = None
    """If set, the scene has been put on this model's skeleton and has its nodes, in its order."""
    folder: Path | None = None
    """Where the files will be written, if on disk at all."""


Importer = Callable[[Source, Options, Report], Scene]
Exporter = Callable[[Scene, Export], Outputs]

IMPORTERS = {
    "cir": "tlj.importer",
    "biff": "tlj.prop_importer",
    "niff": "niff.importer",
    "gltf": "gltf.importer",
}
"""By format: a module with `import_scene`."""

EXPORTERS = {
    "glb": "gltf.exporter",
    "gltf": "gltf.exporter",
    "cir": "tlj.exporter",
    "niff": "niff.exporter",
    "nif": "niff.exporter",
    "obj": "obj",
}
"""By extension: a module with `export_scene`."""


def importer_for(source: Source) -> Importer:
    found = identify(source)
    if found not in IMPORTERS:
        hint = "; give the CIR, and its clips are found" if found == "ani" else ""
        message = f"{found.upper()} files hold no model: CIR, BIFF, NIFF and glTF do{hint}"
        raise InputError(UNKNOWN_FORMAT(message, file=source.name))
    return import_module(f"oldbones.converters.{IMPORTERS[found]}").import_scene


def exporter_for(name: str) -> Exporter:
    extension = name.rpartition(".")[2].lower()
    if extension not in EXPORTERS:
        known = ", ".join(f".{known}" for known in EXPORTERS)
        raise UsageError(BAD_USAGE(f"the output's name must end in one of {known}", file=name))
    return import_module(f"oldbones.converters.{EXPORTERS[extension]}").export_scene
