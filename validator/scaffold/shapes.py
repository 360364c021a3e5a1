"""What the values of some files look like: where they keep many records, and which fields the records have."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from validator.items import field_values
from validator.kb.source_file import is_vocabulary

_ID_NAMES = ("id", "slug", "key", "uid", "identifier", "name", "code")
_LEAST_DISTINCT = 0.9  # a real base has some duplicates, which is why it needs a gate
_MOST_FIELDS = 60  # a mapping with more keys than this is keyed by data
_LEAST_KEYS = 5
LEAST_IN_A_FILE = 5
_TERM = re.compile(r"\w[\w +#./:@&()-]{0,60}")


class Holder(NamedTuple):
    """A place that keeps many records. `where` is the value of `records`, and `ids` are given unless a field holds them."""

    where: str
    records: list[Any]
    ids: list[str]

    @property
    def key(self) -> str:
        """The last key on the way to it, or "" if it is the whole file."""
        return self.where.removesuffix("*").strip(".").rpartition(".")[2]


def singular(word: str) -> str:
    """Returns the name of the type whose records a folder, a file or a key of this name would hold."""
    word = re.sub("(?<=ias)es$|(?<=ss)es$|(?<=x)es$|(?<!s)(?<!ia)s$", "", re.sub("ies$", "y", word.lower()))
    return re.sub(r"[^\w-]", "-", word)


def mappings(values: list[Any]) -> list[dict[str, Any]]:
    """Returns those of some values that are mappings."""
    return [each for each in values if isinstance(each, dict)]


def _are_records(values: list[Any]) -> bool:
    return bool(values) and len(mappings(values)) >= _LEAST_DISTINCT * len(values)


def _are_alike(records: list[Any]) -> bool:
    """Says whether most of these mappings share a field, as records do and the sections of one record do not."""
    names = Counter(name for record in mappings(records) for name in record)
    return len(records) > 1 and 2 * max(names.values(), default=0) > max(len(records), 2)


def scalars(records: list[dict[str, Any]], name: str) -> list[str]:
    """Returns a field's one text or whole number in each record, as text, or "" where it has none."""
    found = (field_values(record, name) for record in records)
    return [str(own[0][1]) if len(own) == 1 and type(own[0][1]) in (str, int) else "" for own in found]


def without_lists(values: list[Any]) -> list[Any]:
    """Returns the values, with the items of each list in its place, at any depth."""
    return [item for each in values for item in (without_lists(each) if isinstance(each, list) else [each])]


def by_key(values: list[Any]) -> dict[str, list[Any]]:
    """Returns what the mappings among some values hold under each key."""
    inner: dict[str, list[Any]] = {}
    for mapping in mappings(values):
        for name, value in mapping.items():
            inner.setdefault(name, []).append(value)
    return inner


def is_keyed_by_data(values: list[Any]) -> bool:
    """Says whether the keys of some mappings are names that a writer chooses, and not a fixed set of fields."""
    inner = by_key(values)
    if len(inner) > _MOST_FIELDS:
        return True
    rare = sum(2 * len(own) <= len(mappings(values)) for own in inner.values())
    held = [value for own in inner.values() for value in without_lists(own) if value not in (None, {})]
    return len(inner) >= _LEAST_KEYS and 2 * rare > len(inner) and _are_records(held) and _are_alike(held)


def columns(
    values: list[Any], prefix: str = "", *, through_lists: bool = True
) -> Iterator[tuple[str, list[Any]]]:
    """Yields the dotted path of each field, at any depth, with its values. `*` stands for the keys that are data."""
    values = without_lists(values) if through_lists else values
    if prefix:
        yield prefix[:-1], values
    inner = by_key(values)
    if prefix and is_keyed_by_data(values):
        inner = {"*": [value for own in inner.values() for value in own]}
    for name, own in inner.items():
        if name == "*" or not set(name) & set(".*"):
            yield from columns(own, f"{prefix}{name}.", through_lists=through_lists)


