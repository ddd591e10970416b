"""What an operation read, wrote, measured and has to say."""

from pathlib import Path

from msgspec import Struct, structs

from oldbones.diagnostics.codes import STRICT
from oldbones.diagnostics.errors import LossError
from oldbones.diagnostics.record import Diagnostic


class Report(Struct):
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
        for index, old in enumerate(self.diagnostics):
            if (old.code, old.message, old.file) == (new.code, new.message, new.file):
                self.diagnostics[index] = structs.replace(old, count=old.count + new.count)
                return
        self.diagnostics.append(new)

    def include(self, other: "Report") -> None:
        """Take over all that another report holds."""
        self.inputs += other.inputs
        self.outputs += other.outputs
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
