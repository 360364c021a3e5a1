"""Findings for a person at a terminal: an excerpt each, repeats folded, and what to run next."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from validator.check.report import Report
from validator.model import ERROR, Finding, plural
from validator.render import common
from validator.render.escape import plain

BOLD, RED, GREEN, YELLOW, BLUE = "1", "1;31", "1;32", "1;33", "1;34"
_MAX_REPEATS = 8
_MAX_ENTRIES = 10


def paint(text: str, style: str) -> str:
    """Returns a text inside the terminal codes for a style, such as `BOLD` or `RED`."""
    return f"\x1b[{style}m{text}\x1b[0m"


def severity_style(severity: str) -> str:
    """Returns the colour of a severity: red for an error, and otherwise yellow."""
    return RED if severity == ERROR else YELLOW


def rule_tag(finding: Finding) -> str:
    """Returns a finding's `severity[rule]`, in the colour of its severity."""
    return paint(f"{finding.severity}[{finding.rule}]", severity_style(finding.severity))


def _shown(text: str) -> str:
    return plain("|" + text.replace("\t", "    "))[1:]


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    spacing = (char for char in text if not unicodedata.combining(char))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in spacing)


def _excerpt(finding: Finding, gutter: str) -> Iterator[str]:
    start = finding.column - finding.excerpt_column
    end = (
        finding.end_column - finding.excerpt_column
        if finding.end_line == finding.line
        else len(finding.excerpt)
    )
    # Long lines are cut a little after the mark, so that it stays in view.
    stop = max(end + 30, 100)
    lead = "…" if finding.excerpt_column > 1 else ""
    tail = "…" if len(finding.excerpt) > stop else ""
    before = lead + _shown(finding.excerpt[:start])
    marks = "^" * max(_width(lead + _shown(finding.excerpt[:end])) - _width(before), 1)
    bar = paint(f"{gutter} |", BLUE)
    yield bar
    yield f"{paint(f'{finding.line} |', BLUE)} {lead}{_shown(finding.excerpt[:stop])}{tail}"
    yield f"{bar} {' ' * _width(before)}{paint(f'{marks} {plain(finding.label)}'.rstrip(), severity_style(finding.severity))}"


def _block(finding: Finding, repeats: Sequence[Finding]) -> Iterator[str]:
    gutter = " " * len(str(finding.line))
    equals = paint(f"{gutter} =", BLUE)
    yield f"{rule_tag(finding)}: {paint(plain(finding.message), BOLD)}"
    yield f"{paint(f'{gutter}-->', BLUE)} {plain(common.location(finding))}"
    if finding.excerpt:
        yield from _excerpt(finding, gutter)
    for item in finding.related:
        yield f"{equals} note: {plain(f'{item.path}:{item.line}: {item.message}')}"
    by_path: dict[str, list[Finding]] = {}
    for repeat in repeats:
        by_path.setdefault(repeat.path, []).append(repeat)
    for group in list(by_path.values())[:_MAX_REPEATS]:
        more = f" and {len(group) - 1} more in that file" if group[1:] else ""
        yield f"{equals} also: {plain(common.location(group[0]))}{more}"
    if len(by_path) > _MAX_REPEATS:
        yield f"{equals} also: in {plural(len(by_path) - _MAX_REPEATS, 'more file')}; `--format concise` lists them all"
    if finding.help:
        yield f"{equals} help: {plain(finding.help)}"
    yield ""


def finding_lines(findings: Iterable[Finding]) -> Iterator[str]:
    """Yields the lines that show findings. A finding that repeats is shown once, with its other places."""
    groups: dict[tuple[object, ...], list[Finding]] = {}
    for finding in findings:
        groups.setdefault(
            (finding.rule, finding.severity, finding.message, finding.help, finding.related), []
        ).append(finding)
    for first, *repeats in groups.values():
        yield from _block(first, repeats)


