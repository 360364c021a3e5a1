"""Tells which figures a change brings or changes, and where each of the others stood at the base."""

from typing import Any, NamedTuple

from validator.claims.counterparts import Counterparts
from validator.claims.figures import Account
from validator.claims.working.fields import is_number
from validator.items import Item, field_values
from validator.kb.change import Change
from validator.kb.source import Source
from validator.model import FieldPath, Place, Span, format_field
from validator.syntax.document import value_at


class Origin(NamedTuple):
    """Where a figure stood at the base, and whether it was written otherwise there."""

    place: Place
    is_changed: bool


def _numbers_by_row(source: Source) -> dict[object, list[tuple[FieldPath, Any]]]:
    """Groups a record's numbers by their field, and by the texts of their row, since rows may move."""
    found: dict[object, list[tuple[FieldPath, Any]]] = {}
    for at, value in field_values(source.own, "**"):
        if is_number(value):
            rows = (
                value_at(source.own, at[: depth + 1])
                for depth, step in enumerate(at)
                if isinstance(step, int)
            )
            words = [
                item
                for row in rows
                if isinstance(row, dict)
                for item in row.items()
                if isinstance(item[1], str | bool)
            ]
            found.setdefault((format_field(at, indices=False), *sorted(words, key=str)), []).append(
                (at, value)
            )
    return found


def _field_origins(new: Source, old: Source) -> dict[FieldPath, Origin]:
    found: dict[FieldPath, Origin] = {}
    before, after = _numbers_by_row(old), _numbers_by_row(new)
    unmatched: dict[object, list[FieldPath]] = {}
    for key in before.keys() - after.keys():
        for at, value in before[key]:
            unmatched.setdefault((format_field(at, indices=False), value), []).append(at)
    for key, numbers in after.items():
        by_value: dict[object, list[FieldPath]] = {}
        for at, value in before.get(key, ()):
            by_value.setdefault(value, []).append(at)
        changed = []
        for at, value in numbers:
            # A row whose words are edited still has its number.
            same = (
                by_value.get(value)
                if key in before
                else unmatched.get((format_field(at, indices=False), value))
            )
            if same:
                found[at] = Origin(Place(old.address, same.pop(0)), False)
            else:
                changed.append(at)
        replaced = [at for each in by_value.values() for at in each]
        if len(replaced) == len(changed):
            found |= {
                at: Origin(Place(old.address, was), True) for at, was in zip(changed, replaced, strict=True)
            }
    return found


class _Versions:
    """One item, as it is and as it was."""

    def __init__(self, new: Source, old: Source) -> None:
        self._address = old.address
        self._texts = Counterparts(new.texts, old.texts)
        self._fields = _field_origins(new, old) if new.record else {}

    def origin(self, at: FieldPath | None, digits: Span | None) -> Origin | None:
        if digits is None:
            return self._fields.get(at or ())
        found = self._texts.of(at, digits)
        return (
            Origin(Place(self._address, found.mark.at, found.mark.digits), found.is_changed)
            if found
            else None
        )


class Origins:
    """Follows the figures of a change back to its base."""

    def __init__(self, change: Change) -> None:
        self._change = change
        self._versions: dict[str, _Versions | None] = {}

    def _versions_of(self, item: Item) -> _Versions | None:
        change = self._change
        if item.address not in self._versions:
            old = change.item_before(item)
            self._versions[item.address] = None
            if change.before and old and old.readable:
                self._versions[item.address] = _Versions(change.after.source(item), change.before.source(old))
        return self._versions[item.address]

    def of(self, place: Place) -> Origin | None:
        """Returns the origin of a field's number, or of the digits at a place. A new figure has none."""
        if not self._change.before:
            return None
        if place.path not in self._change.reached:
            return Origin(place, False)
        versions = self._versions_of(self._change.after.by_address[place.address])
        return versions.origin(place.at, place.span) if versions else None

    def is_new(self, place: Place) -> bool:
        """Says whether a field's number, or the figure with its digits at a place, is new or changed."""
        origin = self.of(place)
        return origin is None or origin.is_changed


def new_figures(change: Change, found: list[Account]) -> list[Account]:
    """Returns those of some figures that are new or changed."""
    return [each for each in found if change.shared(Origins).is_new(each.digits)]
