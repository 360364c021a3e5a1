"""`kbcheck refresh`, which brings views up to date."""

import sys

import click

from validator.cli import options, output
from validator.fix.refresh import plan_refresh
from validator.render.refresh import refresh_fields, refresh_text
from validator.workspace.store import RunSettings


@click.command("refresh")
@options.paths
@options.root
@options.diff
@options.text_or_json
@options.tracked
@options.no_cache
def command(
    paths: tuple[str, ...], root: str | None, diff: bool, format_name: str, tracked: bool, no_cache: bool
) -> int:
    """Bring tables and lists up to date with the records.

    It rewrites each view. A view is a table or a list with a comment like this one above it:

    \b
      <!-- kbcheck:
      rows = all("accelerator")[vram_gb >= 80 GB]
      [No] = rank; [Part] = record; [Memory] = vram_gb
      order = vram_gb descending
      -->

    \b
      | No | Part | Memory | Remark |
      |---|---|---|---|

    A column that the comment does not name is yours, and its cells move with their rows. A removed row is printed
    whole. Try the expressions with `kbcheck query`.

    It also corrects each figure whose working uses `all`, such as a count of records. PATHS narrow which files are
    rewritten. The exit status is 1 if something had to be left alone.
    """
    folder, _ = options.ready_to_write(root, paths, diff=diff)
    with output.progress() as progress:
        plan = plan_refresh(folder, paths, RunSettings(not no_cache, 0, progress), tracked=tracked)
    output.carry_out(folder, plan.changes, "refresh", diff=diff, format_name=format_name)
    output.notes(plan.notices)
    if format_name == "json":
        output.result(plan.changes, refresh_fields(plan), diff=diff)
    else:
        output.write(refresh_text(plan, written=not diff), sys.stderr if diff else None)
    return plan.exit_status
