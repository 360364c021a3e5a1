"""Questions about the reference graph."""

import itertools
from typing import Any

from validator.engine.locate import Locator
from validator.kb import graph as graphs
from validator.kb.neighbours import referrers
from validator.model import format_field
from validator.query.lookup import as_known, find_record
from validator.refs.names import AMBIGUOUS, CODENAME, FORCED, ID, WRONG_TYPE
from validator.refs.uses import MISPLACED, SOUND, Use
from validator.workspace.loading import Loaded

Row = dict[str, Any]


class Queries:
    """Answers questions about the reference graph of a loaded knowledge base. Each row is one reference."""

    def __init__(self, loaded: Loaded) -> None:
        self._loaded = loaded
        self._kb = loaded.kb
        self._locator = Locator(loaded.workspace.tree.read)
        self.graph = graphs.reference_graph(loaded.kb)
        self._edges = graphs.edges_of(self.graph)

    def node(self, name: str) -> str:
        """Returns the node of a record, a codename, a document, or a value that some reference dangles on."""
        name = as_known(self._loaded, name)
        kind, records, _ = self._kb.resolve_anywhere(name)
        if kind == CODENAME:
            node = graphs.add_codename(self.graph, name, records)
            self._edges = graphs.edges_of(self.graph)
            return node
        if kind == FORCED:
            return records[0].key or ""
        is_id = kind == ID or self._kb.names.with_id(name, self._kb.names.all_types)
        known = (node for node in (name, f"broken:{name}") if node in self.graph and not is_id)
        return next(known, None) or find_record(self._kb, name).key or ""

    def _row(self, source: str, target: str, use: Use | None) -> Row:
        row: Row = {"source": source, "target": target, "field": graphs.edge_label(use)}
        if use is None:
            return row | {"status": "ok"}
        line, column, *_ = self._locator.region(use.place)
        status = "ok" if use.resolution.kind in SOUND else use.resolution.kind
        row |= {
            "status": status,
            "value": use.value,
            "path": use.place.path,
            "line": line,
            "column": column,
            "at": format_field(use.place.at or ()),
        }
        if status == AMBIGUOUS:
            row["fits"] = [each.key or each.path for each in use.resolution.records]
        return row

    def outgoing(self, node: str) -> list[Row]:
        """Returns the references that a node makes."""
        return _ordered(
            [self._row(source, target, use) for source, target, use in self._edges if source == node]
        )

    def incoming(self, node: str) -> list[Row]:
        """Returns the references that point at a node, soundly or by a name that can only mean it."""

        def means_it(use: Use) -> bool:
            kind, records, _ = use.resolution
            return kind in (FORCED, MISPLACED, WRONG_TYPE) and records[0].key == node

        edges = [
            (source, use) for source, target, use in self._edges if use and (target == node or means_it(use))
        ]
        return _ordered([self._row(source, node, use) for source, use in edges])

    def steps(self, start: str, end: str) -> list[Row]:
        """Returns the references along a shortest path, each in the direction in which it is written."""
        rows = []
        for here, there in itertools.pairwise(graphs.route(self.graph, start, end)):
            source, target = (here, there) if self.graph.has_edge(here, there) else (there, here)
            first_edge = next(iter(self.graph.get_edge_data(source, target).values()))
            rows.append(self._row(source, target, first_edge["use"]))
        return rows

    def reach(self, node: str) -> tuple[dict[str, int], dict[str, int]]:
        """Returns what a change to a node would affect, and what it depends on, each with its number of steps.

        Both references and copied figures count as steps.
        """
        from validator.change.impact import add_figure_edges
        from validator.query.quotes import quoted_by

        files = [item for item in self._kb.items if node == (item.key or item.path)]
        graph = self.graph.copy()
        add_figure_edges(graph, self._kb, files)
        graph.add_edges_from((node, key) for item in files for key in quoted_by(self._kb, item))
        return graphs.reachable(graph, [node]), graphs.reachable(graph, [node], reverse=False)

    def uncited(self) -> list[str]:
        """Returns the sorted keys of the records that nothing cites."""
        cited = self._kb.shared(referrers)
        return sorted(
            {item.key for item in self._kb.records if item.key and item.id and item.address not in cited}
        )


def _ordered(rows: list[Row]) -> list[Row]:
    return sorted(
        rows,
        key=lambda row: (
            row["field"],
            row.get("path", ""),
            row.get("line", 0),
            row.get("column", 0),
            row["target"],
        ),
    )
