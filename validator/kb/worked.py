"""A set of figures' places, which other readings of the same figures are matched against."""

import bisect
from collections.abc import Iterable

from validator.model import Fault, Place, Span


class Worked:
    """Two readers may cut a figure differently, so any overlap counts."""

    def __init__(self, places: Iterable[Place] = ()) -> None:
        self._spans: dict[object, list[Span]] = {}
        self.places = list(places)
        for place in self.places:
            self._spans.setdefault(place[:2], []).extend([place.span] if place.span else [])
        for spans in self._spans.values():
            spans.sort()

    def __contains__(self, place: Place) -> bool:
        spans = self._spans.get(place[:2])
        if spans is None or place.span is None:
            return spans is not None and not spans
        before = bisect.bisect_left(spans, (place.span[1], 0))
        return before > 0 and spans[before - 1][1] > place.span[0]

    def takes_over(self, fault: Fault) -> bool:
        return fault.figure is not None and fault.place._replace(span=fault.figure) in self
