"""Lays out a record's neighbours in one narrow column: those that point at it above, and those it points at below."""

from typing import NamedTuple

from validator.model import shorten
from validator.query.site_data import Edge, ItemPage
from validator.render.site.links import Links

_ROW, _MOST, _LONGEST = 38, 7, 36


class Row(NamedTuple):
    y: int
    name: str
    via: str
    link: str
    is_broken: bool
    is_incoming: bool


class Drawing(NamedTuple):
    rows: list[Row]
    centre: int
    name: str
    height: int


def _shown(edges: dict[Edge, None]) -> list[Edge]:
    ordered = sorted(edges, key=lambda edge: not edge.is_broken)
    if len(ordered) <= _MOST + 1:
        return ordered
    broken = sum(edge.is_broken for edge in ordered[_MOST:])
    return [
        *ordered[:_MOST],
        Edge(f"{len(ordered) - _MOST:,} more", f"{broken:,} of them" * bool(broken), None, bool(broken)),
    ]


def drawing(entry: ItemPage, links: Links) -> Drawing | None:
    above, below = _shown(entry.incoming), _shown(entry.outgoing)
    rows = [
        Row(
            _ROW * (index + (index >= len(above))) + _ROW // 2,
            *(shorten(edge.name, _LONGEST), shorten(edge.via, _LONGEST), links.to_page(edge.address)),
            *(edge.is_broken, index < len(above)),
        )
        for index, edge in enumerate((*above, *below))
    ]
    name = shorten(entry.item.id or entry.item.path, _LONGEST + 2)
    return Drawing(rows, _ROW * len(above) + _ROW // 2, name, _ROW * (len(rows) + 1)) if rows else None
