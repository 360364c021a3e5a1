"""`kbcheck fix-refs`, which repairs broken references."""

import sys
from collections.abc import Sequence

import click

from validator.cli import options, output
from validator.fix.references import load_references, plan_repairs
from validator.model import KbcheckError, Place, quote
from validator.render import repairs
from validator.workspace.opening import opened
from validator.workspace.store import RunSettings


def _mappings(items: tuple[str, ...]) -> dict[str | Place, Sequence[str]]:
    decisions: dict[str | Place, Sequence[str]] = {}
    for item in items:
        old, equals, new = item.rpartition("=")
        targets = tuple(target.strip() for target in new.split(","))
        if not equals or not all(targets):
            raise KbcheckError(
                f"--map {quote(item)} is not OLD=NEW[,NEW]", "to remove a value, use --remove OLD"
            )
        if decisions.setdefault(old, targets) != targets:
            raise KbcheckError(f"--map gives {quote(old)} twice", "list several records as OLD=NEW,NEW")
    return decisions


@click.command("fix-refs")
@options.paths
@options.root
@options.diff
@click.option("--extend-schema", is_flag=True, help="Add a missing field for codenames to the schema.")
@click.option("--interactive", "-i", is_flag=True, help="Decide what is left, value by value.")
@click.option(
    "--map",
    "mappings",
    multiple=True,
    metavar="OLD=NEW[,NEW]",
    help="Replace a broken value by these ids. Repeatable.",
)
@click.option("--remove", "removals", multiple=True, metavar="OLD", help="Remove a broken value. Repeatable.")
@options.text_or_json
@options.tracked
@options.no_baseline
@options.no_cache
def command(
    paths: tuple[str, ...],
    root: str | None,
    diff: bool,
    extend_schema: bool,
    interactive: bool,
    mappings: tuple[str, ...],
    removals: tuple[str, ...],
    format_name: str,
    tracked: bool,
    no_baseline: bool,
    no_cache: bool,
) -> int:
    """Repair the references that can mean only one record.

    What is left is listed with its candidates and the reason. PATHS narrow which files are repaired.
    """
    decisions = _mappings(mappings)
    decisions |= {old: () for old in removals if old not in decisions}
    if interactive and not sys.stdin.isatty():
        raise KbcheckError("--interactive needs a terminal", "in a script, use --map OLD=NEW")
    folder, _ = options.ready_to_write(root, paths, diff=diff)
    interrupted = False
    with opened(folder, paths, tracked=tracked) as (workspace, scopes):
        with output.progress() as progress:
            loaded = load_references(workspace, RunSettings(not no_cache, 0, progress))
        if interactive:
            from validator.cli.interview import Interview

            interrupted = not Interview(loaded, decisions).run(scopes, extend_schema=extend_schema)
        with output.progress() as progress:
            plan = plan_repairs(
                loaded,
                scopes,
                decisions,
                RunSettings(progress=progress),
                extend_schema=extend_schema,
                use_baseline=not no_baseline,
            )
    output.carry_out(folder, plan.changes, "fix-refs", diff=diff, format_name=format_name)
    output.notes(plan.notices)
    if format_name == "json":
        output.write(repairs.render_json(plan, written=not diff))
    else:
        output.write(
            repairs.render_text(plan, written=not diff, list_left=not interactive),
            sys.stderr if diff else None,
        )
    return 130 if interrupted else plan.exit_status
