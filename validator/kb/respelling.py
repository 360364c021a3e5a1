"""What the references of the base are called now, so that a rename, a merge or a repair is no change of meaning."""

import copy
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from validator.config.definitions import RefField
from validator.items import Item, Record
from validator.kb import usage
from validator.kb.change import Change
from validator.kb.ids import as_written
from validator.kb.meaning import LINK, by_name, linked_item, meant_by
from validator.kb.merges import merged_records
from validator.kb.reference_values import reference_values
from validator.kb.snapshot import Snapshot
from validator.model import FieldPath, Span, format_field
from validator.refs.names import FORCED, Resolution
from validator.refs.uses import FILE_LINK, OTHER_FILE, SOUND, Use, named_file
from validator.refs.values import references_in
from validator.syntax.document import value_at
from validator.syntax.edits import same_value, spliced


class _Reference(NamedTuple):
    """A reference in a record's fields. Its `meaning` is the same for all its spellings, and "" if it has none."""

    at: FieldPath
    span: Span | None
    value: str
    meaning: str
    is_sound: bool
    is_key: bool = False

    @property
    def field(self) -> str:
        return format_field(self.at[:-1] if self.is_key else self.at, indices=False)


def _is_sound(resolution: Resolution) -> bool:
    """Says whether a reference leads somewhere. A loose name does, so to drop one is no repair."""
    return resolution.kind in (*SOUND, FORCED)


def _held(value: dict[str, Any], at: FieldPath) -> Any:
    try:
        return value_at(value, at)
    except (LookupError, TypeError):
        return None


class Respelling:
    """Sets the references of a change's two snapshots against each other by what they lead to."""

    def __init__(self, change: Change) -> None:
        assert change.before
        self._change, self._before, self._after = change, change.before, change.after
        self._records: dict[str, Record] = {}
        self._spellings: dict[str, dict[str, str]] = {}

    def new_name(self, name: str) -> str:
        """Returns the key or the path that a record or a file of the base has now, after a rename or a merge."""
        if name in self._change.renamed:
            return self._change.renamed[name]
        return self._change.shared(merged_records).get(name, name)

    def _naming(self, kb: Snapshot) -> Callable[[str], str]:
        return self.new_name if kb is self._before else str

    def with_full_links(self, kb: Snapshot, text: str, path: str = "") -> str:
        """Returns a text of either snapshot with the present key or path of its target in each `[[link]]`."""

        def full(link: re.Match[str]) -> str:
            item = linked_item(kb, link[0], path)
            return self._naming(kb)(item.key or item.path) if item else link[0]

        return LINK.sub(full, text)

    def comparable(self, kb: Snapshot, text: str, path: str = "") -> str:
        """Returns an expression of either snapshot in a form that a rename, a repair and new spacing leave the same."""
        if "[[" in text:
            text = self.with_full_links(kb, text, path)
        return "".join(text.split())

    def _meaning(self, kb: Snapshot, value: str, resolution: Resolution, field: RefField | None) -> str:
        if item := meant_by(resolution):
            return self._naming(kb)(item.key or item.path)
        if field and field.file and resolution.kind == OTHER_FILE:
            return self._naming(kb)(named_file(value, field))
        return ""

    def _meaning_of_use(self, kb: Snapshot, use: Use) -> str:
        meaning = self._meaning(kb, use.value, use.resolution, use.field)
        if use.via != FILE_LINK:
            return meaning
        return f"{meaning or kb.links.linked_path(use.value, use.source)}#{use.value.partition('#')[2]}"

    def spellings(self, name: str) -> dict[str, str]:
        """Returns the new spelling of each reference that an item of the base, given by key or path, has respelled."""
        if name not in self._spellings:
            old = self._before.shared(by_name).get(name)
            new = self._after.shared(by_name).get(self.new_name(name))
            self._spellings[name] = self._respelled_uses(old, new) if old and new else {}
        return self._spellings[name]

    def _respelled_uses(self, old: Item, new: Item) -> dict[str, str]:
        now = defaultdict(list)
        for use in usage.uses(self._after, [new]):
            now[use.via, self._meaning_of_use(self._after, use)].append(use.value)
        found = {}
        for use in usage.uses(self._before, [old]):
            meaning = self._meaning_of_use(self._before, use)
            if meaning and (values := now[use.via, meaning]) and use.value not in values:
                found[use.value] = values[0]
        return found

    def _references(self, kb: Snapshot, item: Item, value: dict[str, Any]) -> Iterator[_Reference]:
        """Yields the references in a record's fields, with those that it inherits."""
        record = Record(item.address, kb.config.types[item.type], item.key or "", value)
        for field in record.type.refs.values():
            for text, at, span in references_in(field, reference_values(record, field), item.path):
                found = usage.resolve_field(kb, text, field)
                yield _Reference(
                    at, span, text, self._meaning(kb, text, found, field), _is_sound(found), field.keys
                )
        for address in (item.address, *(item.ancestors or ())):
            for use in usage.text_uses(kb, kb.by_address[address]):
                place = use.place
                if place.at and place.span and _held(value, place.at) == _held(kb.load(address), place.at):
                    meaning = self._meaning_of_use(kb, use)
                    yield _Reference(place.at, place.span, use.value, meaning, _is_sound(use.resolution))

    def record(self, address: str) -> Record:
        """Returns a changed record as it was, with its references spelled as they are now."""
        if address not in self._records:
            record, item = self._change.earlier[address], self._after.by_address[address]
            old_item = self._change.item_before(item)
            assert old_item
            present = self._after.record(item).value
            value = copy.deepcopy(record.value)
            old = list(dict.fromkeys(self._references(self._before, old_item, value)))
            new = list(self._references(self._after, item, present))
            new_values = _new_values(old, new, item.key or "")
            _respell(value, new_values, present)
            _respell_keys(value, new_values)
            _follow_moves(value, present, self._after.config.types[item.type].refs, old)
            self._records[address] = record._replace(value=value)
        return self._records[address]

    def is_only_respelled(self, address: str) -> bool:
        """Says whether a changed record says what it did, apart from its id and the spelling of its references."""
        old, new = self.record(address), self._after.record(self._after.by_address[address])
        fields = (old.value.keys() | new.value.keys()) - {new.type.id_field}
        return all(same_value(old.value.get(field), new.value.get(field)) for field in fields)


