"""Starts or extends working files."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from validator.change.base import base_of, change_since
from validator.claims.figures import Account, accounts, new_figures
from validator.claims.tables.formulas import Budget
from validator.claims.working.drafting import Quoted, draft
from validator.claims.working.field_offers import differing_fields
from validator.claims.working.formula_offers import offered_formulas
from validator.claims.working.sheet import sheet_of
from validator.engine.locate import Locator
from validator.items import WORKING, Item
from validator.kb.change import Change
from validator.kb.snapshot import Snapshot
from validator.kb.text_limits import bounded_pages
from validator.model import UNACCOUNTED, FileChange, KbcheckError, Place
from validator.query.figures import FIGURE_RULES, LocatedFigure, located_figure
from validator.query.subjects import loaded_for
from validator.syntax.encoding import encode_like
from validator.workspace import transaction
from validator.workspace.loading import Loaded
from validator.workspace.opening import Root
from validator.workspace.store import RunSettings


class OfferedFormula(NamedTuple):
    """A `comment` to put above a table, for the column whose header is at this place.

    With it, so many cells would be `holding`, and so many `failing`.
    """

    path: str
    line: int
    column: int
    comment: str
    holding: int
    failing: int


class WorkPlan(NamedTuple):
    """What `kbcheck work` would do.

    The `quoted` figures get a hole, and those that are `differing` differ from the field that is offered for them.
    The `waiting` have a hole and nothing more. For the `skipped`, no quotation matches just one place.
    """

    root: str
    changes: tuple[FileChange, ...]
    quoted: tuple[LocatedFigure, ...]
    waiting: tuple[LocatedFigure, ...]
    skipped: tuple[LocatedFigure, ...]
    notices: tuple[str, ...]
    differing: tuple[LocatedFigure, ...]
    formulas: tuple[OfferedFormula, ...]

    def apply(self) -> None:
        """Writes every change, or none."""
        transaction.commit(self.root, self.changes, "work")


def _extended(kb: Snapshot, path: str, lines: list[str]) -> FileChange:
    if not (working := kb.by_address.get(path)):
        return FileChange(path, None, "".join(f"{line}\n" for line in lines).encode(errors="replace"))
    before, text = kb.read(path), kb.source(working).text
    end = "\r\n" if "\r\n" in text else "\n"
    while text.strip() and not text.endswith(end + end):
        text += end
    return FileChange(path, before, encode_like(before, text + "".join(line + end for line in lines)))


def _ready(loaded: Loaded, items: list[Item], notices: list[str]) -> Iterator[tuple[str, list[Item]]]:
    """Yields the items by file, leaving out with a notice each file whose working cannot be extended.

    A broken quotation may be meant for any figure, which would then be quoted twice.
    """
    kb, tree = loaded.kb, loaded.workspace.tree
    for owner, own in itertools.groupby(
        (each for each in items if each.subject == each.path), lambda each: each.path
    ):
        path, sheet, is_readable = owner + WORKING, sheet_of(kb, owner), kb.files[owner].readable
        if not is_readable or (tree.exists(path) and not sheet):
            notices.append(f"{path if is_readable else owner} cannot be read, so it is left out")
        elif tree.is_link(path):
            notices.append(f"{path} is a symbolic link, so it is left out")
        elif sheet and sheet.broken:
            notices.append(f"{path} has broken lines, so it is left out; `kbcheck check {owner}` shows them")
        elif owner.startswith("../"):
            raise KbcheckError(f"{owner} is outside the knowledge base, so no working is written for it")
        else:
            yield owner, list(own)


def _open_figures(kb: Snapshot, items: list[Item], change: Change | None) -> list[Account]:
    """Returns the figures of one file that nothing accounts for; with a `change`, only the new ones."""
    found = [each for item in items for each in accounts(kb, item)]
    if change:
        found = new_figures(found, change.file_before(items[0].path))
    return [each for each in found if each.state == UNACCOUNTED]


def _formulas(kb: Snapshot, locator: Locator, items: list[Item]) -> Iterator[OfferedFormula]:
    budget = Budget()
    for item in items:
        for at, page in kb.source(item).shared(bounded_pages).pages:
            for offer in offered_formulas(kb, Place(item.address, at), page, budget):
                line, column, *_ = locator.region(offer.place)
                comment = f"<!-- kbcheck: {offer.formula} -->"
                yield OfferedFormula(item.path, line, column, comment, offer.holding, offer.failing)


def _plan(loaded: Loaded, items: list[Item], change: Change | None) -> WorkPlan:
    kb = loaded.kb
    locator = Locator(kb.read)

    def located(figure: Account | Quoted, equation: str = "") -> LocatedFigure:
        return located_figure(kb, locator, figure.place, figure.text, UNACCOUNTED, figure.name, equation)

    notices = list(loaded.workspace.notices)
    changes: list[FileChange] = []
    holes: list[Quoted] = []
    waiting: list[Account] = []
    skipped: list[Account] = []
    formulas: list[OfferedFormula] = []
    for path, own in _ready(loaded, items, notices):
        formulas += _formulas(kb, locator, own)
        found = _open_figures(kb, own, change)
        waiting += (each for each in found if each.name)
        if unquoted := [each for each in found if not each.name]:
            addresses = {each.place.address for each in unquoted}
            differing = {address: differing_fields(kb, kb.by_address[address]) for address in addresses}
            drafted = draft(kb.source_file(path), sheet_of(kb, path), unquoted, differing)
            if drafted.lines:
                changes.append(_extended(kb, path + WORKING, drafted.lines))
            holes += drafted.quoted
            skipped += drafted.skipped
    return WorkPlan(
        root=loaded.workspace.tree.root,
        changes=tuple(changes),
        quoted=tuple(located(each, each.equation) for each in holes),
        waiting=tuple(map(located, waiting)),
        skipped=tuple(map(located, skipped)),
        notices=tuple(notices),
        differing=tuple(located(each, each.equation) for each in holes if each.differs),
        formulas=tuple(formulas),
    )


def plan_working(root: Root, subjects: Sequence[str], since: str | None, settings: RunSettings) -> WorkPlan:
    """Plans a quotation for each figure that nothing accounts for; with `since`, for each new one."""
    with loaded_for(root, subjects, FIGURE_RULES, settings) as (loaded, items):
        if since is None:
            return _plan(loaded, items, None)
        with base_of(loaded, since) as base:
            change = change_since(base, loaded)
            changed = set(change.files)
            return _plan(loaded, [item for item in items if item.path in changed], change)
