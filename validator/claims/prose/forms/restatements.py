"""One quantity said twice: in another unit, or for the other count of directions."""

from validator.calc.dimensions import BANDWIDTH
from validator.claims.prose.forms.form import THEN_A_FIGURE, Reading, cue, form
from validator.text.directions import BOTH_WAYS, ONE_WAY
from validator.text.patterns import Match

_WORDS = {
    "ONE_WAY": "|".join(ONE_WAY).replace(" ", "_"),
    "BOTH_WAYS": "|".join(BOTH_WAYS).replace(" ", "_"),
    "PAUSE": "(|,|or|and|/",
}
_IN_BRACKETS = cue("(", r"(?:[=≈] ?|i\.e\. |or )?~?[0-9][0-9,.]* ?[A-Za-zµ/]{1,12}\)")
_RESTATED = cue(",", rf"\s(?:or|i\.e\.|that is),?{THEN_A_FIGURE}")
_DIRECTED = cue("bi", "-?di") + cue("BI", "-?DI") + cue("both|duplex|two-way")


def _converted(match: Match) -> Reading | None:
    """Reads the stated figure as `old` in another unit.

    Only a slip of a prefix, of bits for bytes or of a digit is near enough to fail.
    """
    old, stated = match.figures["old"], match.figures["stated"]
    assert old.unit and stated.unit
    if old.dimension != stated.dimension or old.unit.scale == stated.unit.scale or old.per != stated.per:
        return None
    return None if old.upper or old.unit.is_width else Reading(stated, (old,), is_loose=True)


@form(
    "MEASURE:old ( =|≈|i.e.|or? MEASURE:stated )",
    cue=_IN_BRACKETS,
    reads=["It runs at 2.4 Tbps ({300|240} GB/s).", "Its SRAM reaches 12 PB/s ({12,000,000|12,000} GB/s)."],
    leaves=["It needs 14 GB (16 GB).", "It takes 3 s (20 W).", "The file is 14.3 GiB (4.04 BPW)."],
)
def conversion_in_brackets(match: Match) -> Reading | None:
    """Reads a figure that is said again in brackets, in another unit."""
    return _converted(match)


@form(
    "MEASURE:old , or|i.e.|that_is ,? MEASURE:stated ,|;|)|$",
    cue=_RESTATED,
    reads=["The hop takes 2,600 ns, or {2.6|6.2} us."],
    leaves=["It takes 2 s, or 300 ms with a warm cache.", "Avoid 1280 MB, 512 MB, or 1.5 GB."],
)
def conversion(match: Match) -> Reading | None:
    """Reads a figure that is said again in another unit, after "or", "i.e." or "that is".

    If a comma stands before the two, they may end a list, and are left alone.
    """
    return None if match.sentence.word(match.first - 1) == "," else _converted(match)


def _both_ways(match: Match) -> Reading | None:
    """Reads the rate for both directions as twice the rate for one.

    Parts named on one side only, as in `per link`, must be what the sentence counts.
    """
    one, both = match.figures["one"], match.figures["both"]
    sentence, after = match.sentence, match.sentence.words[match.end : match.end + 2]
    if not (one.dimension == both.dimension == BANDWIDTH) or one.per != both.per:
        return None
    is_total = sentence.has(("total", "aggregate", "across", "over"), match.first, match.end + 2)
    before = " ".join(sentence.words[: match.first])
    is_of_a_part = after[:1] == ["per"] and after[-1] not in before
    doubt = "they may count different parts" if is_total or is_of_a_part else ""
    if one.start < both.start:
        return Reading(both, (one * 2,), doubt=doubt)
    return Reading(one, (both / 2,), doubt=doubt)


@form(
    "MEASURE:one in? ONE_WAY PAUSE or|i.e.|so? MEASURE:both in? BOTH_WAYS",
    cue=_DIRECTED,
    words=_WORDS,
    is_self_contained=True,
    reads=["It has 7 links at 64 GB/s per direction ({128|153.6} GB/s bidirectional per link)."],
    leaves=["It moves 64 GB/s per direction, and the switch 900 GB/s bidirectional."],
)
def direction(match: Match) -> Reading | None:
    """Reads a rate for one direction that is followed by the rate for both."""
    return _both_ways(match)


@form(
    "MEASURE:both in? BOTH_WAYS PAUSE or|i.e.|so? MEASURE:one in? ONE_WAY",
    cue=_DIRECTED,
    words=_WORDS,
    is_self_contained=True,
    reads=["It moves 900 GB/s bidirectional, or {450|300} GB/s each way."],
    leaves=["It moves 900 GB/s bidirectional over links of 25 GB/s each way."],
)
def direction_last(match: Match) -> Reading | None:
    """Reads a rate for both directions that is followed by the rate for one."""
    return _both_ways(match)


FORMS = (conversion_in_brackets, conversion, direction, direction_last)
