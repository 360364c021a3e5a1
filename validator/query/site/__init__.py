"""All that the browsable report shows: each record and document, with its figures, findings and neighbours."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from validator.check.options import CheckOptions
from validator.check.report import Report
from validator.check.run import Checked, checked
from validator.engine import assess
from validator.engine.locate import Locator
from validator.items import WORKING, Item
from validator.kb import usage
from validator.kb.graph import edge_label
from validator.kb.snapshot import Snapshot
from validator.model import Fault, Place
from validator.query.site.figures import Figure, accounted
from validator.query.site.pages import Edge, ItemPage, Note
from validator.refs.uses import CODE_SPAN, OTHER_FILE, OUT_OF_REACH, SOUND
from validator.workspace.opening import Root
from validator.workspace.store import RunSettings


class SiteData(NamedTuple):
    """All that the report shows.

    `entries` go by address, and `readers` gives the figures that each place is an input of. `removed` names the records and
    the other files that a change deletes.
    """

    report: Report
    kb: Snapshot
    entries: dict[str, ItemPage]
    readers: dict[Place, list[Figure]]
    notes: list[Note]
    removed: list[str]


def _entries(found: Checked, notes: list[Note]) -> dict[str, ItemPage]:
    """Returns a page for each item that was read, or that has a new finding."""
    with_findings = {note.place.address for note in notes if not note.is_known}

    def has_a_page(item: Item) -> bool:
        is_shown = item.is_working or item.subject == item.path
        return item.address in with_findings or (is_shown and found.assessment.linked.has_read(item.path))

    items = list(filter(has_a_page, found.change.after.items))
    pairs = zip(items, accounted(found.change, items), strict=True)
    entries = {item.address: ItemPage(item, own.figures, own.statements) for item, own in pairs}
    for note in notes:
        if note.place.address in entries:
            entries[note.place.address].notes.append(note)
    return entries


def _identity(fault: Fault) -> tuple[str, Place, str]:
    return fault.rule, fault.place, fault.message


def _notes(found: Checked) -> list[Note]:
    kb, matched = found.change.after, found.assessment.matched
    locator = Locator(kb.read)
    new = set(map(_identity, found.shown))
    reasons = {
        _identity(fault): entry.reason for fault, entry in zip(matched.covered, matched.used, strict=True)
    }
    faults = assess.shown(found.assessment.faults, frozenset(), kb.config)
    known = [fault for fault in faults if _identity(fault) not in new]
    notes = []
    for fault in sorted((*found.shown, *known), key=lambda fault: fault.place.path):
        note = Note(fault.place, locator.finding(fault, kb.config), is_known=False)
        if _identity(fault) not in new:
            note = note._replace(is_known=True, reason=reasons.get(_identity(fault), ""))
        notes.append(note)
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


def _readers(entries: dict[str, ItemPage]) -> dict[Place, list[Figure]]:
    readers: dict[Place, list[Figure]] = {}
    for entry in entries.values():
        for figure in entry.figures:
            for place in dict.fromkeys(place for place, _ in figure.inputs):
                readers.setdefault(place, []).append(figure)
        for statement in entry.statements:
            for place, _ in statement.inputs:
                readers.setdefault(place, [])  # so that a link can lead there
    return readers


def _reached(found: Checked, entries: dict[str, ItemPage]) -> dict[str, ItemPage]:
    """Returns the pages of what has changed or has a new finding, and of all that follows from a changed value."""
    kept = set()
    for address, entry in entries.items():
        if entry.change or entry.followers or not all(note.is_known for note in entry.notes):
            kept |= {address, entry.item.path + WORKING, entry.item.subject}
    if review := found.report.review:
        for listed in (review.old_values, review.views, review.printed):
            kept.update(each.path for each in listed)
    return {address: entry for address, entry in entries.items() if address in kept}


@contextmanager
def open_site_data(root: Root, since: str | None, settings: RunSettings) -> Iterator[SiteData]:
    """Checks a knowledge base, and gathers what its report shows. The files can be read inside the `with` block."""
    with checked(root, CheckOptions(since=since), settings) as found:
        kb, notes = found.change.after, _notes(found)
        entries = _entries(found, notes)
        readers = _readers(entries)
        removed = []
        if since is not None:
            from validator.query.site import changes

            changes.mark_edits(found.change, entries)
            changes.mark_followers(found.change, entries)
            entries, removed = _reached(found, entries), changes.removed(found.change)
        _connect(kb, entries)
        yield SiteData(found.report, kb, entries, readers, notes, removed)
