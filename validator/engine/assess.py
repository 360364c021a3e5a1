"""The one way from a snapshot to the faults that count."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from validator.config.definitions import Config
from validator.engine import baseline
from validator.engine.gate import concerns, enabled, one_for_each_fault, one_for_each_figure, within
from validator.engine.link import Linked, link
from validator.kb.change import Change
from validator.kb.snapshot import Snapshot
from validator.model import Fault
from validator.rules import RULES


class Assessment(NamedTuple):
    """What a check found. `faults` are those of the rules that are on; `matched` sets them against the baseline."""

    linked: Linked
    faults: list[Fault]
    matched: baseline.Matched


def assess(
    change: Change,
    entries: list[baseline.BaselineEntry],
    strays: Iterable[Fault] = (),
    scopes: frozenset[str] = frozenset(),
    read: Collection[str] | None = None,
) -> Assessment:
    """Checks the snapshot after a change, and applies the severities and the baseline's `entries`.

    With `scopes`, the faults of other files may be missing. With `read`, the numbers of other files are left out.
    """
    kb = change.after
    paths = [path for path in kb.files if within(path, scopes)] if scopes else None
    linked = link(change, paths, read)
    faults = one_for_each_figure(enabled([*linked.faults, *strays], kb.rules, kb.config), kb.config)
    return Assessment(linked, faults, baseline.match(faults, entries))


def shown(faults: Iterable[Fault], scopes: frozenset[str], config: Config) -> list[Fault]:
    """Returns the faults that concern the `scopes`, with one for each that two rules see."""
    return one_for_each_fault([fault for fault in faults if concerns(fault, scopes)], config)


def notices(kb: Snapshot, linked: Linked) -> list[str]:
    """Returns what the rules could not check."""
    found: list[str] = []
    for name, rule in RULES.items():
        if name in kb.rules and rule.notices:
            found += rule.notices(kb)
    return [*found, *linked.notices]
