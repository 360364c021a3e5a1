from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from validator.kb.corpus import Corpus
from validator.kb.facts import FileFacts
from validator.kb.source import Source
from validator.model import FAILS, WARNING, Claim, Fault, Place, format_field
from validator.rules.base import NAMES, TEXT, WAIVE, Rule, Tally, example
from validator.rules.prose import passage
from validator.rules.subjects import KnownSubjects, names_of
from validator.syntax.document import value_at

if TYPE_CHECKING:
    from validator.claims.quotes.quote import Quote

_OWN, _FORMULAS = 1, 2
_PART = example("accelerators", "amd-instinct-mi350x", "tdp_w: 1000")


def inputs_of(quote: "Quote") -> tuple[tuple[Place, str], ...]:
    record = quote.record
    return tuple(
        (Place(record.path, at), f"{format_field(at)} = {value_at(record.value, at)}")
        for at in quote.fields
        if record
    )


def _corrected(quote: "Quote") -> str:
    """The figure as the record has it."""
    from validator.claims.quotes.respelling import respelled

    expected = quote.expected(quote.record) if quote.expected and quote.record else None
    start, end = (offset - (quote.place.span or (0, 0))[0] for offset in quote.digits)
    new = (
        respelled(quote.text[start:end], (expected[0] + expected[1]) / 2, least_digits=3)
        if expected
        else None
    )
    return quote.text[:start] + new.text + quote.text[end:] if new else ""


def _tally(quote: "Quote", key: str | None, tally: Tally, text_at: Callable[[Place], str]) -> None:
    if quote.verdict != FAILS and not tally.keeps_claims:
        tally.count([quote.verdict])
        return
    if not tally.has_room(quote.place, key):
        return
    claim = Claim(
        RULE.name, quote.place, key, quote.text, quote.verdict, quote.working, quote.hint, inputs_of(quote)
    )
    help = (
        f"correct the text or the record; {WAIVE}"
        if quote.figure
        else "correct the formula; `kbcheck calc` tries one out"
    )
    around = passage(text_at(quote.place), quote.place.span or (0, 0)) if quote.verdict == FAILS else None
    tally.record(
        claim,
        Fault(
            RULE.name,
            quote.place,
            key,
            quote.text,
            quote.working,
            quote.hint,
            help,
            tuple(filter(None, [_corrected(quote)] if quote.verdict == FAILS else [])),
            related=claim.inputs,
            passage=around,
        ),
    )


def _collect(source: Source, tally: Tally) -> Any:
    """Its names, and whether it has to be read even if none of them is a record's."""
    from validator.claims.quotes.files import states_formulas

    kind = source.record.type if source.record else None
    has_own = bool(
        kind
        and source.record
        and any(
            type(source.record.value.get(field.partition(".")[0])) not in (str, type(None))
            for field in kind.units
        )
    )
    has_own |= bool(source.record and any("_" in page.source for _, page in source.pages)) or bool(
        kind and kind.facts
    )
    is_open = _FORMULAS if states_formulas(source) else _OWN * has_own
    return (source.shared(names_of), is_open) if tally.pages(source) else None


def _depends(corpus: Corpus, facts: FileFacts, collected: Any) -> object:
    meanings = corpus.shared(KnownSubjects).of(collected[0])
    paths = [path for meaning in meanings.values() for path in meaning[0]]
    if not (paths or collected[1]):
        return None
    # A formula may read any record.
    others = corpus.records if collected[1] == _FORMULAS else map(corpus.by_path.__getitem__, paths)
    return meanings, [other.digest for other in others]


def _check(corpus: Corpus, facts: FileFacts, collected: Any, tally: Tally) -> None:
    from validator.claims.quotes.files import Quotes

    quotes, known = corpus.shared(Quotes), corpus.shared(KnownSubjects)
    for name in collected[0]:
        quotes.subjects.recall(name, *known.meaning(name) or ((), False, False))
    for quote in quotes.of(facts, collected[0], is_bounded=not tally.keeps_claims):
        _tally(quote, facts.key, tally, corpus.text_at)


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
    collect=_collect,
    check=_check,
    depends=_depends,
    is_slow=True,
    reads_others=True,
    value_is=TEXT,
    # Of a record's own field, any other finding says more.
    rank=lambda fault: -2 if any(place.path == fault.place.path for place, _ in fault.related) else 1,
)
