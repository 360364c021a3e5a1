"""Parses arithmetic whose operands carry words: `40 blocks x 2 (K, V) x width 80`."""

import re
from typing import NamedTuple

from validator.calc.prose.figures import Figure, superscript_value
from validator.calc.prose.sentences import Sentence
from validator.calc.prose.statement import Operation, Term
from validator.calc.prose.tokens import SUPERSCRIPTS
from validator.calc.prose.words import DETERMINERS, STOPS, word_set
from validator.calc.rounding import read_number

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
SPOKEN_OPERATORS = word_set("times plus minus multiplied divided")
_GERUNDS = {"multiplying": "x", "multiply": "x", "dividing": "/", "divide": "/"}
_ATTACHED_TIMES = re.compile(r"x([0-9]{1,6}(?:\.[0-9]{1,6})?)")
_PHRASE_ENDS = STOPS | word_set("vs against than or")
_MAX_WORDS = 7
_MAX_NESTING = 8


class Operand(NamedTuple):
    term: Term
    first: int
    end: int


class Piece(NamedTuple):
    """The tokens between two operators, and the operands among them."""

    operator: str
    start: int
    end: int
    operands: list[Operand]
    words: list[int]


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
    pieces = [Piece("", start, end, [], [])]
    gerund = ""

    def cut(operator: str, at: int, next_start: int) -> None:
        pieces[-1] = pieces[-1]._replace(end=at)
        pieces.append(Piece(operator, next_start, end, [], []))

    index = start
    while index < end:
        word, piece = words[index], pieces[-1]
        if figure := figure_at.get(index):
            if figure.sign and piece.operands and piece.operands[-1].end == index:
                cut(figure.sign, index, index)
            pieces[-1].operands.append(Operand(figure, index, figure.end))
            index = figure.end
            if figure.is_factor and index < end and (index in figure_at or words[index] == "("):
                cut("x", index, index)
            continue
        if word in OPERATORS and not (word == "/" and piece.operands and _is_per(sentence, index)):
            cut(OPERATORS[word], index, index + 1 + (sentence.word(index + 1) == "by"))
            index = pieces[-1].start - 1
        elif word == "(" and index in sentence.brackets:
            closing = sentence.brackets[index]
            _add_group(sentence, piece, index, closing, nesting)
            index = closing
        elif (
            word[0] in SUPERSCRIPTS and piece.operands and superscript_value(word).isdigit() and len(word) < 4
        ):
            base = piece.operands.pop()
            piece.operands.append(
                Operand(Operation(base.term, "^", int(superscript_value(word))), base.first, index + 1)
            )
        elif word == "," and sentence.word(index + 1) in SPOKEN_OPERATORS:
            pass
        elif (
            word[0] == "x"
            and (attached := _ATTACHED_TIMES.fullmatch(word))
            and not _follows_name(sentence, index)
        ):
            cut("x", index, index)
            pieces[-1].operands.append(
                Operand(Figure(read_number(attached[1]), index, index + 1), index, index + 1)
            )
        elif word == "by" and gerund and piece.operands:
            cut(gerund, index, index + 1)
            gerund = ""
        else:
            gerund = _GERUNDS.get(word, gerund)
            piece.words.append(index)
        index += 1
    return pieces


def _follows_name(sentence: Sentence, index: int) -> bool:
    """`PCIe Gen5 x16` is a width."""
    before = sentence.raw[index - 1] if index else ""
    return before[:1].isupper() and not any(figure.end == index for figure in sentence.figures)


def _is_per(sentence: Sentence, slash: int) -> bool:
    """`80 GB / GPU`: a slash before a lone noun is no division."""
    noun = sentence.word(slash + 1)
    return noun in ("gpu", "card", "token", "link", "node", "chip", "device", "s", "layer", "port", "lane")


def _add_group(sentence: Sentence, piece: Piece, opening: int, closing: int, nesting: int) -> None:
    """Brackets hold an operand, unless they follow one, when they hold a remark on it."""
    last = piece.operands[-1] if piece.operands else None
    is_remark = last and opening - last.end <= 5 and not sentence.has(STOPS | DETERMINERS, last.end, opening)
    if (
        not is_remark
        and nesting < _MAX_NESTING
        and (side := whole(sentence, opening + 1, closing, nesting + 1))
    ):
        piece.operands.append(Operand(side.term, opening, closing + 1))


def _is_single(sentence: Sentence, piece: Piece) -> bool:
    return (
        len(piece.operands) == 1
        and len(piece.words) <= _MAX_WORDS
        and (piece.operator != "-" or piece.operands[0].first - piece.start <= 1)
        and not any(
            sentence.words[index] in _PHRASE_ENDS or sentence.words[index] in ",;:=" for index in piece.words
        )
    )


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


def _side(head: Operand, tail: list[Piece], doubt: str = "", worded: bool = False) -> Side:
    operands = [piece.operands[0] for piece in tail]
    term = combine(head.term, [(piece.operator, piece.operands[0].term) for piece in tail])
    worded = worded or any(piece.words for piece in tail)
    return Side(term, head.first, (operands[-1] if operands else head).end, worded, doubt)


def whole(sentence: Sentence, start: int, end: int, nesting: int = 0) -> Side | None:
    """The tokens as one expression, or None if they are anything more or less."""
    pieces = split(sentence, start, end, nesting)
    if not all(_is_single(sentence, piece) for piece in pieces):
        return None
    return _side(pieces[0].operands[0], pieces[1:], worded=bool(pieces[0].words))


def ending_at(sentence: Sentence, start: int, end: int) -> list[Side]:
    """The expression that ends at `end`, then a shorter one if a dash in it may be punctuation."""
    pieces = split(sentence, start, end)
    head = len(pieces) - 1
    while head and _is_single(sentence, pieces[head]):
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
        if (
            head == 1
            and not piece.operands
            and all(sentence.words[i] in ("and", "then") for i in piece.words)
        ):
            rest = tuple((item.operator, item.operands[0].term) for item in pieces[1:])
            return [_side(pieces[1].operands[0], pieces[2:])._replace(first=piece.end, opens_with=rest)]
        if pieces[head].operator != "-":
            return []  # it has a free variable
        last_word = sentence.word(piece.end - 1)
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
    while count < len(pieces) and _is_single(sentence, pieces[count - 1]):
        piece = pieces[count]
        is_prose = piece.operator == "-" and (not piece.operands or piece.words)
        if is_prose or not piece.operands or piece.operands[0].first - piece.start > 2:
            doubt = "" if is_prose else "it may have a free variable"
            break
        count += 1
    return _side(head, pieces[1:count], doubt)
