"""Arguments that several commands share. Their names are those of the library's keywords."""

import argparse
import os
from typing import Any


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

    return sorted(glob.glob(pattern.replace("[", "[[]"), recursive=True))  # noqa: PTH207 (patterns may be absolute)
