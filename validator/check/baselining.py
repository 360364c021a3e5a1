"""Sets a knowledge base's faults against its baseline, and writes the baseline."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from validator.engine import baseline
from validator.engine.assess import Assessment, assess, without_old_figures
from validator.engine.baseline import BASELINE_FILE, BaselineEntry
from validator.engine.gate import (
    concerns,
    enabled,
    one_for_each_fault,
    severity_of,
    twins_of,
    within,
)
from validator.engine.link import Linked, link
from validator.engine.locate import Locator
from validator.items import Item
from validator.kb.change import Change
from validator.kb.layout import DOCUMENT_SUFFIXES
from validator.kb.renames import moved_documents
from validator.kb.snapshot import Snapshot
from validator.kb.text_limits import paths_cut_short
from validator.model import OFF, Fault, FileChange, Finding, KbcheckError, join_words
from validator.rules import RULES
from validator.workspace.baseline_file import baseline_content, baseline_entries
from validator.workspace.loading import Loaded


def current_entries(loaded: Loaded) -> list[BaselineEntry]:
    """Returns the baseline's entries. Those of a document that has moved get its new path."""
    tree = loaded.workspace.tree
    entries = baseline_entries(tree)
    named = {entry.record for entry in entries if entry.record.lower().endswith(DOCUMENT_SUFFIXES)}
    present = [
        *(item.path for item in loaded.kb.items if not item.type),
        *filter(tree.exists, named),
    ]
    moved = moved_documents(named, present)
    return [
        entry._replace(record=moved[entry.record]) if entry.record in moved else entry for entry in entries
    ]


def assess_loaded(
    loaded: Loaded, entries: list[BaselineEntry], scopes: frozenset[str] = frozenset()
) -> Assessment:
    """Checks a knowledge base that has no base. With `scopes`, the faults of other files may be missing."""
    return assess(Change(loaded.kb), entries, loaded.workspace.strays, scopes)


def _switched_off(loaded: Loaded, item: Item | None) -> set[tuple[str, str]]:
    """Returns the rules and fields of an item's configured checks whose own severity is off."""
    if not (item and (kind := loaded.kb.config.types.get(item.type))):
        return set()
    return {(rule.name, field) for rule in RULES.values() for field in rule.fields_off(kind)}


def looked_at(
    loaded: Loaded, linked: Linked, selected: frozenset[str], scopes: frozenset[str]
) -> Callable[[BaselineEntry], bool]:
    """Returns a test of whether this run would have found an entry's fault, were it still there."""
    files = {item.key or item.path: item for item in loaded.kb.items}
    is_whole = selected == frozenset(RULES)
    cut_short = paths_cut_short(linked.faults)
    checked = {item.path for item in linked.items}
    # A reference or a claim may only seem mended because the record at its other end is unreadable.
    is_blind = any(not item.readable for item in loaded.kb.records)

    types = [loaded.kb.config.types[item.type] for item in loaded.kb.records if not item.readable]
    blind_labels = {kind.label for kind in types if kind.id_is_field or kind.records}

    def was_looked_at(entry: BaselineEntry) -> bool:
        if not is_whole and entry.rule not in selected:
            return False
        item, rule = files.get(entry.record), RULES.get(entry.rule)
        if rule and severity_of(rule.name, item.path if item else entry.record, loaded.kb.config) == OFF:
            return False
        if item and item.path not in checked and not (rule and rule.check_all and not rule.collect):
            return False
        if item and rule and (rule.read or rule.is_about_reading) and not linked.has_read(item.path):
            return False
        if rule and item and item.readable and rule.lasts(loaded.kb, item, entry.value):
            return False
        if item is None and loaded.workspace.has_gaps:
            return False
        if (entry.rule, entry.field) in _switched_off(loaded, item):
            return False
        if item is None:
            # A document that is checked only when it is named, or a record whose id cannot be read.
            is_unread = entry.record.lower().endswith(DOCUMENT_SUFFIXES) and loaded.workspace.tree.exists(
                entry.record
            )
            return (
                within(entry.record, scopes)
                and not is_unread
                and entry.record.partition("/")[0] not in blind_labels
            )
        return (
            within(item.path, scopes)
            and ((item.readable and item.path not in cut_short) or bool(rule and rule.is_about_reading))
            and not (is_blind and rule and rule.reads_others)
        )

    return was_looked_at


class BaselinePlan(NamedTuple):
    """A planned rewrite of the baseline. `total` counts the entries that it would then have."""

    changes: list[FileChange]
    total: int
    added: list[BaselineEntry]
    removed: list[BaselineEntry]
    findings: int  # as `check` counts them: two rules may see one fault, and each has an entry


