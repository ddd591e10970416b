"""What a batch will do: one job for each model or picture, with its place in an output folder."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from msgspec import Struct, field
from msgspec.structs import replace

from oldbones.api.batch.ledger import Ledger, digest_of, file_state
from oldbones.api.conversion import PICTURE_FORMATS, TARGETS, for_loading, format_of, is_collection, output_file, target
from oldbones.api.inputs import Model, find_models, picked
from oldbones.api.models import READING_OPTIONS, WRITING_OPTIONS, encode_scene, point_out_unused
from oldbones.converters.options import Options
from oldbones.diagnostics import InputError, OutputError, Report, UsageError
from oldbones.diagnostics.codes import BAD_USAGE, NOTHING_TO_CONVERT
from oldbones.files import Outputs, StrPath, legal_file_name, open_source, write_files
from oldbones.formats.identify import by_suffix, identify

DRAFTS_PATTERN = ".oldbones-*.drafts"


class Job(Struct, frozen=True):
    model: Model
    folder: Path
    name: str
    """Of the main output within the folder, as `characters/April.glb`."""
    options: Options
    drafts: Path
    """The hidden folder in which its files wait to be put in place."""

    @property
    def origin(self) -> bytes:
        """The file that holds the model."""
        origin = self.model.origin
        return os.fsencode((origin if isinstance(origin, Path) else origin.archive).resolve())

    def likely_seconds(self) -> float:
        """Guess the work roughly. Writing an old format means fitting weights, which costs the most."""
        origin = self.model.origin
        size = (file_state(origin) or (0,))[0] if isinstance(origin, Path) else origin.size
        return (0.005 + size * 3e-8) * (10 if self.name.endswith((".cir", ".niff", ".nif")) else 1)


class Draft(Struct):
    path: Path
    digest: str


class Result(Struct):
    drafts: dict[str, Draft]
    """By the path that each is to have, relative to the main output's folder. The main one is first."""
    report: Report


class Plan(Struct):
    jobs: list[Job] = []
    ledgers: dict[Path, Ledger] = {}
    skipped: list[Path] = []
    report: Report = field(default_factory=Report)
    """Its inputs are every file that was seen."""

    @property
    def writes_among_inputs(self) -> bool:
        """Whether some output goes to a folder where a model's companions lie."""
        homes = {job.model.origin.parent for job in self.jobs if isinstance(job.model.origin, Path)}
        targets = {(job.folder / job.name).parent for job in self.jobs}
        return not {home.resolve() for home in homes}.isdisjoint(folder.resolve() for folder in targets)


def plan_batch(
    paths: list[Path], output: StrPath | None, to: str | None, only: Sequence[str], pictures: bool, options: Options
) -> Plan:
    _require_paths(options)
    file = None if output is None else output_file(output, to)
    if file is not None and file.suffix[1:].lower() not in TARGETS:
        file = None  # a folder with a dot in its name
    extension = target(file.suffix if file else to or _default_target(paths))
    if file is None and output is not None and Path(output).is_file():
        raise UsageError(BAD_USAGE("this is a file, and the output of a batch is a folder", file=str(output)))
    plan = Plan()
    for (folder, has_ledger), group in _destinations(paths, output, extension).items():
        ledger = plan.ledgers.setdefault(folder, Ledger(folder, kept=has_ledger and file is None))
        inside = [] if any(path.resolve() == folder.resolve() for path in group) else [folder]
        earlier = ledger.outputs_ending(f".{extension}")
        found = find_models(
            group, encoding=options.encoding, pictures=pictures or extension == "png", ignore=[*inside, *earlier]
        )
        wanted = [(model, extension) for model in found.models if extension != "png"]
        wanted += [(model, "png") for model in found.pictures]
        drafts = _drafts_folder(folder)
        plan.jobs += [Job(model, folder, f"{model.name}.{suffix}", options, drafts) for model, suffix in wanted]
        plan.skipped += [path for path in found.skipped if path in group or by_suffix(path.name) not in ("ani", "tm")]
        plan.report.include(found.report)
    if only:
        kept = {id(model) for model in picked([job.model for job in plan.jobs], only)}
        plan.jobs = [job for job in plan.jobs if id(job.model) in kept]
    if not plan.jobs and not plan.report.errors:
        what = "XMG or TM picture" if extension == "png" else "CIR, BIFF, NIFF or glTF model"
        raise InputError(NOTHING_TO_CONVERT(f"no {what} was found", file=", ".join(map(str, paths))))
    formats = {by_suffix(job.model.origin.name) for job in plan.jobs}
    if formats and None not in formats:
        point_out_unused(for_loading(options), READING_OPTIONS, formats, plan.report)
    point_out_unused(options, WRITING_OPTIONS, {extension}, plan.report)
    return plan if file is None else _into_one_file(plan, file)


