"""Figures that a record keeps only in prose, for the checks on its fields."""

from functools import lru_cache

from validator.calc.exact import Fraction
from validator.calc.prose.directions import direction_marks, directions
from validator.calc.prose.figures import Figure
from validator.calc.prose.reader import TooLong, sentences
from validator.calc.prose.sentence import Sentence
from validator.calc.prose.terms import work_out
from validator.calc.prose.tokens import normalise
from validator.calc.prose.words import CLAUSE_ENDS, COMPARERS, CONTRASTS, word_set
from validator.calc.quantity import Quantity
from validator.calc.units import BANDWIDTH, DATA

_HYPOTHETICAL = COMPARERS | word_set(
    "assumption assumes assuming would wrong if not predecessor previous sibling's"
)
_ASSUMED = word_set("assumption assumed would wrong")
_OTHER_BUSES = word_set("pcie nvlink link lane ethernet")
_OTHER_PARTS = word_set("other sibling variant same")
_SEVERAL_BUSES = word_set("dual two both pair gpus gcds dual-gpu quad-gpu independent")
_PARTS = word_set("gpu gcd die stack channel package chiplet")
_SCALED = word_set("each half twice double times effective")
_NOT_IN_USE = word_set("rating previous predecessor")
_ELSEWHERE = word_set("if had previous prior predecessor later successor")
_DOUBLED, _SEMICOLON = word_set("ddr"), word_set(";")
_TOTALS = word_set("aggregate aggregates aggregated total totals totalling")
_QUALIFIES = CLAUSE_ENDS | CONTRASTS | word_set("and to x per most least")
_LINKS = word_set("links ports")
_FASTEST_PIN = 64 * 10**9
_NEAR = Fraction(3, 100)


@lru_cache(maxsize=2)
def _sentences(text: str) -> tuple[Sentence, ...]:
    """Several checks of one record read the same text in a row, and none changes a sentence."""
    return tuple(item[0] for item in sentences(text) if not isinstance(item, TooLong))


def _byte_rates(sentence: Sentence) -> list[Figure]:
    return [f for f in sentence.figures if f.dimension == BANDWIDTH and f.unit and not f.unit.in_bits]


def lone_figure(text: str) -> Quantity | None:
    """The figure, if the text is that and at most a short remark: `~1 flop/byte at batch 1`."""
    sentence = Sentence(normalise(text.strip().removesuffix("."))) if len(text) < 60 else None
    if sentence is None or not sentence.figures:
        return None
    figure, *others = sentence.figures
    leads_in = figure.lead == 0 or sentence.words[: figure.lead] in (["≈"], ["ai", "="])
    remark = sentence.words[figure.end :]
    is_remark = (
        figure.unit and remark[:1] in (["at"], ["for"], ["in"], ["("]) and _QUALIFIES.isdisjoint(remark)
    )
    is_alone = not figure.in_range and not any(other.dimension == figure.dimension for other in others)
    return work_out(figure) if leads_in and is_alone and (not remark or is_remark) else None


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
    before = sentence.words[max(start, figure.lead - 4) : figure.lead]
    is_earlier = "from" in before and not {"up", "down"}.isdisjoint(before)
    is_rating = "rated" in before and sentence.has(CONTRASTS, figure.end, end)
    if is_earlier or is_rating or sentence.has(_NOT_IN_USE, figure.end, end):
        return None
    if figure.is_clock:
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
        totals = _byte_rates(sentence)
        is_ours = any(f.value == bus.value for f in widths) or any(_is_near(f, bandwidth) for f in totals)
        names_other = not _OTHER_PARTS.isdisjoint(sentence.vocabulary) or "'s " in sentence.text
        is_opening = not sentence.offset and not totals and not names_other
        has_several = not _SEVERAL_BUSES.isdisjoint(sentence.vocabulary) or (
            any(f.per in _PARTS for f in totals) and len({f.per for f in totals}) > 1
        )
        is_clear |= bool(found) and (is_ours or is_opening) and not has_several
        rates += found
    return rates if is_clear else []


def quoted_bandwidths(text: str) -> list[Quantity]:
    """Every bandwidth that is quoted, provided that the text opens with one for the whole part."""
    found = [(sentence, figure) for sentence in _sentences(text) for figure in _byte_rates(sentence)]
    if not found:
        return []
    sentence, first = found[0]
    end = sentence.clause_end(first.first, _SEMICOLON)
    is_other = sentence.has(_HYPOTHETICAL | _OTHER_PARTS | _OTHER_BUSES, 0, first.end + 3) or any(
        word.endswith("'s") for word in sentence.words[max(first.lead - 2, 0) : first.lead]
    )
    is_share = (
        first.per in _PARTS
        or sentence.has(_SCALED | _SEVERAL_BUSES, 0, min(end, first.end + 4))
        or any(figure.is_factor for figure in sentence.figures_in(0, end))
        or sentence.word(first.lead - 1) == "x"
    )
    is_clear = not (sentence.offset or first.in_range or is_other or is_share)
    return [work_out(figure) for _, figure in found] if is_clear else []


def _is_total(sentence: Sentence, figure: Figure, per_link: Quantity, links: Quantity) -> bool:
    if figure.dimension != BANDWIDTH or figure.per in ("link", "lane", "port") or not per_link.value:
        return False
    times = figure.value / per_link.value
    is_one_link = any(abs(times - ways) < _NEAR for ways in (Fraction(1, 2), 1, 2))
    # The word belongs to the nearest rate: in `4 x 50 Gb/s = 200 Gb/s total`, not to the 50.
    later = [f.first for f in sentence.figures_in(figure.end, figure.end + 6) if f.dimension == BANDWIDTH]
    is_called_total = sentence.has(_TOTALS, figure.lead - 6, min([figure.end + 6, *later]))
    return (
        is_called_total
        and (
            not is_one_link
            or (sentence.word(figure.lead - 1) == "total" and "lanes" not in sentence.vocabulary)
        )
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
        counts = [f.value for f in sentence.figures if f.is_count and sentence.has(_LINKS, f.end, f.end + 4)]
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
