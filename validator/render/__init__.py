"""One module an output format. Each `render` takes a report and returns text."""

from importlib import import_module

from validator.actions.report import Report

FORMATS = ("text", "concise", "json", "github", "markdown", "sarif", "gitlab", "junit")


def render(name: str, report: Report) -> str:
    """Text formats carry colour codes, which the caller strips for anything but a terminal."""
    module = import_module(f"validator.render.{'json_report' if name == 'json' else name}")
    text: str = module.render(report)
    return text
