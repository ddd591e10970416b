"""Unpack an XARC archive into a folder. `pack` makes the same bytes of it again.

example:
  oldbones unpack global/global.xarc -o global-files
"""

import argparse

from oldbones.cli import arguments


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("archive", metavar="X.xarc")
    parser.add_argument("-o", "--output", metavar="DIR", help="default: X-files, beside the archive")
    arguments.add_force(parser)
    arguments.add_encoding(parser)


def execute(args: argparse.Namespace) -> int:
    from pathlib import Path

    from oldbones.api.archives import unpack
    from oldbones.cli.console import show_report

    archive = Path(args.archive)
    folder = args.output or archive.parent / f"{archive.stem}-files"
    show_report(unpack(archive, folder, **arguments.options_from(args)), as_json=args.json)
    return 0
