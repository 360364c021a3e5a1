"""The one finder of names: what a text may call a record by. Which of them are records is for the snapshot to say."""

import re
from collections.abc import Iterator
from functools import lru_cache

from validator.config.definitions import RecordType
from validator.kb.source import Source
from validator.model import FieldPath, Span
from validator.text.page import Page
from validator.text.words import FUNCTION_WORDS

NAME_COLUMNS = 3
# What makes a text worth reading even if it names no record.
SPEAKS_OF_ITSELF = re.compile(r"It(?:s| has| is rated)\s|_[a-z0-9]++\s*+(?:is|of|[:=])\s*+~?[0-9]")

_REST = r"[\w-]*+(?:\.\w[\w-]*+)*+"
_SIZE = r"[0-9.]++(?:x[0-9]++)?(?:[BT]|GB)\b"
_NUMBER = (
    r"(?:[0-9]{1,4}(?:\.[0-9])?\b(?![,.][0-9]|\s?(?:[A-Z]?[BWb]|[KMGT]i?[Bb]|T?(?:FL)?OP|%|/|-bit|ms|x)))"
)
# A wikilink, or words that each have a capital, a digit or two hyphens. Plain text is passed over in strides.
_NAME = re.compile(
    rf"""(?:[a-z ,:;()]*[ (]|[0-9][\w./-]*+|[^\w\[./-]++)*+
    (?: ( \[\[[^\[\]\n,]{{1,200}}\]\]
        | (?:[A-Z]|[a-z]++(?:[A-Z0-9]|-[a-z]++-|[-.][A-Z0-9])){_REST}
          (?:\s{{1,9}}+(?:[A-Z]{_REST}|[a-z]++[A-Z0-9]{_REST}|{_SIZE}{_REST}|{_NUMBER})){{0,6}} )
      | [\w./-]++ | \[ | \Z )""",
    re.VERBOSE,
)
_HAS_A_FIGURE = re.compile(r"[0-9](?<![\w.-].)").search
_FIRST_WORD = re.compile(r"([A-Z][a-z]*+)(?:\s++|\Z)")
_IN_CODE = re.compile(r"[`\s]*+([\w./-]{2,200})[`\s]*")
_CELL = re.compile(r"(\[\[[^\[\]]+\]\]|[^\[\]()*†‡]*[^\[\]()*†‡\s])\s*[*†‡]*\s*(.*)")
_LONGEST_CELL = 200


def names_in(text: str, start: int, end: int) -> Iterator[Span]:
    """Yields the span of each possible name in a stretch of text, without an opening word such as `The`."""
    for found in _NAME.finditer(text, start, end):
        if name := found[1]:
            if skipped := _opening(name.partition(" ")[0]):
                skipped = len(name) - len(name[skipped:].lstrip())
            if skipped < len(name):
                yield found.start(1) + skipped, found.end(1)


@lru_cache(maxsize=4096)
def _opening(word: str) -> int:
    """Returns the length of a word such as `The`, whose capital only opens a sentence, and 0 for any other."""
    found = _FIRST_WORD.match(word)
    return len(found[1]) if found and found[1].lower() in FUNCTION_WORDS else 0


def names_of_page(page: Page) -> list[Span]:
    """Returns the spans of a page's possible names, in order. A word in backticks is one, whatever its case."""
    spans = [span for block in page.blocks for span in names_in(page.prose, block.start, block.end)]
    in_code = [found.span(1) for span in page.code if (found := _IN_CODE.fullmatch(page.source, *span))]
    if not in_code:
        return spans
    apart: list[Span] = []
    for span in sorted((*in_code, *spans), key=lambda span: (span[0], -span[1])):
        if not apart or apart[-1][1] <= span[0]:
            apart.append(span)
    return apart


def spelled(prose: str, span: Span) -> str:
    """Returns the text at a span, with single spaces between its words."""
    return " ".join(prose[slice(*span)].split())


def name_of_cell(text: str) -> tuple[str, str]:
    """Returns what a table's cell names and any remark after that, or two empty texts if it names nothing."""
    found = _CELL.fullmatch(text) if len(text) < _LONGEST_CELL else None
    return (found[1], found[2]) if found and any(map(str.isalpha, found[1])) else ("", "")


def is_title(kind: RecordType | None, at: FieldPath | None) -> bool:
    """Says whether a field holds a record's own name or an alias, which makes no claim."""
    return bool(at and kind and at[0] in (*kind.name_fields, *kind.alias_fields))


def names_of(source: Source) -> list[str]:
    """Returns the sorted possible names in those of a source's texts that hold a figure."""
    kind = source.config.types.get(source.type_name)
    found = set()
    for at, page in source.pages:
        if is_title(kind, at) or not _HAS_A_FIGURE(page.prose):
            continue
        found.update([spelled(page.prose, span) for span in names_of_page(page)])
        for rows, _ in page.tables:
            cells = (*rows[0], *(span for row in rows for span in row[:NAME_COLUMNS]))
            found.update(name_of_cell(spelled(page.prose, span))[0] for span in cells)
    return sorted(found - {""})
