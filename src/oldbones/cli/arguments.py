"""Arguments that several commands share. Their names are those of the library's keywords."""

import argparse
import os
from typing import Any

_SINGLE_INPUTS = ("input", "a", "b", "archive", "model", "like")


def add_loading(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading a model", argument_default=argparse.SUPPRESS)
    many: dict[str, Any] = {"nargs": "+", "action": "extend"}
    group.add_argument("--anim", metavar="FILE", help="take clips from these ANI or NIFF files", **many)
    group.add_argument("--textures", metavar="FILE", help="take textures from these TM files", **many)
    group.add_argument("--search", metavar="DIR", action="append", help="also look here for files that a NIFF names")
    group.add_argument("--lod", metavar="N", type=int, help="a NIFF's level of detail (default 0, the finest)")
    group.add_argument("--switch", metavar="N", type=int, help="set a NIFF's switches to this case")
    add_encoding(group)


def add_encoding(parser: argparse._ActionsContainer) -> None:
    help = "of names (default cp1252 for The Longest Journey, cp932 for NIFF)"
    parser.add_argument("--encoding", metavar="NAME", default=argparse.SUPPRESS, help=help)


def add_force(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("-f", "--force", action="store_true", help="replace existing outputs (never an input)")


def add_strict(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--strict", action="store_true", help="fail rather than drop, guess or approximate anything")


def add_retargeting(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--retarget", action="store_true", help="the model has another rig than the original, or none")
    parser.add_argument("--map", metavar="FILE", help="the joint mapping: read if FILE exists, otherwise saved there")


def parse(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    """In `--anim walk.ani hero.cir`, argparse gives both files to the option. A missing input takes the last back."""
    if "" in words:  # as from a variable that is not set; as a path it would mean this whole folder
        parser.error("an argument is empty")
    inputs = [action for action in parser._actions if not action.option_strings]
    for action in inputs:
        action.required = False
    args = parser.parse_intermixed_args(words)
    lists = [getattr(args, name, []) for name in ("anim", "textures")]
    for action in reversed(inputs):
        if not getattr(args, action.dest, None):
            spare = [files for files in lists if len(files) > 1 and not files[-1].lower().endswith((".ani", ".tm"))]
            if not spare:
                parser.error(f"{action.metavar} is missing")
            setattr(args, action.dest, [spare[0].pop()] if action.nargs else spare[0].pop())
    for name in _SINGLE_INPUTS:
        if pattern := getattr(args, name, None):
            first, *others = expanded([pattern])
            if others:
                parser.error(f"{pattern} matches {len(others) + 1:,} files, and one is needed")
            setattr(args, name, first)
    return args


def options_from(args: argparse.Namespace) -> dict[str, Any]:
    """Return the conversion options that were given, as library keywords."""
    from oldbones.converters.options import Options

    options = {name: value for name, value in vars(args).items() if name in Options.__struct_fields__}
    return options | {name: expanded(options[name]) for name in ("anim", "textures") if name in options}


def expanded(paths: list[str]) -> list[str]:
    """Expand the wildcards that Windows shells leave alone. A pattern without a match stays, to be reported."""
    return [match for path in paths for match in ([path] if os.path.lexists(path) else _matches(path) or [path])]


def _matches(pattern: str) -> list[str]:
    import glob

    folder, name = os.path.split(pattern.replace("[", "[[]"))
    if "*" in name or "?" in name:  # in any letter case, as on Windows
        name = "".join(f"[{c.lower()}{c.upper()}]" if c.isalpha() else c for c in name)
    return sorted(glob.glob(os.path.join(folder, name), recursive=True))  # noqa: PTH118, PTH207 (it may be absolute)
