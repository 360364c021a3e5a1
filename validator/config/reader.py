"""Turns the preset and the user's tables into a `Config`, or says which key is wrong."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from validator.config.definitions import (
    Config,
    Derived,
    Fact,
    Names,
    Override,
    Policy,
    RecordType,
    UniqueFields,
)
from validator.config.refs import read_refs
from validator.config.tables import ConfigError, Table, merge, own_severity, require_choice
from validator.model import ERROR, OFF, WARNING, did_you_mean, quote

TOP_KEYS = "preset types every-type data documents exclude schemas packaged-schemas unique-ids names severity overrides"
_TYPE_KEYS = (
    "files label also-called schema id-field type-field id-matches-file id-from records "
    "name-fields alias-fields brand-field codename-fields "
    "claims-field refs units own-units defaults derived facts row-words new policy unique unique-exact must-be-cited "
    "needs-evidence"
)
_UNIQUE = ("unique", "unique-exact")
_FACT_KEYS = "cues unless by-unit value each"
_POLICY_KEYS = "assert message field each when help severity"
_DROPPABLE = {"derived": "a check to drop", "policy": "a policy to drop", "refs": "a field to drop"}
_RELATIONS = {"equals": "equals", "at-most": "at most", "at-least": "at least"}
_DERIVED_KEYS = (
    "field value each when unchecked-when tolerance after help what severity equals at-most at-least"
)

# Each rule's name, with whether the rule is opt-in: setting its family does not turn it on.
RuleNames = Mapping[str, bool]


def read_config(preset: dict[str, Any], user: dict[str, Any], rule_names: RuleNames) -> Config:
    """Returns the preset with the user's tables over it, as a `Config`. Raises `ConfigError` at a mistake."""
    top = Table(merge(_without_dropped(preset, user), user), (), TOP_KEYS)
    shared = top.table("every-type", _TYPE_KEYS).values
    users = Table(user, ()).table("types").values
    _require_known_drops(preset, Table(user, ()), shared)
    # The user's own types come first, and so win a file that two globs match.
    declared = {
        name: table for name, table in (users | top.table("types").values).items() if table is not False
    }
    types = {}
    for name, values in declared.items():
        own = Table(values, ("types", name), _TYPE_KEYS)
        if not re.fullmatch(r"[\w.-]+", name):
            raise ConfigError(own.key, "is not a valid type name", "use letters, digits, `_` and `-`")
        if "files" not in values | shared and (
            hint := did_you_mean(name, set(preset.get("types", {})) - {name})
        ):
            raise ConfigError(own.key, "is no known type, and has no `files`", hint)
        mine = merge(user.get("every-type", {}), users.get(name, {}))
        types[name] = _read_type(Table(merge(shared, values), own.key), mine, users.get(name, {}), declared)
        _require_effect(types[name], Table(users.get(name, {}), own.key))
    labels = [record_type.label for record_type in types.values()]
    for name, record_type in types.items():
        if labels.count(record_type.label) > 1:
            raise ConfigError(
                ("types", name, "label"), f"{quote(record_type.label)} is the label of two types"
            )
    if "names" in user or any(key in str(user) for key in ("derived", "units", "facts", "policy")):
        from validator.config.expressions import check_expressions

        check_expressions(types, top.table("names").strings("codename-shapes"))
    names = top.table("names", "brands generic-words codename-shapes")
    uniqueness = require_choice(("unique-ids",), top.get("unique-ids", "type"), ("type", "global"), "a scope")
    overrides = tuple(_read_override(item, rule_names) for item in top.get("overrides", list[Any]()))
    return Config(
        types=types,
        data_folders=top.paths("data"),
        documents=top.paths("documents", ("docs/**/*.{md,markdown,txt}",)),
        exclude=top.paths("exclude"),
        schema_folder=top.path("schemas", "schemas"),
        ids_unique_across_types=uniqueness == "global",
        uses_packaged_schemas=top.get("packaged-schemas", False),
        names=Names(
            frozenset(names.strings("brands")),
            frozenset(names.strings("generic-words")),
            names.strings("codename-shapes"),
        ),
        # A family that the user sets wins over a rule that the preset does.
        severity={
            rule: level
            for tables in (preset, user)
            for rule, level in _read_severity(Table(tables, ()).table("severity"), rule_names).items()
        },
        overrides=overrides,
        users_folders=tuple(
            (key, path) for key in ("data", "schemas") for path in Table(user, ()).paths(key)
        ),
        users_globs=(
            *(("documents", glob) for glob in Table(user, ()).paths("documents")),
            *(("overrides.files", glob) for override in overrides for glob in override.files),
        ),
        reads_mentions=any("mentioned" in repr((kind.policies, kind.derived)) for kind in types.values()),
        identity=repr(
            {key: value for key, value in top.values.items() if key not in ("severity", "overrides")}
        ),
    )


