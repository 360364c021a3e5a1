"""Parses the expression language into a tree. Nothing here, or anywhere, is `eval`ed."""

import re
from functools import lru_cache

from validator.calc.exact import CalcError, ExpressionLimit
from validator.calc.rounding import read_number
from validator.calc.tree import (
    DESCENDING,
    Call,
    Chain,
    Expression,
    Items,
    Member,
    Name,
    Number,
    Prefix,
    Record,
    Select,
    Text,
)
from validator.calc.units import COUNT_SUFFIXES, CURRENCY_SIGNS, UNITS, Unit, find_unit
from validator.model import did_you_mean, quote

MAX_LENGTH = 2000
MAX_NESTING = 40
_MOST_UNIT_PARTS = 6


_TOKEN = re.compile(
    r"""\s*+(?:
      (?P<number>(?:[0-9]+(?:_[0-9]+)*(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    | (?P<record>\[\[[^\[\]]*\]\])
    | (?P<text>"[^"]*"|'[^']*')
    | (?P<name>°?[^\W\d]\w*)
    | (?P<symbol>\*\*|[<>=!]=|\S)
    )""",
    re.VERBOSE,
)
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?:,[0-9]{3})+(?![0-9])(?:\.[0-9]+)?")
_UNIT_WORD = re.compile(rf"(?:°?[^\W\d]\w*+|[%{CURRENCY_SIGNS}])(?![(.\[]\D)")
_UNIT_PART = re.compile(rf"[-/]{_UNIT_WORD.pattern}|\^2(?![0-9.])")
_SIGNS = tuple(sign for sign in CURRENCY_SIGNS if sign in UNITS)
_FACTOR = re.compile(r"[x×](?=\s*(?:[*/)\],^]|[-+] |to |\Z))")
_SPELLINGS = {"×": "*", "·": "*", "÷": "/", "−": "-", "**": "^", "≈": "~", "≤": "<=", "≥": ">=", "≠": "!="}
_LEVELS = (("or",), ("and",), ("==", "!=", "<", "<=", ">", ">=", "in", "not"), ("+", "-"), ("*", "/", "x"))
_NOT_LEVEL = 2
_DIRECTIONS = ("ascending", DESCENDING)


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.depth = 0
        self.in_arguments = False
        self.is_compared = False  # it has met a comparison, `and` or `or`
        self._seek(0)

    def _seek(self, offset: int) -> None:
        match = _TOKEN.match(self.text, offset)
        self.kind = (match.lastgroup or "") if match else "end"
        self.start, self.end = match.span(self.kind) if match else (len(self.text), len(self.text))
        token = self.text[self.start : self.end]
        self.token = _SPELLINGS.get(token, token)

    def _take(self) -> str:
        token = self.token
        self._seek(self.end)
        return token

    def _accept(self, token: str) -> bool:
        return self.token == token and bool(self._take())

    def _expect(self, token: str) -> None:
        if not self._accept(token):
            raise self.unexpected(f"`{token}`")

    def unexpected(self, wanted: str) -> CalcError:
        found = "the end" if self.kind == "end" else quote(self.token)
        message = f"expected {wanted}, but found {found}"
        if self.token == "=" and (self.depth or self.is_compared):
            return CalcError(message, self.start, help="to compare two values, write `==`")
        if self.token in ("desc", "asc", "DESC", "ASC"):
            return CalcError(message, self.start, help="write `descending` or `ascending` in full")
        if self.token in ("“", "”", "‘", "’"):
            return CalcError(
                message, self.start, help='put a text between straight quotation marks, as in "fp8"'
            )
        return CalcError(message, self.start)

    def _descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise ExpressionLimit(
                f"the expression is nested deeper than the limit of {MAX_NESTING}", self.start
            )

    def expression(self, level: int = 0) -> Expression:
        if level == len(_LEVELS):
            return self._signed()
        if level == _NOT_LEVEL and self._accept("not"):
            self._descend()
            operand = self.expression(level)
            self.depth -= 1
            return Prefix("not", operand)
        first, rest = self.expression(level + 1), []
        while self.token in _LEVELS[level]:
            symbol = self._take().replace("x", "*")
            self.is_compared |= level <= _NOT_LEVEL
            if symbol == "not":
                self._expect("in")
                symbol = "not in"
            rest.append((symbol, self.expression(level + 1)))
        return Chain(first, tuple(rest)) if rest else first

    def _signed(self) -> Expression:
        depth = self.depth
        self._descend()
        if self.token in ("-", "+"):
            result: Expression = Prefix(self._take(), self._signed())
        else:
            result = self._postfix()
            if self._accept("^"):
                result = Chain(result, (("^", self._signed()),))
        self.depth = depth
        return result

    def _postfix(self) -> Expression:
        result = self._primary()
        while self.token in (".", "["):
            self._descend()
            if self._take() == "[":
                selector = self.expression()
                result = (
                    Member(result, selector.text) if isinstance(selector, Text) else Select(result, selector)
                )
                self._expect("]")
            elif self.kind == "name":
                result = Member(result, self._take())
            else:
                raise self.unexpected("a field name")
        return result

    def _primary(self) -> Expression:
        if self.kind == "number" or self.token in (*_SIGNS, "~"):
            return self._range(self._number())
        if self.kind == "text":
            return Text(self._take()[1:-1])
        if self.kind == "record":
            inside = self.token[2:-2].partition("|")[0]
            start = self.start + 2 + len(inside) - len(inside.lstrip())
            self._take()
            return Record(inside.strip(), (start, start + len(inside.strip())))
        if self.kind == "name":
            name = self._take()
            return self._call(name) if self._accept("(") else Name(name)
        if self._accept("["):
            return self._items()
        if not self._accept("("):
            raise self.unexpected("a number, a field or a function")
        outer, self.in_arguments = self.in_arguments, False
        inner = self.expression()
        self.in_arguments = outer
        self._expect(")")
        return inner

    def _items(self) -> Items:
        items = []
        outer, self.in_arguments = self.in_arguments, True
        while not self._accept("]"):
            items.append(self.expression())
            if self.token != "]" and not self._accept(","):
                raise self.unexpected("`,` or `]`")
        self.in_arguments = outer
        return Items(tuple(items))

    def _call(self, function: str) -> Call:
        arguments: list[Expression] = []
        keywords = []
        outer, self.in_arguments = self.in_arguments, True
        while not self._accept(")"):
            if self.kind == "name" and re.compile(r"\s*=(?!=)").match(self.text, self.end):
                name = self._take()
                self._take()
                keywords.append((name, self.expression()))
            else:
                argument = self.expression()
                if function == "sort" and arguments and self.token in _DIRECTIONS:
                    argument = Prefix(DESCENDING, argument) if self._take() == DESCENDING else argument
                arguments.append(argument)
            if self.token != ")" and not self._accept(","):
                raise self.unexpected("`,` or `)`")
        self.in_arguments = outer
        return Call(function, tuple(arguments), tuple(keywords))

    def _range(self, low: Number) -> Expression:
        """Reads on after a number in case it opens a range. `4 to 5 GB` is the list of its ends."""
        if self.token != "to":
            return low
        self._take()
        high = self._number()
        return Items((Number(low.written, low.unit or high.unit, low.hedged, low.suffix), high))

    def _number(self) -> Number:
        hedged = self._accept("~")
        currency = self._take() if self.token in _SIGNS else ""
        if self.kind != "number":
            raise self.unexpected("a number")
        digits, end = self.token, self.end
        if grouped := _THOUSANDS.match(self.text, self.start):
            if self.in_arguments:
                raise CalcError(
                    f"{quote(grouped.group())} could be one argument or two: drop the comma or add a space",
                    self.start,
                )
            digits, end = grouped.group(), grouped.end()
        written, suffix = read_number(digits), 1
        word = _UNIT_WORD.match(self.text, end)
        # Attached, `B` is billions; apart, it is bytes.
        if word and word.group() in COUNT_SUFFIXES and self.text[word.end() : word.end() + 2] != "/s":
            suffix, end = COUNT_SUFFIXES[word.group()], word.end()
            written = written.times(suffix)
        elif factor := _FACTOR.match(self.text, end):
            end = factor.end()
        self._seek(end)
        if len(self.token) > 1 and self.token in COUNT_SUFFIXES:
            written, end = written.times(COUNT_SUFFIXES[self.token]), self.end
            self._take()
        if currency:
            return Number(written, self._unit(currency, end), hedged)
        if (
            self.text[self.start : self.end] == "-"
            and self.text.startswith("bit", self.end)
            and self.start == end
        ):
            self._take()
        if self.token in ("and", "or", "x", "in", "not", "to", *_DIRECTIONS) or not (
            self.kind == "name" or self.token in ("%", *_SIGNS)
        ):
            return Number(written, None, hedged, suffix)
        return Number(written, self._unit(self.token, self.end), hedged, suffix)

    def _unit(self, symbol: str, end: int) -> Unit:
        """Returns the longest unit that opens with `symbol` and has no spaces, such as `GB/s`, `GPU-hours` or `mm^2`."""
        longer, at = symbol, end
        for _ in range(_MOST_UNIT_PARTS):
            if not (part := _UNIT_PART.match(self.text, at)):
                break
            longer, at = longer + part[0], part.end()
            if find_unit(longer):
                symbol, end = longer, at
        unit = find_unit(symbol)
        if unit is None:
            by_case = [name for name in UNITS if name.lower() == symbol.lower()]
            hint = (
                f"did you mean {' or '.join(map(quote, by_case))}?"
                if by_case
                else did_you_mean(symbol, UNITS)
            )
            raise CalcError(f"{quote(symbol)} is not a unit" + (f"; {hint}" if hint else ""), self.start)
        self._seek(end)
        return unit


@lru_cache(maxsize=4096)
def parse(text: str) -> Expression:
    """Returns the tree of an expression. Raises `CalcError` if it is malformed, too long or too deep."""
    if len(text) > MAX_LENGTH:
        raise ExpressionLimit(f"the expression is longer than the limit of {MAX_LENGTH:,} characters")
    parser = _Parser(text)
    expression = parser.expression()
    if parser.kind != "end":
        raise parser.unexpected("an operator")
    return expression
