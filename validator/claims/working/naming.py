"""Names a hole after its nearest noun."""

import re
import unicodedata
from collections.abc import Iterable
from zlib import crc32

from validator.calc.dimensions import (
    BANDWIDTH,
    DATA,
    ENERGY,
    POWER,
    TIME,
    has_money,
)
from validator.calc.figure import Figure
from validator.calc.units import PERCENT
from validator.claims.working.lines import RESERVED
from validator.text.tokens import Sentence
from validator.text.words import describes, word_set

_LINKS = word_set("of is are was were : =")
_BY_KIND = {DATA: "size", TIME: "time", BANDWIDTH: "bandwidth", POWER: "power", ENERGY: "energy", 0: "count"}
_LONGEST = 24


def identifier(words: str) -> str:
    """Returns some words as a short name of lower-case ASCII letters, digits and `_`, which may be empty."""
    plain = unicodedata.normalize("NFKD", words).encode("ascii", "ignore").decode().lower()
    return re.sub(r"^[0-9_]+", "", "_".join(re.findall(r"[a-z0-9]+", plain)))[:_LONGEST].rstrip("_")


def _by_unit(figure: Figure) -> str:
    if figure.is_factor or figure.unit is PERCENT:
        return "ratio" if figure.is_factor else "share"
    if has_money(figure.dimension):
        return "price"
    return "tokens" if figure.unit and not figure.kind else _BY_KIND.get(figure.kind, "rate")


def noun_of(figure: Figure, sentence: Sentence) -> str:
    """Returns a figure's noun, as in `140 GB of weights` or `the ridge is 295`, or else what its unit measures."""
    index = sentence.index(figure.start)
    is_described = sentence.word(index + 1) == "of" or not figure.kind
    words = [word for word in sentence.nouns(index)[:1] if is_described and not word.startswith("[[")]
    if sentence.word(index - 1) in _LINKS and describes(sentence.word(index - 2)):
        words.append(sentence.word(index - 2))
    return next((name for word in words if len(name := identifier(word)) > 1), _by_unit(figure))


class Names:
    """Hands out names for holes, each different from the others and from the words of the language.

    If they `may_meet_others`, as when two branches extend one file, each ends in a mark of its quotation's words.
    """

    def __init__(self, taken: Iterable[str], *, may_meet_others: bool) -> None:
        self._taken = {*taken, *RESERVED}
        self._counts: dict[str, int] = {}
        self._may_meet_others = may_meet_others

    def new(self, noun: str, words: str) -> str:
        """Returns the noun itself if it is free, or else `noun_2`, `noun_3` and so on, and marks that as taken."""
        if self._may_meet_others:
            noun += f"_{crc32(words.encode(errors='replace')) % 0x10000:04x}"
        name = noun
        while name in self._taken:
            self._counts[noun] = self._counts.get(noun, 1) + 1
            name = f"{noun}_{self._counts[noun]}"
        self._taken.add(name)
        return name
