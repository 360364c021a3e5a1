"""Parses a working file. Each line stands alone, so one that is broken hides no other."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from validator.calc import tree
from validator.calc.evaluate import compiled
from validator.calc.exact import CalcError
from validator.calc.parser import parse
from validator.calc.units import UNITS, Unit, find_unit
from validator.model import Span, did_you_mean, quote
from validator.presets import functions  # noqa: F401 - importing it completes the expression language
from validator.text.whole_figures import whole_figure

MAX_LINES, MAX_LENGTH, MAX_HOLES = 20_000, 2_000, 64
NAME = r"[^\W\d]\w*"
FIELD = r"(?:\[\[[^\[\]]+\]\])?[\w.\[\]-]*"
HOLE = re.compile(rf"\{{\s*(?:({NAME})(?:\s+([^{{}}]*[^{{}}\s]))?\s*)?\}}")
RESERVED = frozenset("x and or not in to true false outer record from assumed".split())

_LINE = re.compile(r"[^\s\ufeff](?:[^\r\n]*[^\s])?")
_QUOTATION = re.compile(rf"""(?P<field>{FIELD})\s*["“”„](?P<text>.*)["“”](?:\s*#.*)?""")
# A name, or the path of a field. Brackets hold an index, or a condition that chooses a row.
_TARGET = rf"""(?:\[\[[^\[\]]+\]\]\.)?{NAME}(?:\.{NAME}|\[(?:"[^"]*"|'[^']*'|[^\[\]"'])++\])*+"""
_EQUATION = re.compile(rf"({_TARGET})\s*=(?!=)\s*(.*)")
_INPUT = re.compile(
    rf"({_TARGET}(?:\s*,\s*{_TARGET})*)\s+(?:assumed|from\s*\[\[\s*([^\[\]|]*[^\[\]|\s])\s*(?:\|[^\[\]]*)?\]\])"
)
_COMPARES = re.compile(r"""(?:"[^"]*"|'[^']*'|[^"'])*?(?:[<>≤≥≠]|[=!]=)""")
_OWN_RECORD = re.compile(r"\[\[\s*([^\[\]]*?)\s*\]\]")
_COMMENT = re.compile(r"""(?:[^#"'\[]|"[^"]*"|'[^']*'|\[\[[^\[\]]*\]\]|["'\[])*+""")
_KINDS = 'write `"text {name} text"`, `name = EXPRESSION`, `name assumed`, or a condition such as `a <= b`'
_ADVICE = (
    (
        r"""[\w.\[\]-]*\s*["“”„]""",
        'a quotation stands on one line, from its first `"` to its last, with nothing after it',
    ),
    (r"['‘]", 'a quotation is in double quotation marks: `"text {name} text"`'),
    (
        r"[\w\s,]+\sfrom\b",
        'write `name = printed([[id]], "ROW", "COLUMN")` for a source, or `name = [[id]].field` for a field',
    ),
    (r"[\w\s,]*\bassumed?\b", "write `name assumed`, and put any reason after a `#`"),
    (
        r"[^=]+=",
        "the left side of `=` is one name or field; to say that two calculations are equal, write `==`",
    ),
)


class Gap(NamedTuple):
    """A hole of a quotation."""

    name: str
    unit: Unit | None
    span: Span


class Quotation(NamedTuple):
    """A line that quotes the text, with a hole for each figure.

    `pieces` are the texts around its gaps, one more than those. `inside` is all between its quotation marks.
    """

    span: Span
    field: str
    pieces: list[str]
    gaps: list[Gap]
    inside: Span


class Equation(NamedTuple):
    """A line `name = EXPRESSION`. `start` is the offset of its expression."""

    span: Span
    name: str
    expression: str
    start: int


class Condition(NamedTuple):
    """A line such as `need <= card`, which must be true."""

    span: Span
    expression: str


class InputLine(NamedTuple):
    """One name of a line `name from [[id]]`, or of `name assumed`, which has no `source`."""

    span: Span
    name: str
    source: str
    source_span: Span


class Broken(NamedTuple):
    """A line that is at fault. `names` are those that it would have given a meaning."""

    span: Span
    message: str
    help: str
    names: tuple[str, ...] = ()
    candidates: tuple[str, ...] = ()


Line = Quotation | Equation | Condition | InputLine | Broken


def _unit(symbol: str) -> Unit | None:
    """Returns the unit that a hole gives, or None for `x`. Nouns may stand in it, as in `$/GPU-hour`."""
    if symbol in ("x", "×"):
        return None
    if symbol[0] == "$":
        figure = whole_figure(f"$1{symbol[1:]}")
    elif symbol[0] == "/":
        figure = whole_figure(f"1{symbol}")
    else:
        figure = whole_figure(f"1 {symbol}")
    if unit := find_unit(symbol) or (figure and figure.unit):
        return unit
    hint = did_you_mean(symbol, UNITS) or "a count of things needs none, and a name has no spaces"
    raise CalcError(f"{quote(symbol)} is not a unit; {hint}")


def _require_free(name: str) -> None:
    if name in RESERVED:
        raise CalcError(f"{quote(name)} is a word of the language, and so cannot be a name")


def _quotation(found: re.Match[str], start: int) -> Line:
    span = (start, start + found.end())
    text, offset = found["text"], start + found.start("text")
    holes = list(HOLE.finditer(text))
    names = tuple(hole[1] for hole in holes if hole[1])
    if not holes:
        return Broken(span, "this quotation has no hole", "write `{name}` in place of a figure and its unit")
    if len(holes) > MAX_HOLES:
        return Broken(span, f"this quotation has more than the limit of {MAX_HOLES} holes", "split it", names)
    gaps = []
    for hole in holes:
        place = (offset + hole.start(), offset + hole.end())
        try:
            _require_free(hole[1] or "")
            gaps.append(Gap(hole[1] or "", _unit(hole[2]) if hole[2] else None, place))
        except CalcError as error:
            return Broken(place, error.message, "write `{name}`, or `{name UNIT}` as in `{price $/h}`", names)
    edges = [0, *(end for hole in holes for end in hole.span()), len(text)]
    pieces = [text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True)]
    return Quotation(span, found["field"], pieces, gaps, (offset, offset + len(text)))


