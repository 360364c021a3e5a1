"""Equations and chains of them. One can fail only if it was read whole."""

from collections.abc import Iterator
from contextlib import suppress

from validator.calc.arithmetic import value_of
from validator.calc.exact import CalcError
from validator.calc.figure import ABOUT, EXACTLY, Figure, figures_of
from validator.calc.tree import Chain, Expression, walk
from validator.calc.units import PERCENT
from validator.claims.compare import compare_figure
from validator.claims.prose.arithmetic import (
    CLOSE,
    FUNCTIONS,
    OPAQUE,
    OPEN,
    OPERATORS,
    RELATIONS,
    Side,
    is_label,
    side_at,
)
from validator.claims.prose.passage import Passage
from validator.claims.prose.statement import EQUATION, Statement
from validator.model import FAILS
from validator.text.tokens import NUMBERED, Sentence
from validator.text.words import FUNCTION_WORDS, singular, word_set

_PUNCTUATION = word_set(", ; : . ? — -- | → -> --> => ⇒ ✓ ✅") | {""}
_BINDS = word_set("of at @ per with on for each over across")
_NOT_WHOLE = "a symbol or a number that was not read touches it"
_MOST_TOKENS, _MOST_WORDS, _MOST_RESTARTS = 600, 6, 4


def _is_word(word: str) -> bool:
    return (is_label(word) or word in FUNCTION_WORDS) and word not in OPERATORS and word not in FUNCTIONS


def _symbols(tree: Expression) -> set[str]:
    return {symbol for node in walk(tree) if isinstance(node, Chain) for symbol, _ in node.rest}


