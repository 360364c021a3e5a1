"""Turns reports and other results into text. Each format of a report has a module with a `render` function."""

from importlib import import_module

from validator.check.report import Report

FORMATS = ("text", "concise", "json", "github", "markdown", "sarif", "gitlab", "junit")


def render(name: str, report: Report, *, statistics: bool = False) -> str:
    """Returns a report in the named format.

    Text formats carry colour codes, which the caller strips for anything but a terminal.
    """
    if statistics and name in ("text", "concise", "json"):
        from validator.render import statistics as grouped

        return grouped.render_json(report) if name == "json" else grouped.render(report)
    module = import_module(f"validator.render.{'json_report' if name == 'json' else name}")
    text: str = module.render(report)
    return text
