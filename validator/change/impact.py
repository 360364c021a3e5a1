"""The records and documents that rest on others, through references and through figures."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from validator.claims.dependents import field_dependents
from validator.items import Item, Stage
from validator.kb.change import Change
from validator.kb.graph import reachable, reference_graph
from validator.kb.snapshot import Snapshot

if TYPE_CHECKING:
    import networkx as nx


def add_figure_edges(graph: "nx.MultiDiGraph[str]", kb: Snapshot, items: Sequence[Item]) -> None:
    """Adds an edge to each of these items from each other that repeats one of its fields, or computes from one."""
    edges: set[tuple[str, str]] = set()
    for result, sources, is_direct in field_dependents(kb, items):
        reader = kb.node_of(kb.by_address[result.claim.place.address])
        if is_direct:
            edges.update((reader, kb.node_of(kb.by_address[source.address])) for source in sources)
    graph.add_edges_from((reader, read, {"use": None}) for reader, read in sorted(edges) if reader != read)


def affected(change: Change) -> set[str]:
    """Returns the nodes of all that rests on a changed file, before the change or after it."""
    found: set[str] = set()
    for kb in filter(None, (change.before, change.after)):
        kb.prepare(Stage.FACTS, kb.items)
        changed = [item for path in change.files if path in kb.files for item in kb.files[path].items]
        graph = reference_graph(kb)
        add_figure_edges(graph, kb, changed)
        found.update(reachable(graph, map(kb.node_of, changed)))
    return found
