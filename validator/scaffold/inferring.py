"""Works out a layout from its files: where the records are, what their ids are, and which fields refer to which."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from validator.config.globs import fixed_folder, is_match
from validator.items import field_values, stem
from validator.kb.ids import id_by_wildcards
from validator.model import KbcheckError, quote
from validator.syntax import document
from validator.syntax.encoding import decode
from validator.syntax.errors import MANY_RECORDS, ReadError
from validator.syntax.formats import DATA_SUFFIXES, refusal
from validator.workspace.tree import Tree

SURE, WORTH_A_LOOK = 0.95, 0.5
_ID_NAMES = ("id", "slug", "key", "uid", "identifier", "name", "code")
_LEAST_DISTINCT = 0.9  # a real base has some duplicates, which is why it needs a gate
_MOST_FIELDS = 60  # a mapping with more keys than this is keyed by data
_LEAST_NUMBERS = 10  # small numbers are among any numeric ids by chance
_OFTEN, _MANY = 0.05, 30
# The values of each field, by type and field.
_Columns = dict[tuple[str, str], list[str]]


class Reference(NamedTuple):
    """A field that seems to refer to records: `found` of its `total` values are ids of the `targets` types."""

    field: str
    targets: list[str]
    found: int
    total: int
    is_sure: bool


@dataclass
class Guess:
    """What was inferred about one type of record.

    `settings` are keys of the configuration, each with its value and the reason for it.
    """

    name: str
    globs: list[str]
    records: list[dict[str, Any]] = field(default_factory=list)
    ids: list[str] = field(default_factory=list)
    id_field: str = ""
    settings: dict[str, tuple[Any, str]] = field(default_factory=dict)
    references: list[Reference] = field(default_factory=list)
    unreadable: int = 0


def _read(tree: Tree, guess: Guess, taken: set[str]) -> dict[str, Any]:
    """Returns the value of each file of a type, by path. It skips the paths in `taken`, and adds those it reads."""
    values = {}
    for glob in guess.globs:
        listed = (entry.path for entry in tree.walk(fixed_folder(glob)) if not entry.is_folder_link)
        paths = sorted(path for path in listed if is_match(glob, path))
        paths = [path for path in paths if glob[-1] != "*" or path.lower().endswith(DATA_SUFFIXES)]
        if not paths:
            raise KbcheckError(
                f"--type {guess.name}: {quote(glob)} matches no file in {tree.root}",
                "quote the glob, and give it from the root",
            )
        if refused := refusal(paths[0]):
            raise KbcheckError(f"{paths[0]}: {refused.message}", refused.help)
        for path in paths:
            if path in taken:
                continue
            guess.unreadable += 1
            with suppress(ReadError):
                values[path] = document.load(path, decode(tree.read(path), MANY_RECORDS), MANY_RECORDS)
                guess.unreadable -= 1
    taken.update(values)
    return values


def _are_records(values: Any) -> bool:
    return bool(values) and sum(isinstance(each, dict) for each in values) >= _LEAST_DISTINCT * len(values)


def _are_alike(records: list[Any]) -> bool:
    """Says whether most of these mappings share a field, as records do and the sections of one record do not."""
    names = Counter(name for record in records if isinstance(record, dict) for name in record)
    return len(records) > 1 and 2 * max(names.values(), default=0) > max(len(records), 2)


def _scalars(records: list[dict[str, Any]], name: str) -> list[str]:
    """Returns a field's one text or whole number in each record, as text, or "" where it has none."""
    found = (field_values(record, name) for record in records)
    return [str(own[0][1]) if len(own) == 1 and type(own[0][1]) in (str, int) else "" for own in found]


def _one_level_flatter(values: list[Any]) -> list[Any]:
    items = []
    for each in values:
        if isinstance(each, list):
            items += each
        else:
            items.append(each)
    return items