def _require_paths(options: Options) -> None:
    given = [*(options.anim or ()), *(options.textures or ()), options.like or ""]
    if not all(isinstance(companion, str | os.PathLike) for companion in given):
        raise UsageError(BAD_USAGE("in a batch, `anim`, `textures` and `like` must be paths"))


def _default_target(paths: list[Path]) -> str:
    only_pictures = all(os.access(path, os.R_OK) and format_of(path) in PICTURE_FORMATS for path in paths)
    return "png" if only_pictures else "glb"


def _destinations(paths: list[Path], output: StrPath | None, extension: str) -> dict[tuple[Path, bool], list[Path]]:
    """Group the inputs by output folder, and say whether it gets a ledger: the folders of loose inputs do not."""
    if output is not None:
        return {(Path(output), True): paths}
    groups = defaultdict(list)
    for path in paths:
        if is_collection(path):
            named = path if path.name not in ("", "..") else path.resolve()
            stem = legal_file_name(named.name if path.is_dir() else named.stem)
            groups[named.parent / f"{stem}-{extension}", True].append(path)
        else:
            groups[path.parent, False].append(path)
    return groups


def _into_one_file(plan: Plan, file: Path) -> Plan:
    if len(plan.jobs) > 1:
        message = (
            f"there are {len(plan.jobs):,} things to convert: give a folder as the output, or pick one with --only"
        )
        raise UsageError(BAD_USAGE(message, file=str(file)))
    jobs = [replace(job, folder=file.parent, name=file.name, drafts=_drafts_folder(file.parent)) for job in plan.jobs]
    return replace(plan, jobs=jobs, ledgers={file.parent: Ledger(file.parent, kept=False)})


def _drafts_folder(folder: Path) -> Path:
    return folder / DRAFTS_PATTERN.replace("*", os.urandom(6).hex())


def run_job(job: Job) -> Result:
    """Convert one model or picture, and write its files as drafts."""
    outputs, report = _encode_picture(job) if job.model.kind == "picture" else _encode_model(job)
    drafts = {}
    for name, chunks in outputs.items():
        path, pieces = job.drafts / os.urandom(8).hex(), list(chunks)
        try:
            write_files({path: pieces}, Report())
        except OutputError as error:  # the draft's own name would tell nobody anything
            raise OutputError(replace(error.diagnostic, file=str((job.folder / job.name).parent / name))) from error
        drafts[name] = Draft(path, digest_of(pieces))
    return Result(drafts, report)


def _encode_model(job: Job) -> tuple[Outputs, Report]:
    return encode_scene(job.model.load(for_loading(job.options)), PurePosixPath(job.name).name, job.options)


def _encode_picture(job: Job) -> tuple[Outputs, Report]:
    """An XMG is one file, and a TM a folder of them."""
    from oldbones.converters.tlj.pictures import png_files

    name, origin, report = PurePosixPath(job.name), job.model.origin, Report()
    source = open_source(origin, report) if isinstance(origin, Path) else origin.read(report)
    pictures, is_set = png_files(source, job.options, report), identify(source) == "tm"
    return {f"{name.stem}/{image}" if is_set else name.name: [data] for image, data in pictures.items()}, report
