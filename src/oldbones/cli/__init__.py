"""The command line: it parses arguments, calls the library and prints."""

from oldbones.cli.main import main, run

__all__ = ["main", "run"]
