"""`kbcheck baseline`, which records today's findings as known debt."""

import sys

import click

from validator.check.baselining import plan_baseline
from validator.check.options import selected_rules
from validator.cli import options, output
from validator.engine.baseline import BASELINE_FILE
from validator.engine.gate import active_rules
from validator.model import plural
from validator.render.common import describe_entry
from validator.workspace.loading import load
from validator.workspace.opening import opened
from validator.workspace.store import RunSettings


def write_baseline(
    folder: str,
    paths: tuple[str, ...] = (),
    select: tuple[str, ...] = (),
    ignore: tuple[str, ...] = (),
    *,
    prune: bool = False,
    diff: bool = False,
    cache: bool = True,
    format_name: str = "text",
) -> None:
    """Brings the baseline up to date, or with `diff` prints the patch, and says what has changed."""
    selected = selected_rules(select, ignore)
    with opened(folder, paths) as (workspace, scopes), output.progress() as progress:
        rules = active_rules(selected, workspace.config)
        loaded = load(workspace, rules, RunSettings(cache, 0, progress))
        plan = plan_baseline(loaded, selected, scopes, prune_only=prune)
    output.carry_out(folder, plan.changes, "baseline", diff=diff, format_name=format_name)
    output.notes(
        f"dropped the waiver of {describe_entry(e)}, which no longer matches: {e.reason}"
        for e in plan.removed
        if e.reason
    )
    if format_name == "json":
        fresh, removed = ([entry.as_json() for entry in entries] for entries in (plan.added, plan.removed))
        counts = {
            "entries": plan.total,
            "findings": plan.findings,
            "added": len(fresh),
            "removed": len(removed),
        }
        output.result(plan.changes, {"added": fresh, "removed": removed, "summary": counts}, diff=diff)
        return
    total = (
        plural(plan.total, "entry", "entries")
        if plan.findings == plan.total
        else plural(plan.findings, "finding")
    )
    added = max(len(plan.added) - (plan.total - plan.findings), 0)
    summary = f"{BASELINE_FILE} {'would hold' if diff else 'holds'} {total}: "
    summary += f"{added:,} added, {len(plan.removed):,} removed."
    output.lines([summary], sys.stderr if diff else None)


@click.command("baseline")
@options.paths
@options.root
@click.option("--prune", is_flag=True, help="Only remove entries that no longer match; never add one.")
@options.select
@options.ignore
@options.diff
@options.text_or_json
@options.no_cache
def command(
    paths: tuple[str, ...],
    root: str | None,
    prune: bool,
    select: tuple[str, ...],
    ignore: tuple[str, ...],
    diff: bool,
    format_name: str,
    no_cache: bool,
) -> None:
    """Note today's findings as known, so that only new ones fail.

    With PATHS, --select or --ignore, entries outside that scope stay as they are.
    """
    folder, _ = options.ready_to_write(root, paths, diff=diff)
    write_baseline(
        folder, paths, select, ignore, prune=prune, diff=diff, cache=not no_cache, format_name=format_name
    )
