"""`kbcheck waive`, which puts one finding into the baseline with a reason."""

import re
import sys
from contextlib import ExitStack

import click

from validator.change.base import base_of, change_since
from validator.check.baselining import plan_waiver
from validator.check.options import selected_rules
from validator.cli import options, output
from validator.engine.gate import active_rules
from validator.kb.change import Change
from validator.model import KbcheckError, quote
from validator.render.common import full_message, location
from validator.render.json_report import finding_json
from validator.workspace.loading import load
from validator.workspace.opening import opened
from validator.workspace.root import relative_path, repository_top
from validator.workspace.store import RunSettings


@click.command("waive")
@click.argument("place", metavar="PATH:LINE[:COLUMN]")
@click.option("--reason", required=True, help="Why the finding may stand. Reviewers see it.")
@options.root
@options.select
@click.option("--since", metavar="REF", help="The base against which a stale copy shows; HEAD by default.")
@options.diff
@options.text_or_json
@options.no_cache
def command(
    place: str,
    reason: str,
    root: str | None,
    select: tuple[str, ...],
    since: str | None,
    diff: bool,
    format_name: str,
    no_cache: bool,
) -> None:
    """Put one finding into the baseline, with a reason."""
    if not (parts := re.fullmatch(r"(.+?):([0-9]{1,9})(?::([0-9]{1,9}))?:?", place)):
        raise KbcheckError(f"{quote(place)} is not PATH:LINE", "copy the place from the finding")
    if not reason.strip():
        raise KbcheckError("--reason is empty", "say why the finding may stand")
    folder, _ = options.ready_to_write(root, (parts[1],), diff=diff)
    with (
        opened(folder, [parts[1]]) as (workspace, _scopes),
        output.progress() as progress,
        ExitStack() as open_trees,
    ):
        rules = active_rules(selected_rules(select, ()), workspace.config)
        loaded = load(workspace, rules, RunSettings(not no_cache, 0, progress))
        change = Change(loaded.kb)
        if since is not None or repository_top(folder):
            change = change_since(open_trees.enter_context(base_of(loaded, since or "HEAD")), loaded)
        column = int(parts[3]) if parts[3] else None
        changes, finding, entries = plan_waiver(
            loaded, change, relative_path(folder, parts[1]), int(parts[2]), column, reason.strip()
        )
    output.carry_out(folder, changes, "waive", diff=diff, format_name=format_name)
    if format_name == "json":
        output.result(
            changes,
            {"finding": finding_json(finding), "entries": [entry.as_json() for entry in entries]},
            diff=diff,
        )
    else:
        done = f"{'Would waive' if diff else 'Waived'} {finding.rule} at {location(finding)}: {full_message(finding)}"
        twins = [
            f"That covers `{entry.rule}` on `{entry.field}` too, which is the same mistake."
            for entry in entries[1:]
        ]
        output.lines([done, *twins], sys.stderr if diff else None)
