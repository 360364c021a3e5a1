"""How a configuration may ask less than it did. A change is a loosening unless it is known to be harmless or stricter."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from validator.calc.evaluate import evaluate
from validator.calc.values import Scope, as_quantity
from validator.change.loosening.globs import covers
from validator.config.definitions import Config, Derived, Fact, Policy, RecordType, RefField
from validator.config.globs import examples
from validator.engine.gate import severity_of
from validator.model import ERROR, OFF, WARNING, join_words, plural, quote
from validator.rules import RULES

_WEIGHT = {OFF: 0, WARNING: 1, ERROR: 2}
_STATED_FORMULA = "stated"  # an error, unless the rule's severity is set


def _own_levels(rule: str, config: Config) -> set[str]:
    """The severities that single checks of a rule have."""
    kinds = config.types.values()
    checks: dict[str, Iterable[Derived | Policy | RefField]] = {
        "policy": (each for kind in kinds for each in kind.policies),
        "claim-derived": (each for kind in kinds for each in kind.derived),
    }
    fields = (each for kind in kinds for each in kind.refs.values() if RULES[rule].covers)
    levels = {"", *(each.severity for each in checks.get(rule, fields))}
    return levels | {_STATED_FORMULA} if rule == "claim-fact" else levels


def _level(rule: str, path: str, config: Config, own: str) -> str:
    if own == _STATED_FORMULA:
        own = "" if rule in config.severity else ERROR
    return severity_of(rule, path, config, own)


def _lowered(rule: str, path: str, configs: tuple[Config, Config], owns: set[str]) -> tuple[str, str] | None:
    steps = (
        (_level(rule, path, configs[0], own), _level(rule, path, configs[1], own)) for own in sorted(owns)
    )
    return next((step for step in steps if _WEIGHT[step[1]] < _WEIGHT[step[0]]), None)


def lower_severities(old: Config, new: Config, paths: list[str]) -> Iterator[str]:
    """Yields a message for each rule that counts for less than it did.

    An override that no file matches yet is a door left open, so a made-up path stands for each glob.
    """
    overrides = (*old.overrides, *new.overrides) if old.overrides != new.overrides else ()
    for rule in RULES:
        owns = _own_levels(rule, old)
        if general := _lowered(rule, "", (old, new), owns):
            yield f"{quote(rule)} goes from {general[0]} to {general[1]}"
        globs = dict.fromkeys(glob for each in overrides if rule in each.severity for glob in each.files)
        if not globs:
            continue
        steps = Counter(_lowered(rule, path, (old, new), owns) for path in paths)
        if found := [(step, count) for step, count in steps.items() if step and step != general]:
            yield from (
                f"{quote(rule)} goes from {a} to {b} in {plural(count, 'file')}" for (a, b), count in found
            )
            continue
        for glob in globs:
            lowered = (_lowered(rule, path, (old, new), owns) for path in examples(glob))
            if step := next((step for step in lowered if step and step != general), None):
                yield f"{quote(rule)} goes to {step[1]} for {quote(glob)}"


def _is_no_looser(before: Derived | Policy, after: Derived | Policy) -> bool:
    """An edited expression cannot be told to be as strict, but a smaller tolerance can."""
    wording: dict[str, Any] = {
        n: "" for n in ("help", "message", "what", "severity", "is_users", "tolerance") if n in before._fields
    }
    if " ".join(repr(before._replace(**wording)).replace("\\n", " ").split()) != " ".join(
        repr(after._replace(**wording)).replace("\\n", " ").split()
    ):
        return False
    if (
        not (isinstance(before, Derived) and isinstance(after, Derived))
        or before.tolerance == after.tolerance
    ):
        return True
    old, new = (as_quantity(evaluate(check.tolerance or "0%", Scope())) for check in (before, after))
    return new.unit is old.unit and new.value < old.value


def _is_lowered(rule: str, before: str, after: str, configs: tuple[Config, Config]) -> bool:
    levels = [
        _WEIGHT[severity_of(rule, "", config, own)]
        for config, own in zip(configs, (before, after), strict=True)
    ]
    return before != after and levels[1] < levels[0]


def _checks(old: RecordType, new: RecordType, configs: tuple[Config, Config]) -> Iterator[tuple[str, str]]:
    for rule, noun, attribute in (("claim-derived", "check", "derived"), ("policy", "policy", "policies")):
        now = {check.name: check for check in getattr(new, attribute)}
        for check in getattr(old, attribute):
            if check.name not in now:
                yield "check", f"the {noun} {quote(check.name)} is dropped"
            elif _is_lowered(rule, check.severity, now[check.name].severity, configs):
                yield "severity", f"the {noun} {quote(check.name)} gets a lower severity"
            elif not _is_no_looser(check, now[check.name]):
                yield "check", f"the {noun} {quote(check.name)} is changed, and may let more through"


def _references(
    old: RecordType, new: RecordType, configs: tuple[Config, Config]
) -> Iterator[tuple[str, str]]:
    for name, field in old.refs.items():
        if not (kept := new.refs.get(name)):
            yield "check", f"the references in {quote(name)} are no longer checked"
        elif _is_lowered("ref-dangling", field.severity, kept.severity, configs):
            yield "severity", f"the references in {quote(name)} get a lower severity"
        elif (
            field.acyclic > kept.acyclic or (set(kept.targets) - set(field.targets)) & configs[0].types.keys()
        ):
            yield "check", f"{quote(name)} may refer to more than before"
        elif field != kept._replace(
            targets=field.targets,
            acyclic=field.acyclic,
            severity=field.severity,
            is_users=field.is_users,
            codenames_in=field.codenames_in,
        ):
            yield "check", f"the references in {quote(name)} are read in another way"


def _inheritance(old: RecordType, new: RecordType) -> Iterator[str]:
    """Yields a message for each new way to inherit, since a record may then leave out what it had to state."""
    for name, field in new.refs.items():
        was = old.refs.get(name)
        if field.inherits and not (was and was.inherits and _gains(field.targets, was.targets)):
            yield f"a record may take the fields that it lacks from more records, through {quote(name)}"


def _gains(old: Any, new: Any) -> bool:
    return set(old) <= set(new)


def _is_set(old: Any, new: Any) -> bool:
    return not old


def _gains_cues(old: dict[str, Fact], new: dict[str, Fact]) -> bool:
    return all(
        name in new
        and _gains(fact.cues, new[name].cues)
        and _gains(new[name].unless, fact.unless)
        and fact.by_unit <= new[name].by_unit
        and fact[3:] == new[name][3:]
        for name, fact in old.items()
    )


# For each key, whether a change of it is harmless or stricter. Any change of a key that is not here is a loosening.
_OF_A_TYPE: dict[str, Callable[[Any, Any], bool]] = {
    "files": lambda old, new: all(covers(new, glob) for glob in old),
    **dict.fromkeys(("unique", "unique_exact", "unique_together", "needs_evidence"), _gains),
    **dict.fromkeys(("must_be_cited", "id_matches_file", "type_field"), _is_set),
    "facts": _gains_cues,
    # These are compared elsewhere, or bear on no finding.
    **dict.fromkeys(
        "schema refs units derived checks_by_reach policies also_called new_fields is_users users_fields".split(),
        lambda *_: True,
    ),
}
_OF_THE_WHOLE: dict[str, Callable[[Any, Any], bool]] = {
    "ids_unique_across_types": _is_set,
    **dict.fromkeys(
        """types data_folders documents exclude schema_folder uses_packaged_schemas severity overrides
        users_folders users_globs reads_mentions identity""".split(),
        lambda *_: True,
    ),
}
_KEYS = {
    "unique_together": "unique",
    "new_fields": "new",
    "id_from_path": "id-from",
    "ids_unique_across_types": "unique-ids",
}


def _other_keys(
    old: Config | RecordType, new: Config | RecordType, known: dict[str, Callable[[Any, Any], bool]]
) -> Iterator[str]:
    for key, before, after in zip(old._fields, old, new, strict=True):
        if before != after and not (key in known and known[key](before, after)):
            yield f"`{_KEYS.get(key, key.replace('_', '-'))}` is changed, and may let more through"


def _units(old: RecordType, config: Config, new: RecordType) -> Iterator[str]:
    """A new unit changes what an expression over that field means, or whether it has a value."""
    checks: list[Derived | Policy] = [check for kind in config.types.values() for check in kind.derived]
    checks += (policy for kind in config.types.values() for policy in kind.policies)
    expressions = " ".join(text for check in checks for text in check.expressions)
    for name in dict.fromkeys((*old.units, *new.units)):
        is_read = name in old.units or re.search(rf"\b{re.escape(name.rpartition('.')[2])}\b", expressions)
        if old.units.get(name) != new.units.get(name) and is_read:
            yield f"the unit of {quote(name)} is {'changed' if name in new.units else 'dropped'}"


def looser_settings(old: Config, new: Config) -> Iterator[tuple[str, str]]:
    """Yields the kind and the message of each loosening. What is said of several types is said once."""
    by_message: dict[tuple[str, str], list[str]] = {}
    for name in (name for name in old.types if name in new.types):
        before, after = old.types[name], new.types[name]
        others = (
            *_units(before, old, after),
            *_inheritance(before, after),
            *_other_keys(before, after, _OF_A_TYPE),
        )
        found = (*_checks(before, after, (old, new)), *_references(before, after, (old, new)))
        for each in (*found, *(("check", text) for text in others)):
            by_message.setdefault(each, []).append(name)
    yield from (
        (kind, f"{text}, for {join_words(names, limit=4)}") for (kind, text), names in by_message.items()
    )
    yield from (("check", text) for text in _other_keys(old, new, _OF_THE_WHOLE))
