"""The exceptions that the library raises."""

from oldbones.diagnostics.record import Diagnostic


class Error(Exception):
    """The base of every oldbones exception. `diagnostic` says what is wrong, and where."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic)
        self.diagnostic = diagnostic


class InputError(Error):
    """An input is missing, damaged, past a limit, or cannot become what was asked for."""


class OutputError(Error):
    """An output could not be written. Nothing was left behind."""


class UsageError(Error):
    """The request itself is wrong, whatever the files hold."""


class LossError(Error):
    """A strict conversion would have dropped, guessed or approximated something."""
