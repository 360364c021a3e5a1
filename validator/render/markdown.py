"""A job summary or pull-request comment."""

from collections.abc import Iterator, Sequence

from validator.actions.report import Report
from validator.model import Finding, plural
from validator.render import common
from validator.render.escape import markdown, markdown_code, markdown_message

# GitHub drops a summary of over 1 MiB whole, so each section has a share of that.
_FINDINGS_BUDGET, _LIST_BUDGET = 700_000, 60_000


def _within(budget: int, lines: Sequence[str]) -> Iterator[str]:
    for index, line in enumerate(lines):
        budget -= len(line.encode()) + 1
        if budget < 0:
            yield f"\n… and {len(lines) - index:,} more, which `kbcheck check` lists."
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


def _sections(report: Report) -> Iterator[list[str]]:
    change = report.change
    yield [f"## kbcheck: {'failed' if report.exit_status else 'passed'}"]
    yield [markdown(common.outcome_line(report)), markdown(common.scope_line(report))]
    if report.added_entries:
        yield [
            "> [!WARNING]",
            f"> **{common.growth_headline(report)}.** These findings no longer fail the check:",
        ]
        yield [
            *_list(
                [
                    common.describe_entry(e) + (f" (reason: {e.reason})" if e.reason else "")
                    for e in report.added_entries
                ]
            )
        ]
    if report.findings:
        yield [
            f"### {'New findings' if change else 'Findings'}",
            "",
            *_table(report.findings, report.prefix, _FINDINGS_BUDGET),
        ]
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