def _new_values(old: list[_Reference], new: list[_Reference], key: str) -> dict[_Reference, list[str]]:
    """Returns what stands in for each old reference that is respelled or repaired, which may be nothing or several.

    A sound reference that is dropped stays as it was. A broken one gives way to what its field has gained.
    """
    by_field = defaultdict(list)
    for each in new:
        by_field[each.field].append(each)
    known = {(each.field, name) for each in old for name in (each.value, each.meaning) if name}
    gained = {
        field: [each.value for each in now if known.isdisjoint([(field, each.value), (field, each.meaning)])]
        for field, now in by_field.items()
    }
    found = {}
    broken = defaultdict(list)
    for each in old:
        same = [
            other.value for other in by_field[each.field] if each.meaning and other.meaning == each.meaning
        ]
        if same and each.value not in same:
            found[each] = same[:1]
        elif not same and each.meaning == key:
            found[each] = []  # a merge drops a record's reference to its own duplicate
        elif not (same or each.is_sound or any(other.value == each.value for other in by_field[each.field])):
            broken[each.field].append(each)
    for field, (*others, last) in broken.items():
        spare = gained.get(field, [])
        found |= {each: spare[index : index + 1] for index, each in enumerate(others)}
        found[last] = spare[len(others) :]
    return found


def _respell(value: dict[str, Any], new_values: dict[_Reference, list[str]], present: dict[str, Any]) -> None:
    """Writes new values for references into a record's old fields. The last goes first, so that places stay true."""
    lists: dict[int, tuple[list[Any], FieldPath]] = {}
    in_values = (each for each in new_values if not each.is_key)
    for reference in sorted(
        in_values, key=lambda each: (each.span or (0, 0), _indices(each.at)), reverse=True
    ):
        holder, step = value_at(value, reference.at[:-1]), reference.at[-1]
        values: list[Any] = new_values[reference]
        if reference.span:
            if values:
                holder[step] = spliced(str(holder[step]), [(reference.span, values[0])])
            continue
        values = [as_written(holder[step], each) for each in values]
        if isinstance(step, int):
            holder[step : step + 1] = values
            lists[id(holder)] = holder, reference.at[:-1]
        else:
            holder[step] = values[0] if values else None
    # A merge or a repair leaves no reference twice in a list.
    for items, at in lists.values():
        now = _held(present, at)
        if isinstance(now, list) and len(now) < len(items) and set(map(repr, now)) == set(map(repr, items)):
            items[:] = now


def _respell_keys(value: dict[str, Any], new_values: dict[_Reference, list[str]]) -> None:
    """Gives entries their new keys. The deepest goes first, so that places stay true."""
    for reference in sorted((each for each in new_values if each.is_key), key=lambda each: -len(each.at)):
        holder, key = _held(value, reference.at[:-1]), str(reference.at[-1])
        if isinstance(holder, dict) and key in holder and new_values[reference]:
            new_key = spliced(key, [(reference.span or (0, len(key)), new_values[reference][0])])
            holder.setdefault(new_key, holder.pop(key))


def _indices(at: FieldPath) -> list[int]:
    return [step for step in at if isinstance(step, int)]


def _follow_moves(
    value: dict[str, Any], present: dict[str, Any], fields: dict[str, RefField], old: list[_Reference]
) -> None:
    """Adds to a record's old fields the codenames that a repair has moved from a field of ids to its sibling."""
    for reference in old:
        field = fields.get(reference.field)
        if reference.is_sound or not (field and field.codenames_in) or not isinstance(reference.at[-1], int):
            continue
        sibling = field.codenames_in.rpartition(".")[2]
        holder, name = _held(value, reference.at[:-2]), reference.value.strip()
        now = _held(present, (*reference.at[:-2], sibling))
        if isinstance(holder, dict) and isinstance(now, list) and name in now:
            known = holder.get(sibling) or []
            if isinstance(known, list) and name not in known:
                holder[sibling] = [*known, name]
