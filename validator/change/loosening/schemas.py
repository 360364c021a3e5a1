"""Where a schema may ask less than it did. A change is a loosening unless it is known to be harmless or stricter."""

import copy
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from validator.model import FieldPath, format_field, join_words, quote
from validator.schema.schema_set import SchemaSet, keyword_values
from validator.syntax.document import value_at
from validator.syntax.edits import same_value

_ANNOTATIONS = frozenset("title description $comment examples default deprecated readOnly writeOnly".split())
_DEFINITIONS = ("$defs", "definitions")
_REFERENCES = ("$ref", "$dynamicRef", "$schema")
_MAPS = ("properties", "patternProperties", "dependentSchemas", *_DEFINITIONS)
# What these hold decides which way a value goes, so that asking more of it may let more through.
_CHOOSERS = ("not", "if", "oneOf", "contains")
_SUBSCHEMAS = frozenset(
    "items additionalProperties additionalItems unevaluatedProperties unevaluatedItems propertyNames then else".split()
)
_LISTS = ("allOf", "anyOf", "prefixItems", "items")
_LOWER_BOUNDS = frozenset("minimum exclusiveMinimum minLength minItems minProperties".split())
_UPPER_BOUNDS = frozenset("maximum exclusiveMaximum maxLength maxItems maxProperties maxContains".split())
# To add one of these is to ask more, and so is to add an applicator while no `unevaluated` keyword counts on it.
_DEMANDS = (
    _LOWER_BOUNDS
    | _UPPER_BOUNDS
    | frozenset(
        """required type enum const pattern format uniqueItems multipleOf dependentRequired propertyNames not
        unevaluatedProperties unevaluatedItems""".split()
    )
)
_APPLICATORS = frozenset(
    "allOf anyOf oneOf if then else items contains additionalProperties dependentSchemas dependencies".split()
)


def _demands(schema: Any, is_map: bool = False) -> Any:
    """Returns a schema without its annotations, and with `{}` for `true`, which asks as little."""
    if not isinstance(schema, dict):
        if isinstance(schema, list):
            return list(map(_demands, schema))
        return {} if schema is True else schema
    if is_map:
        return {name: _demands(item) for name, item in schema.items()}
    kept = (
        (key, item)
        for key, item in schema.items()
        if key not in _ANNOTATIONS and not (key.startswith("x-") and not isinstance(item, dict | list))
    )
    nested = _SUBSCHEMAS.union(_MAPS, _LISTS, _CHOOSERS)
    return {key: _demands(item, key in _MAPS) if key in nested else item for key, item in kept}


def _has(schema: Any, keywords: tuple[str, ...], under: tuple[str, ...] = ()) -> bool:
    """Says whether a schema has one of the keywords anywhere or, with `under`, anywhere under one of those."""
    if not isinstance(schema, dict):
        return isinstance(schema, list) and any(_has(item, keywords, under) for item in schema)
    return any(
        (not under and key in keywords) or _has(item, keywords, () if key in under else under)
        for key, item in schema.items()
    )


def _is_stricter_value(keyword: str, old: Any, new: Any) -> bool:
    if keyword in ("required", "enum", "type"):
        before, after = (set(map(repr, each if isinstance(each, list) else [each])) for each in (old, new))
        if keyword == "type" and repr("number") in before:
            before.add(repr("integer"))
        return before <= after if keyword == "required" else after <= before
    if type(old) in (int, Decimal) and type(new) in (int, Decimal):
        return bool(new > old if keyword in _LOWER_BOUNDS else keyword in _UPPER_BOUNDS and new < old)
    return keyword == "uniqueItems" and new is True


