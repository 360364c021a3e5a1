"""Checks the knowledge base that a rename would leave, before anything is written."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from validator.check.baselining import assess_loaded, current_entries
from validator.config.definitions import Config
from validator.engine import baseline
from validator.engine.baseline import BaselineEntry, entry_for
from validator.engine.gate import active_rules, fault_severity, one_for_each_fault
from validator.engine.locate import Locator
from validator.fix.rewrite import Rewrite
from validator.items import WORKING, Item
from validator.model import ERROR, OFF, Fault, FileChange, KbcheckError, plural
from validator.rules import RULES, expand, ref_link, view_stale
from validator.rules.base import RECORD_ID
from validator.workspace.baseline_file import baseline_content
from validator.workspace.discovery import open_workspace
from validator.workspace.loading import Loaded, load
from validator.workspace.tree import Overlay, Tree

_LINK_TARGET = re.compile(r"(?<=\[\[)[^\[\]|#\\]+")
_MOST_SHOWN = 5


class Renaming(NamedTuple):
    """What is renamed, and the references that are rewritten. A document's `new_name` is its new path."""

    old: Item
    new_name: str
    new_path: str
    rewrites: Sequence[Rewrite]
    is_merge: bool = False

    def moved(self, name: str) -> str:
        """Returns what a record or a file will be called in the baseline."""
        if name == (self.old.key or self.old.path):
            return self.new_name
        return self.new_path + WORKING if name == self.old.path + WORKING else name


class _Planned(Overlay):
    """A tree after some changes, without the folders that they leave empty, as a clone would have it."""

    def __init__(self, base: Tree, contents: dict[str, bytes | None]) -> None:
        super().__init__(base, contents)
        self._deleted = [path for path, content in contents.items() if content is None]

    def exists(self, path: str) -> bool:
        if any(each.startswith(path + "/") for each in self._deleted):
            return any(self.walk(path))
        return super().exists(path)


def rules_for_renaming(config: Config) -> frozenset[str]:
    """Returns the rules that a rename runs: those that are on, and those that find references."""
    return active_rules(frozenset(RULES), config) | expand(["ref"])


def with_all_rules(loaded: Loaded) -> Loaded:
    """Returns the knowledge base, loaded for the rules that a rename runs."""
    rules = rules_for_renaming(loaded.kb.config)
    if loaded.kb.rules == rules:
        return loaded
    return load(loaded.workspace, rules, loaded.store.settings, loaded.store.cache)


def loaded_after(loaded: Loaded, changes: Sequence[FileChange]) -> Loaded:
    """Returns the knowledge base as the changes would leave it, with its configuration read anew."""
    tree = loaded.workspace.tree
    contents = {change.path: change.after for change in changes}
    for path in loaded.kb.files:
        if (target := tree.link_target(path)) in contents:
            contents[path] = contents[target]
    workspace = open_workspace(_Planned(tree, contents))
    return load(workspace, loaded.kb.rules, loaded.store.settings, loaded.store.cache)


def _faults(loaded: Loaded) -> tuple[list[Fault], list[Fault]]:
    """Returns the faults that count, and the broken links whose rule is off, of which a rename adds none either."""
    linked, faults, _ = assess_loaded(loaded, [])
    if crashes := loaded.crashes + linked.crashes:
        raise KbcheckError(crashes[0], "nothing was changed")
    # A new id may move a row. `refresh` does that, on the main branch.
    faults = [fault for fault in faults if fault.rule != view_stale.RULE.name]
    links = (fault for fault in linked.faults if fault.rule == ref_link.RULE.name)
    return faults, [fault for fault in links if fault_severity(fault, loaded.kb.config) == OFF]


