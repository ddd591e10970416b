"""Converting many files, folders, archives or a whole install, in a way that can be stopped and run again.

Workers write only drafts. This process alone puts them in place, in the order of the jobs, so the result does not
depend on how many workers there are, and stopping them cannot leave half a file.
"""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from msgspec import Struct

from oldbones.api.batch.output import Destination, require_writable
from oldbones.api.batch.plan import Job, Plan, Result, plan_batch, run_job
from oldbones.api.workers import Workers, core_count
from oldbones.converters.options import Options
from oldbones.converters.tlj.game.install import is_install
from oldbones.diagnostics import Error, Report, UsageError
from oldbones.diagnostics.codes import BAD_USAGE
from oldbones.files import StrPath

_SECONDS_WORTH_A_POOL = 0.5  # about twice what starting one costs
_LARGE_INSTALL_FOLDERS = 10  # the game has dozens of levels, and a demo one
_MODULES_FOR_A_GAME = (__name__, "oldbones.converters.tlj.game.loading", "oldbones.converters.gltf.exporter")


class Summary(Struct):
    """The tally of a batch. Each model or picture counts as converted, up to date or failed."""

    total: int = 0
    converted: int = 0
    warned: int = 0
    """Those of the converted that have a warning or a loss."""
    up_to_date: int = 0
    failed: int = 0
    skipped: int = 0
    """Files that are neither converted nor a companion of one that is."""
    reports: list[Report] = []
    """One for each model or picture, after one for whatever came up in finding them."""

    @property
    def done(self) -> int:
        return self.converted + self.up_to_date + self.failed

    def __str__(self) -> str:
        parts = [f"{self.converted:,} converted", f"{self.warned:,} warned", f"{self.failed:,} failed"]
        parts += [f"{self.up_to_date:,} up to date"] if self.up_to_date else []
        parts += [f"{self.skipped:,} skipped as unrelated"] if self.skipped else []
        return ", ".join(parts)


Progress = Callable[[Summary, Report], None]


def convert_all(
    inputs: StrPath | Iterable[StrPath],
    output: StrPath | None = None,
    *,
    to: str | None = None,
    only: str | Sequence[str] = (),
    pictures: bool = False,
    jobs: int | None = 1,
    progress: Progress | None = None,
    **options: Any,
) -> Summary:
    """Convert every model under the inputs into the folder `output`, keeping the folder structure.

    With no output, a file's goes beside it, and a folder's or archive's into a new folder beside that. `to` is the
    format (default `glb`); `png` takes the pictures instead of the models, and `pictures` takes both. `only` picks by
    name, with wildcards. Other keywords are those of `convert`.

    A bad file is counted, and the batch goes on. Outputs of an earlier run are kept if they are up to date, and
    replaced if they are not; any other file is replaced only with `force`.

    `jobs` is the number of processes, or None for as many as are useful. More than one needs the script's usual
    `if __name__ == "__main__":` guard. `progress` is called with the tally and each report as it is added.
    """
    chosen = Options.of(**options)
    if jobs is not None and jobs < 1:
        raise UsageError(BAD_USAGE("--jobs must be 1 or more"))
    paths = [Path(inputs)] if isinstance(inputs, str | os.PathLike) else [Path(given) for given in inputs]
    with closing(Workers(preload=_MODULES_FOR_A_GAME)) as workers:
        if (count := jobs or core_count()) > 1 and not only and any(map(_is_large_install, paths)):
            workers.start(count)  # while it is being listed
        plan = plan_batch(paths, output, to, [only] if isinstance(only, str) else only, pictures, chosen)
        batch = _Batch(plan, chosen, progress)
        with closing(batch.destination), closing(workers):  # the workers must end before their drafts are removed
            batch.run(workers, jobs)
    return batch.summary


class _Batch:
    def __init__(self, plan: Plan, options: Options, progress: Progress | None) -> None:
        self.plan, self.options, self.progress = plan, options, progress
        self.destination = Destination(plan, force=options.force)
        self.unused = {path.absolute() for path in plan.skipped}
        missed = len(plan.report.errors) + options.strict * len(plan.report.warnings)  # as a mesh that is not there
        self.summary = Summary(total=len(plan.jobs) + missed, failed=missed)

    def run(self, workers: Workers, processes: int | None) -> None:
        self._add(Report(diagnostics=self.plan.report.diagnostics))
        pending = [job for job in self.plan.jobs if self.options.force or not self._is_up_to_date(job)]
        if pending and len(self.plan.ledgers) == 1:
            require_writable(pending[0].drafts)
        results: Iterable[Result | Error] = workers.run(run_job, pending, processes or _useful(pending))
        if self.options.force and self.plan.writes_among_inputs:
            results = list(results)  # only then is every companion known, and none may be replaced
            self.destination.protect(
                path for each in results if isinstance(each, Result) for path in each.report.inputs
            )
        for job, result in zip(pending, results, strict=True):
            report, changed = self.destination.deliver(job, result)
            self.summary.failed += bool(report.errors)
            self.summary.converted += changed
            self.summary.warned += changed and bool(report.warnings)
            self.summary.up_to_date += not changed and not report.errors
            self._add(report)

    def _is_up_to_date(self, job: Job) -> bool:
        report = self.destination.current(job)
        if report is not None:
            self.summary.up_to_date += 1
            self._add(report)
        return report is not None

    def _add(self, report: Report) -> None:
        self.unused.difference_update(path.absolute() for path in report.inputs)
        self.summary.skipped = len(self.unused)
        self.summary.reports.append(report)
        if self.progress is not None:
            self.progress(self.summary, report)


def _is_large_install(path: Path) -> bool:
    return is_install(path) and sum(entry.is_dir() for entry in path.iterdir()) >= _LARGE_INSTALL_FOLDERS


def _useful(jobs: list[Job]) -> int:
    """Return how many processes are worth starting."""
    seconds = sum(job.likely_seconds() for job in jobs)
    return max(1, min(core_count(), int(2 * seconds / _SECONDS_WORTH_A_POOL)))
