"""A GitLab Code Quality report."""

import hashlib

from validator.check.report import Report
from validator.model import ERROR
from validator.render import common
from validator.render.escape import dump_json, plain
from validator.workspace.root import CONFIG_FILE


def _issue(
    text: str, name: str, fingerprint: str, severity: str, path: str, lines: tuple[int, int]
) -> dict[str, object]:
    location = {"path": path, "lines": {"begin": lines[0], "end": lines[1]}}
    return {
        "description": plain(text),
        "check_name": name,
        "fingerprint": fingerprint,
        "severity": severity,
        "location": location,
    }


def render(report: Report) -> str:
    """Returns a report as a JSON list of Code Quality issues."""
    issues = [
        _issue(
            common.full_message(finding),
            finding.rule,
            fingerprint,
            "major" if finding.severity == ERROR else "minor",
            common.repository_path(finding.path, report.prefix),
            (finding.line, finding.end_line),
        )
        for finding, fingerprint in zip(report.findings, common.fingerprints(report.findings), strict=True)
    ]
    # An issue needs a file, and these are about the gate as a whole.
    remarks = dict.fromkeys(report.notices, ("not-checked", "info"))
    remarks |= dict.fromkeys(report.crashes, ("not-checked", "blocker"))
    remarks |= dict.fromkeys(
        common.loosening_lines(report)[1:], ("loosening", "major" if report.fails_on_loosening else "info")
    )
    for text, (name, severity) in remarks.items():
        fingerprint = hashlib.sha256(ascii(text).encode()).hexdigest()[:32]
        issues.append(_issue(text, name, fingerprint, severity, report.prefix + CONFIG_FILE, (1, 1)))
    return dump_json(issues)
