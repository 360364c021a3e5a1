from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from validator.kb.corpus import Corpus, place_in_text
from validator.kb.facts import FileFacts
from validator.kb.names import FORCED, ID
from validator.model import FAILS, HOLDS, UNCHECKED, WARNING, Claim, Fault, Place, quote
from validator.rules.base import WAIVE, Rule, Tally, example

_PART = example("accelerators", "amd-instinct-mi350x", "tdp_w: 1000")

RULE = Rule(
    "claim-fact",
    WARNING,
    "Prose gives a figure for a record that the record contradicts.",
    "Where a sentence clearly gives a known field of one named record, the two are compared. The cue "
    "words are in the configuration. When the subject is in doubt, kbcheck stays silent.",
    failing=_PART | {"docs/power.md": "The MI350X has a 750W TDP.\n"},
    passing=_PART | {"docs/power.md": "The MI350X has a 1,000W TDP.\n"},
)


def _named(corpus: Corpus, name: str, type_name: str) -> FileFacts | None:
    name = name.removeprefix("[[").removesuffix("]]").partition("|")[0]
    resolution = corpus.names.resolve(name, (type_name,))
    kind, records = resolution.kind, list(resolution.records)
    if resolution.is_also_name:  # `Gaudi 3` is an architecture, but in prose it is the part
        kind, records = corpus.names.by_name(name, (type_name,))
    return records[0] if kind in (ID, FORCED) else None


def _fault(claim: Claim) -> Fault:
    help = f"correct the prose or the record; {WAIVE}"
    return Fault(
        RULE.name, claim.place, claim.record, claim.text, claim.working, "", help, related=claim.inputs
    )


def check(corpus: Corpus, facts: FileFacts, mention: Sequence[Any], tally: Tally) -> None:
    """A mention is made by `engine.prose`. Its bounds are exact fractions in base units."""
    text, type_name, field, subject, topics, (low, high, far_low, far_high) = mention[3:]
    found = {
        record.path: record
        for name in ([subject] if subject else topics)
        if (record := _named(corpus, name, type_name))
    }
    if len(found) != 1 or field not in (target := found.popitem()[1]).figures:
        return
    field_low, field_high, shown = target.figures[field]

    def within(lower: str, upper: str) -> bool:
        return Fraction(lower) <= Fraction(field_high) and Fraction(field_low) <= Fraction(upper)

    working = f"{target.key} has {quote(field)} = {shown}"
    if within(low, high):
        verdict = HOLDS
    elif not subject or within(far_low, far_high):
        verdict = UNCHECKED
        working += ", which is close" if subject else ", but the sentence may be about something else"
    else:
        verdict, working = FAILS, f"the text says {quote(text)}, but {working}"
    inputs = ((Place(target.path, (field,)), f"{field} = {shown}"),)
    place = place_in_text(facts.path, mention)
    tally.add(verdict, lambda: Claim(RULE.name, place, facts.key, text, verdict, working, "", inputs), _fault)
