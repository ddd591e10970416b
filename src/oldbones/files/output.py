"""Writing a set of files so that all of them appear, whole, or none does."""

import os
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path

from oldbones.diagnostics import OutputError, Report
from oldbones.diagnostics.codes import OUTPUT_EXISTS, OUTPUT_IS_INPUT, UNWRITABLE
from oldbones.files.names import folded
from oldbones.files.source import Listing

Chunks = Iterable[bytes | bytearray | memoryview]
"""One file's content, in pieces that are written without being joined."""

Outputs = dict[str, Chunks]
"""A converter's files by name, the main one first. All belong in one folder."""


def write_files(files: Mapping[Path, Chunks | Path], report: Report, *, force: bool = False) -> None:
    """Write every file, or raise `OutputError` and leave the disk as it was.

    Each goes to a hidden neighbour first and is renamed once all are complete. A file of the same name, in any
    letter case, is replaced only with `force`, and never if `report` lists it as an input. Content given as a path is
    a finished file on the same disk, which is moved.
    """
    path, given = Path(), list(files)
    try:
        # `new/../hero.cir` would look free until `new` is made.
        files = {p.parent.resolve() / p.name if ".." in p.parts else p: chunks for p, chunks in files.items()}
        existing = _files_in_the_way(files, report.inputs, force)
        with ExitStack() as undo:
            drafts, backups = {}, []
            for path, chunks in files.items():
                _make_folder(path.parent, undo)
                drafts[path] = _hidden_neighbour(path, "part")
                undo.callback(_discard, drafts[path])
                _fill(drafts[path], chunks)
            for path, draft in drafts.items():
                if (old := existing.get(path)) is None:
                    undo.callback(_discard, path)
                elif old.name != path.name:
                    undo.callback(old.replace(path).replace, old)
                if old is not None and len(files) > 1:  # a lone replace needs no way back
                    backups.append(_backed_up(path))
                    undo.callback(_restore, backups[-1], path)
                draft.replace(path)
            undo.pop_all()
    except OSError as error:
        raise OutputError(UNWRITABLE(error.strerror or str(error), file=str(path))) from error
    for backup in backups:
        _discard(backup)
    report.outputs += given


def _files_in_the_way(paths: Iterable[Path], inputs: list[Path], force: bool) -> dict[Path, Path]:
    """Map each output to the file that it would replace, having checked that it may."""
    existing, seen, listing = {}, set(), cache(Listing)
    for path in paths:
        if folded(str(path)) in seen:
            raise OutputError(UNWRITABLE("two outputs have this name, but for letter case", file=str(path)))
        seen.add(folded(str(path)))
        if (old := listing(path.parent).find(path.name)) is None:
            continue
        if old.is_dir():
            raise OutputError(UNWRITABLE("a folder has this name", file=str(old)))
        if old.exists() and any(source.exists() and old.samefile(source) for source in inputs):
            raise OutputError(OUTPUT_IS_INPUT("this is one of the inputs; choose another output", file=str(old)))
        existing[path] = old
    if existing and not force:
        first = str(next(iter(existing.values())))
        raise OutputError(
            OUTPUT_EXISTS("it exists already; use --force to replace it", file=first, count=len(existing))
        )
    return existing


def _fill(draft: Path, content: Chunks | Path) -> None:
    if isinstance(content, Path):
        content.replace(draft)
    else:
        with draft.open("xb") as file:
            file.writelines(content)


def _backed_up(path: Path) -> Path:
    """Give a file a second, hidden name. It keeps its own, so that a kill at any moment leaves a whole file there."""
    backup = _hidden_neighbour(path, "old")
    try:
        backup.hardlink_to(path)
    except OSError:  # FAT has no links
        path.replace(backup)
    return backup


def _restore(backup: Path, path: Path) -> None:
    backup.replace(path)
    _discard(backup)  # renaming does nothing while both are names of one file


def _make_folder(folder: Path, undo: ExitStack) -> None:
    for missing in reversed([f for f in (folder, *folder.parents) if not f.exists()]):
        missing.mkdir(exist_ok=True)
        undo.callback(_discard, missing)


def _hidden_neighbour(path: Path, suffix: str) -> Path:
    return path.with_name(f".oldbones-{os.urandom(6).hex()}.{suffix}")


def _discard(path: Path) -> None:
    with suppress(OSError):
        path.rmdir() if path.is_dir() else path.unlink()
