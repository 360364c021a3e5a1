"""Sets a knowledge base's faults against those of an earlier commit."""

from collections.abc import Hashable
from functools import partial
from operator import attrgetter
from typing import NamedTuple

from validator.change.base import Base
from validator.change.renamed import entry_now, without_followers
from validator.check.baselining import looked_at
from validator.check.report import SinceSummary
from validator.engine.assess import EVERYWHERE, Assessment, Reach, assess, is_about_a_new_figure
from validator.engine.baseline import BaselineEntry, Matched, unpaired
from validator.engine.gate import compare, one_for_each_fault
from validator.engine.link import Linked
from validator.engine.locate import Locator
from validator.items import Item
from validator.kb.change import Change
from validator.kb.snapshot import Snapshot
from validator.model import Fault
from validator.rules import RULES
from validator.rules.base import TEXT
from validator.workspace.loading import Loaded


class Earlier(NamedTuple):
    """The base, checked under its own configuration. `repaid` are those of its `entries` that no fault needed."""

    loaded: Loaded
    open: list[Fault]
    entries: list[BaselineEntry]
    repaid: list[BaselineEntry]


def _is_used_anew(entry: BaselineEntry, *versions: tuple[Snapshot, dict[str, Item]]) -> bool:
    """Says whether a record or a document has more of the text that a waiver is about than it had at the base."""
    if entry.value_is != TEXT or not isinstance(entry.value, str):
        return False
    counts = [
        sum(page.source.count(entry.value) for _, page in kb.source(items[entry.record]).pages)
        for kb, items in versions
        if entry.record in items
    ]
    return len(counts) == 2 and counts[1] > counts[0]


def check_base(
    loaded: Loaded,
    head: Snapshot,
    selected: frozenset[str],
    entries: list[BaselineEntry],
    scopes: frozenset[str] = frozenset(),
    reach: Reach = EVERYWHERE,
) -> Earlier:
    """Checks the base, where each record is as it was. Raises `KbcheckError` if it cannot be checked.

    A waiver is a decision and no debt, and lapses only if it would come to cover a new figure.
    """
    linked, _, matched = assess(Change(loaded.kb, loaded.kb), entries, loaded.workspace.strays, scopes, reach)
    # What needs a base of its own was not looked for.
    debts = [
        e for e in matched.unused if not e.reason and not (e.rule in RULES and RULES[e.rule].needs_a_base)
    ]
    waivers = [entry for entry in matched.unused if entry.reason]
    lapsed = []
    if waivers:
        versions = [
            (kb, {item.key or item.path: item for item in kb.items if linked.has_read(item.path)})
            for kb in (loaded.kb, head)
        ]
        lapsed = [entry for entry in waivers if _is_used_anew(entry, *versions)]
    repaid = list(filter(looked_at(loaded, linked, selected, scopes), debts)) if debts else []
    return Earlier(loaded, matched.open, entries, repaid + lapsed)


def _with_reason(entry: BaselineEntry) -> Hashable:
    return entry.identity, entry.reason


def _still_owed(old: list[BaselineEntry], repaid: list[BaselineEntry]) -> list[BaselineEntry]:
    owed, _ = unpaired(old, repaid, lambda entry: entry, _with_reason)
    return [old[index] for index in owed]


def without_repaid(
    entries: list[BaselineEntry], earlier: Earlier | None, change: Change
) -> tuple[list[BaselineEntry], list[BaselineEntry]]:
    """Returns the entries that still count, and those that do not: a repaid debt cannot be run up again."""
    if not (earlier and earlier.repaid):
        return entries, []
    renamed = partial(entry_now, change)
    # Of two like entries, one may be repaid and pruned while the other is still owed.
    _, others = unpaired(_still_owed(earlier.entries, earlier.repaid), entries, renamed, _with_reason)
    _, new = unpaired(earlier.repaid, [entries[index] for index in others], renamed, _with_reason)
    settled = set(others).difference(others[index] for index in new)
    owed = [entry for index, entry in enumerate(entries) if index not in settled]
    return owed, [entries[index] for index in sorted(settled)]


def new_entries(
    old: list[BaselineEntry],
    repaid: list[BaselineEntry],
    owed: list[BaselineEntry],
    matched: Matched,
    change: Change,
) -> list[BaselineEntry]:
    """Returns those of the entries that count which the base did not have, or had `repaid`. A rename adds none."""
    left = _still_owed(old, repaid)
    # Entries that keep their reason are paired first, so that a new waiver does not hide behind an old debt.
    for key in (_with_reason, attrgetter("identity")):
        unused, added = unpaired(left, owed, partial(entry_now, change), key)
        left, owed = [left[index] for index in unused], [owed[index] for index in added]
    return without_followers(left, owed, matched, change)


def _with_impact(summary: SinceSummary, change: Change, linked: Linked) -> SinceSummary:
    """Adds the other files that rest on the changed ones, and counts the claims of both."""
    from validator.change.impact import affected

    paths = {item.key or item.path: item.path for item in change.after.items}
    changed = set(change.files)
    others = tuple(sorted(node for node in affected(change) if node in paths and paths[node] not in changed))
    rerun = [linked.verdicts.get(path, [0, 0, 0]) for path in {*changed, *(paths[node] for node in others)}]
    return summary._replace(
        dependents=others, claims=tuple(sum(counts[index] for counts in rerun) for index in range(3))
    )


def compare_with(
    base: Base, change: Change, earlier: Earlier | None, assessment: Assessment, *, impact: bool
) -> tuple[list[Fault], SinceSummary]:
    """Returns the faults that a change brings, and the rest of what it does to them."""
    config, current, linked = change.after.config, assessment.matched, assessment.linked
    old_config = earlier.loaded.kb.config if earlier else config
    renamed = partial(entry_now, change)
    fresh, gone = compare(earlier.open if earlier else [], old_config, current.open, config, renamed)
    # The figure, and not its finding, decides for the rules that ask about new figures.
    fresh = [fault for fault in fresh if not RULES[fault.rule].is_about_new_figures]
    fresh += (fault for fault in current.open if is_about_a_new_figure(change, fault))
    # A finding that went into the baseline is not fixed.
    _, fixed = compare(gone, old_config, current.covered, config, renamed)
    inherited = len(one_for_each_fault(current.open, config)) - len(one_for_each_fault(fresh, config))
    summary = SinceSummary(
        base.name,
        base.ref,
        change.files,
        tuple(Locator(base.tree.read).findings(one_for_each_fault(fixed, old_config), old_config)),
        max(inherited, 0),
        read=None if linked.read is None else sum(map(linked.has_read, change.after.files)),
        checked=len({item.path for item in linked.items})
        if len(linked.items) < len(change.after.items)
        else None,
    )
    return fresh, _with_impact(summary, change, linked) if impact else summary
