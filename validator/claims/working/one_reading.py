"""Holds each name of a working file to one reading: GB is GiB wherever the name is used, or nowhere."""

from dataclasses import replace
from functools import partial

from validator.calc.readings import BINARY, notes_on
from validator.claims.claim import Explanation
from validator.claims.working.judging import Judged
from validator.claims.working.operands import Key
from validator.model import FAILS, HOLDS, quote

_FLAGS = [1 << place for place in range(BINARY.bit_length())]
_HELP = "correct the figure, or write the unit that is meant, such as GiB or 131,072"


class _Choices:
    """For one flag, the names that must be read alike, and how each such group is read."""

    def __init__(self) -> None:
        self._leaders: dict[Key, Key] = {}
        self._choices: dict[Key, tuple[bool, str]] = {}  # with the name whose equation made the choice

    def _leader(self, key: Key) -> Key:
        leader = key
        while leader in self._leaders:
            leader = self._leaders[leader]
        if leader != key:
            self._leaders[key] = leader
        return leader

    def choose(self, keys: list[Key], is_binary: bool, by: str) -> tuple[Key, str] | None:
        """Reads these names in one way. If one is read otherwise already, returns it, and who chose that."""
        for key in keys:
            chosen, chooser = self._choices.get(self._leader(key), (is_binary, by))
            if chosen != is_binary:
                return key, chooser
        for key in keys:
            self._choices.setdefault(self._leader(key), (is_binary, by))
        return None

    def join(self, copy: Key, original: Key) -> None:
        """Ties a figure to one that it is a copy or a multiple of."""
        first, second = self._leader(copy), self._leader(original)
        if first != second:
            self._leaders[first] = second


def _conflict(name: str, flag: int, is_binary: bool, key: Key, chooser: str) -> Explanation:
    note = notes_on(flag)[0]
    needs, other = (f"with {note}", "as it is written") if is_binary else ("as it is written", f"with {note}")
    message = (
        f"{quote(name)} holds only if {quote(key[1])} is taken {needs}, but {quote(chooser)} takes it {other}"
    )
    return Explanation(message, "a figure has one reading", _HELP)


def _has_a_reading(each: Judged) -> bool:
    return each.result.verdict == HOLDS and bool(
        each.uses and (each.uses.binary or each.hole.figure.flags & BINARY)
    )


def _position(each: Judged) -> tuple[str, str, tuple[int, int]]:
    place = each.hole.place
    return place.address, str(place.at), place.span or (0, 0)


def with_one_reading(path: str, judged: list[Judged]) -> list[Judged]:
    """Fails each figure that holds only by reading a name in another way than an earlier figure of the text does."""
    holding = [index for index, each in enumerate(judged) if _has_a_reading(each)]
    if len(holding) < 2:
        return judged
    holding.sort(key=lambda index: _position(judged[index]))
    found = list(judged)
    for flag in _FLAGS:
        choices = _Choices()
        deciding = []
        for index in holding:
            each = judged[index]
            assert each.uses
            own = [(path, each.equation.name)] if each.hole.figure.flags & flag else []
            operands = each.uses.binary.items()
            free = [key for key, operand in operands if operand.hole.figure.flags & flag & ~operand.pinned]
            if each.result.decided & flag:
                deciding.append((index, own + free))
            elif own:
                for key in free:
                    choices.join(own[0], key)
        for index, keys in deciding:
            result = judged[index].result
            is_binary = bool(result.reading & flag)
            if clash := choices.choose(keys, is_binary, result.claim.name):
                explain = partial(_conflict, result.claim.name, flag, is_binary, *clash)
                found[index] = judged[index]._replace(
                    result=replace(result, verdict=FAILS, explain=explain, numbers=())
                )
    return found
