"""Say what is wrong with files, folders, archives or a game install.

examples:
  oldbones check april.cir
  oldbones check models/*.niff --strict
  oldbones check "The Longest Journey" --json

An error means that a file is damaged. What oldbones can read, but the game or Nintendo's tools would refuse, is
a warning. The exit status is 1 if there is an error, or with --strict a warning.
"""

import argparse

from oldbones.cli import arguments


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", metavar="INPUT", nargs="+", help="a file, folder, XARC archive or install")
    parser.add_argument("--strict", action="store_true", help="fail on warnings too")
    arguments.add_loading(parser)


def execute(args: argparse.Namespace) -> int:
    from oldbones.api.check import check
    from oldbones.cli.console import show, show_json
    from oldbones.diagnostics import Report

    options, paths = arguments.options_from(args), arguments.expanded(args.inputs)
    total, files = Report(paths[0] if len(paths) == 1 else ""), 0.0
    for path in paths:
        report = check(path, **options)
        total.include(report)
        files += report.figures["files"]
        for diagnostic in () if args.json else report.diagnostics:
            show(str(diagnostic))
    total.figures = {"files": int(files), "errors": len(total.errors), "warnings": len(total.warnings)}
    if args.json:
        show_json(total)
    else:
        show(", ".join(f"{count:,} {name[:-1] if count == 1 else name}" for name, count in total.figures.items()))
    return 1 if total.errors or (args.strict and total.warnings) else 0
