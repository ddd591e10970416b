"""What a page shows: models, each converted to a GLB when it is asked for."""

from pathlib import Path
from typing import Literal, Protocol

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from oldbones.api.models import encode_scene
from oldbones.converters.options import Options
from oldbones.diagnostics import Diagnostic, Report, printable
from oldbones.files import legal_file_name
from oldbones.scene import Scene
from oldbones.scene.opening import opening_clip

Part = Literal["details", "glb", "thumbnail"]
MEDIA_TYPES: dict[Part, str] = {"details": "application/json", "glb": "model/gltf-binary", "thumbnail": "image/webp"}


class Exhibit(Struct):
    name: str
    """A relative path without an extension."""
    figure: str
    """What the list calls it. The outfits of one character share this."""
    outfit: str = ""


class Exhibition(Protocol):
    title: str
    exhibits: list[Exhibit]
    is_list: bool
    """Whether the page lists the models, with thumbnails."""
    report: Report

    def part(self, index: int, part: Part) -> bytes: ...


class Details(Struct, rename="camel"):
    """What the page says about a model, beyond what its GLB holds."""

    diagnostics: list[Diagnostic]
    triangles: int = 0
    opening_clip: int = -1
    failure: str = ""
    """Why there is no GLB."""


class Conversion(Struct):
    details: Details
    report: Report
    glb: bytes = b""

    @classmethod
    def of(cls, scene: Scene, options: Options) -> "Conversion":
        """Here `options.clip` is the clip to start with, and the GLB holds them all."""
        clip = opening_clip(scene, options.clip)
        outputs, report = encode_scene(scene, "model.glb", replace(options, clip=None))
        gravest_first = sorted(report.diagnostics, key=lambda diagnostic: diagnostic.severity == "note")
        triangles = sum(len(mesh.triangles) for mesh in scene.meshes)
        diagnostics = [
            replace(d, file=printable(Path(d.file).name), message=printable(d.message)) for d in gravest_first
        ]
        details = Details(diagnostics, triangles, scene.clips.index(clip) if clip else -1)
        return cls(details, report, b"".join(outputs["model.glb"]))

    def part(self, part: Part) -> bytes:
        return self.glb if part == "glb" else msgspec.json.encode(self.details)


class Solo:
    """One model. It is converted at once, so that a bad one is an error and not a page."""

    is_list = False

    def __init__(self, scene: Scene, options: Options) -> None:
        self._conversion = Conversion.of(scene, options)
        self.title, self.report = scene.name or "model", self._conversion.report
        self.exhibits = [Exhibit(legal_file_name(self.title), self.title)]

    def part(self, index: int, part: Part) -> bytes:
        return self._conversion.part(part)
