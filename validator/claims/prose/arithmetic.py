"""Parses arithmetic out of a sentence, whether it was written plainly, in a code span or in LaTeX."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from validator.calc.dimensions import BANDWIDTH, FREQUENCY
from validator.calc.exact import ExpressionLimit
from validator.calc.figure import Figure
from validator.calc.rounding import read_number
from validator.calc.tree import Call, Chain, Expression, Number, Prefix
from validator.calc.units import PERCENT, Unit
from validator.claims.prose.passage import Passage
from validator.text.latex import SEPARATOR
from validator.text.numerals import PLAIN_DIGITS, SUPERSCRIPTS
from validator.text.tokens import Sentence
from validator.text.unit_words import unit_named
from validator.text.words import describes, word_set

MAX_OPERATORS, MAX_BRACKETS = 100, 20

OPERATORS = {
    **dict.fromkeys("x × * · ⋅ ∗ ✕ times multiplied".split(), "*"),
    **dict.fromkeys("/ ÷ divided".split(), "/"),
    **dict.fromkeys("+ plus".split(), "+"),
    **dict.fromkeys("- − – minus".split(), "-"),
    **dict.fromkeys(("^", "**"), "^"),
}
RELATIONS = word_set("= ≈ ~= =~ ≃ ≅")
OPEN, CLOSE = word_set("( ["), word_set(") ]")
FUNCTIONS = word_set("sqrt ceil floor log2 log10 ln min max abs frac")
# These act on an operand, so they cannot be passed over as words about it.
OPAQUE = word_set("mod modulo log exp sin cos tan pi squared cubed choose xor factorial percent root sum")
_AMONG_LABELS = word_set("of per each")
_MAX_LABELS, _MAX_REMARK = 6, 8
_MATHEMATICAL = re.compile("[\u0370-\u03ff\u2070-\u209f\U0001d400-\U0001d7ff]").search
_ONE = read_number("1")


def is_label(word: str) -> bool:
    """Says whether a word may describe an operand, as `layers` does. A letter by itself is a variable."""
    is_word = len(word) > 1 and describes(word) and (word.isascii() or not _MATHEMATICAL(word))
    return is_word and word not in OPERATORS and word not in OPAQUE


@dataclass(slots=True)
class Side:
    """One side of an equation. Its tokens end at `end`, and the words about its last operand at `after`."""

    first: int
    tree: Expression = field(default_factory=Expression)
    end: int = 0
    after: int = 0
    nouns: dict[Figure, list[str]] = field(default_factory=dict)
    # Where a spaced dash or slash might be punctuation, the token after it.
    restarts: list[int] = field(default_factory=list)
    has_names: bool = False
    doubt: str = ""

    @property
    def figure(self) -> Figure | None:
        """Returns the figure, if the side is one that is written out, and not a name that stands for one."""
        return self.tree if isinstance(self.tree, Figure) and not self.has_names else None

    @property
    def is_arithmetic(self) -> bool:
        """Says whether the side is more than a single figure."""
        return not isinstance(self.tree, Figure)


def _with_shared_unit(terms: list[Expression]) -> list[Expression]:
    """Gives the bare terms of a sum the unit that the others share: in `640 GB - 405`, 405 is in GB too."""
    units = [term.unit for term in terms if isinstance(term, Figure) and term.unit not in (None, PERCENT)]
    if len({unit.scale for unit in units if unit}) != 1:
        return terms
    return [term.in_unit(units[0]) if isinstance(term, Figure) and term.is_bare else term for term in terms]


def _so_many(power: Expression, unit: Unit | None) -> Expression:
    """Returns a power times one of its unit, if it has a unit: `2^30 B` is so many bytes."""
    return power * Figure(_ONE, (-1, -1)).replace(unit=unit, text=f"1 {unit.symbol}") if unit else power


class _Parser:
    def __init__(self, sentence: Sentence, passage: Passage | None, first: int) -> None:
        self.sentence, self.passage, self.word = sentence, passage, sentence.word
        self.side, self.at = Side(first), first
        self.operators = self.depth = 0

    def _past_remark(self, at: int) -> int:
        """Returns the index past a remark such as `(K and V)`, or `at` if there is none.

        A bracket that is joined to its operand multiplies it.
        """
        if self.word(at) == "(" and not self.sentence.is_joined(at):
            for end in range(at + 1, at + _MAX_REMARK):
                if self.word(end) == ")":
                    return end + 1
                if self.sentence.figure(end) or self.word(end) in RELATIONS:
                    break
        return at

    def _past_label(self, at: int) -> int:
        word = self.word(at)
        is_rate = word == "/" and is_label(self.word(at - 1)) and self.word(at + 1).isalpha()
        if is_rate and self.sentence.is_joined(at) and self.sentence.is_joined(at + 1):
            return at + 2
        if is_label(word) or word in _AMONG_LABELS:
            return at + 1
        return self._past_remark(at)

    def past_labels(self, start: int) -> int:
        """Returns the index past the words about an operand if the arithmetic goes on there, or else `start`."""
        at = start
        for _ in range(_MAX_LABELS):
            word, following = self.word(at), self._past_label(at)
            if following == at:
                is_setting = word == "=" and self.sentence.is_joined(at) and self.word(at - 1) != ")"
                goes_on = word in OPERATORS or word in RELATIONS or word in CLOSE
                return at if goes_on and not is_setting else start
            at = following
        return start

    def _unwritten_times(self, left: Expression) -> int:
        """Returns how many tokens stand for "times" in `2(3 + 4)`, `5% of 80` or `320-bit at 14 Gbps`, or else -1."""
        word, following = self.word(self.at), self.sentence.figure(self.at + 1)
        if word == "(" and self.sentence.is_joined(self.at):
            return 0
        if not (isinstance(left, Figure) and left.unit and following):
            return -1
        is_bus = left.unit.is_width and word in ("at", "@") and following.dimension in (BANDWIDTH, FREQUENCY)
        return 1 if is_bus or (left.unit is PERCENT and word == "of") else -1

    def _operator(self, symbols: str, left: Expression) -> tuple[str, int]:
        """Returns the next operator, or "" if it is not one of `symbols`, and where its operand starts."""
        if "*" in symbols and (size := self._unwritten_times(left)) >= 0:
            return "*", self.at + size
        at = self.past_labels(self.at)
        symbol = OPERATORS.get(self.word(at), "?")
        return (symbol if symbol in symbols else ""), at + 1 + (self.word(at + 1) == "by")

    def _note_operator(self, symbol: str, operand: int) -> None:
        self.operators += 1
        if self.operators > MAX_OPERATORS:
            raise ExpressionLimit(f"this arithmetic is longer than the limit of {MAX_OPERATORS} operators")
        if symbol in "-/" and not self.depth and not self.sentence.is_joined(operand):
            self.side.restarts.append(operand)

    def chain(self, symbols: str = "+-") -> Expression | None:
        """Parses a sum, or a product if `symbols` is `*/`. Returns None if no operand starts here."""

        def operand() -> Expression | None:
            return self.chain("*/") if symbols == "+-" else self._power()

        if (first := operand()) is None:
            return None
        terms, signs = [first], []
        while True:
            symbol, operand_at = self._operator(symbols, terms[-1])
            if not symbol:
                break
            before = self.at
            self.at = self._past_leading_label(operand_at)
            if (term := operand()) is None:
                self.at = before
                break
            self._note_operator(symbol, operand_at)
            terms.append(term)
            signs.append(symbol)
        if not signs:
            return first
        if symbols == "+-":
            terms = _with_shared_unit(terms)
        return Chain(terms[0], tuple(zip(signs, terms[1:], strict=True)))

    def _past_leading_label(self, at: int) -> int:
        """Returns the index past a label that stands before its figure, as in `x head_dim 128`."""
        is_named = is_label(self.word(at)) and self.word(at) not in FUNCTIONS and self.sentence.figure(at + 1)
        return at + bool(is_named)

    def _power(self) -> Expression | None:
        if (base := self._atom()) is None:
            return None
        word = self.word(self.at)
        if word[:1] in SUPERSCRIPTS and re.fullmatch("-?[0-9]{1,3}", digits := word.translate(PLAIN_DIGITS)):
            self.at += 1
            number = Number(read_number(digits.lstrip("-")), None)
            power = base.joined("^", Prefix("-", number) if digits[0] == "-" else number)
            unit = unit_named(self.sentence.raw(self.at)) if self.word(self.at) else None
            self.at += bool(unit)
            return _so_many(power, unit)
        if OPERATORS.get(word) != "^":
            return base
        self.at += 1
        exponent = self._nested(self._power)
        if isinstance(exponent, Figure) and exponent.unit:
            return _so_many(
                base.joined("^", exponent.replace(unit=None, text=str(exponent.number))), exponent.unit
            )
        return exponent and base.joined("^", exponent)

    def _nested(self, parse: Callable[[], Expression | None]) -> Expression | None:
        self.depth += 1
        if self.depth > MAX_BRACKETS:
            raise ExpressionLimit(f"this arithmetic is nested deeper than the limit of {MAX_BRACKETS}")
        inner = parse()
        self.depth -= 1
        return inner

    def _arguments(self) -> list[Expression]:
        """Parses what stands between the bracket at `at` and its partner. Returns an empty list if it cannot."""
        found: list[Expression] = []
        while not found or self.word(self.at) in (",", SEPARATOR):
            self.at += 1
            if (argument := self._nested(self.chain)) is None:
                return []
            found.append(argument)
            self.at = self.past_labels(self.at)
        self.at += 1
        return found if self.word(self.at - 1) in CLOSE else []

    def _call(self, function: str) -> Expression | None:
        self.at += 1
        arguments = self._arguments()
        if function == "frac":
            return arguments[0] / arguments[1] if len(arguments) == 2 else None
        is_whole = len(arguments) > 1 if function in ("min", "max") else len(arguments) == 1
        return Call(function, tuple(arguments)) if is_whole else None

    def _figure(self, figure: Figure) -> Figure | None:
        self.at += 1
        words = self.sentence.words[self.at : self.at + 3]
        self.side.nouns[figure] = words[: next((n for n, word in enumerate(words) if not is_label(word)), 3)]
        return None if figure.is_spelled else figure

    def _name(self) -> Figure | None:
        """Returns the value that the passage gives a name. In `TP=8` the name is being set, and has none."""
        self.at += 1
        if self.word(self.at) == "=" and self.sentence.is_joined(self.at):
            return None
        name, start = self.sentence.raw(self.at - 1), self.sentence.spans[self.at - 1][0]
        value = self.passage.value_of(name, start) if self.passage else None
        self.side.has_names |= bool(value)
        return value

    def _atom(self) -> Expression | None:
        word = self.word(self.at)
        if figure := self.sentence.figure(self.at):
            return self._figure(figure)
        if word in OPEN:
            inside = self._arguments()
            return inside[0] if len(inside) == 1 else None
        if word == "√" or (OPERATORS.get(word) == "-" and self.sentence.is_joined(self.at + 1)):
            self.at += 1
            operand = self._nested(self._power)
            return operand and (Call("sqrt", (operand,)) if word == "√" else Prefix("-", operand))
        if word in FUNCTIONS and self.word(self.at + 1) in OPEN:
            return self._call(word)
        return self._name() if word[:1].isalpha() else None


def side_at(sentence: Sentence, passage: Passage | None, first: int) -> Side | None:
    """Returns the longest expression that starts at a token, or None. Raises `ExpressionLimit`."""
    parser = _Parser(sentence, passage, first)
    if not (tree := parser.chain()):
        return None
    side = parser.side
    side.tree = tree
    side.end = parser.at
    side.after = parser.past_labels(parser.at)
    return side
