"""What earlier batches wrote into a folder, and from what.

It answers two questions: is an output still what its inputs would give, and is a file our own untouched output, which
may be replaced without `force`? Every doubt is answered with no. A lost or damaged ledger only costs time, because
conversions are repeatable: an output that comes out the same again is recognised by its bytes.
"""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from oldbones.diagnostics import Report
from oldbones.files import Chunks, write_files

LEDGER_NAME = ".oldbones-ledger"

FileState = tuple[int, int, int] | None
"""Size, and the times of the last change to the content and to the entry. None for a file that is not there."""


class Entry(Struct):
    origin: bytes
    """The file that held the model. An output of the same name from another is not a newer edition of it."""
    recipe: str
    """A digest of the request: version, options, model, and the state of whatever could become a companion."""
    inputs: dict[bytes, FileState]
    """By absolute path, as the file system spells it."""
    outputs: dict[str, str]
    """Digests, by path within the folder."""


class Ledger:
    def __init__(self, folder: Path, *, kept: bool = True) -> None:
        """A ledger that is not `kept` starts empty and is never written."""
        self.folder, self._kept = folder, kept
        self._entries: dict[str, Entry] = {}
        with suppress(OSError, ValueError, msgspec.DecodeError):
            if kept:
                self._entries = msgspec.msgpack.decode((folder / LEDGER_NAME).read_bytes(), type=dict[str, Entry])
        self._changed = False

    def outputs_of(self, key: str) -> list[Path]:
        names = self._entries[key].outputs if key in self._entries else ()
        paths = [self.folder / name for name in names]
        return [path for path in paths if path.is_relative_to(self.folder) and ".." not in self._name(path).split("/")]

    def outputs_ending(self, suffix: str) -> list[Path]:
        """List all that was written for the keys with this ending."""
        return [path for key in self._entries if key.endswith(suffix) for path in self.outputs_of(key)]

    def current(self, key: str, recipe: str) -> Report | None:
        """Return the inputs and outputs of a conversion that need not be done again."""
        entry = self._entries.get(key)
        if entry is None or entry.recipe != recipe:
            return None
        if any(file_state(path) != state for path, state in entry.inputs.items()):
            return None
        if len(outputs := self.untouched_outputs(key, entry.origin)) < len(entry.outputs):
            return None
        return Report(inputs=[Path(os.fsdecode(path)) for path in entry.inputs], outputs=outputs)

    def untouched_outputs(self, key: str, origin: bytes) -> list[Path]:
        """List the files that were made from this origin and are still as they were written."""
        entry = self._entries.get(key)
        if entry is None or entry.origin != origin:
            return []
        return [path for path in self.outputs_of(key) if file_digest(path) == entry.outputs.get(self._name(path), "")]

    def record(self, key: str, origin: bytes, recipe: str, inputs: Iterable[Path], digests: dict[Path, str]) -> None:
        states = {os.fsencode(path.absolute()): file_state(path) for path in inputs}
        entry = Entry(origin, recipe, states, {self._name(path): digest for path, digest in digests.items()})
        self._changed |= entry != self._entries.get(key)
        self._entries[key] = entry

    def save(self) -> None:
        if self._kept and self._changed:
            content = msgspec.msgpack.encode(self._entries)
            write_files({self.folder / LEDGER_NAME: [content]}, Report(), force=True)

    def _name(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()


def digest_of(chunks: Chunks) -> str:
    digest = hashlib.sha256()
    for chunk in chunks:
        digest.update(chunk)
    return digest.hexdigest()


def file_digest(path: Path) -> str | None:
    with suppress(OSError, ValueError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return None


def file_state(path: Path | bytes) -> FileState:
    try:
        status = os.stat(path)  # noqa: PTH116 (it may be bytes)
    except (OSError, ValueError):
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns
