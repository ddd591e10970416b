"""The viewer's page: the files in `static`, three.js and the list of models, joined into one document."""

import base64
import html
import json
from collections.abc import Callable
from importlib.resources import files
from string import Template
from typing import Any

from oldbones.diagnostics import printable
from oldbones.rendering import studio
from oldbones.viewer.exhibits import Exhibition, Part

THREE_VERSION = "0.188.0"
"""As pinned in package.json."""
THREE_CDN = f"https://cdn.jsdelivr.net/npm/three@{THREE_VERSION}"

STATIC = files("oldbones.viewer") / "static"

Address = Callable[[int, Part], str]
"""Gives the URL of a part of the exhibit with that index."""

_STUDIO = {
    "background": studio.BACKGROUND,
    "fieldOfView": studio.FIELD_OF_VIEW_DEGREES,
    "view": studio.VIEWS["three-quarter"],
    "sky": studio.SKY,
    "ground": studio.GROUND,
    "lamps": studio.LAMPS,
    "boneColour": studio.BONE_COLOUR,
    "boneRadius": studio.BONE_RADIUS,
    "beadRadius": studio.BEAD_RADIUS,
}


def carries_three() -> bool:
    """Whether the package build found npm, and bundled three.js."""
    return (STATIC / "three.js").is_file()


def page_of(exhibition: Exhibition, address: Address) -> bytes:
    template = Template((STATIC / "page.html").read_text("utf-8"))
    return template.substitute(
        title=html.escape(printable(exhibition.title)),
        style=(STATIC / "page.css").read_text("utf-8"),
        contents=_script_data({"studio": _STUDIO, "figures": _figures(exhibition, address)}),
        imports=_script_data({"imports": _modules()}),
    ).encode()


def data_url(media_type: str, data: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"


def _figures(exhibition: Exhibition, address: Address) -> list[dict[str, Any]]:
    """Gather the outfits of each figure. Two games in one folder may both have an April."""
    figures: dict[tuple[str, str], dict[str, Any]] = {}
    for index, exhibit in enumerate(exhibition.exhibits):
        folder, _, stem = exhibit.name.rpartition("/")
        if (key := (folder, exhibit.figure)) not in figures:
            thumbnail = address(index, "thumbnail") if exhibition.is_list else None
            figures[key] = {"label": exhibit.figure, "thumbnail": thumbnail, "outfits": []}
        urls = {"details": address(index, "details"), "glb": address(index, "glb")}
        figures[key]["outfits"].append(
            {"label": exhibit.outfit, "name": exhibit.name, "fileName": f"{stem}.glb", **urls}
        )
    return list(figures.values())


def _modules() -> dict[str, str]:
    """Return an import map that holds the scripts themselves, so that they stay modules within a single file."""
    scripts = sorted((script.name, script.read_bytes()) for script in STATIC.iterdir() if script.name.endswith(".js"))
    modules = {f"oldbones/{name}": data_url("text/javascript", text) for name, text in scripts}
    unbundled = modules.pop("oldbones/three-parts.js")
    if carries_three():
        return modules
    remote = {"three": f"{THREE_CDN}/build/three.module.js", "three/addons/": f"{THREE_CDN}/examples/jsm/"}
    return modules | {"oldbones/three.js": unbundled} | remote


def _script_data(value: object) -> str:
    """Return JSON that cannot end its script element, whatever the names in it."""
    return json.dumps(value).replace("<", "\\u003c")
