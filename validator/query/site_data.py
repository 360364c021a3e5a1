"""All that the browsable report shows: each record and document, with its figures, findings and neighbours."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from validator.change.revision import base_of, revise
from validator.check.options import CheckOptions
from validator.check.report import Report
from validator.check.run import Checked, checked
from validator.claims.working.accounts import accounts
from validator.engine.locate import Locator
from validator.items import WORKING, Item
from validator.kb.graph import edge_label
from validator.kb.snapshot import Snapshot
from validator.model import FieldPath, Finding, Place
from validator.refs.uses import CODE_SPAN, OTHER_FILE, OUT_OF_REACH, SOUND, Use
from validator.syntax.errors import ReadError
from validator.workspace.loading import Loaded, RunSettings
from validator.workspace.opening import Root


class Figure(NamedTuple):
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
    """`address` is that of the other end, if that is a record or a document."""

    name: str
    via: str
    address: str | None
    is_broken: bool


@dataclass
class ItemPage:
    """`earlier` are the values and the text that a change has replaced, by field."""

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
        return Counter(figure.state for figure in self.figures)


class SiteData(NamedTuple):
    """`entries` go by address, and `readers` gives the figures that each place is an input of."""

    report: Report
    loaded: Loaded
    entries: dict[str, ItemPage]
    readers: dict[Place, list[Figure]]
    notes: list[Note]


def _figures(kb: Snapshot, item: Item) -> list[Figure]:
    return [
        Figure(place, text, state, name, working, tuple((kb.held(at), note) for at, note in inputs))
        for place, text, state, name, _, working, inputs in accounts(kb, item)
    ]


def _entries(loaded: Loaded, settings: RunSettings) -> dict[str, ItemPage]:
    kb, entries = loaded.kb, {}
    items = [
        each
        for each in kb.items
        if loaded.has_read(each.path) and (each.is_working or each.subject == each.path)
    ]
    found = loaded.session.spread(lambda index: _figures(kb, items[index]), range(len(items)))
    for item, figures in zip(items, found, strict=True):
        entries[item.address] = ItemPage(item, figures)
        settings.progress("Reading figures", len(entries), len(items))
    return entries


def _notes(found: Checked) -> list[Note]:
    kb, session = found.loaded.kb, found.loaded.session
    locator, new = Locator(kb.read), set(map(id, found.shown))
    known = (fault for fault in session.shown(found.assessment.faults, frozenset()) if id(fault) not in new)
    faults = sorted((*found.shown, *known), key=lambda fault: fault.place.path)
    notes = (Note(each.place, locator.finding(each, kb.config), id(each) not in new) for each in faults)
    return sorted(notes, key=lambda note: note.finding[2:5])


def _connect(kb: Snapshot, entries: dict[str, ItemPage]) -> None:
    for use in kb.uses():
        source = kb.owner_of(use.source)
        target, kind = use.target, use.resolution.kind
        if use.source.address in entries:
            entries[use.source.address].uses.append(use)
        if kind in (OTHER_FILE, OUT_OF_REACH) or (target and target.address == source.address):
            continue
        via = "path" if use.via == CODE_SPAN else edge_label(use)
        if source.address in entries:
            name = target.id or target.path if target else use.value
            entries[source.address].outgoing[
                Edge(name, via, target and target.address, kind not in SOUND)
            ] = None
        if target and target.address in entries:
            entries[target.address].incoming[Edge(source.id or source.path, via, source.address, False)] = (
                None
            )


def _leaves(value: object, at: FieldPath = ()) -> Iterator[tuple[FieldPath, object]]:
    if isinstance(value, dict | list) and (value or not at):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(item, (*at, step))
    else:
        yield at, value


def _mark_changes(loaded: Loaded, ref: str, entries: dict[str, ItemPage]) -> None:
    kb = loaded.kb
    with base_of(loaded.workspace, ref) as base:
        revision = revise(base, loaded)
        was, changed = revision.old_paths, set(revision.files)
        for address, entry in entries.items():
            item, old_path = entry.item, was.get(entry.item.path, entry.item.path)
            if address in kb.earlier:
                entry.change, entry.earlier = "changed", dict(_leaves(kb.earlier[address].value))
            if item.path not in changed:
                continue
            if not base.tree.exists(old_path) or address in (kb.added or ()):
                entry.change = "new"
            elif not item.is_one_of_many:
                entry.change = "changed"
                with suppress(ReadError):
                    entry.earlier[None] = (
                        kb.parse(old_path, base.tree.read(old_path), item.path).sources[0].text
                    )


def _has_changed(entry: ItemPage, place: Place, kb: Snapshot) -> bool:
    """A text counts as a whole."""
    if place.at not in entry.earlier:
        return entry.change == "new" or bool(entry.change and place.at)
    return str(entry.earlier[place.at]) != kb.text_at(place)


def _reached(
    entries: dict[str, ItemPage], readers: dict[Place, list[Figure]], report: Report, kb: Snapshot
) -> dict[str, ItemPage]:
    """What has changed or has a new finding, and all that follows from a changed value."""
    paths = {each.path for each in (report.review.old_values if report.review else ())}
    kept = {
        address
        for address, entry in entries.items()
        if entry.change or address in paths or any(not note.is_known for note in entry.notes)
    }
    waiting = [
        place
        for place in readers
        if place.address in entries and _has_changed(entries[place.address], place, kb)
    ]
    seen = set(waiting)
    while waiting:
        for place in (figure.place for figure in readers.get(waiting.pop(), ()) if figure.place not in seen):
            seen.add(place)
            waiting.append(place)
    kept.update(place.address for place in seen)
    kept |= {entries[address].item.path + WORKING for address in kept if address in entries}
    return {address: entry for address, entry in entries.items() if address in kept}


@contextmanager
def open_site_data(root: Root, since: str | None, settings: RunSettings) -> Iterator[SiteData]:
    """The files can be read for as long as it is open."""
    with checked(root, CheckOptions(since=since), settings) as found:
        loaded, notes = found.loaded, _notes(found)
        entries, readers = _entries(loaded, settings), dict[Place, list[Figure]]()
        for item in (loaded.kb.by_address.get(note.place.address) for note in notes if not note.is_known):
            if item and item.address not in entries:
                entries[item.address] = ItemPage(item, _figures(loaded.kb, item))
        for note in (note for note in notes if note.place.address in entries):
            entries[note.place.address].notes.append(note)
        for figure in (figure for entry in entries.values() for figure in entry.figures):
            for place in dict.fromkeys(place for place, _ in figure.inputs):
                readers.setdefault(place, []).append(figure)
        if since is not None:
            _mark_changes(loaded, since, entries)
            entries = _reached(entries, readers, found.report, loaded.kb)
        _connect(loaded.kb, entries)
        yield SiteData(found.report, loaded, entries, readers, notes)
