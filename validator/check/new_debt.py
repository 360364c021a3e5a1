"""Tells the baseline entries that a change adds for its own faults from those that a new check brings to light."""

from validator.change.renamed import with_full_links
from validator.engine import baseline
from validator.engine.assess import Reach, assess
from validator.engine.baseline import BaselineEntry, Matched
from validator.engine.gate import fault_severity
from validator.items import UP_TO_TIES, WORKING
from validator.kb.change import Change
from validator.kb.layout import Layout
from validator.model import ERROR, Fault, KbcheckError
from validator.rules import claim_working
from validator.workspace.loading import Loaded, load


def _under_old_checks(old: Loaded, loaded: Loaded, change: Change, paths: set[str]) -> list[Fault]:
    """Returns what the base's gate finds in the files as they are now, less the old warnings that the change makes errors."""
    config, old_config = loaded.kb.config, with_full_links(old.kb, change)
    layout = Layout(old_config)
    files = {path: kind for path in loaded.workspace.files if (kind := layout.type_of(path)) is not None}
    workspace = loaded.workspace._replace(config=old_config, schemas=old.kb.schemas, files=files)
    again = load(workspace, old.kb.rules, loaded.store.settings, loaded.store.cache, ahead=UP_TO_TIES)
    faults = assess(Change(again.kb, old.kb), [], workspace.strays, reach=Reach(paths, paths)).faults
    raised = {
        id(each): each
        for each in faults
        if fault_severity(each, old_config) != ERROR == fault_severity(each, config)
    }
    known = (
        assess(Change(old.kb), [], old.workspace.strays, reach=Reach(paths, paths)).faults if raised else []
    )
    fresh = baseline.match(raised.values(), list(map(baseline.entry_for, known))).open
    return [*(fault for fault in faults if id(fault) not in raised), *fresh]


def _has_first_working(fault: Fault, old: Loaded, change: Change) -> bool:
    path = fault.place.path
    return (
        fault.rule == claim_working.RULE.name
        and path not in change.files
        and path + WORKING not in old.kb.files
    )


def own_debt(
    added: list[BaselineEntry], matched: Matched, old: Loaded | None, change: Change, loaded: Loaded
) -> list[BaselineEntry]:
    """Returns those of the `added` entries that the gate as it was would have needed too, or that no finding does."""
    if not (added and old and old.workspace.files):
        return added
    needed = baseline.match(matched.covered, added)
    pairs = list(zip(needed.used, needed.covered, strict=True))
    excused = [entry for entry, fault in pairs if _has_first_working(fault, old, change)]
    if pairs and old.workspace.setup != loaded.workspace.setup:
        paths = {path for _, fault in pairs for path in (fault.place.path, fault.place.path + WORKING)}
        try:
            excused += baseline.match(_under_old_checks(old, loaded, change, paths), needed.used).unused
        except KbcheckError:
            return added
    ids = set(map(id, excused))
    return [entry for entry in added if id(entry) not in ids]
