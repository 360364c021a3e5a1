"""Starts, repairs or extends working files."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from validator.change.base import base_of, change_since
from validator.change.rewording import quotation_repairs
from validator.claims.figures import Account, accounts
from validator.claims.novelty import new_figures
from validator.claims.places import Places, place_set
from validator.claims.tables.formulas import Budget
from validator.claims.working.drafting import Quoted, draft
from validator.claims.working.field_offers import differing_fields
from validator.claims.working.fields import left_side
from validator.claims.working.formula_offers import offered_formulas
from validator.claims.working.placing import extended
from validator.claims.working.repairing import written
from validator.claims.working.sheet import sheet_of
from validator.engine.locate import Locator
from validator.items import WORKING, Item
from validator.kb.change import Change
from validator.kb.snapshot import Snapshot
from validator.kb.text_limits import bounded_pages
from validator.model import UNACCOUNTED, FileChange, KbcheckError, Place
from validator.query.figures import FIGURE_RULES, LocatedFigure, located_figure
from validator.query.subjects import loaded_for
from validator.syntax.edits import spliced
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


class RepairedQuotation(NamedTuple):
    """A quotation that matched no one place. It has the `new` lines, or else the `reason` why it has none."""

    path: str
    line: int
    old: str
    new: tuple[str, ...]
    reason: str


class WorkPlan(NamedTuple):
    """What `kbcheck work` would do.

    The `quoted` figures get a hole, and those that are `differing` differ from the field that is offered for them.
    The `waiting` are fields, or have a hole and nothing more. For the `skipped`, no quotation matches just one place.
    """

    root: str
    changes: tuple[FileChange, ...]
    quoted: tuple[LocatedFigure, ...]
    waiting: tuple[LocatedFigure, ...]
    skipped: tuple[LocatedFigure, ...]
    notices: tuple[str, ...]
    differing: tuple[LocatedFigure, ...]
    formulas: tuple[OfferedFormula, ...]
    repaired: tuple[RepairedQuotation, ...]
    unrepaired: tuple[RepairedQuotation, ...]

    def apply(self) -> None:
        """Writes every change, or none."""
        transaction.commit(self.root, self.changes, "work")


def _rewritten(kb: Snapshot, path: str, text: str) -> FileChange:
    if path not in kb.files:
        return FileChange(path, None, text.encode(errors="replace"))
    return FileChange(path, kb.read(path), encode_like(kb.read(path), text))


def _ready(loaded: Loaded, items: list[Item], notices: list[str]) -> Iterator[tuple[str, list[Item]]]:
    """Yields the items by file, leaving out with a notice each file whose working cannot be written."""
    kb, tree = loaded.kb, loaded.workspace.tree
    for owner, own in itertools.groupby(
        (each for each in items if each.subject == each.path), lambda each: each.path
    ):
        path, sheet, is_readable = owner + WORKING, sheet_of(kb, owner), kb.files[owner].readable
        if not is_readable or (tree.exists(path) and not sheet):
            notices.append(f"{path if is_readable else owner} cannot be read, so it is left out")
        elif tree.is_link(path):
            notices.append(f"{path} is a symbolic link, so it is left out")
        elif owner.startswith("../"):
            raise KbcheckError(f"{owner} is outside the knowledge base, so no working is written for it")
        else:
            yield owner, list(own)


class _Planner:
    """Gathers a plan, file by file. With `only_new`, it takes only the figures that the change brings."""

    def __init__(self, loaded: Loaded, change: Change, *, only_new: bool) -> None:
        self._root, self._kb, self._change = loaded.workspace.tree.root, loaded.kb, change
        self._only_new = only_new
        self._locator = Locator(self._kb.read)
        self.notices = list(loaded.workspace.notices)
        self._changes: dict[str, FileChange] = {}
        self._repairs: list[RepairedQuotation] = []
        self._holes: list[Quoted] = []
        self._waiting: list[Account] = []
        self._skipped: list[Account] = []
        self._formulas: list[OfferedFormula] = []

    def repair(self, path: str) -> None:
        """Repairs the quotations of a file's working that no longer match."""
        if not (sheet := sheet_of(self._kb, path)):
            return
        found = quotation_repairs(self._root, self._change, path)
        for each in found:
            line = self._locator.region(sheet.place(each.span)).line
            old, new = sheet.line(each.span), tuple(each.quotations)
            self._repairs.append(RepairedQuotation(sheet.path, line, old, new, each.reason))
        if edits := [(each.span, written(each, sheet.text)) for each in found if each.quotations]:
            self._changes[sheet.path] = _rewritten(self._kb, sheet.path, spliced(sheet.text, edits))

    def repaired(self) -> Snapshot:
        """Returns the knowledge base as the repairs leave it."""
        return self._kb.with_changes(self._changes.values()) if self._changes else self._kb

    def _offer_formulas(self, items: list[Item]) -> Places[Place]:
        """Notes the formulas that columns fit, and returns the cells of those columns."""
        budget, cells = Budget(), list[Place]()
        for item in items:
            for at, page in self._kb.source(item).shared(bounded_pages).pages:
                for offer in offered_formulas(self._kb, Place(item.address, at), page, budget):
                    line, column, *_ = self._locator.region(offer.place)
                    comment = f"<!-- kbcheck: {offer.formula} -->"
                    self._formulas.append(
                        OfferedFormula(item.path, line, column, comment, offer.holding, offer.failing)
                    )
                    cells += offer.cells
        return place_set(cells)

    def _open_figures(self, kb: Snapshot, items: list[Item]) -> list[Account]:
        found = [each for item in items for each in accounts(kb, item) if each.state == UNACCOUNTED]
        for index, each in enumerate(found):
            if each.place.span is None:
                record = kb.record(kb.by_address[each.place.address])
                found[index] = each._replace(name=left_side(record, each.place.at or ()))
        return new_figures(self._change, found) if self._only_new else found

    def extend(self, kb: Snapshot, path: str, items: list[Item]) -> None:
        """Quotes the figures of one file that nothing accounts for."""
        sheet = sheet_of(kb, path)
        if sheet and sheet.broken:  # a broken quotation may be meant for any figure
            self.notices.append(
                f"{sheet.path} has broken lines, so nothing is added; `kbcheck check {path}` shows them"
            )
            return
        under_formulas = self._offer_formulas(items)
        found = self._open_figures(kb, items)
        self._waiting += (each for each in found if each.name)
        if not (unquoted := [each for each in found if not each.name and each.place not in under_formulas]):
            return
        addresses = {each.place.address for each in unquoted}
        differing = {address: differing_fields(kb, kb.by_address[address]) for address in addresses}
        drafted = draft(kb.source_file(path), sheet, unquoted, differing)
        self._holes += drafted.quoted
        self._skipped += drafted.skipped
        if drafted.groups:
            lines = "".join(f"{line}\n" for group in drafted.groups for line in group.lines)
            text = extended(sheet, drafted.groups) if sheet else lines
            self._changes[path + WORKING] = _rewritten(self._kb, path + WORKING, text)

    def _located(self, figure: Account | Quoted, equation: str = "") -> LocatedFigure:
        return located_figure(
            self._kb, self._locator, figure.place, figure.text, UNACCOUNTED, figure.name, equation
        )

    def plan(self) -> WorkPlan:
        """Returns all that it has gathered."""
        return WorkPlan(
            root=self._root,
            changes=tuple(self._changes.values()),
            quoted=tuple(self._located(each, each.equation) for each in self._holes),
            waiting=tuple(map(self._located, self._waiting)),
            skipped=tuple(map(self._located, self._skipped)),
            notices=tuple(self.notices),
            differing=tuple(self._located(each, each.equation) for each in self._holes if each.differs),
            formulas=tuple(self._formulas),
            repaired=tuple(each for each in self._repairs if each.new),
            unrepaired=tuple(each for each in self._repairs if not each.new),
        )


def _plan(loaded: Loaded, items: list[Item], change: Change, *, only_new: bool) -> WorkPlan:
    planner = _Planner(loaded, change, only_new=only_new)
    files = dict(_ready(loaded, items, planner.notices))
    for path in files:
        planner.repair(path)
    kb = planner.repaired()
    for path, own in files.items():
        planner.extend(kb, path, own)
    return planner.plan()


def plan_working(root: Root, subjects: Sequence[str], since: str | None, settings: RunSettings) -> WorkPlan:
    """Plans the repair of quotations, and one for each figure that nothing accounts for; with `since`, for each new one."""
    with loaded_for(root, subjects, FIGURE_RULES, settings) as (loaded, items):
        if since is None:
            return _plan(loaded, items, Change(loaded.kb), only_new=False)
        with base_of(loaded, since) as base:
            change = change_since(base, loaded)
            changed = set(change.files)
            return _plan(loaded, [item for item in items if item.path in changed], change, only_new=True)
