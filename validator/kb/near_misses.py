"""Suggests ids for a value that names nothing, at a cost that does not grow with their number."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable

from validator.kb.spelling import words

_SCORE_ALL_BELOW = 300
_NEIGHBOURS = 12
_MAX_POSTINGS = 40
_CUTOFF = 72
_LIMIT = 3


class NearMisses:
    """A typo leaves a name's start, its end or one of its rarer words intact; only those ids are scored."""

    def __init__(self, ids: Iterable[str]) -> None:
        self._ids = {"-".join(words(name)): name for name in sorted(ids)}
        self._forward = sorted(self._ids)
        self._backward = sorted(key[::-1] for key in self._ids)
        self._by_word: dict[str, list[str]] = defaultdict(list)
        for key in self._forward:
            for word in set(key.split("-")):
                self._by_word[word].append(key)

    def _pool(self, key: str) -> list[str]:
        if len(self._forward) < _SCORE_ALL_BELOW:
            return self._forward
        pool: set[str] = set()
        for ordered, step in ((self._forward, 1), (self._backward, -1)):
            at = bisect_left(ordered, key[::step])
            pool.update(name[::step] for name in ordered[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS])
        postings = sorted((self._by_word[word] for word in key.split("-") if word in self._by_word), key=len)
        for keys in postings[:2]:
            pool.update(keys[:_MAX_POSTINGS])
        return sorted(pool)

    def suggest(self, value: str) -> list[tuple[float, str]]:
        """Scores and ids, best first."""
        from rapidfuzz import fuzz, process

        parts = words(value[:200])
        key = "-".join(parts)
        pool = self._pool(key) if key else []
        scores = {
            name: score
            for name, score, _ in process.extract(
                key, pool, scorer=fuzz.ratio, score_cutoff=_CUTOFF, limit=_LIMIT
            )
        }
        if 4 <= len(key) <= 16:
            # A short value is usually a part name, which is only the end of an id.
            for name, score, _ in process.extract(
                key, pool, scorer=fuzz.partial_ratio, score_cutoff=80, limit=_LIMIT + 2
            ):
                if len(name) > len(key):
                    scores[name] = max(
                        scores.get(name, 0), score * 0.8 + fuzz.ratio(key, name[-len(key) :]) * 0.15
                    )
        ranked = sorted(
            ((score, self._ids[name]) for name, score in scores.items()), key=lambda item: (-item[0], item[1])
        )
        return ranked[:_LIMIT]
