"""Sets the views of a change against those of its base, in the names that records have now."""

from collections.abc import Iterator
from typing import NamedTuple

from validator.claims.search import has_comments
from validator.claims.views.cells import cell_of
from validator.claims.views.reading import CellReader
from validator.items import Item
from validator.kb.change import Change
from validator.kb.snapshot import Snapshot
from validator.model import Place, Span
from validator.text.views import View


class _Cell(NamedTuple):
    """A computed cell as it is `written`, and what it says. With a broken link, what it `says` is not known."""

    written: str
    says: str | None


class ViewVersion(NamedTuple):
    """A view of either snapshot: its statements and its computed cells, in a form that a rename leaves the same."""

    place: Place
    view: View
    statements: dict[str, str]  # each as it is written, by that form
    cells: list[list[_Cell]]

    def has_cells_of(self, old: "ViewVersion") -> bool:
        """Says whether it has the rows and the computed cells of an earlier view."""
        if list(map(len, self.cells)) != list(map(len, old.cells)):
            return False
        pairs = (pair for rows in zip(self.cells, old.cells, strict=True) for pair in zip(*rows, strict=True))
        return all(new.written == was.written or was.says in (None, new.says) for new, was in pairs)

    def is_unaltered(self, old: "ViewVersion") -> bool:
        """Says whether it is an earlier view, but for the writer's own cells."""
        return self.statements.keys() == old.statements.keys() and self.has_cells_of(old)


def _cell(change: Change, reader: CellReader, span: Span | None) -> _Cell:
    if span is None:
        return _Cell("", "")
    if any(link.is_broken for link in reader.links(span)):
        return _Cell(reader.written(span), None)
    rename = change.respelling.new_name if reader.kb is change.before else str
    parts = (
        part if isinstance(part, str) else f"\0{rename(part.key or '')}\0" for part in reader.parts(span)
    )
    return _Cell(reader.written(span), " ".join("".join(parts).split()))


def _versions(change: Change, kb: Snapshot, item: Item) -> Iterator[ViewVersion]:
    for at, page in kb.source(item).pages:
        if not page.views:
            continue
        reader = CellReader(kb, item, page)
        for view in page.views:
            texts = (page.source[slice(*span)] for span in view.statements)
            statements = {change.respelling.comparable(kb, text, item.path): text for text in texts}
            cells = [
                [_cell(change, reader, cell_of(row, column)) for column in view.computed] for row in view.rows
            ]
            yield ViewVersion(Place(item.address, at, view.comment), view, statements, cells)


def _in_changed_files(change: Change, kb: Snapshot | None) -> list[ViewVersion]:
    if not (kb and change.before):
        return []
    items = (item for path in change.files if has_comments(kb, path) for item in kb.files[path].items)
    return [version for item in items if item.readable for version in _versions(change, kb, item)]


def views_before(change: Change) -> list[ViewVersion]:
    """Returns the views that the changed files had at the base."""
    return _in_changed_files(change, change.before)


def views_after(change: Change) -> list[ViewVersion]:
    """Returns the views that the changed files have now."""
    return _in_changed_files(change, change.after)


def altered_views(change: Change) -> list[ViewVersion]:
    """Returns the views that are new, or whose comment, rows or computed cells the change has altered."""
    views = change.shared(views_after)
    return [each for each in views if not any(map(each.is_unaltered, change.shared(views_before)))]
