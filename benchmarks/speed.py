"""Time every command and library entry, and print Markdown tables.

Times are in N, the wall time of `python -c "import numpy"`, which is measured between the runs. The floor is reading
the inputs and writing as many bytes with numpy. Needs Linux or macOS, and uses OLDBONES_CORPUS if it is set.
"""

import argparse
import compileall
import os
import tempfile
from pathlib import Path
from statistics import median

import timing
import workloads

import oldbones


def measure(work: workloads.Work, out: Path, budget: float) -> list[str]:
    """Return the cells: whole command, warm call, floor and peak memory."""
    peaks = []

    def command() -> float:
        seconds, peak = timing.run(timing.OLDBONES, *work.command)
        peaks.append(peak)
        return seconds

    whole = timing.in_n(command, out, budget)
    inputs, sizes = timing.files_under(work.inputs), [file.stat().st_size for file in timing.files_under([out])]
    floor = timing.floor_seconds(inputs, sizes, out) / timing.n_seconds()
    warm = f"{timing.in_n(lambda: timing.seconds_of(work.call), out, budget):.3g}" if work.call else ""
    return [f"{whole:.3g}", warm, f"{floor:.3f}", f"{max(peaks):.0f}"]


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="time only the rows whose name contains this")
    parser.add_argument("--headlines", action="store_true", help="stop after the cases that have a target")
    args = parser.parse_args()
    corpus = Path(os.environ["OLDBONES_CORPUS"]) if "OLDBONES_CORPUS" in os.environ else None
    compileall.compile_dir(Path(oldbones.__file__).parent, quiet=2)
    print(f"N = {1000 * median(timing.n_seconds() for _ in range(9)):.0f} ms, seed {args.seed}\n")
    columns = ["Command", "Warm call", "Floor", "MiB"]

    with tempfile.TemporaryDirectory() as scratch:
        folder, out = Path(scratch), Path(scratch, "out")
        row("Work", *columns, "Target")
        row(*["---"] * 6)
        for work in workloads.headlines(folder, out, args.seed, corpus):
            if args.only in work.name:
                row(work.name, *measure(work, out, budget=6), work.target)
        if args.headlines:
            return
        print()
        row("Work", *columns, *(f"10x: {column.lower()}" for column in columns[:3]), "10x: MiB")
        row(*["---"] * 9)
        sizes = (workloads.every_command(folder / str(times), out, args.seed, times) for times in (1, 10))
        for usual, tenfold in zip(*sizes, strict=True):
            if args.only in usual.name:
                row(usual.name, *measure(usual, out, budget=1), *measure(tenfold, out, budget=1))


if __name__ == "__main__":
    main()
