"""A whole check, from options to report."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from validator.check.baselining import assess_loaded, current_entries, looked_at
from validator.check.options import CheckOptions, CheckOutcome, selected_rules
from validator.check.report import Report
from validator.engine import assess
from validator.engine.assess import Assessment
from validator.engine.baseline import BASELINE_FILE
from validator.engine.gate import active_rules, within
from validator.engine.locate import Locator
from validator.items import UP_TO_TIES, Item, Stage
from validator.kb import usage
from validator.kb.change import Change
from validator.kb.text_limits import paths_cut_short
from validator.model import VERDICTS, Fault, KbcheckError, plural
from validator.rules import RULES, named_rules
from validator.rules.base import REFERENCES
from validator.rules.claim_working import BROKEN
from validator.workspace.cache import Cache
from validator.workspace.loading import Loaded, load, with_opted_in
from validator.workspace.opening import Root, opened
from validator.workspace.root import CONFIG_FILE, PYPROJECT, repository_prefix
from validator.workspace.store import RunSettings
from validator.workspace.tree import Tree


def _text_cut_short(faults: list[Fault], shown: list[Fault], scopes: frozenset[str]) -> list[str]:
    hidden = paths_cut_short(faults) - paths_cut_short(shown)
    paths = sorted(path for path in hidden if within(path, scopes))
    if not paths:
        return []
    return [f"text past a limit went unchecked in {plural(len(paths), 'file')}: {', '.join(paths[:5])}"]


def _unread_files(loaded: Loaded, shown: set[str], scopes: frozenset[str]) -> list[str]:
    paths = (item.path for item in loaded.kb.items if not item.readable)
    unread = [path for path in dict.fromkeys(paths) if path not in shown and within(path, scopes)]
    if not unread or loaded.crashes:
        return []
    return [
        f"{plural(len(unread), 'file')} could not be read, and so went unchecked: {', '.join(unread[:5])}"
    ]


def _is_a_broken_record(item: Item, tree: Tree) -> bool:
    """Says whether an unreadable item counts as one record.

    A link that leads nowhere is none, and a file of many holds no known number of them.
    """
    return bool(item.id or item.is_one_of_many) and not tree.is_link(item.path)


def _checks_references(loaded: Loaded) -> bool:
    return any(REFERENCES in RULES[name].needs for name in loaded.kb.rules)


def _shares(change: Change, scopes: frozenset[str]) -> dict[str, int] | None:
    """Counts the figures within `scopes` by their states. With no working it returns None, and costs nothing."""
    if not change.after.has_working:
        return None
    from validator.change.working_review import shares

    return shares(change, [item for item in change.after.items if within(item.path, scopes)])


def _require_a_base(options: CheckOptions) -> None:
    if options.growth_fails and not (options.baseline and options.base is not None):
        raise KbcheckError("--fail-on-baseline-growth needs the baseline, and --since, --staged or --tracked")
    if options.waivers_fail and not (options.baseline and options.base is not None):
        raise KbcheckError("--fail-on-waiver needs the baseline, and --since, --staged or --tracked")
    if options.loosening_fails and options.base is None:
        raise KbcheckError("--fail-on-loosening needs --since, --staged or --tracked")


def _import_for_a_change() -> None:
    """Imports what the check of a change will need. That is a sixth of its time, and can pass while workers read."""
    import jsonschema_rs  # noqa: F401

    from validator.change import impact, ties_reach, working_review  # noqa: F401
    from validator.check import against_base  # noqa: F401
    from validator.claims.prose import equations, judge  # noqa: F401
    from validator.kb import policies  # noqa: F401


def _outcome(
    loaded: Loaded, scopes: frozenset[str], options: CheckOptions, open_trees: ExitStack
) -> CheckOutcome:
    entries = current_entries(loaded) if options.baseline else []
    if options.base is None:
        assessment = assess_loaded(loaded, entries, scopes)
        return CheckOutcome(Change(loaded.kb), assessment, assessment.matched.open)
    from validator.change.base import base_of
    from validator.check.against_base import AgainstBase

    base = open_trees.enter_context(base_of(loaded, options.base))
    return AgainstBase(base, loaded, entries, options).outcome()


def _with_repairs(root: str, change: Change, faults: list[Fault]) -> list[Fault]:
    """Names the command in the finding of each quotation that it is certain to repair."""
    if not (broken := [fault for fault in faults if fault.rule == BROKEN]):
        return faults
    from validator.change.rewording import with_repairs_named

    return [*(fault for fault in faults if fault.rule != BROKEN), *with_repairs_named(root, change, broken)]


def _report(
    loaded: Loaded, outcome: CheckOutcome, shown: list[Fault], scopes: frozenset[str], options: CheckOptions
) -> Report:
    workspace, settings = loaded.workspace, loaded.store.settings
    selected = selected_rules(options.select, options.ignore)
    findings = Locator(workspace.tree.read, settings.progress).findings(shown, workspace.config)
    unread = _unread_files(loaded, {finding.path for finding in findings}, scopes)
    unread += _text_cut_short(outcome.assessment.linked.faults, shown, scopes)
    linked, _, matched = outcome.assessment
    verdicts = [counts for path, counts in linked.verdicts.items() if within(path, scopes)]
    unused = [*matched.unused, *outcome.repaid_entries]
    return Report(
        findings=tuple(findings),
        records=sum(each.readable or _is_a_broken_record(each, workspace.tree) for each in loaded.kb.records),
        references=usage.reference_count(loaded.kb) if _checks_references(loaded) else 0,
        baselined=len(assess.shown(matched.covered, scopes, workspace.config)),
        claims={verdict: sum(counts[index] for counts in verdicts) for index, verdict in enumerate(VERDICTS)},
        notices=(*workspace.notices, *assess.notices(loaded.kb, linked), *outcome.notices, *unread),
        crashes=(*loaded.crashes, *linked.crashes),
        stale_entries=tuple(filter(looked_at(loaded, linked, selected, scopes), unused)) if unused else (),
        added_entries=tuple(outcome.added_entries),
        change=outcome.summary,
        strict=options.strict,
        growth_fails=options.growth_fails,
        root=workspace.tree.root,
        files=frozenset((*workspace.files, *workspace.schemas.files, BASELINE_FILE, CONFIG_FILE, PYPROJECT)),
        prefix=repository_prefix(workspace.tree.root),
        review=outcome.review,
        loosening_fails=options.loosening_fails,
        shares=_shares(outcome.change, scopes) if options.statistics else None,
        waivers_fail=options.waivers_fail,
    )


class Checked(NamedTuple):
    """A check's report, with all that lies behind it. `shown` are the faults behind its findings."""

    report: Report
    change: Change
    assessment: Assessment
    shown: list[Fault]