def _fields(values: list[Any], prefix: str = "", *, through_lists: bool = True) -> Iterator[str]:
    while through_lists and any(isinstance(each, list) for each in values):
        values = _one_level_flatter(values)
    if prefix and any(type(each) in (str, int) for each in values):
        yield prefix[:-1]
    inner: dict[str, list[Any]] = {}
    for mapping in _mappings(values):
        for name, value in mapping.items():
            inner.setdefault(name, []).append(value)
    if prefix and len(inner) > _MOST_FIELDS:
        inner = {"*": [value for own in inner.values() for value in own]}
    for name, own in inner.items():
        if name == "*" or not set(name) & set(".*"):
            yield from _fields(own, f"{prefix}{name}.", through_lists=through_lists)


def _id_fields(records: list[dict[str, Any]]) -> dict[str, list[str]]:
    """Returns the fields that tell nearly all records apart, the likeliest first, with their values."""

    def rank(name: str) -> tuple[int, int]:
        last = name.rpartition(".")[2].lower()
        if last in _ID_NAMES:
            place = _ID_NAMES.index(last)
        elif last.endswith("id"):
            place = len(_ID_NAMES)
        else:
            place = len(_ID_NAMES) + 1
        return place, name.count(".")

    columns = (
        (name, _scalars(records, name)) for name in sorted(_fields(records, through_lists=False), key=rank)
    )
    return {
        name: values
        for name, values in columns
        if len(set(values) - {""}) >= _LEAST_DISTINCT * len(records) and max(map(len, values)) <= 200
    }


def _are_keyed_by_id(mappings: list[dict[str, Any]]) -> bool:
    inner = [item for each in mappings for item in each.values()]
    names = Counter(name for each in mappings for name in each)
    return _are_records(inner) and _are_alike(inner) and len(names) >= _LEAST_DISTINCT * names.total()


def _is_all_there_is(mappings: list[dict[str, Any]], key: str) -> bool:
    """Says whether no more than a heading stands beside the records under a key. Anything more would go unchecked."""
    rest = [item for each in mappings for name, item in each.items() if name != key]
    return not (any(isinstance(item, list | dict) for item in rest) or (rest and len(mappings) > 1))


def _holder(values: list[Any]) -> tuple[str, list[Any]] | None:
    """Returns the `records` key of files that keep many records, and those records; or else None."""
    if all(isinstance(each, list) for each in values):
        return ".", [item for each in values for item in each]
    if _are_keyed_by_id(mappings := _mappings(values)):
        return "*", [item for each in mappings for item in each.items()]
    for key in dict.fromkeys(key for each in mappings for key in each):
        if "." in key or not _is_all_there_is(mappings, key):
            continue
        found = _holder([each[key] for each in mappings if key in each])
        if not found:
            continue
        where, records = found
        if where.endswith("*") or (_are_records(records) and _id_fields(_mappings(records))):
            return f"{key}.{where}".rstrip("."), records
    return None


def _mappings(values: list[Any]) -> list[dict[str, Any]]:
    return [each for each in values if isinstance(each, dict)]


def _with_many(guess: Guess, where: str, found: list[Any]) -> dict[str, list[str]]:
    if where.endswith("*"):
        guess.settings["records"] = where, "a mapping, whose keys are the ids"
        guess.ids = [key for key, _ in found]
        guess.records = _mappings([value for _, value in found])
        return {}
    guess.settings["records"] = where, "a list at the top" if where == "." else "a list under this key"
    guess.records = _mappings(found)
    return _id_fields(guess.records)


def _with_one_a_file(guess: Guess, values: dict[str, Any]) -> dict[str, list[str]]:
    paths = [path for path, value in values.items() if isinstance(value, dict)]
    guess.records = [values[path] for path in paths]
    guess.ids = [id_by_wildcards(guess.globs, path) for path in paths]
    columns = _id_fields(guess.records) if paths else {}
    stems = list(map(stem, paths))
    candidates = [guess.ids]
    if len(set(stems)) == len(stems):
        candidates.insert(0, stems)
    for ids in candidates:
        for name, column in columns.items():
            if sum(map(str.__eq__, column, ids)) >= SURE * len(ids):
                if ids != stems:
                    guess.settings["id-from"] = "path", "what the wildcards matched"
                guess.settings |= {"id-field": (name, ""), "id-matches-file": (True, "the two must agree")}
                guess.ids, guess.id_field = ids, name
                return {}
    if guess.ids != stems:
        guess.settings["id-from"] = "path", "what the wildcards matched"
    return {"": guess.ids} | columns