def _drops(table: Table) -> list[tuple[str, str]]:
    """Returns the part and the name of each check, policy or reference field that a table sets to `false`."""
    return [
        (part, key)
        for part in _DROPPABLE
        for key, value in table.table(part).values.items()
        if value is False
    ]


def _without_dropped(preset: dict[str, Any], user: dict[str, Any]) -> dict[str, Any]:
    """Returns the preset without what the user drops from every type, even a type's own version of it."""
    for part, key in _drops(Table(user, ()).table("every-type")):
        holders = (name for name, values in preset.get("types", {}).items() if key in values.get(part, {}))
        preset = merge(preset, {"types": {name: {part: {key: False}} for name in holders}})
    return preset


def _require_known_drops(preset: dict[str, Any], user: Table, shared: dict[str, Any]) -> None:
    """Raises `ConfigError` where `false` drops a name that the preset lacks, since that is a typo."""
    known = preset.get("types", {})
    for part, key in _drops(user.table("every-type")):
        # Released configurations may drop a check or a field that no type has.
        if part == "policy":
            tables = (preset.get("every-type", {}), *known.values())
            names = {name for values in tables for name in values.get(part, {})}
            require_choice(("every-type", part, key), key, names, _DROPPABLE[part])
    for name, values in user.table("types").values.items():
        if values is False:
            require_choice(("types", name), name, known, "a type to drop")
        elif isinstance(values, dict) and name in known:
            own, inherited = Table(values, ("types", name)), merge(shared, known[name])
            for part, key in _drops(own):
                require_choice((*own.key, part, key), key, inherited.get(part, {}), _DROPPABLE[part])