def _likelihood(name: str) -> tuple[int, int]:
    """Ranks a field by how much its name sounds like that of an id. The lowest is the likeliest."""
    last = name.rpartition(".")[2].lower()
    if last in _ID_NAMES:
        return _ID_NAMES.index(last), name.count(".")
    return len(_ID_NAMES) + (not last.endswith("id")), name.count(".")


def id_fields(records: list[dict[str, Any]]) -> dict[str, list[str]]:
    """Returns the fields that tell nearly all records apart, the likeliest first, with their values."""
    plain = columns(records, through_lists=False)
    names = sorted(
        (name for name, own in plain if any(type(each) in (str, int) for each in own)), key=_likelihood
    )
    found = ((name, scalars(records, name)) for name in names)
    return {
        name: values
        for name, values in found
        if len(set(values) - {""}) >= _LEAST_DISTINCT * len(records) and max(map(len, values)) <= 200
    }


def are_terms(items: list[Any]) -> bool:
    """Says whether the items of a list look like ids, and not like sentences or patterns."""
    if not (items and all(isinstance(each, str) for each in items)):
        return False
    return len(set(filter(_TERM.fullmatch, items))) >= _LEAST_DISTINCT * len(items)


def _holder_of(values: list[Any], path: str) -> Holder | None:
    """Returns the records that these lists or mappings hold themselves, if they do."""
    if all(isinstance(each, list) for each in values):
        items = [item for each in values for item in each]
        if are_terms(items) or (not path and is_vocabulary(items)):
            return Holder(path or ".", items, list(map(str, items)))
        if _are_records(items) or (not path and mappings(items)):
            return Holder(path or ".", mappings(items), [])
        return None
    inner = by_key(values)
    items = [item for own in inner.values() for item in own]
    if _are_records(items) and _are_alike(items) and len(inner) >= _LEAST_DISTINCT * len(items):
        return Holder(f"{path}.*".lstrip("."), mappings(items), list(inner))
    return None


def holders(values: list[Any], path: str = "") -> list[Holder]:
    """Returns each place at which these files keep many records. What is inside such a record is no place."""
    if found := _holder_of(values, path):
        return [found]
    inner = by_key(values) if path.count(".") < 2 else {}
    return [
        each
        for key, own in inner.items()
        if not set(key) & set(".*")
        for each in holders(own, f"{path}.{key}".lstrip("."))
    ]


def is_all_there_is(values: list[Any], holder: Holder) -> bool:
    """Says whether no more than a heading stands beside some records. Anything more would go unchecked."""
    for key in filter(None, holder.where.removesuffix("*").split(".")):
        inner = by_key(values)
        rest = [item for name, own in inner.items() if name != key for item in own]
        if any(isinstance(item, list | dict) for item in rest) or (rest and len(values) > 1):
            return False
        values = inner[key]
    return True


def holder_for(type_name: str, values: list[Any], taken: list[str]) -> Holder | None:
    """Returns the place of a type's records in its files, or None if each file is one record.

    In a single file, the type's name may choose the key. Or else the largest place that is not `taken` is meant.
    """
    found = sorted(
        (each for each in holders(values) if each.where not in taken), key=lambda each: -len(each.records)
    )
    if len(values) == 1:
        name = singular(type_name.rstrip("0123456789"))
        named = [each for each in found if singular(each.key) == name]
        named += (each for each in found if name in re.split("[_-]", singular(each.key)))
        if large := named or [each for each in found if len(each.records) >= LEAST_IN_A_FILE]:
            return large[0]
    # A list under a key may as well be a part of one record, unless its rows have ids.
    whole = (
        each
        for each in found
        if not each.key or (mappings(each.records) and (each.ids or id_fields(each.records)))
    )
    return next((each for each in whole if is_all_there_is(values, each)), None)
