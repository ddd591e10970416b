"""Show a model, a folder, an archive or a game install in the browser.

examples:
  oldbones view april.cir
  oldbones view "The Longest Journey"
  oldbones view hero.niff -o hero.html
"""

import argparse
import sys

from oldbones.cli import arguments


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="INPUT", help="a model, or a folder, archive or game install")
    parser.add_argument("-o", "--output", metavar="PAGE.html", help="write one self-contained page instead")
    arguments.add_force(parser)
    parser.add_argument("--clip", metavar="NAME", help="start with this clip (default: the idle clip, or the first)")
    parser.add_argument("--port", metavar="N", type=int, default=0, help="serve at this port (default: any free one)")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    arguments.add_loading(parser)


def execute(args: argparse.Namespace) -> int:
    from oldbones.cli import console
    from oldbones.diagnostics import Report
    from oldbones.viewer import view

    def announce(url: str, report: Report) -> None:
        console.show_diagnostics(report.diagnostics)
        console.show_message("Serving to this computer only. Ctrl-C stops it.")
        if args.json:
            console.show_json({"url": url, "diagnostics": report.diagnostics})
        else:
            console.show(url)
        sys.stdout.flush()

    options = arguments.options_from(args)
    report = view(args.input, args.output, port=args.port, browser=not args.no_browser, on_ready=announce, **options)
    if args.output is None:
        return 0
    console.show_report(report, as_json=args.json)
    return 1 if report.errors else 0
