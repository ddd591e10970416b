"""The standalone program's entry. Dropping a file or a game's folder on it converts that, and keeps the window open."""

import multiprocessing
import sys

from oldbones.cli.main import COMMANDS, run_in_own_process


def was_dropped_on_or_clicked(arguments: list[str]) -> bool:
    """A file manager gives paths or nothing, and never a command or an option."""
    return not any(argument in COMMANDS or argument.startswith("-") for argument in arguments)


if __name__ == "__main__":
    multiprocessing.freeze_support()
    try:
        sys.exit(run_in_own_process())
    finally:
        if was_dropped_on_or_clicked(sys.argv[1:]) and sys.stdin is not None and sys.stdin.isatty():
            print("\nPress Enter to close this window.", file=sys.stderr)
            sys.stdin.readline()
