"""Make a file from the JSON that `dump` wrote. Unedited, it gives the same bytes; after an edit, sizes follow.

examples:
  oldbones build april.json -o edited/april.cir
  oldbones build robot.json
"""

import argparse

from oldbones.cli import arguments


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="FILE.json")
    parser.add_argument("-o", "--output", metavar="FILE", help="default: beside the JSON, with its format's extension")
    arguments.add_force(parser)


def execute(args: argparse.Namespace) -> int:
    from pathlib import Path

    from oldbones.api.documents import built_file
    from oldbones.cli.console import show_report
    from oldbones.diagnostics import Report
    from oldbones.files import write_files
    from oldbones.formats.identify import by_suffix

    report, dump = Report(), Path(args.input)
    data, format = built_file(dump, report)
    beside = dump.with_suffix("" if by_suffix(dump.stem) == format else f".{format}")
    write_files({Path(args.output or beside): [data]}, report, force=args.force)
    show_report(report, as_json=args.json)
    return 0