def _read_type(
    table: Table, mine: dict[str, Any], own: dict[str, Any], type_names: Collection[str]
) -> RecordType:
    """Returns one type from its merged table.

    `own` is what the user wrote for this type alone, and `mine` is that with the user's `every-type`.
    """
    name = table.key[-1]
    if not table.paths("files"):
        raise ConfigError(table.key, "has no `files`", f'add, for instance, files = "{name}s/*.yaml"')
    units, facts, rows = table.table("units"), table.table("facts"), table.table("row-words")
    flat_units = Table(units.dotted(), units.key)
    derived, own_units = table.table("derived"), table.table("own-units")
    checks = tuple(
        _read_derived(derived, check)._replace(
            is_users=_has_formula(Table(mine, table.key).table("derived"), check)
        )
        for check, value in derived.values.items()
        if value is not False
    )
    return RecordType(
        name=name,
        label=table.get("label", name),
        also_called=table.strings("also-called"),
        files=table.paths("files"),
        schema=table.path("schema"),
        id_field=table.get("id-field", ""),
        type_field=table.get("type-field", ""),
        id_matches_file=table.get("id-matches-file", False),
        id_from_path=require_choice(
            (*table.key, "id-from"), table.get("id-from", "name"), ("name", "path"), "a source of ids"
        )
        == "path",
        records=_read_records(table),
        name_fields=table.strings("name-fields"),
        alias_fields=table.strings("alias-fields"),
        brand_field=table.get("brand-field", ""),
        codename_fields=table.strings("codename-fields"),
        claims_field=table.get("claims-field", "claims"),
        refs=read_refs(table.table("refs"), Table(mine, table.key).table("refs"), type_names),
        units={field: flat_units.get(field, "") for field in flat_units.values},
        own_units={field: own_units.get(field, "") for field in own_units.values},
        defaults=table.table("defaults").dotted(),
        derived=checks,
        checks_by_reach=(
            [c for c in checks if not c.reads_other_records],
            [c for c in checks if c.reads_other_records],
        ),
        policies=tuple(
            _read_policy(
                table.table("policy"),
                policy,
                is_users=policy in Table(mine, table.key).table("policy").values,
            )
            for policy, value in table.table("policy").values.items()
            if value is not False
        ),
        unique=tuple(each for each in _unique_items(table, "unique") if isinstance(each, str)),
        unique_exact=tuple(each for each in _unique_items(table, "unique-exact") if isinstance(each, str)),
        unique_together=tuple(
            UniqueFields(tuple(each), key == "unique-exact")
            for key in _UNIQUE
            for each in _unique_items(table, key)
            if isinstance(each, list)
        ),
        must_be_cited=table.get("must-be-cited", False),
        needs_evidence=table.strings("needs-evidence"),
        facts=_read_facts(facts),
        row_words={
            name: {key: rows.table(name).strings(key) for key in rows.table(name).values}
            for name in rows.values
        },
        new_fields={field: table.table("new").get(field, "") for field in table.table("new").values},
        is_users="files" in mine,
        users_fields=_users_fields(Table(own, table.key), checks),
    )


def _unique_items(table: Table, key: str) -> list[str | list[str]]:
    """Returns the items of `unique` or `unique-exact`. Each is a field, or a list of fields that count together."""
    value = table.values.get(key, [])
    items = value if isinstance(value, list) else [value]
    for item in items:
        fields = item if isinstance(item, list) else [item]
        if not (fields and all(isinstance(field, str) for field in fields)):
            help = 'write, for instance, ["url", ["model", "hardware", "value"]]'
            raise ConfigError((*table.key, key), "must be a list of fields, or of lists of fields", help)
    return items


def _has_formula(checks: Table, name: str) -> bool:
    """Says whether a table gives a derived check its formula, and does not only adjust one of the preset."""
    return not checks.table(name).values.keys().isdisjoint(_RELATIONS)


def _require_effect(kind: RecordType, own: Table) -> None:
    """Raises `ConfigError` at a key of a type's own table that asks for a check which could never run."""
    if own.get("id-matches-file", False):
        key = (*own.key, "id-matches-file")
        if not kind.id_field:
            raise ConfigError(key, "has no id to compare", 'name its field, as in id-field = "id"')
        if kind.records and not kind.is_keyed:
            raise ConfigError(key, "cannot apply to the records of a list, which share one file", "remove it")
    if "." in kind.claims_field:
        help = "keep the declared claims in a field at the top of the record"
        raise ConfigError((*own.key, "claims-field"), "cannot be a dotted path", help)


def _read_records(table: Table) -> str:
    where = table.get("records", "")
    if not re.fullmatch(r"\.?|\*|[^.*]+(?:\.[^.*]+)*(?:\.\*)?", where):
        help = 'write "." for a list at the top, its key for a list under one, or "*" for a mapping by id'
        raise ConfigError((*table.key, "records"), f"{quote(where)} is no place for records", help)
    return where


def _read_policy(policies: Table, name: str, *, is_users: bool) -> Policy:
    table = policies.table(name, _POLICY_KEYS)
    if not table.get("assert", "").strip():
        raise ConfigError(table.key, "has no `assert`", """add, for instance, assert = 'has(sources)'""")
    texts = (table.get(key, "") for key in ("field", "each", "when", "help"))
    message = table.get("message", "") or "the record breaks a policy"
    field, each, when, help = texts
    return Policy(
        name, table.get("assert", ""), message, field, each, when, help, own_severity(table), is_users
    )


