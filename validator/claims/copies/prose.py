"""Sets the figures of a text against the records that it names.

A figure holds if the words name a field that it equals. It fails only in a shape that leaves no doubt of either.
"""

import bisect
import re
from collections.abc import Iterator, Mapping

from validator.calc.dimensions import without_tokens
from validator.calc.exact import Fraction
from validator.calc.figure import Figure
from validator.claims.claim import Result
from validator.claims.copies.cues import is_in_row
from validator.claims.copies.mentions import LISTED, NEAR, OWN, STATED, Mention, Spec, mentions
from validator.claims.copies.names import SPEAKS_OF_ITSELF, names_of_page, spelled
from validator.claims.copies.options import (
    BY_VALUE,
    Named,
    Option,
    fitting,
    holding,
    is_distinctive,
    nearest,
    options_for,
)
from validator.model import Place, Span
from validator.text.bounds import with_words_before
from validator.text.page import Block, Page
from validator.text.sentences import sentence_spans
from validator.text.tokens import NAME, Sentence
from validator.text.words import word_set

# Vendors quote one part's figure a little differently from place to place, and name models loosely.
_CLOSE_MEASURE, _CLOSE_BILLIONS = Fraction(4, 100), Fraction(10, 100)
_HISTORY = word_set(
    "corrected previously formerly originally superseded outdated wrongly mistakenly erroneously"
)
_DIGIT, _WORD = re.compile("[0-9]").search, re.compile(r"\S+")
_GOES_ON_AS_A_NAME = re.compile("-[A-Z]").match
_THEN_OWNS = re.compile(r",?\s*+(?:has|['’]s)\b").match
_MAY_BE_A_PART = re.compile(r"\[\[|.*[0-9]").match


class Reading:
    """One mention, set against the fields of one subject.

    `named` are the options that its words name and say no more than.
    """

    def __init__(self, spec: Spec, subject: Named, sentence: Sentence, generic: frozenset[str]) -> None:
        figure = spec.figure
        self.figure, self.subject = figure, subject
        wording, per = spec.wording, sentence.per(figure) - generic
        self.possible = [
            option
            for option in options_for(figure, subject)
            if not wording.rules_out(option.slot)
            and per
            <= (
                {"token"}
                if option.slot.unit.dimension != without_tokens(option.slot.unit.dimension)
                else set()
            )
            and is_in_row(
                option.slot,
                wording.words if set(wording.words) & set(option.slot.row[:1]) else sentence.words,
            )
        ]
        self.cued = [option for option in self.possible if wording.cues(option.slot)]
        by_unit = [option for option in self.possible if option.slot.fact.by_unit and figure.unit]
        self.named = [option for option in self.cued or by_unit if wording.is_closed(option.slot)]
        self.holding = fitting(figure, self.named)

    def nearest(self) -> Option:
        """Returns the named option that is nearest to the figure, or else the nearest that has a cue."""
        return nearest(self.figure, self.named or self.cued)


def _is_close(figure: Figure, option: Option) -> bool:
    if figure.suffix >= 10**9:
        share = _CLOSE_BILLIONS
    elif figure.unit:
        share = _CLOSE_MEASURE
    else:
        return bool(option.number == figure.number)
    return bool(abs(option.number - figure.number) <= abs(option.number) * share)


def _doubt(mention: Mention, reading: Reading, others: list[Reading]) -> str:
    """Returns why a figure that differs need not be wrong, or "". `others` are the rest of its list."""
    figure, option = reading.figure, reading.nearest()
    if mention.tie == NEAR or not reading.subject.is_exact:
        return "the sentence may be about something else"
    if any((not reading.named, mention.is_qualified, figure.upper, figure.sign, figure.is_spelled)):
        return "the words may make it another figure"
    if figure.is_bare and option.slot.unit.scale != 1 and mention.name != OWN:
        return "it has no unit"
    if any(each.slot.key == option.slot.key for other in others for each in other.named):
        return "it may be one of several configurations"
    if option.slot.row and option.slot.row[0] not in mention.spec.wording.words:
        return "the words do not say which row it is"
    if not (reading.cued or mention.tie == STATED or any(other.holding for other in others)):
        return "no word says which field it is"
    return "it is close" if _is_close(figure, option) else ""


