"""Parses arithmetic whose operands carry words: `40 blocks x 2 (K, V) x width 80`."""

import re
from typing import NamedTuple

from validator.calc.prose.figures import Figure
from validator.calc.prose.numerals import superscript_value
from validator.calc.prose.sentence import Sentence
from validator.calc.prose.statement import Operation, Term
from validator.calc.prose.tokens import SUPERSCRIPTS
from validator.calc.prose.words import DETERMINERS, STOPS, word_set
from validator.calc.rounding import read_number
from validator.calc.units import BANDWIDTH, FREQUENCY

OPERATORS = {
    "x": "x",
    "/": "/",
    "÷": "/",
    "+": "+",
    "-": "-",
    "^": "^",
    "times": "x",
    "plus": "+",
    "minus": "-",
    "multiplied": "x",
    "divided": "/",
}
OPERATOR_WORDS = frozenset(OPERATORS) | word_set("multiplying multiply dividing divide less")
SPOKEN_OPERATORS = word_set("times plus minus multiplied divided")
_GERUNDS = {"multiplying": "x", "multiply": "x", "dividing": "/", "divide": "/"}
_ATTACHED_TIMES = re.compile(r"x([0-9]{1,6}(?:\.[0-9]{1,6})?)")
_PHRASE_ENDS = STOPS | word_set("vs against than or")
_PIECE_ENDS = _PHRASE_ENDS | word_set(", ; : =")
_NEW_PHRASE = STOPS | DETERMINERS
_FUNCTIONS = word_set(
    "ceil ceiling floor round int abs min max sqrt exp ln log log2 log10 sin cos tan tanh arctan"
)
_EQUALS = word_set("= ≈")
_CONTINUERS = word_set("and then multiply divide")
_MAX_WORDS = 7
_MAX_NESTING = 8


class Operand(NamedTuple):
    term: Term
    first: int
    end: int


class Piece:
    """The tokens after one operator and before the next: operands, and the indices of other words."""

    def __init__(self, operator: str, start: int) -> None:
        self.operator = operator
        self.start = start
        self.has_stop = False
        self.sign_at = -1  # the figure whose own sign is the operator
        self.operands: list[Operand] = []
        self.words: list[int] = []

    @property
    def is_single(self) -> bool:
        """Whether it is one operand with its own words. After a dash, more than a word is prose."""
        if len(self.operands) != 1 or self.has_stop or len(self.words) > _MAX_WORDS:
            return False
        return self.operator != "-" or self.operands[0].first - self.start <= 1


class Side(NamedTuple):
    """One side of an equation. `opens_with` is an operator that still needs its left operand."""

    term: Term
    first: int
    end: int
    worded: bool = False
    doubt: str = ""
    opens_with: tuple[tuple[str, Term], ...] = ()


