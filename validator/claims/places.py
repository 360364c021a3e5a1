"""Finds what stands at a place. Two readers may cut one figure differently, so any overlap counts."""

import bisect
from collections.abc import Iterable
from typing import Generic, TypeVar

from validator.model import Place, Span

T = TypeVar("T")
# A number in a field has no span, and overlaps only itself.
_WHOLE: Span = (0, 1)


class Places(Generic[T]):
    """Values by the places that they are about."""

    def __init__(self, entries: Iterable[tuple[Place, T]]) -> None:
        self._texts: dict[object, list[tuple[Span, T]]] = {}
        self._longest = 0
        for place, value in entries:
            start, end = place.span or _WHOLE
            self._texts.setdefault((place.address, place.at), []).append(((start, end), value))
            self._longest = max(self._longest, end - start)
        for found in self._texts.values():
            found.sort(key=lambda entry: entry[0])

    def at(self, place: Place) -> list[T]:
        """Returns the values whose places overlap this one, in the order of the text."""
        entries = self._texts.get((place.address, place.at))
        if not entries:
            return []
        start, end = place.span or _WHOLE
        first = bisect.bisect_left(entries, start - self._longest, key=lambda entry: entry[0][0])
        last = bisect.bisect_left(entries, end, key=lambda entry: entry[0][0])
        return [value for (_, own_end), value in entries[first:last] if own_end > start]

    def __contains__(self, place: Place) -> bool:
        return bool(self.at(place))


def place_set(places: Iterable[Place]) -> Places[Place]:
    """Returns these places, ready to be searched by overlap."""
    return Places((place, place) for place in places)
