"""Figures that a record keeps only in prose, for the checks on its fields."""

from collections.abc import Iterator

from validator.calc.exact import Fraction
from validator.calc.prose.directions import direction_marks, directions
from validator.calc.prose.figures import Figure
from validator.calc.prose.reader import TooLong, sentences
from validator.calc.prose.sentence import Sentence
from validator.calc.prose.terms import work_out
from validator.calc.prose.tokens import normalise
from validator.calc.prose.words import COMPARERS, word_set
from validator.calc.quantity import Quantity
from validator.calc.units import BANDWIDTH, DATA

_HYPOTHETICAL = COMPARERS | word_set(
    "assumption assumes assuming would wrong if not predecessor previous sibling's"
)
_ASSUMED = word_set("assumption assumed would wrong")
_OTHER_BUSES = word_set("pcie nvlink link lane ethernet")
_OTHER_PARTS = word_set("other sibling variant same")
_SEVERAL_BUSES = word_set("dual two both pair")
_ELSEWHERE = word_set("if had previous prior predecessor")
_DOUBLED, _SEMICOLON = word_set("ddr"), word_set(";")
_TOTALS = word_set("aggregate aggregates aggregated total totals totalling")
_FASTEST_PIN = 64 * 10**9
_NEAR = Fraction(3, 100)


def _sentences(text: str) -> Iterator[Sentence]:
    return (item[0] for item in sentences(text) if not isinstance(item, TooLong))


def lone_figure(text: str) -> Quantity | None:
    """The figure, if the text is that and nothing else."""
    sentence = Sentence(normalise(text.strip().removesuffix("."))) if len(text) < 60 else None
    if sentence is None or len(sentence.figures) != 1:
        return None
    figure = sentence.figures[0]
    leads_in = figure.lead == 0 or sentence.words[: figure.lead] in (["≈"], ["ai", "="])
    return work_out(figure) if leads_in and figure.end == len(sentence.words) else None


def _is_near(figure: Figure, quantity: Quantity) -> bool:
    return (
        figure.dimension == quantity.dimension
        and abs(figure.value - quantity.value) <= quantity.value * _NEAR
    )


def _pin_rate(sentence: Sentence, figure: Figure) -> Quantity | None:
    if figure.unit is None or figure.in_range or figure.value > _FASTEST_PIN:
        return None
    start, end = sentence.clause(figure.first, _SEMICOLON)
    if sentence.has(_HYPOTHETICAL, start, figure.first) or sentence.has(_ASSUMED, figure.end, end):
        return None
    if sentence.has(_OTHER_BUSES, max(start, figure.first - 6), figure.end + 2):
        return None
    if figure.unit.symbol.endswith("Hz"):
        return work_out(figure).scaled(2) if sentence.has(_DOUBLED, figure.end, figure.end + 2) else None
    is_rate = (figure.dimension == BANDWIDTH and figure.unit.in_bits) or figure.unit.symbol.endswith("T/s")
    return work_out(figure) if is_rate else None


def quoted_pin_rates(text: str, bus: Quantity, bandwidth: Quantity) -> list[Quantity]:
    """Every rate that is quoted, provided that one of them is clearly this part's.

    It is if its sentence gives this bus or bandwidth, or opens the text and names nothing else.
    """
    rates, is_clear = [], False
    for sentence in _sentences(text):
        found = [rate for figure in sentence.figures if (rate := _pin_rate(sentence, figure))]
        widths = [f for f in sentence.figures if f.dimension == DATA and f.unit and f.unit.scale == 1]
        totals = [f for f in sentence.figures if f.dimension == BANDWIDTH and f.unit and not f.unit.in_bits]
        is_ours = any(f.value == bus.value for f in widths) or any(_is_near(f, bandwidth) for f in totals)
        names_other = not _OTHER_PARTS.isdisjoint(sentence.vocabulary) or "'s " in sentence.text
        is_opening = not sentence.offset and not totals and not names_other
        is_clear |= bool(found) and (is_ours or is_opening) and _SEVERAL_BUSES.isdisjoint(sentence.vocabulary)
        rates += found
    return rates if is_clear else []


def _is_total(sentence: Sentence, figure: Figure, per_link: Quantity, links: Quantity) -> bool:
    if figure.dimension != BANDWIDTH or figure.per in ("link", "lane", "port") or not per_link.value:
        return False
    times = figure.value / per_link.value
    is_one_link = any(abs(times - ways) < _NEAR for ways in (Fraction(1, 2), 1, 2))
    is_called_total = sentence.has(_TOTALS, figure.lead - 6, figure.end + 6)
    return (
        is_called_total
        and (not is_one_link or sentence.word(figure.lead - 1) == "total")
        and times < 5 * links.value
    )


def quoted_link_totals(text: str, per_link: Quantity, links: Quantity) -> list[Quantity]:
    """Totals are restated for the direction that the text's opening gives the per-link figure."""
    opening = direction_marks(Sentence(normalise(text[:80])))
    marked, unmarked = [], []
    for sentence in _sentences(text):
        if (
            _TOTALS.isdisjoint(sentence.vocabulary)
            or not _ELSEWHERE.isdisjoint(sentence.vocabulary)
            or not links
        ):
            continue
        # A total may be of a few links, or leave out the one to the host: 7 of 8.
        counts = [
            f.value for f in sentence.figures if f.is_count and "links" in sentence.words[f.end : f.end + 3]
        ]
        if any(
            count / links.value < Fraction(1, 2) or Fraction(3, 4) <= count / links.value < 1
            for count in counts
        ):
            continue
        ways = directions(sentence)
        for figure in (f for f in sentence.figures if _is_total(sentence, f, per_link, links)):
            total = work_out(figure)
            if opening and figure in ways:
                marked.append(total.scaled(Fraction(opening[0][1], ways[figure])))
            else:
                unmarked += [total, total.scaled(Fraction(1, 2))]
    return marked or unmarked
