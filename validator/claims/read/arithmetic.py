"""Parses arithmetic out of a sentence, whether it was written plainly, in a code span or in LaTeX.

Nouns are labels on operands. A word with no figure beside it is a name, which the scope may know.
"""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field

from validator.calc.exact import ExpressionLimit
from validator.calc.rounding import read_number
from validator.calc.tree import Call, Chain, Expression, Name, Number, Prefix
from validator.calc.units import BANDWIDTH, FREQUENCY, PERCENT
from validator.claims.figure import Figure
from validator.claims.lexicon import CLASSES, FACTOR, NAME, PLAIN_WORD
from validator.claims.lexicon import PERCENT as PERCENT_SHAPE
from validator.claims.numerals import unit_named
from validator.claims.scope import Scope
from validator.claims.sentence import Sentence
from validator.text.latex import SEPARATOR
from validator.text.tokens import SUPERSCRIPTS

MAX_OPERATORS, MAX_BRACKETS = 100, 20

_NAMES = {"TIMES": "*", "DIVIDE": "/", "PLUS": "+", "MINUS": "-"}
SYMBOLS = {word: symbol for name, symbol in _NAMES.items() for word in CLASSES[name]}
_OPEN, _CLOSE, _STOP, _FUNCTION = (CLASSES[name] for name in ("OPEN", "CLOSE", "STOP", "FUNCTION"))
_FOLLOWS_OPERAND = CLASSES["OPERATOR"] | CLASSES["RELATION"] | _CLOSE
_IN_LABEL = {"a", "an", "the", "of", "per", "for", "and", "each", "in"}
_PLAIN_DIGITS = str.maketrans(SUPERSCRIPTS, "0123456789-")
_MAX_LABELS, _MAX_REMARK = 6, 18


@dataclass(slots=True)
class Side:
    """One side of an equation. Its tokens end at `end`, and the labels of its last operand at `after`."""

    tree: Expression
    first: int
    end: int
    after: int
    free: list[str] = field(default_factory=list)
    known: list[str] = field(default_factory=list)
    # Where a spaced dash or slash might be punctuation, the token after it.
    restarts: list[int] = field(default_factory=list)
    is_settings: bool = False  # as in `TP=8 x PP=4`

    @property
    def figure(self) -> Figure | None:
        return self.tree if isinstance(self.tree, Figure) and not self.known else None

    @property
    def is_arithmetic(self) -> bool:
        return isinstance(self.tree, Chain | Call | Prefix) and not (
            self.known and self.end == self.first + 1
        )


def name_at(sentence: Sentence, index: int) -> str:
    return re.sub("_+", "_", unicodedata.normalize("NFKC", sentence.raw(index))).rstrip("_")


def _with_shared_unit(terms: list[Expression]) -> list[Expression]:
    """In `640 GB - 405`, the bare number is in GB too."""
    units = [
        term.unit for term in terms if isinstance(term, Figure) and term.unit and term.unit is not PERCENT
    ]
    if not units or any(unit.scale != units[0].scale for unit in units):
        return terms
    return [
        term.with_unit(units[0]) if isinstance(term, Figure) and not term.unit and term.suffix == 1 else term
        for term in terms
    ]


