"""Say what is in files, folders, archives or a game install.

examples:
  oldbones info april.cir
  oldbones info models/*.niff --json
  oldbones info "The Longest Journey"

With --json, one input gives an object, and several give a list of them.
"""

import argparse

from oldbones.cli import arguments


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", metavar="INPUT", nargs="+", help="a file, folder, XARC archive or install")
    arguments.add_loading(parser)


def execute(args: argparse.Namespace) -> int:
    from pathlib import Path

    from oldbones.api.info.describe import info_or_error
    from oldbones.api.info.records import Info
    from oldbones.cli.console import show, show_diagnostics, show_json
    from oldbones.cli.info_tables import show_info

    options, results = arguments.options_from(args), list[Info]()
    for path in arguments.expanded(args.inputs):
        result = info_or_error(Path(path), **options)
        if result.format and not args.json:
            if results:
                show("")
            show_info(result)
        show_diagnostics(d for part in (result, *result.files) for d in part.diagnostics)
        results.append(result)
    if args.json:
        show_json(results[0] if len(results) == 1 else results)
    return 0 if all(result.ok for result in results) else 1
