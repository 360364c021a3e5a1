"""Repairs the quotations of sentences that have been reworded. It moves a hole only where one figure can be meant."""

import itertools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from validator.calc.figure import Figure
from validator.claims.counterparts import Counterparts, Mark
from validator.claims.working.lines import Quotation
from validator.claims.working.quoting import Finder, Found
from validator.claims.working.sheet import Sheet
from validator.claims.working.writing import pieces_of, quotation_line, sole_match, wider
from validator.kb.source_file import SourceFile
from validator.model import Span, quote
from validator.text.figures import figure_at, figures_in

_WORD = re.compile(r"\S+")
_WORDS_AROUND = (3, 2)
_NEVER_MATCHED = "it matches no one place in any recent commit either"


class Repair(NamedTuple):
    """What to write at a `span` of a working file: one quotation, or more if its sentence was split.

    With none, `reason` says why.
    """

    line: Quotation
    span: Span
    quotations: list[str]
    reason: str = ""


class _NoRepair(Exception):
    """It says why a quotation cannot be repaired."""


class _Moved(NamedTuple):
    """A hole in the text as it is now. `gap` is how its quotation writes it, and `was` its figure before."""

    mark: Mark
    span: Span
    gap: str
    was: Figure


def _hole_span(mark: Mark, old_text: str, old_hole: Span, old: Figure) -> Span:
    """Returns what a hole takes now: as much as it did, or else the whole figure."""
    text, (start, end) = mark.sentence.whole, mark.digits
    before, after = old_text[old_hole[0] : old.digits[0]], old_text[old.digits[1] : old_hole[1]]
    whole = figure_at(text, start, mark.sentence.span[1])
    if whole and (whole.start, whole.end) != (start, end) and (before or after):
        return whole.span
    if text.endswith(before, 0, start) and text.startswith(after, end):
        return start - len(before), end + len(after)
    return whole.span if whole else mark.digits


def _stretches(holes: list[_Moved], text: str) -> Iterator[Span]:
    """Yields ever longer stretches around the holes of one sentence. A short one outlasts more edits."""
    sentence = holes[0].mark.sentence.span
    first, last = holes[0].span[0], holes[-1].span[1]
    before = [word.start() for word in _WORD.finditer(text, sentence[0], first)]
    after = [word.end() for word in _WORD.finditer(text, last, sentence[1])]
    yield min([first, *before[-_WORDS_AROUND[0] :]]), max([last, *after[: _WORDS_AROUND[1]]])
    span = min(sentence[0], first), max(sentence[1], last)
    for _ in range(4):
        yield span
        span = wider(text, span)


def _with_other_figures(holes: list[_Moved], span: Span) -> list[tuple[Span, Span, str]]:
    """Returns the span, the digits and the gap of each hole. Other figures get `{}`, so that they can be corrected."""
    found = [(hole.span, hole.mark.digits, hole.gap) for hole in holes]
    for figure in figures_in(holes[0].mark.sentence.whole, *span):
        if not any(figure.start < end and start < figure.end for (start, end), _, _ in found):
            found.append((figure.span, figure.digits, "{}"))
    return sorted(found)


class _Repairer:
    """Repairs quotations that matched in one earlier version of the text."""

    def __init__(self, sheet: Sheet, earlier: SourceFile) -> None:
        self._sheet = sheet
        self._old_texts, self._texts = dict(earlier.texts), dict(sheet.owner.texts)
        self._counterparts = Counterparts(earlier.texts, sheet.owner.texts)
        self._finder = Finder(sheet.owner.texts, (), sheet.owner.names_of)

    def _moved(self, line: Quotation, found: Found) -> Iterator[_Moved]:
        has_names = any(gap.name for gap in line.gaps)
        for gap, figure, hole in zip(line.gaps, found.figures, found.holes, strict=True):
            if has_names and not gap.name:
                continue
            counterpart = self._counterparts.of(found.at, figure.digits)
            if not counterpart or counterpart.is_changed:
                raise _NoRepair(f"{quote(figure.text)} no longer stands in the text as it did")
            if not counterpart.is_certain:
                raise _NoRepair(f"it is not certain which {quote(figure.text)} is meant now")
            span = _hole_span(counterpart.mark, self._old_texts[found.at], hole, figure)
            yield _Moved(counterpart.mark, span, self._sheet.line(gap.span), figure)

    def _fields(self, line: Quotation, mark: Mark) -> list[str]:
        own = self._sheet.owner.names_of(mark.at)
        if line.field:
            return [line.field] if line.field in own else own[:1]
        return list(dict.fromkeys(("", *own[:1])))

    def _quotation(self, line: Quotation, holes: list[_Moved]) -> str:
        at = holes[0].mark.at
        text, named = self._texts[at], [(hole.span, hole.mark.digits, hole.gap) for hole in holes]
        for span, field in itertools.product(_stretches(holes, text), self._fields(line, holes[0].mark)):
            for gaps in (_with_other_figures(holes, span), named):
                pieces = pieces_of(text, span, [each[0] for each in gaps])
                self._finder.expect(pieces)
                found = sole_match(self._finder, pieces, field, [each[1] for each in gaps])
                if found and found.at == at and _has_same_figures(found, holes):
                    return quotation_line(field, pieces, [each[2] for each in gaps])
        raise _NoRepair(f"no quotation of {quote(holes[0].was.text)} matches just one place")

    def quotations(self, line: Quotation, found: Found) -> list[str]:
        """Returns a quotation for each sentence that has one of its holes now. Raises `_NoRepair`."""
        by_sentence: dict[object, list[_Moved]] = {}
        for hole in sorted(self._moved(line, found), key=lambda each: each.span):
            by_sentence.setdefault(hole.mark.sentence, []).append(hole)
        return [self._quotation(line, holes) for holes in by_sentence.values()]


def _has_same_figures(found: Found, holes: list[_Moved]) -> bool:
    figures = {figure.digits: figure for figure in found.figures}
    pairs = ((figures[hole.mark.digits], hole.was) for hole in holes)
    return all((now.value, now.kind) == (was.value, was.kind) for now, was in pairs)


def _span(line: Quotation) -> Span:
    """A comment after a quotation stays."""
    return line.span[0], line.inside[1] + 1


def repairs(sheet: Sheet, earlier_versions: Iterable[SourceFile]) -> list[Repair]:
    """Returns a repair, or a reason, for each quotation that matches no one place.

    Each is followed from the first of the `earlier_versions` in which it did.
    """
    waiting = {line.span: line for line in sheet.unmatched}
    found = []
    for earlier in earlier_versions:
        if not (matched := [pair for pair in Sheet(earlier, sheet.text).quoted if pair[0].span in waiting]):
            continue
        repairer = _Repairer(sheet, earlier)
        for line, place in matched:
            del waiting[line.span]
            try:
                found.append(Repair(line, _span(line), repairer.quotations(line, place)))
            except _NoRepair as error:
                found.append(Repair(line, _span(line), [], str(error)))
        if not waiting:
            break
    found += (Repair(line, _span(line), [], _NEVER_MATCHED) for line in waiting.values())
    return sorted(found, key=lambda repair: repair.span)


def written(repair: Repair, text: str) -> str:
    """Returns a repair's quotations as lines of the working that has this text."""
    return ("\r\n" if "\r\n" in text else "\n").join(repair.quotations)
