"""Pack a folder into an XARC archive. The files of an unpacked archive keep their order, names and flags.

example:
  oldbones pack global-files -o mods/mine/global/global.xarc
"""

import argparse

from oldbones.cli import arguments


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR")
    parser.add_argument("-o", "--output", metavar="X.xarc", help="default: DIR.xarc, beside the folder")
    arguments.add_force(parser)
    arguments.add_encoding(parser)


def execute(args: argparse.Namespace) -> int:
    from pathlib import Path

    from oldbones.api.archives import pack
    from oldbones.cli.console import show_report

    archive = args.output or f"{Path(args.folder).resolve()}.xarc"
    show_report(pack(args.folder, archive, **arguments.options_from(args)), as_json=args.json)
    return 0
