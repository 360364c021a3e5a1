"""Starts or extends working files, and lists what accounts for each figure."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from validator.change.revision import base_of, revise
from validator.claims.working.accounts import Account, accounts
from validator.claims.working.drafting import draft
from validator.claims.working.solver import sheet_of
from validator.engine.locate import Locator
from validator.items import WORKING, Item
from validator.kb.snapshot import Snapshot
from validator.kb.source_file import SourceFile
from validator.model import UNACCOUNTED, FileChange, KbcheckError, Place, format_field
from validator.query.claims import loaded_for
from validator.syntax.encoding import encode_like
from validator.text.figures import figures_in
from validator.workspace import transaction
from validator.workspace.loading import Loaded, RunSettings
from validator.workspace.opening import Root

_RULES = frozenset({"claim-working"})


class LocatedFigure(NamedTuple):
    """`state` is `computed`, `cited`, `assumed`, `wrong` or `unaccounted`. `name` is that of its hole, if it has one.

    `working` says how it was checked; in a plan, it is an equation that is only offered.
    """

    state: str
    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    record: str | None
    field: str | None
    text: str
    name: str | None
    working: str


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


def _located(
    kb: Snapshot, locator: Locator, place: Place, text: str, state: str, name: str, working: str
) -> LocatedFigure:
    key, field = kb.by_address[place.address].key, format_field(place.at or ()) or None
    return LocatedFigure(state, place.path, *locator.region(place), key, field, text, name or None, working)


def list_figures(root: Root, subjects: Sequence[str], settings: RunSettings) -> list[LocatedFigure]:
    with loaded_for(root, subjects, _RULES, settings) as (loaded, files):
        kb, locator = loaded.kb, Locator(loaded.kb.read)
        found = (each for item in files for each in accounts(kb, item))
        return [_located(kb, locator, *each[:4], each.working) for each in found]


def new_figures(found: list[Account], old: SourceFile | None) -> list[Account]:
    """Those that the old text did not have, or had fewer times."""
    texts = old.texts if old and not old.error else []
    known = Counter(text[slice(*figure.digits)] for _, text in texts for figure in figures_in(text))
    fresh = []
    for account in found:
        start, (first, last) = account.figure.start, account.figure.digits
        known[digits := account.text[first - start : last - start]] -= 1
        fresh += [account] * (known[digits] < 0)
    return fresh


def _old_sources(loaded: Loaded, ref: str, files: list[Item]) -> dict[str, SourceFile | None]:
    """Of those files that have changed."""
    with base_of(loaded.workspace, ref) as base:
        revision, kb = revise(base, loaded), loaded.kb
        was = revision.old_paths
        changed = set(revision.files)
        paths = {item.path: was.get(item.path, item.path) for item in files if item.path in changed}
        return {
            path: kb.parse(old, base.tree.read(old), path) if base.tree.exists(old) else None
            for path, old in paths.items()
        }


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


def plan_working(root: Root, subjects: Sequence[str], since: str | None, settings: RunSettings) -> WorkPlan:
    changes, notices = [], list[str]()
    quoted, waiting, skipped = list[LocatedFigure](), list[LocatedFigure](), list[LocatedFigure]()
    with loaded_for(root, subjects, _RULES, settings) as (loaded, files):
        kb, locator = loaded.kb, Locator(loaded.kb.read)
        old = None if since is None else _old_sources(loaded, since, files)
        for path, items in _ready(
            loaded, [facts for facts in files if old is None or facts.path in old], notices
        ):
            found = [each for item in items for each in accounts(kb, item)]
            found = found if old is None else new_figures(found, old[path])
            found = [each for each in found if each.state == UNACCOUNTED]
            waiting += (_located(kb, locator, *each[:4], each.working) for each in found if each.name)
            if found := [each for each in found if not each.name]:
                lines, holes, left = draft(kb.source_file(path), sheet_of(kb, path), found)
                changes += [_extended(kb, path + WORKING, lines)] if lines else []
                quoted += (_located(kb, locator, *each[:2], UNACCOUNTED, *each[2:]) for each in holes)
                skipped += (_located(kb, locator, *each[:4], "") for each in left)
        lists = (tuple(changes), tuple(quoted), tuple(waiting), tuple(skipped))
        return WorkPlan(loaded.workspace.tree.root, *lists, (*loaded.workspace.notices, *notices))
