"""Plans the carrying of corrected fields and inputs into the figures that copy them or follow from them."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from validator.actions.baselining import current_entries, pruned_after
from validator.actions.figure_edits import Offer, write
from validator.actions.loading import Loaded, RunSettings, load_whole
from validator.actions.revision import Revision, base_of, revise
from validator.copies.aftermath import aftermath
from validator.copies.leftovers import followers
from validator.copies.prose import IN_HEADING
from validator.copies.stale import OTHER_FORM
from validator.engine import baseline
from validator.engine.gate import severity_of, within
from validator.engine.link import link
from validator.engine.locate import Locator
from validator.engine.session import session_after
from validator.kb.corpus import Corpus
from validator.kb.worked import Worked
from validator.model import OFF, FileChange, KbcheckError, Place, format_field, path_of
from validator.rules import claim_stale, claim_working
from validator.text.page import HEADING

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


def _carried(before: Corpus, corpus: Corpus, paths: list[str]) -> Iterator[Offer]:
    from validator.working.carrying import Carrier

    for address, found in itertools.groupby(
        list(Carrier(before, corpus, paths).carried()), lambda each: each.place.address
    ):
        item = corpus.by_address[address]
        pages = corpus.source(item).pages
        blocks = ((at, block) for at, page in pages for block in page.blocks if block.kind == HEADING)
        headings = Worked(Place(address, at, (block.start, block.end)) for at, block in blocks)
        for place, old, new in found:
            caution = OTHER_FORM if not new else IN_HEADING * (place in headings)
            yield Offer(place, old, new, corpus.node_of(item), caution, place.span or (0, 0))


class _Round:
    """All that one state of the knowledge base calls for. `worked` are the files whose working the change reaches."""

    def __init__(
        self, loaded: Loaded, corpus: Corpus, before: Corpus | None, worked: list[str], scopes: frozenset[str]
    ) -> None:
        self.corpus, self._scopes, self._locator = corpus, scopes, Locator(corpus.read)
        self._found = corpus.shared(aftermath)
        paths = {*worked, *map(path_of, self._found.accounted)}
        linked = link(
            corpus, _WORKING, [facts for facts in corpus.items if facts.is_working and facts.subject in paths]
        )
        carried = list(_carried(before, corpus, worked)) if before else []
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
            [*linked.faults, *(claim_stale.fault(stale, corpus) for stale in self._copies)] if waivers else []
        )
        waived = {fault.place for fault in baseline.match(faults, waivers).covered}
        self.offers = [each._replace(caution=_WAIVED) if each.place in waived else each for each in offers]

    def _is_wanted(self, place: Place, rule: str) -> bool:
        return within(place.path, self._scopes) and severity_of(rule, place.path, self.corpus.config) != OFF

    def row(self, place: Place, old: str, new: str, source: str, reason: str) -> Correction:
        field, key = format_field(place.at or ()) or None, self.corpus.by_address[place.address].key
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
            source = self.corpus.source(self.corpus.by_address[address])
            found = followers(source, list(own), self._found.accounted[address])
            yield from (
                self.row(place, text, "", key, reason)
                for place, text, key, reason in found
                if place not in self._taken
            )


def _reached(corpus: Corpus, changed: set[str]) -> list[str]:
    """The files whose working may read one that has changed."""
    from validator.working.reach import reach

    found = [(facts.subject, reach(corpus, facts)) for facts in corpus.items if facts.is_working]
    read = set().union(*(paths for _, paths in found if paths and paths & changed))
    return [path for path, paths in found if paths is None or path in read]


def _after(loaded: Loaded, corpus: Corpus, changes: list[FileChange]) -> Corpus:
    session = session_after(loaded.session.analyser, corpus, changes)
    paths = corpus.with_heirs(change.path for change in changes)
    edited = (item for path in paths for item in corpus.files[path].items)
    session.corpus.earlier = {
        facts.address: corpus.record(facts) for facts in edited if facts.type and facts.readable
    } | corpus.earlier
    return session.corpus


def _plan(
    loaded: Loaded, name: str, before: Corpus | None, revision: Revision, scopes: frozenset[str], unsafe: bool
) -> FigurePlan:
    corpus, changes, done, left = (
        loaded.corpus,
        dict[str, FileChange](),
        list[Correction](),
        list[Correction](),
    )
    for rounds_left in reversed(range(_MOST_ROUNDS if before else 1)):
        now = _Round(
            loaded,
            corpus,
            before,
            _reached(corpus, corpus.with_heirs((*revision.files, *changes))) if before else [],
            scopes,
        )
        writable = [each for each in now.offers if each.new and each.caution not in (_WAIVED, IN_HEADING)]
        chosen = [each for each in writable if unsafe or not each.caution]
        edits, refused = write(loaded, corpus, chosen)
        written = [each for each in chosen if each.place not in refused]
        done += (now.row(*each[:4], "") for each in written)
        left += now.followers(written)
        changes |= {edit.path: edit._replace(before=changes.get(edit.path, edit).before) for edit in edits}
        if not (edits and rounds_left):
            break
        corpus = _after(loaded, corpus, edits)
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
        revision, has_working = revise(base, loaded), any(facts.is_working for facts in loaded.corpus.items)
        before = load_whole(base.workspace, _WORKING, settings).corpus if has_working else None
        return _plan(loaded, base.name, before, revision, scopes, unsafe)
