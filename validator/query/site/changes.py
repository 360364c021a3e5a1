"""Marks on the report's pages what a change has edited, and all that follows from that."""

from collections.abc import Iterator

from validator.claims.cautions import Correction
from validator.claims.claim import Evidence, Result
from validator.claims.correct import settled_corrections
from validator.claims.dependents import dependents
from validator.claims.places import Places
from validator.kb.change import Change
from validator.kb.differences import differences
from validator.model import COMPUTED, FAILS, HOLDS, UNCHECKED, WRONG, Place
from validator.query.site.figures import Figure
from validator.query.site.pages import Follower, ItemPage

_STATES = {HOLDS: COMPUTED, FAILS: WRONG, UNCHECKED: UNCHECKED}


def mark_edits(change: Change, entries: dict[str, ItemPage]) -> None:
    """Says on each page whether its item is new, renamed or changed, and what it held before."""
    changed = set(change.files)
    old_names = {new: old for old, new in change.renamed.items()}
    for address, entry in entries.items():
        item = entry.item
        if address in change.earlier:
            entry.change = "changed"
            entry.differences = differences(change.earlier[address].value, change.after.record(item).value)
        if item.path not in changed:
            continue
        old = change.file_before(item.path)
        if old is None or address in change.new_addresses:
            entry.change = "new"
        elif not item.is_one_of_many:
            entry.change, entry.old_text = "changed", old.sources[0].text
        if old_name := old_names.get(item.key or item.path):
            entry.change, entry.old_name = "renamed", old_name


def removed(change: Change) -> list[str]:
    """Returns the keys of the records, and the paths of the other files, that a change deletes."""
    gone = [path for path in change.files if change.new_path(path) not in change.after.files]
    others = [item.path for item in change.before.items_in(gone) if not item.key] if change.before else []
    return [*change.removed, *others]


def _is_edited(change: Change, entry: ItemPage, place: Place) -> bool:
    """Says whether the change has touched the value at a place. A text counts as a whole."""
    if entry.change == "new":
        return True
    if place.at is not None:
        return entry.differences.touches(place.at)
    return entry.old_text is not None and entry.old_text != change.after.text_at(place)


def _resting_on_edits(change: Change, entries: dict[str, ItemPage]) -> Iterator[Result]:
    sources = {address for address, entry in entries.items() if entry.change and entry.item.readable}
    found = dependents(change.after, sources, lambda place: _is_edited(change, entries[place.address], place))
    for result in (each.result for each in found):
        if result.verdict != UNCHECKED or result.claim.evidence is Evidence.DECLARED:
            yield result


def _resting_on_what_is_gone(change: Change, entries: dict[str, ItemPage]) -> Iterator[Place]:
    """Yields the figures of unchanged files that rested on a record, or on a part of one, that is now deleted."""
    if not (before := change.before):
        return
    keys = set(change.removed)
    sources = {item.address for item in before.items_in(change.files) if item.key in keys}
    shrunk = (change.item_before(entry.item) for entry in entries.values() if entry.differences.removed)
    sources.update(item.address for item in shrunk if item)
    read_now = {
        result.claim.figure_place: len(list(result.inputs())) for result in _readers_of(change, sources)
    }
    for each in dependents(before, sources, lambda _: True):
        place = each.result.claim.figure_place
        has_fewer_inputs = read_now.get(place, 0) < len(list(each.result.inputs()))
        if place.path not in change.files and each.result.verdict == HOLDS and has_fewer_inputs:
            yield place


def _readers_of(change: Change, addresses: set[str]) -> Iterator[Result]:
    remaining = addresses & change.after.by_address.keys()
    return (each.result for each in dependents(change.after, remaining, lambda _: True))


def _follower(figure: Figure) -> Follower:
    return Follower(figure.place, figure.text, figure.state)


def _outdated(figure: Figure, correction: Correction) -> Follower:
    caution = correction.caution.reason if correction.caution else ""
    return _follower(figure)._replace(is_outdated=True, new=correction.new, caution=caution)


def mark_followers(change: Change, entries: dict[str, ItemPage]) -> None:
    """Gives each page its figures and claims that rest on an edit, however indirectly."""
    kb = change.after
    figures = Places((figure.place, figure) for entry in entries.values() for figure in entry.figures)
    for result in _resting_on_edits(change, entries):
        claim = result.claim
        if not (entry := entries.get(claim.place.address)):
            continue
        if own := figures.at(claim.figure_place):
            entry.followers[own[0].place] = _follower(own[0])
        elif claim.text or result.verdict == FAILS:
            text = claim.text_in(kb.source(entry.item))
            entry.followers[claim.place] = Follower(
                claim.place, text, _STATES[result.verdict], is_a_figure=False
            )
    for place in _resting_on_what_is_gone(change, entries):
        for each in figures.at(place):
            entries[place.address].followers[each.place] = _follower(each)
    for correction in change.shared(settled_corrections).figures:
        if not (entry := entries.get(correction.place.address)):
            continue
        figure = next(iter(figures.at(correction.place)), None)
        if figure is None:  # only its old value ties it to the record, as it may a cell with no unit
            figure = Figure(correction.place, correction.old, WRONG, "", "it repeats or follows an old value")
            entry.figures.append(figure)
        entry.followers[figure.place] = _outdated(figure, correction)
