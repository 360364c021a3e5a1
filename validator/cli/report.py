"""`kbcheck report`, which writes the browsable report."""

import os

import click

from validator.cli import options, output
from validator.model import plural
from validator.query.site import open_site_data
from validator.render import common
from validator.render.site import Site
from validator.workspace import report_folder
from validator.workspace.root import find_root, from_here
from validator.workspace.store import RunSettings


@click.command("report")
@options.root
@click.option(
    "--output",
    "folder",
    metavar="DIR",
    help="Where to write it. The default is kbcheck-report, under the root.",
)
@click.option(
    "--since", metavar="REF", help="Show only what the change since REF reaches, with old and new values."
)
@options.no_cache
def command(root: str | None, folder: str | None, since: str | None, no_cache: bool) -> int:
    """Write web pages that show where each figure comes from.

    It opens from the disk. Findings do not change the exit status; `kbcheck check` is the gate.
    """
    root = find_root(root)
    folder = os.path.normpath(folder or from_here(os.path.join(root, "kbcheck-report")))
    report_folder.require_ours(folder)
    with (
        output.progress() as progress,
        open_site_data(root, since, RunSettings(not no_cache, 0, progress)) as data,
    ):
        site, addresses = Site(data), list(data.entries)
        report_folder.prepare(folder, site.page_names)
        data.kb.spread(lambda each: report_folder.write(folder, *site.page(each)), addresses)
        for name, text in site.front():
            report_folder.write(folder, name, text)
    output.notes(data.report.notices)
    for crash in data.report.crashes:
        output.error(crash)
    output.lines(
        [
            common.shares_line(site.shares),
            common.outcome_line(data.report),
            f"Wrote {plural(len(addresses) + 1, 'page')}. Open {os.path.join(folder, 'index.html')}",
        ]
    )
    return 2 if data.report.crashes else 0
