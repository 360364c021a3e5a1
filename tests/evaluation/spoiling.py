"""A check that needs no labels: spoil the result of each claim that holds, and see what the engine says."""

import re
from collections import Counter, defaultdict
from decimal import Decimal
from pathlib import Path

from validator.claims.agreement import Budget
from validator.claims.figure import Figure
from validator.claims.judge import Judgement
from validator.claims.read.table import table_claims
from validator.claims.reader import read_claims
from validator.claims.scope import Scope

from tests.support import verdicts
from validator.kb.facts import strings
from validator.kb.source import load_record
from validator.text.markdown import document_page, field_page

_DIGITS = re.compile(r"([0-9][0-9,]*(?:\.[0-9]+)?)([eE][-+]?[0-9]+)?")
_PREFIX = re.compile(r"\s*([kKMGTP])(?=i?[Bb]|FLOP|OP|Hz|W)")
_MOST_A_TEXT = 12  # a long table is sampled, since each spoil reads it again
_OTHER_PREFIX = {"k": "M", "K": "M", "M": "G", "G": "M", "T": "G", "P": "T"}


def results_that_hold(text, *, in_record=True):
    """The reader says where the results are. Only the engine's verdicts are scored."""
    page = field_page(text) if in_record else document_page("a.md", text)
    found = (*read_claims(page, Scope({} if in_record else None)), *table_claims(page, Budget()))
    held = (
        item.statement.stated for item in found if isinstance(item, Judgement) and item.verdict == "holds"
    )
    return [stated for stated in held if isinstance(stated, Figure)]


def _times(factor):
    def spoil(text, figure):
        start, end = figure.digits
        if (found := _DIGITS.fullmatch(text, start, end)) and figure.value and not figure.upper:
            value = Decimal(found[1].replace(",", "")) * Decimal(factor)
            return text[:start] + f"{value:{',' * (',' in found[1])}f}" + text[found.end(1) :]
        return None

    return spoil


def _sign(text, figure):
    start = figure.digits[0] - (text[figure.digits[0] - 1] == "$")
    if figure.sign:
        return text[: start - 1] + "+-"[figure.sign == "+"] + text[start:]
    is_free = not (figure.is_spelled or figure.upper) and figure.value
    return f"{text[:start]}-{text[start:]}" if is_free else None


def _prefix(text, figure):
    found = _PREFIX.match(text, figure.digits[1], figure.end)
    return found and text[: found.start(1)] + _OTHER_PREFIX[found[1]] + text[found.end(1) :]


SPOILERS = {
    "×10": _times("10"),
    "÷1,000": _times("0.001"),
    "×8": _times("8"),
    "sign": _sign,
    "prefix": _prefix,
}


def outcomes(text, *, in_record=True):
    """Each spoiler's name, the verdict that follows it, and the spoiled text."""
    results = results_that_hold(text, in_record=in_record)
    failures = verdicts(text, in_record=in_record).count("fails") if results else 0
    for figure in results[:: len(results) // _MOST_A_TEXT + 1]:
        for name, spoiler in SPOILERS.items():
            if not (spoiled := spoiler(text, figure)):
                continue
            if verdicts(spoiled, in_record=in_record).count("fails") > failures:
                verdict = "fails"
            else:
                held = results_that_hold(spoiled, in_record=in_record)
                verdict = "holds" if any(f.start <= figure.digits[0] <= f.end for f in held) else "unchecked"
            yield name, verdict, spoiled[max(figure.start - 150, 0) : figure.end + 60]


def texts_under(folder):
    """The text fields of the JSON records and the paragraphs of the documents, each with whether it is a field."""
    for path in sorted(Path(folder).rglob("*")):
        if path.suffix == ".md":
            yield from ((text, False) for text in re.split(r"\n\s*\n", path.read_text(errors="replace")))
        elif path.suffix == ".json" and "data" in path.parts:
            yield from ((text, True) for _, text in strings(load_record(path.name, path.read_bytes())))


def score(texts, show=lambda problem, text: None):
    """Verdicts by spoiler, and under "all"."""
    counts = defaultdict(Counter)
    for text, in_record in texts:
        for name, verdict, spoiled in outcomes(text, in_record=in_record):
            counts[name][verdict] += 1
            counts["all"][verdict] += 1
            if verdict != "fails":
                show(f"{name}, {verdict}", spoiled)
    return counts
