"""SARIF 2.1.0, for code scanning."""

from typing import Any
from urllib.parse import quote

from validator import __version__
from validator.check.report import Report
from validator.model import ERROR, Finding
from validator.render import common
from validator.render.escape import dump_json, plain
from validator.rules import RULES

_MAX_RESULTS = 25_000


def _location(path: str, prefix: str, region: dict[str, int]) -> dict[str, Any]:
    uri = quote(common.repository_path(path, prefix), errors="surrogateescape")
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}


def _text(message: str) -> dict[str, str]:
    """Returns a SARIF message, escaped because `[text](target)` is a link there and `{0}` an argument."""
    return {"text": plain(message).replace("](", "\\](").replace("{", "{{").replace("}", "}}")}


def _result(finding: Finding, fingerprint: str, prefix: str) -> dict[str, Any]:
    region = {
        "startLine": finding.line,
        "startColumn": finding.column,
        "endLine": finding.end_line,
        "endColumn": finding.end_column,
    }
    return {
        "ruleId": finding.rule,
        "ruleIndex": list(RULES).index(finding.rule),
        "level": finding.severity,
        "message": _text(common.full_message(finding) + (f". Help: {finding.help}" if finding.help else "")),
        "locations": [_location(finding.path, prefix, region)],
        "relatedLocations": [
            _location(item.path, prefix, {"startLine": item.line, "startColumn": item.column})
            | {"id": number, "message": _text(item.message)}
            for number, item in enumerate(finding.related)
        ],
        "partialFingerprints": {"kbcheck/v1": fingerprint},
    }


def render(report: Report) -> str:
    """Returns a report as a SARIF log. Past the limit on results, errors are kept first."""
    rules = [
        {
            "id": rule.name,
            "shortDescription": {"text": rule.summary},
            "fullDescription": {"text": rule.explanation[:1024]},
            "help": {"text": f"{rule.explanation} Run `kbcheck rule {rule.name}` for an example."},
            "defaultConfiguration": {"level": rule.severity},
        }
        for rule in RULES.values()
    ]
    found = list(zip(report.findings, common.fingerprints(report.findings), strict=True))
    notes = [*report.crashes, *report.notices]
    if report.added_entries:
        notes.append(common.growth_headline(report))
    notes += common.loosening_lines(report)
    if len(found) > _MAX_RESULTS:
        notes.append(f"only {_MAX_RESULTS:,} of {len(found):,} results are listed, errors first")
        found = sorted(found, key=lambda item: item[0].severity != ERROR)[:_MAX_RESULTS]
    run = {
        "tool": {"driver": {"name": "kbcheck", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "invocations": [
            {
                "executionSuccessful": not report.crashes,
                "toolExecutionNotifications": [{"message": _text(note)} for note in notes],
            }
        ],
        "results": [_result(finding, fingerprint, report.prefix) for finding, fingerprint in found],
    }
    return dump_json(
        {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    )
