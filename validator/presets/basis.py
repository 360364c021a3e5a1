"""Figures that a record keeps only in the text of a `*_basis` field, for the checks on its other fields."""

from collections.abc import Iterator
from functools import lru_cache

from validator.calc.dimensions import BANDWIDTH
from validator.calc.exact import Fraction
from validator.calc.figure import Figure
from validator.calc.quantity import Quantity
from validator.text.directions import BOTH_WAYS, ONE_WAY
from validator.text.sentences import sentence_spans
from validator.text.tokens import FACTOR, Sentence
from validator.text.words import NEGATIONS, singular, word_set

_PARTS = word_set("device gpu chip card accelerator npu tpu gcd die stack channel package chiplet")
_LINKS = word_set("link port")
_ANOTHER_PART = word_set("other sibling variant previous predecessor prior later successor older same")
_OTHER_BUS = word_set("pcie nvlink link lane ethernet")
_SEVERAL = word_set("dual both pair gpus gcds dual-gpu quad-gpu independent")
_SUPPOSED = word_set("if would could had assume assuming assumes assumed assumption suppose hypothetical")
_VERSUS = word_set("vs vs. versus against compared") | {"relative to", "instead of", "rather than"}
_WRONG = word_set(
    "wrong incorrect false mistaken typo mistake error misprint contradicts inconsistent corrected"
)
_TOTAL = word_set("total totals totalling totaling combined altogether aggregate overall together sum") | {
    "in all"
}
_FASTEST_PIN = 64 * 10**9
_NEAR = Fraction(3, 100)
_LONGEST_CLAUSE, _NEAREST_MARK = 60, 7


@lru_cache(maxsize=2)
def _sentences(text: str) -> tuple[Sentence, ...]:
    """Returns a text's sentences. They are cached, since several checks of a record read one text in a row."""
    return tuple(Sentence(text, *span) for span in sentence_spans(text, 0, len(text)))


def _byte_rates(sentence: Sentence) -> list[Figure]:
    return [f for f in sentence.figures if f.dimension == BANDWIDTH and f.unit and not f.unit.in_bits]


def _has_owner(sentence: Sentence, start: int, end: int) -> bool:
    return any(word.endswith(("'s", "’s")) for word in sentence.words[max(start, 0) : end])


def _clause(sentence: Sentence, index: int) -> tuple[int, int]:
    """Returns the indices of the words at which the clause around a word starts and ends."""
    first, last = max(index - _LONGEST_CLAUSE, 0), index + _LONGEST_CLAUSE
    start = next((at + 1 for at in range(index, first - 1, -1) if sentence.words[at] == ";"), first)
    return start, next((at for at in range(index, last) if sentence.word(at) in (";", "")), last)


def _is_not_in_use(sentence: Sentence, index: int) -> bool:
    """Says whether the words around a figure deny it, suppose it, or give it to another part or bus."""
    start, end = _clause(sentence, index)
    is_only_rated = sentence.has(["rated"], index - 4, index) and sentence.has(
        ["but", "while", "whereas"], index, end
    )
    return (
        sentence.has(_ANOTHER_PART | _VERSUS | NEGATIONS, start, index)
        or sentence.has(_SUPPOSED | _WRONG, start, end)
        or sentence.has(_OTHER_BUS, max(start, index - 6), index + 3)
        or sentence.word(index - 1) == "from"
        or is_only_rated
    )


def _pin_rate(sentence: Sentence, figure: Figure) -> Quantity | None:
    if figure.unit is None or figure.upper or figure.value > _FASTEST_PIN:
        return None
    index = sentence.index(figure.start)
    if _is_not_in_use(sentence, index):
        return None
    if figure.unit.symbol.endswith("Hz"):
        return figure.as_operand().scaled(2) if "ddr" in sentence.words[index + 1 : index + 3] else None
    is_rate = (figure.dimension == BANDWIDTH and figure.unit.in_bits) or figure.unit.symbol.endswith("T/s")
    return figure.as_operand() if is_rate else None


def _is_clearly_ours(sentence: Sentence, bus: Quantity, bandwidth: Quantity) -> bool:
    """Says whether a sentence gives this bus or bandwidth, or opens the text and names nothing else."""
    totals = _byte_rates(sentence)
    parts = {sentence.per(figure) for figure in totals}
    if sentence.has(_SEVERAL) or (len(parts) > 1 and any(map(_PARTS.intersection, parts))):
        return False
    is_ours = any(f.unit and f.unit.is_width and f.value == bus.value for f in sentence.figures)
    is_ours |= any(abs(f.value - bandwidth.value) <= bandwidth.value * _NEAR for f in totals)
    is_about_another = sentence.has(_ANOTHER_PART) or _has_owner(sentence, 0, len(sentence.words))
    return is_ours or not (sentence.start or totals or is_about_another)


