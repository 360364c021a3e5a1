"""A job summary or pull-request comment."""

from collections.abc import Iterator, Sequence

from validator.actions.report import Report, Review
from validator.engine.baseline import Entry
from validator.model import Finding, plural
from validator.render import common
from validator.render.escape import markdown, markdown_code, markdown_message

# GitHub drops a summary of over 1 MiB whole, so each section has a share of that.
_FINDINGS_BUDGET, _LIST_BUDGET = 600_000, 40_000


def _within(budget: int, lines: Sequence[str]) -> Iterator[str]:
    for index, line in enumerate(lines):
        budget -= len(line.encode()) + 1
        if budget < 0:
            yield f"\n… and {len(lines) - index:,} more, which `kbcheck check` lists. This list is cut short."
            return
        yield line


def _table(findings: Sequence[Finding], prefix: str, budget: int) -> Iterator[str]:
    yield "| Severity | Rule | Where | What |\n|---|---|---|---|"
    rows = [
        f"| {f.severity} | {f.rule} | {markdown_code(common.location(f, prefix))} | "
        + "<br>".join(map(markdown_message, (common.full_message(f), *common.details(f, prefix))))
        + " |"
        for f in findings
    ]
    yield from _within(budget, rows)


def _list(items: Sequence[str]) -> Iterator[str]:
    return _within(_LIST_BUDGET, [f"- {markdown_code(item)}" for item in items])


def _figure(value: float | None, unit: str) -> str:
    return "not given" if value is None else f"{value:,} {unit}".strip()


def _review(review: Review, prefix: str) -> Iterator[list[str]]:
    records = [
        *(f"- added {markdown_code(key)}" for key in review.added),
        *(f"- renamed {markdown_code(old)} → {markdown_code(new)}" for old, new in review.renamed.items()),
    ]
    if records := [*(f"- **removed** {markdown_code(key)}" for key in review.removed), *records]:
        yield ["### Records", "", *_within(_LIST_BUDGET, records)]
    rows = [
        f"| {markdown_code(c.record)} | {markdown_code(c.field)}{markdown(f' ({c.row})') * bool(c.row)} "
        f"| {markdown(_figure(c.old, c.unit if c.new is None else ''))} → {markdown(_figure(c.new, c.unit))} "
        f"| {f'**a slip?** {c.slip}' * bool(c.slip)} |"
        for c in review.figures
    ]
    if rows:
        yield [
            "### Changed figures",
            "",
            "| Record | Field | Change | |\n|---|---|---|---|",
            *_within(_LIST_BUDGET, rows),
        ]
    places = [
        f"- {markdown_code(f'{prefix}{each.path}:{each.line}')} {markdown_code(each.text)}: {markdown_message(each.message)}"
        for each in review.old_values
    ]
    if places:
        yield ["### Where an old value still stands", "", *_within(_LIST_BUDGET, places)]
    if review.shares and any(review.shares.values()):
        yield ["### Figures in the changed files", "", markdown(common.shares_line(review.shares))]
    for heading, figures in (
        ("Newly assumed:", review.assumed),
        ("New, and unaccounted for:", review.unaccounted),
    ):
        if lines := [
            f"- {markdown_code(f'{prefix}{each.path}:{each.line}')} {markdown_code(each.text)}"
            for each in figures
        ]:
            yield [heading, "", *_within(_LIST_BUDGET, lines)]


def _entries(entries: Sequence[Entry]) -> Iterator[str]:
    lines = [
        f"- {markdown_code(common.describe_entry(e))}" + f": {markdown(e.reason)}" * bool(e.reason)
        for e in entries
    ]
    return _within(_LIST_BUDGET, lines)


def failure(message: str, help: str) -> str:
    return (
        f"## kbcheck: could not check\n\n{markdown_message(message)}\n"
        + f"\n{markdown_message(help)}\n" * bool(help)
    )


def _sections(report: Report) -> Iterator[list[str]]:
    change = report.change
    yield [f"## kbcheck: {'failed' if report.exit_status else 'passed'}"]
    yield [markdown(common.outcome_line(report)), markdown(common.scope_line(report))]
    if report.review and report.review.loosenings:
        yield ["> [!WARNING]", f"> **{common.loosening_headline(report)}.**"]
        yield [
            *_within(
                _LIST_BUDGET, [f"- {markdown_message(item.message)}" for item in report.review.loosenings]
            )
        ]
    if report.added_entries:
        yield [
            "### Baseline",
            "",
            f"{common.growth_headline(report)}. These findings no longer fail the check:",
        ]
        for heading, has_reason in (("With no reason:", False), ("Waived, with a reason:", True)):
            if entries := [entry for entry in report.added_entries if bool(entry.reason) == has_reason]:
                yield [heading, "", *_entries(entries)]
    if report.findings:
        yield [
            f"### {'New findings' if change else 'Findings'}",
            "",
            *_table(report.findings, report.prefix, _FINDINGS_BUDGET),
        ]
    if report.review:
        yield from _review(report.review, report.prefix)
    if change and change.fixed:
        yield [
            "### Fixed",
            "",
            *_table([f._replace(help="") for f in change.fixed], report.prefix, _LIST_BUDGET),
        ]
    if change:
        yield [
            "### Claims rerun",
            "",
            f"The {plural(len(change.files), 'changed file')} and what depends on them "
            f"hold {common.claim_counts(*change.claims)}.",
        ]
    if change and change.dependents:
        yield ["### Records that depend on what changed", "", *_list(change.dependents)]
    if report.stale_entries:
        yield [
            "### Stale baseline entries",
            "",
            common.stale_headline(report) + ".",
            "",
            *_list(common.describe_entries(report.stale_entries)),
        ]
    if report.notices or report.crashes:
        yield [
            "### Not checked",
            "",
            *_within(
                _LIST_BUDGET, [f"- {markdown_message(item)}" for item in (*report.crashes, *report.notices)]
            ),
        ]


def render(report: Report) -> str:
    return "\n\n".join("\n".join(section) for section in _sections(report)) + "\n"
