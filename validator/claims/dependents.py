"""The one answer to "what depends on this?": which files may, and which results do."""

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from validator.claims.claim import Result
from validator.claims.copies.files import Copies
from validator.claims.declared.entries import DeclaredClaims
from validator.claims.places import Places
from validator.claims.search import files_that_state, items_that_may_name
from validator.claims.working.results import working_of
from validator.items import Item, Stage, subject_of
from validator.kb.snapshot import Snapshot
from validator.model import Place, path_of
from validator.refs.names import ID


class Dependent(NamedTuple):
    """A result, with the places that it was worked out from, however indirectly. It `is_direct` if it reads them all itself."""

    result: Result
    sources: list[Place]
    is_direct: bool


class _Readers:
    """Which files the expressions of some items may read."""

    def __init__(self, kb: Snapshot, items: Iterable[Item]) -> None:
        self._of_any: list[str] = []
        self._of_path: dict[str, list[str]] = {}
        for item in items:
            facts = kb.facts(item)
            resolutions = [kb.resolve_anywhere(link[3]) for link in facts.claim_reads]
            # Any record may come to have an id that is missing, or be offered as the nearest.
            if facts.reads_anything or any(each.kind != ID for each in resolutions):
                self._of_any.append(item.subject)
            for path in {item.subject, *(record.path for each in resolutions for record in each.records)}:
                self._of_path.setdefault(path, []).append(item.subject)

    def of(self, paths: Iterable[str]) -> set[str]:
        """Returns the subjects of the items that may read one of these files, or each other."""
        subjects = {each for path in paths for each in (path, subject_of(path))}
        waiting = [*self._of_any, *(reader for path in subjects for reader in self._of_path.get(path, ()))]
        found = set()
        while waiting:
            if (path := waiting.pop()) not in found:
                found.add(path)
                waiting += self._of_path.get(path, ())
        return found


def _readers_in_working(kb: Snapshot) -> _Readers:
    kb.prepare(Stage.FACTS, kb.working_files)
    return _Readers(kb, kb.working_files)


def worked_files(kb: Snapshot, paths: Collection[str]) -> list[str]:
    """Returns the files whose working may read one of these files, however indirectly. The files need not exist."""
    return sorted(kb.shared(_readers_in_working).of(paths))


def _worked_from_anything(kb: Snapshot) -> frozenset[str]:
    return frozenset(worked_files(kb, ()))


def may_read_anything(kb: Snapshot, path: str) -> bool:
    """Says whether the working of the file at a path may read any record, as `all` does."""
    return path in kb.shared(_worked_from_anything)


def _candidates(kb: Snapshot, addresses: Collection[str]) -> Iterator[Result]:
    records = {address for address in addresses if kb.by_address[address].type}
    paths = set(map(path_of, addresses))
    for path in worked_files(kb, paths):
        working = working_of(kb, path)
        yield from (each.result for each in working.judged)
        yield from (each.result for each in working.conditions)
    for item in items_that_may_name(kb, records):
        for result in kb.shared(Copies).tied_to(item, records):
            yield from (result, *result.twins)
    if records and files_that_state(kb):
        from validator.claims.views.judging import all_views
        from validator.claims.views.results import results_of_view

        yield from (result for view in all_views(kb) for result in results_of_view(view))
    kb.prepare(Stage.TIES, kb.records)
    declaring = [item for item in kb.records if kb.ties(item).declares_claims]
    kb.prepare(Stage.FACTS, declaring)
    reached = _Readers(kb, declaring).of(paths)
    for item in declaring:
        if item.path in reached:
            yield from kb.shared(DeclaredClaims).results(item)


def dependents(
    kb: Snapshot, addresses: Collection[str], is_source: Callable[[Place], bool]
) -> list[Dependent]:
    """Returns the copies, cells, worked figures and declared claims that rest on some places of some items.

    `is_source` says which places of the items at these `addresses` count. Working comes first.
    """
    results = list(_candidates(kb, addresses)) if addresses else []
    readers: dict[Place, list[int]] = {}
    for index, result in enumerate(results):
        for each in result.inputs():
            readers.setdefault(each.place, []).append(index)
    readers_near = Places(readers.items())
    found: dict[int, Dependent] = {}
    for source in [place for place in readers if place.address in addresses and is_source(place)]:
        direct = set(readers[source])
        waiting, seen = list(readers[source]), set()
        while waiting:
            if (index := waiting.pop()) not in seen:
                seen.add(index)
                known = found.get(index) or Dependent(results[index], [], True)
                known.sources.append(source)
                found[index] = known._replace(is_direct=known.is_direct and index in direct)
                waiting += (
                    other for near in readers_near.at(results[index].claim.figure_place) for other in near
                )
    return [found[index] for index in sorted(found)]


def field_dependents(kb: Snapshot, items: Iterable[Item]) -> list[Dependent]:
    """Returns all that rests on a numeric field of one of these items."""
    addresses = {item.address for item in items if item.type and item.readable}
    return dependents(kb, addresses, lambda place: place.span is None)
