"""A job summary or pull-request comment."""

from collections.abc import Iterable, Iterator, Sequence

from validator.change.summary import NotedFigure, OldValue, Review
from validator.check.report import Report
from validator.model import Finding, plural
from validator.render import common
from validator.render.escape import markdown, markdown_code, markdown_message

# GitHub drops a summary of over 1 MiB whole, so each section has a share of that.
_FINDINGS_BUDGET, _LIST_BUDGET = 500_000, 30_000
_MOST_SHOWN, _MOST_LESSER = 10, 3
_FINDINGS = "| Severity | Rule | Where | What |\n|---|---|---|---|"


def _within(budget: int, lines: Sequence[str]) -> Iterator[str]:
    for index, line in enumerate(lines):
        budget -= len(line.encode()) + 1
        if budget < 0:
            yield f"\n… and {len(lines) - index:,} more, which `kbcheck check` lists. This list is cut short."
            return
        yield line


def _rows(findings: Iterable[Finding], prefix: str) -> Iterator[str]:
    for f in findings:
        what = "<br>".join(map(markdown_message, (common.full_message(f), *common.details(f, prefix))))
        yield f"| {f.severity} | {f.rule} | {markdown_code(common.location(f, prefix))} | {what} |"


def _list(items: Iterable[str]) -> Iterator[str]:
    return (f"- {markdown_code(item)}" for item in items)


def _section(
    heading: str, lines: Iterable[str], *, head: str = "", is_open: bool = True, budget: int = _LIST_BUDGET
) -> list[str]:
    """A long list is folded after its first lines, and a lesser one whole. `head` opens a table."""
    lines, top = list(lines), [head] * bool(head)
    shown = _MOST_SHOWN if is_open or len(lines) <= _MOST_LESSER else 0
    parts = [f"### {heading}", "", *top * bool(shown), *lines[:shown]] if lines else []
    if rest := lines[shown:]:
        label = f"{len(rest):,} more" if shown else f"Show {len(rest):,}"
        parts += [
            *[""] * bool(shown),
            f"<details><summary>{label}</summary>",
            "",
            *top,
            *_within(budget, rest),
            "",
            "</details>",
        ]
    return parts


def _figure(value: float | None, unit: str) -> str:
    return "not given" if value is None else f"{value:,} {unit}".strip()


def _spot(prefix: str, figure: NotedFigure | OldValue) -> str:
    return f"- {markdown_code(f'{prefix}{figure.path}:{figure.line}')} {markdown_code(figure.text)}"


def _figures(review: Review, prefix: str) -> Iterator[list[str]]:
    rows = (
        f"| {markdown_code(c.record)} | {markdown_code(c.field)}{markdown(f' ({c.row})') * bool(c.row)} "
        f"| {markdown(_figure(c.old, c.unit if c.new is None else ''))} → {markdown(_figure(c.new, c.unit))} "
        f"| {f'**a slip?** {c.slip}' * bool(c.slip)} |"
        for c in review.figures
    )
    yield _section("Changed figures", rows, head="| Record | Field | Change | |\n|---|---|---|---|")
    yield _section(
        "Where an old value still stands",
        (f"{_spot(prefix, each)}: {markdown_message(each.message)}" for each in review.old_values),
    )
    yield _section("New, and unaccounted for", (_spot(prefix, each) for each in review.unaccounted))
    yield _section("Newly assumed", (_spot(prefix, each) for each in review.assumed))
    if review.shares and any(review.shares.values()):
        yield [markdown(f"The changed files hold {common.shares_line(review.shares)}")]


def _records(review: Review) -> Iterator[str]:
    yield from (f"- **removed** {markdown_code(key)}" for key in review.removed)
    yield from (f"- added {markdown_code(key)}" for key in review.added)
    yield from (
        f"- renamed {markdown_code(old)} → {markdown_code(new)}" for old, new in review.renamed.items()
    )


def _allowances(report: Report) -> Iterator[list[str]]:
    if report.review and report.review.loosenings:
        yield ["> [!WARNING]", f"> **{common.loosening_headline(report)}.**"]
        yield _section(
            "Loosenings", (f"- {markdown_message(item.message)}" for item in report.review.loosenings)
        )[2:]
    if report.added_entries:
        yield [f"{common.growth_headline(report)}. These findings no longer fail the check."]
    for heading, has_reason in (("Waived, with a reason", True), ("In the baseline, with no reason", False)):
        entries = (entry for entry in report.added_entries if bool(entry.reason) == has_reason)
        lines = (
            f"- {markdown_code(common.describe_entry(e))}" + f": {markdown(e.reason)}" * has_reason
            for e in entries
        )
        yield _section(heading, lines, is_open=has_reason)


def failure(message: str, help: str) -> str:
    return (
        f"## kbcheck: could not check\n\n{markdown_message(message)}\n"
        + f"\n{markdown_message(help)}\n" * bool(help)
    )


def _sections(report: Report) -> Iterator[list[str]]:
    """What fails, what loosens, which figures changed and what is unaccounted for; and then the rest."""
    change, prefix = report.change, report.prefix
    yield [f"## kbcheck: {'failed' if report.exit_status else 'passed'}"]
    yield [markdown(common.outcome_line(report))]
    findings = _rows(sorted(report.findings, key=lambda finding: finding.severity), prefix)
    yield _section(
        "New findings" if change else "Findings", findings, head=_FINDINGS, budget=_FINDINGS_BUDGET
    )
    yield from _allowances(report)
    if report.review:
        yield from _figures(report.review, prefix)
        yield _section("Records", _records(report.review), is_open=bool(report.review.removed))
    yield _section(
        "Not checked", (f"- {markdown_message(item)}" for item in (*report.crashes, *report.notices))
    )
    if change:
        yield _section(
            "Fixed", _rows([f._replace(help="") for f in change.fixed], prefix), head=_FINDINGS, is_open=False
        )
        yield _section("Records that depend on what changed", _list(change.dependents), is_open=False)
    if report.stale_entries:
        yield _section(
            "Stale baseline entries", _list(common.describe_entries(report.stale_entries)), is_open=False
        )
        yield [common.stale_headline(report) + "."]
    yield [markdown(common.scope_line(report))]
    if change:
        yield [
            "### Claims rerun",
            "",
            f"The {plural(len(change.files), 'changed file')} and what depends on them "
            f"hold {common.claim_counts(*change.claims)}.",
        ]


def render(report: Report) -> str:
    return "\n\n".join("\n".join(section) for section in _sections(report) if section) + "\n"
