"""Answers "who repeats this record's figures?"."""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from validator.actions.loading import Loaded
from validator.actions.lookup import find_record
from validator.copies.files import Quotes
from validator.copies.names import names_of
from validator.copies.quote import Quote
from validator.copies.search import items_that_may_name
from validator.copies.slots import slots_of
from validator.copies.subjects import Subjects
from validator.engine.locate import Locator
from validator.kb.corpus import Corpus
from validator.kb.facts import Item
from validator.kb.worked import Worked
from validator.model import FieldPath, KbcheckError, Place, did_you_mean, format_field, join_words, quote

if TYPE_CHECKING:
    import networkx as nx

    from validator.working.results import Result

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


def _quotes_of(corpus: Corpus, addresses: frozenset[str]) -> Iterator[tuple[Item, Quote]]:
    """A figure that fits several fields is given once for each."""
    for facts in items_that_may_name(corpus, addresses):
        found = (
            each for first in corpus.shared(Quotes).all_in(facts, addresses) for each in (first, *first.twins)
        )
        yield from ((facts, each) for each in found if each.record and each.record.address in addresses)


def _worked_from(corpus: Corpus, record: Item) -> Iterator[Quote]:
    """The figures whose working rests on a record's fields, however indirectly."""
    workings = [facts for facts in corpus.items if facts.is_working]
    if not workings:
        return
    from validator.working.reach import reach
    from validator.working.solver import Solver

    paths = (facts.subject for facts in workings if record.path in (reach(corpus, facts) or [record.path]))
    readers: dict[Place, list[Result]] = {}
    for result in (
        result for path in paths for result in corpus.shared(Solver).outcome(path)[0] if result.equation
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
    corpus, locator = loaded.corpus, Locator(loaded.workspace.tree.read)
    if not (record := find_record(corpus, name)).readable:
        raise KbcheckError(f"{record.path} cannot be read", "`kbcheck check` says why")
    slots = slots_of(corpus.record(record), with_computed=False)
    if field is not None and field not in (
        known := {each for slot in slots for each in _names(slot.fields[0])}
    ):
        hint = (
            did_you_mean(field, known)
            or f"it has {join_words(dict.fromkeys(s.name for s in slots), limit=30) or 'none'}"
        )
        raise KbcheckError(f"{record.key} has no figure in {quote(field)}", hint)
    worked = [(corpus.by_address[each.place.address], each) for each in _worked_from(corpus, record)]
    unaided, taken = _quotes_of(corpus, frozenset([record.address])), Worked(each.place for _, each in worked)
    copies = {
        each.place: Copy(
            *(each.verdict, facts.path, *locator.region(each.place), facts.key),
            *(
                format_field(each.place.at or ()) or None,
                corpus.text_at(each.place)[slice(*each.place.span or (None,))],
                tuple(map(format_field, each.fields)),
            ),
            *(each.is_computed, each.working),
        )
        for facts, each in reversed([*worked, *(each for each in unaided if each[1].place not in taken)])
        if field is None or any(field in _names(at) for at in each.fields)
    }
    return record, sorted(copies.values(), key=lambda copy: copy[1:4])


def with_quotes(
    graph: "nx.MultiDiGraph[str]", corpus: Corpus, files: Iterable[Item]
) -> "nx.MultiDiGraph[str]":
    """Adds an edge from each file that quotes one of these to it."""
    pairs = {
        (facts.key or facts.path, each.record.key)
        for facts, each in _quotes_of(corpus, frozenset(facts.address for facts in files if facts.type))
        if each.record
    }
    graph.add_edges_from((source, target, {"use": None}) for source, target in pairs if source != target)
    return graph


def quoted_by(corpus: Corpus, facts: Item) -> set[str]:
    """The keys of the other records whose figures a file repeats."""
    named = corpus.shared(Subjects).among(corpus.source(facts).shared(names_of))
    quotes = corpus.shared(Quotes).all_in(
        facts, {address for subject in named.values() for address in subject.addresses}
    )
    return {each.record.key for each in quotes if each.record} - {facts.key or ""}
