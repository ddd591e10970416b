"""An `Info`, laid out for people."""

import shutil
import sys
import textwrap
from collections.abc import Sequence
from pathlib import PurePath

from msgspec.structs import astuple

from oldbones.api.info.records import FigureInfo, Info
from oldbones.cli.console import show
from oldbones.cli.tables import Cell, show_table, show_title
from oldbones.diagnostics import printable

_MOST_ROWS = 200
_DEEPEST_INDENT = 16
_FORMAT_NAMES = {"gltf": "glTF", "game": "The Longest Journey", "folder": "folder", "": "unreadable"}
_SINGULAR = {"vertices": "vertex", "unnamed_meshes": "unnamed mesh"}


def show_info(info: Info) -> None:
    size = f", {info.bytes:,} bytes" if info.bytes is not None else ""
    show_title(info.file, _format(info) + size)
    _show_facts(info)
    tree = zip(info.nodes, _branches([node.depth for node in info.nodes]), strict=True)
    _section(
        ("#", "Joint" if all(node.is_joint for node in info.nodes) else "Node", "Vertices"),
        [(node.index, branch + (node.name or "(no name)"), node.vertices or None) for node, branch in tree],
    )
    _section(
        ("Shape", "Cluster", "Kind", "Vertices", "Driven by"),
        [(c.shape, c.name, c.kind, c.vertices, ", ".join(c.driven_by)) for c in info.clusters],
    )
    _section(("Clip", "Seconds", "Tracks"), [*map(astuple, info.clips)])
    _section(("Material", "Colour", "Alpha", "Triangles", "Texture"), [*map(astuple, info.materials)])
    _section(("Texture", "Width", "Height", "Palette"), [*map(astuple, info.textures)])
    resources = zip(info.resources, _branches([resource.depth for resource in info.resources]), strict=True)
    _section(
        ("Resource", "Type", "Subtype", "Index"),
        [(branch + r.name, r.type, r.subtype, r.index) for r, branch in resources],
    )
    _section(("Member", "Bytes"), [*map(astuple, info.members)])
    _show_figures("Character", info.characters)
    _show_figures("Prop", info.props)
    _show_figures("Unnamed mesh", info.unnamed)
    _section(
        ("File", "Format", "Bytes", "Holds"),
        [(str(PurePath(f.file).relative_to(info.file)), _format(f), f.bytes, _holds(f)) for f in info.files],
    )


def _format(info: Info) -> str:
    return f"{_FORMAT_NAMES.get(info.format, info.format.upper())} {info.version or ''}".rstrip()


def _holds(info: Info) -> str:
    minor = ("vertices", "nodes", "materials")
    return _counted({name: count for name, count in info.counts.items() if name not in minor})


def _counted(counts: dict[str, int]) -> str:
    words = [(count, _SINGULAR.get(name, name[:-1]) if count == 1 else name) for name, count in counts.items() if count]
    return ", ".join(f"{count:,} {name.replace('_', ' ')}" for count, name in words)


def _show_facts(info: Info) -> None:
    facts = {
        "Holds": _counted(info.counts) or "nothing" * bool(info.counts),
        "Size": " x ".join(f"{side:.4g}" for side in info.size),
        "Records": ", ".join(f"{name}={count:,}" for name, count in info.records.items()),
        "Made by": info.generator or "",
        "Extensions": ", ".join(info.extensions),
        "Also reads": ", ".join(PurePath(path).name for path in info.companions),
    }
    show_table((), [row for label, text in facts.items() if text for row in _wrapped((label,), text, 16)])


def _show_figures(kind: str, figures: list[FigureInfo]) -> None:
    """These are never cut short: they are the names that `--only` and `mod` take."""
    margin = 16 + max(len(name) for name in (kind, *(figure.name for figure in figures)))
    rows: list[tuple[str, ...]] = []
    for figure in figures:
        rows.append((figure.name, "archive", figure.archive))
        if [figure.name] != figure.variants:
            rows += _wrapped(("", "variants"), ", ".join(figure.variants), margin)
        rows += _wrapped(("", "clips"), ", ".join(figure.clips), margin)
    _section((kind, "", ""), rows, len(rows))


def _wrapped(labels: tuple[str, ...], text: str, margin: int) -> list[tuple[str, ...]]:
    """Return rows that fit the terminal, the first with the labels. Text breaks only after a comma."""
    width = max(shutil.get_terminal_size((120, 0)).columns - margin, 40)
    glued = ", ".join(item.replace(" ", "\0") for item in printable(text).split(", "))
    lines = textwrap.wrap(glued, width, break_long_words=False, break_on_hyphens=False)
    return [(*(label * (not n) for label in labels), line.replace("\0", " ")) for n, line in enumerate(lines)]


def _section(headings: Sequence[str], rows: Sequence[Sequence[Cell]], most: int = _MOST_ROWS) -> None:
    if rows:
        show("")
        show_table(headings, rows[:most])
    if len(rows) > most:
        show(f"  ... and {len(rows) - most:,} more, which --json lists")


def _branches(depths: list[int]) -> list[str]:
    """Return the lines that draw a tree, from its nodes' depths in order. Past a depth, a number stands in."""
    has_lines = (sys.stdout.encoding or "").lower().startswith("utf")
    bar, fork, corner = ("│ ", "├ ", "└ ") if has_lines else ("| ", "+ ", "` ")
    more_follow, lines = [False] * (_DEEPEST_INDENT + 1), []
    for depth in reversed(depths):
        level = min(depth, _DEEPEST_INDENT)
        stems = "".join(bar if follows else "  " for follows in more_follow[1:level])
        twig = f"[{depth}] " if depth > level else (fork if more_follow[level] else corner) * (level > 0)
        lines.append(stems + twig)
        if depth == level:
            more_follow[level:] = [True] + [False] * (_DEEPEST_INDENT - level)
    return lines[::-1]
