"""`kbcheck claims`, which lists the numeric claims."""

import click

from validator.cli import options, output
from validator.model import VERDICTS
from validator.query.claims import list_claims
from validator.render import claims as rendering
from validator.workspace.store import RunSettings


@click.command("claims")
@click.argument("subjects", nargs=-1, metavar="[ID or PATH]...", shell_complete=options.complete_ids)
@options.root
@options.text_or_json
@click.option(
    "--verdict", "verdicts", multiple=True, type=click.Choice(VERDICTS), help="List only these. Repeatable."
)
@options.no_cache
def command(
    subjects: tuple[str, ...], root: str | None, format_name: str, verdicts: tuple[str, ...], no_cache: bool
) -> None:
    """List each numeric claim, with its verdict and its working."""
    with output.progress() as progress:
        claims, notices = list_claims(root, subjects, RunSettings(not no_cache, 0, progress))
    claims = [claim for claim in claims if not verdicts or claim.verdict in verdicts]
    output.notes(notices)
    output.write(
        rendering.render_json(claims, notices) if format_name == "json" else rendering.render_text(claims)
    )
