"""The sentence that a figure stands in, and the same sentence as it was at the base."""

import bisect
import re
from typing import NamedTuple

from validator.kb.change import Change
from validator.kb.snapshot import Snapshot
from validator.model import Place, Span
from validator.text.page import CELL, Block, Page, plain_page
from validator.text.sentences import sentence_spans

_NUMERAL = re.compile(r"[0-9][0-9,.]*[0-9]|[0-9]")
_LEAST_LIKENESS = 75


class Setting(NamedTuple):
    """Where a figure stands. A table's cell is a sentence of its own, and `whole` is then its table."""

    text: Place
    page: Page
    block: Block
    span: Span
    whole: Span
    header: str = ""  # that of its column

    @property
    def place(self) -> Place:
        """That of the sentence."""
        return self.text._replace(span=self.span)

    @property
    def prose(self) -> str:
        """The sentence, with its markup blanked."""
        return self.page.prose[slice(*self.span)]


class _Sentences:
    """The sentences of one text."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.spans: list[tuple[Span, Block]] = []
        for block in page.blocks:
            spans = (
                [(block.start, block.end)]
                if block.kind == CELL
                else sentence_spans(page.prose, block.start, block.end)
            )
            self.spans += ((span, block) for span in spans)
        self.by_shape: dict[str, list[str]] = {}
        for (start, end), _ in self.spans:
            self.by_shape.setdefault(_shape(page.prose[start:end]), []).append(page.prose[start:end])


def _shape(sentence: str) -> str:
    return " ".join(_NUMERAL.sub("#", sentence).split())


def _sentences(kb: Snapshot, text: Place) -> _Sentences:
    source = kb.source(kb.by_address[text.address])
    page = dict(source.pages).get(text.at) or plain_page(source.text_at(text))
    return _Sentences(page)


def setting_of(kb: Snapshot, place: Place) -> Setting | None:
    """Returns where the figure at a place stands, or None for a field's own number. In code, its line is its sentence."""
    if place.span is None:
        return None
    text, at = place._replace(span=None), place.span[1] - 1
    sentences = kb.remembered(_sentences, text)
    page = sentences.page
    index = bisect.bisect_right(sentences.spans, at, key=lambda each: each[0][0]) - 1
    if index < 0 or at >= sentences.spans[index][1].end:
        line = page.source.rfind("\n", 0, at) + 1, (page.source + "\n").index("\n", at)
        return Setting(text, page._replace(prose=page.source), Block("", *line), line, line)
    span, block = sentences.spans[index]
    for table in page.tables:
        if table.start <= at < table.end:
            row = table.rows[bisect.bisect_right(table.rows, at, key=lambda row: row[0][0]) - 1]
            column = max(bisect.bisect_right(row, at, key=lambda cell: cell[0]) - 1, 0)
            header = page.prose[slice(*table.rows[0][column])] if column < len(table.rows[0]) else ""
            return Setting(text, page, block, span, (table.start, table.end), header)
    return Setting(text, page, block, span, span)


def sentence_before(change: Change, setting: Setting) -> str:
    """Returns the sentence as it was at the base: the one that differs least, or itself if none is like it."""
    from rapidfuzz import fuzz, process

    sentence = setting.prose
    old = change.item_before(change.after.by_address[setting.text.address])
    if not (change.before and old and old.readable) or setting.text.path not in change.reached:
        return sentence
    if setting.text.at not in dict(change.before.source(old).texts):
        return sentence
    by_shape = change.before.remembered(_sentences, setting.text._replace(address=old.address)).by_shape
    shape = _shape(sentence)
    if shape not in by_shape:
        alike = [other for other in by_shape if other.count("#") == shape.count("#")]
        if not (nearest := process.extractOne(shape, alike, scorer=fuzz.ratio, score_cutoff=_LEAST_LIKENESS)):
            return sentence
        shape = nearest[0]
    choices = by_shape[shape]
    if sentence in choices:
        return sentence
    return max(choices, key=lambda choice: fuzz.ratio(sentence, choice))
