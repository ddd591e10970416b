"""Putting many variants of a sample on trial, each within a limit of time and memory."""

import resource
import signal
import tempfile
import time
import traceback
import warnings
from collections import defaultdict
from pathlib import Path

from support.sweeps.trial import Trial

SECONDS = 10
MEMORY_BYTES = 2 << 30


class TooSlow(BaseException):
    pass


class TimedTrial(Trial):
    def run(self, *arguments):
        signal.setitimer(signal.ITIMER_PROF, SECONDS)  # afresh for each command
        return super().run(*arguments)


def sweep(name, sample, changes):
    """Print the tally and the first case of each kind of fault, and return how many kinds there are."""
    faults, slowest = defaultdict(list), (0.0, "")
    _set_limits()
    with tempfile.TemporaryDirectory() as folder:
        trial = TimedTrial(sample, Path(folder))
        for change, data in changes:
            start = time.process_time()
            if fault := _fault_of(trial, data, change):
                faults[fault[0]].append(f"{change}: {fault[1]}")
            slowest = max(slowest, (time.process_time() - start, change))
        _limit_memory(resource.RLIM_INFINITY)  # node reserves far more than it uses
        for finding in trial.validator_findings():
            faults[finding.split(": ")[1].split()[0]].append(finding)
    tally = f"{trial.tries:,} tries, {trial.refused:,} refused, {len(faults)} kinds of fault"
    print(f"{name}: {tally}; the slowest, through all commands, took {slowest[0]:.1f} s ({slowest[1]})", flush=True)
    for kind, cases in faults.items():
        print(f"  {len(cases)} x {kind}\n    {cases[0]}", flush=True)
    return len(faults)


def _fault_of(trial, data, change):
    """Return where an attempt fails and how, or None."""
    signal.setitimer(signal.ITIMER_PROF, SECONDS)
    try:
        trial.attempt(data, change)
    except (Exception, TooSlow) as error:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if "site-packages" not in f.filename]
        places = " < ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames[:-6:-1])
        return f"{type(error).__name__} in {places}", f"{error!s:.300}"
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return None


def _set_limits():
    def give_up(*_):
        raise TooSlow

    signal.signal(signal.SIGPROF, give_up)
    warnings.simplefilter("error", RuntimeWarning)
    _limit_memory(MEMORY_BYTES)


def _limit_memory(size):
    resource.setrlimit(resource.RLIMIT_AS, (size, resource.getrlimit(resource.RLIMIT_AS)[1]))
