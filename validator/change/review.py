"""What a reviewer should know of a change, whether or not it passes."""

import itertools
from collections.abc import Iterator

from validator.calc.exact import Fraction
from validator.calc.units import PLAIN
from validator.change.base import Base
from validator.change.loosening import is_adoption, loosenings
from validator.change.summary import FigureChange, OldValue, Review
from validator.claims.claim import VIEW
from validator.claims.copies.slots import Slot, slots_of
from validator.claims.search import files_that_state, has_comments
from validator.engine.baseline import BaselineEntry
from validator.engine.locate import Locator
from validator.items import Record
from validator.kb.change import Change
from validator.model import Place, format_field, plain_value
from validator.syntax.document import value_at
from validator.workspace.discovery import Workspace

_SLIPS = {
    10: "ten times",
    100: "a hundred times",
    1000: "a thousand times",
    1024: "1,024 times",
    10**6: "a million times",
    8: "eight times",
}


def _slip(old: str, new: str, ratio: Fraction | None) -> str:
    """Returns how a change of a figure looks like a slip of the pen, or ""."""
    if ratio:
        size = max(ratio, 1 / ratio)
        if size.denominator == 1 and (times := _SLIPS.get(int(size))):
            return f"{times} {'larger' if ratio > 1 else 'smaller'}"
    moved = [(a, b) for a, b in zip(old, new, strict=False) if a != b]
    is_swap = (
        len(old) == len(new)
        and len(moved) == 2
        and moved[0] == moved[1][::-1]
        and "".join(moved[0]).isdigit()
    )
    if is_swap:
        return "swapped digits"
    return "the sign" if ratio == -1 else ""


def _size(ratio: Fraction | None) -> Fraction:
    """Returns how large a change is. One to or from zero outranks any other."""
    return abs(max(ratio, 1 / ratio)) if ratio else Fraction(10**400)


def _plain(number: Fraction) -> int | float:
    return number.numerator if number.denominator == 1 else float(number)


def _input_changes(change: Change) -> Iterator[tuple[Fraction, FigureChange]]:
    """Yields each change of an input of some working, with its size. Both values are given in its present unit."""
    from validator.change.working_review import changed_inputs

    kb = change.after
    for path, name, was, hole in changed_inputs(change):
        before, after = was.figure, hole.figure
        unit = after.unit or PLAIN
        old, new = (_plain(figure.value / unit.scale) for figure in (before, after))
        ratio = after.value / before.value if before.value else None
        if ratio != 1:
            record, slip = kb.node_of(kb.by_address[hole.place.address]), _slip(str(old), str(new), ratio)
            yield _size(ratio), FigureChange(record, path, name.name, "", old, new, unit.symbol, slip)


def _pairs(old: Record, new: Record) -> Iterator[tuple[Slot | None, Slot | None]]:
    """Yields each changed figure of a record, before and after, with None for a side that lacks it.

    Rows may have moved, so the figures that both versions have are set aside first.
    """
    groups: dict[object, tuple[list[Slot], list[Slot]]] = {}
    for side, record in enumerate((old, new)):
        for slot in slots_of(record, with_computed=False):
            groups.setdefault(slot.key, ([], []))[side].append(slot)
    for before, after in groups.values():
        waiting: dict[Fraction, list[Slot]] = {}
        for slot in after:
            waiting.setdefault(slot.value, []).append(slot)
        kept = {
            id(s) for slot in before if waiting.get(slot.value) for s in (slot, waiting[slot.value].pop(0))
        }
        yield from itertools.zip_longest(
            *([s for s in slots if id(s) not in kept] for slots in (before, after))
        )


def figure_changes(old: Record, new: Record, change: Change) -> Iterator[tuple[Fraction, FigureChange]]:
    """Yields each change of a record's figures, with its size. That is 0 if a figure is only given or withdrawn."""
    for before, after in _pairs(old, new):
        slot = after or before
        assert slot
        holder = change.after.held(Place(new.address, slot.fields[0])).address
        if holder != new.address and holder in change.earlier:
            continue  # the change is listed where it was made
        old_value = value_at(old.value, before.fields[0]) if before else None
        new_value = value_at(new.value, after.fields[0]) if after else None
        size = Fraction(0)
        slip = ""
        if before and after:
            ratio = after.value / before.value if before.value else None
            size, slip = _size(ratio), _slip(str(old_value), str(new_value), ratio)
        field = format_field(slot.fields[0])
        row = " ".join(slot.row)
        yield (
            size,
            FigureChange(
                new.key,
                new.path,
                field,
                row,
                plain_value(old_value),
                plain_value(new_value),
                slot.unit.symbol,
                slip,
            ),
        )


def _old_values(change: Change) -> Iterator[OldValue]:
    if "claim-stale" not in change.after.rules:
        return
    from validator.claims.correct import stale_copies
    from validator.claims.leftovers import Leftovers

    locator = Locator(change.after.read)
    for place, text, record, reason in Leftovers(change, stale_copies(change)).old_values:
        region = locator.region(place)
        yield OldValue(place.path, region.line, region.column, " ".join(text.split()), record, reason)


def _has_views(change: Change) -> bool:
    return VIEW in change.after.rules and bool(files_that_state(change.after))


def review(
    base: Base, change: Change, workspace: Workspace, added_entries: list[BaselineEntry], *, in_full: bool
) -> Review:
    """Reviews a change. Its figures are accounted for if it is asked for `in_full`, or where working is in use."""
    kb = change.after
    sized = [
        each
        for address, old in change.earlier.items()
        for each in figure_changes(old, kb.record(kb.by_address[address]), change)
    ]
    loosened = tuple(loosenings(base, change, workspace, added_entries))
    found = Review()
    uses_working = (
        kb.has_working or "working-missing" in kb.rules or bool(change.before and change.before.has_working)
    )
    if in_full or uses_working:
        from validator.change.working_review import noted_figures

        found = noted_figures(change)
    if uses_working:
        from validator.change.working_review import lost_working

        loosened += tuple(lost_working(change))
        sized += _input_changes(change)
    if any(file.is_saved_text for file in kb.files.values()):
        from validator.change.printed_uses import printed_uses

        found = found._replace(printed=tuple(printed_uses(change)))
    if change.before and any(has_comments(change.before, path) for path in change.files):
        from validator.change.view_review import lost_views

        loosened += tuple(lost_views(change))
    if change.files and _has_views(change):
        from validator.change.view_review import view_changes

        found = found._replace(views=tuple(view_changes(change)))
    return found._replace(
        added=change.added,
        removed=change.removed,
        renamed=dict(change.renamed_records),
        figures=tuple(figure for _, figure in sorted(sized, key=lambda each: -each[0])),
        loosenings=loosened,
        is_adoption=bool(loosened or added_entries) and is_adoption(base),
        old_values=tuple(_old_values(change)) if sized else (),
    )
