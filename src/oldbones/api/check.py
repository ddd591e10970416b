"""Finding what is wrong with files."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from oldbones.api.conversion import format_of
from oldbones.converters.checks.one_file import check_file
from oldbones.converters.options import Options
from oldbones.converters.tlj.game.codes import REFERENCE_BROKEN
from oldbones.converters.tlj.game.install import is_install, read_catalogue, visible_files
from oldbones.diagnostics import InputError, Report
from oldbones.diagnostics.codes import UNKNOWN_FORMAT
from oldbones.files import Input, open_source


@np.errstate(all="ignore")  # absurd numbers in a file end in a diagnostic, not in numpy's warnings
def check(source: Input, **options: Any) -> Report:
    """Return every fault that can be found in a file, an archive and its members, or all that a folder holds.

    A bad file raises nothing: see the report's `errors` and `warnings`. Keywords are those of `load`.
    """
    chosen, report = Options.of(**options), Report(figures={"files": 0})
    path = Path(source) if isinstance(source, str | os.PathLike) else None
    report.file = str(path or "")
    for given in _files_under(path, chosen, report) if path and os.path.isdir(path) else [source]:  # noqa: PTH112 (never raises)
        try:
            check_file(open_source(given, report), chosen, report)
        except InputError as error:
            report.diagnostics.append(error.diagnostic)
    if not report.figures["files"] and not report.errors:
        report.add(UNKNOWN_FORMAT("this folder holds no file of a format that oldbones knows"))
    report.diagnostics = list(dict.fromkeys(report.diagnostics))  # a bad clip is also met as a companion
    return report


def _files_under(folder: Path, options: Options, report: Report) -> Iterator[Path]:
    """Yield the files of known formats. References between archives can only be followed in a whole install."""
    for path in visible_files(folder, report, lambda _: False):
        try:
            if format_of(path):
                yield path
        except InputError as error:
            report.diagnostics.append(error.diagnostic)
    if not report.errors and is_install(folder):
        catalogue = read_catalogue(folder, options.encoding)
        remarks = [remark for figure in (*catalogue.characters, *catalogue.props) for remark in figure.remarks]
        found = dict.fromkeys([*catalogue.report.diagnostics, *remarks])
        report.diagnostics += [fault for fault in found if fault.code == REFERENCE_BROKEN.name]
