"""What the rules about numbers share: the one way from a result to a fault."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from validator.claims.claim import DECLARED, FACT, WORKING, Evidence, Result
from validator.kb.snapshot import Snapshot
from validator.kb.source import Source
from validator.kb.text_limits import MAX_FINDINGS
from validator.model import ERROR, FAILS, Fault, Passage, Place, Span
from validator.rules import file_limit
from validator.rules.base import WAIVE, Tally

if TYPE_CHECKING:
    from validator.kb.subjects import Subject

_CONTEXT = 200


def passage(text: str, span: Span) -> Passage:
    """Returns the text around a span, by which the baseline knows a claim again."""
    start = max(span[0] - _CONTEXT, 0)
    return text[start : span[1] + _CONTEXT], span[0] - start, span[1] - start


def fault_of(result: Result, source: Source) -> Fault:
    """Returns the fault of a result that fails. `source` holds its claim."""
    from validator.claims.respell import rewritten

    claim, explanation = result.claim, result.explain()
    help = explanation.help
    if claim.evidence in (Evidence.FORM, Evidence.COPY):
        help = f"{help}; {WAIVE}"
    fault = Fault(
        claim.rule,
        claim.place,
        source.key,
        claim.text_in(source),
        explanation.calculation,
        explanation.hint,
        help or WAIVE,
        related=result.listed_inputs(),
        reach=claim.row,
        is_declared=claim.rule == WORKING,
        usual_severity=ERROR if claim.rule == FACT and claim.evidence is Evidence.DECLARED else "",
    )
    if claim.rule == DECLARED:
        return fault._replace(about=(claim.place.at or ())[:2])
    if claim.text:
        return fault
    whole = source.text_at(claim.place)
    # A place may be a rival's, so what it prints is never offered.
    if claim.stated and result.numbers and not (claim.stated.is_bound or claim.row or result.printings):
        corrected = rewritten(whole, claim.place, claim.stated, result.numbers)
        fault = fault._replace(candidates=(corrected,) if corrected else ())
    if claim.place.span:
        fault = fault._replace(passage=passage(whole, claim.place.span), figure=claim.figure_place.span)
    return fault


def tally_results(results: Iterable[Result], source: Source, tally: Tally) -> None:
    """Counts the results of one item, and adds a fault for each that fails or is past a limit."""
    for result in results:
        is_a_fault = result.is_past_limit or result.verdict == FAILS
        if is_a_fault and not tally.has_room(result.claim.place, source.key):
            continue
        if result.is_past_limit:
            tally.faults.append(
                file_limit.expression_fault(result.claim.place, source.key, result.explain().calculation)
            )
        if result.verdict == FAILS:
            tally.faults.append(fault_of(result, source))
        tally.count(result.verdict)


def _prose_results(source: Source, tally: Tally) -> list[Result]:
    from validator.claims.prose.reader import read_claims

    found: list[Result] = []
    failures = 0
    for at, page in tally.pages(source):
        for result in read_claims(Place(source.address, at), page):
            found.append(result)
            if result.is_past_limit or result.verdict == FAILS:
                failures += 1
            if failures > MAX_FINDINGS:
                return found  # the tally is full by then, and says so
    return found


def tally_prose(rule: str, source: Source, tally: Tally) -> None:
    """Tallies the equations, or else the claims in words. Whichever rule comes first reads for both."""
    tally_results(
        (result for result in source.shared(_prose_results, tally) if result.claim.rule == rule),
        source,
        tally,
    )


def subjects(kb: Snapshot, names: list[str]) -> "dict[str, Subject]":
    """Returns those of an item's names that stand for records."""
    from validator.kb.subjects import Subjects

    return kb.shared(Subjects).among(names)