class _Parser:
    def __init__(self, sentence: Sentence, scope: Scope, first: int, *, stops_at_dash: bool) -> None:
        self.sentence, self.scope, self.word = sentence, scope, sentence.word
        self.side = Side(Name(""), first, first, first)
        self.at = first
        self.stops_at_dash = stops_at_dash
        self.operators = self.depth = 0

    def is_label(self, index: int) -> bool:
        word = self.word(index)
        is_word = (word[:1].isalnum() or word.startswith("[[")) and word[0] < "\U0001d400"
        return is_word and word not in _STOP and word not in _FOLLOWS_OPERAND

    def is_spaced(self, index: int) -> bool:
        return not (self.sentence.is_joined(index) or self.sentence.is_joined(index + 1))

    def past_remark(self, index: int, *, follows_figure: bool) -> int:
        """Past `(K and V)`. A bracket that is joined to its operand multiplies it."""
        if self.word(index) == "(" and not self.sentence.is_joined(index):
            inside = self.sentence.words[index + 1 : index + _MAX_REMARK]
            remark = inside[: inside.index(")")] if ")" in inside else ["("]
            opens_with_word = (
                self.sentence.shape[index + 1 : index + 2] == PLAIN_WORD or self.word(index + 1) in _STOP
            )
            is_short = len(remark) < 8
            if "(" not in remark and (
                (is_short and follows_figure) or opens_with_word or remark.count("#") < 2
            ):
                return index + len(remark) + 2
        return index

    def past_labels(self, index: int) -> int:
        """Past the words that describe an operand, if an operator or a relation comes next."""
        at = index
        for _ in range(_MAX_LABELS + 1):
            at = self.past_remark(at, follows_figure=at == index)
            at += self.word(at) == "-" and self.word(at - 1) == "per"
            if self.word(at) in _FOLLOWS_OPERAND:
                is_named = self.sentence.shape[at - 1] == NAME or self.word(at - 1) in CLASSES["SETTING"]
                is_tied = self.sentence.is_joined(at) or (
                    is_named and self.word(at - 2) in ("for", "in", "and")
                )
                is_setting = self.word(at) == "=" and is_tied and self.word(at - 1) != ")"
                is_cut_short = self.word(at - 1) in _IN_LABEL - {"each"}
                return index if at > index and (is_setting or is_cut_short) else at
            if not (self.is_label(at) or self.word(at) in _IN_LABEL):
                break
            at += 1
        return index

    def operator(self, symbols: str, left: Expression) -> tuple[str, int]:
        """The next operator, if it is one of `symbols`, and where its operand starts."""
        at = (
            self.at
            if self.word(self.at) == "of" and isinstance(left, Figure) and left.unit is PERCENT
            else self.past_labels(self.at)
        )
        word, figure = self.word(at), self.sentence.figure(at)
        if (symbol := SYMBOLS.get(word, "?")) in symbols:
            if (
                at > self.at
                and self.sentence.is_joined(at)
                and unit_named(self.sentence.raw(at - 1))
                and isinstance(left, Name)
            ):
                return "", at  # the unit of `1024/c B/token`
            is_dash = symbol == "-" and word != "minus" and self.is_spaced(at) and not self.depth
            if (
                symbol == "-"
                and self.sentence.is_joined(at + 1)
                and not self.sentence.is_joined(at)
                and self.is_label(at + 1)
            ):
                return "", at  # an option, such as `-n 64`
            is_aside = self.stops_at_dash or (
                self.sentence.shape[at + 1 : at + 2] in (FACTOR, PERCENT_SHAPE)
                and self.word(at + 2) not in _FOLLOWS_OPERAND
            )
            return ("", at) if is_dash and is_aside else (symbol, at + 1)
        if "+" in symbols:
            return ("+", at) if figure and figure.sign and self.word(at + 1) in _FOLLOWS_OPERAND else ("", at)
        is_variable = word[:1] >= "\U0001d400" or word in ("¿", "frac", "sqrt")
        follows_term = self.word(at - 1) in ("#", ")", "¿") or self.word(at - 1) >= "\U0001d400"
        if (is_variable and follows_term) or (
            word in _OPEN and self.sentence.is_joined(at) and self.word(at - 1) in ("#", ")")
        ):
            return "*", at
        is_share = word == "of" and isinstance(left, Figure) and left.unit is PERCENT
        following = self.sentence.figure(at + 1 + (is_share and self.word(at + 1) in CLASSES["DETERMINER"]))
        is_bus = isinstance(left, Figure) and left.unit and left.unit.is_width and word in ("at", "@")
        is_clocked = is_bus and following and following.dimension in (BANDWIDTH, FREQUENCY)
        return ("*", at + 1) if (is_share and following) or is_clocked else ("", at)

    def chain(self, symbols: str) -> Expression | None:
        def operand() -> Expression | None:
            return self.chain("*/") if symbols == "+-" else self.power()

        if (first := operand()) is None:
            return None
        terms, signs = [first], []
        while (found := self.operator(symbols, terms[-1]))[0]:
            before, self.at = self.at, found[1]
            free, known = len(self.side.free), len(self.side.known)
            self.skip_leading_labels()
            if (term := operand()) is None:
                self.at, self.side.free[free:], self.side.known[known:] = before, [], []
                break
            if found[0] in "-/" and not self.depth and self.is_spaced(found[1] - 1):
                self.side.restarts.append(found[1])
            self.operators += 1
            if self.operators > MAX_OPERATORS:
                raise ExpressionLimit(
                    f"this arithmetic is longer than the limit of {MAX_OPERATORS} operators"
                )
            terms.append(term)
            signs.append(found[0])
            if self.word(found[1] - 1) == "//":
                terms, signs = (
                    [Call("floor", (Chain(terms[0], tuple(zip(signs, terms[1:], strict=True))),))],
                    [],
                )
        terms = _with_shared_unit(terms) if symbols == "+-" and signs else terms
        return Chain(terms[0], tuple(zip(signs, terms[1:], strict=True))) if signs else terms[0]

    def skip_leading_labels(self) -> None:
        """`x head_dim 128`, `x the 8 heads`, `x PP=4`."""
        at = self.at
        while at < self.at + 4 and (self.is_label(at) or self.word(at) in ("the", "a", "an", "factor", "of")):
            at += 1
        is_setting = at == self.at + 1 and self.word(at) == "=" and self.sentence.is_joined(at)
        if (
            is_setting
            and self.word(self.side.first - 1) == "="
            and self.sentence.is_joined(self.side.first - 1)
        ):
            at, self.side.is_settings = at + 1, True
        if self.sentence.figure(at):
            self.at = at

    def power(self) -> Expression | None:
        if (base := self.atom()) is None:
            return None
        word = self.word(self.at)
        if (
            word
            and word[0] in SUPERSCRIPTS
            and re.fullmatch("-?[0-9]{1,3}", digits := word.translate(_PLAIN_DIGITS))
        ):
            self.at += 1
            number = Number(read_number(digits.lstrip("-")), None)
            return base.joined("^", Prefix("-", number) if digits[0] == "-" else number)
        if word in ("^", "**"):
            self.at += 1
            exponent = self.nested(self.power)
            # `2^30 B` is so many bytes.
            if isinstance(exponent, Figure) and exponent.unit:
                return base.joined("^", exponent.with_unit(None)) * Number(read_number("1"), exponent.unit)
            return exponent and base.joined("^", exponent)
        return base

    def nested(self, parse: Callable[[], Expression | None]) -> Expression | None:
        self.depth += 1
        try:
            if self.depth > MAX_BRACKETS:
                raise ExpressionLimit(f"this arithmetic is nested deeper than the limit of {MAX_BRACKETS}")
            return parse()
        finally:
            self.depth -= 1

    def arguments(self) -> list[Expression] | None:
        """What stands between the bracket at `at` and its partner."""
        found: list[Expression] = []
        while not found or self.word(self.at) in (",", SEPARATOR):
            self.at += 1
            self.skip_leading_labels()
            if (argument := self.nested(lambda: self.chain("+-"))) is None:
                return None
            found.append(argument)
            self.at = self.past_labels(self.at)
        self.at += 1
        return found if self.word(self.at - 1) in _CLOSE else None

    def atom(self) -> Expression | None:
        at, word = self.at, self.word(self.at)
        if figure := self.sentence.figure(at):
            self.at += 1
            is_coefficient = figure.foreign and self.scope.value_of(figure.foreign)
            if is_coefficient or figure.foreign[:1] >= "\U0001d400":
                return Number(figure.written, None) * self.named(
                    unicodedata.normalize("NFKC", figure.foreign)
                )
            return None if figure.is_verbal else figure
        if word in _OPEN:
            inside = self.arguments()
            return inside[0] if inside and len(inside) == 1 else None
        if (SYMBOLS.get(word) == "-" and self.sentence.is_joined(at + 1)) or word == "√":
            self.at += 1
            operand = self.nested(self.power)
            return operand and (Call("sqrt", (operand,)) if word == "√" else Prefix("-", operand))
        if word in _FUNCTION and self.word(at + 1) in _OPEN:
            self.at += 1
            if not (arguments := self.arguments()) or (
                word not in ("min", "max") and len(arguments) != 1 + (word == "frac")
            ):
                return None
            return arguments[0] / arguments[1] if word == "frac" else Call(word, tuple(arguments))
        if not (self.is_label(at) or word[:1] >= "\U0001d400" or word in ("¿", "a")):
            return None
        self.at += 1
        if self.word(self.at) in _OPEN and self.sentence.is_joined(self.at):
            self.side.free.append("")  # a function that is not known
            return Name("") if self.arguments() else None
        is_phrase = (self.word(at - 1) == "¿" and self.sentence.is_joined(at)) or (
            self.sentence.shape[at] == PLAIN_WORD and self.sentence.shape[at - 1 : at] in (PLAIN_WORD, NAME)
        )
        return self.named("" if is_phrase or word[0] == "¿" else name_at(self.sentence, at))

    def named(self, name: str) -> Expression:
        value = self.scope.value_of(name)
        (self.side.free if value is None else self.side.known).append(name)
        return value or Name(name)


def side_at(sentence: Sentence, scope: Scope, first: int, *, stops_at_dash: bool = False) -> Side | None:
    """The longest expression that starts at a token. Raises `ExpressionLimit`."""
    parser = _Parser(sentence, scope, first, stops_at_dash=stops_at_dash)
    if not (tree := parser.chain("+-")):
        return None
    side = parser.side
    side.tree, side.end, side.after = tree, parser.at, parser.past_labels(parser.at)
    return side
