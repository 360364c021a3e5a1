"""A whole check, from options to report."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from validator.check.baselining import assess, current_entries, looked_at
from validator.check.options import CheckOptions, CheckOutcome, selected_rules
from validator.check.report import Report
from validator.engine.baseline import BASELINE_FILE
from validator.engine.gate import active_rules, within
from validator.engine.locate import Locator
from validator.engine.session import Assessment
from validator.items import Item
from validator.kb.text_limits import paths_cut_short
from validator.model import VERDICTS, Fault, KbcheckError, plural
from validator.rules import named_rules
from validator.workspace.cache import Cache
from validator.workspace.loading import Loaded, RunSettings, load, with_opted_in
from validator.workspace.opening import Root, opened
from validator.workspace.root import CONFIG_FILE, PYPROJECT, repository_prefix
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
    """A link that leads nowhere is none, and a file of many holds no known number of them."""
    return bool(item.id or item.is_one_of_many) and not tree.is_link(item.path)


def _shares(loaded: Loaded, scopes: frozenset[str]) -> dict[str, int] | None:
    """A knowledge base with no working pays nothing for it."""
    if not any(item.is_working for item in loaded.kb.items):
        return None
    from validator.change.working_review import shares

    return shares(loaded, [item for item in loaded.kb.items if within(item.path, scopes)])


def _require_a_base(options: CheckOptions) -> None:
    if options.growth_fails and not (options.baseline and options.base is not None):
        raise KbcheckError("--fail-on-baseline-growth needs the baseline, and --since, --staged or --tracked")
    if options.waivers_fail and not (options.baseline and options.base is not None):
        raise KbcheckError("--fail-on-waiver needs the baseline, and --since, --staged or --tracked")
    if options.loosening_fails and options.base is None:
        raise KbcheckError("--fail-on-loosening needs --since, --staged or --tracked")


def _outcome(
    loaded: Loaded, scopes: frozenset[str], options: CheckOptions, settings: RunSettings, cache: Cache
) -> CheckOutcome:
    entries = current_entries(loaded) if options.baseline else []
    if options.base is None:
        assessment = assess(loaded, entries, scopes)
        return CheckOutcome(loaded, assessment, assessment.matched.open)
    from validator.change.revision import base_of
    from validator.check.against_base import AgainstBase

    with base_of(loaded.workspace, options.base) as base:
        return AgainstBase(base, loaded, entries, options, settings, cache).outcome()


def _report(
    outcome: CheckOutcome,
    shown: list[Fault],
    scopes: frozenset[str],
    options: CheckOptions,
    settings: RunSettings,
) -> Report:
    loaded, workspace, selected = (
        outcome.loaded,
        outcome.loaded.workspace,
        selected_rules(options.select, options.ignore),
    )
    findings = Locator(workspace.tree.read, settings.progress).findings(shown, workspace.config)
    unread = _unread_files(loaded, {finding.path for finding in findings}, scopes)
    unread += _text_cut_short(outcome.assessment.linked.faults, shown, scopes)
    linked, _, matched = outcome.assessment
    verdicts = [counts for path, counts in linked.verdicts.items() if within(path, scopes)]
    unused = [*matched.unused, *outcome.repaid_entries]
    return Report(
        findings=tuple(findings),
        records=sum(each.readable or _is_a_broken_record(each, workspace.tree) for each in loaded.kb.records),
        references=loaded.kb.reference_count(),
        baselined=len(loaded.session.shown(matched.covered, scopes)),
        claims={verdict: sum(counts[index] for counts in verdicts) for index, verdict in enumerate(VERDICTS)},
        notices=(*workspace.notices, *loaded.session.notices(), *outcome.notices, *unread),
        crashes=(*loaded.crashes, *linked.crashes),
        stale_entries=tuple(filter(looked_at(loaded, linked, selected, scopes), unused)) if unused else (),
        added_entries=tuple(outcome.added_entries),
        change=outcome.change,
        strict=options.strict,
        growth_fails=options.growth_fails,
        root=workspace.tree.root,
        files=frozenset((*workspace.files, *workspace.schemas.files, BASELINE_FILE, CONFIG_FILE, PYPROJECT)),
        prefix=repository_prefix(workspace.tree.root),
        review=outcome.review,
        loosening_fails=options.loosening_fails,
        shares=_shares(loaded, scopes) if options.statistics else None,
        waivers_fail=options.waivers_fail,
    )


class Checked(NamedTuple):
    """`shown` are the faults behind the report's findings."""

    report: Report
    loaded: Loaded
    assessment: Assessment
    shown: list[Fault]


def run_check(root: Root, options: CheckOptions, settings: RunSettings) -> Report:
    with checked(root, options, settings) as found:
        return found.report


@contextmanager
def checked(root: Root, options: CheckOptions, settings: RunSettings) -> Iterator[Checked]:
    selected = selected_rules(options.select, options.ignore)
    _require_a_base(options)
    with opened(root, options.paths, staged=options.staged, tracked=options.tracked, draft=options.draft) as (
        workspace,
        scopes,
    ):
        workspace = with_opted_in(workspace, named_rules(options.select))
        folder, config = workspace.tree.root, workspace.config
        rules = active_rules(selected, config)
        cache = Cache(
            folder, persistent=settings.cache and workspace.is_a_base, read_only=options.draft is not None
        )
        loaded = load(workspace, rules, settings, cache, read=None if options.since is None else ())
        outcome = _outcome(loaded, scopes, options, settings, cache)
        shown = outcome.loaded.session.shown(outcome.faults, scopes)
        report = _report(outcome, shown, scopes, options, settings)
        cache.save()
        yield Checked(report, outcome.loaded, outcome.assessment, shown)
