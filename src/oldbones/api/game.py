"""An install of The Longest Journey, or one of its archives, as a catalogue of characters, props and pictures.

game = oldbones.open_game("The Longest Journey")
for character in game.characters:
    print(character.name, [variant.name for variant in character.variants])
scene = game.load("April", "Waitress")
"""

from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import astuple, replace

from oldbones.api.conversion import format_of
from oldbones.converters.options import Options
from oldbones.converters.tlj.game.catalogue import Catalogue, Figure, Variant, distinct_labels
from oldbones.converters.tlj.game.install import is_install, read_catalogue
from oldbones.diagnostics import Report
from oldbones.files import Source, StrPath
from oldbones.scene import Scene
from oldbones.scene.resize import resized
from oldbones.scene.validate import validate


class Game(Catalogue):
    def labels(self) -> list[str]:
        """Return a name for each character, then for each prop, by which `figure` and `load` find it."""
        return distinct_labels(self.characters) + distinct_labels(self.props)

    def like(self, character: str, variant: str | None = None) -> dict[str, Any]:
        """Return the keywords that fit a model to a character: `convert("a.glb", "a.cir", **game.like("April"))`."""
        from oldbones.converters.tlj.faults import read_character
        from oldbones.converters.tlj.game.loading import fitting_clips

        figure = self.figure(character)
        mesh = figure.variant(variant).mesh.read()
        clips = fitting_clips(figure, figure.variant(variant), read_character(mesh), Report())
        return {"like": mesh, "anim": [clip.source for clip in clips]}

    def load(self, character: str | Figure, variant: str | None = None, **options: Any) -> Scene:
        """Load a character or prop with its textures and named clips. Keywords are those of `oldbones.load`."""
        chosen = Options.of(**options)
        figure = self.figure(character) if isinstance(character, str) else character
        scene = resized(load_variant(figure, figure.variant(variant), chosen), chosen.scale)
        if chosen.strict:
            scene.report.require_exact()
        return scene


def open_game(path: StrPath, encoding: str | None = None) -> Game:
    """List an install, without its `mods`, or one archive. Only directories and resource trees are read."""
    return Game(*astuple(read_catalogue(Path(path), Options(encoding=encoding).encoding)))


def is_game(path: StrPath) -> bool:
    """Tell whether this is an install's folder, or an archive."""
    path = Path(path)
    return is_install(path) if path.is_dir() else path.exists() and format_of(path) == "xarc"


@np.errstate(all="ignore")  # absurd numbers in a file end in a diagnostic, not in numpy's warnings
def load_variant(figure: Figure, variant: Variant, options: Options, mesh: Source | None = None) -> Scene:
    """Load as `models.load_scene` does. `mesh` stands in for the variant's own, already read."""
    from oldbones.converters.tlj.game.loading import variant_scene

    report = Report(str(variant.mesh))
    scene = replace(variant_scene(figure, variant, mesh or variant.mesh.read(report), options, report), report=report)
    validate(scene)
    return scene
