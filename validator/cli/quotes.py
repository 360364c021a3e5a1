"""`kbcheck quotes`, which lists the places that repeat a record's figures."""

import click

from validator.cli import options, output
from validator.items import UP_TO_TIES
from validator.query.lookup import as_known
from validator.query.quotes import list_copies
from validator.render import figures
from validator.workspace.loading import QUOTE_RULES, load_whole
from validator.workspace.opening import opened
from validator.workspace.store import RunSettings


@click.command("quotes")
@click.argument("name", metavar="ID", shell_complete=options.complete_ids)
@click.argument("field", required=False)
@options.root
@options.text_or_json
@options.no_cache
def command(name: str, field: str | None, root: str | None, format_name: str, no_cache: bool) -> None:
    """List every place that repeats a record's figures.

    With FIELD, only the copies of that field and what is computed from it.
    """
    with opened(root) as (workspace, _), output.progress() as progress:
        loaded = load_whole(workspace, QUOTE_RULES, RunSettings(not no_cache, 0, progress), ahead=UP_TO_TIES)
        record, copies = list_copies(loaded.kb, as_known(loaded, name), field)
    output.notes(notices := loaded.unread_notices)
    if format_name == "json":
        output.write(figures.copies_json(record.key or "", field, copies, notices))
    else:
        output.write(figures.copies_text(record.key or "", field, copies))
