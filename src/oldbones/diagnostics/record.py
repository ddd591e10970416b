"""The one record for everything that oldbones has to say about a file."""

from typing import Literal

from msgspec import Struct

Severity = Literal["error", "warning", "loss", "note"]
"""error: cannot be used. warning: odd, or guessed. loss: dropped or approximated. note: for information."""


class Diagnostic(Struct, frozen=True):
    code: str
    severity: Severity
    message: str
    file: str = ""
    path: str = ""
    """The field, as a JSON pointer into the file's dump: `/groups/0/faces/2/vertices/17`."""
    offset: int | None = None
    """Where that field starts, in bytes."""
    count: int = 1
    """How many things it holds for. `path` and `offset` name the first."""

    def __str__(self) -> str:
        file = f"{self.file}: " if self.file else ""
        path = f" at {self.path}" if self.path else ""
        offset = f" (byte {self.offset:#x})" if self.offset is not None else ""
        count = f" (x{self.count:,})" if self.count > 1 else ""
        return printable(f"{file}{self.severity} {self.code}{path}{offset}: {self.message}{count}")


class Code(Struct, frozen=True):
    """A stable kind of diagnostic. Those of each package stand in its `codes` module, which the docs list."""

    name: str
    severity: Severity
    meaning: str

    def __call__(
        self, message: str, *, file: str = "", path: str = "", offset: int | None = None, count: int = 1
    ) -> Diagnostic:
        return Diagnostic(self.name, self.severity, message, file, path, offset, int(count))


def printable(text: str) -> str:
    """Escape whatever a terminal would obey instead of showing."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
