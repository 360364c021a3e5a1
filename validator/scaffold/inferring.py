"""Works out a layout from its files: where the records are, what their ids are, and which fields refer to which."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from validator.config.globs import fixed_folder, is_match
from validator.items import stem
from validator.kb.ids import id_by_wildcards
from validator.model import KbcheckError, quote
from validator.refs.values import without_brackets
from validator.scaffold import shapes
from validator.scaffold.shapes import Holder, id_fields, scalars
from validator.syntax import document
from validator.syntax.encoding import decode
from validator.syntax.errors import MANY_RECORDS, ReadError
from validator.syntax.formats import DATA_SUFFIXES, YAML_SUFFIXES, refusal
from validator.workspace.discovery import hidden_file_named
from validator.workspace.tree import Tree

SURE, WORTH_A_LOOK = 0.95, 0.5
_LEAST_NUMBERS = 10  # small numbers are among any numeric ids by chance
_LEAST_KEYS = 3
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
    keys: bool = False


@dataclass
class Guess:
    """What was inferred about one type of record.

    `settings` are keys of the configuration, each with its value and the reason for it.
    """

    name: str
    globs: list[str]
    records: list[Any] = field(default_factory=list)  # mappings, or the texts of a vocabulary
    paths: list[str] = field(default_factory=list)
    where: str = ""
    ids: list[str] = field(default_factory=list)
    id_field: str = ""
    settings: dict[str, tuple[Any, str]] = field(default_factory=dict)
    references: list[Reference] = field(default_factory=list)
    unreadable: int = 0


def _read(tree: Tree, guess: Guess, taken: set[str]) -> dict[str, Any]:
    """Returns the value of each file of a type, by path. It skips the paths in `taken`, and schemas."""
    values = {}
    for glob in guess.globs:
        entries = (*tree.walk(fixed_folder(glob)), *hidden_file_named(tree, glob))
        listed = (entry.path for entry in entries if not entry.is_folder_link)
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
    guess.paths = [path for path, value in values.items() if not is_a_schema(path, value)]
    return {path: values[path] for path in guess.paths}


def is_a_schema(path: str, value: Any) -> bool:
    """Says whether a file is a JSON Schema, by its name and its content."""
    keywords = {"properties", "items", "additionalProperties", "patternProperties", "$ref", "allOf", "$defs"}
    return "schema" in path.lower() and isinstance(value, dict) and not keywords.isdisjoint(value)


def _as_lists(values: dict[str, Any]) -> list[Any]:
    """Where some YAML files have several documents, one that has a single document is a list of one."""
    has_lists = any(isinstance(value, list) for value in values.values())
    is_yaml = all(path.lower().endswith(YAML_SUFFIXES) for path in values)
    return [[each] if has_lists and is_yaml and isinstance(each, dict) else each for each in values.values()]


def _with_many(guess: Guess, holder: Holder, *, is_whole: bool) -> dict[str, list[str]]:
    if holder.where.endswith("*"):
        reason = "a mapping, whose keys are the ids"
    elif holder.ids:
        reason = "a list of texts, each of which is an id"
    else:
        reason = "a list under this key" if holder.key else "the whole file is a list of them"
    guess.settings["records"] = (
        holder.where,
        reason if is_whole else f"{reason}; other keys need types of their own",
    )
    guess.records, guess.ids, guess.where = holder.records, holder.ids, holder.where
    return {} if holder.ids else id_fields(guess.records)


def _with_one_a_file(guess: Guess, values: dict[str, Any]) -> dict[str, list[str]]:
    paths = [path for path, value in values.items() if isinstance(value, dict)]
    guess.records = [values[path] for path in paths]
    guess.ids = [id_by_wildcards(guess.globs, path) for path in paths]
    columns = id_fields(guess.records) if paths else {}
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
    repeats_id = sum(map(str.__eq__, scalars(shapes.mappings(guess.records), name), guess.ids))
    if repeats_id >= WORTH_A_LOOK * len(values):
        counts[guess.name] = 0
    # Where two types have the same ids, the field's name says which it means.
    order = sorted(counts, key=lambda target: (-counts[target], target.removesuffix("s") not in name))
    targets, found = order[:1], counts[order[0]]
    if found < SURE * len(values):
        together, rest = [], values
        for target in order:
            if counts[target] and not ids[target].isdisjoint(rest):
                together.append(target)
                rest = [value for value in rest if value not in ids[target]]
        if len(values) - len(rest) >= SURE * len(values):
            targets, found = together, len(values) - len(rest)
    is_sure = found >= SURE * len(values) and not _may_be_chance(name, values, targets, len(guess.records))
    return Reference(name, targets, found, len(values), is_sure)


def _references(guess: Guess, columns: _Columns, ids: dict[str, set[str]]) -> list[Reference]:
    own = ((name, values) for (owner, name), values in columns.items() if owner == guess.name)
    found = (
        _reference(guess, name, values, ids) for name, values in own if values and name != guess.id_field
    )
    return [each for each in found if each.found >= WORTH_A_LOOK * each.total]


def _as_keys(reference: Reference, values: list[Any]) -> Reference:
    """A few keys may be ids by chance. A field that is not always a mapping would get findings that are not true."""
    is_mapping = all(isinstance(each, dict | None) for each in values)
    return reference._replace(
        keys=True, is_sure=reference.is_sure and is_mapping and reference.total >= _LEAST_KEYS
    )


def _lay_out(tree: Tree, guess: Guess, earlier: list[Guess]) -> dict[str, list[str]]:
    """Finds a type's records, and returns the fields that could be their ids. Only files of many records are shared."""
    sharing = [each for each in earlier if each.where and each.globs == guess.globs]
    values = _read(tree, guess, {path for each in earlier if each not in sharing for path in each.paths})
    if values and all(path.lower().endswith(DATA_SUFFIXES) for path in values):
        contents = _as_lists(values)
        if holder := shapes.holder_for(guess.name, contents, [each.where for each in sharing]):
            return _with_many(guess, holder, is_whole=shapes.is_all_there_is(contents, holder))
    if sharing:
        raise KbcheckError(
            f"--type {guess.name}: {quote(sharing[0].name)} takes all the records that those files have"
        )
    return _with_one_a_file(guess, values)


def infer(tree: Tree, globs: dict[str, list[str]]) -> list[Guess]:
    """Returns a guess for each type, given the types' globs.

    Raises `KbcheckError` for a glob that matches nothing.
    """
    guesses = [Guess(name, own) for name, own in globs.items()]
    choices = {guess.name: _lay_out(tree, guess, guesses[:index]) for index, guess in enumerate(guesses)}
    fields = {(guess.name, name): own for guess in guesses for name, own in shapes.columns(guess.records)}
    columns = {
        place: [without_brackets(str(value)) for value in own if value is not None]
        for place, own in fields.items()
        if any(type(value) in (str, int) for value in own)
    }
    keys = {place: [key for each in shapes.mappings(own) for key in each] for place, own in fields.items()}
    for guess in guesses:
        if choices[guess.name]:
            _choose_id(guess, choices[guess.name], columns)
    ids = {guess.name: set(guess.ids) for guess in guesses}
    for guess in guesses:
        among_keys = [
            _as_keys(each, fields[guess.name, each.field]) for each in _references(guess, keys, ids)
        ]
        keyed = {each.field for each in among_keys}
        guess.references = [
            *(each for each in _references(guess, columns, ids) if each.field not in keyed),
            *among_keys,
        ]
    return guesses
