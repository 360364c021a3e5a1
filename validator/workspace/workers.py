"""Spreads work over several cores, when it repays their start."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

# Rough seconds for checking one file against others, and the least for which a worker pays.
_LINKING_COST, _WORTH_A_WORKER = 0.003, 0.2
_BATCH = 100

T = TypeVar("T")
R = TypeVar("R")


_work: Callable[[Any], Any] | None = None


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


def _start_worker(work: Callable[[Any], Any], parent: int) -> None:
    global _work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C for all
    _work = work
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _do_batch(items: Sequence[Any]) -> list[Any]:
    assert _work is not None
    return list(map(_work, items))


def _worker_count(items: int, seconds: float, wanted: int) -> int:
    # A fresh interpreter would import from the working folder, and run a script with no main guard again.
    # So workers are forked, which is safe only while there is one thread.
    if not hasattr(os, "fork") or threading.active_count() > 1:
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(wanted, items) if wanted else min(cores, int(seconds / _WORTH_A_WORKER), 16)


def spread(
    work: Callable[[T], R], items: Sequence[T], *, wanted: int, seconds: float | None = None
) -> Iterator[R]:
    """Does the work on each item, and yields the results in order.

    With `wanted` 0, the `seconds` of work decide how many workers there are.
    """
    if seconds is None:
        seconds = len(items) * _LINKING_COST
    count = _worker_count(len(items), seconds, wanted)
    done = 0
    if count > 1:
        from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
        from multiprocessing import get_context

        size = min(_BATCH, -(-len(items) // count))
        pool = None
        try:
            pool = ProcessPoolExecutor(count, get_context("fork"), _start_worker, (work, os.getpid()))
            for results in pool.map(
                _do_batch, [items[start : start + size] for start in range(0, len(items), size)]
            ):
                yield from results
                done += len(results)
        except (BrokenProcessPool, OSError, NotImplementedError):
            pass  # a sandbox may forbid processes, or kill one; this process does the rest
        finally:
            if pool:
                pool.shutdown(cancel_futures=True)
    yield from map(work, items[done:])
