"""Plans the repair of references: what changes, and what is left for a person."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from validator.check.baselining import current_entries, pruned_after
from validator.engine import baseline
from validator.engine.analyse import Analyser
from validator.engine.gate import enabled, one_for_each_fault, severity_of, within
from validator.engine.link import link
from validator.engine.locate import Locator
from validator.fix.keep_quotations import with_quotations_kept
from validator.fix.repairs import choose, extend_schemas
from validator.fix.rewrite import Rewrite, rewrite_what_is_safe
from validator.kb import usage
from validator.kb.change import Change
from validator.kb.ids import id_of_path
from validator.kb.layout import Layout
from validator.kb.snapshot import Snapshot
from validator.model import (
    ERROR,
    OFF,
    Fault,
    FileChange,
    Finding,
    KbcheckError,
    Place,
    did_you_mean,
    format_field,
    plural,
    quote,
)
from validator.refs.uses import CODE_SPAN, FILE_LINK, NO_FILE, Use
from validator.rules import RULES, expand, rule_of
from validator.syntax.errors import ReadError
from validator.workspace import transaction
from validator.workspace.discovery import Workspace
from validator.workspace.loading import Loaded, load_whole
from validator.workspace.store import RunSettings

GRAPH_RULES = expand(["ref"])
Decisions = Mapping[str | Place, Sequence[str]]


class Repair(NamedTuple):
    """One reference that changes, at its position before the change. No `new` values removes it."""

    path: str
    line: int
    column: int
    record: str | None
    field: str | None
    old: str
    new: tuple[str, ...]
    moved_to: str | None


class FixPlan(NamedTuple):
    """The changes that `fix-refs` would make, and the findings that it would leave.

    `left` is located in the files as they will be. `known` counts more that the baseline covers.
    """

    root: str
    changes: tuple[FileChange, ...]
    repairs: tuple[Repair, ...]
    left: tuple[Finding, ...]
    known: int
    extended_schemas: tuple[str, ...]
    notices: tuple[str, ...]
    waiting_codenames: int = 0  # those in the baseline that have no field to move to

    @property
    def exit_status(self) -> int:
        """Returns 1 if an error is left, and otherwise 0."""
        return int(any(finding.severity == ERROR for finding in self.left))

    def apply(self) -> None:
        """Writes every change, or none."""
        transaction.commit(self.root, self.changes, "fix-refs")


def load_references(workspace: Workspace, settings: RunSettings) -> Loaded:
    """Loads the whole knowledge base with the rules on references."""
    return load_whole(workspace, GRAPH_RULES, settings)


def broken_uses(kb: Snapshot, scopes: frozenset[str]) -> list[Use]:
    """Returns the broken references to records under `scopes`, but for those whose rule is off."""
    return [
        use
        for use in usage.uses(kb, broken_only=True)
        if within(use.source.path, scopes)
        and severity_of(
            rule_of(use).name, use.source.path, kb.config, use.field.severity if use.field else ""
        )
        != OFF
        and use.via not in (FILE_LINK, CODE_SPAN)
        and use.resolution.kind != NO_FILE
    ]


def _require_used(decisions: Decisions, uses: list[Use], kb: Snapshot) -> list[str]:
    """Returns a notice for each decision that matches no broken value, or raises `KbcheckError` for a bad one.

    A mapping that has done its work may be given again, so that alone is no error.
    """
    values = {use.value for use in uses}
    notices = []
    for old in decisions:
        if not isinstance(old, str) or old in values:
            continue
        if any(
            use.value == old and use.resolution.kind == NO_FILE for use in usage.uses(kb, broken_only=True)
        ):
            raise KbcheckError(
                f"{quote(old)} names a file, and only references to records are repaired", "edit it by hand"
            )
        for target in decisions[old]:
            if not (
                kb.names.with_id(target, kb.names.all_types)
                or kb.names.by_path(target)
                or kb.names.codename_span(target, kb.names.all_types)
            ):
                raise KbcheckError(f"no record has the id {quote(target)}")
        hint = (
            "it is a record's id; see `kbcheck rename`"
            if kb.names.with_id(old, kb.names.all_types)
            else did_you_mean(old, values)
        )
        notices.append(f"no broken reference has the value {quote(old)}" + (f"; {hint}" if hint else ""))
    return notices


def _held_for_untracked(workspace: Workspace, rewrites: list[Rewrite]) -> dict[Place, str]:
    """Returns the rewrites to hold back, with why: their value is the id of a record not yet added to git."""
    layout, kinds = Layout(workspace.config), workspace.config.types
    paths = {id_of_path(kinds[layout.type_of(path) or ""], path): path for path in workspace.untracked}
    return {
        rewrite.use.place: f"it may mean {paths[rewrite.use.value]}, which needs `git add`"
        for rewrite in rewrites
        if rewrite.use.value in paths
    }


def _rewrite_files(
    loaded: Loaded, kb: Snapshot, rewrites: list[Rewrite], settings: RunSettings
) -> tuple[list[FileChange], dict[Place, str]]:
    by_path: dict[str, list[Rewrite]] = defaultdict(list)
    for rewrite in rewrites:
        by_path[rewrite.use.source.path].append(rewrite)
    changes: list[FileChange] = []
    refused: dict[Place, str] = {}
    for done, (path, group) in enumerate(by_path.items()):
        settings.progress("Repairing", done, len(by_path))
        try:
            before = loaded.workspace.tree.read(path)
        except ReadError as error:
            raise KbcheckError(f"{path}: {error.message}") from None
        if (target := loaded.workspace.tree.link_target(path)) in by_path:
            continue  # it changes with the file that it leads to
        if target:
            after, reasons = before, {rewrite.use.place: "the file is a symbolic link" for rewrite in group}
        else:
            after, reasons = rewrite_what_is_safe(kb, path, before, group)
        refused |= reasons
        if after != before:
            changes.append(FileChange(path, before, after))
    return changes, refused


def _faults_left(kb: Snapshot, scopes: frozenset[str], reasons: dict[tuple[str, str], str]) -> list[Fault]:
    faults = []
    for fault in link(Change(kb)).faults:
        reason = RULES[fault.rule].covers and reasons.get((fault.place.path, str(fault.value)))
        faults.append(fault._replace(fixable=False, help=f"left as it is: {reason}") if reason else fault)
    shown = GRAPH_RULES | {rule.name for rule in RULES.values() if rule.is_about_reading}
    return enabled((fault for fault in faults if within(fault.place.path, scopes)), shown, kb.config)


def _after(kb: Snapshot, changes: list[FileChange], links: dict[str, str | None]) -> Snapshot:
    """Returns the knowledge base as the changes will leave it. `links` gives the target of each symbolic link."""
    contents = {change.path: change.after for change in changes}
    return kb.with_files(
        contents | {path: contents[target] for path, target in links.items() if target in contents}
    )


def _with_extended_schemas(kb: Snapshot, uses: list[Use], decisions: Decisions) -> Snapshot:
    undecided = [use for use in uses if use.value not in decisions and use.place not in decisions]
    return kb.with_checker(Analyser(kb.config, extend_schemas(undecided, kb), kb.rules))


def _repairs(made: list[Rewrite], locator: Locator) -> tuple[Repair, ...]:
    repairs = (
        Repair(
            use.place.path,
            *locator.region(use.place)[:2],
            use.source.key,
            format_field(use.place.at or ()) or None,
            use.value,
            values,
            move_to or None,
        )
        for use, values, move_to, _ in made
    )
    return tuple(sorted(repairs, key=lambda repair: (repair.path, repair.line, repair.column)))


def _refusals(covered: list[Fault], unmade: list[Use], decisions: Decisions) -> list[Fault]:
    """Returns the findings whose decision was refused. They are reported even where the baseline knows them."""
    declined = {
        (use.source.path, use.value) for use in unmade if use.value in decisions or use.place in decisions
    }
    return [fault for fault in covered if (fault.place.path, str(fault.value)) in declined]


def plan_repairs(
    loaded: Loaded,
    scopes: frozenset[str],
    decisions: Decisions,
    settings: RunSettings,
    *,
    extend_schema: bool,
    use_baseline: bool,
) -> FixPlan:
    """Returns the plan that makes each forced or decided repair under `scopes`. It writes nothing."""
    kb, tree = loaded.kb, loaded.workspace.tree
    uses = broken_uses(kb, scopes)
    notices = _require_used(decisions, uses, kb)
    kb = _with_extended_schemas(kb, uses, decisions) if extend_schema else kb
    rewrites = [rewrite for use in uses if (rewrite := choose(use, decisions, kb))]
    held = _held_for_untracked(loaded.workspace, rewrites)
    changes, refused = _rewrite_files(loaded, kb, [r for r in rewrites if r.use.place not in held], settings)
    refused |= held
    changes = with_quotations_kept(kb, changes)
    made = [rewrite for rewrite in rewrites if rewrite.use.place not in refused]
    old_schemas = loaded.kb.schemas.files
    extended = [
        FileChange(path, old_schemas[path], new)
        for path, new in kb.schemas.files.items()
        if new != old_schemas[path]
    ]
    unmade = [rewrite.use for rewrite in rewrites if rewrite.use.place in refused]
    reasons = {(use.source.path, use.value): refused[use.place] for use in unmade}
    repaired = _after(kb, changes, {r.use.place.path: tree.link_target(r.use.place.path) for r in made})
    matched = baseline.match(
        _faults_left(repaired, scopes, reasons), current_entries(loaded) if use_baseline else []
    )
    refusals = _refusals(matched.covered, unmade, decisions)
    left = one_for_each_fault([*matched.open, *refusals], kb.config)
    if strays := loaded.workspace.strays:
        notices.append(
            f"no type claims {plural(len(strays), 'file')}, so references there were not looked at; see `kbcheck check`"
        )
    return FixPlan(
        root=tree.root,
        changes=(*extended, *changes, *pruned_after(loaded, changes)),
        repairs=_repairs(made, Locator(tree.read)),
        left=tuple(Locator(repaired.read).findings(left, kb.config)),
        known=len(matched.covered) - len(refusals),
        waiting_codenames=sum("--extend-schema" in fault.help for fault in matched.covered),
        extended_schemas=tuple(change.path for change in extended),
        notices=(*loaded.workspace.notices, *notices),
    )