def run_check(root: Root, options: CheckOptions, settings: RunSettings) -> Report:
    """Checks a knowledge base. Raises `KbcheckError` if it cannot be checked."""
    with checked(root, options, settings) as found:
        return found.report


@contextmanager
def checked(root: Root, options: CheckOptions, settings: RunSettings) -> Iterator[Checked]:
    """Checks a knowledge base, and keeps its files and those of the base readable inside the `with` block."""
    selected = selected_rules(options.select, options.ignore)
    _require_a_base(options)
    with ExitStack() as open_trees:
        workspace, scopes = open_trees.enter_context(
            opened(root, options.paths, staged=options.staged, tracked=options.tracked, draft=options.draft)
        )
        workspace = with_opted_in(workspace, named_rules(options.select))
        is_persistent = settings.cache and workspace.is_a_base
        cache = Cache(workspace.tree.root, persistent=is_persistent, read_only=options.draft is not None)
        rules = active_rules(selected, workspace.config)
        if options.since is None:
            loaded = load(workspace, rules, settings, cache)
        else:
            ahead = (*UP_TO_TIES, Stage.LETTERS)
            loaded = load(workspace, rules, settings, cache, ahead=ahead, meanwhile=_import_for_a_change)
        outcome = _outcome(loaded, scopes, options, open_trees)
        shown = assess.shown(outcome.faults, scopes, workspace.config)
        shown = _with_repairs(workspace.tree.root, outcome.change, shown)
        report = _report(loaded, outcome, shown, scopes, options)
        try:
            yield Checked(report, outcome.change, outcome.assessment, shown)
        finally:
            cache.save()  # with what the caller has added, and even if it failed
