"""Reads a type's `refs` table."""

from collections.abc import Collection
from typing import Any

from validator.config.definitions import ANY_TYPE, REACHES_OUT, RefField
from validator.config.tables import ConfigError, Table, own_severity, require_choice
from validator.model import quote

_KEYS = "to acyclic codenames-in severity pattern file inherit keys when"


def _is_options(values: dict[str, Any]) -> bool:
    """Says whether a table holds a reference field's options, and not more fields under a dotted name.

    For instance, `refs.meta.file = "source"` is about a field that is called `file`.
    """
    return (
        not values.keys().isdisjoint(("to", "acyclic", "codenames-in", "severity"))
        or (isinstance(values.get("file"), str) and any(mark in values["file"] for mark in "{/"))
        or values.get("inherit") is True
        or values.get("keys") is True
    )


def _pattern(options: Table) -> str:
    if pattern := options.get("pattern", ""):
        import regex

        try:
            regex.compile(pattern)
        except regex.error as error:
            raise ConfigError((*options.key, "pattern"), f"is not a regular expression: {error}") from None
    return pattern


def _file(options: Table) -> str:
    if (template := options.get("file", "")) and (
        "{}" not in template or template.startswith("/") or ".." in template.split("/")
    ):
        problem = f"{quote(template)} must be a path inside the root, with `{{}}` for the reference"
        raise ConfigError((*options.key, "file"), problem, 'write, for instance, "images/{}.png"')
    return template


def _condition(options: Table) -> str:
    if condition := options.get("when", ""):
        from validator.config.expressions import require_expression

        require_expression((*options.key, "when"), condition)
        if REACHES_OUT.search(condition):
            raise ConfigError((*options.key, "when"), "can read only the fields of its own record")
    return condition


def _field(name: str, options: Table, type_names: Collection[str]) -> RefField:
    targets = options.strings("to")
    file = _file(options)
    inherits = options.get("inherit", False)
    if not targets and (inherits or not file):
        raise ConfigError(options.key, "names no target type", f'write {name} = "<type>", or "*" for any')
    for key, others in (("inherit", ("keys", "when")), ("codenames-in", ("keys",))):
        if options.values.get(key) and (other := next(filter(options.values.get, others), None)):
            raise ConfigError((*options.key, other), f"cannot go with `{key}`", "remove one of the two")
    for target in targets:
        require_choice(options.key, target, [*type_names, ANY_TYPE], "a record type")
    return RefField(
        name,
        tuple(type_names) if ANY_TYPE in targets else targets,
        options.get("acyclic", False) or inherits,
        options.get("codenames-in", ""),
        severity=own_severity(options),
        pattern=_pattern(options),
        file=file,
        inherits=inherits,
        keys=options.get("keys", False),
        when=_condition(options),
    )


def read_refs(table: Table, mine: Table, type_names: Collection[str]) -> dict[str, RefField]:
    """Returns a type's reference fields by name. `mine` is the part of the table that the user wrote."""
    users = mine.dotted(_is_options)
    refs = {}
    for name, value in table.dotted(_is_options).items():
        if value is False:
            continue
        options = Table(value if isinstance(value, dict) else {"to": value}, (*table.key, name), _KEYS)
        field = refs[name] = _field(name, options, type_names)._replace(is_users=name in users)
        if field.codenames_in:
            parent, dot, last = name.rpartition(".")
            sibling = parent + dot + field.codenames_in
            refs[sibling] = RefField(sibling, field.targets, ids_in=last, severity=field.severity)
    return refs
