"""Plans the carrying of corrected fields into their copies."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from validator.actions.baselining import current_entries, pruned_after
from validator.actions.loading import Loaded
from validator.actions.revision import base_of, revise
from validator.actions.rewrite import rewrite_spans
from validator.copies.aftermath import aftermath
from validator.copies.leftovers import Leftover, followers
from validator.copies.prose import IN_HEADING
from validator.copies.stale import Stale
from validator.engine import baseline
from validator.engine.gate import enabled, severity_of, within
from validator.engine.locate import Locator
from validator.engine.session import Session
from validator.kb.corpus import Corpus
from validator.model import OFF, FileChange, KbcheckError, Place, format_field
from validator.rules import claim_stale
from validator.syntax.splice import EditError

_WAIVED = "it is waived"


class Correction(NamedTuple):
    """A figure, at its position before the change. One that is left has the `reason`, and may have no `new`."""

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
    offered: int = 0  # how many of those left `unsafe` would write


def _with_waivers(loaded: Loaded, found: list[Stale]) -> list[Stale]:
    """A figure that a person has chosen to keep is not rewritten."""
    waivers = [entry for entry in current_entries(loaded) if entry.reason]
    faults = [claim_stale.fault(stale, loaded.corpus) for stale in found] if waivers else []
    waived = {fault.place for fault in baseline.match(faults, waivers).covered}
    return [stale._replace(caution=_WAIVED) if stale.place in waived else stale for stale in found]


class _Trial:
    """Tries edits in memory, to see that they leave no new finding behind."""

    def __init__(self, loaded: Loaded) -> None:
        corpus = loaded.corpus
        self._loaded, self._rules = loaded, loaded.session.analyser.rules - {claim_stale.RULE.name}
        self._session = Session(loaded.session.analyser, corpus.files, corpus.read, corpus.around)

    def change(self, path: str, copies: list[Stale]) -> FileChange:
        tree, corpus = self._loaded.workspace.tree, self._loaded.corpus
        if tree.is_link(path):
            raise EditError("the file is a symbolic link")
        before = tree.read(path)
        edits = [(stale.digits, stale.new.text) for stale in copies if stale.new]
        return FileChange(path, before, rewrite_spans(corpus.source(corpus.by_path[path]), before, edits))

    def _findings(self, contents: dict[str, bytes | None]) -> Counter[tuple[str, str, object, str]]:
        for path, content in contents.items():
            self._session.update(path, content)
        faults = enabled(self._session.link(contents).faults, self._rules, self._loaded.corpus.config)
        return Counter((fault.place.path, fault.rule, fault.place.at, str(fault.value)) for fault in faults)

    def harmed(self, changes: list[FileChange]) -> dict[str, str]:
        """The rule of a new finding, by path."""
        after = self._findings({change.path: change.after for change in changes})
        before = self._findings({change.path: change.before for change in changes})
        return {path: rule for path, rule, *_ in after - before}

    def refusals(self, path: str, copies: list[Stale]) -> dict[Place, str]:
        """A table or a sentence is written whole or not at all. A harmful batch is halved to find the cause."""
        if not (rule := self.harmed([self.change(path, copies)]).get(path)):
            return {}
        wholes = list(dict.fromkeys((stale.place.at, stale.whole) for stale in copies))
        if len(wholes) == 1:
            return {stale.place: f"writing it would leave a new `{rule}` finding" for stale in copies}
        first = set(wholes[: len(wholes) // 2])
        halves = ([s for s in copies if ((s.place.at, s.whole) in first) == side] for side in (True, False))
        return {place: reason for half in halves for place, reason in self.refusals(path, half).items()}


def _changes(loaded: Loaded, chosen: list[Stale]) -> tuple[list[FileChange], dict[Place, str]]:
    """Also why each of the others cannot be written."""
    trial, by_path = _Trial(loaded), defaultdict(list)
    changes, refused = dict[str, FileChange](), dict[Place, str]()
    for stale in chosen:
        by_path[stale.place.path].append(stale)
    for path, copies in by_path.items():
        try:
            changes[path] = trial.change(path, copies)
        except EditError as error:
            refused |= dict.fromkeys((stale.place for stale in copies), str(error))
    for path in trial.harmed(list(changes.values())) if changes else ():
        refused |= trial.refusals(path, by_path[path])
        changes[path] = trial.change(path, [stale for stale in by_path[path] if stale.place not in refused])
    return [change for change in changes.values() if change.before != change.after], refused


def _rows(
    loaded: Loaded, copies: list[Stale], reasons: dict[Place, str], others: list[Leftover]
) -> list[Correction]:
    locator = Locator(loaded.workspace.tree.read)

    def row(place: Place, old: str, new: str, source: str, reason: str) -> Correction:
        field, key = format_field(place.at or ()) or None, loaded.corpus.by_path[place.path].key
        return Correction(
            place.path, *locator.region(place)[:2], key, field, old, new or None, source, reason
        )

    rows = [
        row(each.place, each.text, each.corrected, each.record.key, reasons[each.place]) for each in copies
    ]
    rows += [row(each.place, each.text, "", each.record, each.reason) for each in others]
    return sorted(rows, key=lambda row: row[:3])


def _followers(corpus: Corpus, written: Iterable[Stale]) -> Iterator[Leftover]:
    for path, copies in itertools.groupby(written, key=lambda stale: stale.place.path):
        yield from followers(
            corpus.source(corpus.by_path[path]), list(copies), corpus.shared(aftermath).accounted[path]
        )


def plan_corrections(loaded: Loaded, ref: str, scopes: frozenset[str], *, unsafe: bool = False) -> FigurePlan:
    """With `unsafe`, it also writes what it would only offer."""
    corpus = loaded.corpus
    with base_of(loaded.workspace, ref) as base:
        if base.workspace is None:
            raise KbcheckError(f"{base.name} cannot be read, so the old values are not known: {base.problem}")
        revise(base, loaded)

    def is_wanted(item: Stale | Leftover) -> bool:
        path = item.place.path
        return within(path, scopes) and severity_of(claim_stale.RULE.name, path, corpus.config) != OFF

    found = corpus.shared(aftermath)
    copies = list(filter(is_wanted, _with_waivers(loaded, found.copies)))
    writable = [stale for stale in copies if stale.new and stale.caution not in (_WAIVED, IN_HEADING)]
    chosen = [stale for stale in writable if unsafe or not stale.caution]
    changes, refused = _changes(loaded, chosen)
    reasons = (
        {stale.place: stale.caution for stale in copies} | {stale.place: "" for stale in chosen} | refused
    )
    written = (stale for stale in chosen if stale.place not in refused)
    rows = _rows(
        loaded, copies, reasons, [*filter(is_wanted, found.old_values), *_followers(corpus, written)]
    )
    changes += pruned_after(loaded, changes, loaded.session.analyser.rules)
    done, left = [row for row in rows if not row.reason], [row for row in rows if row.reason]
    return FigurePlan(base.name, changes, done, left, len(writable) - len(chosen))
