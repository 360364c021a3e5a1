import os

import click

from validator.actions.check import CheckOptions, run_check
from validator.actions.loading import RunSettings
from validator.actions.report import Report
from validator.cli import options, output
from validator.model import KbcheckError, did_you_mean, quote
from validator.render import FORMATS, render
from validator.render.common import growth_headline
from validator.workspace.root import relative_path


def _destinations(formats: tuple[str, ...]) -> dict[str, str]:
    """The format for each file; "" is standard output, which gets text unless a format claims it."""
    destinations: dict[str, str] = {}
    for name, _, file in (item.partition(":") for item in formats):
        if name not in FORMATS:
            raise KbcheckError(
                f"{quote(name)} is not a format",
                did_you_mean(name, FORMATS) or f"choose from {', '.join(FORMATS)}",
            )
        file = "" if file in ("", "-") else os.path.normpath(file)
        if destinations.setdefault(file, name) != name:
            raise KbcheckError(
                f"two formats cannot both go to {file or 'standard output'}",
                f"send one to a file: --format {name}:FILE",
            )
    return {"": "text"} | destinations


def _write_file(file: str, name: str, report: Report) -> None:
    if os.path.islink(file) and not os.path.abspath(file).startswith("/dev/"):
        raise KbcheckError(f"{file} is a symbolic link, so the report is not written through it")
    if relative_path(report.root, os.path.abspath(file)) in report.files:
        raise KbcheckError(f"{file} is part of the knowledge base, so no report is written over it")
    os.makedirs(os.path.dirname(file) or ".", exist_ok=True)
    with open(file, "w", encoding="utf-8", errors="backslashreplace", newline="\n") as stream:
        stream.write(output.without_colour(render(name, report)))


@click.command("check")
@options.paths
@options.root
@click.option(
    "--format",
    "formats",
    multiple=True,
    metavar="NAME[:FILE]",
    help=f"One of {', '.join(FORMATS)}. Repeatable.",
)
@options.select
@options.ignore
@click.option("--strict", is_flag=True, help="Warnings fail too.")
@click.option("--since", metavar="REF", help="Report only what is new against the merge base with REF.")
@click.option("--staged", is_flag=True, help="Check exactly what is about to be committed.")
@options.tracked
@options.no_baseline
@click.option("--fail-on-baseline-growth", is_flag=True, help="Fail if the change adds baseline entries.")
@options.no_cache
@click.option(
    "--jobs",
    "-j",
    type=click.IntRange(0, 60),
    default=0,
    metavar="N",
    help="Processes to use; by default, as the work repays.",
)
def command(
    paths: tuple[str, ...],
    root: str | None,
    formats: tuple[str, ...],
    select: tuple[str, ...],
    ignore: tuple[str, ...],
    strict: bool,
    since: str | None,
    staged: bool,
    tracked: bool,
    no_baseline: bool,
    fail_on_baseline_growth: bool,
    no_cache: bool,
    jobs: int,
) -> int:
    """Check the knowledge base.

    All records are always loaded; PATHS only narrow what is reported. A Markdown or text file
    named here is checked as a document.
    """
    destinations = _destinations(formats)
    impact = "markdown" in destinations.values()
    wanted = CheckOptions(
        paths,
        select,
        ignore,
        strict,
        since,
        staged,
        tracked,
        not no_baseline,
        fail_on_baseline_growth,
        impact,
    )
    with output.progress() as progress:
        report = run_check(root, wanted, RunSettings(not no_cache, jobs, progress))
    for file, name in destinations.items():
        if file:
            _write_file(file, name, report)
    output.notes(report.notices)
    if report.added_entries and destinations[""] not in ("text", "concise"):
        output.notes([growth_headline(report)])
    output.write(render(destinations[""], report))
    for crash in report.crashes:
        output.error(crash)
    return report.exit_status
