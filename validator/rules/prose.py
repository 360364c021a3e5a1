"""What the rules about text share: one reading of a file's prose, and the shape of a fault."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from validator.kb.source import Source
from validator.model import Claim, Fault, FieldPath, Passage, Place, Span
from validator.rules import file_limit
from validator.rules.base import WAIVE, Tally

if TYPE_CHECKING:
    from validator.claims.judge import Judgement
    from validator.claims.reader import TooLong
    from validator.text.page import Page

_CONTEXT = 200


def passage(text: str, span: Span) -> Passage:
    start = max(span[0] - _CONTEXT, 0)
    return text[start : span[1] + _CONTEXT], span[0] - start, span[1] - start


def _read(source: Source) -> "list[tuple[FieldPath | None, Page, list[Judgement | TooLong]]]":
    from validator.claims.reader import read_claims
    from validator.claims.scope import Scope

    scope = Scope(source.record.value if source.record else None)
    return [(at, page, list(read_claims(page, scope))) for at, page in source.pages]


def tally_judgements(
    rule: str,
    source: Source,
    at: FieldPath | None,
    page: "Page",
    judgements: "Iterable[Judgement]",
    tally: Tally,
    help: str,
) -> None:
    for judgement in judgements:
        if judgement.verdict != "fails" and not tally.keeps_claims:
            tally.count([judgement.verdict])
            continue
        span, reach = judgement.statement.span, judgement.statement.reach
        place, text = Place(source.path, at, span), page.source[slice(*span)]
        claim = Claim(rule, place, source.key, text, judgement.verdict, judgement.working, judgement.hint)
        fault = Fault(
            rule,
            place,
            source.key,
            text,
            claim.working,
            claim.hint,
            f"{help}; {WAIVE}",
            reach=reach,
            passage=passage(page.source, span),
        )
        tally.record(claim, fault)


def tally_prose(rule: str, kind: str, source: Source, tally: Tally) -> None:
    """Tally the statements of one kind. Arithmetic that is past a limit is reported by whichever rule reads first."""
    from validator.claims.judge import Judgement

    for at, page, found in source.shared(_read):
        own = [item for item in found if isinstance(item, Judgement) and item.statement.kind == kind]
        tally_judgements(rule, source, at, page, own, tally, "correct the result or an operand")
        limits = [
            file_limit.expression_fault(Place(source.path, at, item.span), source.key, item.message)
            for item in found
            if not isinstance(item, Judgement)
        ]
        tally.faults += limits
        found[:] = [item for item in found if isinstance(item, Judgement)] if limits else found
