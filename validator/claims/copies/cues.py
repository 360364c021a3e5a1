"""Whether the words beside a figure, or above it, name a field."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache

from validator.claims.copies.slots import Slot
from validator.config.definitions import Fact
from validator.text.words import word_set

_PLAIN_WORDS = word_set("peak rated nominal theoretical")
_LOOKS_LIKE_A_ROW = re.compile(r"[a-z]+[0-9]+[a-z]*").fullmatch


@lru_cache(maxsize=4096)
def _cues(name: str, fact: Fact) -> tuple[tuple[str, ...], frozenset[str]]:
    """Returns the phrases that name a field, each between spaces, and all the words that add nothing to it."""
    own = name.rpartition(".")[2].lower()
    cues = (own, own.replace("_", " "), *fact.cues)
    words = frozenset(word for cue in cues for word in cue.split())
    return tuple(f" {cue} " for cue in cues), words | _PLAIN_WORDS


class Wording:
    """The words beside a figure, or above it.

    `words` describe the figure. `phrase` has them in their place, with `#` for the figure.
    """

    def __init__(self, words: Sequence[str], phrase: Sequence[str] = ()) -> None:
        self.words = words
        self._phrase = f" {' '.join(phrase or words)} "

    def cues(self, slot: Slot) -> bool:
        """Says whether the words hold the field's name, or one of its cues."""
        return any(cue in self._phrase for cue in _cues(slot.name, slot.fact)[0])

    def is_closed(self, slot: Slot) -> bool:
        """Says whether the words say nothing that the field does not."""
        known = _cues(slot.name, slot.fact)[1]
        return all(word in known or word in slot.row for word in self.words)

    def rules_out(self, slot: Slot) -> bool:
        """Says whether the words name another figure, or another row of the field's list."""
        known = _cues(slot.name, slot.fact)[1]
        is_other_row = slot.row and any(
            word not in slot.row
            and word not in known
            and (word in slot.other_rows or _LOOKS_LIKE_A_ROW(word))
            for word in self.words
        )
        return bool(is_other_row) or any(f" {word} " in self._phrase for word in slot.fact.unless)


def is_in_row(slot: Slot, words: Collection[str]) -> bool:
    """Says whether a slot's row may be meant. It is not where the words pick other rows of its list."""
    return all(
        own in words or choices.isdisjoint(words) for own, choices in zip(slot.row, slot.choices, strict=True)
    )
