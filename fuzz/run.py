"""Look for input that ends in anything but a message or sound output. Needs Linux, and the Khronos validator.

First each sample is cut at every length, and every field of it is spoiled in turn. Then atheris mutates the samples
of each reader, and whatever reached new code goes through the same trial. Those inputs stay in build/fuzz, where the
next run takes them up.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # each thread reserves memory, which counts towards the limit

from sweep import MEMORY_BYTES, SECONDS, sweep  # noqa: E402

from support.sweeps.samples import SAMPLES  # noqa: E402


def reader_of(name):
    return name.partition("-")[0]


def fuzz(reader, names, seconds):
    """Return the number of faults. One that stops atheris is saved among its inputs, so the trial shows it."""
    inputs = ROOT / "build" / "fuzz" / reader
    inputs.mkdir(parents=True, exist_ok=True)
    for name in names:
        (inputs / name).write_bytes(SAMPLES[name].data)
    limits = [f"-max_total_time={seconds}", f"-timeout={SECONDS}", f"-rss_limit_mb={MEMORY_BYTES >> 20}"]
    command = [sys.executable, ROOT / "fuzz" / "guided.py", names[0], inputs, f"-artifact_prefix={inputs}/", *limits]
    with tempfile.TemporaryDirectory() as scratch:
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "TMPDIR": scratch}
        done = subprocess.run(command, env=environment, stderr=subprocess.PIPE, encoding="utf-8", errors="replace")
    runs = re.search(r"Done (\d+) runs", done.stderr)
    print(f"{reader}: atheris made {int(runs[1]):,} runs" if runs else done.stderr[-3000:], flush=True)
    found = ((path.name, path.read_bytes()) for path in sorted(inputs.iterdir()))
    return bool(done.returncode) + sweep(f"{reader}, found by atheris", SAMPLES[names[0]], found)


def main():
    readers = list(dict.fromkeys(map(reader_of, SAMPLES)))
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=readers, default=readers, help="these readers (default: all)")
    parser.add_argument("--share", type=float, default=1, help="of each sweep to run (default 1: about 40 minutes)")
    parser.add_argument("--seconds", type=int, default=60, help="of atheris for each reader (default 60; 0 for none)")
    args, faults = parser.parse_args(), 0
    for reader in args.only:
        names = [name for name in SAMPLES if reader_of(name) == reader]
        if args.share:
            faults += sum(sweep(name, SAMPLES[name], SAMPLES[name].changes(args.share)) for name in names)
        if args.seconds:
            faults += fuzz(reader, names, args.seconds)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
