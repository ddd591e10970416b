"""Convert files, folders, archives or a game install to another format.

examples:
  oldbones convert april.cir
  oldbones convert hero.glb -o hero.niff --skin cluster
  oldbones convert edited.glb --like april.cir -o new/april.cir
"""

import argparse

from oldbones.cli import arguments


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="INPUT")
    parser.add_argument("-o", "--output", help="a file, whose extension sets the format (default: a .glb beside INPUT)")
    arguments.add_force(parser)
    arguments.add_strict(parser)
    arguments.add_loading(parser)
    group = parser.add_argument_group("writing a model", argument_default=argparse.SUPPRESS)
    group.add_argument("--scale", metavar="X", type=float, help="multiply every length by X")
    group.add_argument("--max-error", metavar="E", type=float, help="skin error allowed in glTF (default 1e-3)")
    group.add_argument("--clip", metavar="NAME", help="write only this clip; for NIFF, `all` writes a file for each")
    group.add_argument("--time", metavar="SECONDS", type=float, help="the moment of an OBJ's pose")
    group.add_argument("--skin", choices=["envelope", "cluster"], help="NIFF: every weight, or one joint a vertex")
    group.add_argument("--niff-version", choices=["1.0", "2.0"], help="1.0 holds rigid models only (default 2.0)")
    group = parser.add_argument_group("onto an existing skeleton")
    group.add_argument("--like", metavar="ORIGINAL", help="fit this CIR's or NIFF's skeleton, so its clips still work")
    group.add_argument("--write-clips", action="store_true", help="also write the model's own clips")
    arguments.add_retargeting(group)


def execute(args: argparse.Namespace) -> int:
    from oldbones.api.models import convert
    from oldbones.cli.console import show_report

    show_report(convert(args.input, args.output, **arguments.options_from(args)), as_json=args.json)
    return 0
