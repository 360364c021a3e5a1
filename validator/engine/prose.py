"""Reads one text of a file for claims, and for figures that it gives about records."""

from typing import Any

from validator.calc.exact import Fraction
from validator.calc.prose.figures import Figure
from validator.calc.prose.judge import stated_quantity
from validator.calc.prose.mentions import Cue, mentions, names_in
from validator.calc.prose.reader import MAX_OPERATORS, ProseClaim, TooLong, claims_in, sentences
from validator.calc.prose.rejection import is_rejected
from validator.calc.prose.sentence import Sentence
from validator.calc.prose.statement import EQUATION
from validator.calc.prose.terms import AS_WRITTEN, BINARY_COUNTS, BINARY_UNITS
from validator.calc.rounding import read_field
from validator.calc.units import PLAIN, find_unit
from validator.kb.config import Config
from validator.kb.facts import Record
from validator.model import FAILS, Claim, Fault, FieldPath, Place
from validator.rules import claim_comparison, claim_equation, claim_fact, file_limit
from validator.rules.base import WAIVE, Tally

# Vendors quote one part's figure a little differently from place to place, and name models loosely.
_CLOSE_MEASURE, _CLOSE_BILLIONS = Fraction(4, 100), Fraction(10, 100)
_MAX_TOPICS = 12


def _fault(claim: Claim) -> Fault:
    help = f"correct the result or an operand; {WAIVE}"
    return Fault(claim.rule, claim.place, claim.record, claim.text, claim.working, claim.hint, help)


def known_figures(record: Record) -> dict[str, list[str]]:
    """The fields that prose elsewhere may quote: lower bound, upper bound, and as shown."""
    figures = {}
    for field in record.type.facts:
        value = record.value.get(field)
        if value is not None and not isinstance(value, str | bool | list | dict):
            written, unit = read_field(value), find_unit(record.type.units.get(field, "")) or PLAIN
            bounds = ((written.value + sign * written.operand_margin) * unit.scale for sign in (-1, 1))
            figures[field] = [*map(str, bounds), f"{value:,} {unit.symbol}".strip()]
    return figures


def _cues(config: Config) -> list[Cue]:
    return [
        Cue.of(f"{name} {field}", find_unit(kind.units.get(field, "")) or PLAIN, phrases)
        for name, kind in config.types.items()
        for field, phrases in kind.facts.items()
    ]


def _bounds(figure: Figure) -> list[str]:
    """The interval in which a figure holds, then the wider one outside which it fails."""
    readings = [stated_quantity(figure, None, mode) for mode in (AS_WRITTEN, BINARY_UNITS | BINARY_COUNTS)]
    low, high = readings[0].low, readings[0].high
    if figure.unit and "iB" in figure.unit.symbol:  # the field may write GB for GiB
        low *= Fraction(1000, 1024) ** max((int(figure.value / 8).bit_length() - 1) // 10, 0)
    slack = _CLOSE_BILLIONS if figure.suffix >= 10**9 else _CLOSE_MEASURE if figure.unit else 0
    far = min(low, figure.value * (1 - slack)), max(readings[1].high, figure.value * (1 + slack))
    return [str(bound) for bound in (low, high, *far)]


class ProseReader:
    def __init__(self, config: Config, rules: frozenset[str]) -> None:
        self._rules = rules
        self._generic = config.names.generic_words
        self._reads_claims = not rules.isdisjoint((claim_equation.RULE.name, claim_comparison.RULE.name))
        self._cues = _cues(config) if claim_fact.RULE.name in rules else []
        self._cue_words = frozenset(phrase[-1] for cue in self._cues for phrase in cue.phrases)

    def read(
        self, text: str, path: str, at: FieldPath | None, record: str | None, tally: Tally
    ) -> list[list[Any]]:
        """Tally the text's claims, and return its mentions. `at` is None for a document."""
        found: list[list[Any]] = []
        topics: list[str] = []
        end, place = 0, Place(path, at)
        for item in sentences(text):
            if isinstance(item, TooLong):
                message = f"this arithmetic is longer than the limit of {MAX_OPERATORS} operators"
                tally.faults.append(file_limit.expression_fault(Place(path, at, item.span), record, message))
                continue
            sentence, whole = item
            for claim in claims_in(sentence, text, whole) if self._reads_claims else ():
                self._tally(claim, text, place, record, tally)
            # In a record, a figure with no subject is about the record; only documents have topics.
            if at is None and self._cues:
                topics = [] if text.count("\n", end, sentence.offset) > 1 else topics[-_MAX_TOPICS:]
                topics += names_in(sentence)
                end = sentence.offset + len(sentence.text)
            if not self._cue_words.isdisjoint(sentence.vocabulary):
                found += self._mentions(sentence, text, at, sorted(set(topics)))
        return found

    def _tally(self, claim: ProseClaim, text: str, place: Place, record: str | None, tally: Tally) -> None:
        verdict, statement = claim.judgement[:2]
        rule = (claim_equation if statement.kind == EQUATION else claim_comparison).RULE.name

        def describe() -> Claim:
            span, hint = claim.span, claim.judgement.remark if verdict == FAILS else ""
            return Claim(
                rule, place._replace(span=span), record, text[slice(*span)], verdict, claim.working, hint
            )

        if rule in self._rules:
            tally.add(verdict, describe, _fault)

    def _mentions(
        self, sentence: Sentence, text: str, at: FieldPath | None, topics: list[str]
    ) -> list[list[Any]]:
        found = []
        for mention in mentions(sentence, self._cues, self._generic):
            if mention.subject or topics:
                span = sentence.span(mention.first, mention.end)
                if not is_rejected(sentence, span, ""):
                    # Against a topic, a figure can hold but not fail.
                    subject = mention.subject if mention.is_plain else ""
                    details = (
                        *mention.key.split(" ", 1),
                        subject,
                        [mention.subject] if mention.subject else topics,
                    )
                    found.append([at, *span, text[slice(*span)], *details, _bounds(mention.figure)])
        return found
