"""Plans the carrying of corrected fields into their copies."""

from collections import defaultdict
from typing import NamedTuple

from validator.actions.baselining import current_entries, pruned_after
from validator.actions.loading import Loaded
from validator.actions.revision import base_of, revise
from validator.actions.rewrite import rewrite_spans
from validator.claims.quotes.stale import Stale
from validator.engine import baseline
from validator.engine.gate import severity_of, within
from validator.engine.locate import Locator
from validator.model import OFF, FileChange, KbcheckError, format_field
from validator.rules import claim_stale
from validator.syntax.splice import EditError


class Correction(NamedTuple):
    """A stale copy, at its position before the change. One that is left has the `reason`, and may have no `new`."""

    path: str
    line: int
    column: int
    record: str | None
    field: str | None
    old: str
    new: str | None
    source: str
    reason: str


class FigurePlan(NamedTuple):
    base: str
    changes: list[FileChange]
    corrections: list[Correction]
    left: list[Correction]


def _with_waivers(loaded: Loaded, found: list[Stale]) -> list[Stale]:
    """A figure that a person has chosen to keep is not rewritten."""
    waivers = [entry for entry in current_entries(loaded) if entry.reason]
    faults = [claim_stale.fault(stale, loaded.corpus) for stale in found] if waivers else []
    waived = {fault.place for fault in baseline.match(faults, waivers).covered}
    return [stale._replace(caution="it is waived") if stale.place in waived else stale for stale in found]


def _rewritten(loaded: Loaded, path: str, copies: list[Stale]) -> FileChange:
    tree, corpus = loaded.workspace.tree, loaded.corpus
    if tree.is_link(path):
        raise EditError("the file is a symbolic link")
    before = tree.read(path)
    edits = [(stale.digits, stale.new.text) for stale in copies if stale.new]
    return FileChange(path, before, rewrite_spans(corpus.source(corpus.by_path[path]), before, edits))


def plan_corrections(loaded: Loaded, ref: str, scopes: frozenset[str]) -> FigurePlan:
    corpus, locator = loaded.corpus, Locator(loaded.workspace.tree.read)
    with base_of(loaded.workspace, ref) as base:
        if base.workspace is None:
            raise KbcheckError(f"{base.name} cannot be read, so the old values are not known: {base.problem}")
        revise(base, loaded)
    by_path: dict[str, list[Stale]] = defaultdict(list)
    for stale in _with_waivers(loaded, claim_stale.stale_copies(corpus)):
        if (
            within(path := stale.place.path, scopes)
            and severity_of(claim_stale.RULE.name, path, corpus.config) != OFF
        ):
            by_path[path].append(stale)
    changes, rows = [], []
    for path, copies in by_path.items():
        try:
            certain = [stale for stale in copies if not stale.caution]
            changes += [_rewritten(loaded, path, certain)] if certain else []
        except EditError as error:
            copies = [stale._replace(caution=stale.caution or str(error)) for stale in copies]
        rows += [
            Correction(
                *(path, *locator.region(stale.place)[:2], corpus.by_path[path].key),
                *(format_field(stale.place.at or ()) or None, stale.text, stale.corrected or None),
                *(stale.record.key, stale.caution),
            )
            for stale in copies
        ]
    rows.sort(key=lambda row: row[:3])
    changes += pruned_after(loaded, changes, loaded.session.analyser.rules)
    return FigurePlan(
        base.name, changes, [row for row in rows if not row.reason], [row for row in rows if row.reason]
    )
