"""A whole check, from options to report."""

from typing import NamedTuple

from validator.engine.baseline import BASELINE_FILE, Entry
from validator.engine.gate import active_rules, concerns, within
from validator.engine.locate import Locator
from validator.model import VERDICTS, KbcheckError, plural
from validator.rules import RULES, expand
from validator.workspace.cache import Cache
from validator.workspace.debt import assess, baseline_entries, looked_at
from validator.workspace.opening import Root, opened
from validator.workspace.report import Report
from validator.workspace.root import CONFIG_FILE, PYPROJECT, repository_prefix
from validator.workspace.survey import Effort, Survey, blind_spots, survey


class CheckOptions(NamedTuple):
    paths: tuple[str, ...] = ()
    select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    strict: bool = False
    since: str | None = None
    staged: bool = False
    tracked: bool = False
    baseline: bool = True
    growth_fails: bool = False
    impact: bool = False


def selected_rules(select: tuple[str, ...], ignore: tuple[str, ...]) -> frozenset[str]:
    selected = (expand(select) if select else frozenset(RULES)) - expand(ignore)
    if not selected:
        raise KbcheckError("--select and --ignore leave no rule to check")
    return selected


def _unread_files(surveyed: Survey, shown: set[str], scopes: tuple[str, ...]) -> list[str]:
    unread = [
        f.path
        for f in surveyed.corpus.files
        if not f.readable and f.path not in shown and within(f.path, scopes)
    ]
    if not unread or surveyed.crashes:
        return []
    return [
        f"{plural(len(unread), 'file')} could not be read, and so went unchecked: {', '.join(unread[:5])}"
    ]


def run_check(root: Root, options: CheckOptions, effort: Effort) -> Report:
    selected = selected_rules(options.select, options.ignore)
    if options.growth_fails and not (
        options.baseline and (options.since is not None or options.staged or options.tracked)
    ):
        raise KbcheckError("--fail-on-baseline-growth needs the baseline, and --since, --staged or --tracked")
    with opened(root, options.paths, staged=options.staged, tracked=options.tracked) as (workspace, scopes):
        folder, config = workspace.tree.root, workspace.config
        rules, cache = active_rules(selected, config), Cache(folder, persistent=effort.cache)
        surveyed = survey(workspace, rules, effort, cache)
        assessment = assess(surveyed, rules, use_baseline=options.baseline)
        faults, change = assessment.matched.open, None
        added: list[Entry] = []
        notices = blind_spots(surveyed, rules)
        if options.since is not None:
            from validator.workspace import git, history

            with history.tree_at(git.Repository(folder), options.since) as (base, name):
                faults, added, change, more = history.compare_with(
                    base,
                    name,
                    surveyed,
                    assessment,
                    selected,
                    effort,
                    cache,
                    use_baseline=options.baseline,
                    impact=options.impact,
                )
            notices += more
        elif assessment.entries and (options.staged or options.tracked):
            from validator.workspace import git, history

            added = history.staged_debt(git.Repository(folder), surveyed, baseline_entries(workspace.tree))
        cache.save()
        findings = Locator(workspace.tree.read, effort.progress).findings(
            (f for f in faults if concerns(f, scopes)), config
        )
    verdicts = [counts for path, counts in assessment.linked.verdicts.items() if within(path, scopes)]
    unused = assessment.matched.unused
    return Report(
        findings=tuple(findings),
        records=len(surveyed.corpus.records),
        references=surveyed.corpus.reference_count(),
        baselined=sum(concerns(fault, scopes) for fault in assessment.matched.covered),
        claims={verdict: sum(counts[index] for counts in verdicts) for index, verdict in enumerate(VERDICTS)},
        notices=(*notices, *_unread_files(surveyed, {finding.path for finding in findings}, scopes)),
        crashes=(*surveyed.crashes, *assessment.linked.crashes),
        stale_entries=tuple(filter(looked_at(surveyed, selected, scopes), unused)) if unused else (),
        added_entries=tuple(added),
        change=change,
        strict=options.strict,
        growth_fails=options.growth_fails,
        root=folder,
        files=frozenset((*workspace.files, *workspace.schemas.files, BASELINE_FILE, CONFIG_FILE, PYPROJECT)),
        prefix=repository_prefix(folder),
    )
