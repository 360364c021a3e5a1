"""Plans the carrying of corrected fields and inputs into the figures that copy them or follow from them."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from validator.change.revision import Revision, base_of, revise
from validator.check.baselining import current_entries, pruned_after
from validator.claims.copies.aftermath import aftermath
from validator.claims.copies.leftovers import followers
from validator.claims.copies.prose import IN_HEADING
from validator.claims.copies.stale import OTHER_FORM
from validator.engine import baseline
from validator.engine.gate import severity_of, within
from validator.engine.link import link
from validator.engine.locate import Locator
from validator.engine.session import session_after
from validator.fix.figure_edits import Offer, write
from validator.kb.snapshot import Snapshot
from validator.kb.worked import Worked
from validator.model import OFF, FileChange, KbcheckError, Place, format_field, path_of
from validator.rules import claim_stale, claim_working
from validator.text.page import HEADING
from validator.workspace.loading import Loaded, RunSettings, load_whole

_WAIVED = "it is waived"
_WORKING = frozenset([claim_working.RULE.name])
_MOST_ROUNDS = 6  # a corrected figure may be a field that has copies, or a copy that is an input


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


def _carried(before: Snapshot, kb: Snapshot, paths: list[str]) -> Iterator[Offer]:
    from validator.claims.working.carrying import Carrier

    for address, found in itertools.groupby(
        list(Carrier(before, kb, paths).carried()), lambda each: each.place.address
    ):
        item = kb.by_address[address]
        pages = kb.source(item).pages
        blocks = ((at, block) for at, page in pages for block in page.blocks if block.kind == HEADING)
        headings = Worked(Place(address, at, (block.start, block.end)) for at, block in blocks)
        for place, old, new in found:
            caution = OTHER_FORM if not new else IN_HEADING * (place in headings)
            yield Offer(place, old, new, kb.node_of(item), caution, place.span or (0, 0))


class _Round:
    """All that one state of the knowledge base calls for. `worked` are the files whose working the change reaches."""

    def __init__(
        self, loaded: Loaded, kb: Snapshot, before: Snapshot | None, worked: list[str], scopes: frozenset[str]
    ) -> None:
        self.kb, self._scopes, self._locator = kb, scopes, Locator(kb.read)
        self._found = kb.shared(aftermath)
        paths = {*worked, *map(path_of, self._found.accounted)}
        linked = link(kb, _WORKING, [item for item in kb.items if item.is_working and item.subject in paths])
        carried = list(_carried(before, kb, worked)) if before else []
        self._taken = Worked((*(each.place for each in carried), *linked.worked.places))
        self._copies = [stale for stale in self._found.copies if stale.place not in self._taken]
        offers = [each for each in carried if self._is_wanted(each.place, claim_working.RULE.name)]
        offers += [
            Offer(s.place, s.text, s.corrected, s.record.key, s.caution, s.whole)
            for s in self._copies
            if self._is_wanted(s.place, claim_stale.RULE.name)
        ]
        waivers = [entry for entry in current_entries(loaded) if entry.reason]
        faults = (
            [*linked.faults, *(claim_stale.fault(stale, kb) for stale in self._copies)] if waivers else []
        )
        waived = {fault.place for fault in baseline.match(faults, waivers).covered}
        self.offers = [each._replace(caution=_WAIVED) if each.place in waived else each for each in offers]

    def _is_wanted(self, place: Place, rule: str) -> bool:
        return within(place.path, self._scopes) and severity_of(rule, place.path, self.kb.config) != OFF

    def row(self, place: Place, old: str, new: str, source: str, reason: str) -> Correction:
        field, key = format_field(place.at or ()) or None, self.kb.by_address[place.address].key
        return Correction(
            place.path, *self._locator.region(place)[:2], key, field, old, new or None, source, reason
        )

    def old_values(self) -> Iterator[Correction]:
        for place, text, record, reason in self._found.old_values:
            if self._is_wanted(place, claim_stale.RULE.name) and place not in self._taken:
                yield self.row(place, text, "", record, reason)

    def followers(self, written: list[Offer]) -> Iterator[Correction]:
        """What follows from a figure of a working is said there."""
        places = {each.place for each in written}
        copies = (stale for stale in self._copies if stale.place in places)
        for address, own in itertools.groupby(copies, key=lambda stale: stale.place.address):
            source = self.kb.source(self.kb.by_address[address])
            found = followers(source, list(own), self._found.accounted[address])
            yield from (
                self.row(place, text, "", key, reason)
                for place, text, key, reason in found
                if place not in self._taken
            )


def _reached(kb: Snapshot, changed: set[str]) -> list[str]:
    """The files whose working may read one that has changed."""
    from validator.claims.working.reach import reach

    found = [(item.subject, reach(kb, item)) for item in kb.items if item.is_working]
    read = set().union(*(paths for _, paths in found if paths and paths & changed))
    return [path for path, paths in found if paths is None or path in read]


def _after(loaded: Loaded, kb: Snapshot, changes: list[FileChange]) -> Snapshot:
    session = session_after(loaded.session.analyser, kb, changes)
    paths = kb.with_heirs(change.path for change in changes)
    edited = (item for path in paths for item in kb.files[path].items)
    session.kb.earlier = {
        facts.address: kb.record(facts) for facts in edited if facts.type and facts.readable
    } | kb.earlier
    return session.kb


def _plan(
    loaded: Loaded,
    name: str,
    before: Snapshot | None,
    revision: Revision,
    scopes: frozenset[str],
    unsafe: bool,
) -> FigurePlan:
    kb, changes, done, left = (
        loaded.kb,
        dict[str, FileChange](),
        list[Correction](),
        list[Correction](),
    )
    for rounds_left in reversed(range(_MOST_ROUNDS if before else 1)):
        now = _Round(
            loaded,
            kb,
            before,
            _reached(kb, kb.with_heirs((*revision.files, *changes))) if before else [],
            scopes,
        )
        writable = [each for each in now.offers if each.new and each.caution not in (_WAIVED, IN_HEADING)]
        chosen = [each for each in writable if unsafe or not each.caution]
        edits, refused = write(loaded, kb, chosen)
        written = [each for each in chosen if each.place not in refused]
        done += (now.row(*each[:4], "") for each in written)
        left += now.followers(written)
        changes |= {edit.path: edit._replace(before=changes.get(edit.path, edit).before) for edit in edits}
        if not (edits and rounds_left):
            break
        kb = _after(loaded, kb, edits)
    places = {each.place for each in written}
    left += (
        now.row(*each[:4], refused.get(each.place, each.caution))
        for each in now.offers
        if each.place not in places
    )
    left += now.old_values()
    planned = [change for change in changes.values() if change.before != change.after]
    planned += pruned_after(loaded, planned, loaded.session.analyser.rules)
    done, left = (sorted(rows, key=lambda row: row[:3]) for rows in (done, left))
    return FigurePlan(name, planned, done, left, len(writable) - len(chosen))


def plan_corrections(
    loaded: Loaded, ref: str, scopes: frozenset[str], settings: RunSettings, *, unsafe: bool = False
) -> FigurePlan:
    """With `unsafe`, it also writes what it would only offer."""
    with base_of(loaded.workspace, ref) as base:
        if base.workspace is None:
            raise KbcheckError(f"{base.name} cannot be read, so the old values are not known: {base.problem}")
        revision, has_working = revise(base, loaded), any(item.is_working for item in loaded.kb.items)
        before = load_whole(base.workspace, _WORKING, settings).kb if has_working else None
        return _plan(loaded, base.name, before, revision, scopes, unsafe)