class _Equations:
    def __init__(self, sentence: Sentence, passage: Passage) -> None:
        self.sentence, self.passage, self.word = sentence, passage, sentence.word

    def _clause_start(self, sign: int) -> int:
        depth = 0
        for at in range(sign - 1, max(sign - _MOST_TOKENS, -1), -1):
            word = self.word(at)
            depth += (word in CLOSE) - (word in OPEN)
            if depth < 0 or (not depth and (word in RELATIONS or word in _PUNCTUATION)):
                return at + 1
        return max(sign - _MOST_TOKENS, 0)

    def _left(self, sign: int) -> Side | None:
        """Returns the longest expression that ends at the sign, or None."""
        at = self._clause_start(sign)
        while at < sign:
            side = side_at(self.sentence, self.passage, at)
            if side and side.after == sign:
                return side
            at = side.end if side else at + 1
        return None

    def _is_dash(self, at: int, step: int) -> bool:
        """Says whether a token is a dash that is punctuation: it has spaces around it, and words on its far side."""
        is_spaced = not (self.sentence.is_joined(at) or self.sentence.is_joined(at + 1))
        far = self.word(at + step), self.word(at + 2 * step)
        return (
            self.word(at) in ("-", "–")
            and is_spaced
            and _is_word(far[0])
            and (_is_word(far[1]) or not far[1])
        )

    def _is_clear(self, at: int, step: int) -> bool:
        """Says whether the token beside an equation is no part of it. `step` is -1 on the left and 1 on the right."""
        word = self.word(at)
        if word in _PUNCTUATION or word in RELATIONS or word in (OPEN if step < 0 else CLOSE):
            return True
        is_apart = not self.sentence.is_joined(at + (step < 0))
        return is_apart and (_is_word(word) or (step > 0 and word in OPEN) or self._is_dash(at, step))

    def _is_an_argument(self, first: int, end: int) -> bool:
        """Says whether an equation stands inside an operation, as in `MUL(32x32=64)` and `(16x16=32)+32`."""
        opens = first
        while self.word(opens - 1) in OPEN:
            opens -= 1
        is_called = opens < first and self.sentence.is_joined(opens) and self.word(opens - 1).isalnum()
        return is_called or (
            self.word(end) in CLOSE and self.word(end + 1) in OPERATORS and self.sentence.is_joined(end + 1)
        )

    def _is_no_sign(self, first: int, sign: int) -> bool:
        """Says whether the sign defines what is quoted, or is in a list of settings, as in `a=230W / 3090=290W`."""
        sentence = self.sentence
        if any(
            mark in sentence.prose[sentence.spans[sign - 1][1] : sentence.spans[sign][0]] for mark in "\"”’'"
        ):
            return True
        is_tight = sentence.is_joined(sign) and sentence.is_joined(sign + 1)
        is_spaced = not all(sentence.is_joined(at) for at in range(first + 1, sign))
        return is_tight and is_spaced and (self.word(first - 1) == "=" or is_label(self.word(sign - 1)))

    def _is_tied_on(self, at: int, step: int) -> bool:
        """Says whether nouns alone part an equation from more arithmetic, as in `4 nodes of 8 x 80 GB = 2,560 GB`."""
        for _ in range(_MOST_WORDS):
            word = self.word(at)
            if not (is_label(word) or (step < 0 and (word in _BINDS or word == "a"))):
                is_sign = (word in OPERATORS or word in OPAQUE) and not self._is_dash(at, step)
                is_rate = word == "/" and self.sentence.is_joined(at) and self.word(at + 1).isalpha()
                return (is_sign and not is_rate) or (step < 0 and bool(self.sentence.figure(at)))
            at += step
        return False

    def _carried_on(self, left: Side, last: Figure | None) -> None:
        """Puts the last result in front of a left side that goes on from it, as in `= 200 per port, x12 = 2,400`."""
        symbol, pause = OPERATORS.get(self.word(left.first - 1)), left.first - 2
        pause -= self.word(pause) in ("and", "then")
        if last and left.figure and symbol in ("*", "/") and self.word(pause) == ",":
            between = self.sentence.at[self.sentence.index(last.end) : pause]
            if len(between) <= _MOST_WORDS and not any(between):
                left.tree, left.first = last.joined(symbol, left.tree), left.first - 1

    def _statement(self, working: Side, stated: Expression, first: int, end: int, sign: int) -> Statement:
        sentence = self.sentence
        if isinstance(stated, Figure) and not stated.hedge:
            is_exact = (
                self.word(end + (self.word(end) == ",")) == "exactly" or self.word(first - 1) == "exactly"
            )
            hedge = EXACTLY if is_exact else ""
            stated = stated.replace(hedge=hedge if self.word(sign) == "=" else ABOUT)
        found = Statement(EQUATION, (working.tree,), stated, sentence.span(first, end), sentence)
        is_clear = self._is_clear(first - 1, -1) and self._is_clear(end, 1)
        if not is_clear or self._is_an_argument(first, end) or self._is_no_sign(first, sign):
            found.readings, found.doubt = (), _NOT_WHOLE
        elif self.passage.may_count_otherwise(found.figures):
            found.readings, found.doubt = (), "its passage may use another number system"
        elif found.result and self.passage.has_other_unit(found.operands, found.result):
            found.readings, found.doubt = (), "its passage gives one of its numbers in another unit"
        elif self._is_tied_on(first - 1, -1) or self._is_tied_on(end, 1):
            found.doubt = "the words beside it may hold more of it"
        restarts = (side_at(sentence, self.passage, at) for at in working.restarts[:_MOST_RESTARTS])
        found.fallbacks = tuple(side.tree for side in restarts if side)
        return found

    def _calculation(self, left: Side, right: Side, sign: int) -> Statement:
        opening = self.sentence.figure(right.first)
        if right.is_arithmetic and opening and _gives(left.tree, opening):  # `2 x 3 = 6 x 4 = 24`
            found = self._statement(left, opening, left.first, right.end, sign)
            found.span = (found.span[0], opening.end)
            return found
        found = self._statement(left, right.tree, left.first, right.end, sign)
        if right.is_arithmetic:
            found.doubt = found.doubt or _doubt_of_two_sides(left, right)
            found.is_loose = True
        else:
            found.doubt = found.doubt or _doubt_of_nouns(left, right)
            found.is_loose = _may_be_a_shape(left, right)
        if found.is_loose and self.word(left.first) == NUMBERED and len(found.operands) == 2:
            found.doubt = "its first number may be part of a name"  # `PCIe 4.0 x16 = 32 GB/s`
        return found

    def _result_first(self, left: Side, right: Side, sign: int) -> Statement | None:
        """Reads an equation that opens with its result: `70,272 = 61 x 576 x 2`.

        In `at batch 8 = 2 x 4`, the figure is a setting.
        """
        stated = left.figure
        if (
            not stated
            or left.after > left.end
            or self.word(right.after) in RELATIONS - {self.word(left.first - 1)}
        ):
            return None
        found = self._statement(right, stated, left.first, right.end, sign)
        is_setting = stated.is_bare and stated.precision < 2 + _is_word(self.word(left.first - 1))
        found.doubt = found.doubt or _doubt_of_nouns(right, left)
        if is_setting and not found.doubt:
            found.doubt = "its figure may be a setting"
        found.is_loose = True
        return found

    def _conversion(self, left: Side, right: Side, sign: int, *, is_result: bool) -> Statement | None:
        """Reads an equation of two figures: `24,576 B = 24 KiB`."""
        old, new = left.figure, right.figure
        if not (old and new) or old.is_factor or new.is_factor:
            return None
        is_alike = old.kind == new.kind and old.per[: len(new.per)] == new.per[: len(old.per)]
        if not (is_result or (is_alike and old.unit and new.unit and old.scale != new.scale)):
            return None
        found = self._statement(left, new, left.first, right.end, sign)
        has_words = left.after > left.end or (not is_result and right.nouns[new])
        is_certain = is_alike and not has_words and (old.unit or new.unit in (None, PERCENT))
        if not is_certain and not found.doubt:
            found.doubt = "its two figures may be of different things"
        found.is_loose = True
        return found

    def _explained(self, sign: int, right: Side) -> Statement | None:
        """Reads a figure whose working follows in brackets: `630 (= 384² / 16²)`."""
        stated = self.sentence.figure(sign - 2)
        if not (stated and right.is_arithmetic and self.word(right.after) == ")"):
            return None
        found = self._statement(right, stated, sign - 2, right.after + 1, sign)
        found.is_loose = True
        return found

    def _at_sign(self, sign: int, last: Figure | None) -> Statement | None:
        if not (right := side_at(self.sentence, self.passage, sign + 1)):
            return None
        if self.word(sign - 1) == "(":
            return self._explained(sign, right)
        if not (left := self._left(sign)) or not (right.figure or right.is_arithmetic):
            return None
        self._carried_on(left, last)
        if left.is_arithmetic:
            return self._calculation(left, right, sign)
        if right.is_arithmetic:
            return self._result_first(left, right, sign)
        is_result = bool(last and left.figure and last.start == left.figure.start)
        return self._conversion(left, right, sign, is_result=is_result)

    def read(self) -> Iterator[Statement]:
        last = None
        for sign, word in enumerate(self.sentence.words):
            if word in RELATIONS and (found := self._at_sign(sign, last)):
                last = found.result
                yield found


