"""What `render` and `view` are given: one model, or a collection of them."""

import os
from pathlib import Path

from oldbones.api.conversion import is_collection
from oldbones.api.models import load_chosen
from oldbones.converters.options import Options
from oldbones.diagnostics import InputError
from oldbones.diagnostics.codes import NOTHING_TO_CONVERT
from oldbones.files import Input
from oldbones.scene import Scene
from oldbones.scene.validate import validate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from oldbones.api.inputs import Found


def collection_of(source: Input | Scene, options: Options) -> "Found | None":
    """Return the models of a folder, an archive or a game, which are at least one. None for any other source."""
    if not isinstance(source, str | os.PathLike) or not is_collection(Path(source)):
        return None
    from oldbones.api.inputs import find_models

    found = find_models([source], encoding=options.encoding)
    if not found.models:
        nothing = NOTHING_TO_CONVERT("there is no CIR, BIFF, NIFF or glTF model in it", file=str(source))
        raise InputError(next(iter(found.report.errors), nothing))
    found.report.file = str(source)
    return found


def scene_of(source: Input | Scene, options: Options) -> Scene:
    if not isinstance(source, Scene):
        return load_chosen(source, options)
    validate(source)
    return source
