"""Putting a batch's results on disk: never over an input or another result, and only over what may be replaced."""

import os
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from oldbones import __version__
from oldbones.api.batch.codes import OUTPUT_STALE
from oldbones.api.batch.ledger import digest_of, file_digest, file_state
from oldbones.api.batch.plan import DRAFTS_PATTERN, Job, Plan, Result
from oldbones.diagnostics import Error, OutputError, Report
from oldbones.diagnostics.codes import OUTPUT_EXISTS, OUTPUT_IS_INPUT, RENAMED, TEXTURE_MISSING, UNWRITABLE
from oldbones.files import files_in, find, write_files
from oldbones.files.names import folded

_ABANDONED_AFTER_SECONDS = 3600


class Destination:
    def __init__(self, plan: Plan, *, force: bool) -> None:
        self._ledgers, self._force = plan.ledgers, force
        self._inputs: set[tuple[int, int] | None] = set()
        self.protect(plan.report.inputs)
        self._owners = {folded(str(job.folder / job.name)): job.name for job in plan.jobs}
        self._drafts = {job.drafts for job in plan.jobs}
        self._folder_states: dict[Path, str] = {}
        # Taken before any work, so that an input that changes meanwhile counts as changed next time.
        self._recipes = {(job.folder, job.name): self._recipe(job) for job in plan.jobs}

    def close(self) -> None:
        """Remove our drafts, and those of a run that was killed long ago, and save the ledgers."""
        for ours in self._drafts:
            for drafts in ours.parent.glob(DRAFTS_PATTERN):
                with suppress(OSError):
                    if drafts == ours or drafts.stat().st_mtime < time.time() - _ABANDONED_AFTER_SECONDS:
                        shutil.rmtree(drafts)
        for ledger in self._ledgers.values():
            ledger.save()

    def protect(self, inputs: Iterable[Path]) -> None:
        self._inputs |= set(map(_identity, set(inputs))) - {None}

    def current(self, job: Job) -> Report | None:
        """Return a report if the job's outputs are there, untouched, and made from the inputs as they are now."""
        report = self._ledgers[job.folder].current(job.name, self._recipes[job.folder, job.name])
        if report is not None:
            report.file = _input_name(job)
            self.protect(report.inputs)
            self._claim(job, report.outputs)
        return report

    def deliver(self, job: Job, result: Result | Error) -> tuple[Report, bool]:
        """Write a job's files. Return its report, which holds any error, and whether the disk has changed."""
        report = Report(_input_name(job)) if isinstance(result, Error) else result.report
        try:
            if isinstance(result, Error):
                raise result
            return report, self._write(job, result)
        except Error as error:
            report.add(error.diagnostic)
        if stale := self._ledgers[job.folder].untouched_outputs(job.name, job.origin):
            report.add(OUTPUT_STALE("this is from an earlier run, and was not brought up to date", file=str(stale[0])))
        return report, False

    def _write(self, job: Job, result: Result) -> bool:
        ledger, report = self._ledgers[job.folder], result.report
        self.protect(report.inputs)
        paths = self._places(job, result)
        drafts = dict(zip(paths, result.drafts.values(), strict=True))
        ours = set(ledger.untouched_outputs(job.name, job.origin))
        if job.name.lower().endswith(".cir"):
            _point_out_stale_clips(job, [*paths, *ours], report)
        files = {path: draft.path for path, draft in drafts.items() if self._needs_writing(path, draft.digest, ours)}
        write_files(files, Report(), force=True)
        self._claim(job, paths)
        leftovers = [path for path in ours - drafts.keys() if self._is_unclaimed(job, path)]  # such as a clip now gone
        for path in (*leftovers, *(draft.path for draft in drafts.values())):
            with suppress(OSError):
                path.unlink()
        is_complete = all(d.code != TEXTURE_MISSING.name for d in report.diagnostics)  # it may turn up anywhere
        recipe = self._recipes[job.folder, job.name] if is_complete else ""
        ledger.record(job.name, job.origin, recipe, report.inputs, {path: d.digest for path, d in drafts.items()})
        report.outputs = paths
        return bool(files)

    def _places(self, job: Job, result: Result) -> list[Path]:
        """Put the files side by side, or in a folder of their own if a companion has the name of another job's file."""
        main = job.folder / job.name
        folder = main.parent
        while any(self._owners.get(folded(str(folder / name)), job.name) != job.name for name in result.drafts):
            folder /= main.stem
        if folder != main.parent:
            result.report.add(RENAMED(f"its files are in {folder}, apart from others of the same names"))
        return [folder / name for name in result.drafts]

    def _needs_writing(self, path: Path, digest: str, ours: set[Path]) -> bool:
        """Raise `OutputError` if the file that is there must stay."""
        old = find(path.parent, path.name)
        if old is None:
            return True
        if _identity(old) in self._inputs:
            raise OutputError(OUTPUT_IS_INPUT("this is one of the inputs; choose another output", file=str(old)))
        if self._force:
            return True
        if file_digest(old) == digest:
            return False
        if old in ours:
            return True
        message = "it exists already, and is not what an earlier run made of this input; use --force to replace it"
        raise OutputError(OUTPUT_EXISTS(message, file=str(old)))

    def _is_unclaimed(self, job: Job, path: Path) -> bool:
        return self._owners.get(folded(str(path)), job.name) == job.name and _identity(path) not in self._inputs

    def _claim(self, job: Job, paths: list[Path]) -> None:
        self._owners |= {folded(str(path)): job.name for path in paths}

    def _recipe(self, job: Job) -> str:
        """Digest all that decides a job's result. Any file in these folders could become a companion."""
        origin, options = job.model.origin, replace(job.options, force=False)
        models = [path for path in (origin, options.like) if isinstance(path, str | os.PathLike)]
        folders = [*(Path(path).parent for path in models), *map(Path, options.search)]
        states = [self._folder_state(folder) for folder in folders]
        states += [] if isinstance(origin, Path) else [str(file_state(origin.archive))]
        return digest_of([ascii((__version__, Path.cwd(), job.model, options, states)).encode()])

    def _folder_state(self, folder: Path) -> str:
        if folder not in self._folder_states:
            states = [(path.name, file_state(path)) for path in files_in(folder, "") if not path.name.startswith(".")]
            self._folder_states[folder] = digest_of([ascii(states).encode()])
        return self._folder_states[folder]


def require_writable(drafts: Path) -> None:
    """Say once, before any work, that nothing can be written here. A game is often in a protected folder."""
    try:
        probe = next((folder for folder in drafts.parents if folder.exists()), drafts.parent) / drafts.name
        probe.mkdir()
        probe.rmdir()
    except OSError as error:
        message = f"{error.strerror}; choose another folder with -o"
        raise OutputError(UNWRITABLE(message, file=str(drafts.parent))) from error


def _point_out_stale_clips(job: Job, ours: list[Path], report: Report) -> None:
    """The main output comes first. Our own earlier clips are about to be removed, so they do not count."""
    from oldbones.converters.tlj.exporting.ani import point_out_stale_clips

    point_out_stale_clips(ours[0].parent, ours[0].stem, [path.name for path in ours], report)
    if job.options.strict:
        report.require_exact()


def _input_name(job: Job) -> str:
    return str(job.model.origin)


def _identity(path: Path) -> tuple[int, int] | None:
    """Tell files apart whatever their spelling, and through links."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