def _new_values(renaming: Renaming) -> dict[str, dict[str, str]]:
    """Returns the new value of each rewritten reference by its old one, for each record or file."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for use, values, *_ in renaming.rewrites:
        found[use.source.key or use.source.path][use.value] = values[0] if values else use.value
    return found


def _pair(
    before: list[Fault],
    after: list[Fault],
    renaming: Renaming,
    key: Callable[[BaselineEntry, Fault], Hashable],
    successors: dict[int, Fault],
) -> list[Fault]:
    """Notes in `successors` each fault of `after` that has the key of one of `before`, and returns the others."""
    waiting: dict[Hashable, deque[Fault]] = defaultdict(deque)
    for fault in before:
        if id(fault) not in successors:
            entry = entry_for(fault)
            waiting[key(entry._replace(record=renaming.moved(entry.record)), fault)].append(fault)
    others = []
    for fault in after:
        if earlier := waiting.get(key(entry_for(fault), fault)):
            successors[id(earlier.popleft())] = fault
        else:
            others.append(fault)
    return others


def _successors(
    before: list[Fault], after: list[Fault], renaming: Renaming
) -> tuple[dict[int, Fault], list[Fault]]:
    """Returns the fault that each earlier one becomes, by the earlier one's `id`, and the faults that are new."""

    def place(entry: BaselineEntry, fault: Fault) -> Hashable:
        # Which record of a cycle or of two duplicates has the finding depends on their ids.
        return fault.rule if RULES[fault.rule].is_shared else entry._replace(value=None).identity

    new_values = _new_values(renaming)

    def may_be_reworded(fault: Fault) -> bool:
        if RULES[fault.rule].is_shared and fault.record == renaming.old.key:
            return True
        names = new_values.get(fault.record or fault.place.path, {})
        said = f"{fault.value} {fault.message}"
        return any(name in said for name in (renaming.old.id or renaming.old.path, *names))

    # What a merged duplicate had comes last, so that the record which stays keeps its own.
    before = sorted(before, key=lambda fault: fault.record == renaming.old.key)
    successors: dict[int, Fault] = {}
    new = _pair(before, after, renaming, lambda entry, _: entry.identity, successors)
    new = _pair(before, new, renaming, lambda entry, fault: (place(entry, fault), fault.message), successors)
    new = _pair(list(filter(may_be_reworded, before)), new, renaming, place, successors)
    return successors, new


def _refusal(faults: list[Fault], after: Loaded) -> KbcheckError:
    config, locator = after.kb.config, Locator(after.workspace.tree.read)
    faults = one_for_each_fault(faults, config)
    shown = [
        f"{fault.place.path}:{locator.region(fault.place).line}: {fault.message} ({fault.rule})"
        for fault in faults[:_MOST_SHOWN]
    ]
    if len(faults) > _MOST_SHOWN:
        shown.append(f"and {len(faults) - _MOST_SHOWN} more")
    return KbcheckError(
        f"nothing was changed, since this would bring {plural(len(faults), 'new finding')}: {'; '.join(shown)}",
        "edit those places first, or choose another name",
    )


def _followed(entry: BaselineEntry, before: Fault, after: Fault) -> BaselineEntry:
    """Returns an entry for the fault that its own has become. Its wording stays if the fault's does."""
    was, now = entry_for(before), entry_for(after)
    if was._replace(record=now.record).identity == now.identity:
        return entry._replace(record=now.record)
    return now._replace(reason=entry.reason)


def _idle_entries(entries: list[BaselineEntry], renaming: Renaming) -> Iterator[BaselineEntry]:
    """Yields the entries that cover no fault today, such as those of a rule that is off, as they will be."""
    new_values = _new_values(renaming)
    for entry in entries:
        if renaming.is_merge and entry.record == renaming.old.key:
            continue
        value, names = entry.value, new_values.get(entry.record, {})
        if entry.value_is == RECORD_ID and entry.record == renaming.old.key and value == renaming.old.id:
            value = renaming.new_name.partition("/")[2]
        elif isinstance(value, str):
            value = names.get(value, value) if entry.value_is == RECORD_ID else _relinked(value, names)
        yield entry._replace(record=renaming.moved(entry.record), value=value)


def _relinked(text: str, names: Mapping[str, str]) -> str:
    """Returns a text in which each `[[target]]` that is one of `names` has its new value."""

    def new_target(found: re.Match[str]) -> str:
        target = found[0].strip()
        return found[0].replace(target, names.get(target, target))

    return _LINK_TARGET.sub(new_target, text)


def checked_baseline(before: Loaded, after: Loaded, renaming: Renaming) -> list[FileChange]:
    """Returns the change, if any, by which the baseline's entries follow their findings.

    Raises `KbcheckError` if the rename would bring a finding, or make an error of a warning.
    """
    entries = current_entries(before)
    (counted, unreported), (counted_after, unreported_after) = _faults(before), _faults(after)
    matched = baseline.match(counted, entries)
    successors, new = _successors([*counted, *unreported], [*counted_after, *unreported_after], renaming)
    for fault in (*matched.open, *unreported):
        if successor := successors.get(id(fault)):
            was, now = fault_severity(fault, before.kb.config), fault_severity(successor, after.kb.config)
            if was != now and (was == OFF or now == ERROR):
                new.append(successor)
    if new:
        raise _refusal(new, after)
    kept = [
        _followed(entry, fault, successors[id(fault)])
        for entry, fault in zip(matched.used, matched.covered, strict=True)
        if id(fault) in successors
    ]
    kept += _idle_entries(matched.unused, renaming)
    if baseline.write_baseline(kept) == baseline.write_baseline(entries):
        return []
    content = baseline_content(before.workspace.tree)
    return [FileChange(baseline.BASELINE_FILE, content, baseline.write_baseline(kept, content))]
