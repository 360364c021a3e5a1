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
    findings: int
    files: int
    rule: str
    cause: str
    command: str


def _is_wrong_number(finding: Finding) -> bool:
    return finding.rule.startswith("claim")


def causes(findings: Sequence[Finding]) -> list[Cause]:
    return [cause for cause, _ in by_cause(findings)]


def by_cause(findings: Sequence[Finding]) -> list[tuple[Cause, list[Finding]]]:
    """What one action would clear, most first."""
    groups: dict[tuple[str, str], list[Finding]] = {}
    for finding in findings:
        is_one_action = finding.command and finding.command != _ASKS
        groups.setdefault(
            (finding.command, "") if is_one_action else (finding.rule, finding.message), []
        ).append(finding)
    found = []
    for group in groups.values():
        first, paths, kinds = (
            group[0],
            {finding.path for finding in group},
            len({finding.message for finding in group}),
        )
        cause = first.message + f", and {kinds - 1:,} more like it" * (kinds > 1)
        command = first.command or f"kbcheck check --select {first.rule}"
        found.append((Cause(len(group), len(paths), first.rule, cause, command), group))
    return sorted(found, key=lambda each: (-each[0].findings, each[0].rule, each[0].cause))


def _lines(report: Report) -> Iterator[str]:
    if numbers := sorted(filter(_is_wrong_number, report.findings), key=lambda finding: finding.severity):
        yield paint(f"Wrong numbers ({len(numbers):,}): kbcheck check --select claim", BOLD)
        yield from (
            plain(f"  {common.location(f)}  {shorten(f.message, _WIDTH)}") for f in numbers[:_MOST_NUMBERS]
        )
        yield from (*[f"  and {len(numbers) - _MOST_NUMBERS:,} more"] * (len(numbers) > _MOST_NUMBERS), "")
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
    yield from [common.shares_line(report.shares)] if report.shares else ()
    yield common.scope_line(report)
    yield paint(plain(common.outcome_line(report)), RED if report.exit_status else GREEN)


def render(report: Report) -> str:
    return "\n".join(_lines(report)) + "\n"


def render_json(report: Report) -> str:
    return dump_json(
        json_report.fields(report) | {"statistics": [cause._asdict() for cause in causes(report.findings)]}
    )