def split(sentence: Sentence, start: int, end: int, nesting: int = 0) -> list[Piece]:
    words, figure_at = sentence.words, sentence.figure_at
    piece = Piece("", start)
    pieces, gerund, gerund_at, index = [piece], "", start, start
    while index < end:
        word, following, operator = words[index], index + 1, ""
        if figure := figure_at.get(index):
            if figure.sign and piece.operands and piece.operands[-1].end == index:
                pieces.append(piece := Piece(figure.sign, index))
                piece.sign_at = index
            piece.operands.append(Operand(figure, index, figure.end))
            following = figure.end
            if figure.is_factor and following < end and (following in figure_at or words[following] == "("):
                operator = "x"
        elif word in OPERATORS and not (word == "/" and piece.operands and _is_per(sentence, index)):
            operator, following = OPERATORS[word], following + (sentence.word(following) == "by")
        elif word == "by" and gerund and (piece.operands or words[index - 1] in _GERUNDS):
            # In `divide the 2 TB/s of the 80 GB part by`, the first figure is the one divided.
            piece.operands = [operand for operand in piece.operands if operand.first > gerund_at][:1]
            operator, gerund = gerund, ""
        elif word in ("at", "@") and _joins_bus_and_rate(sentence, piece, index):
            operator = "x"
        elif word == "less" and following in figure_at and (piece.operands or not piece.words):
            operator = "-"
        elif word == "(" and index in sentence.brackets:
            following = sentence.brackets[index] + 1
            _add_group(sentence, piece, index, following - 1, nesting)
        elif (
            word[0] == "x"
            and (attached := _ATTACHED_TIMES.fullmatch(word))
            and not _follows_name(sentence, index)
        ):
            pieces.append(piece := Piece("x", index))
            piece.operands.append(
                Operand(Figure(read_number(attached[1]), index, following), index, following)
            )
        elif (
            word[0] in SUPERSCRIPTS and piece.operands and len(word) < 4 and superscript_value(word).isdigit()
        ):
            base = piece.operands.pop()
            piece.operands.append(
                Operand(Operation(base.term, "^", int(superscript_value(word))), base.first, following)
            )
        elif word != "," or sentence.word(following) not in SPOKEN_OPERATORS:
            if word in _GERUNDS:
                gerund, gerund_at = _GERUNDS[word], index
            piece.words.append(index)
            piece.has_stop = piece.has_stop or word in _PIECE_ENDS
        if operator:
            pieces.append(piece := Piece(operator, following))
        index = following
    return pieces


def _joins_bus_and_rate(sentence: Sentence, piece: Piece, at: int) -> bool:
    """`4096-bit at 3.2 Gbps` is a product."""
    width, rate = piece.operands[-1].term if piece.operands else None, sentence.figure_at.get(at + 1)
    if not (isinstance(width, Figure) and width.unit and rate and rate.unit and at - width.end < 3):
        return False
    is_rate = rate.dimension == FREQUENCY or (rate.dimension == BANDWIDTH and rate.unit.in_bits)
    return width.unit.symbol == "bit" and is_rate and sentence.has(_EQUALS, at, rate.end + 5)


def _follows_name(sentence: Sentence, index: int) -> bool:
    """`PCIe Gen5 x16` is a width."""
    before = sentence.raw[index - 1] if index else ""
    return before[:1].isupper() and not any(figure.end == index for figure in sentence.figures)


def _is_per(sentence: Sentence, slash: int) -> bool:
    """`80 GB / GPU`: a slash before a lone noun is no division."""
    noun = sentence.word(slash + 1)
    return noun in ("gpu", "card", "token", "link", "node", "chip", "device", "s", "layer", "port", "lane")


def is_call(sentence: Sentence, opening: int) -> bool:
    """`ceil(`, as against `the floor (`."""
    name = sentence.word(opening - 1)
    return name in _FUNCTIONS and f"{sentence.raw[opening - 1]}(" in sentence.text


def _add_group(sentence: Sentence, piece: Piece, opening: int, closing: int, nesting: int) -> None:
    """Brackets hold an operand, unless they follow one, when they hold a remark on it."""
    if is_call(sentence, opening):
        piece.has_stop = True  # its value is as unknown as a variable's
        return
    last = piece.operands[-1] if piece.operands else None
    is_remark = last and opening - last.end <= 5 and not sentence.has(_NEW_PHRASE, last.end, opening)
    if (
        not is_remark
        and nesting < _MAX_NESTING
        and (side := whole(sentence, opening + 1, closing, nesting + 1))
    ):
        piece.operands.append(Operand(side.term, opening, closing + 1))


def combine(first: Term, rest: list[tuple[str, Term]] | tuple[tuple[str, Term], ...]) -> Term:
    """Build the tree, with the usual precedence."""
    terms, operators = [first], []
    for operator, term in rest:
        if operator == "^":
            terms[-1] = Operation(terms[-1], operator, term)
        else:
            operators.append(operator)
            terms.append(term)
    total: Term | None = None
    product, pending = terms[0], ""
    for operator, term in zip(operators, terms[1:], strict=True):
        if operator in "x/":
            product = Operation(product, operator, term)
        else:
            total = product if total is None else Operation(total, pending, product)
            product, pending = term, operator
    return product if total is None else Operation(total, pending, product)


