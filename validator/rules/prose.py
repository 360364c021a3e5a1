"""What the rules about text share: one reading of a file's prose, and the shape of a fault."""

from typing import TYPE_CHECKING

from validator.kb.source import Source
from validator.kb.text_limits import MAX_FINDINGS, too_many_findings
from validator.model import FAILS, Claim, Fault, FieldPath, Judgement, Passage, Place, Span
from validator.rules import file_limit
from validator.rules.base import WAIVE, Tally

if TYPE_CHECKING:
    from validator.text.page import Page

_CONTEXT = 200


def passage(text: str, span: Span) -> Passage:
    start = max(span[0] - _CONTEXT, 0)
    return text[start : span[1] + _CONTEXT], span[0] - start, span[1] - start


def _read(source: Source, tally: Tally) -> "list[tuple[FieldPath | None, Page, Judgement]]":
    """What is past a limit goes to the tally."""
    from validator.claims.prose.reader import TooLong, read_claims

    failures = 0
    found: list[tuple[FieldPath | None, Page, Judgement]] = []
    for at, page in tally.pages(source):
        for item in read_claims(page):
            span = item.span
            failures += isinstance(item, TooLong) or item.verdict == FAILS
            if failures > MAX_FINDINGS and not tally.keeps_claims:
                tally.faults.append(too_many_findings(Place(source.address, at, span), source.key))
                return found
            if isinstance(item, TooLong):
                tally.faults.append(
                    file_limit.expression_fault(Place(source.address, at, span), source.key, item.message)
                )
            else:
                found.append((at, page, item))
    return found


def tally_judgement(
    rule: str,
    source: Source,
    at: FieldPath | None,
    page: "Page",
    judgement: Judgement,
    tally: Tally,
    help: str,
) -> None:
    if judgement.verdict != FAILS and not tally.keeps_claims:
        tally.count([judgement.verdict])
        return
    span, reach = judgement.span, judgement.reach
    place, text = Place(source.address, at, span), page.source[slice(*span)]
    claim = Claim(rule, place, source.key, text, judgement.verdict, *judgement.describe())
    help, around = f"{help}; {WAIVE}", passage(page.source, span)
    tally.record(
        claim,
        Fault(
            rule,
            place,
            source.key,
            text,
            claim.working,
            claim.hint,
            help,
            reach=reach,
            passage=around,
            figure=judgement.result,
        ),
    )


def tally_prose(rule: str, source: Source, tally: Tally, *, equations: bool) -> None:
    """Tally the equations, or else the claims in words. Whichever rule comes first reads for both."""
    from validator.claims.prose.statement import EQUATION

    for at, page, judgement in source.shared(_read, tally):
        if (judgement.form == EQUATION) == equations:
            tally_judgement(rule, source, at, page, judgement, tally, "correct the result or an operand")