class _Comparison:
    """Compares old schemas with new ones. Each method yields the paths at which the new one may ask less."""

    def __init__(self, schemas: list[Any]) -> None:
        self._counts_evaluated = _has(schemas, ("unevaluatedProperties", "unevaluatedItems"))
        self.chooses_by_reference = _has(schemas, ("$ref", "$dynamicRef"), _CHOOSERS)

    def _of_map(
        self, keyword: str, old: dict[str, Any], new: dict[str, Any], at: FieldPath
    ) -> Iterator[FieldPath]:
        """Compares a keyword that maps names to schemas. A closed schema may gain a property that it describes."""
        before, after = old.get(keyword, {}), new.get(keyword, {})
        rest = old.get("additionalProperties", {})
        for name in dict.fromkeys((*before, *after)):
            if name in before and name in after:
                if keyword in _DEFINITIONS and self.chooses_by_reference and before[name] != after[name]:
                    yield (*at, name)
                else:
                    yield from self.relaxed(before[name], after[name], (*at, name))
            elif name in before:
                is_closed = keyword in _DEFINITIONS or (
                    keyword == "properties" and new.get("additionalProperties") is False
                )
                if before[name] != {} and not is_closed:
                    yield (*at, name)
            elif keyword in ("properties", "patternProperties") and (rest != {} or self._counts_evaluated):
                is_declared = keyword == "properties" and rest in (False, {}) and after[name] != {}
                if not is_declared:
                    yield (*at, name)

    def _of_keyword(
        self, keyword: str, old: dict[str, Any], new: dict[str, Any], at: FieldPath
    ) -> Iterator[FieldPath]:
        before, after = old.get(keyword), new.get(keyword)
        if keyword in _MAPS and all(isinstance(each.get(keyword, {}), dict) for each in (old, new)):
            yield from self._of_map(keyword, old, new, at)
        elif keyword not in old:
            if keyword not in _DEMANDS and (keyword not in _APPLICATORS or self._counts_evaluated):
                yield at
        elif keyword in _LISTS and isinstance(before, list) and isinstance(after, list):
            if keyword == "allOf" and all(item in after for item in before) and not self._counts_evaluated:
                return
            if len(before) != len(after):
                yield at
                return
            for index, (old_item, new_item) in enumerate(zip(before, after, strict=True)):
                yield from self.relaxed(old_item, new_item, (*at, index))
        elif keyword in _SUBSCHEMAS:
            yield from self.relaxed(before, new.get(keyword, {}), at)
        elif (keyword, before) == ("uniqueItems", False):
            return  # it asked nothing
        elif keyword not in new or not _is_stricter_value(keyword, before, after):
            yield at

    def relaxed(self, old: Any, new: Any, at: FieldPath = ()) -> Iterator[FieldPath]:
        if same_value(old, new) or new is False or (old == {} and not self._counts_evaluated):
            return
        if not (isinstance(old, dict) and isinstance(new, dict)):
            yield at
            return
        for keyword in dict.fromkeys((*old, *new)):
            if keyword not in old or keyword not in new or not same_value(old[keyword], new[keyword]):
                yield from self._of_keyword(keyword, old, new, (*at, keyword))


class _Pair(NamedTuple):
    """The path of an old schema file, and that of the file which is read in its place now."""

    old: str
    new: str


def _file_references(schema: Any) -> dict[FieldPath, str]:
    """Returns each reference of a schema that names a file, by its place."""
    if not isinstance(schema, dict):
        return {}
    found = (each for keyword in _REFERENCES for each in keyword_values(schema, keyword))
    return {at: text for at, text in found if text.partition("#")[0]}


def _followed(old: SchemaSet, new: SchemaSet, pair: _Pair) -> tuple[Any, list[_Pair]]:
    """Returns an old schema with its references spelled as they are now, and the files that they led and lead to."""
    schema = copy.deepcopy(old.schema(pair.old))
    present = _file_references(new.schema(pair.new))
    targets = []
    for at, text in _file_references(schema).items():
        now = text if text in present.values() else present.get(at, text)
        old_target, old_path = old.follow(text.partition("#")[0], pair.old)
        new_target, new_path = new.follow(now.partition("#")[0], pair.new)
        if (
            old_target is not None
            and new_target is not None
            and now.partition("#")[2] == text.partition("#")[2]
        ):
            value_at(schema, at[:-1])[at[-1]] = now
            targets.append(_Pair(old_path, new_path))
    return schema, targets


def _pairs(
    old: SchemaSet, new: SchemaSet, own: _Pair, followed: dict[_Pair, tuple[Any, list[_Pair]]]
) -> list[str]:
    """Adds each file that a type's schema reads to `followed`, and returns those that nothing stands in for now."""
    pairs = [own]
    reached = new.reached_from(own.new)
    shared = old.reached_from(own.old)
    pairs += (_Pair(path, path) for path in shared[1:] if path in reached)
    for pair in pairs:
        if pair not in followed:
            followed[pair] = _followed(old, new, pair)
        pairs += [each for each in dict.fromkeys(followed[pair][1]) if each not in pairs]
    return [path for path in shared if all(path != pair.old for pair in pairs)]


def _without_address(schema: Any) -> Any:
    """Returns a schema without its `$id`, which says where references lead. Those are followed anyway."""
    if not isinstance(schema, dict):
        return schema
    return {key: item for key, item in schema.items() if key not in ("$id", "id")}


def looser_schemas(old: SchemaSet, new: SchemaSet, types: list[str]) -> Iterator[str]:
    """Yields a message for each way in which the new schemas of these types may ask less than the old."""
    followed: dict[_Pair, tuple[Any, list[_Pair]]] = {}
    for name in types:
        if name not in old.by_type:
            continue
        if name not in new.by_type:
            yield f"the type {quote(name)} loses its schema, {old.by_type[name]}"
        elif old.files != new.files or old.by_type[name] != new.by_type[name]:
            own = _Pair(old.by_type[name], new.by_type[name])
            if lost := _pairs(old, new, own, followed):
                yield f"{own.new} no longer reads {join_words(lost, limit=4)}"
    comparison = _Comparison([[old.schema(before), new.schema(after)] for before, after in followed])
    owns = set(old.by_type.values())
    for (before, after), (old_schema, _) in followed.items():
        was, now = (_demands(_without_address(each)) for each in (old_schema, new.schema(after)))
        is_chosen_by = comparison.chooses_by_reference and before not in owns and not same_value(was, now)
        places = list(comparison.relaxed(was, now))
        if is_chosen_by and not places:
            places = [()]
        if places:
            where = join_words((quote(format_field(at) or "the top") for at in places), limit=4)
            yield f"{after} may let through what {'it' if before == after else before} refused, at {where}"
