"""The records and documents that rest on others, through references and through figures."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from validator.claims.dependents import field_dependents
from validator.items import Item, Stage
from validator.kb import usage
from validator.kb.change import Change
from validator.kb.exact_search import exact_names, items_with_name
from validator.kb.neighbours import field_references
from validator.kb.snapshot import Snapshot
from validator.refs.names import CODENAME, ID
from validator.refs.spelling import codenames_in
from validator.refs.uses import KNOWN_CODENAME

if TYPE_CHECKING:
    import networkx as nx

_LEADING_TO_ALL = (CODENAME, KNOWN_CODENAME)


def _figure_edges(kb: Snapshot, items: Sequence[Item]) -> Iterator[tuple[Item, Item]]:
    """Yields each item that repeats a field of one of these, or computes from one, with that one."""
    for result, sources, is_direct in field_dependents(kb, items):
        if is_direct:
            reader = kb.by_address[result.claim.place.address]
            yield from ((reader, kb.by_address[source.address]) for source in sources)


def add_figure_edges(graph: "nx.MultiDiGraph[str]", kb: Snapshot, items: Sequence[Item]) -> None:
    """Adds an edge to each of these items from each other that repeats one of its fields, or computes from one."""
    edges = {(kb.node_of(reader), kb.node_of(read)) for reader, read in _figure_edges(kb, items)}
    graph.add_edges_from((reader, read, {"use": None}) for reader, read in sorted(edges) if reader != read)


def _field_edges(kb: Snapshot) -> dict[str, list[Item]]:
    """Returns the records whose fields lead to each record, by its address, at once or through a codename."""
    found: dict[str, list[Item]] = defaultdict(list)
    for field, holders in field_references(kb):
        for value, items in holders.items():
            kind, records, _ = usage.resolve_field(kb, value, field)
            if kind in _LEADING_TO_ALL or kind == ID:
                for record in records if kind in _LEADING_TO_ALL else records[:1]:
                    found[record.address] += items
    return found


def _linking_to(kb: Snapshot, targets: Collection[Item]) -> Iterator[Item]:
    """Yields the items whose text links to one of some others."""
    addresses = {item.address for item in targets}
    names = {name for item in targets for name in (*exact_names(item), *_codenames(kb, item))}
    candidates = items_with_name(kb, kb.shared(_with_links), names)
    kb.prepare(Stage.FACTS, candidates)
    for item in candidates:
        for use in usage.text_uses(kb, item):
            leads_to = (
                use.resolution.records if use.resolution.kind == CODENAME else filter(None, [use.target])
            )
            if any(each.address in addresses for each in leads_to):
                yield item


def _codenames(kb: Snapshot, item: Item) -> Iterator[str]:
    generic = kb.config.names.generic_words
    return (name for text in item.codenames for name, _ in codenames_in(text, generic))


def _with_links(kb: Snapshot) -> list[Item]:
    return [item for item in kb.items if kb.ties(item).may_have_links]


def _resting_on(kb: Snapshot, changed: list[Item], readers: Iterable[Item]) -> set[str]:
    """Returns the nodes of all that leads to some items, step by step. `readers` are tied to them by figures."""
    by_field = _field_edges(kb)
    layer = {item.address: item for item in map(kb.owner_of, changed)}
    seen, first, found = set(layer), list(readers), set[str]()
    while layer:
        referring = (item for address in layer for item in by_field.get(address, ()))
        owners = map(kb.owner_of, (*first, *referring, *_linking_to(kb, layer.values())))
        layer, first = {item.address: item for item in owners if item.address not in seen}, []
        seen.update(layer)
        found.update(map(kb.node_of, layer.values()))
    return found


def affected(change: Change) -> set[str]:
    """Returns the nodes of all that rests on a changed file, before the change or after it."""
    kb, before = change.after, change.before
    now, then = kb.items_in(change.files), before.items_in(change.files) if before else []
    readers = [reader for reader, _ in _figure_edges(kb, now)]
    if not (before and then):
        return _resting_on(kb, now, readers)
    old_readers = [reader for reader, _ in _figure_edges(before, then)]
    if change.changes_names:
        return _resting_on(kb, now, readers) | _resting_on(before, then, old_readers)
    # While no name changes, each reference of an unchanged file leads where it did.
    remaining = [kb.by_address[each.address] for each in old_readers if each.address in kb.by_address]
    return _resting_on(kb, now, [*readers, *remaining])
