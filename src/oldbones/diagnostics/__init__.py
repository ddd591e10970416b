"""Errors, warnings and losses as data, and the limits past which input is refused."""

from oldbones.diagnostics.errors import Error, InputError, LossError, OutputError, UsageError
from oldbones.diagnostics.record import Code, Diagnostic, Severity, printable
from oldbones.diagnostics.report import Report

__all__ = [
    "Code",
    "Diagnostic",
    "Error",
    "InputError",
    "LossError",
    "OutputError",
    "Report",
    "Severity",
    "UsageError",
    "printable",
]
