"""Workflow commands, which GitHub shows as annotations."""

import re

from validator.check.report import Report
from validator.engine.baseline import BASELINE_FILE
from validator.model import ERROR, WARNING, Finding
from validator.render import common
from validator.render.escape import plain


def _data(text: str) -> str:
    return plain("|" + text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))[1:]


def _command(level: str, properties: dict[str, object], lines: list[str]) -> str:
    written = ",".join(
        f"{name}={_data(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in properties.items()
    )
    return f"::{level} {written}::{'%0A'.join(_data(plain(line)) for line in lines)}"


def _annotation(finding: Finding, prefix: str) -> str:
    properties: dict[str, object] = {
        "file": common.repository_path(finding.path, prefix),
        "line": finding.line,
        "endLine": finding.end_line,
    }
    if finding.line == finding.end_line:
        properties |= {"col": finding.column, "endColumn": finding.end_column}
    properties["title"] = f"kbcheck ({finding.rule})"
    # The log shows only the message, so the location is repeated in it.
    lines = [
        f"{common.location(finding, prefix)}: {common.full_message(finding)}",
        *common.details(finding, prefix),
    ]
    return _command(finding.severity, properties, lines)


def failure(message: str, help: str, prefix: str) -> str:
    """Returns the annotation for a run that could not check.

    A message about a configuration, schema or baseline opens with its position, and the annotation is put there.
    """
    properties: dict[str, object] = {}
    if place := re.match(r"(.+?):([0-9]+):([0-9]+): ", message):
        properties = {"file": common.repository_path(place[1], prefix), "line": place[2], "col": place[3]}
    properties["title"] = "kbcheck (could not check)"
    lines = [message]
    if help:
        lines.append(f"help: {help}")
    return _command(ERROR, properties, lines) + "\n"


def render(report: Report) -> str:
    """Returns a report as workflow commands, followed by two lines of summary."""
    on_baseline: dict[str, object] = {
        "file": report.prefix + BASELINE_FILE,
        "line": 1,
        "title": "kbcheck (baseline)",
    }
    lines = [_command(ERROR, {"title": "kbcheck (internal error)"}, [crash]) for crash in report.crashes]
    # Only ten annotations of a severity are shown, so this one goes first.
    if report.added_entries:
        entries = map(common.describe_entry, report.added_entries[:20])
        lines.append(
            _command(
                ERROR if report.growth_fails else WARNING,
                on_baseline,
                [common.growth_headline(report), *entries],
            )
        )
    on_gate: dict[str, object] = {"title": "kbcheck (gate)"}
    if loosened := common.loosening_lines(report):
        lines.append(_command(ERROR if report.fails_on_loosening else WARNING, on_gate, loosened))
    lines += (_annotation(finding, report.prefix) for finding in report.findings)
    lines += (_command("notice", {"title": "kbcheck (not checked)"}, [notice]) for notice in report.notices)
    if report.stale_entries:
        lines.append(_command("notice", on_baseline, [common.stale_headline(report)]))
    return "\n".join((*lines, common.scope_line(report), plain(common.outcome_line(report)))) + "\n"
