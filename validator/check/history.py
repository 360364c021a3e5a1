"""Sets a knowledge base's faults against those of an earlier commit."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from validator.change.revision import Base, Revision
from validator.check.baselining import assess, looked_at
from validator.check.report import SinceSummary
from validator.engine.baseline import Entry, added_entries
from validator.engine.gate import active_rules, compare, one_for_each_fault
from validator.engine.locate import Locator
from validator.engine.session import Assessment
from validator.items import Item
from validator.kb.snapshot import Snapshot
from validator.model import Fault, KbcheckError
from validator.rules import RULES
from validator.rules.base import TEXT
from validator.workspace.baseline_file import baseline_entries
from validator.workspace.cache import Cache
from validator.workspace.loading import Loaded, RunSettings, load, with_opted_in


class Earlier(NamedTuple):
    """The base, checked under its own configuration. `repaid` are its entries that no fault needed."""

    loaded: Loaded
    open: list[Fault]
    repaid: list[Entry]


def load_base(
    base: Base,
    selected: frozenset[str],
    head: Loaded,
    settings: RunSettings,
    cache: Cache,
    read: Collection[str] | None,
) -> Loaded:
    """Raises `KbcheckError` if it cannot be. What the change opts in to is asked of it too."""
    if base.workspace is None:
        raise KbcheckError(base.problem)
    workspace = with_opted_in(base.workspace, head.session.analyser.rules)
    loaded = load(workspace, active_rules(selected, workspace.config), settings, cache, read=read)
    loaded.kb.added = ()  # there, each record is as it was
    return loaded


def _is_used_anew(entry: Entry, *versions: tuple[Snapshot, dict[str, Item]]) -> bool:
    """Whether a record or a document has more of the text that a waiver is about."""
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
    head: Loaded,
    selected: frozenset[str],
    entries: list[Entry],
    scopes: frozenset[str] = frozenset(),
) -> Earlier:
    """A waiver is a decision and no debt, and lapses only if it would come to cover a new figure."""
    linked, _, matched = assess(loaded, entries, scopes)
    # What needs a base of its own was not looked for.
    debts = [e for e in matched.unused if not e.reason and not (e.rule in RULES and RULES[e.rule].before)]
    waivers = [entry for entry in matched.unused if entry.reason]
    versions = [
        (each.kb, {item.key or item.path: item for item in each.kb.items if head.has_read(item.path)})
        for each in ((loaded, head) if waivers else ())
    ]
    lapsed = [entry for entry in waivers if _is_used_anew(entry, *versions)]
    repaid = list(filter(looked_at(loaded, linked, selected, scopes), debts)) if debts else []
    return Earlier(loaded, matched.open, repaid + lapsed)


def without_repaid(entries: list[Entry], repaid: list[Entry]) -> tuple[list[Entry], list[Entry]]:
    """The entries that still count, and those that do not: a debt that was repaid cannot be run up again."""
    left = Counter((entry.identity, entry.reason) for entry in repaid)
    parts: tuple[list[Entry], list[Entry]] = ([], [])
    for entry in entries if repaid else ():
        left[entry.identity, entry.reason] -= 1
        parts[left[entry.identity, entry.reason] >= 0].append(entry)
    return parts if repaid else (entries, [])


def new_entries(base: Base, entries: list[Entry], renamed: dict[str, str]) -> list[Entry]:
    """The baseline's entries that the base did not have. Renaming a record adds none."""
    try:
        old = baseline_entries(base.tree)
    except KbcheckError:
        old = []
    added = added_entries(old, entries)
    old = [entry._replace(record=renamed.get(entry.record, entry.record)) for entry in old]
    for before, after in renamed.items() if added else ():
        if "." not in before[-9:] or not base.tree.exists(before):  # a document has no id
            old = [entry.with_id(before.partition("/")[2], after.partition("/")[2]) for entry in old]
    return min(added, added_entries(old, entries), key=len)


def _with_impact(
    change: SinceSummary, old: Loaded | None, new: Loaded, assessment: Assessment
) -> SinceSummary:
    from validator.kb.graph import dependents, reference_graph
    from validator.query.quotes import with_quotes

    reached: dict[str, int] = {}
    for loaded in filter(None, (old, new)):
        files = filter(None, map(loaded.kb.files.get, change.files))
        changed = [item for file in files for item in file.items]
        graph = with_quotes(reference_graph(loaded.kb), loaded.kb, changed)
        reached |= dependents(graph, list(map(loaded.kb.node_of, changed)))
    paths, changed_paths = (
        {facts.key or facts.path: facts.path for facts in new.kb.items},
        set(change.files),
    )
    others = tuple(sorted(node for node in reached if node in paths and paths[node] not in changed_paths))
    rerun = [
        assessment.linked.verdicts.get(path, [0, 0, 0])
        for path in {*change.files, *map(paths.__getitem__, others)}
    ]
    return change._replace(
        dependents=others, claims=tuple(sum(counts[i] for counts in rerun) for i in range(3))
    )


def compare_with(
    base: Base,
    revision: Revision,
    earlier: Earlier | None,
    new: Loaded,
    assessment: Assessment,
    *,
    impact: bool,
) -> tuple[list[Fault], SinceSummary]:
    """The faults that the change brings, and the rest of what it does to them."""
    config, current = new.kb.config, assessment.matched
    old_config = earlier.loaded.kb.config if earlier else config
    fresh, gone = compare(earlier.open if earlier else [], old_config, current.open, config, revision.renamed)
    # A finding that went into the baseline is not fixed.
    fixed = one_for_each_fault(
        compare(gone, old_config, current.covered, config, revision.renamed)[1], old_config
    )
    inherited = len(one_for_each_fault(current.open, config)) - len(one_for_each_fault(fresh, config))
    change = SinceSummary(
        base.name,
        revision.files,
        tuple(Locator(base.tree.read).findings(fixed, old_config)),
        max(inherited, 0),
        read=None if new.read is None else sum(path in new.read for path in new.kb.files),
    )
    return fresh, _with_impact(
        change, earlier.loaded if earlier else None, new, assessment
    ) if impact else change
