"""Everything that is wrong with a NIFF that could be read."""

from collections.abc import Iterator

from oldbones.converters.niff.importing.checks import document_faults
from oldbones.converters.niff.importing.file import NiffFile
from oldbones.converters.niff.importing.graph import Graph
from oldbones.converters.niff.importing.library import Library
from oldbones.converters.niff.importing.takes import read_rigs
from oldbones.converters.options import Options
from oldbones.diagnostics import Diagnostic, InputError, Report
from oldbones.files import Source
from oldbones.formats.niff.container import Niff


def faults(document: Niff, source: Source, options: Options | None = None) -> Iterator[Diagnostic]:
    """Yield every error and warning about the file's own fields. The importer raises the first error.

    If there is none, the nodes are followed into other files and through their constraints, up to the first cycle.
    """
    options = options or Options()
    file, sound = NiffFile(source, document, options), True
    for fault in document_faults(file):
        sound &= fault.severity != "error"
        yield fault
    if sound:
        report = Report(source.name)
        try:
            read_rigs(Graph(Library(options, report, file), file), [])
        except InputError as error:
            report.add(error.diagnostic)
        yield from (found for found in report.diagnostics if found.severity in ("error", "warning"))
