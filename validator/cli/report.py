import os

import click

from validator.actions.loading import RunSettings
from validator.actions.survey import surveyed
from validator.cli import options, output
from validator.model import plural
from validator.render import common
from validator.render.site import Site
from validator.workspace import report_folder
from validator.workspace.root import find_root


@click.command("report")
@options.root
@click.option(
    "--output",
    "folder",
    metavar="DIR",
    help="Where to write it. The default is kbcheck-report, under the root.",
)
@click.option(
    "--since", metavar="REF", help="Hold only what the change since REF reaches, with old and new values."
)
@options.no_cache
def command(root: str | None, folder: str | None, since: str | None, no_cache: bool) -> int:
    """Write a report to browse, which shows what vouches for each figure.

    It opens from the disk. Findings do not change the exit status; `kbcheck check` is the gate.
    """
    root = find_root(root)
    folder = os.path.normpath(folder or os.path.relpath(os.path.join(root, "kbcheck-report")))
    report_folder.require_ours(folder)
    with (
        output.progress() as progress,
        surveyed(root, since, RunSettings(not no_cache, 0, progress)) as survey,
    ):
        site, addresses = Site(survey), list(survey.entries)
        report_folder.prepare(folder)
        written = survey.loaded.session.spread(
            lambda each: report_folder.write(folder, *site.page(each)), addresses
        )
        for done, _ in enumerate(written, 1):
            progress("Writing", done, len(addresses))
        for name, text in site.front():
            report_folder.write(folder, name, text)
    output.notes(survey.report.notices)
    for crash in survey.report.crashes:
        output.error(crash)
    output.lines(
        [
            common.shares_line(site.shares),
            common.outcome_line(survey.report),
            f"Wrote {plural(len(addresses) + 1, 'page')}. Open {os.path.join(folder, 'index.html')}",
        ]
    )
    return 2 * bool(survey.report.crashes)
