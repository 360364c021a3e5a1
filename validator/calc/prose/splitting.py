"""Cuts text into sentences of bounded length, which is what keeps reading linear in the text."""

import re
from collections.abc import Iterator

from validator.model import Span

MAX_SENTENCE = 1500
_SHORTEST_WRAPPED_LINE = 55

_FULL_STOP = re.compile(r"[.!?][\"')\]*]*+\s++")
_ABBREVIATION = re.compile(r"(?:^|[\s(])(?:vs|i\.e|e\.g|approx|cf|eq|fig|no|incl|ca|avg)$", re.IGNORECASE)
_ABBREVIATION_ENDS = frozenset("vs .e .g ox cf eq ig no cl ca vg".split())
_LINE = re.compile(r"[^\r\n]*+(?:\r\n|\r|\n|$)")
_MARKER = re.compile(r"[ \t]*+(?:[-*+•>]|#{1,6}|[0-9]{1,2}[.)])[ \t]+")


def blocks(text: str) -> Iterator[Span]:
    """Paragraphs, list items and table rows. A line that was only wrapped runs on."""
    if "\n" not in text and "\r" not in text:
        marker = _MARKER.match(text)
        yield marker.end() if marker else 0, len(text)
        return
    start, wrapped = 0, False
    for line in _LINE.finditer(text):
        content = line.group().strip()
        marker = _MARKER.match(text, line.start(), line.end())
        continues = content[:1].islower() or content[:1] in ("=", "≈", "(", "/") or wrapped
        if marker or not content or content[0] == "|" or not continues:
            if line.start() > start:
                yield start, line.start()
            start = marker.end() if marker else line.start()
        wrapped = (len(content) >= _SHORTEST_WRAPPED_LINE and content[0] not in "#|") or content.endswith(
            ("=", " x", ",")
        )
    if start < len(text):
        yield start, len(text)


def sentence_spans(text: str, start: int, end: int) -> Iterator[Span]:
    for stop in _FULL_STOP.finditer(text, start, end):
        at = stop.start()
        if text[at - 2 : at].lower() not in _ABBREVIATION_ENDS or not _ABBREVIATION.search(
            text[max(at - 7, start) : at]
        ):
            yield start, at
            start = stop.end()
    yield start, end


def bounded_spans(text: str, start: int, end: int) -> Iterator[tuple[int, int, bool]]:
    """Pieces of an over-long sentence, and whether each is cut only where clauses end."""
    clean_start = True
    while end - start > MAX_SENTENCE:
        cut = max(text.rfind(mark, start + MAX_SENTENCE // 2, start + MAX_SENTENCE) for mark in ("; ", ", "))
        clean_end, cut = cut > 0, cut if cut > 0 else start + MAX_SENTENCE
        yield start, cut, clean_start and clean_end
        start, clean_start = cut + clean_end, clean_end
    yield start, end, clean_start
