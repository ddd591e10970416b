"""The checks that a NIFF must pass before anything is made of it. Fields that have no effect may hold anything."""

from collections.abc import Iterator

from oldbones.converters.niff.importing.check_links import link_faults, tree_faults, triangle_faults
from oldbones.converters.niff.importing.check_numbers import number_faults
from oldbones.converters.niff.importing.file import NiffFile
from oldbones.diagnostics import Diagnostic


def document_faults(file: NiffFile) -> Iterator[Diagnostic]:
    """Yield what is wrong with one file's own fields. Nothing is followed through a link that is itself wrong."""
    for faults in (link_faults, tree_faults, triangle_faults, number_faults):
        yield from faults(file)
