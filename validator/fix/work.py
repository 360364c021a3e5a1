"""Starts or extends working files."""

import itertools
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from validator.change.base import base_of, change_since
from validator.claims.figures import Account, accounts, new_figures
from validator.claims.working.drafting import draft
from validator.claims.working.sheet import sheet_of
from validator.engine.locate import Locator
from validator.items import WORKING, Item
from validator.kb.change import Change
from validator.kb.snapshot import Snapshot
from validator.model import UNACCOUNTED, FileChange, KbcheckError
from validator.query.figures import FIGURE_RULES, LocatedFigure, located_figure
from validator.query.subjects import loaded_for
from validator.syntax.encoding import encode_like
from validator.workspace import transaction
from validator.workspace.loading import Loaded
from validator.workspace.opening import Root
from validator.workspace.store import RunSettings


class WorkPlan(NamedTuple):
    """`quoted` get a hole, `waiting` have one and nothing more, and for `skipped` no quotation matches just one place."""

    root: str
    changes: tuple[FileChange, ...]
    quoted: tuple[LocatedFigure, ...]
    waiting: tuple[LocatedFigure, ...]
    skipped: tuple[LocatedFigure, ...]
    notices: tuple[str, ...]

    def apply(self) -> None:
        """Write every change, or none."""
        transaction.commit(self.root, self.changes, "work")


def _extended(kb: Snapshot, path: str, lines: list[str]) -> FileChange:
    if not (working := kb.by_address.get(path)):
        return FileChange(path, None, "".join(f"{line}\n" for line in lines).encode(errors="replace"))
    before, text = kb.read(path), kb.source(working).text
    end = "\r\n" if "\r\n" in text else "\n"
    gap = end * (2 - text.endswith(end) - text.endswith(end * 2)) if text.strip() else ""
    return FileChange(path, before, encode_like(before, text + gap + "".join(line + end for line in lines)))


def _ready(loaded: Loaded, items: list[Item], notices: list[str]) -> Iterator[tuple[str, list[Item]]]:
    """By file. A broken quotation may be meant for any figure, which would then be quoted twice."""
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


def _plan(loaded: Loaded, items: list[Item], change: Change | None) -> WorkPlan:
    kb = loaded.kb
    located = partial(located_figure, kb, Locator(kb.read))
    changes, notices = [], list(loaded.workspace.notices)
    quoted, waiting, skipped = list[LocatedFigure](), list[LocatedFigure](), list[LocatedFigure]()
    for path, own in _ready(loaded, items, notices):
        found = _open_figures(kb, own, change)
        waiting += (located(each.place, each.text, UNACCOUNTED, each.name, "") for each in found if each.name)
        if unquoted := [each for each in found if not each.name]:
            lines, holes, left = draft(kb.source_file(path), sheet_of(kb, path), unquoted)
            if lines:
                changes.append(_extended(kb, path + WORKING, lines))
            quoted += (
                located(each.place, each.text, UNACCOUNTED, each.name, each.equation) for each in holes
            )
            skipped += (located(each.place, each.text, UNACCOUNTED, "", "") for each in left)
    root = loaded.workspace.tree.root
    return WorkPlan(root, tuple(changes), tuple(quoted), tuple(waiting), tuple(skipped), tuple(notices))


def plan_working(root: Root, subjects: Sequence[str], since: str | None, settings: RunSettings) -> WorkPlan:
    """Plans a quotation for each figure that nothing accounts for; with `since`, for each new one."""
    with loaded_for(root, subjects, FIGURE_RULES, settings) as (loaded, items):
        if since is None:
            return _plan(loaded, items, None)
        with base_of(loaded.workspace, since) as base:
            change = change_since(base, loaded)
            changed = set(change.files)
            return _plan(loaded, [item for item in items if item.path in changed], change)
