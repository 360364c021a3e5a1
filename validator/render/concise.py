"""One line a finding, for editors and grep."""

from validator.check.report import Report
from validator.render import common
from validator.render.escape import plain
from validator.render.text import rule_tag, summary_lines


def render(report: Report) -> str:
    """Returns one line for each finding, and then the summary."""
    lines = [
        f"{plain(common.location(f))}: {rule_tag(f)}: {plain(common.full_message(f))}"
        for f in report.findings
    ]
    if lines:
        lines.append("")
    return "\n".join((*lines, *summary_lines(report))) + "\n"
