"""Showing a batch: each report as it comes, a progress bar on a terminal, and the summary at the end."""

import sys
from typing import TYPE_CHECKING

from oldbones.api.batch.run import Summary
from oldbones.cli.console import show, show_diagnostics, show_json, show_message
from oldbones.diagnostics import Report

if TYPE_CHECKING:
    from rich.progress import Progress


class BatchDisplay:
    def __init__(self, *, as_json: bool) -> None:
        self._as_json = as_json
        self._summary: Summary | None = None
        self._bar: Progress | None = None

    def __enter__(self) -> "BatchDisplay":
        return self

    def update(self, summary: Summary, report: Report) -> None:
        if self._summary is None and sys.stderr.isatty():
            self._bar = _start_bar(summary.total)
        self._summary = summary
        show_diagnostics(report.diagnostics)
        if not self._as_json and not self._shares_screen():
            for path in report.outputs:
                show(str(path))
        if self._bar is not None:
            self._bar.update(self._bar.task_ids[0], completed=summary.done)

    def _shares_screen(self) -> bool:
        """Thousands of file names would push the warnings out of sight, so beside a bar only their folder is given."""
        return self._bar is not None and sys.stdout.isatty()

    def __exit__(self, stopped_by: type[BaseException] | None, *_: object) -> None:
        if self._bar is not None:
            self._bar.stop()
        if self._summary is None:
            return
        if self._shares_screen() and not self._as_json:
            folders = [{*path.absolute().parents} for report in self._summary.reports for path in report.outputs]
            for folder in sorted(set.intersection(*folders) if folders else ())[-1:]:
                show(str(folder))
        show_message(str(self._summary))
        if stopped_by is KeyboardInterrupt:
            show_message(f"{self._summary.total - self._summary.done:,} are left: run the same command to finish them")
        if self._as_json and stopped_by in (None, KeyboardInterrupt):
            show_json(self._summary)


def _start_bar(total: int) -> "Progress":
    """Lines printed to the terminal meanwhile appear above the bar."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    console = Console(stderr=True, soft_wrap=True, markup=False, emoji=False, highlight=False)
    columns = BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    bar = Progress(*columns, console=console, transient=True, redirect_stdout=False)
    bar.add_task("", total=total)
    bar.start()
    return bar
