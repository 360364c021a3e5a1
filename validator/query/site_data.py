"""All that the browsable report shows: each record and document, with its figures, findings and neighbours."""

import itertools
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from validator.check.options import CheckOptions
from validator.check.report import Report
from validator.check.run import Checked, checked
from validator.claims.dependents import dependents
from validator.claims.states import figures
from validator.engine import assess
from validator.engine.locate import Locator
from validator.items import WORKING, Item
from validator.kb import usage
from validator.kb.change import Change
from validator.kb.graph import edge_label
from validator.kb.snapshot import Snapshot
from validator.model import FieldPath, Finding, Place
from validator.refs.uses import CODE_SPAN, OTHER_FILE, OUT_OF_REACH, SOUND, Use
from validator.workspace.opening import Root
from validator.workspace.store import RunSettings

_MOST_INPUTS = 21


class Figure(NamedTuple):
    """A figure's `Account` in plain words, as a worker can hand it back."""

    place: Place
    text: str
    state: str
    name: str
    working: str
    inputs: tuple[tuple[Place, str], ...]


class Note(NamedTuple):
    """A finding in its place. One that `is_known` is in the baseline, or was there before the change."""

    place: Place
    finding: Finding
    is_known: bool


class Edge(NamedTuple):
    """A reference, as one of its ends sees it. `address` is the other end's, if that is a record or a document."""

    name: str
    via: str
    address: str | None
    is_broken: bool


@dataclass
class ItemPage:
    """What the report shows of one record or document.

    `earlier` holds the values and the text that a change has replaced, by field.
    """

    item: Item
    figures: list[Figure]
    notes: list[Note] = field(default_factory=list)
    uses: list[Use] = field(default_factory=list)
    incoming: dict[Edge, None] = field(default_factory=dict)
    outgoing: dict[Edge, None] = field(default_factory=dict)
    change: str = ""
    earlier: dict[FieldPath | None, object] = field(default_factory=dict)

    @property
    def shares(self) -> Counter[str]:
        """Returns how many of the page's figures are in each state."""
        return Counter(figure.state for figure in self.figures)


class SiteData(NamedTuple):
    """All that the report shows.

    `entries` go by address, and `readers` gives the figures that each place is an input of.
    """

    report: Report
    kb: Snapshot
    entries: dict[str, ItemPage]
    readers: dict[Place, list[Figure]]
    notes: list[Note]


def _figures(change: Change, item: Item) -> list[Figure]:
    kb = change.after
    found = []
    for account in figures(change, item):
        inputs = []
        for result in account.results[:1]:
            for each in itertools.islice(result.inputs(), _MOST_INPUTS):
                note = each.note or " ".join(
                    kb.text_at(each.place)[slice(*each.place.span or (None,))].split()
                )
                inputs.append((kb.held(each.place), note))
        found.append(
            Figure(
                account.place, account.text, account.state, account.name, account.calculation, tuple(inputs)
            )
        )
    return found


def _entries(found: Checked) -> dict[str, ItemPage]:
    change = found.change
    shown = (item for item in change.after.items if item.is_working or item.subject == item.path)
    items = [item for item in shown if found.assessment.linked.has_read(item.path)]
    results = change.after.spread(lambda index: _figures(change, items[index]), range(len(items)))
    return {item.address: ItemPage(item, own) for item, own in zip(items, results, strict=True)}


def _notes(found: Checked) -> list[Note]:
    kb = found.change.after
    locator = Locator(kb.read)
    new = set(map(id, found.shown))
    shown = {(fault.rule, fault.place, fault.message) for fault in found.shown}
    known = (
        fault
        for fault in assess.shown(found.assessment.faults, frozenset(), kb.config)
        if (fault.rule, fault.place, fault.message) not in shown
    )
    faults = sorted((*found.shown, *known), key=lambda fault: fault.place.path)
    notes = (Note(each.place, locator.finding(each, kb.config), id(each) not in new) for each in faults)
    return sorted(notes, key=lambda note: (note.finding.path, note.finding.line, note.finding.column))


