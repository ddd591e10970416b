"""Running one function over many tasks in several processes.

The standard pools cannot be stopped in the middle of a task, or cannot tell which task killed a worker. This one has
no threads and no shared state, so stopping it is only a matter of ending its processes. They are spawned, as on
Windows and macOS, so a script that uses several needs the usual `if __name__ == "__main__":` guard.
"""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from importlib import import_module
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar

from oldbones.api.batch.codes import INTERNAL_FAULT
from oldbones.diagnostics import Error

Task = TypeVar("Task")
Result = TypeVar("Result")
Pipe = Any  # its class differs between Windows and the rest

_RESULTS_AHEAD = 16  # for each process: bounds the memory held while an earlier task is slow


def core_count() -> int:
    """Return the number of cores that this process may use."""
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    return min(cores, 60)  # Windows waits on at most 63 handles


def run_in_order(
    function: Callable[[Task], Result], tasks: Sequence[Task], processes: int
) -> Generator[Result | Error, None, None]:
    """Do `Workers.run` with workers of its own. Closing the generator ends all work."""
    with closing(Workers()) as workers:
        yield from workers.run(function, tasks, processes)


class Workers:
    def __init__(self, preload: Sequence[str] = ()) -> None:
        """Each process imports the modules in `preload` as soon as it has started."""
        self._preload = preload
        self._processes: dict[Pipe, BaseProcess] = {}

    def start(self, count: int) -> None:
        """Have this many processes running. Called early, it lets them get ready while the tasks are still sought."""
        context = multiprocessing.get_context("spawn")
        while len(self._processes) < count:
            ours, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(theirs, self._preload, gc.get_threshold()), daemon=True)
            with _interrupts_ignored(), theirs:
                process.start()
                self._processes[ours] = process

    def run(
        self, function: Callable[[Task], Result], tasks: Sequence[Task], processes: int
    ) -> Iterator[Result | Error]:
        """Yield `function(task)` for each task, or an `Error` where it failed.

        With one process the work is done in this one. Otherwise the function, tasks and results must be picklable.
        """
        if (count := min(processes, len(tasks))) <= 1:
            yield from (_attempt(function, task) for task in tasks)
            return
        waiting, busy, finished = deque(range(len(tasks))), dict[Pipe, int](), dict[int, Result | Error]()
        for index in range(len(tasks)):
            while index not in finished:
                for pipe in wait(busy) if busy else ():
                    finished[busy.pop(pipe)] = self._receive(pipe)
                self.start(min(count, len(busy) + len(waiting)))
                for pipe in self._processes:
                    if pipe not in busy and waiting and waiting[0] < index + _RESULTS_AHEAD * count:
                        busy[pipe] = waiting.popleft()
                        with suppress(OSError):  # a dead worker shows when its answer is read
                            pipe.send((function, tasks[busy[pipe]]))
            yield finished.pop(index)

    def close(self) -> None:
        for pipe in list(self._processes):
            self._end(pipe)

    def _receive(self, pipe: Pipe) -> Any:
        try:
            return pipe.recv()
        except (EOFError, OSError):
            self._end(pipe)
            return Error(INTERNAL_FAULT("its process died; if memory ran out, try --jobs 1"))

    def _end(self, pipe: Pipe) -> None:
        process = self._processes.pop(pipe)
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


def _serve(pipe: Pipe, preload: Sequence[str], gc_threshold: tuple[int, int, int]) -> None:
    gc.set_threshold(*gc_threshold)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides when to stop
    for module in preload:
        import_module(module)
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