def _signed(term: Term, operator_at: int = -1) -> Term:
    """A figure's value is a magnitude, so its minus sign becomes a subtraction, unless it already is one."""
    is_negative = isinstance(term, Figure) and term.sign == "-" and term.first != operator_at
    return Operation(0, "-", term) if is_negative else term


def _side(head: Operand, tail: list[Piece], doubt: str = "", worded: bool = False) -> Side:
    if not tail:
        return Side(*head, worded, doubt)
    operands = [piece.operands[0] for piece in tail]
    term = combine(_signed(head.term), [(p.operator, _signed(p.operands[0].term, p.sign_at)) for p in tail])
    worded = worded or any(piece.words for piece in tail)
    return Side(term, head.first, operands[-1].end, worded, doubt)


def whole(sentence: Sentence, start: int, end: int, nesting: int = 0) -> Side | None:
    """The tokens as one expression, or None if they are anything more or less."""
    pieces = split(sentence, start, end, nesting)
    if not all(piece.is_single for piece in pieces):
        return None
    return _side(pieces[0].operands[0], pieces[1:], worded=bool(pieces[0].words))


def ending_at(sentence: Sentence, start: int, end: int) -> list[Side]:
    """The expression that ends at `end`, then a shorter one if a dash in it may be punctuation."""
    pieces = split(sentence, start, end)
    head = len(pieces) - 1
    while head and pieces[head].is_single:
        head -= 1
    piece, doubt = pieces[head], ""
    trailing = [index for index in piece.words if piece.operands and index >= piece.operands[-1].end]
    if (
        not piece.operands
        or len(trailing) > _MAX_WORDS
        or any(sentence.words[i] in _PHRASE_ENDS for i in trailing)
    ):
        if head + 1 == len(pieces):
            return []
        head += 1
        if head == 1 and not piece.operands and all(sentence.words[i] in _CONTINUERS for i in piece.words):
            rest = tuple((item.operator, item.operands[0].term) for item in pieces[1:])
            return [
                _side(pieces[1].operands[0], pieces[2:])._replace(
                    first=max(pieces[1].start - 1, start), opens_with=rest
                )
            ]
        if pieces[head].operator != "-":
            return []  # it has a free variable
        last_word = sentence.word(pieces[head].start - 2)
        doubt = "it may have a free variable" if "_" in last_word or len(last_word) == 1 else ""
        piece, trailing = pieces[head], pieces[head].words
    elif piece.operator not in ("", "-") and len(piece.operands) > 1:
        gap = piece.operands[-2].end, piece.operands[-1].first
        doubt = "" if sentence.has(_PHRASE_ENDS, *gap) else "it is unclear where the arithmetic starts"
    sides = [_side(piece.operands[-1], pieces[head + 1 :], doubt, bool(trailing))]
    dashes = [at for at in range(head + 1, len(pieces) - 1) if pieces[at].operator == "-"]
    return sides + [_side(pieces[at].operands[0], pieces[at + 1 :]) for at in dashes[:2]]


def starting_at(sentence: Sentence, start: int, end: int) -> Side | None:
    """The expression that starts at `start`, hedges apart."""
    pieces = split(sentence, start, end)
    if not pieces[0].operands:
        return None
    head = pieces[0].operands[0]
    lead = head.term.lead if isinstance(head.term, Figure) else head.first
    if any(sentence.words[index] not in DETERMINERS for index in range(start, lead)):
        return None
    count, doubt = 1, ""
    while count < len(pieces) and pieces[count - 1].is_single:
        piece = pieces[count]
        is_prose = piece.operator == "-" and (not piece.operands or piece.words)
        if is_prose or not piece.operands or piece.operands[0].first - piece.start > 2:
            doubt = "" if is_prose else "it may have a free variable"
            break
        count += 1
    return _side(head, pieces[1:count], doubt)
