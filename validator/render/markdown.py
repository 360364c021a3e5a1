"""A job summary or pull-request comment."""

from collections.abc import Iterable, Iterator, Sequence

from validator.change.summary import NotedFigure, OldValue, Review
from validator.check.report import Report
from validator.model import Finding, plural
from validator.render import common
from validator.render.escape import markdown, markdown_code, markdown_message

# GitHub drops a summary of over 1 MiB whole, so each section has a share of that.
_FINDINGS_BUDGET, _PRINTED_BUDGET, _LIST_BUDGET = 400_000, 200_000, 30_000
_MOST_SHOWN, _MOST_LESSER = 10, 3
_FINDINGS = "| Severity | Rule | Where | What |\n|---|---|---|---|"
_PRINTED = "| Figure | Equation | The source prints | Source |\n|---|---|---|---|"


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
    """Returns the lines of a section, or none if it is empty.

    A long list is folded after its first lines, and a lesser one whole. `head` opens a table.
    """
    lines = list(lines)
    if not lines:
        return []
    top = [head] if head else []
    shown = _MOST_SHOWN if is_open or len(lines) <= _MOST_LESSER else 0
    parts = [f"### {heading}", ""]
    if shown:
        parts += [*top, *lines[:shown]]
    if rest := lines[shown:]:
        if shown:
            parts.append("")
        label = f"{len(rest):,} more" if shown else f"Show {len(rest):,}"
        parts += [f"<details><summary>{label}</summary>", "", *top, *_within(budget, rest), "", "</details>"]
    return parts


def _figure(value: float | None, unit: str) -> str:
    return "not given" if value is None else f"{value:,} {unit}".strip()


def _spot(prefix: str, figure: NotedFigure | OldValue) -> str:
    return f"- {markdown_code(f'{prefix}{figure.path}:{figure.line}')} {markdown_code(figure.text)}"


def _changed_figures(review: Review) -> Iterator[str]:
    for change in review.figures:
        field = markdown_code(change.field)
        if change.row:
            field += markdown(f" ({change.row})")
        old = markdown(_figure(change.old, change.unit if change.new is None else ""))
        new = markdown(_figure(change.new, change.unit))
        slip = f"**a slip?** {change.slip}" if change.slip else ""
        yield f"| {markdown_code(change.record)} | {field} | {old} → {new} | {slip} |"


def _printed(review: Review, prefix: str) -> Iterator[str]:
    for use in review.printed:
        figure = f"{markdown_code(use.record)}<br>{markdown_code(use.text)}"
        place = f"{markdown_code(use.printed)} at {markdown_code(use.where)}"
        source = [markdown_code(f"{prefix}{use.saved_text}:{use.saved_line}")]
        if use.is_new_text:
            source.append("**added by this change**")
        source.append(markdown_code(use.url) if use.url else "it has no `url`")
        yield f"| {figure} | {markdown_code(use.equation)} | {place} | {'<br>'.join(source)} |"


def _figures(review: Review, prefix: str) -> Iterator[list[str]]:
    rows = _changed_figures(review)
    yield _section("Changed figures", rows, head="| Record | Field | Change | |\n|---|---|---|---|")
    yield _section("Read from a source", _printed(review, prefix), head=_PRINTED, budget=_PRINTED_BUDGET)
    yield _section(
        "Where an old value still stands",
        (f"{_spot(prefix, each)}: {markdown_message(each.message)}" for each in review.old_values),
    )
    yield _section(
        "Views",
        (
            f"- {markdown_code(f'{prefix}{view.path}:{view.line}')}: {markdown(view.message)}"
            for view in review.views
        ),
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
    waived, baselined = [], []
    for entry in report.added_entries:
        line = f"- {markdown_code(common.describe_entry(entry))}"
        if entry.reason:
            waived.append(f"{line}: {markdown(entry.reason)}")
        else:
            baselined.append(line)
    yield _section("Waived, with a reason", waived)
    yield _section("In the baseline, with no reason", baselined, is_open=False)


def failure(message: str, help: str) -> str:
    """Returns the summary of a run that could not check."""
    text = f"## kbcheck: could not check\n\n{markdown_message(message)}\n"
    if help:
        text += f"\n{markdown_message(help)}\n"
    return text


def _sections(report: Report) -> Iterator[list[str]]:
    """Yields what fails, what loosens, which figures changed and what is unaccounted for; and then the rest."""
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
    """Returns a report as Markdown."""
    return "\n\n".join("\n".join(section) for section in _sections(report) if section) + "\n"