class ProseJudge:
    """Judges the figures in the sentences of one page.

    `subjects` are its names that stand for records, and `sizes` counts the own words of each. If it
    `is_thorough`, it reads every sentence, and takes in what only its value ties to a record.
    """

    def __init__(
        self,
        text: Place,
        page: Page,
        subjects: Mapping[str, Named],
        sizes: Mapping[str, int],
        own: Named | None,
        generic: frozenset[str],
        *,
        is_thorough: bool,
    ) -> None:
        self.text, self.page, self.own, self.generic, self.is_thorough = text, page, own, generic, is_thorough
        self.names: dict[Span, Named | None] = {}
        for span in names_of_page(page):
            if (name := spelled(page.prose, span)) in sizes:
                last = list(_WORD.finditer(page.prose, *span))[sizes[name] - 1]
                self.names[span[0], last.end()] = subjects[name]
            elif _MAY_BE_A_PART(name) and self._stands_as_subject(span[1]):
                self.names[span] = None
        self._spans = list(self.names)

    def _stands_as_subject(self, end: int) -> bool:
        """Says whether `has` or `'s` follows a name. Such a part takes its figures even if it has no record."""
        return bool(_THEN_OWNS(self.page.prose, end))

    def _is_own(self, subject: Named | None) -> bool:
        return bool(subject and any(record.address == self.text.address for record, _ in subject.records))

    def results(self, homes: Mapping[Block, Named | None]) -> Iterator[Result]:
        """Yields the result of each figure that is tied to a record.

        `homes` gives a table's cell the record of its row, or None if it is not prose."""
        prose = self.page.prose
        topic_ends = next(
            (span[0] for span, subject in self.names.items() if not self._is_own(subject)), len(prose)
        )
        for block in self.page.blocks:
            if not homes.get(block, True):
                continue
            for start, end in sentence_spans(prose, block.start, block.end):
                spans = self._spans[
                    bisect.bisect_left(self._spans, (start, 0)) : bisect.bisect_left(self._spans, (end, 0))
                ]
                spans = [span for span in spans if span[1] <= end]
                is_wanted = self.is_thorough or block in homes or any(map(self.names.get, spans))
                if (is_wanted or (self.own and SPEAKS_OF_ITSELF.search(prose, start, end))) and _DIGIT(
                    prose, start, end
                ):
                    sentence = Sentence(prose, start, end, spans)
                    if not sentence.has(_HISTORY):
                        yield from self._of_sentence(sentence, homes.get(block), start <= topic_ends)

    def _of_sentence(self, sentence: Sentence, home: Named | None, is_topic: bool) -> Iterator[Result]:
        named = {
            index: self.names[sentence.spans[index]]
            for index, word in enumerate(sentence.words)
            if word == NAME
        }
        for mention in mentions(sentence, has_own=bool(self.own), is_topic=is_topic):
            if mention.name is not None:
                subjects = [self.own if mention.name == OWN else named[mention.name]]
            else:
                at = sentence.index(mention.spec.figure.start)
                subjects = [
                    named[index] for index in sorted(named, key=lambda index: (index > at, abs(index - at)))
                ]
                subjects += [home, self.own if self.is_thorough else None]
            readings = [
                Reading(mention.spec, subject, sentence, self.generic) for subject in subjects if subject
            ]
            if subjects[:1] != [None] or not named:
                for result in self._judged(mention, readings, sentence):
                    result.caution = self._caution(mention, sentence) or result.caution
                    yield result

    def _holding(self, figure: Figure, options: list[Option], caution: str) -> Result:
        unique = {(option.record.address, option.slot.fields): option for option in options}
        return holding(self.text, figure, list(unique.values()), caution)

    def _by_value(self, readings: list[Reading]) -> list[Option]:
        figure = readings[0].figure
        found = []
        if _GOES_ON_AS_A_NAME(self.page.prose, figure.end):
            return []
        for reading in readings:
            if (
                reading.cued
                or is_distinctive(figure)
                or (figure.unit and figure.precision > 1)
                or figure.suffix > 1
            ):
                possible = [
                    option for option in reading.possible if figure.unit or not option.slot.fact.value
                ]
                found += reading.holding or fitting(figure, reading.cued or possible)
        return found

    def _judged(self, mention: Mention, readings: list[Reading], sentence: Sentence) -> Iterator[Result]:
        if not readings:
            return
        first = readings[0]
        figure = with_words_before(mention.spec.figure, self.page.prose)
        if first.holding and mention.tie > NEAR:
            yield self._holding(
                figure, first.holding, "" if first.subject.is_exact else "its name fits several records"
            )
        elif found := (self._by_value(readings) if self.is_thorough else first.holding):
            yield self._holding(figure, found, BY_VALUE)
        elif first.named or first.cued:
            others = [
                Reading(spec, first.subject, sentence, self.generic)
                for spec in mention.list
                if spec is not mention.spec
            ]
            doubt = _doubt(mention, first, others)
            if (
                mention.name == OWN
                and mention.tie == LISTED
                and not doubt
                and self._is_said_rightly(first.nearest())
            ):
                doubt = "the text also gives the field's own value"
            yield first.nearest().result(self.text, figure, doubt)

    def _is_said_rightly(self, option: Option) -> bool:
        """Says whether the text names the field more than once, as one does that weighs several values."""
        return self.page.prose.count(option.slot.name.rpartition(".")[2]) > 1

    def _caution(self, mention: Mention, sentence: Sentence) -> str:
        """Returns why the figure may say more than that the field has this value. Only corrections ask."""
        if not self.is_thorough:
            return ""
        page = self.page
        first, last = sentence.span(0, len(sentence.words))
        before, after = page.source[first - 1 : first], page.source[last : last + 2].strip(".")[:1]
        is_title = before in ("*", "_", "[", "`") and after in ("*", "_", "]", "`")
        is_plain = mention.is_plain and not is_title and not page.prose.startswith("?", sentence.end)
        if is_plain or mention.tie == NEAR:
            return ""
        return "the rest of its sentence may need changing too"
