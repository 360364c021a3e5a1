"""The JSON report. Later releases may add keys, but never change or remove one."""

from typing import Any

from validator.check.report import Report
from validator.model import Finding
from validator.render.escape import dump_json

VERSION = 1


def finding_json(finding: Finding) -> dict[str, Any]:
    """Returns a finding as the JSON object that reports hold."""
    fields = finding._asdict() | {"related": [item._asdict() for item in finding.related]}
    del fields["excerpt_column"]
    return fields


def fields(report: Report) -> dict[str, Any]:
    """Returns a report as a JSON object, to which a caller may add keys."""
    document: dict[str, Any] = {
        "version": VERSION,
        "findings": [finding_json(finding) for finding in report.findings],
        "summary": {
            "records": report.records,
            "references": report.references,
            "errors": report.errors,
            "warnings": report.warnings,
            "baselined": report.baselined,
            "claims": report.claims,
        },
        "notices": [*report.notices, *report.crashes],
        "baseline": {
            "stale": [entry.as_json() for entry in report.stale_entries],
            "added": [entry.as_json() for entry in report.added_entries],
        },
    }
    if report.shares:
        document["summary"]["figures"] = report.shares
    if change := report.change:
        fixed = [finding_json(finding) for finding in change.fixed]
        document["since"] = {
            "base": change.base,
            "changed": change.files,
            "inherited": change.inherited,
            "fixed": fixed,
            "read": change.read,
            "checked": change.checked,
        }
    if review := report.review:
        document["review"] = {
            "added": review.added,
            "removed": review.removed,
            "renamed": [{"old": old, "new": new} for old, new in review.renamed.items()],
            "figures": [figure._asdict() for figure in review.figures],
            "old_values": [place._asdict() for place in review.old_values],
            "shares": review.shares,
            "assumed": [figure._asdict() for figure in review.assumed],
            "unaccounted": [figure._asdict() for figure in review.unaccounted],
            "printed": [use._asdict() for use in review.printed],
            "views": [view._asdict() for view in review.views],
            "loosenings": [loosening._asdict() for loosening in review.loosenings],
            "waivers": [entry.as_json() for entry in report.added_entries if entry.reason],
            "adoption": review.is_adoption,
        }
    return document


def render(report: Report) -> str:
    """Returns a report as JSON text."""
    return dump_json(fields(report))
