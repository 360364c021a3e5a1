"""Decides which faults count, and how much."""

from collections.abc import Callable, Iterable, Iterator

from validator.claims.places import Places
from validator.config.definitions import Config
from validator.engine.baseline import BaselineEntry, entry_for, unpaired
from validator.model import ERROR, OFF, Fault, FieldPath, Place, Span
from validator.rules import RULES
from validator.rules.base import SCHEMAS

_MOST_OVERLAPPING = 50


def severity_of(rule: str, path: str, config: Config, own: str = "") -> str:
    """Returns a rule's severity in one file.

    A check's `own` severity wins over its rule's, unless the rule is off or an override names the file.
    """
    if level := config.overridden(rule, path):
        return level
    general = config.severity.get(rule, RULES[rule].severity)
    return own if own and general != OFF else general


def fault_severity(fault: Fault, config: Config) -> str:
    """Returns how much a fault counts."""
    usual = "" if fault.rule in config.severity else fault.usual_severity
    return severity_of(fault.rule, fault.place.path, config, fault.severity or usual)


def active_rules(selected: frozenset[str], config: Config) -> frozenset[str]:
    """Returns the selected rules, less those that are off everywhere."""
    revived = {
        rule for override in config.overrides for rule, level in override.severity.items() if level != OFF
    }
    return frozenset(
        rule for rule in selected if config.severity.get(rule, RULES[rule].severity) != OFF or rule in revived
    )


def _same_value(faults: list[Fault]) -> Iterator[tuple[Fault, Fault]]:
    """Yields pairs of faults of two rules that object to one value. A schema may object to any."""
    general: dict[tuple[str, FieldPath], list[Fault]] = {}
    others = []
    for fault in faults:
        at = fault.place.at
        if at is None:
            continue
        if SCHEMAS in RULES[fault.rule].needs:
            for size in range(min(len(at), 1), len(at) + 1):
                general.setdefault((fault.place.address, at[:size]), []).append(fault)
        elif fault.place.span is None:
            others.append((fault, at))
    for fault, at in others:
        for other in general.get((fault.place.address, fault.about or at), ()):
            if fault.about or (other.place.at == at and not other.place.on_key):
                yield fault, other


def _same_text(faults: list[Fault]) -> Iterator[tuple[Fault, Fault]]:
    """Yields pairs of faults of two rules whose cause lies in one stretch of text."""
    texts: dict[tuple[str, FieldPath | None], list[tuple[Span, Fault]]] = {}
    for fault in faults:
        if fault.passage and fault.place.span:
            text = (fault.place.address, fault.place.at)
            texts.setdefault(text, []).append((fault.reach or fault.place.span, fault))
    for found in texts.values():
        still_open: list[tuple[int, Fault]] = []
        for (start, end), fault in sorted(found, key=lambda item: item[0]):
            still_open = [item for item in still_open[-_MOST_OVERLAPPING:] if item[0] > start]
            yield from ((fault, other) for _, other in still_open if other.rule != fault.rule)
            still_open.append((end, fault))


def _same_field(faults: list[Fault]) -> Iterator[tuple[Fault, Fault]]:
    """Yields pairs of a fault in a record's text, and a fault in the field of that record which it is set against."""
    in_fields = {fault.place: fault for fault in faults if fault.place.at and not fault.place.span}
    if not in_fields:
        return
    for fault in faults:
        own = (place for place, _ in fault.related if fault.passage and place.address == fault.place.address)
        yield from ((fault, in_fields[place]) for place in own if place in in_fields)


def _twins(faults: list[Fault]) -> Iterator[tuple[Fault, Fault]]:
    """Yields the pairs of faults that are one fault as two rules see it, and of which only one is to be shown."""
    pairs = (*_same_value(faults), *_same_text(faults), *_same_field(faults))
    return (pair for pair in pairs if all(RULES[fault.rule].rank(fault) is not None for fault in pair))


