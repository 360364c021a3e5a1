"""Lays out a record's neighbours in one narrow column: those that point at it above, and those it points at below."""

from typing import NamedTuple

from validator.model import shorten
from validator.query.site.pages import Edge, ItemPage
from validator.render.site.links import Links

_ROW, _MOST, _LONGEST = 38, 7, 36
_FULL_LIST = "#all-neighbours"


class Row(NamedTuple):
    """One neighbour in a drawing. `y` is the middle of its row."""

    y: int
    name: str
    via: str
    link: str
    is_broken: bool
    is_incoming: bool


class Drawing(NamedTuple):
    """A record among its neighbours. `centre` is the `y` of the record itself, and `name` is its label.

    `is_partial` says that some neighbours did not fit.
    """

    rows: list[Row]
    centre: int
    name: str
    height: int
    is_partial: bool


def _shown(edges: dict[Edge, None]) -> list[Edge]:
    ordered = sorted(edges, key=lambda edge: not edge.is_broken)
    if len(ordered) <= _MOST + 1:
        return ordered
    broken = sum(edge.is_broken for edge in ordered[_MOST:])
    via = f"{broken:,} of them broken" if broken else ""
    return [*ordered[:_MOST], Edge(f"{len(ordered) - _MOST:,} more", via, None, is_broken=False)]


def drawing(entry: ItemPage, links: Links) -> Drawing | None:
    """Returns the drawing of a page's neighbours, or None if it has none."""
    above, below = _shown(entry.incoming), _shown(entry.outgoing)
    rows = []
    for index, edge in enumerate((*above, *below)):
        is_incoming = index < len(above)
        line = index if is_incoming else index + 1  # the record itself stands between the two groups
        rows.append(
            Row(
                y=_ROW * line + _ROW // 2,
                name=shorten(edge.name, _LONGEST),
                via=shorten(edge.via, _LONGEST),
                link=links.to_page(edge.address)
                if edge in entry.incoming or edge in entry.outgoing
                else _FULL_LIST,
                is_broken=edge.is_broken,
                is_incoming=is_incoming,
            )
        )
    name = shorten(entry.item.id or entry.item.path, _LONGEST + 2)
    is_partial = any(row.link == _FULL_LIST for row in rows)
    centre, height = _ROW * len(above) + _ROW // 2, _ROW * (len(rows) + 1)
    return Drawing(rows, centre, name, height, is_partial) if rows else None
