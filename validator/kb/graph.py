"""The reference graph. networkx is slow to import, so only the questions that need it do."""

from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, TypeVar

from validator.items import Item
from validator.kb import usage
from validator.kb.snapshot import Snapshot
from validator.refs.names import CODENAME
from validator.refs.spelling import name_key
from validator.refs.uses import FILE_LINK, KNOWN_CODENAME, OTHER_FILE, OUT_OF_REACH, Use

if TYPE_CHECKING:
    import networkx as nx

T = TypeVar("T", bound=Hashable)
RECORD, DOCUMENT, BROKEN, CODENAME_NODE = "record", "document", "broken", "codename"
_MAX_LOOPS_IN_A_TANGLE = 20


def cycles(edges: list[tuple[T, T]]) -> tuple[list[list[T]], set[T]]:
    """Returns loops that each need an edge of their own removed, and every node that lies on any loop."""
    sources, targets = {source for source, _ in edges}, {target for _, target in edges}
    edges = [(source, target) for source, target in edges if target in sources and source in targets]
    if not edges:
        return [], set()
    import networkx as nx

    graph: nx.DiGraph[T] = nx.DiGraph(edges)
    loops: list[list[T]] = []
    tangled: set[T] = set()
    for _ in range(_MAX_LOOPS_IN_A_TANGLE):
        tangles = {node: members for members in nx.strongly_connected_components(graph) for node in members}
        edges = [(source, target) for source, target in edges if target in tangles[source]]
        firsts = {id(tangles[source]): (source, target) for source, target in reversed(edges)}
        tangled.update(source for source, _ in edges)
        loops += ([source, *nx.shortest_path(graph, target, source)] for source, target in firsts.values())
        graph.remove_edges_from(firsts.values())
        if not (edges := [edge for edge in edges if graph.has_edge(*edge)]):
            break
    return loops, tangled


def codename_node(codename: str) -> str:
    """Returns the name of a codename's node, which all its spellings share."""
    return f"codename:{name_key(codename)}"


def add_codename(graph: "nx.MultiDiGraph[str]", codename: str, span: Iterable[Item]) -> str:
    """Adds a codename's node if it is new, with an edge to each record that it spans, and returns its name."""
    if (node := codename_node(codename)) not in graph:
        graph.add_node(node, kind=CODENAME_NODE, label=codename, type="", path="")
        graph.add_edges_from((node, record.key or "", {"use": None}) for record in span)
    return node


def node_of(use: Use) -> tuple[str, str]:
    """Returns the name and the kind of the node that a reference leads to."""
    if target := use.target:
        return (target.key, RECORD) if target.key else (target.path, DOCUMENT)
    if use.resolution.kind in (CODENAME, KNOWN_CODENAME):
        return codename_node(use.value), CODENAME_NODE
    return f"broken:{use.value}", BROKEN


def edge_label(use: Use | None) -> str:
    """Returns an edge's label: its field's name, its kind of link, or "spans" if it has no use."""
    if use is None:
        return "spans"
    return use.field.name if use.field else use.via


def edges_of(graph: "nx.MultiDiGraph[str]") -> list[tuple[str, str, Use | None]]:
    """Returns the source, the target and the use of each edge."""
    return [(source, target, data["use"]) for source, target, data in graph.edges(data=True)]


def reference_graph(kb: Snapshot) -> "nx.MultiDiGraph[str]":
    """Returns the graph of all references between records and documents.

    A node has a `kind` and a `label`. An edge has its `use`, or None if it leads from a codename to a record.
    """
    import networkx as nx

    graph: nx.MultiDiGraph[str] = nx.MultiDiGraph()
    for item in kb.items:
        if item.subject != item.path and item.subject in kb.by_address:
            continue  # a working file or a saved text is part of its subject's node
        kind = RECORD if item.key else DOCUMENT
        graph.add_node(
            item.key or item.path,
            kind=kind,
            label=item.key or item.path,
            type=item.type,
            path=item.path,
        )
    for use in usage.uses(kb):
        if use.resolution.kind in (OTHER_FILE, OUT_OF_REACH) or (
            use.via == FILE_LINK and use.target is use.source
        ):
            continue
        node, kind = node_of(use)
        if kind == CODENAME_NODE:
            add_codename(graph, use.value, use.resolution.records)
        elif node not in graph:
            graph.add_node(node, kind=kind, label=use.value, type="", path="")
        graph.add_edge(kb.node_of(use.source), node, use=use)
    return graph


def reachable(graph: "nx.MultiDiGraph[str]", nodes: Iterable[str], *, reverse: bool = True) -> dict[str, int]:
    """Returns the records and documents that lead to any of `nodes`, each with its number of steps.

    Without `reverse`, it returns those that `nodes` lead to.
    """
    import networkx as nx

    view = graph.reverse(copy=False) if reverse else graph
    layers = nx.bfs_layers(view, [node for node in nodes if node in graph])
    return {
        node: steps
        for steps, layer in enumerate(layers)
        for node in sorted(layer)
        if steps and graph.nodes[node]["kind"] in (RECORD, DOCUMENT)
    }


def route(graph: "nx.MultiDiGraph[str]", start: str, end: str) -> list[str]:
    """Returns a shortest path, along the references if there is one, and else in either direction, or else []."""
    import networkx as nx

    sound = graph.subgraph(node for node in graph if graph.nodes[node]["kind"] != BROKEN)
    for view in (sound, sound.reverse(copy=False), sound.to_undirected(as_view=True)):
        try:
            return list(nx.shortest_path(view, start, end))
        except (nx.NetworkXNoPath, nx.NodeNotFound):
            continue
    return []


def neighbourhood(graph: "nx.MultiDiGraph[str]", centre: str, depth: int) -> "nx.MultiDiGraph[str]":
    """Returns the part of the graph within `depth` steps of a node, in either direction."""
    import networkx as nx

    near = nx.single_source_shortest_path_length(graph.to_undirected(as_view=True), centre, depth)
    return graph.subgraph(near)
