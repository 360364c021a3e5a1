"""A whole check, from options to report."""

from collections.abc import Sequence
from typing import NamedTuple

from validator.actions.baselining import Assessment, assess, current_entries, looked_at
from validator.actions.loading import Loaded, RunSettings, load, with_opted_in
from validator.actions.report import Change, Report, Review
from validator.engine.baseline import BASELINE_FILE, Entry
from validator.engine.gate import active_rules, concerns, one_for_each_fault, within
from validator.engine.locate import Locator
from validator.kb.text_limits import paths_cut_short
from validator.model import VERDICTS, Fault, KbcheckError, plural
from validator.rules import RULES, expand, named_rules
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
    loosening_fails: bool = False
    draft: tuple[str, bytes] | None = None  # a path, and the content to check in its place
    statistics: bool = False

    @property
    def base(self) -> str | None:
        return self.since if self.since is not None else "HEAD" if self.staged or self.tracked else None


def selected_rules(select: tuple[str, ...], ignore: tuple[str, ...]) -> frozenset[str]:
    selected = (expand(select) if select else frozenset(RULES)) - expand(ignore)
    if not selected:
        raise KbcheckError("--select and --ignore leave no rule to check")
    return selected


def _text_cut_short(faults: list[Fault], shown: list[Fault], scopes: frozenset[str]) -> list[str]:
    hidden = paths_cut_short(faults) - paths_cut_short(shown)
    paths = sorted(path for path in hidden if within(path, scopes))
    if not paths:
        return []
    return [f"text past a limit went unchecked in {plural(len(paths), 'file')}: {', '.join(paths[:5])}"]


def _unread_files(loaded: Loaded, shown: set[str], scopes: frozenset[str]) -> list[str]:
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


class _Outcome(NamedTuple):
    assessment: Assessment
    faults: list[Fault]
    change: Change | None = None
    review: Review | None = None
    added_entries: Sequence[Entry] = ()
    repaid_entries: Sequence[Entry] = ()
    notices: Sequence[str] = ()


def _against_base(
    ref: str, loaded: Loaded, entries: list[Entry], options: CheckOptions, settings: RunSettings, cache: Cache
) -> _Outcome:
    from validator.actions import history
    from validator.actions.review import review
    from validator.actions.revision import base_of, revise

    selected, rules = selected_rules(options.select, options.ignore), loaded.session.analyser.rules
    with base_of(loaded.workspace, ref) as base:
        revision, earlier, notices = revise(base, loaded), None, []
        loaded.corpus.earlier_schemas = base.workspace.schemas.by_type if base.workspace else {}
        if options.since is not None or (entries and revision.files and base.workspace):
            try:
                earlier = history.check_base(
                    base, selected, rules, settings, cache, use_baseline=options.baseline
                )
            except KbcheckError as error:
                notices.append(
                    f"{base.name} cannot be checked, so every finding counts as new: {error.message}"
                )
        if base.workspace is None and options.loosening_fails:
            notices.append(
                f"{base.name} has no configuration that can be read, so only the baseline is compared with it"
            )
        if options.since is not None and earlier and not earlier.loaded.workspace.has_records:
            notices.append(f"{base.name} has no records under this root, so every finding counts as new")
        owed, repaid = history.without_repaid(entries, earlier.repaid if earlier else [])
        assessment = assess(loaded, rules, owed)
        faults, change = assessment.matched.open, None
        if options.since is not None:
            faults, change = history.compare_with(
                base, revision, earlier, loaded, assessment, impact=options.impact
            )
        added = history.new_entries(base, entries, revision.renamed) if entries else []
        return _Outcome(
            assessment,
            faults,
            change,
            review(base, revision, loaded, added, assessment.linked.worked, in_full=options.impact),
            added,
            repaid,
            notices,
        )


def _shares(loaded: Loaded, scopes: frozenset[str]) -> dict[str, int] | None:
    """A knowledge base with no working pays nothing for it."""
    if not any(facts.is_working for facts in loaded.corpus.files):
        return None
    from validator.actions.working_review import shares

    return shares(loaded, [facts for facts in loaded.corpus.files if within(facts.path, scopes)])


def _require_a_base(options: CheckOptions) -> None:
    if options.growth_fails and not (options.baseline and options.base is not None):
        raise KbcheckError("--fail-on-baseline-growth needs the baseline, and --since, --staged or --tracked")
    if options.loosening_fails and options.base is None:
        raise KbcheckError("--fail-on-loosening needs --since, --staged or --tracked")


def run_check(root: Root, options: CheckOptions, settings: RunSettings) -> Report:
    selected = selected_rules(options.select, options.ignore)
    _require_a_base(options)
    with opened(root, options.paths, staged=options.staged, tracked=options.tracked, draft=options.draft) as (
        workspace,
        scopes,
    ):
        workspace = with_opted_in(workspace, named_rules(options.select))
        folder, config = workspace.tree.root, workspace.config
        rules = active_rules(selected, config)
        cache = Cache(folder, persistent=settings.cache, read_only=options.draft is not None)
        loaded = load(workspace, rules, settings, cache)
        entries = current_entries(loaded) if options.baseline else []
        if options.base is None:
            assessment = assess(loaded, rules, entries, scopes)
            outcome = _Outcome(assessment, assessment.matched.open)
        else:
            outcome = _against_base(options.base, loaded, entries, options, settings, cache)
        shown = one_for_each_fault([fault for fault in outcome.faults if concerns(fault, scopes)], config)
        findings = Locator(workspace.tree.read, settings.progress).findings(shown, config)
        unread = _unread_files(loaded, {finding.path for finding in findings}, scopes)
        unread += _text_cut_short(outcome.assessment.linked.faults, shown, scopes)
        notices = (*workspace.notices, *loaded.session.notices(), *outcome.notices, *unread)
        shares = _shares(loaded, scopes) if options.statistics else None
        cache.save()

    linked, _, matched = outcome.assessment
    verdicts = [counts for path, counts in linked.verdicts.items() if within(path, scopes)]
    unused = [*matched.unused, *outcome.repaid_entries]
    return Report(
        findings=tuple(findings),
        records=len(loaded.corpus.records),
        references=loaded.corpus.reference_count(),
        baselined=len(
            one_for_each_fault([fault for fault in matched.covered if concerns(fault, scopes)], config)
        ),
        claims={verdict: sum(counts[index] for counts in verdicts) for index, verdict in enumerate(VERDICTS)},
        notices=notices,
        crashes=(*loaded.crashes, *linked.crashes),
        stale_entries=tuple(filter(looked_at(loaded, linked, selected, scopes), unused)) if unused else (),
        added_entries=tuple(outcome.added_entries),
        change=outcome.change,
        strict=options.strict,
        growth_fails=options.growth_fails,
        root=folder,
        files=frozenset((*workspace.files, *workspace.schemas.files, BASELINE_FILE, CONFIG_FILE, PYPROJECT)),
        prefix=repository_prefix(folder),
        review=outcome.review,
        loosening_fails=options.loosening_fails,
        shares=shares,
    )
