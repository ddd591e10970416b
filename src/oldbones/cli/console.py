"""Printing: results to stdout, messages to stderr. Text from a file is escaped on the way."""

import sys
from collections.abc import Iterable

import msgspec

from oldbones.diagnostics import Diagnostic, Error, Report, printable


def show(line: str) -> None:
    print(printable(line))


def show_message(line: str) -> None:
    print(printable(line), file=sys.stderr)


def show_json(result: object) -> None:
    import json  # unlike msgspec it can write pure ASCII, which every console carries

    print(json.dumps(msgspec.to_builtins(result, enc_hook=str), indent=2))


def show_diagnostics(diagnostics: Iterable[Diagnostic]) -> None:
    for diagnostic in diagnostics:
        print(diagnostic, file=sys.stderr)


def show_error(error: Error, *, as_json: bool) -> None:
    show_diagnostics([error.diagnostic])
    if as_json:
        show_json(Report(error.diagnostic.file, diagnostics=[error.diagnostic]))


def show_report(report: Report, *, as_json: bool) -> None:
    """Print an operation's diagnostics, then the files that it wrote."""
    show_diagnostics(report.diagnostics)
    if as_json:
        show_json(report)
    else:
        for path in report.outputs:
            show(str(path))