def _gives(tree: Expression, figure: Figure) -> bool:
    with suppress(CalcError):
        return compare_figure(value_of(tree, None), figure, None) != FAILS
    return False


def _doubt_of_two_sides(left: Side, right: Side) -> str:
    if _symbols(right.tree) <= {"/", "-"} or right.restarts:
        return "its right side may be a list or a remark"
    if any(left.nouns.values()) or any(right.nouns.values()):
        return "its numbers may count different things"
    return ""


def _doubt_of_nouns(working: Side, result: Side) -> str:
    """Returns the doubt that the nouns cast on a sum or a power, or "" if they cast none.

    Unlike things may be put together without being added, as in `32 outliers + 96 others = 2.5 bits`.
    """
    if not isinstance(working.tree, Chain):
        return ""
    symbol, _ = working.tree.rest[0]
    if symbol not in "+-^":
        return ""
    if symbol == "^":  # one number, as in `10^9 gwei = 1 ETH`
        ours, theirs = (
            {singular(words[-1]) for words in side.nouns.values() if words} for side in (working, result)
        )
        return "its two figures may be of different things" if ours and theirs and ours != theirs else ""
    terms = [
        term
        for term in (working.tree.first, *(term for _, term in working.tree.rest))
        if isinstance(term, Figure)
    ]
    nouns = {
        singular(words[-1])
        for figure, words in (*working.nouns.items(), *result.nouns.items())
        if words and not figure.unit and (figure in terms or figure is result.tree)
    }
    is_unlike = len(nouns) > 1 or (nouns and result.figure and result.figure.unit)
    if is_unlike or any(term.is_adjective for term in terms):
        return "its terms may be parts, and not amounts"
    return ""


def _may_be_a_shape(left: Side, right: Side) -> bool:
    """Says whether two numbers may give some other thing.

    They do in `2 x 4090 = 48 GB` and `512x512 crop = 1024 tokens`.
    """
    figures = figures_of(left.tree)
    is_named = bool(right.figure and (right.figure.unit or right.nouns[right.figure]))
    return len(figures) == 2 and not any(f.unit for f in figures) and (is_named or any(left.nouns.values()))


def equations(sentence: Sentence, passage: Passage) -> Iterator[Statement]:
    """Yields a statement for each equation in a sentence. Raises `ExpressionLimit`."""
    return _Equations(sentence, passage).read()
