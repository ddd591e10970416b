"""Choosing the command, and turning its outcome into an exit status."""

import argparse
import gc
import io
import os
import signal
import sys
from importlib import import_module

from oldbones import __version__

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn, TextIO

COMMANDS = {
    "convert": "files, folders, archives or a game install, to another format",
    "info": "what is in it",
    "check": "what is wrong with it",
    "compare": "how far apart two models are, in every clip",
    "render": "a picture: .png, or animated .gif or .webp",
    "view": "in the browser",
    "dump": "every field of a file, as editable JSON",
    "build": "the file again, from that JSON",
    "unpack": "an XARC archive, into a folder",
    "pack": "a folder, into an XARC archive",
    "mod": "a ScummVM mod that replaces a character",
}
_EXAMPLES = """examples:
  oldbones convert april.cir                       write april.glb beside it
  oldbones convert "The Longest Journey" -o out    every character and prop of the game
  oldbones convert hero.glb -o hero.niff
  oldbones view april.cir

`oldbones COMMAND --help` has more. A file or folder given with no command is converted."""


class _Help(argparse.RawDescriptionHelpFormatter):
    def __init__(self, prog: str) -> None:
        super().__init__(prog, width=110)  # to ask the terminal, argparse imports shutil and three compressors


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> "NoReturn":
        from oldbones.diagnostics import UsageError
        from oldbones.diagnostics.codes import BAD_USAGE

        raise UsageError(BAD_USAGE(f"{message}; see `{self.prog} --help`"))


def main(arguments: list[str] | None = None) -> int:
    """Run one command. Return 0 when done, 1 for bad input or a failed check, and 2 for bad usage."""
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments and arguments[0] not in COMMANDS and os.path.exists(arguments[0]):  # noqa: PTH110 (pathlib is slow to import)
        arguments = ["convert", *arguments]
    try:
        return _execute(arguments)
    except Exception as error:
        from oldbones.cli.console import show_error  # `--help` is quicker without these
        from oldbones.diagnostics import Error, UsageError

        if not isinstance(error, Error):
            raise
        show_error(error, as_json="--json" in arguments)
        return 2 if isinstance(error, UsageError) else 1


def _execute(arguments: list[str]) -> int:
    name = arguments[0] if arguments else ""
    if name not in COMMANDS:
        overview = _overview()
        overview.parse_args(arguments)
        overview.print_help(sys.stderr)
        return 2

    from oldbones.cli.arguments import parse

    command = import_module(f"oldbones.cli.commands.{name}")
    parser = _Parser(f"oldbones {name}", description=command.__doc__, formatter_class=_Help)
    command.configure(parser)
    parser.add_argument("--json", action="store_true", help="give the result as JSON")
    status: int = command.execute(parse(parser, arguments[1:]))
    return status


def _overview() -> argparse.ArgumentParser:
    parser = _Parser(
        "oldbones",
        description="Move animated characters between The Longest Journey's CIR, the Nintendo 64's NIFF and glTF.",
        epilog=_EXAMPLES,
        formatter_class=_Help,
    )
    parser.add_argument("--version", action="version", version=f"oldbones {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser


def run() -> None:
    """Be the `oldbones` program."""
    status = run_in_own_process()
    if "multiprocessing" in sys.modules:  # which has tidying to do
        sys.exit(status)
    os._exit(status)  # every file is closed by now, and taking numpy apart would be a tenth of a short run


def run_in_own_process() -> int:
    """Set up the process, run `main`, and flush what it printed."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its thread pool costs a quarter of numpy's import
    gc.set_threshold(100_000)  # collections during imports find nothing
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that `kill` tidies up as Ctrl-C does
    sys.stdout, sys.stderr = _usable(sys.stdout), _usable(sys.stderr)
    try:
        status = main()
        sys.stdout.flush()
        sys.stderr.flush()
    except KeyboardInterrupt:
        status = _give_up(130, "stopped")
    except BrokenPipeError:  # as after `| head`, which is nothing to complain of
        status = _give_up(1)
    except OSError as error:  # stdout goes to a full disk, say
        status = _give_up(1, str(error))
    return status


def _usable(stream: "TextIO | None") -> "TextIO":
    stream = stream or open(os.devnull, "w", encoding="utf-8")  # noqa: PTH123, SIM115 (the program began without it)
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(errors="backslashreplace")  # a legacy console lacks many letters
    return stream


def _give_up(status: int, reason: str = "") -> int:
    """Say why, if anyone is listening. Python flushes both streams on leaving, so a broken one is led to nowhere."""
    for stream, text in ((sys.stdout, ""), (sys.stderr, reason and f"oldbones: {reason}\n")):
        try:
            print(text, end="", file=stream, flush=True)
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    return status
