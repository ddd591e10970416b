"""The files that one conversion reads, and the references between them."""

from pathlib import Path

from oldbones.binary import decoded
from oldbones.converters.niff.importing.checks import document_faults
from oldbones.converters.niff.importing.codes import EXTERNAL_MISSING
from oldbones.converters.niff.importing.file import External, Found, NiffFile
from oldbones.converters.options import Options
from oldbones.diagnostics import Code, InputError, Report, UsageError
from oldbones.diagnostics.codes import BAD_USAGE, UNKNOWN_FORMAT
from oldbones.files import Source, find, open_source
from oldbones.formats.identify import identify
from oldbones.formats.niff.container import read_niff
from oldbones.formats.niff.words import NONE

_RECORDS = {
    "objs": "Obj",
    "mats": "Mat",
    "texs": "Tex",
    "ci_imgs": "CiImg",
    "color_palettes": "ColorPalette",
    "envs": "Env",
    "cams": "Cam",
    "lights": "Light",
}
_MOST_WARNINGS = 20  # more missing things than this are only counted


class Library:
    def __init__(self, options: Options, report: Report, *already_open: NiffFile) -> None:
        self.options, self.report = options, report
        self.unfollowed: dict[tuple[str, str, str], None] = {}
        """The file name, kind and record name of each reference that led nowhere, in order."""
        self._by_path = {file.source.path.resolve(): file for file in already_open if file.source.path}
        self._by_name: dict[tuple[NiffFile, str], NiffFile | None] = {}
        for folder in options.search:
            if not Path(folder).is_dir():
                raise UsageError(BAD_USAGE("--search needs a folder, and this is none", file=str(folder)))

    def open(self, source: Source) -> NiffFile:
        """Read and check a file."""
        if (found := identify(source)) != "niff":
            raise InputError(UNKNOWN_FORMAT(f"a NIFF is needed here, and this is {found.upper()}", file=source.name))
        file = NiffFile(source, read_niff(source), self.options)
        for fault in document_faults(file):
            if fault.severity == "error":
                raise InputError(fault)
            self.report.add(fault)
        if source.path:
            self._by_path.setdefault(source.path.resolve(), file)
        return file

    def follow(
        self, origin: NiffFile, external: External, kind: str, otherwise: str = "it is left out"
    ) -> Found | None:
        """Find a record by its name in another file. If it is missing, warn once of what happens `otherwise`."""
        if NONE in (external.file, external.name):
            return None
        file_text, name = (origin.niff.external_names[index].text.partition(b"\0")[0] for index in external[:2])
        file_name, record_name = decoded(file_text, origin.encoding), decoded(name, origin.encoding)
        file = self._file_called(file_name, origin)
        if file and (ref := file.named(kind, name)):
            return Found(file, ref)
        if (missing := (file_name, _RECORDS[kind], record_name)) in self.unfollowed:
            return None
        self.unfollowed[missing] = None
        cause = "has none of that name" if file else "is neither beside this file nor in a --search folder"
        message = f"the {_RECORDS[kind]} {record_name!r} is missing, as {file_name!r} {cause}, so {otherwise}"
        if len(self.unfollowed) > _MOST_WARNINGS:
            self.say(EXTERNAL_MISSING, "further records of other files are missing", origin, external.path)
        else:
            self.report.add(origin.where.blame(EXTERNAL_MISSING, message, external.path))
        return None

    def say(self, code: Code, message: str, file: NiffFile, path: str = "", count: int = 1) -> None:
        """Report on a sound file. Finding a byte offset would mean reading it again, so there is none."""
        self.report.add(code(message, file=file.source.name, path=path, count=count))

    def _file_at(self, path: Path) -> NiffFile:
        return self._by_path.get(path.resolve()) or self.open(open_source(path, self.report))

    def _file_called(self, name: str, origin: NiffFile) -> NiffFile | None:
        if (origin, name) not in self._by_name:
            folders = [origin.source.path.parent] if origin.source.path else []
            candidates = (find(folder, name) for folder in (*folders, *map(Path, self.options.search)))
            path = next((path for path in candidates if path and path.is_file()), None)
            self._by_name[origin, name] = self._file_at(path) if path else None
        return self._by_name[origin, name]
