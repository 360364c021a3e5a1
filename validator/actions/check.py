"""A whole check, from options to report."""

from typing import NamedTuple

from validator.actions.baselining import assess, looked_at
from validator.actions.loading import Loaded, RunSettings, load
from validator.actions.report import Report
from validator.engine.baseline import BASELINE_FILE, Entry
from validator.engine.gate import active_rules, concerns, within
from validator.engine.locate import Locator
from validator.model import VERDICTS, KbcheckError, plural
from validator.rules import RULES, expand
from validator.workspace.baseline_file import baseline_entries
from validator.workspace.cache import Cache
from validator.workspace.opening import Root, opened
from validator.workspace.root import CONFIG_FILE, PYPROJECT, repository_prefix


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


def _unread_files(loaded: Loaded, shown: set[str], scopes: tuple[str, ...]) -> list[str]:
    unread = [
        f.path
        for f in loaded.corpus.files
        if not f.readable and f.path not in shown and within(f.path, scopes)
    ]
    if not unread or loaded.crashes:
        return []
    return [
        f"{plural(len(unread), 'file')} could not be read, and so went unchecked: {', '.join(unread[:5])}"
    ]


def run_check(root: Root, options: CheckOptions, settings: RunSettings) -> Report:
    selected = selected_rules(options.select, options.ignore)
    if options.growth_fails and not (
        options.baseline and (options.since is not None or options.staged or options.tracked)
    ):
        raise KbcheckError("--fail-on-baseline-growth needs the baseline, and --since, --staged or --tracked")
    with opened(root, options.paths, staged=options.staged, tracked=options.tracked) as (workspace, scopes):
        folder, config = workspace.tree.root, workspace.config
        rules, cache = active_rules(selected, config), Cache(folder, persistent=settings.cache)
        loaded = load(workspace, rules, settings, cache)
        assessment = assess(loaded, rules, use_baseline=options.baseline)
        faults, change = assessment.matched.open, None
        added: list[Entry] = []
        notices = [*workspace.notices, *loaded.session.notices()]
        if options.since is not None:
            from validator.actions import history
            from validator.workspace import git

            with history.tree_at(git.Repository(folder), options.since) as (base, name):
                faults, added, change, more = history.compare_with(
                    base,
                    name,
                    loaded,
                    assessment,
                    selected,
                    settings,
                    cache,
                    use_baseline=options.baseline,
                    impact=options.impact,
                )
            notices += more
        elif assessment.entries and (options.staged or options.tracked):
            from validator.actions import history
            from validator.workspace import git

            added = history.staged_entries(git.Repository(folder), loaded, baseline_entries(workspace.tree))
        cache.save()
        findings = Locator(workspace.tree.read, settings.progress).findings(
            (f for f in faults if concerns(f, scopes)), config
        )
    verdicts = [counts for path, counts in assessment.linked.verdicts.items() if within(path, scopes)]
    unused = assessment.matched.unused
    return Report(
        findings=tuple(findings),
        records=len(loaded.corpus.records),
        references=loaded.corpus.reference_count(),
        baselined=sum(concerns(fault, scopes) for fault in assessment.matched.covered),
        claims={verdict: sum(counts[index] for counts in verdicts) for index, verdict in enumerate(VERDICTS)},
        notices=(*notices, *_unread_files(loaded, {finding.path for finding in findings}, scopes)),
        crashes=(*loaded.crashes, *assessment.linked.crashes),
        stale_entries=tuple(filter(looked_at(loaded, selected, scopes), unused)) if unused else (),
        added_entries=tuple(added),
        change=change,
        strict=options.strict,
        growth_fails=options.growth_fails,
        root=folder,
        files=frozenset((*workspace.files, *workspace.schemas.files, BASELINE_FILE, CONFIG_FILE, PYPROJECT)),
        prefix=repository_prefix(folder),
    )