def _advice(error: CalcError, expression: str) -> str:
    """Says what to write in place of an expression that cannot be read."""
    if error.help:
        return error.help
    if error.message.endswith("`=`"):
        return "an equation has one `=`, and no result: that stands in the text"
    if "{" in expression.replace("{}", ""):
        return "write a name without its braces"
    return "`kbcheck calc --functions` lists the functions; only a number takes a unit, as in `n * 2 B`"


def _equation(found: re.Match[str], start: int) -> Line:
    span = (start, start + found.end())
    name, expression = found.groups()
    try:
        _require_free(name)
        compiled(expression)
    except CalcError as error:
        return Broken(span, error.message, _advice(error, expression), (name,))
    return Equation(span, name, expression, start + found.start(2))


def _condition(code: str, start: int) -> Line:
    span = (start, start + len(code))
    try:
        compiled(code)
    except CalcError as error:
        help = "a condition compares with `<`, `<=`, `>`, `>=`, `==` or `!=`, as in `need <= card`"
        return Broken(span, error.message, error.help or help)
    return Condition(span, code)


def _parsed(line: str, start: int) -> Iterator[Line]:
    span = (start, start + len(line))
    if len(line) > MAX_LENGTH:
        yield Broken(span, f"this line is longer than the limit of {MAX_LENGTH:,} characters", "split it")
        return
    code = (_COMMENT.match(line) or [line])[0].rstrip()
    if found := _QUOTATION.fullmatch(line):
        yield _quotation(found, start)
    elif found := _EQUATION.fullmatch(code):
        yield _equation(found, start)
    elif found := _INPUT.fullmatch(code):
        source = (start + found.start(2), start + found.end(2)) if found[2] else span
        for name in re.finditer(_TARGET, found[1]):
            yield InputLine((start + name.start(), start + name.end()), name[0], found[2] or "", source)
    elif _COMPARES.match(code) and not HOLE.search(code.replace("{}", "")):
        yield _condition(code, start)
    else:
        help = next((advice for shape, advice in _ADVICE if re.match(shape, line)), _KINDS)
        names = tuple(hole[1] for hole in HOLE.finditer(line) if hole[1])
        yield Broken(span, "this line is no quotation, equation, condition or input", help, names)


@lru_cache(maxsize=8)
def parse_lines(text: str) -> list[Line]:
    """Returns the parsed lines of a working file, without its comments and blank lines."""
    found: list[Line] = []
    for number, line in enumerate(line for line in _LINE.finditer(text) if line[0][0] != "#"):
        if number == MAX_LINES:
            message = (
                f"the file has more than the limit of {MAX_LINES:,} lines, so from here on it is not read"
            )
            return [*found, Broken(line.span(), message, "split the text that it is about")]
        found += _parsed(line[0], line.start())
    return found


def _records_in(expression: str, start: int) -> Iterator[tuple[int, int, str]]:
    for node in tree.walk(parse(expression)):
        if isinstance(node, tree.Record):
            yield start + node.span[0], start + node.span[1], node.reference


def references(lines: list[Line]) -> list[tuple[int, int, str]]:
    """Returns the start, the end and the id of each `[[id]]` that the lines read or cite, in order."""
    found: set[tuple[int, int, str]] = set()
    for line in lines:
        start = line.span[0]
        if isinstance(line, InputLine | Equation | Quotation):
            path = line.field if isinstance(line, Quotation) else line.name
            if own := _OWN_RECORD.match(path):
                found.add((start + own.start(1), start + own.end(1), own[1]))
        if isinstance(line, InputLine) and line.source:
            found.add((*line.source_span, line.source))
        elif isinstance(line, Equation):
            found.update(_records_in(line.expression, line.start))
        elif isinstance(line, Condition):
            found.update(_records_in(line.expression, start))
    return sorted(found)
