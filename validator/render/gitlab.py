"""A GitLab Code Quality report."""

from validator.actions.report import Report
from validator.model import ERROR
from validator.render import common
from validator.render.escape import dump_json, plain


def render(report: Report) -> str:
    return dump_json(
        [
            {
                "description": plain(common.full_message(finding)),
                "check_name": finding.rule,
                "fingerprint": fingerprint,
                "severity": "major" if finding.severity == ERROR else "minor",
                "location": {
                    "path": common.repository_path(finding.path, report.prefix),
                    "lines": {"begin": finding.line, "end": finding.end_line},
                },
            }
            for finding, fingerprint in zip(
                report.findings, common.fingerprints(report.findings), strict=True
            )
        ]
    )
