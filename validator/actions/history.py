"""Compares a knowledge base with an earlier commit of itself."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from validator.actions.baselining import Assessment, assess
from validator.actions.loading import Loaded, RunSettings, load
from validator.actions.report import Change
from validator.engine.baseline import Entry, added_entries, moved_documents
from validator.engine.gate import active_rules, compare
from validator.engine.locate import Locator
from validator.kb.graph import dependents, reference_graph
from validator.model import Fault, KbcheckError
from validator.syntax.errors import ReadError
from validator.workspace.baseline_file import baseline_entries
from validator.workspace.cache import Cache
from validator.workspace.discovery import open_workspace
from validator.workspace.git import GitTree, Repository
from validator.workspace.tree import Tree

_SAME_RECORD_OVERLAP = 0.6
_MAX_RENAME_PAIRS = 2500


class Compared(NamedTuple):
    fresh: list[Fault]
    added_entries: list[Entry]
    change: Change
    notices: list[str]


@contextmanager
def tree_at(repository: Repository, ref: str) -> Iterator[tuple[GitTree, str]]:
    """The merge base with `ref`, and its name."""
    commit = repository.merge_base(ref)
    tree = GitTree(repository, repository.commit_entries(commit))
    try:
        yield tree, f"{ref} ({commit[:10]})" if commit else f"{ref} (no commit yet)"
    finally:
        tree.close()


def _lines(tree: Tree, path: str) -> set[bytes]:
    try:
        return {line.strip() for line in tree.read(path).splitlines()}
    except ReadError:
        return set()


def renamed_records(base: Tree, before: dict[str, str], head: Tree, after: dict[str, str]) -> dict[str, str]:
    """New keys by old, for records that vanished while nearly the same text appeared under another key."""
    gone, new = sorted(before.keys() - after.keys()), sorted(after.keys() - before.keys())
    if not gone or len(gone) * len(new) > _MAX_RENAME_PAIRS:
        return {}
    texts = {key: _lines(head, after[key]) for key in new}
    renamed = {}
    for key in gone:
        old = _lines(base, before[key])
        peers = [other for other in texts if other.partition("/")[0] == key.partition("/")[0]]
        overlaps = [(len(old & texts[other]) / max(len(old), len(texts[other]), 1), other) for other in peers]
        if overlaps and max(overlaps)[0] >= _SAME_RECORD_OVERLAP:
            renamed[key] = max(overlaps)[1]
            del texts[renamed[key]]
    return renamed


def _keys(loaded: Loaded) -> dict[str, str]:
    return {facts.key: facts.path for facts in loaded.corpus.records if facts.key}


def _documents(loaded: Loaded) -> list[str]:
    return [facts.path for facts in loaded.corpus.files if not facts.type]


def new_entries(base: Tree, entries: list[Entry], renamed: dict[str, str]) -> list[Entry]:
    """The baseline's entries that the base did not have. Renaming a record adds none."""
    try:
        old = baseline_entries(base)
    except KbcheckError:
        old = []
    added = added_entries(old, entries)
    ids = [(before.partition("/")[2], after.partition("/")[2]) for before, after in renamed.items()]
    old = [entry._replace(record=renamed.get(entry.record, entry.record)) for entry in old]
    for before, after in ids:
        old = [entry.with_id(before, after) for entry in old]
    return min(added, added_entries(old, entries), key=len)


def _impact(change: Change, old: Loaded | None, new: Loaded, assessment: Assessment) -> Change:
    reached: dict[str, int] = {}
    for loaded in filter(None, (old, new)):
        by_path = loaded.corpus.by_path
        nodes = [by_path[path].key or path for path in change.files if path in by_path]
        reached |= dependents(reference_graph(loaded.corpus), nodes)
    paths = {facts.key or facts.path: facts.path for facts in new.corpus.files}
    others = tuple(sorted(node for node in reached if node in paths and paths[node] not in change.files))
    rerun = [
        assessment.linked.verdicts.get(path, [0, 0, 0])
        for path in (*change.files, *map(paths.__getitem__, others))
    ]
    return change._replace(
        dependents=others, claims=tuple(sum(counts[i] for counts in rerun) for i in range(3))
    )


def compare_with(
    base: Tree,
    name: str,
    new: Loaded,
    assessment: Assessment,
    selected: frozenset[str],
    settings: RunSettings,
    cache: Cache,
    *,
    use_baseline: bool,
    impact: bool,
) -> Compared:
    old, before, notices = None, [], []
    try:
        workspace = open_workspace(
            base, (path for path, kind in new.workspace.files.items() if not kind and base.exists(path))
        )
        if not workspace.has_records:
            notices.append(f"{name} has no records under this root, so every finding counts as new")
        rules = active_rules(selected, workspace.config)
        old = load(workspace, rules, settings, cache)
        before = assess(old, rules, use_baseline=use_baseline).matched.open
    except KbcheckError as error:
        old = None
        notices.append(f"{name} cannot be checked, so every finding counts as new: {error.message}")
    config, current = new.corpus.config, assessment.matched
    renamed = renamed_records(base, _keys(old), new.workspace.tree, _keys(new)) if old else {}
    renamed |= moved_documents(_documents(old), _documents(new)) if old else {}
    old_config = old.corpus.config if old else config
    fresh, gone = compare(before, old_config, current.open, config, renamed)
    # A finding that went into the baseline is not fixed.
    fixed = compare(gone, old_config, current.covered, config, renamed)[1]
    old_digests = old.digests if old else {}
    files = sorted(
        path
        for path in old_digests.keys() | new.digests.keys()
        if old_digests.get(path, "") != new.digests.get(path, "")
    )
    change = Change(
        name,
        tuple(files),
        tuple(Locator(base.read).findings(fixed, old_config)),
        len(current.open) - len(fresh),
    )
    added = new_entries(base, assessment.entries, renamed) if assessment.entries else []
    return Compared(fresh, added, _impact(change, old, new, assessment) if impact else change, notices)


def staged_entries(repository: Repository, new: Loaded, entries: list[Entry]) -> list[Entry]:
    """The entries that the coming commit adds to the baseline."""
    with tree_at(repository, "HEAD") as (base, _):
        added = new_entries(base, entries, {})
        if not added:
            return []
        try:
            old = open_workspace(base)
        except KbcheckError:
            return added
        loaded = load(old, frozenset(), RunSettings(cache=False))
        return new_entries(
            base, entries, renamed_records(base, _keys(loaded), new.workspace.tree, _keys(new))
        )
