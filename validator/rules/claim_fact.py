from typing import TYPE_CHECKING, Any

from validator.items import Item
from validator.kb.snapshot import Snapshot
from validator.kb.source import Source
from validator.kb.text_limits import bounded_pages
from validator.model import FAILS, WARNING, Claim, Fault, Place, format_field, path_of
from validator.rules.base import NAMES, TEXT, WAIVE, Inputs, Rule, Tally, example
from validator.rules.prose import passage
from validator.syntax.document import value_at

if TYPE_CHECKING:
    from validator.claims.copies.quote import Quote

_OWN, _FORMULAS = 1, 2
_PART = example("accelerators", "amd-instinct-mi350x", "tdp_w: 1000")


def _inputs(quote: "Quote") -> tuple[tuple[Place, str], ...]:
    record = quote.record
    return tuple(
        (Place(record.address, at), f"{format_field(at)} = {value_at(record.value, at)}")
        for at in quote.fields
        if record
    )


def _corrected(quote: "Quote", source: str) -> tuple[str, ...]:
    """The figure as the record has it."""
    from validator.claims.copies.respelling import respelled

    figure, expected = quote.figure, quote.expected(quote.record) if quote.expected and quote.record else None
    if (
        not figure
        or expected is None
        or not (new := respelled(source[slice(*figure.digits)], expected, least_digits=3))
    ):
        return ()
    return (source[figure.start : figure.digits[0]] + new.text + source[figure.digits[1] : figure.end],)


def _tally(quote: "Quote", source: Source, tally: Tally) -> None:
    if quote.verdict != FAILS and not tally.keeps_claims:
        tally.count([quote.verdict])
    elif tally.has_room(quote.place, source.key):
        whole, span = source.text_at(quote.place), quote.place.span or (0, 0)
        text, inputs = whole[slice(*span)], _inputs(quote)
        help = (
            f"correct the text or the record; {WAIVE}"
            if quote.figure
            else "correct the formula; `kbcheck calc` tries one out"
        )
        fault = Fault(
            RULE.name, quote.place, source.key, text, quote.working, quote.hint, help, related=inputs
        )
        tally.record(
            Claim(RULE.name, quote.place, source.key, text, quote.verdict, quote.working, quote.hint, inputs),
            fault._replace(candidates=_corrected(quote, whole), passage=passage(whole, span), figure=span),
        )


def read(source: Source, tally: Tally) -> Any:
    """Its names, and whether it has to be read even if none of them is a record's."""
    if not (pages := tally.pages(source)):
        return None
    from validator.claims.copies.names import SPEAKS_OF_ITSELF, STATES_FORMULAS, names_of

    if any(STATES_FORMULAS.match(page.source, start) for _, page in pages for start, _ in page.comments):
        return source.shared(names_of), _FORMULAS
    has_own = source.record and any(SPEAKS_OF_ITSELF.search(page.prose) for _, page in pages)
    return source.shared(names_of), _OWN * bool(has_own)


def depends(kb: Snapshot, item: Item, collected: Any) -> Inputs | None:
    from validator.claims.copies.subjects import Subjects

    names = kb.shared(Subjects).among(collected[0])
    if not (names or collected[1]):
        return None
    # A formula may read any record.
    return Inputs(
        None
        if collected[1] == _FORMULAS
        else {path_of(address) for each in names.values() for address in each.addresses},
        names,
    )


def _check(kb: Snapshot, item: Item, collected: Any, tally: Tally) -> None:
    from validator.claims.copies.files import Quotes
    from validator.claims.copies.subjects import Subjects

    source, names = kb.source(item), kb.shared(Subjects).among(collected[0])
    pages = source.pages if tally.keeps_claims else source.shared(bounded_pages).pages
    for quote in list(kb.shared(Quotes).of(item, pages, names)):
        _tally(quote, source, tally)


RULE = Rule(
    "claim-fact",
    WARNING,
    "Text gives a figure for a record that the record contradicts.",
    "A figure in prose or in a table's cell is tied to the field that it repeats, or to the fields that "
    "it is computed from. The cue words are in the configuration. Where the subject or the field is in "
    "doubt, the claim is unchecked. A table's formula that cannot be read is a finding too.",
    failing=_PART | {"docs/power.md": "The MI350X has a 750W TDP.\n"},
    passing=_PART | {"docs/power.md": "The MI350X has a 1,000W TDP.\n"},
    needs=(NAMES,),
    read=read,
    check=_check,
    depends=depends,
    reads_others=True,
    value_is=TEXT,
    reads="copy",
    # Of a record's own field, any other finding says more.
    rank=lambda fault: -2 if any(place.address == fault.place.address for place, _ in fault.related) else 1,
)