def pin_rates(text: str, bus: Quantity, bandwidth: Quantity) -> list[Quantity]:
    """Returns every per-pin rate that a text quotes, provided that one of them is clearly this part's."""
    rates, is_clear = [], False
    for sentence in _sentences(text):
        found = [rate for figure in sentence.figures if (rate := _pin_rate(sentence, figure))]
        is_clear = is_clear or (bool(found) and _is_clearly_ours(sentence, bus, bandwidth))
        rates += found
    return rates if is_clear else []


def _is_of_the_whole(sentence: Sentence, rate: Figure) -> bool:
    index = sentence.index(rate.start)
    end = _clause(sentence, index)[1]
    return not (
        rate.upper
        or sentence.has(_SUPPOSED | _VERSUS | NEGATIONS | _ANOTHER_PART | _OTHER_BUS, 0, index + 4)
        or _has_owner(sentence, index - 2, index)
        or _PARTS & sentence.per(rate)
        or sentence.has([FACTOR], 0, end)
        or sentence.word(index - 1) in ("x", "×", "*")
        or sentence.has(_SEVERAL | {"each", "apiece", "every"}, 0, min(end, index + 5))
        or sentence.has(["effective"], index, index + 4)
        or any(figure.is_spelled for figure in sentence.figures if figure.start < rate.start)
    )


def bandwidths(text: str) -> list[Quantity]:
    """Returns every bandwidth that a text quotes, provided that it opens with one for the whole part."""
    sentences = _sentences(text)
    if (
        not sentences
        or not (rates := _byte_rates(sentences[0]))
        or not _is_of_the_whole(sentences[0], rates[0])
    ):
        return []
    return [figure.as_operand() for sentence in sentences for figure in _byte_rates(sentence)]


def _totals(sentence: Sentence, per_link: Quantity, links: Quantity) -> Iterator[Figure]:
    """Yields the rates that a sentence gives as a total over links."""
    rates = [figure for figure in sentence.figures if figure.dimension == BANDWIDTH]
    for figure, following in zip(rates, [*rates[1:], None], strict=False):
        index = sentence.index(figure.start)
        times = figure.value / per_link.value
        # The word belongs to the nearest rate: in `4 x 50 Gb/s = 200 Gb/s total`, not to the 50.
        end = min(index + 7, sentence.index(following.start)) if following else index + 7
        is_one_link = any(abs(times - ways) < _NEAR for ways in (Fraction(1, 2), 1, 2))
        is_meant = not is_one_link or (sentence.word(index - 1) == "total" and "lanes" not in sentence.words)
        is_per_link = sentence.per(figure) & {*_LINKS, "lane"}
        if sentence.has(_TOTAL, index - 6, end) and is_meant and not is_per_link and times < 5 * links.value:
            yield figure


def _directions(sentence: Sentence, rate: Figure) -> tuple[str, ...]:
    """Returns `ONE_WAY`, `BOTH_WAYS` or (), by the words after a rate, or else by those before it."""
    index = sentence.index(rate.start)
    for step in (1, -1):
        places = range(index + step, index + step * _NEAREST_MARK, step)
        stops = (
            at
            for at in places
            if sentence.figure(at) or sentence.word(at) in (*",;()", "and", "so", "", *NEGATIONS)
        )
        first, last = sorted((index, next(stops, places[-1])))
        if ways := next((ways for ways in (ONE_WAY, BOTH_WAYS) if sentence.has(ways, first, last)), ()):
            return ways
    return ()


def _is_about_all_links(sentence: Sentence, links: Quantity) -> bool:
    """Says whether a sentence is about all of this part's links.

    A total may be of only a few links, or leave out the one to the host: 7 of 8.
    """
    shares = [
        figure.value / links.value
        for index, figure in enumerate(sentence.at)
        if figure and not figure.unit and _LINKS & set(map(singular, sentence.nouns(index)))
    ]
    is_partial = any(share < Fraction(1, 2) or Fraction(3, 4) <= share < 1 for share in shares)
    return not (is_partial or sentence.has(_SUPPOSED | _ANOTHER_PART))


def link_totals(text: str, per_link: Quantity, links: Quantity) -> list[Quantity]:
    """Returns the totals over all links that a text gives, in each way that the field may count directions.

    A total that counts both directions is halved. It is also kept whole, unless the text opens by saying that
    the field counts one direction.
    """
    if not (per_link.value and links.value):
        return []
    sentences = _sentences(text)
    opening = [ways for ways in (ONE_WAY, BOTH_WAYS) if sentences and sentences[0].has(ways, 0, 14)]
    half = Fraction(1, 2)
    factors: dict[tuple[str, ...], list[int | Fraction]] = {
        ONE_WAY: [1, 2] if BOTH_WAYS in opening else [1],
        BOTH_WAYS: [half] if opening == [ONE_WAY] else [half, 1],
        (): [1, half],
    }
    found: list[Quantity] = []
    for sentence in sentences:
        if not _is_about_all_links(sentence, links):
            continue
        for figure in _totals(sentence, per_link, links):
            found += map(figure.as_operand().scaled, factors[_directions(sentence, figure)])
    return found
