"""Running one function over many tasks in several processes.

The standard pools cannot be stopped in the middle of a task, or cannot tell which task killed a worker. This one has
no threads and no shared state, so stopping it is only a matter of ending its processes. They are spawned, as on
Windows and macOS, so a script that uses several needs the usual `if __name__ == "__main__":` guard.
"""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from typing import Any, Generic, TypeVar

from oldbones.api.batch_codes import INTERNAL_FAULT
from oldbones.diagnostics import Error

Task = TypeVar("Task")
Result = TypeVar("Result")
Pipe = Any  # its class differs between Windows and the rest

_RESULTS_AHEAD = 8  # for each process: bounds the memory held while an earlier task is slow


def core_count() -> int:
    """Return the number of cores that this process may use."""
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    return min(cores, 60)  # Windows waits on at most 63 handles


def run_in_order(
    function: Callable[[Task], Result], tasks: Sequence[Task], processes: int
) -> Generator[Result | Error, None, None]:
    """Yield `function(task)` for each task, or an `Error` where it failed. Closing the generator ends all work.

    With one process the work is done in this one. Otherwise the function, tasks and results must be picklable.
    """
    if min(processes, len(tasks)) <= 1:
        yield from (_attempt(function, task) for task in tasks)
        return
    pool = _Pool(function, tasks, min(processes, len(tasks)))
    try:
        yield from map(pool.result, range(len(tasks)))
    finally:
        pool.close()


class _Pool(Generic[Task, Result]):
    def __init__(self, function: Callable[[Task], Result], tasks: Sequence[Task], size: int) -> None:
        self.function, self.tasks, self.size = function, tasks, size
        self.processes: dict[Pipe, BaseProcess] = {}
        self.busy: dict[Pipe, int] = {}
        self.finished: dict[int, Result | Error] = {}
        self.handed_out = 0

    def result(self, index: int) -> Result | Error:
        """Wait for one task, and leave every worker with something to do."""
        limit = min(len(self.tasks), index + _RESULTS_AHEAD * self.size)
        self._hand_out(limit)
        while index not in self.finished:
            for pipe in wait(self.busy):
                self._collect(pipe)
            self._hand_out(limit)
        return self.finished.pop(index)

    def close(self) -> None:
        for pipe in list(self.processes):
            self._end(pipe)

    def _hand_out(self, limit: int) -> None:
        while len(self.processes) < self.size and self.handed_out < limit:
            self._start()
        for pipe in self.processes:
            if pipe not in self.busy and self.handed_out < limit:
                with suppress(OSError):  # a dead worker shows when its answer is read
                    pipe.send((self.function, self.tasks[self.handed_out]))
                self.busy[pipe] = self.handed_out
                self.handed_out += 1

    def _collect(self, pipe: Pipe) -> None:
        index = self.busy.pop(pipe)
        try:
            self.finished[index] = pipe.recv()
        except (EOFError, OSError):
            self._end(pipe)
            self.finished[index] = Error(INTERNAL_FAULT("its process died; if memory ran out, try --jobs 1"))

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(theirs,), daemon=True)
        with _interrupts_ignored(), theirs:
            process.start()
            self.processes[ours] = process

    def _end(self, pipe: Pipe) -> None:
        process = self.processes.pop(pipe)
        process.terminate()
        process.join()
        pipe.close()


@contextmanager
def _interrupts_ignored() -> Iterator[None]:
    """A new process inherits this, so that Ctrl-C cannot make it print a traceback while it starts."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _serve(pipe: Pipe) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides when to stop
    with suppress(EOFError, OSError):
        while True:
            pipe.send(_attempt(*pipe.recv()))


def _attempt(function: Callable[[Task], Result], task: Task) -> Result | Error:
    try:
        return function(task)
    except Error as error:
        return error
    except Exception as fault:  # one file must not end a batch
        return Error(INTERNAL_FAULT(f"{type(fault).__name__}: {fault}"))
