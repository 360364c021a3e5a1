"""The reference graph as Mermaid, DOT, GraphML or JSON."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from validator.kb.graph import BROKEN, CODENAME_NODE, DOCUMENT, edge_label, edges_of
from validator.model import shorten
from validator.refs.uses import SOUND
from validator.render.escape import dump_json, plain
from validator.render.json_report import VERSION

if TYPE_CHECKING:
    import networkx as nx

Rows = list[dict[str, Any]]
_MERMAID_EDGES, _MERMAID_CHARACTERS = 500, 50_000
_RED, _AMBER = "#c62828", "#b26a00"


def _rows(graph: "nx.MultiDiGraph[str]") -> tuple[Rows, Rows]:
    """Returns the nodes and the edges in a stable order. Repeats of one reference are one edge, with a count."""
    nodes = [{"id": node, **graph.nodes[node]} for node in sorted(graph)]
    counts: dict[tuple[str, str, str, str], int] = {}
    for source, target, use in edges_of(graph):
        status = "ok" if use is None or use.resolution.kind in SOUND else use.resolution.kind
        key = (source, target, edge_label(use), status)
        counts[key] = counts.get(key, 0) + 1
    edges = [
        dict(zip(("source", "target", "field", "status"), key, strict=True), count=count)
        for key, count in sorted(counts.items())
    ]
    return nodes, edges


def _label(node: dict[str, Any]) -> str:
    text = plain(shorten(node["label"], 120)) or "(empty)"
    return {BROKEN: f"{text} (broken)", CODENAME_NODE: f"{text} (codename)"}.get(node["kind"], text)


def _mermaid(nodes: Rows, edges: Rows) -> str:
    def text(label: str) -> str:
        return '"' + re.sub(r"[^\w ./()-]", lambda match: f"#{ord(match.group())};", label) + '"'

    names = {node["id"]: f"n{number}" for number, node in enumerate(nodes)}
    shapes = {CODENAME_NODE: "{{%s}}:::codename", BROKEN: "[%s]:::broken", DOCUMENT: "[/%s/]"}
    lines = ["flowchart LR"]
    lines += [
        f"  {names[node['id']]}{shapes.get(node['kind'], '[%s]') % text(_label(node))}" for node in nodes
    ]
    for edge in edges:
        arrow = "-->" if edge["status"] == "ok" else "-.->"
        lines.append(
            f"  {names[edge['source']]} {arrow}|{text(plain(edge['field']))}| {names[edge['target']]}"
        )
    lines += [
        f"  classDef broken stroke:{_RED},color:{_RED},stroke-dasharray:4",
        f"  classDef codename stroke:{_AMBER},color:{_AMBER}",
    ]
    if broken := [str(number) for number, edge in enumerate(edges) if edge["status"] != "ok"]:
        lines.append(f"  linkStyle {','.join(broken)} stroke:{_RED}")
    return "\n".join(lines) + "\n"


def _dot(nodes: Rows, edges: Rows) -> str:
    def text(label: str) -> str:
        return '"' + label.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") + '"'

    names = {node["id"]: f"n{number}" for number, node in enumerate(nodes)}
    broken = f', color="{_RED}", fontcolor="{_RED}", style=dashed'
    styles = {
        BROKEN: broken,
        CODENAME_NODE: f', shape=hexagon, color="{_AMBER}", fontcolor="{_AMBER}"',
        DOCUMENT: ", shape=note",
    }
    lines = [
        "digraph references {",
        "  rankdir=LR;",
        '  node [shape=box, fontname="Helvetica", fontsize=11];',
        '  edge [fontname="Helvetica", fontsize=9];',
    ]
    lines += [
        f"  {names[node['id']]} [label={text(_label(node))}{styles.get(node['kind'], '')}];" for node in nodes
    ]
    lines += [
        f"  {names[edge['source']]} -> {names[edge['target']]} "
        f"[label={text(plain(edge['field']))}{'' if edge['status'] == 'ok' else broken}];"
        for edge in edges
    ]
    return "\n".join(lines) + "\n}\n"


def _graphml(nodes: Rows, edges: Rows) -> str:
    import networkx as nx

    def safe(row: dict[str, Any], *dropped: str) -> dict[str, Any]:
        return {
            key: plain(value) if isinstance(value, str) else value
            for key, value in row.items()
            if key not in dropped
        }

    graph: nx.MultiDiGraph[str] = nx.MultiDiGraph()
    graph.add_nodes_from((plain(node["id"]), safe(node, "id")) for node in nodes)
    for number, edge in enumerate(edges):
        graph.add_edge(
            plain(edge["source"]), plain(edge["target"]), f"e{number}", **safe(edge, "source", "target")
        )
    return "\n".join(nx.generate_graphml(graph)) + "\n"


GRAPH_FORMATS: dict[str, Callable[[Rows, Rows], str]] = {
    "mermaid": _mermaid,
    "dot": _dot,
    "graphml": _graphml,
    "json": lambda nodes, edges: dump_json({"version": VERSION, "nodes": nodes, "edges": edges}),
}


def render_graph(name: str, graph: "nx.MultiDiGraph[str]") -> str:
    """Returns a graph in the named one of `GRAPH_FORMATS`."""
    return GRAPH_FORMATS[name](*_rows(graph))


def mermaid_notices(text: str) -> list[str]:
    """Returns a notice if a diagram is past Mermaid's default limits, which GitHub and GitLab keep."""
    edges = len(re.findall(r"(?m)^  n[0-9]+ -", text))
    if edges <= _MERMAID_EDGES and len(text) <= _MERMAID_CHARACTERS:
        return []
    return [
        f"Mermaid draws at most {_MERMAID_EDGES} edges and {_MERMAID_CHARACTERS:,} characters, and this has {edges:,} and "
        f"{len(text):,}; name an ID, lower --depth, or use --format dot"
    ]
