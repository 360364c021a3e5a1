"""The one solver: it works things out after all that they read, and refuses cycles. It needs no recursion."""

import graphlib
from collections.abc import Callable, Hashable, Iterable
from typing import Generic, TypeVar

from validator.kb import reads
from validator.kb.graph import cycles

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")
# A long chain across files would have each link remember all before it.
_MOST_READS = 300


class Solver(Generic[K, V]):
    """`needs` gives the keys that a key reads, and `work` its value, for which it may ask for those of others.

    `refuse` gives the value of a key that is part of a cycle. It is handed the loop if that starts at this key, and
    else an empty list, so that each loop is reported once.
    """

    def __init__(
        self, needs: Callable[[K], Iterable[K]], work: Callable[[K], V], refuse: Callable[[K, list[K]], V]
    ) -> None:
        self._needs = needs
        self._work = work
        self._refuse = refuse
        self._values: dict[K, V] = {}
        self._reads: dict[K, set[reads.Read]] = {}
        self._under_way: set[K] = set()

    def value(self, key: K) -> V:
        """Returns the value of a key, which is worked out only once."""
        if key in self._under_way:
            return self._refuse(key, [])  # a cycle that `needs` could not foresee
        if key not in self._values:
            self.solve([key])
        reads.note_again(self._reads[key])
        return self._values[key]

    def solve(self, keys: Iterable[K]) -> None:
        """Works out many keys at once, which is quicker than one by one."""
        graph: dict[K, list[K]] = {}
        # What a key needs may itself depend on other files.
        with reads.Recording() as recorded:
            waiting = list(keys)
            while waiting:
                key = waiting.pop()
                if key not in graph and key not in self._values and key not in self._under_way:
                    graph[key] = list(dict.fromkeys(self._needs(key)))
                    waiting += graph[key]
        try:
            order = list(graphlib.TopologicalSorter(graph).static_order())
        except graphlib.CycleError:
            self._refuse_cycles(graph, recorded)
            rest = {key: needed for key, needed in graph.items() if key not in self._values}
            order = list(graphlib.TopologicalSorter(rest).static_order())
        for key in order:
            if key in graph and key not in self._values:
                self._work_out(key, graph[key])

    def _work_out(self, key: K, needed: list[K]) -> None:
        self._under_way.add(key)
        try:
            with reads.Recording() as recorded:
                self._values[key] = self._work(key)
        finally:
            self._under_way.discard(key)
        for other in needed:
            recorded.update(self._reads.get(other, ()))
        self._reads[key] = recorded if len(recorded) <= _MOST_READS else {reads.EVERYTHING}

    def _refuse_cycles(self, graph: dict[K, list[K]], recorded: set[reads.Read]) -> None:
        edges = [(key, other) for key, others in graph.items() for other in others]
        loops, tangled = cycles(sorted(edges, key=repr))
        by_start = {loop[0]: loop for loop in loops}
        for key in tangled:
            self._values[key] = self._refuse(key, by_start.get(key, []))
            self._reads[key] = recorded
