"""Decides which faults count, and how much."""

from collections import Counter
from collections.abc import Iterable

from validator.engine.baseline import Identity, entry_for
from validator.kb.config import Config
from validator.kb.globs import matches
from validator.model import ERROR, OFF, Fault
from validator.rules import RULES


def severity_of(rule: str, path: str, config: Config) -> str:
    for override in reversed(config.overrides):
        if rule in override.severity and matches(override.files, path):
            return override.severity[rule]
    return config.severity.get(rule, RULES[rule].severity)


def active_rules(selected: frozenset[str], config: Config) -> frozenset[str]:
    """The selected rules, less those that are off everywhere."""
    revived = {
        rule for override in config.overrides for rule, level in override.severity.items() if level != OFF
    }
    return frozenset(rule for rule in selected if config.severity.get(rule) != OFF or rule in revived)


def _yields_to_schema(fault: Fault) -> bool:
    """Whether a schema finding on the same value says it better."""
    if fault.rule.startswith(("ref", "id")):
        return not isinstance(fault.value, str)
    return fault.rule == "claim-derived"


def one_for_each_fault(faults: list[Fault]) -> list[Fault]:
    """Where the schema and another rule object to one value, keep the more helpful finding."""
    broken = {fault.place[:2]: fault for fault in faults if fault.rule == "schema"}
    if not broken:
        return faults
    malformed_claims = {(path, at[:2]) for path, at in broken if at and len(at) > 1}
    dropped = set()
    for fault in faults:
        path, at, span, _ = fault.place
        twin = broken.get((path, at))
        if fault.rule == "claim-declared" and at and (path, at[:2]) in malformed_claims:
            dropped.add(id(fault))
        elif (
            twin
            and twin is not fault
            and span is None
            and fault.rule != "id-duplicate"
            and not twin.place.on_key
        ):
            dropped.add(id(fault if _yields_to_schema(fault) else twin))
    return [fault for fault in faults if id(fault) not in dropped]


def counted(faults: Iterable[Fault], rules: frozenset[str], config: Config) -> list[Fault]:
    enabled = [f for f in faults if f.rule in rules and severity_of(f.rule, f.place.path, config) != OFF]
    return one_for_each_fault(enabled)


def within(path: str, scopes: tuple[str, ...]) -> bool:
    """Whether a path is one of `scopes` or lies under one. No scopes means everything."""
    return not scopes or any(scope in ("", path) or path.startswith(scope + "/") for scope in scopes)


def concerns(fault: Fault, scopes: tuple[str, ...]) -> bool:
    """A duplicate or a cycle is reported once, but is the fault of each file in it."""
    shared = fault.related if fault.rule in ("id-duplicate", "ref-cycle") else ()
    return any(within(place.path, scopes) for place in (fault.place, *(place for place, _ in shared)))


def compare(
    before: list[Fault], old: Config, after: list[Fault], new: Config, renamed: dict[str, str]
) -> tuple[list[Fault], list[Fault]]:
    """The faults that are new or have become errors, and those that are gone."""

    def identity(fault: Fault, keys: dict[str, str]) -> Identity:
        entry = entry_for(fault)
        return entry._replace(record=keys.get(entry.record, entry.record)).identity

    known = Counter(identity(fault, renamed) for fault in before)
    were_errors = {identity(f, renamed) for f in before if severity_of(f.rule, f.place.path, old) == ERROR}
    fresh = []
    for fault in after:
        key = identity(fault, {})
        known[key] -= 1
        if known[key] < 0 or (
            key not in were_errors and severity_of(fault.rule, fault.place.path, new) == ERROR
        ):
            fresh.append(fault)
    gone = []
    for fault in before:
        if known[key := identity(fault, renamed)] > 0:
            known[key] -= 1
            gone.append(fault)
    return fresh, gone
