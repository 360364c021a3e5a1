"""Sets a knowledge base's faults against its baseline, and writes the baseline."""

from collections.abc import Callable
from typing import NamedTuple

from validator.actions.loading import Loaded
from validator.engine import baseline
from validator.engine.baseline import BASELINE_FILE, Entry, Matched
from validator.engine.gate import concerns, counted, within
from validator.engine.link import Linked
from validator.kb.layout import DOCUMENT_SUFFIXES
from validator.model import FileChange, KbcheckError
from validator.rules import RULES
from validator.workspace.baseline_file import baseline_content, baseline_entries


def current_entries(loaded: Loaded) -> list[Entry]:
    """The baseline's entries, with those of a document that has moved following it."""
    tree = loaded.workspace.tree
    entries = baseline_entries(tree)
    named = {entry.record for entry in entries if entry.record.lower().endswith(DOCUMENT_SUFFIXES)}
    present = [
        *(facts.path for facts in loaded.corpus.files if not facts.type),
        *filter(tree.exists, named),
    ]
    moved = baseline.moved_documents(named, present)
    return [
        entry._replace(record=moved[entry.record]) if entry.record in moved else entry for entry in entries
    ]


class Assessment(NamedTuple):
    linked: Linked
    entries: list[Entry]
    matched: Matched


def assess(loaded: Loaded, rules: frozenset[str], *, use_baseline: bool = True) -> Assessment:
    linked = loaded.session.link()
    faults = counted([*linked.faults, *loaded.workspace.strays], rules, loaded.corpus.config)
    entries = current_entries(loaded) if use_baseline else []
    return Assessment(linked, entries, baseline.match(faults, entries, rules.__contains__))


def looked_at(loaded: Loaded, selected: frozenset[str], scopes: tuple[str, ...]) -> Callable[[Entry], bool]:
    """Whether this run would have found an entry's fault, were it still there."""
    files = {facts.key or facts.path: facts for facts in loaded.corpus.files}
    is_whole = selected == frozenset(RULES)
    # A reference or a claim may only seem mended because the record at its other end is unreadable.
    is_blind = any(not facts.readable for facts in loaded.corpus.records)

    types = [loaded.corpus.config.types[facts.type] for facts in loaded.corpus.records if not facts.readable]
    blind_labels = {kind.label for kind in types if kind.id_field and not kind.id_matches_file}

    def was_looked_at(entry: Entry) -> bool:
        if not is_whole and entry.rule not in selected:
            return False
        facts = files.get(entry.record)
        if facts is None:
            # A document that is checked only when it is named, or a record whose id cannot be read.
            is_unread = entry.record.lower().endswith(DOCUMENT_SUFFIXES) and loaded.workspace.tree.exists(
                entry.record
            )
            return (
                within(entry.record, scopes)
                and not is_unread
                and entry.record.partition("/")[0] not in blind_labels
            )
        rule = RULES.get(entry.rule)
        return (
            within(facts.path, scopes)
            and (facts.readable or bool(rule and rule.is_about_reading))
            and not (is_blind and rule and rule.reads_others)
        )

    return was_looked_at


class BaselinePlan(NamedTuple):
    changes: list[FileChange]
    total: int
    added: int
    removed: list[Entry]


def plan_baseline(
    loaded: Loaded,
    selected: frozenset[str],
    rules: frozenset[str],
    scopes: tuple[str, ...],
    *,
    prune_only: bool,
) -> BaselinePlan:
    assessment = assess(loaded, rules)
    if crashes := loaded.crashes + assessment.linked.crashes:
        raise KbcheckError(crashes[0], "the baseline was left as it is")
    was_looked_at, matched = looked_at(loaded, selected, scopes), assessment.matched
    removed = [entry for entry in matched.unused if was_looked_at(entry)]
    added = (
        [] if prune_only else [baseline.entry_for(fault) for fault in matched.open if concerns(fault, scopes)]
    )
    entries = [*matched.used, *(entry for entry in matched.unused if not was_looked_at(entry)), *added]
    before = baseline_content(loaded.workspace.tree)
    after = baseline.write_baseline(entries, before)
    is_needed = after != before and not (prune_only and not removed)
    return BaselinePlan(
        [FileChange(BASELINE_FILE, before, after)] if is_needed else [], len(entries), len(added), removed
    )
