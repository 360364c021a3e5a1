"""Sets a knowledge base's faults against its baseline, and writes the baseline."""

from collections.abc import Callable
from typing import NamedTuple

from validator.engine import baseline
from validator.engine.baseline import BASELINE_FILE, Entry, Matched
from validator.engine.gate import concerns, counted, within
from validator.engine.link import Linked, link
from validator.model import FileChange, KbcheckError
from validator.rules import RULES
from validator.syntax.errors import ReadError
from validator.workspace.discovery import DOCUMENT_SUFFIXES
from validator.workspace.survey import Survey
from validator.workspace.tree import Tree

MAX_BASELINE_BYTES = 64 * 2**20


def baseline_content(tree: Tree) -> bytes | None:
    if not tree.exists(BASELINE_FILE):
        return None
    try:
        content = tree.read(BASELINE_FILE, MAX_BASELINE_BYTES)
    except ReadError as error:
        raise KbcheckError(f"{BASELINE_FILE}: {error.message}", error.help) from None
    if len(content) > MAX_BASELINE_BYTES:
        raise KbcheckError(f"{BASELINE_FILE} is larger than the limit of {MAX_BASELINE_BYTES // 2**20} MiB")
    return content


def baseline_entries(tree: Tree) -> list[Entry]:
    content = baseline_content(tree)
    return [] if content is None else baseline.read_baseline(content)


def current_entries(surveyed: Survey) -> list[Entry]:
    """The baseline's entries, with those of a document that has moved following it."""
    tree = surveyed.workspace.tree
    entries = baseline_entries(tree)
    named = {entry.record for entry in entries if entry.record.lower().endswith(DOCUMENT_SUFFIXES)}
    present = [
        *(facts.path for facts in surveyed.corpus.files if not facts.type),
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


def assess(surveyed: Survey, rules: frozenset[str], *, use_baseline: bool = True) -> Assessment:
    linked = link(surveyed.corpus, rules)
    faults = counted([*linked.faults, *surveyed.workspace.strays], rules, surveyed.corpus.config)
    entries = current_entries(surveyed) if use_baseline else []
    return Assessment(linked, entries, baseline.match(faults, entries, rules.__contains__))


def looked_at(surveyed: Survey, selected: frozenset[str], scopes: tuple[str, ...]) -> Callable[[Entry], bool]:
    """Whether this run would have found an entry's fault, were it still there."""
    files = {facts.key or facts.path: facts for facts in surveyed.corpus.files}
    is_whole = selected == frozenset(RULES)
    # A reference or a claim may only seem mended because the record at its other end is unreadable.
    is_blind = any(not facts.readable for facts in surveyed.corpus.records)

    types = [
        surveyed.corpus.config.types[facts.type] for facts in surveyed.corpus.records if not facts.readable
    ]
    blind_labels = {kind.label for kind in types if kind.id_field and not kind.id_matches_file}

    def was_looked_at(entry: Entry) -> bool:
        if not is_whole and entry.rule not in selected:
            return False
        facts = files.get(entry.record)
        if facts is None:
            # A document that is checked only when it is named, or a record whose id cannot be read.
            is_unread = entry.record.lower().endswith(DOCUMENT_SUFFIXES) and surveyed.workspace.tree.exists(
                entry.record
            )
            return (
                within(entry.record, scopes)
                and not is_unread
                and entry.record.partition("/")[0] not in blind_labels
            )
        reads_others = entry.rule in ("claim-declared", "claim-fact", "ref-cycle")
        return (
            within(facts.path, scopes)
            and (facts.readable or entry.rule.startswith("file"))
            and not (is_blind and reads_others)
        )

    return was_looked_at


class BaselinePlan(NamedTuple):
    changes: list[FileChange]
    total: int
    added: int
    removed: list[Entry]


def plan_baseline(
    surveyed: Survey,
    selected: frozenset[str],
    rules: frozenset[str],
    scopes: tuple[str, ...],
    *,
    prune_only: bool,
) -> BaselinePlan:
    assessment = assess(surveyed, rules)
    if crashes := surveyed.crashes + assessment.linked.crashes:
        raise KbcheckError(crashes[0], "the baseline was left as it is")
    was_looked_at, matched = looked_at(surveyed, selected, scopes), assessment.matched
    removed = [entry for entry in matched.unused if was_looked_at(entry)]
    added = (
        [] if prune_only else [baseline.entry_for(fault) for fault in matched.open if concerns(fault, scopes)]
    )
    entries = [*matched.used, *(entry for entry in matched.unused if not was_looked_at(entry)), *added]
    before = baseline_content(surveyed.workspace.tree)
    after = baseline.write_baseline(entries, before)
    is_needed = after != before and not (prune_only and not removed)
    return BaselinePlan(
        [FileChange(BASELINE_FILE, before, after)] if is_needed else [], len(entries), len(added), removed
    )