def _connect(kb: Snapshot, entries: dict[str, ItemPage]) -> None:
    for use in usage.uses(kb):
        source = kb.owner_of(use.source)
        target, kind = use.target, use.resolution.kind
        if use.source.address in entries:
            entries[use.source.address].uses.append(use)
        if kind in (OTHER_FILE, OUT_OF_REACH) or (target and target.address == source.address):
            continue
        via = "path" if use.via == CODE_SPAN else edge_label(use)
        if source.address in entries:
            name = (target.id or target.path) if target else use.value
            edge = Edge(name, via, target and target.address, is_broken=kind not in SOUND)
            entries[source.address].outgoing[edge] = None
        if target and target.address in entries:
            edge = Edge(source.id or source.path, via, source.address, is_broken=False)
            entries[target.address].incoming[edge] = None


def _leaves(value: object, at: FieldPath = ()) -> Iterator[tuple[FieldPath, object]]:
    if isinstance(value, dict | list) and (value or not at):
        members = value.items() if isinstance(value, dict) else enumerate(value)
        for step, item in members:
            yield from _leaves(item, (*at, step))
    else:
        yield at, value


def _mark_changes(change: Change, entries: dict[str, ItemPage]) -> None:
    changed = set(change.files)
    for address, entry in entries.items():
        item = entry.item
        if address in change.earlier:
            entry.change, entry.earlier = "changed", dict(_leaves(change.earlier[address].value))
        if item.path not in changed:
            continue
        old = change.file_before(item.path)
        if old is None or address in change.new_addresses:
            entry.change = "new"
        elif not item.is_one_of_many:
            entry.change = "changed"
            entry.earlier[None] = old.sources[0].text


def _has_changed(entry: ItemPage, place: Place, kb: Snapshot) -> bool:
    """Says whether the change has touched the value at a place. A text counts as a whole."""
    if place.at not in entry.earlier:
        return entry.change == "new" or bool(entry.change and place.at)
    return str(entry.earlier[place.at]) != kb.text_at(place)


def _reached(entries: dict[str, ItemPage], report: Report, kb: Snapshot) -> dict[str, ItemPage]:
    """Returns what has changed or has a new finding, and all that follows from a changed value."""
    changed = {address for address, entry in entries.items() if entry.change}
    kept = changed | {
        address for address, entry in entries.items() if any(not note.is_known for note in entry.notes)
    }
    if report.review:
        kept.update(each.path for each in report.review.old_values)
    sources = {address for address in changed if entries[address].item.readable}
    for dependent in dependents(kb, sources, lambda place: _has_changed(entries[place.address], place, kb)):
        kept.add(dependent.result.claim.place.address)
    kept |= {entries[address].item.path + WORKING for address in kept if address in entries}
    return {address: entry for address, entry in entries.items() if address in kept}


@contextmanager
def open_site_data(root: Root, since: str | None, settings: RunSettings) -> Iterator[SiteData]:
    """Checks a knowledge base, and gathers what its report shows. The files can be read inside the `with` block."""
    with checked(root, CheckOptions(since=since), settings) as found:
        kb = found.change.after
        notes = _notes(found)
        entries = _entries(found)
        for note in notes:
            item = kb.by_address.get(note.place.address)
            if item and not note.is_known and item.address not in entries:
                entries[item.address] = ItemPage(item, _figures(found.change, item))
        for note in notes:
            if note.place.address in entries:
                entries[note.place.address].notes.append(note)
        readers: dict[Place, list[Figure]] = {}
        for entry in entries.values():
            for figure in entry.figures:
                for place in dict.fromkeys(place for place, _ in figure.inputs):
                    readers.setdefault(place, []).append(figure)
        if since is not None:
            _mark_changes(found.change, entries)
            entries = _reached(entries, found.report, kb)
        _connect(kb, entries)
        yield SiteData(found.report, kb, entries, readers, notes)
