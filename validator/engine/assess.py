"""The one way from a snapshot to the faults that count."""

from collections.abc import Collection, Iterable
from functools import partial
from typing import NamedTuple

from validator.config.definitions import Config
from validator.engine import baseline
from validator.engine.gate import concerns, enabled, one_for_each_fault, one_for_each_figure, within
from validator.engine.link import Linked, link
from validator.kb.change import Change
from validator.kb.snapshot import Snapshot
from validator.model import Fault
from validator.rules import RULES


class Reach(NamedTuple):
    """The files that are `checked`, and those of them whose numbers are `read`. None stands for all."""

    read: Collection[str] | None = None
    checked: Collection[str] | None = None


EVERYWHERE = Reach()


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
    reach: Reach = EVERYWHERE,
) -> Assessment:
    """Checks the snapshot after a change, and applies the severities and the baseline's `entries`.

    With `scopes`, the faults of other files may be missing. So may those beyond the `reach`.
    """
    kb = change.after
    paths = [path for path in kb.files if within(path, scopes)] if scopes else reach.checked
    linked = link(change, paths, reach.read)
    faults = one_for_each_figure(enabled([*linked.faults, *strays], kb.rules, kb.config), kb.config)
    # A baseline entry must not cover a new figure in place of the old one that it is written like.
    in_order = sorted(faults, key=partial(is_about_a_new_figure, change)) if entries else faults
    return Assessment(linked, faults, baseline.match(in_order, entries))


def is_about_a_new_figure(change: Change, fault: Fault) -> bool:
    """Says whether a fault is of a rule that asks only about new figures, and its figure is new or changed."""
    if not RULES[fault.rule].is_about_new_figures:
        return False
    from validator.claims.novelty import Origins

    return change.shared(Origins).is_new(fault.place._replace(span=fault.figure))


def without_old_figures(change: Change, faults: Iterable[Fault]) -> list[Fault]:
    """Returns the faults, less those that ask for the evidence of a figure which the base has too."""
    return [
        fault
        for fault in faults
        if not RULES[fault.rule].is_about_new_figures or is_about_a_new_figure(change, fault)
    ]


def shown(faults: Iterable[Fault], scopes: frozenset[str], config: Config) -> list[Fault]:
    """Returns the faults that concern the `scopes`, with one for each that two rules see."""
    return one_for_each_fault([fault for fault in faults if concerns(fault, scopes)], config)


def notices(kb: Snapshot, linked: Linked) -> list[str]:
    """Returns what the rules could not check."""
    found: list[str] = []
    for name, rule in RULES.items():
        if name in kb.rules and rule.notices:
            found += rule.notices(kb, linked.items)
    return [*found, *linked.notices]
