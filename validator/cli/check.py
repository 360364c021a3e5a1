"""`kbcheck check`, which checks the knowledge base and writes the report in each format asked for."""

import os
import sys
from contextlib import suppress

import click

from validator.check.options import CheckOptions
from validator.check.run import run_check
from validator.cli import options, output
from validator.model import KbcheckError, did_you_mean, quote
from validator.render import FORMATS, render
from validator.render.common import growth_headline
from validator.syntax.errors import MAX_FILE_BYTES
from validator.workspace.root import find_root, relative_path, repository_prefix
from validator.workspace.store import RunSettings
from validator.workspace.tree import read_regular_file


def _destinations(formats: tuple[str, ...]) -> dict[str, str]:
    """Returns the format for each file; "" is standard output, which gets text unless a format claims it."""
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


def _write_file(file: str, text: str) -> None:
    if os.path.islink(file) and not os.path.abspath(file).startswith("/dev/"):
        raise KbcheckError(f"{file} is a symbolic link, so the report is not written through it")
    os.makedirs(os.path.dirname(file) or ".", exist_ok=True)
    with open(file, "w", encoding="utf-8", errors="backslashreplace", newline="\n") as stream:
        stream.write(output.without_colour(text))


def _report_failure(error: KbcheckError, destinations: dict[str, str], root: str | None) -> None:
    """Writes the error as an annotation and a summary, if those were asked for: reviewers seldom read the log."""
    from validator.render import github, markdown

    prefix = ""
    with suppress(KbcheckError):
        prefix = repository_prefix(find_root(root))
    texts = {
        "github": github.failure(error.message, error.help, prefix),
        "markdown": markdown.failure(error.message, error.help),
    }
    for file, name in destinations.items():
        if name not in texts:
            continue
        text = texts[name]
        if not file:
            output.write_for_programs(text)
        elif (
            not os.path.exists(file)
            or not os.path.getsize(file)
            or read_regular_file(file, 20).startswith(b"## kbcheck")
        ):
            _write_file(file, text)  # any other file may be a document


def _draft(path: str | None, paths: tuple[str, ...]) -> tuple[str, bytes] | None:
    if path is None:
        return None
    if set(paths) - {"-"}:
        raise KbcheckError("--stdin-filename reports on that one file, so it takes no PATHS")
    if sys.stdin is None or sys.stdin.isatty():
        raise KbcheckError(
            "--stdin-filename needs the draft on standard input",
            f"add `< FILE`, or check a saved file with `kbcheck check {path}`",
        )
    return path, sys.stdin.buffer.read(MAX_FILE_BYTES + 1)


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
@click.option("--fail-on-waiver", is_flag=True, help="Fail if the change waives a finding.")
@click.option("--fail-on-loosening", is_flag=True, help="Fail if the change weakens the gate.")
@click.option(
    "--stdin-filename", metavar="PATH", help="Check standard input as this file, and report only on it."
)
@click.option(
    "--statistics", is_flag=True, help="Group the findings by cause, with what each action would clear."
)
@options.no_cache
@click.option(
    "--jobs",
    "-j",
    type=click.IntRange(0, 60),
    default=0,
    metavar="N",
    help="How many processes to use. The default depends on the work.",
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
    fail_on_waiver: bool,
    fail_on_loosening: bool,
    stdin_filename: str | None,
    statistics: bool,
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
        () if stdin_filename else paths,
        select,
        ignore,
        strict,
        since,
        staged,
        tracked,
        not no_baseline,
        fail_on_baseline_growth,
        impact,
        fail_on_loosening,
        _draft(stdin_filename, paths),
        statistics,
        fail_on_waiver,
    )
    try:
        with output.progress() as progress:
            report = run_check(root, wanted, RunSettings(not no_cache, jobs, progress))
    except KbcheckError as error:
        _report_failure(error, destinations, root)
        raise
    for file, name in destinations.items():
        if file and relative_path(report.root, os.path.abspath(file)) in report.files:
            raise KbcheckError(f"{file} is part of the knowledge base, so no report is written over it")
        if file:
            _write_file(file, render(name, report, statistics=statistics))
    output.notes(report.notices)
    is_for_people = destinations[""] in ("text", "concise")
    if report.added_entries and not is_for_people:
        output.notes([growth_headline(report)])
    write = output.write if is_for_people else output.write_for_programs
    write(render(destinations[""], report, statistics=statistics))
    for crash in report.crashes:
        output.error(crash)
    return report.exit_status
