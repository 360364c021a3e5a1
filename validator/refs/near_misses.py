"""Suggests ids for a value that names nothing, at a cost that does not grow with their number."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable

from validator.model import differs_in_number
from validator.refs.spelling import words

_SCORE_ALL_BELOW = 200
_NEIGHBOURS = 10
_MAX_POSTINGS = 20
_LIMIT = 3
# Ids share long brand prefixes, so a whole id must be closer than its distinctive part.
_WHOLE_CUTOFF, _CORE_CUTOFF, _LONG_CORE_CUTOFF = 87, 72, 80
_BROADER_SCORE, _PART_SCORE = 95.0, 73.0


class NearMisses:
    """Finds the ids that are close to a value.

    A typo leaves a name's start, its end or one of its rarer words intact, so only those ids are scored.
    """

    def __init__(
        self, ids: Iterable[str], without_brands: Callable[[tuple[str, ...]], tuple[str, ...]]
    ) -> None:
        self._without_brands = without_brands
        self._ids = {"-".join(words(name)): name for name in sorted(ids)}
        self._cores = {key: "-".join(without_brands(tuple(key.split("-")))) for key in self._ids}
        self._by_core = {core: key for key, core in self._cores.items()}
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
        """Returns the scores and the ids of the nearest misses, best first."""
        from rapidfuzz import fuzz, process

        parts = words(value[:200])
        key, core = "-".join(parts), self._without_brands(parts)
        if not core:
            return []
        pool, core_key = self._pool(key), "-".join(core)
        # `sxm` is a part of several ids, and `b200-sxm` is more specific than the id `b200`.
        scores = dict.fromkeys(self._by_word.get(core_key, ())[:_LIMIT], _PART_SCORE)
        for length in range(1, len(core)):
            if broader := self._by_core.get("-".join(core[:length])):
                scores[broader] = _BROADER_SCORE
        core_cutoff = _CORE_CUTOFF if len(core_key) <= 16 else _LONG_CORE_CUTOFF
        cores = list(map(self._cores.__getitem__, pool))
        for query, choices, cutoff in ((key, pool, _WHOLE_CUTOFF), (core_key, cores, core_cutoff)):
            for _, score, index in process.extract(
                query, choices, scorer=fuzz.ratio, score_cutoff=cutoff, limit=_LIMIT
            ):
                scores[pool[index]] = max(scores.get(pool[index], 0), score)
        near = (
            (score, self._ids[name]) for name, score in scores.items() if not differs_in_number(key, name)
        )
        return sorted(near, key=best_first)[:_LIMIT]


def best_first(item: tuple[float, str]) -> tuple[float, str]:
    """Returns the key that sorts pairs of a score and an id by falling score, and then by id."""
    return -item[0], item[1]
