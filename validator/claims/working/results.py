"""All that one working file comes to: the results of its figures, and its broken lines."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from validator.claims.claim import Explanation, Result
from validator.claims.working.conditions import JudgedCondition, judge_conditions
from validator.claims.working.equations import Workings
from validator.claims.working.judging import Judged
from validator.claims.working.lines import Broken
from validator.claims.working.one_reading import with_one_reading
from validator.claims.working.sheet import sheet_of
from validator.kb.snapshot import Snapshot
from validator.model import FAILS, HOLDS, Place, quote


class FileResults(NamedTuple):
    """`results` go by the address of the item that holds their figures. `judged` are those that an equation gave.

    The result of a condition stands in the working file itself.
    """

    results: dict[str, list[Result]]
    judged: Sequence[Judged]
    broken: Sequence[Broken]
    conditions: Sequence[JudgedCondition] = ()


def _with_help(result: Result, advice: str) -> Explanation:
    explanation = result.explain()
    return explanation._replace(help=f"{advice}; {explanation.help}")


def _with_shared_inputs(judged: list[Judged]) -> list[Judged]:
    """Several failures that share an input may all be its fault."""
    failing = [each for each in judged if each.result.verdict == FAILS]
    if len(failing) < 2:
        return judged
    sound = {each.hole.place for each in judged if each.result.verdict == HOLDS}
    counts = Counter(
        used.place
        for each in failing
        for used in each.result.inputs()
        if used.place not in sound and not each.result.is_printed
    )

    def told(each: Judged) -> Judged:
        if each.result.verdict != FAILS:
            return each
        _equation, *inputs = each.result.inputs()
        shared = max(inputs, key=lambda used: counts[used.place], default=None)
        if shared is None or counts[shared.place] < 2:
            return each
        name = quote(shared.note.partition(" ")[0])
        advice = f"{counts[shared.place]:,} failures share the input {name}, which may be their cause"
        return each._replace(result=replace(each.result, explain=partial(_with_help, each.result, advice)))

    return list(map(told, judged))


def _file_results(kb: Snapshot, path: str) -> FileResults:
    if not (sheet := sheet_of(kb, path)):
        return FileResults({}, [], [])
    solved = kb.shared(Workings).solved(sheet).values()
    judged = _with_shared_inputs(with_one_reading(path, [each for name in solved for each in name.judged]))
    results: dict[str, list[Result]] = {}
    failed: set[tuple[str, Place, bool]] = set()
    for result in (*(each.result for each in judged), *(check for name in solved for check in name.checks)):
        if result.verdict == FAILS:
            if (key := (result.claim.name, result.claim.place, result.rests_on_all)) in failed:
                continue
            failed.add(key)
        results.setdefault(result.claim.place.address, []).append(result)
    conditions, unevaluated = judge_conditions(kb, sheet)
    if conditions:
        results[sheet.path] = [each.result for each in conditions]
    broken = [*sheet.broken, *(line for name in solved for line in name.broken), *unevaluated]
    return FileResults(results, judged, broken, conditions)


def working_of(kb: Snapshot, path: str) -> FileResults:
    """Returns what the working beside the file at a path comes to. A hole fails once, however many checks it breaks."""
    return kb.remembered(_file_results, path)
