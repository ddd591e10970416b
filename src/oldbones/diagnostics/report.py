"""What an operation read, wrote, measured and has to say."""

from functools import cached_property
from pathlib import Path

from msgspec import Struct, structs

from oldbones.diagnostics.codes import STRICT
from oldbones.diagnostics.errors import LossError
from oldbones.diagnostics.record import Diagnostic


class Report(Struct, dict=True):
    file: str = ""
    """The file that diagnostics are about unless they name another."""
    inputs: list[Path] = []
    """Every file read, companions included. None of them is ever overwritten."""
    outputs: list[Path] = []
    diagnostics: list[Diagnostic] = []
    figures: dict[str, float] = {}
    """Counts and measurements: `triangles`, `max_error` and `mean_error` (shares of the diagonal), and so on."""

    def add(self, diagnostic: Diagnostic) -> None:
        """Record a diagnostic, or count it again if the same has been said of the same file."""
        new = structs.replace(diagnostic, file=diagnostic.file or self.file)
        index = self._places.setdefault(_subject(new), len(self.diagnostics))
        old = self.diagnostics[index] if index < len(self.diagnostics) else None
        if old is not None and _subject(old) == _subject(new):
            self.diagnostics[index] = structs.replace(old, count=old.count + new.count)
        else:  # the list is public, so a place may be out of date
            self._places[_subject(new)] = len(self.diagnostics)
            self.diagnostics.append(new)

    @cached_property
    def _places(self) -> dict[tuple[str, str, str], int]:
        """Where each subject stands in `diagnostics`. A file can give rise to tens of thousands."""
        return {_subject(diagnostic): index for index, diagnostic in enumerate(self.diagnostics)}

    def include(self, other: "Report") -> None:
        """Take over all that another report holds."""
        self.inputs += other.inputs
        self.outputs += other.outputs
        self._places.update({_subject(d): n for n, d in enumerate(other.diagnostics, len(self.diagnostics))})
        self.diagnostics += other.diagnostics
        self.figures |= other.figures

    @property
    def errors(self) -> list[Diagnostic]:
        return [d for d in self.diagnostics if d.severity == "error"]

    @property
    def warnings(self) -> list[Diagnostic]:
        """Whatever was odd, guessed, dropped or approximated."""
        return [d for d in self.diagnostics if d.severity in ("warning", "loss")]

    def require_exact(self) -> None:
        """Raise `LossError` if there is any warning or loss."""
        if self.warnings:
            reasons = "; ".join(f"{d.code}: {d.message}" for d in self.warnings)
            raise LossError(STRICT(f"nothing was written, because of {reasons}", file=self.file))

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


def _subject(diagnostic: Diagnostic) -> tuple[str, str, str]:
    return diagnostic.code, diagnostic.message, diagnostic.file
