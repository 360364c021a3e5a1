"""Spreads work over several cores, when it repays their start.

Workers are forked here, since a pool takes longer to start than a pull request takes to check. This process does a
share too, and so need not be sent those results.
"""

import os
import pickle
import signal
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import IO, NamedTuple, NoReturn, TypeVar

# Rough seconds for checking one file against others, and the least for which a worker pays.
_LINKING_COST, _WORTH_A_WORKER = 0.002, 0.05
_MOST_WORKERS = 16
_RUNS_PER_SHARE = 32

T = TypeVar("T")
R = TypeVar("R")
_is_spreading = False


class _Worker(NamedTuple):
    pid: int
    results: IO[bytes]


def _worker_count(items: int, seconds: float, wanted: int) -> int:
    # A fresh interpreter would import from the working folder, and run a script with no main guard again.
    # So workers are forked, which is safe only while there is one thread.
    if _is_spreading or not hasattr(os, "fork") or threading.active_count() > 1:
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(wanted or min(cores, int(seconds / _WORTH_A_WORKER), _MOST_WORKERS), items)


def _owners(items: int, count: int) -> list[int]:
    """Returns the number of the process that does each item.

    Items are dealt in runs. Dealt singly, records would all go to one process and their working files to another.
    """
    run = max(items // (count * _RUNS_PER_SHARE), 1)
    return [index // run % count for index in range(items)]


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


def _be_a_worker(work: Callable[[T], R], share: Sequence[T], pipe: int, parent: int) -> NoReturn:
    """If anything goes wrong, it ends without a word. Its parent then does the share, and meets the same error."""
    try:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C for all
        threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
        results = list(map(work, share))
        with open(pipe, "wb") as stream:
            stream.write(pickle.dumps(results))
    finally:
        os._exit(0)


def _start(work: Callable[[T], R], share: Sequence[T]) -> _Worker:
    parent, (reading, writing) = os.getpid(), os.pipe()
    try:
        if not (pid := os.fork()):
            os.close(reading)
            _be_a_worker(work, share, writing, parent)
    except OSError:
        os.close(reading)
        raise
    finally:
        os.close(writing)
    return _Worker(pid, open(reading, "rb"))


def _results(worker: _Worker | None, work: Callable[[T], R], share: Sequence[T]) -> list[R]:
    if worker:
        with suppress(EOFError, pickle.UnpicklingError):
            results: list[R] = pickle.loads(worker.results.read())
            return results
    return list(map(work, share))  # a sandbox may forbid processes, or kill one


def _stop(worker: _Worker) -> None:
    worker.results.close()
    with suppress(OSError):
        os.kill(worker.pid, signal.SIGKILL)
        os.waitpid(worker.pid, 0)


def spread(
    work: Callable[[T], R],
    items: Sequence[T],
    *,
    wanted: int,
    seconds: float | None = None,
    progress: Callable[[int], None] = lambda _: None,
) -> list[R]:
    """Does the work on each item, and returns the results in order. `progress` is told roughly how many are done.

    With `wanted` 0, the `seconds` of work decide how many processes there are.
    """
    global _is_spreading
    count = max(
        _worker_count(len(items), len(items) * _LINKING_COST if seconds is None else seconds, wanted), 1
    )
    owners = _owners(len(items), count)
    shares: list[list[T]] = [[] for _ in range(count)]
    for owner, item in zip(owners, items, strict=True):
        shares[owner].append(item)
    workers: dict[int, _Worker] = {}
    was_spreading, _is_spreading = _is_spreading, _is_spreading or count > 1
    try:
        with suppress(OSError):
            for number in range(1, count):
                workers[number] = _start(work, shares[number])
        own = []
        for item in shares[0]:
            own.append(work(item))
            progress(min(len(own) * count, len(items)))
        done = [own, *(_results(workers.get(number), work, shares[number]) for number in range(1, count))]
    finally:
        _is_spreading = was_spreading
        for worker in workers.values():
            _stop(worker)
    remaining = [iter(results) for results in done]
    return [next(remaining[owner]) for owner in owners]
