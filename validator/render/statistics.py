"""Answers "what do I fix first?" in one screen."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from validator.check.report import Report
from validator.model import Finding, plural, shorten
from validator.render import common, json_report
from validator.render.escape import dump_json, plain
from validator.render.text import BOLD, GREEN, RED, paint

_MOST_NUMBERS, _MOST_CAUSES, _WIDTH = 6, 8, 110
# A session of questions is many decisions, and each value is one of them.
_ASKS = "kbcheck fix-refs --interactive"


class Cause(NamedTuple):
    """A group of findings that one action clears: how many, in how many files, why, and the command to run."""

    findings: int
    files: int
    rule: str
    cause: str
    command: str


def _is_wrong_number(finding: Finding) -> bool:
    return finding.rule.startswith("claim")


def causes(findings: Sequence[Finding]) -> list[Cause]:
    """Returns the causes of some findings, the one with the most findings first."""
    return [cause for cause, _ in by_cause(findings)]


def by_cause(findings: Sequence[Finding]) -> list[tuple[Cause, list[Finding]]]:
    """Returns each cause with the findings that one action on it would clear, the largest group first."""
    groups: dict[tuple[str, str], list[Finding]] = {}
    for finding in findings:
        is_one_action = finding.command and finding.command != _ASKS
        key = (finding.command, "") if is_one_action else (finding.rule, finding.message)
        groups.setdefault(key, []).append(finding)
    found = []
    for group in groups.values():
        first = group[0]
        paths = {finding.path for finding in group}
        kinds = len({finding.message for finding in group})
        cause = first.message
        if kinds > 1:
            cause += f", and {kinds - 1:,} more like it"
        command = first.command or f"kbcheck check --select {first.rule}"
        found.append((Cause(len(group), len(paths), first.rule, cause, command), group))
    return sorted(found, key=lambda each: (-each[0].findings, each[0].rule, each[0].cause))


def _lines(report: Report) -> Iterator[str]:
    if numbers := sorted(filter(_is_wrong_number, report.findings), key=lambda finding: finding.severity):
        yield paint(f"Wrong numbers ({len(numbers):,}): kbcheck check --select claim", BOLD)
        yield from (
            plain(f"  {common.location(f)}  {shorten(f.message, _WIDTH)}") for f in numbers[:_MOST_NUMBERS]
        )
        if len(numbers) > _MOST_NUMBERS:
            yield f"  and {len(numbers) - _MOST_NUMBERS:,} more"
        yield ""
    if ranked := causes(
        [finding for finding in report.findings if finding.command or not _is_wrong_number(finding)]
    ):
        yield paint("Causes, by the findings that one action clears:", BOLD)
        for cause in ranked[:_MOST_CAUSES]:
            yield f"{cause.findings:>6,}  " + plain(
                f"{shorten(cause.cause, _WIDTH)} ({plural(cause.files, 'file')})"
            )
            yield f"{'':<8}{paint(plain(cause.command), GREEN)}"
        if rest := ranked[_MOST_CAUSES:]:
            left = sum(cause.findings for cause in rest)
            yield f"{left:>6,}  from {plural(len(rest), 'smaller cause')}; `--format json` lists them"
        yield ""
    yield from map(plain, common.loosening_lines(report))
    if report.shares:
        yield common.shares_line(report.shares)
    yield common.scope_line(report)
    yield paint(plain(common.outcome_line(report)), RED if report.exit_status else GREEN)


def render(report: Report) -> str:
    """Returns the wrong numbers and the largest causes of a report, and then its summary."""
    return "\n".join(_lines(report)) + "\n"


def render_json(report: Report) -> str:
    """Returns the JSON report with every cause added under `statistics`."""
    return dump_json(
        json_report.fields(report) | {"statistics": [cause._asdict() for cause in causes(report.findings)]}
    )