def _choose_id(guess: Guess, choices: dict[str, list[str]], columns: _Columns) -> None:
    """Sets the id field to the likeliest by its name, unless other fields name the values of another far more."""

    def uses(name: str) -> int:
        ids = set(choices[name])
        others = (own for (owner, each), own in columns.items() if owner != guess.name or each not in choices)
        found = (
            ids & set(own)
            for own in others
            if sum(value in ids for value in own) >= SURE * len(own) and not _are_small_numbers(own)
        )
        return len(set().union(*found))

    counts = {name: uses(name) for name in choices}
    likeliest = next((name for name in choices if name.rpartition(".")[2] == "id"), next(iter(choices)))
    most_used = max(choices, key=counts.__getitem__)
    is_clear = counts[most_used] > 2 * counts[likeliest] and counts[most_used] >= _OFTEN * len(guess.records)
    guess.id_field = most_used if is_clear else likeliest
    guess.ids = choices[guess.id_field]
    if guess.id_field:
        guess.settings.pop("id-from", None)
        guess.settings["id-field"] = guess.id_field, "it tells the records apart"


def _are_small_numbers(values: list[str]) -> bool:
    return all(map(str.isdigit, values)) and len(set(values)) < _LEAST_NUMBERS


def _may_be_chance(name: str, values: list[str], targets: list[str], records: int) -> bool:
    """Says whether a field's values may be ids by chance.

    So may a few small numbers, a rare setting deep in a record, or one word that many records repeat.
    """
    is_named = any(target.removesuffix("s") in name for target in targets)
    most_common = Counter(values).most_common(1)[0][1]
    if "." in name and len(values) < min(_OFTEN * records, _MANY):
        return True
    return not is_named and (
        _are_small_numbers(values) or most_common >= max(SURE * len(values), _LEAST_NUMBERS)
    )


def _reference(guess: Guess, name: str, values: list[str], ids: dict[str, set[str]]) -> Reference:
    counts = {target: sum(value in known for value in values) for target, known in ids.items()}
    repeats_id = sum(map(str.__eq__, _scalars(guess.records, name), guess.ids))
    if repeats_id >= WORTH_A_LOOK * len(values):
        counts[guess.name] = 0
    # Where two types have the same ids, the field's name says which it means.
    order = sorted(counts, key=lambda target: (-counts[target], target.removesuffix("s") not in name))
    targets, found = order[:1], counts[order[0]]
    if found < SURE * len(values):
        together = [target for target in order if counts[target]]
        in_any = sum(any(value in ids[target] for target in together) for value in values)
        if in_any >= SURE * len(values):
            targets, found = together, in_any
    is_sure = found >= SURE * len(values) and not _may_be_chance(name, values, targets, len(guess.records))
    return Reference(name, targets, found, len(values), is_sure)


def infer(tree: Tree, globs: dict[str, list[str]]) -> list[Guess]:
    """Returns a guess for each type, given the types' globs.

    Raises `KbcheckError` for a glob that matches nothing.
    """
    guesses = [Guess(name, own) for name, own in globs.items()]
    choices = {}
    taken: set[str] = set()
    for guess in guesses:
        values = _read(tree, guess, taken)
        many = (
            _holder(list(values.values()))
            if values and all(p.lower().endswith(DATA_SUFFIXES) for p in values)
            else None
        )
        choices[guess.name] = _with_many(guess, *many) if many else _with_one_a_file(guess, values)
    columns = {
        (guess.name, name): [
            str(value)
            for record in guess.records
            for _, value in field_values(record, name)
            if value is not None
        ]
        for guess in guesses
        for name in _fields(guess.records)
    }
    for guess in guesses:
        if choices[guess.name]:
            _choose_id(guess, choices[guess.name], columns)
    ids = {guess.name: set(guess.ids) for guess in guesses}
    for guess in guesses:
        own = ((name, values) for (owner, name), values in columns.items() if owner == guess.name)
        found = (
            _reference(guess, name, values, ids) for name, values in own if values and name != guess.id_field
        )
        guess.references = [each for each in found if each.found >= WORTH_A_LOOK * each.total]
    return guesses
