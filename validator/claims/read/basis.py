"""Figures that a record keeps only in the text of a `*_basis` field, for the checks on its other fields."""

from collections.abc import Iterator
from functools import lru_cache

from validator.calc.exact import Fraction
from validator.calc.quantity import Quantity
from validator.calc.units import BANDWIDTH
from validator.claims.figure import Figure
from validator.claims.lexicon import CLASSES
from validator.claims.read.restatement import BOTH_WAYS, ONE_WAY, directions
from validator.claims.sentence import Sentence, read_sentence
from validator.text.sentences import sentence_spans

_PARTS = frozenset(("device", "gcd", "die", "stack", "channel", "package", "chiplet"))
_REMARK_ENDS = CLASSES["PAUSE"] - {"("} | CLASSES["SUBORDINATE"] | {"and", "to", "x", "per"}
_FASTEST_PIN = 64 * 10**9
_NEAR = Fraction(3, 100)


@lru_cache(maxsize=2)
def _sentences(text: str) -> tuple[Sentence, ...]:
    """Several checks of one record read the same text in a row."""
    return tuple(read_sentence(text, *span) for span in sentence_spans(text, 0, len(text)))


def _byte_rates(sentence: Sentence) -> list[Figure]:
    return [f for f in sentence.figures if f.dimension == BANDWIDTH and f.unit and not f.unit.in_bits]


def _is_of_a_part(figure: Figure) -> bool:
    return any(nouns & _PARTS for nouns in figure.per)


def _clause(sentence: Sentence, index: int) -> tuple[int, int]:
    start = next(
        (at + 1 for at in range(index, max(index - 60, -1), -1) if sentence.words[at] == ";"),
        max(index - 60, 0),
    )
    return start, next(
        at for at in range(index, index + 61) if sentence.word(at) in (";", "") or at == index + 60
    )


def lone_figure(text: str) -> Quantity | None:
    """The figure, if the text is that and at most a short remark: `~1 flop/byte at batch 1`."""
    sentences = _sentences(text.strip()) if len(text) < 60 else ()
    if len(sentences) != 1 or not (sentence := sentences[0]).figures:
        return None
    figure, *others = sentence.figures
    index = sentence.index(figure.start)
    remark = sentence.words[index + 1 :]
    is_remark = (
        figure.unit and remark[:1] in (["at"], ["for"], ["in"], ["("]) and _REMARK_ENDS.isdisjoint(remark)
    )
    is_alone = (
        not figure.upper
        and figure.hedge in ("", "ABOUT", "EXACTLY")
        and all(other.dimension != figure.dimension for other in others)
    )
    leads = sentence.words[:index] in ([], ["≈"], ["ai", "="])
    return (
        figure.as_operand()
        if leads and is_alone and (not remark or is_remark) and not figure.foreign
        else None
    )


def _pin_rate(sentence: Sentence, figure: Figure) -> Quantity | None:
    if figure.unit is None or figure.upper or figure.value > _FASTEST_PIN:
        return None
    index = sentence.index(figure.start)
    start, end = _clause(sentence, index)
    is_not_in_use = (
        sentence.has("ANOTHER_PART", start, index)
        or sentence.has("SUPPOSED", start, end)
        or sentence.has("VERSUS", start, index)
    )
    is_not_in_use |= (
        sentence.has("NEGATION", start, index)
        or sentence.has("WRONG", start, end)
        or sentence.has("OTHER_BUS", max(start, index - 6), index + 3)
    )
    is_not_in_use |= sentence.word(index - 1) == "from" or (
        "rated" in sentence.words[max(index - 4, 0) : index] and sentence.has("CONTRAST", index, end)
    )
    if is_not_in_use:
        return None
    if figure.unit.symbol.endswith("Hz"):
        return figure.as_operand().scaled(2) if "ddr" in sentence.words[index + 1 : index + 3] else None
    is_rate = (figure.dimension == BANDWIDTH and figure.unit.in_bits) or figure.unit.symbol.endswith("T/s")
    return figure.as_operand() if is_rate else None