def plan_baseline(
    loaded: Loaded,
    selected: frozenset[str],
    scopes: frozenset[str],
    *,
    prune_only: bool,
) -> BaselinePlan:
    """Plans a baseline that covers the faults within `scopes`, without the entries that are seen to be stale.

    With `prune_only`, it adds no entry. Raises `KbcheckError` if the check met an internal error.
    """
    assessment = assess_loaded(loaded, current_entries(loaded))
    if crashes := loaded.crashes + assessment.linked.crashes:
        raise KbcheckError(crashes[0], "the baseline was left as it is")
    matched = assessment.matched
    was_looked_at = looked_at(loaded, assessment.linked, selected, scopes)
    removed = [entry for entry in matched.unused if was_looked_at(entry)]
    new_faults = [] if prune_only else [fault for fault in matched.open if concerns(fault, scopes)]
    added = [baseline.entry_for(fault) for fault in new_faults]
    entries = [*matched.used, *(entry for entry in matched.unused if not was_looked_at(entry)), *added]
    held = [*matched.covered, *new_faults]
    before = baseline_content(loaded.workspace.tree)
    after = baseline.write_baseline(entries, before)
    is_needed = after != before and not (prune_only and not removed)
    return BaselinePlan(
        [FileChange(BASELINE_FILE, before, after)] if is_needed else [],
        len(entries),
        added,
        removed,
        len(entries) - len(held) + len(one_for_each_fault(held, loaded.kb.config)),
    )


def pruned_after(
    loaded: Loaded, changes: Sequence[FileChange], base: Snapshot | None = None
) -> list[FileChange]:
    """Returns the change that removes the baseline's entries which these edits settle. What was stale before stays."""
    entries = current_entries(loaded) if changes else []
    if not entries:
        return []
    paths = [change.path for change in changes]
    before, after = (
        baseline.match(enabled(link(Change(kb, base), paths).faults, kb.rules, kb.config), entries)
        for kb in (loaded.kb, loaded.kb.with_changes(changes))
    )
    settled = set(map(id, before.used)) - set(map(id, after.used))
    content = baseline_content(loaded.workspace.tree)
    kept = [entry for entry in entries if id(entry) not in settled]
    return [FileChange(BASELINE_FILE, content, baseline.write_baseline(kept, content))] if settled else []


class Waiver(NamedTuple):
    """A planned waiver: the change to the baseline, the finding that it waives, and the entries that it writes."""

    changes: list[FileChange]
    finding: Finding
    entries: list[BaselineEntry]


def plan_waiver(
    loaded: Loaded, change: Change, path: str, line: int, column: int | None, reason: str
) -> Waiver:
    """Plans a waiver for the finding at a line. One that the baseline already holds gets the reason instead.

    Raises `KbcheckError` if there is no finding there, or if several different ones are.
    """
    config = loaded.kb.config
    locator = Locator(loaded.workspace.tree.read)
    entries = current_entries(loaded)
    linked, _, matched = assess(change, entries, loaded.workspace.strays, frozenset([path]))
    if crashes := loaded.crashes + linked.crashes:
        raise KbcheckError(crashes[0], "the baseline was left as it is")

    def at_the_place(faults: list[Fault]) -> list[Fault]:
        own = one_for_each_fault([fault for fault in faults if fault.place.path == path], config)
        regions = [(fault, locator.region(fault.place)) for fault in own]
        starting = [f for f, region in regions if region.line == line and column in (None, region.column)]
        point = (line, column or 0)
        return starting or [
            fault
            for fault, region in regions
            if (region.line, region.column) <= point < (region.end_line, region.end_column)
        ]

    found = at_the_place(matched.open) or at_the_place(matched.covered)
    if change.before:
        found = without_old_figures(change, found) or found  # as `check --since` shows them
    findings = locator.findings(found, config)
    if not found:
        lines = sorted({locator.region(f.place).line for f in matched.open if f.place.path == path})
        hint = (
            f"that file has findings on line {join_words(map(str, lines))}" if lines else "that file has none"
        )
        position = f"{line}:{column}" if column else str(line)
        raise KbcheckError(f"there is no finding at {path}:{position}", hint)
    if len({baseline.entry_for(fault).identity for fault in found}) > 1:
        choices = (f"{path}:{finding.line}:{finding.column} ({finding.rule})" for finding in findings)
        advice = "--select the rule" if column else "add the column, or --select the rule"
        raise KbcheckError(
            f"there are {len(found)} findings at {path}:{line}",
            f"{advice}: {join_words(choices, 'or')}",
        )
    if found[0] in matched.open:
        old = None
        faults = [found[0], *twins_of(found[0], matched.open)]
    else:
        old = matched.used[matched.covered.index(found[0])]
        faults = found[:1]
    added = [baseline.entry_for(fault)._replace(reason=reason) for fault in faults]
    content = baseline_content(loaded.workspace.tree)
    after = baseline.write_baseline([*(entry for entry in entries if entry is not old), *added], content)
    if after == content:
        return Waiver([], findings[0], added)
    return Waiver([FileChange(BASELINE_FILE, content, after)], findings[0], added)
