"""Timing commands and calls against N, the wall time of `python -c "import numpy"` taken between the runs."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median

import numpy as np

# A child inherits its parent's peak memory, so commands are started from this small process and not from ours.
_LAUNCHER = """
import os, sys, time
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
sys.exit(status != 0)
"""
_ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "OPENBLAS_NUM_THREADS"}
OLDBONES = str(Path(sys.executable).with_name("oldbones"))


def run(*command: str | Path) -> tuple[float, float]:
    """Return a command's seconds, and the peak MiB of its largest process."""
    done = subprocess.run(
        [sys.executable, "-S", "-c", _LAUNCHER, *command], env=_ENVIRONMENT, capture_output=True, text=True
    )
    if done.returncode:
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    seconds, mebibytes = map(float, done.stdout.split())
    return seconds, mebibytes


def n_seconds() -> float:
    return run(sys.executable, "-c", "import numpy")[0]


def seconds_of(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def in_n(measure: Callable[[], float], output: Path, budget: float) -> float:
    """Return the median of a measurement over that of N. Each starts with an empty `output` folder."""
    times, ns = [], []
    while len(times) < 3 or (len(times) < 41 and sum(times) + sum(ns) < budget):
        ns.append(n_seconds())
        shutil.rmtree(output, ignore_errors=True)
        output.mkdir()
        times.append(measure())
    return median(times) / median(ns)


def files_under(paths: Sequence[Path]) -> list[Path]:
    return [file for path in paths for file in (path.rglob("*") if path.is_dir() else [path]) if file.is_file()]


def floor_seconds(inputs: Sequence[Path], sizes: Sequence[int], output: Path) -> float:
    """Time the least that any program would do: read the inputs, and write files of the outputs' sizes."""

    def move_bytes() -> None:
        for path in inputs:
            np.fromfile(path, np.uint8)
        for number, size in enumerate(sizes):
            np.ones(size, np.uint8).tofile(output / f"floor{number}")

    return min(seconds_of(move_bytes) for _ in range(3))