def one_for_each_fault(faults: list[Fault], config: Config) -> list[Fault]:
    """Returns the faults with one for each that two rules see: the more severe, and then the more helpful.

    This comes after the baseline and the comparison with a base, so that a known finding hides no new one.
    """

    def is_error(fault: Fault) -> bool:
        return fault_severity(fault, config) == ERROR

    def weight(fault: Fault) -> tuple[bool, int]:
        return is_error(fault), RULES[fault.rule].rank(fault) or 0

    dropped = set()
    commands: dict[int, str] = {}  # what clears a fault clears its twin
    for pair in _twins(faults):
        lighter = min(pair, key=weight)
        dropped.add(id(lighter))
        if lighter.command:
            commands.update((id(fault), lighter.command) for fault in pair if not fault.command)
    # A fault that took a text's figures on trust yields to a fault in their working, unless it is more severe.
    wrong = {(f.place.address, f.place.at): f for f in faults if f.is_declared and f.place.span}
    if wrong:
        for fault in faults:
            for name in fault.texts:
                cause = wrong.get((fault.place.address, (name,)))
                if cause and (is_error(cause) or not is_error(fault)):
                    dropped.add(id(fault))
    kept = (fault for fault in faults if id(fault) not in dropped)
    return [fault._replace(command=commands[id(fault)]) if id(fault) in commands else fault for fault in kept]


def one_for_each_figure(faults: list[Fault], config: Config) -> list[Fault]:
    """Returns the faults with one for each figure that fails both its working and another check, or that two rules ask about.

    It keeps the more severe fault, or else the working's. This comes before the baseline, so that one entry covers
    the figure.
    """
    worked = Places((fault.place, fault) for fault in faults if fault.is_declared)
    dropped = set()
    asked: dict[Place, Fault] = {}
    for fault in faults:
        if (
            RULES[fault.rule].is_about_new_figures
            and (first := asked.setdefault(fault.place, fault)) is not fault
        ):
            # The later rule says more: why the figure's working is no evidence.
            is_milder = fault_severity(first, config) == ERROR != fault_severity(fault, config)
            dropped.add(id(fault if is_milder else first))
        if fault.is_declared or RULES[fault.rule].family != "claim":
            continue
        for other in worked.at(fault.place._replace(span=fault.figure)):
            is_worse = fault_severity(fault, config) == ERROR != fault_severity(other, config)
            dropped.add(id(other if is_worse else fault))
    return [fault for fault in faults if id(fault) not in dropped]


def enabled(faults: Iterable[Fault], rules: frozenset[str], config: Config) -> list[Fault]:
    """Returns the faults of these rules whose severity is not off."""
    return [fault for fault in faults if fault.rule in rules and fault_severity(fault, config) != OFF]


def twins_of(fault: Fault, faults: list[Fault]) -> list[Fault]:
    """Returns those of `faults` that are the same fault, as other rules see it."""
    pairs = _twins([other for other in faults if other.place.address == fault.place.address])
    return [other for pair in pairs if fault in pair for other in pair if other != fault]


def ancestry(path: str) -> Iterator[str]:
    """Yields a path, and each folder above it up to the root, which is ""."""
    while path:
        yield path
        path = path.rpartition("/")[0]
    yield ""


def within(path: str, scopes: frozenset[str]) -> bool:
    """Says whether a path is one of `scopes` or lies under one. No scopes means everything."""
    return not scopes or not scopes.isdisjoint(ancestry(path))


def concerns(fault: Fault, scopes: frozenset[str]) -> bool:
    """Says whether a fault belongs to a file within `scopes`.

    A duplicate, a cycle or a fault in an inherited field is reported once, but belongs to each file in it.
    """
    shared = fault.related if RULES[fault.rule].is_shared or fault.is_inherited else ()
    return any(within(place.path, scopes) for place in (fault.place, *(place for place, _ in shared)))


def compare(
    before: list[Fault],
    old: Config,
    after: list[Fault],
    new: Config,
    renamed: Callable[[BaselineEntry], BaselineEntry],
) -> tuple[list[Fault], list[Fault]]:
    """Returns the faults that are new or have become errors, and those that are gone.

    `renamed` gives the entry of an old fault the names that records and documents have now.
    """
    old_entries, new_entries = list(map(entry_for, before)), list(map(entry_for, after))
    gone, added = unpaired(old_entries, new_entries, renamed)
    old_errors = [entry_for(fault) for fault in before if fault_severity(fault, old) == ERROR]
    errors = [index for index, fault in enumerate(after) if fault_severity(fault, new) == ERROR]
    _, raised = unpaired(old_errors, [new_entries[index] for index in errors], renamed)
    fresh = sorted({*added, *(errors[index] for index in raised)})
    return [after[index] for index in fresh], [before[index] for index in gone]
