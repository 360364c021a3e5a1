"""Figures that a record keeps only in prose, for the checks on its fields."""

from collections.abc import Iterator

from validator.calc.exact import Fraction
from validator.calc.prose.directions import direction_marks, directions
from validator.calc.prose.figures import Figure
from validator.calc.prose.reader import TooLong, sentences
from validator.calc.prose.sentences import Sentence
from validator.calc.prose.terms import work_out
from validator.calc.prose.tokens import normalise
from validator.calc.prose.words import COMPARERS, word_set
from validator.calc.quantity import Quantity
from validator.calc.units import BANDWIDTH, DATA

_HYPOTHETICAL = COMPARERS | word_set(
    "assumption assumes assuming would wrong if not predecessor previous sibling's"
)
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


def _is_pin_rate(sentence: Sentence, figure: Figure) -> bool:
    if figure.unit is None or figure.in_range or figure.value > _FASTEST_PIN:
        return False
    is_rate = (figure.dimension == BANDWIDTH and figure.unit.in_bits) or figure.unit.symbol.endswith("T/s")
    start, end = sentence.clause(figure.first, word_set(";"))
    return is_rate and not sentence.has(_HYPOTHETICAL, start, end)


def quoted_pin_rates(text: str, bus: Quantity, bandwidth: Quantity) -> list[Quantity]:
    """A rate is this part's if its sentence gives this bus or bandwidth, or opens the text and gives no other."""
    rates = []
    for sentence in _sentences(text):
        widths = [f for f in sentence.figures if f.dimension == DATA and f.unit and f.unit.scale == 1]
        totals = [f for f in sentence.figures if f.dimension == BANDWIDTH and f.unit and not f.unit.in_bits]
        is_ours = any(f.value == bus.value for f in widths) or any(_is_near(f, bandwidth) for f in totals)
        names_other = any(
            word.endswith("'s") or word in ("other", "sibling", "variant") for word in sentence.words
        )
        if is_ours or (not sentence.offset and not widths and not totals and not names_other):
            rates += [work_out(figure) for figure in sentence.figures if _is_pin_rate(sentence, figure)]
    return rates


def quoted_link_totals(text: str, per_link: Quantity, links: Quantity) -> list[Quantity]:
    """Totals are restated for the direction that the text's opening gives the per-link figure."""
    opening = direction_marks(Sentence(normalise(text[:80])))
    marked, unmarked = [], []
    for sentence in _sentences(text):
        counts = {
            f.value for f in sentence.figures if f.is_count and "links" in sentence.words[f.end : f.end + 3]
        }
        if _TOTALS.isdisjoint(sentence.vocabulary) or counts - {links.value} or "if" in sentence.vocabulary:
            continue
        ways = directions(sentence)
        for figure in sentence.figures:
            is_total = figure.dimension == BANDWIDTH and figure.per not in ("link", "lane", "port")
            if is_total and Fraction(21, 10) < figure.value / (per_link.value or 1) < 5 * links.value:
                total = work_out(figure)
                if opening and figure in ways:
                    marked.append(total.scaled(Fraction(opening[0][1], ways[figure])))
                else:
                    unmarked += [total, total.scaled(Fraction(1, 2))]
    return marked or unmarked
