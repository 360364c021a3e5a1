"""Plans the carrying of corrected fields and inputs into the figures that copy them or follow from them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from validator.change.base import base_of, change_since
from validator.check.baselining import current_entries, pruned_after
from validator.claims.cautions import Caution, Correction
from validator.claims.claim import WORKING
from validator.claims.correct import corrections, source_of
from validator.claims.dependents import worked_files
from validator.claims.leftovers import Leftover, Leftovers
from validator.claims.working.results import working_of
from validator.engine import baseline
from validator.engine.gate import severity_of, within
from validator.engine.locate import Locator
from validator.fix.figure_edits import Trial, merge_into
from validator.kb.change import Change
from validator.kb.snapshot import Snapshot
from validator.model import FAILS, HOLDS, OFF, FileChange, KbcheckError, Place, format_field
from validator.rules import claim_stale
from validator.workspace.loading import Loaded

_MOST_ROUNDS = 6  # a corrected figure may be a field that has copies


class LocatedCorrection(NamedTuple):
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
    """What `fix-figures` writes, and what it leaves for a person."""

    base: str
    changes: list[FileChange]
    corrections: list[LocatedCorrection]
    left: list[LocatedCorrection]
    offered: int = 0  # how many of those left `unsafe` would write


def _row(
    kb: Snapshot, locator: Locator, place: Place, old: str, new: str, source: str, reason: str
) -> LocatedCorrection:
    region, key = locator.region(place), kb.by_address[place.address].key
    field = format_field(place.at or ()) or None
    return LocatedCorrection(
        place.path, region.line, region.column, key, field, old, new or None, source, reason
    )


def located_corrections(
    change: Change, locator: Locator, found: Iterable[Correction], *, with_reasons: bool
) -> list[LocatedCorrection]:
    """Gives each correction its line and its column."""
    rows = []
    for each in found:
        reason = each.caution.reason if each.caution and with_reasons else ""
        rows.append(
            _row(change.after, locator, each.place, each.old, each.new, source_of(change, each), reason)
        )
    return rows


def _rule(correction: Correction) -> str:
    return WORKING if correction.result.claim.rule == WORKING else claim_stale.RULE.name


class _Round:
    """All that one state of the knowledge base calls for."""

    def __init__(self, loaded: Loaded, change: Change, scopes: frozenset[str], *, unsafe: bool) -> None:
        self._change, self._kb, self._scopes = change, change.after, scopes
        self._locator = Locator(self._kb.read)
        found = self._with_waivers(loaded, corrections(change, with_old_faults=unsafe).figures)
        elsewhere = Caution("it is not among the files that were named", is_final=True)
        found = [
            each if self._is_wanted(each.place, _rule(each)) else each.with_caution(elsewhere)
            for each in found
        ]
        trial = Trial(self._kb, loaded.workspace.tree)
        found = trial.settled(change, found, unsafe=unsafe)
        self.written = [each for each in found if each.is_written(unsafe=unsafe)]
        self.edits = trial.changes(self.written)
        self.left = [
            each
            for each in found
            if not each.is_written(unsafe=unsafe) and self._is_wanted(each.place, _rule(each))
        ]
        self.leftovers = Leftovers(change, found)

    def _is_wanted(self, place: Place, rule: str) -> bool:
        return within(place.path, self._scopes) and severity_of(rule, place.path, self._kb.config) != OFF

    def _with_waivers(self, loaded: Loaded, found: list[Correction]) -> list[Correction]:
        waivers = [entry for entry in current_entries(loaded) if entry.reason]
        if not waivers:
            return found
        faults = [claim_stale.fault(each, self._change)._replace(rule=_rule(each)) for each in found]
        waived = {fault.place for fault in baseline.match(faults, waivers).covered}
        caution = Caution("it is waived", is_final=True, stays_true=True)
        return [each._replace(caution=caution) if each.place in waived else each for each in found]

    def rows(self, found: Iterable[Correction], *, with_reasons: bool) -> list[LocatedCorrection]:
        """Locates some corrections."""
        return located_corrections(self._change, self._locator, found, with_reasons=with_reasons)

    def leftover_rows(self, found: Iterable[Leftover]) -> list[LocatedCorrection]:
        """Locates those of some leftovers that are asked about."""
        wanted = (each for each in found if self._is_wanted(each.place, claim_stale.RULE.name))
        return [
            _row(self._kb, self._locator, each.place, each.text, "", each.record, each.reason)
            for each in wanted
        ]


def _position(row: LocatedCorrection) -> tuple[str, int, int]:
    return row.path, row.line, row.column


def _verdicts_on_conditions(kb: Snapshot | None, path: str | None) -> dict[str, str]:
    conditions = working_of(kb, path).conditions if kb and path else []
    return {each.result.claim.text: each.result.verdict for each in conditions}


def _falsified(change: Change, planned: list[FileChange]) -> Iterator[LocatedCorrection]:
    """Yields the conditions that were true at the base or are now, and that are false once all is written."""
    after = change.after.with_changes(planned) if planned else change.after
    locator = Locator(after.read)
    for path in worked_files(after, {*change.reached, *(each.path for each in planned)}):
        for result, _ in working_of(after, path).conditions:
            claim, versions = result.claim, ((change.after, path), (change.before, change.old_path(path)))
            was_true = any(_verdicts_on_conditions(*each).get(claim.text) == HOLDS for each in versions)
            if result.verdict == FAILS and was_true:
                line, column, *_ = locator.region(claim.place)
                source = after.node_of(after.by_address[claim.place.address])
                reason = "this condition is now false, so the words that it stands for need correcting"
                yield LocatedCorrection(
                    claim.place.path, line, column, None, None, claim.text, None, source, reason
                )


def _plan(loaded: Loaded, name: str, change: Change, scopes: frozenset[str], *, unsafe: bool) -> FigurePlan:
    change_at_start = change
    changes: dict[str, FileChange] = {}
    done: list[LocatedCorrection] = []
    listed: dict[object, LocatedCorrection] = {}
    for _ in range(_MOST_ROUNDS):
        now = _Round(loaded, change, scopes, unsafe=unsafe)
        done += now.rows(now.written, with_reasons=False)
        others = now.leftover_rows((*now.leftovers.old_values, *now.leftovers.followers(now.written)))
        known = {(row.path, row.line, row.old) for row in listed.values()}
        listed |= {_position(row): row for row in others if (row.path, row.line, row.old) not in known}
        merge_into(changes, now.edits)
        if not any(each.place.span is None for each in now.written):
            break
        change = Change(change.after.with_changes(now.edits), change.before)
    left = now.rows(now.left, with_reasons=True)
    # A later round may have corrected what an earlier one only listed.
    taken = set(map(_position, (*done, *left)))
    left += (row for position, row in listed.items() if position not in taken)
    planned = [each for each in changes.values() if each.before != each.after]
    left += _falsified(change_at_start, planned)
    planned += pruned_after(loaded, planned, change.before)
    offered = sum(each.is_written(unsafe=True) for each in now.left)
    return FigurePlan(name, planned, sorted(done, key=_position), sorted(left, key=_position), offered)


def plan_corrections(loaded: Loaded, ref: str, scopes: frozenset[str], *, unsafe: bool = False) -> FigurePlan:
    """Plans the corrections since the merge base with `ref`. With `unsafe`, it also writes what it would only offer."""
    with base_of(loaded, ref) as base:
        if base.workspace is None:
            raise KbcheckError(f"{base.name} cannot be read, so the old values are not known: {base.problem}")
        return _plan(loaded, base.name, change_since(base, loaded), scopes, unsafe=unsafe)