def pin_rates(text: str, bus: Quantity, bandwidth: Quantity) -> list[Quantity]:
    """Every rate that is quoted, provided that one of them is clearly this part's.

    It is if its sentence gives this bus or bandwidth, or opens the text and names nothing else.
    """
    rates, is_clear = [], False
    for number, sentence in enumerate(_sentences(text)):
        found = [rate for figure in sentence.figures if (rate := _pin_rate(sentence, figure))]
        totals, size = _byte_rates(sentence), len(sentence.words)
        is_ours = any(f.unit and f.unit.is_width and f.value == bus.value for f in sentence.figures)
        is_ours |= any(abs(f.value - bandwidth.value) <= bandwidth.value * _NEAR for f in totals)
        is_opening = (
            not number
            and not totals
            and not sentence.has("ANOTHER_PART", 0, size)
            and "p" not in sentence.shape
        )
        has_several = sentence.has("SEVERAL", 0, size) or (
            any(map(_is_of_a_part, totals)) and len({f.per for f in totals}) > 1
        )
        is_clear |= bool(found) and (is_ours or is_opening) and not has_several
        rates += found
    return rates if is_clear else []


def bandwidths(text: str) -> list[Quantity]:
    """Every bandwidth that is quoted, provided that the text opens with one for the whole part."""
    sentences = _sentences(text)
    if not sentences or not (rates := _byte_rates(sentence := sentences[0])):
        return []
    index = sentence.index(rates[0].start)
    end = _clause(sentence, index)[1]
    is_other = any(
        sentence.has(name, 0, index + 4)
        for name in ("SUPPOSED", "VERSUS", "NEGATION", "ANOTHER_PART", "OTHER_BUS")
    )
    is_other |= "p" in sentence.shape[max(index - 2, 0) : index]
    is_share = (
        _is_of_a_part(rates[0]) or "X" in sentence.shape[:end] or sentence.word(index - 1) in CLASSES["TIMES"]
    )
    is_share |= (
        any(sentence.has(name, 0, min(end, index + 5)) for name in ("SEVERAL", "EACH"))
        or "effective" in rates[0].labels
    )
    is_share |= any(figure.is_spelled for figure in sentence.figures if figure.start < rates[0].start)
    return (
        []
        if rates[0].upper or is_other or is_share
        else [f.as_operand() for each in sentences for f in _byte_rates(each)]
    )


def _totals(sentence: Sentence, per_link: Quantity, links: Quantity) -> Iterator[Figure]:
    rates = [figure for figure in sentence.figures if figure.dimension == BANDWIDTH]
    for figure, following in zip(rates, [*rates[1:], None], strict=False):
        index, times = sentence.index(figure.start), figure.value / per_link.value
        # The word belongs to the nearest rate: in `4 x 50 Gb/s = 200 Gb/s total`, not to the 50.
        end = min(index + 7, sentence.index(following.start)) if following else index + 7
        is_one_link = any(abs(times - ways) < _NEAR for ways in (Fraction(1, 2), 1, 2))
        is_meant = not is_one_link or (sentence.word(index - 1) == "total" and "lanes" not in sentence.words)
        is_per_link = any(nouns & {"link", "lane"} for nouns in figure.per)
        if sentence.has("TOTAL", index - 6, end) and is_meant and not is_per_link and times < 5 * links.value:
            yield figure


def link_totals(text: str, per_link: Quantity, links: Quantity) -> list[Quantity]:
    """A total that counts both directions is halved, unless the text opens by saying that the field does too."""
    sentences, found = _sentences(text), list[Quantity]()
    ways = [name for name in ("ONE_WAY", "BOTH_WAYS") if sentences and sentences[0].has(name, 0, 14)]
    for sentence in sentences if per_link.value and links.value else ():
        # A total may be of a few links, or leave out the one to the host: 7 of 8.
        shares = [f.value / links.value for f in sentence.figures if not f.unit and "link" in f.nouns]
        is_partial = any(share < Fraction(1, 2) or Fraction(3, 4) <= share < 1 for share in shares)
        if is_partial or any(
            sentence.has(name, 0, len(sentence.words)) for name in ("SUPPOSED", "ANOTHER_PART")
        ):
            continue
        marks = directions(sentence)
        for figure in _totals(sentence, per_link, links):
            factors: dict[int, list[int | Fraction]] = {
                ONE_WAY: [1, *[2] * ("BOTH_WAYS" in ways)],
                BOTH_WAYS: [Fraction(1, 2), *[1] * (ways != ["ONE_WAY"])],
            }
            found += map(figure.as_operand().scaled, factors.get(marks.get(figure, 0), [1, Fraction(1, 2)]))
    return found