def _read_facts(table: Table) -> dict[str, Fact]:
    facts = {}
    for field, value in table.dotted(lambda values: not values.keys().isdisjoint(_FACT_KEYS.split())).items():
        if value is not False:
            own = Table(
                value if isinstance(value, dict) else {"cues": value}, (*table.key, field), _FACT_KEYS
            )
            cues, unless = (
                tuple(phrase.lower() for phrase in own.strings(key) if phrase.strip())
                for key in ("cues", "unless")
            )
            facts[field] = Fact(
                cues, unless, own.get("by-unit", False), own.get("value", ""), own.get("each", "")
            )
    return facts


def _users_fields(own: Table, checks: tuple[Derived, ...]) -> tuple[str, ...]:
    """Returns the fields that the user's own tables name, so that a typo in one can be pointed out."""
    added = own.table("derived").values
    fields = list(own.table("units").dotted())
    for item in (each for key in _UNIQUE for each in _unique_items(own, key)):
        fields += [item] if isinstance(item, str) else item
    fields += own.strings("needs-evidence")
    fields += (name for name, fact in _read_facts(own.table("facts")).items() if fact.cues and not fact.value)
    for check in checks:
        if check.name not in added:
            continue
        from validator.config.expressions import fields_read

        texts = [added[check.name].get(key, "") for key in ("when", "value", *_RELATIONS)]
        fields += [f"{check.each}.{name}".lstrip(".") for name in (check.field, *fields_read(texts))]
    return tuple(dict.fromkeys(fields))


def _read_derived(checks: Table, name: str) -> Derived:
    table = checks.table(name, _DERIVED_KEYS)
    relations = [key for key in _RELATIONS if key in table.values]
    if not relations or not table.get("field", ""):
        raise ConfigError(table.key, "needs `field`, and one of `equals`, `at-most` and `at-least`")
    if table.get("after", ""):
        earlier = list(checks.values)[: list(checks.values).index(name)]
        require_choice((*table.key, "after"), table.get("after", ""), earlier, "an earlier check")
    exceptions = table.table("unchecked-when")
    return Derived(
        name=name,
        field=table.get("field", ""),
        expectations=tuple((_RELATIONS[key], table.get(key, "")) for key in relations),
        value=table.get("value", ""),
        each=table.get("each", ""),
        when=table.get("when", ""),
        unchecked_when=tuple((reason, exceptions.get(reason, "")) for reason in exceptions.values),
        tolerance=table.get("tolerance", ""),
        after=table.get("after", ""),
        help=table.get("help", ""),
        what=table.get("what", ""),
        severity=own_severity(table),
    )


def _read_severity(table: Table, rule_names: RuleNames) -> dict[str, str]:
    """Returns the severity that a table gives each rule. A rule's own entry wins over its family's."""
    families = {name.partition("-")[0] for name in rule_names}
    severity: dict[str, str] = {}
    for selector in sorted(table.values, key=len):
        key = (*table.key, selector)
        require_choice(key, selector, [*rule_names, *sorted(families)], "a rule or a family of rules")
        level = require_choice(key, table.get(selector, ""), (ERROR, WARNING, OFF), "a severity")
        severity |= {
            name: level
            for name, is_opt_in in rule_names.items()
            if selector == name or (selector == name.partition("-")[0] and (level == OFF or not is_opt_in))
        }
    return severity


def _read_override(values: Any, rule_names: RuleNames) -> Override:
    table = Table(values, ("overrides",), "files severity")
    if not table.paths("files"):
        raise ConfigError(table.key, "has no `files`")
    return Override(table.paths("files"), _read_severity(table.table("severity"), rule_names))
