"""A part of a whole, a total and its equal shares, and a rate."""

from validator.calc.figure import Figure
from validator.calc.units import PERCENT
from validator.claims.prose.forms.form import THEN_A_FIGURE, Reading, alike, cue, form
from validator.text.patterns import Match

_WORDS = {"OF": "of|out_of", "GIVES": "gives|yields|is|means"}
_PART = cue("%)") + cue("%", r"\s++\([0-9$]")
_EACH = cue("each|apiece", r"(?: *[.,;)|]|\s*$)")
_SEVERAL = cue("x |× ", r"(?<=[0-9]..)[0-9]")
_RATE = cue("gives|yields|means| is", THEN_A_FIGURE)


def _part(match: Match) -> Reading | None:
    pair = alike(match.figures["part"], match.figures["whole"])
    if not pair:
        return None
    part, whole = pair
    if part.unit is PERCENT or part.value > whole.value:
        return None
    share = part / whole
    return Reading(match.figures["stated"], (share,), fallbacks=(1 - share,))


@form(
    "FIGURE:part ..2 OF the|its? FIGURE:whole ..2 ( PERCENT:stated )",
    cue=_PART,
    words=_WORDS,
    reads=["It sustains 740 of the 989 TFLOPS ({75|65}%).", "37 out of 500 requests ({7.4|4.7}%) timed out."],
    leaves=["It is run 3 of 5 (92% accuracy).", "Take 8 GB of 4 cards (50%)."],
)
def part_of_a_whole(match: Match) -> Reading | None:
    """Reads a part of a whole that is followed by its percentage in brackets."""
    return _part(match)


@form(
    "PERCENT:stated ( FIGURE:part OF FIGURE:whole ..2 )",
    cue=_PART,
    words=_WORDS,
    reads=["The pass rate is {75|57}% (30 of 40 tests)."],
    leaves=["It reaches 92% accuracy (3 of 5 runs)."],
)
def share_of_a_whole(match: Match) -> Reading | None:
    """Reads a percentage that is followed by its part and its whole in brackets."""
    return _part(match)


def _is_count(figure: Figure) -> bool:
    return not (figure.upper or figure.written.is_decimal or figure.foreign) and figure.value > 1


@form(
    "MEASURE:whole ..2 over|across|among COUNT:count ..2 ,|( or|i.e.? MEASURE:stated each|apiece",
    cue=_EACH,
    reads=["It has 12 TB/s over 5 dies, {2.4|3.4} TB/s each."],
    leaves=["It has 12 TB/s over 5 dies, 24 GB each."],
)
def equal_shares(match: Match) -> Reading | None:
    """Reads a total that is spread over several things, and the share that each gets."""
    whole, count, stated = (match.figures[name] for name in ("whole", "count", "stated"))
    if whole.dimension != stated.dimension or not _is_count(count):
        return None
    return Reading(stated, (whole / count,))


@form(
    "MEASURE:stated total? ( COUNT:count ..2 of|at|, MEASURE:share each|apiece )",
    cue=_EACH,
    reads=["It has {192|256} GB (8 stacks of 24 GB each)."],
    leaves=["It has 192 GB (8 stacks at 600 GB/s each)."],
)
def total_of_shares(match: Match) -> Reading | None:
    """Reads a total that is followed by the count and the size of its shares in brackets."""
    share, count, stated = (match.figures[name] for name in ("share", "count", "stated"))
    if share.dimension != stated.dimension or not _is_count(count):
        return None
    return Reading(stated, (count * share,))


@form(
    "FACTOR:count MEASURE:share ..2 has|have|give|gives|total MEASURE:stated",
    cue=_SEVERAL,
    reads=["A node with 4x 48GB cards has {192|96}GB of memory."],
    leaves=["A node with 4x 48GB cards has 900 GB/s.", "A node with 4x 48GB cards has 512 GB of host RAM."],
)
def several_of_a_size(match: Match) -> Reading | None:
    """Reads several things of one size, and the total that they are said to have."""
    share, count, stated = (match.figures[name] for name in ("share", "count", "stated"))
    rest = match.sentence.words[match.end : match.end + 2]
    is_plain = rest in ([], ["of", "memory"], ["in", "all"], ["in", "total"]) or rest[0] in (",", "total")
    return Reading(stated, (count * share,)) if share.dimension == stated.dimension and is_plain else None


@form(
    "MEASURE:first at|for|over MEASURE:second GIVES MEASURE:stated",
    cue=_RATE,
    words=_WORDS,
    reads=["900 W at 4,500 tok/s gives {0.2|0.5} J/token.", "Running 700 W for 24 hours is {16.8|18.6} kWh."],
    leaves=[
        "A model of 40 GB at 1,008 GB/s gives 19 tok/s.",
        "Reading 4 KB at 2 GB/s is 80 us, with the seek.",
    ],
)
def rate(match: Match) -> Reading | None:
    """Reads a figure as the product or the quotient of two others.

    The units leave one way to combine the two. A time may be a measurement, and is left alone.
    """
    first, second, stated = (match.figures[name] for name in ("first", "second", "stated"))
    if not (first.kind and second.dimension) or stated.unit is None:
        return None
    if stated.dimension == first.dimension + second.dimension:
        return Reading(stated, (first * second,))
    is_ratio = stated.dimension == first.dimension - second.dimension and "/" in stated.unit.symbol
    return Reading(stated, (first / second,)) if is_ratio else None


FORMS = (part_of_a_whole, share_of_a_whole, equal_shares, total_of_shares, several_of_a_size, rate)
