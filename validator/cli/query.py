"""`kbcheck query`, which lists the records that an expression gives."""

import shutil
import sys

import click

from validator.cli import options, output
from validator.model import plural
from validator.query.rows import run_query
from validator.render.rows import rows_csv, rows_json, rows_table
from validator.workspace.store import RunSettings


@click.command("query")
@click.argument("rows")
@options.root
@click.option(
    "--show", multiple=True, metavar="[NAME=]EXPR", help="Add a column. With none, each record's id is shown."
)
@click.option(
    "--order", multiple=True, metavar="EXPR", help="Sort by this. Add `descending` for the largest first."
)
@click.option("--limit", type=click.IntRange(min=0), metavar="N", help="Show only the first N rows.")
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["table", "csv", "json"]),
    default="table",
    help="The output format.",
)
@options.no_cache
def command(
    rows: str,
    root: str | None,
    show: tuple[str, ...],
    order: tuple[str, ...],
    limit: int | None,
    format_name: str,
    no_cache: bool,
) -> None:
    """List records, and values that are worked out from them.

    \b
    kbcheck query 'all("accelerator")[vram_gb >= 80 GB]' --show record --show vram_gb
    kbcheck query 'all("model")' --show record --show 'uses=len(referrers())' --order 'uses descending'
    kbcheck query 'group(all("accelerator"), vendor)'

    `kbcheck calc --functions` lists the functions.
    """
    with output.progress() as progress:
        answer = run_query(root, rows, show, order, limit, RunSettings(not no_cache, 0, progress))
    output.notes([*answer.notices, *answer.unread])
    if format_name == "json":
        output.write(rows_json(answer))
    elif format_name == "csv":
        output.write_for_programs(rows_csv(answer))
    else:
        output.write(rows_table(answer, shutil.get_terminal_size((0, 0)).columns or None))
        output.lines([f"{plural(len(answer.rows), 'row')}."], sys.stderr)
