"""Tells the baseline entries that a change adds for its own faults from those that a new check brings to light."""

from validator.change.revision import Base, Revision
from validator.check.baselining import assess
from validator.engine import baseline
from validator.engine.baseline import Entry, Matched
from validator.engine.gate import active_rules, fault_severity
from validator.items import WORKING
from validator.kb.layout import Layout
from validator.model import ERROR, Fault, KbcheckError
from validator.rules import RULES, claim_working
from validator.workspace.cache import Cache
from validator.workspace.discovery import Workspace
from validator.workspace.loading import Loaded, RunSettings, load


def _under_old_checks(
    old: Workspace, loaded: Loaded, paths: set[str], settings: RunSettings, cache: Cache
) -> list[Fault]:
    """What the base's gate finds in the files as they are now, less the old warnings that the change makes errors."""
    layout, config = Layout(old.config), loaded.kb.config
    files = {path: kind for path in loaded.workspace.files if (kind := layout.type_of(path)) is not None}
    workspace = loaded.workspace._replace(config=old.config, schemas=old.schemas, files=files)
    again = load(workspace, active_rules(frozenset(RULES), old.config), settings, cache, read=paths)
    again.kb.earlier, again.kb.added = loaded.kb.earlier, loaded.kb.added
    faults = assess(again, []).faults
    raised = {id(f): f for f in faults if fault_severity(f, old.config) != ERROR == fault_severity(f, config)}
    known = (
        assess(load(old, again.session.analyser.rules, settings, cache, read=paths), []).faults
        if raised
        else []
    )
    fresh = baseline.match(raised.values(), list(map(baseline.entry_for, known))).open
    return [*(fault for fault in faults if id(fault) not in raised), *fresh]


def _has_first_working(fault: Fault, old: Workspace, revision: Revision) -> bool:
    path = fault.place.path
    return (
        fault.rule == claim_working.RULE.name
        and path not in revision.files
        and path + WORKING not in old.files
    )


def own_debt(
    added: list[Entry],
    matched: Matched,
    base: Base,
    revision: Revision,
    loaded: Loaded,
    settings: RunSettings,
    cache: Cache,
) -> list[Entry]:
    """Those of the `added` entries that the gate as it was would have needed too, or that no finding does."""
    old, new = base.workspace, loaded.workspace
    if not (added and old and old.has_records):
        return added
    needed = baseline.match(matched.covered, added)
    pairs = list(zip(needed.used, needed.covered, strict=True))
    excused = [entry for entry, fault in pairs if _has_first_working(fault, old, revision)]
    if pairs and old.setup != new.setup:
        paths = {path for _, fault in pairs for path in (fault.place.path, fault.place.path + WORKING)}
        try:
            excused += baseline.match(
                _under_old_checks(old, loaded, paths, settings, cache), needed.used
            ).unused
        except KbcheckError:
            return added
    ids = set(map(id, excused))
    return [entry for entry in added if id(entry) not in ids]
