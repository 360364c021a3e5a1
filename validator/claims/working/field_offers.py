"""Offers the field that a figure may copy, where the two differ. An offer is no verdict, so it may be bolder than one."""

import bisect
from collections.abc import Iterator, Mapping

from validator.calc.figure import Figure
from validator.claims.claim import Result
from validator.claims.copies.files import Copies
from validator.claims.copies.mentions import mentions
from validator.claims.copies.names import names_of
from validator.claims.copies.options import Named, fitting
from validator.claims.copies.prose import ProseJudge, Reading
from validator.claims.places import Places
from validator.claims.tables.grid import cell_figures
from validator.items import Item
from validator.kb.snapshot import Snapshot
from validator.kb.subjects import Subject, Subjects
from validator.kb.text_limits import bounded_pages
from validator.model import UNCHECKED, Place, format_field
from validator.text.sentences import sentence_spans
from validator.text.tokens import Sentence

_MOST_SUBJECTS = 20
_MOST_GAP = 2


def _of_sentence(judge: ProseJudge, sentence: Sentence, subjects: list[Named]) -> Iterator[Result]:
    """Sets each figure against the field that its words name outright, if just one of the subjects has such a field."""
    for mention in mentions(sentence, has_own=False, is_topic=False):
        figure = mention.spec.figure
        readings = [Reading(mention.spec, subject, sentence, judge.generic) for subject in subjects]
        cued = [reading for reading in readings if reading.cued]
        if len(cued) != 1 or not (cued[0].named and cued[0].subject.is_exact) or cued[0].nearest().slot.row:
            continue
        if not any(fitting(figure, reading.possible) for reading in readings):
            yield cued[0].nearest().result(judge.text, figure, "it is only an offer")


def _of_page(judge: ProseJudge) -> Iterator[Result]:
    """Any sentence may speak of its own record, or of any that its page names."""
    named = (each for each in (judge.own, *judge.names.values()) if each)
    subjects = list({tuple(record.address for record, _ in each.records): each for each in named}.values())
    if not 0 < len(subjects) <= _MOST_SUBJECTS:
        return
    prose = judge.page.prose
    spans = list(judge.names)
    for block in judge.page.blocks:
        for start, end in sentence_spans(prose, block.start, block.end):
            inside = spans[bisect.bisect_left(spans, (start, 0)) : bisect.bisect_left(spans, (end, 0))]
            sentence = Sentence(prose, start, end, [span for span in inside if span[1] <= end])
            yield from _of_sentence(judge, sentence, subjects)


def _by_wording(kb: Snapshot, item: Item, names: Mapping[str, Subject]) -> Iterator[Result]:
    pages = kb.source(item).shared(bounded_pages).pages
    for judge in kb.shared(Copies).prose_judges(item, pages, names):
        yield from _of_page(judge)


def _in_cells(kb: Snapshot, item: Item, names: Mapping[str, Subject]) -> Iterator[Result]:
    """Yields the results of the cells whose row names a record, and whose column a field."""
    pages = kb.source(item).shared(bounded_pages).pages
    cells = {Place(item.address, at, figure.span) for at, page in pages for figure in cell_figures(page)}
    if cells:
        yield from (
            each for each in kb.shared(Copies).results(item, pages, names) if each.claim.place in cells
        )


def _is_near(result: Result, figure: Figure) -> bool:
    """A bound, a range, and a figure that is many times the field more likely speak of something else."""
    if figure.is_bound or figure.upper or not result.numbers:
        return False
    low, high = sorted((result.numbers[0], figure.number))
    return bool(high <= low * _MOST_GAP)


def differing_fields(kb: Snapshot, item: Item) -> Places[str]:
    """Returns, for each figure that differs from a field that it may copy, an expression that reads the field."""
    names = kb.shared(Subjects).among(kb.source(item).shared(names_of))
    found: dict[Place, str] = {}
    for result in (*_in_cells(kb, item, names), *_by_wording(kb, item, names)):
        figure = result.claim.stated
        if result.verdict == UNCHECKED and result.claim.is_copy and figure and _is_near(result, figure):
            field = next(iter(result.inputs())).place
            owner = "" if field.address == item.address else f"[[{kb.by_address[field.address].id}]]."
            found.setdefault(result.claim.figure_place, owner + format_field(field.at or ()))
    return Places(found.items())
