"""Answers "who repeats this record's figures?"."""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from validator.claims.copies.files import Quotes
from validator.claims.copies.names import names_of
from validator.claims.copies.quote import Quote
from validator.claims.copies.search import items_that_may_name
from validator.claims.copies.slots import slots_of
from validator.claims.copies.subjects import Subjects
from validator.engine.locate import Locator
from validator.items import Item
from validator.kb.snapshot import Snapshot
from validator.kb.worked import Worked
from validator.model import FieldPath, KbcheckError, Place, did_you_mean, format_field, join_words, quote
from validator.query.lookup import find_record
from validator.workspace.loading import Loaded

if TYPE_CHECKING:
    import networkx as nx

    from validator.claims.working.results import Result

_IS_A_READ = re.compile(r"(?:\[\[.*\]\]\.)?[\w.\[\]]+").fullmatch


class Copy(NamedTuple):
    """A place that repeats or is computed from the `quotes` fields. `record` and `field` hold its text."""

    verdict: str
    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    record: str | None
    field: str | None
    text: str
    quotes: tuple[str, ...]
    is_computed: bool
    working: str


def _quotes_of(kb: Snapshot, addresses: frozenset[str]) -> Iterator[tuple[Item, Quote]]:
    """A figure that fits several fields is given once for each."""
    for item in items_that_may_name(kb, addresses):
        found = (
            each for first in kb.shared(Quotes).all_in(item, addresses) for each in (first, *first.twins)
        )
        yield from ((item, each) for each in found if each.record and each.record.address in addresses)


def _worked_from(kb: Snapshot, record: Item) -> Iterator[Quote]:
    """The figures whose working rests on a record's fields, however indirectly."""
    workings = [item for item in kb.items if item.is_working]
    if not workings:
        return
    from validator.claims.working.reach import reach
    from validator.claims.working.solver import Solver

    paths = (item.subject for item in workings if record.path in (reach(kb, item) or [record.path]))
    readers: dict[Place, list[Result]] = {}
    for result in (
        result for path in paths for result in kb.shared(Solver).outcome(path)[0] if result.equation
    ):
        for place, _ in result.inputs:
            readers.setdefault(place, []).append(result)
    found: dict[Place, Quote] = {}
    for field in [
        place for place in readers if place.address == record.address and place.at and not place.span
    ]:
        waiting, seen = list(readers[field]), set()
        while waiting:
            if (place := (result := waiting.pop()).hole.place) not in seen:
                seen.add(place)
                is_copy = [each for each, _ in result.inputs[1:]] == [field] and _IS_A_READ(
                    result.equation.expression if result.equation else ""
                )
                each = found.setdefault(
                    place, Quote(place, result.verdict, result.working, is_computed=not is_copy)
                )
                each.fields += (field.at or (),)
                waiting += readers.get(place, ())
    yield from found.values()


def _names(at: FieldPath) -> set[str]:
    """`flops[2].tflops` is also meant by `flops.tflops`, `flops[2]`, `flops` and `tflops`."""
    starts = (at[:size] for size in range(1, len(at) + 1))
    return {
        str(at[-1]),
        *(format_field(start, indices=indices) for start in starts for indices in (True, False)),
    }


def list_copies(loaded: Loaded, name: str, field: str | None) -> tuple[Item, list[Copy]]:
    kb, locator = loaded.kb, Locator(loaded.workspace.tree.read)
    if not (record := find_record(kb, name)).readable:
        raise KbcheckError(f"{record.path} cannot be read", "`kbcheck check` says why")
    slots = slots_of(kb.record(record), with_computed=False)
    if field is not None and field not in (
        known := {each for slot in slots for each in _names(slot.fields[0])}
    ):
        hint = (
            did_you_mean(field, known)
            or f"it has {join_words(dict.fromkeys(s.name for s in slots), limit=30) or 'none'}"
        )
        raise KbcheckError(f"{record.key} has no figure in {quote(field)}", hint)
    worked = [(kb.by_address[each.place.address], each) for each in _worked_from(kb, record)]
    unaided, taken = _quotes_of(kb, frozenset([record.address])), Worked(each.place for _, each in worked)
    copies = {
        each.place: Copy(
            *(each.verdict, item.path, *locator.region(each.place), item.key),
            *(
                format_field(each.place.at or ()) or None,
                kb.text_at(each.place)[slice(*each.place.span or (None,))],
                tuple(map(format_field, each.fields)),
            ),
            *(each.is_computed, each.working),
        )
        for item, each in reversed([*worked, *(each for each in unaided if each[1].place not in taken)])
        if field is None or any(field in _names(at) for at in each.fields)
    }
    return record, sorted(copies.values(), key=lambda copy: copy[1:4])


def with_quotes(graph: "nx.MultiDiGraph[str]", kb: Snapshot, files: Iterable[Item]) -> "nx.MultiDiGraph[str]":
    """Adds an edge from each file that quotes one of these to it."""
    pairs = {
        (item.key or item.path, each.record.key)
        for item, each in _quotes_of(kb, frozenset(item.address for item in files if item.type))
        if each.record
    }
    graph.add_edges_from((source, target, {"use": None}) for source, target in pairs if source != target)
    return graph


def quoted_by(kb: Snapshot, item: Item) -> set[str]:
    """The keys of the other records whose figures a file repeats."""
    named = kb.shared(Subjects).among(kb.source(item).shared(names_of))
    quotes = kb.shared(Quotes).all_in(
        item, {address for subject in named.values() for address in subject.addresses}
    )
    return {each.record.key for each in quotes if each.record} - {item.key or ""}
