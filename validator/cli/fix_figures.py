"""`kbcheck fix-figures`, which carries corrected values into the figures that depend on them."""

import sys

import click

from validator.cli import options, output
from validator.fix.figures import plan_corrections
from validator.items import UP_TO_TIES
from validator.render import figures
from validator.rules import expand
from validator.workspace.loading import load_whole
from validator.workspace.opening import opened
from validator.workspace.store import RunSettings


@click.command("fix-figures")
@options.paths
@options.root
@click.option(
    "--since",
    metavar="REF",
    default="HEAD",
    show_default=True,
    help="Take the old values from the merge base with REF.",
)
@click.option("--unsafe", is_flag=True, help="Also write the corrections that may make a sentence false.")
@options.diff
@options.text_or_json
@options.tracked
@options.no_cache
def command(
    paths: tuple[str, ...],
    root: str | None,
    since: str,
    unsafe: bool,
    diff: bool,
    format_name: str,
    tracked: bool,
    no_cache: bool,
) -> None:
    """Correct the figures that depend on one that you edited.

    It writes what is certain, offers the other copies with their values, and lists every other place where an old
    value stands. PATHS narrow which files are rewritten.
    """
    folder, _ = options.ready_to_write(root, paths, diff=diff)
    with opened(folder, paths, tracked=tracked) as (workspace, scopes), output.progress() as progress:
        settings = RunSettings(not no_cache, 0, progress)
        loaded = load_whole(workspace, expand(["claim", "working-broken"]), settings, ahead=UP_TO_TIES)
        plan = plan_corrections(loaded, since, scopes, unsafe=unsafe)
    output.carry_out(folder, plan.changes, "fix-figures", diff=diff, format_name=format_name)
    output.notes(notices := [*workspace.notices, *loaded.unread_notices])
    if format_name == "json":
        output.write(figures.corrections_json(plan, notices, written=not diff))
    else:
        output.write(figures.corrections_text(plan, written=not diff), sys.stderr if diff else None)