def _counts_by_rule(findings: Sequence[Finding]) -> Iterator[str]:
    counts = Counter(finding.rule for finding in findings)
    fixable = Counter(finding.rule for finding in findings if finding.fixable)
    distinct = Counter(rule for rule, _ in {(finding.rule, finding.message) for finding in findings})
    for rule, count in counts.most_common():
        asides = []
        if distinct[rule] < count:
            asides.append(f"{distinct[rule]:,} distinct")
        if fixable[rule]:
            asides.append(f"{fixable[rule]:,} fixable")
        yield f"{count:>6,}  {rule:<18}{', '.join(asides)}".rstrip()


def _next_steps(report: Report) -> Iterator[str]:
    findings = report.findings
    if len(findings) > 20:
        yield "To see what to fix first, run `kbcheck check --statistics`."
    if stale := sum(finding.command == "kbcheck fix-figures" for finding in findings):
        ref = report.change.ref if report.change else "HEAD"
        since = "" if ref == "HEAD" else f" --since {plain(ref)}"
        yield f"Next: `kbcheck fix-figures{since}` corrects {stale:,} of these."
    elif fixable := sum(finding.fixable for finding in findings):
        yield f"Next: `kbcheck fix-refs` repairs {fixable:,} of these."
    elif any("--extend-schema" in finding.help for finding in findings):
        yield "Next: `kbcheck fix-refs --extend-schema` gives the codenames a field of their own."
    elif any(finding.rule.startswith("ref") and finding.candidates for finding in findings):
        yield "Next: `kbcheck fix-refs --interactive` settles the references, one value at a time."
    else:
        commonest, _ = Counter(finding.rule for finding in findings).most_common(1)[0]
        yield f"Next: `kbcheck rule {commonest}` explains the rule."
    if len(findings) > 20 and not (report.baselined or report.change):
        yield "To turn the gate on today, `kbcheck baseline` records the rest as known debt."


def _entry_lines(headline: str, style: str, lines: Sequence[str]) -> Iterator[str]:
    yield paint(f"{headline}:", style)
    yield from (f"  - {plain(line)}" for line in lines[:_MAX_ENTRIES])
    if len(lines) > _MAX_ENTRIES:
        yield f"  - and {len(lines) - _MAX_ENTRIES:,} more"
    yield ""


def summary_lines(report: Report) -> Iterator[str]:
    """Yields the lines after the findings: remarks on the baseline and the change, counts, and next steps."""
    if report.stale_entries:
        lines = common.describe_entries(report.stale_entries)
        yield from _entry_lines(common.stale_headline(report), YELLOW, lines)
    if report.added_entries:
        lines = common.describe_entries(report.added_entries)
        style = RED if report.growth_fails or report.fails_on_waivers else YELLOW
        yield from _entry_lines(common.growth_headline(report), style, lines)
    if loosened := common.loosening_lines(report):
        yield paint(f"{loosened[0]}:", RED if report.fails_on_loosening else YELLOW)
        yield from (*(f"  - {plain(line)}" for line in loosened[1:]), "")
    if report.review and (slips := [change for change in report.review.figures if change.slip]):
        yield paint("These changes look like slips:", YELLOW)
        yield from (
            plain(f"  - {c.record}: {c.field} {c.old} -> {c.new} {c.unit}".rstrip() + f" ({c.slip})")
            for c in slips[:_MAX_ENTRIES]
        )
        if len(slips) > _MAX_ENTRIES:
            yield f"  - and {len(slips) - _MAX_ENTRIES:,} more"
        yield ""
    if report.review and (places := report.review.old_values):
        yield paint("An old value still stands in these places, which may or may not be copies:", YELLOW)
        yield from (plain(f"  - {p.path}:{p.line}: `{p.text}`: {p.message}") for p in places[:_MAX_ENTRIES])
        if len(places) > _MAX_ENTRIES:
            yield f"  - and {len(places) - _MAX_ENTRIES:,} more, which `kbcheck fix-figures --diff` lists"
        yield ""
    if report.findings:
        yield from (*_counts_by_rule(report.findings), "")
    yield common.scope_line(report)
    yield paint(plain(common.outcome_line(report)), RED if report.exit_status else GREEN)
    if report.findings:
        yield from _next_steps(report)


def render(report: Report) -> str:
    """Returns a report's findings with their excerpts, and then its summary."""
    return "\n".join((*finding_lines(report.findings), *summary_lines(report))) + "\n"
