"""Spreads work over several cores, when it repays their start."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from validator.engine.analyse import Analyser, Numbers
from validator.engine.link import crash_message
from validator.items import File
from validator.kb.inheritance import Ancestry, Lineage
from validator.kb.reading import own_fields
from validator.model import KbcheckError
from validator.syntax.errors import MAX_FILE_BYTES, ReadError
from validator.syntax.formats import format_of
from validator.workspace.tree import Tree, digest_of

# Rough seconds for one file's prose, for checking it against other files, and the least for which a worker pays.
_PROSE_COST, _LINKING_COST, _WORTH_A_WORKER = 0.0008, 0.003, 0.2
_BATCH = 100

T = TypeVar("T")
R = TypeVar("R")


class Job(NamedTuple):
    """`lineages` are those of the file's heirs, once they are known."""

    path: str
    type: str
    wants_facts: bool
    wants_numbers: bool
    lineages: Mapping[str, Lineage] = {}


class Analysed(NamedTuple):
    """What the job asked for. `digest` is None if that must not be cached."""

    facts: File | None
    numbers: list[Numbers] | None
    digest: str | None
    crash: str = ""


def analyse_file(tree: Tree, analyser: Analyser, job: Job, load: Callable[[str], dict[str, Any]]) -> Analysed:
    try:
        content = tree.read(job.path)
    except ReadError as error:
        return Analysed(analyser.analyse(job.path, job.type, error), None, None)
    digest = tree.known_digest(job.path) or (digest_of(content) if len(content) <= MAX_FILE_BYTES else None)
    try:
        file = analyser.open(job.path, job.type, content, Ancestry(job.lineages, load))
        facts = analyser.facts(file, digest or "") if job.wants_facts else None
        return Analysed(
            facts, list(map(analyser.numbers, file.sources)) if job.wants_numbers else None, digest
        )
    except KbcheckError:
        raise
    except Exception as error:
        blank = analyser.analyse(job.path, job.type, ReadError(""))
        blank = blank._replace(items=[item._replace(faults=()) for item in blank.items])
        return Analysed(blank, None, None, crash_message(job.path, error))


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
    """Results come in the order of `items`. With `wanted` 0, the `seconds` of work decide how many workers."""
    done = 0
    if (
        count := _worker_count(len(items), len(items) * _LINKING_COST if seconds is None else seconds, wanted)
    ) > 1:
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


def analyse_files(tree: Tree, analyser: Analyser, jobs: list[Job], workers: int) -> Iterator[Analysed]:
    seconds = sum(_PROSE_COST * job.wants_numbers + format_of(job.path).seconds_a_file for job in jobs)
    load = own_fields(tree.read)
    return spread(lambda job: analyse_file(tree, analyser, job, load), jobs, wanted=workers, seconds=seconds)
