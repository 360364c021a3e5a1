"""Spreads work over several cores, when it repays their start.

Workers are forked here, since a pool takes longer to start than a pull request takes to check. This process does a
share too, and so need not be sent those results.
"""

import math
import os
import pickle
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import IO, Any, NamedTuple, NoReturn, TypeVar

# Rough seconds for checking one file against others, and the least for which a worker pays.
_LINKING_COST, _WORTH_A_WORKER = 0.002, 0.05
_MOST_WORKERS = 16
_RUNS_PER_PROCESS, _MOST_RUNS, _TICKET_BYTES = 64, 1024, 2

T = TypeVar("T")
R = TypeVar("R")
_is_spreading = False


class _Worker(NamedTuple):
    pid: int
    results: IO[bytes]


def do_nothing() -> None:
    """Is the default for `meanwhile`."""


def _worker_count(items: int, seconds: float, wanted: int) -> int:
    # A fresh interpreter would import from the working folder, and run a script with no main guard again.
    # So workers are forked, which is safe only while there is one thread.
    if _is_spreading or not hasattr(os, "fork") or threading.active_count() > 1:
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(wanted or min(cores, int(seconds / _WORTH_A_WORKER), _MOST_WORKERS), items)


def _taken_runs(queue: int) -> Iterator[int]:
    """Yields the number of each run that this process takes from the queue, which all processes share."""
    while ticket := os.read(queue, _TICKET_BYTES):
        yield int.from_bytes(ticket)


def _queue(runs: int) -> int:
    """Returns a pipe that holds the number of each run. They are few enough to be written at once."""
    reading, writing = os.pipe()
    os.write(writing, b"".join(number.to_bytes(_TICKET_BYTES) for number in range(runs)))
    os.close(writing)
    return reading


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


def _be_a_worker(do_run: Callable[[int], list[R]], queue: int, pipe: int, parent: int) -> NoReturn:
    """If anything goes wrong, it ends without a word. Its parent then does its runs, and meets the same error."""
    try:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C for all
        threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
        # Each run is packed at once, so that the parent need not wait for that at the end.
        packed = [pickle.dumps((number, do_run(number))) for number in _taken_runs(queue)]
        with open(pipe, "wb") as stream:
            stream.writelines(packed)
    finally:
        os._exit(0)


def _start(do_run: Callable[[int], list[R]], queue: int) -> _Worker:
    parent, (reading, writing) = os.getpid(), os.pipe()
    try:
        if not (pid := os.fork()):
            os.close(reading)
            _be_a_worker(do_run, queue, writing, parent)
    except OSError:
        os.close(reading)
        raise
    finally:
        os.close(writing)
    return _Worker(pid, open(reading, "rb"))


def _results(worker: _Worker) -> Iterator[tuple[int, list[Any]]]:
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            yield pickle.load(worker.results)


def _stop(worker: _Worker) -> None:
    worker.results.close()
    with suppress(OSError):
        os.kill(worker.pid, signal.SIGKILL)
        os.waitpid(worker.pid, 0)


def _shared_out(
    work: Callable[[T], R],
    items: Sequence[T],
    count: int,
    progress: Callable[[int], None],
    meanwhile: Callable[[], None],
) -> list[R]:
    """Cuts the items into runs. Each process takes the next as it ends one, so that a slow file holds no other up."""
    size = math.ceil(len(items) / min(count * _RUNS_PER_PROCESS, _MOST_RUNS))
    runs = [items[start : start + size] for start in range(0, len(items), size)]

    def do_run(number: int) -> list[R]:
        return list(map(work, runs[number]))

    done: dict[int, list[R]] = {}
    with ExitStack() as cleanup:
        workers = []
        own: Iterable[int] = range(len(runs))
        with suppress(OSError):  # a sandbox may forbid pipes or processes, or kill one
            queue = _queue(len(runs))
            cleanup.callback(os.close, queue)
            own = _taken_runs(queue)
            for _ in range(count - 1):
                workers.append(_start(do_run, queue))
                cleanup.callback(_stop, workers[-1])
        meanwhile()
        for number in own:
            done[number] = do_run(number)
            progress(min((number + 1) * size, len(items)))
        for worker in workers:
            done.update(_results(worker))
    progress(len(items))
    return [result for number in range(len(runs)) for result in done.get(number) or do_run(number)]


def spread(
    work: Callable[[T], R],
    items: Sequence[T],
    *,
    wanted: int,
    seconds: float | None = None,
    progress: Callable[[int], None] = lambda _: None,
    meanwhile: Callable[[], None] = do_nothing,
) -> list[R]:
    """Does the work on each item, and returns the results in order. `progress` is told roughly how many are done.

    With `wanted` 0, the `seconds` of work decide how many processes there are. If there are workers, this process
    calls `meanwhile` before it joins them.
    """
    global _is_spreading
    if seconds is None:
        seconds = len(items) * _LINKING_COST
    count = _worker_count(len(items), seconds, wanted)
    if count > 1:
        _is_spreading = True
        try:
            return _shared_out(work, items, count, progress, meanwhile)
        finally:
            _is_spreading = False
    results = []
    for item in items:
        results.append(work(item))
        progress(len(results))
    return results
