"""Analyses files, on several cores when the work repays their start."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from typing import NamedTuple

from validator.engine.analyse import Analyser
from validator.engine.link import crash_message
from validator.kb.facts import FileFacts
from validator.kb.source import blank_facts
from validator.model import KbcheckError
from validator.syntax.document import is_json
from validator.syntax.errors import MAX_FILE_BYTES, ReadError
from validator.workspace.tree import Tree, digest_of

# Rough seconds for one file, and the least work for which a worker pays.
_JSON_COST, _YAML_COST, _PROSE_COST, _WORTH_A_WORKER = 0.00005, 0.0004, 0.0008, 0.2
_BATCH = 100

Job = tuple[str, str]


class Analysed(NamedTuple):
    """`digest` is None if the result must not be cached."""

    facts: FileFacts
    digest: str | None
    crash: str = ""


def analyse_file(tree: Tree, analyser: Analyser, path: str, type_name: str) -> Analysed:
    try:
        content = tree.read(path)
    except ReadError as error:
        return Analysed(analyser.analyse(path, type_name, error), None)
    try:
        facts = analyser.analyse(path, type_name, content)
    except KbcheckError:
        raise
    except Exception as error:
        return Analysed(blank_facts(analyser.config, path, type_name), None, crash_message(path, error))
    return Analysed(
        facts, tree.known_digest(path) or (digest_of(content) if len(content) <= MAX_FILE_BYTES else None)
    )


_context: tuple[Tree, Analyser] | None = None


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


def _start_worker(tree: Tree, analyser: Analyser, parent: int) -> None:
    global _context
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C for all
    _context = tree, analyser
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _analyse_batch(jobs: list[Job]) -> list[Analysed]:
    assert _context is not None
    return [analyse_file(*_context, *job) for job in jobs]


def _worker_count(jobs: list[Job], analyser: Analyser, wanted: int) -> int:
    # A fresh interpreter would import from the working folder, and run a script with no main guard again.
    # So workers are forked, which is safe only while there is one thread.
    if not hasattr(os, "fork") or threading.active_count() > 1:
        return 1
    if wanted:
        return min(wanted, len(jobs))
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    prose = _PROSE_COST if analyser.is_slow else 0
    seconds = sum(prose + (_JSON_COST if is_json(path) else _YAML_COST) for path, _ in jobs)
    return min(cores, int(seconds / _WORTH_A_WORKER), 16)


def analyse_files(tree: Tree, analyser: Analyser, jobs: list[Job], workers: int) -> Iterator[Analysed]:
    """Results come in the order of `jobs`. With `workers` 0, the work decides how many."""
    done = 0
    if (count := _worker_count(jobs, analyser, workers)) > 1:
        from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
        from multiprocessing import get_context

        size = min(_BATCH, -(-len(jobs) // count))
        pool = None
        try:
            pool = ProcessPoolExecutor(
                count, get_context("fork"), _start_worker, (tree, analyser, os.getpid())
            )
            for results in pool.map(
                _analyse_batch, [jobs[start : start + size] for start in range(0, len(jobs), size)]
            ):
                yield from results
                done += len(results)
        except (BrokenProcessPool, OSError, NotImplementedError):
            pass  # a sandbox may forbid processes, or kill one; this process does the rest
        finally:
            if pool:
                pool.shutdown(cancel_futures=True)
    for job in jobs[done:]:
        yield analyse_file(tree, analyser, *job)
