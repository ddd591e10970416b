"""Show every field of a CIR, ANI, TM, BIFF, XMG, XRC, XARC or NIFF as JSON, which `build` turns back into the file.

examples:
  oldbones dump april.cir -o april.json
  oldbones dump robot.nif | less
"""

import argparse
import sys

from oldbones.cli import arguments


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="FILE")
    parser.add_argument("-o", "--output", metavar="FILE.json", help="write here (default: print it)")
    arguments.add_force(parser)
    arguments.add_encoding(parser)


def execute(args: argparse.Namespace) -> int:
    from pathlib import Path

    from oldbones.api.documents import dump_pieces
    from oldbones.cli.console import show_report
    from oldbones.diagnostics import Report
    from oldbones.files import write_files

    report = Report()
    pieces = dump_pieces(args.input, getattr(args, "encoding", None), report)
    if args.output is None:
        sys.stdout.buffer.writelines(pieces)  # as UTF-8 whatever the console's encoding, or `> FILE` would not build
    else:
        write_files({Path(args.output): pieces}, report, force=args.force)
        show_report(report, as_json=args.json)
    return 0
