import sys

import click

from validator.actions.fix_refs import load_references
from validator.actions.loading import RunSettings
from validator.actions.rename import plan_rename
from validator.cli import options, output
from validator.model import Related, plural
from validator.workspace import transaction
from validator.workspace.opening import opened


def _places(heading: str, places: list[Related]) -> list[str]:
    rows = [f"  {item.path}:{item.line}:{item.column}  {item.message}".rstrip() for item in places]
    return [heading, *rows] if rows else []


@click.command("rename")
@click.argument("old", shell_complete=options.complete_ids)
@click.argument("new", shell_complete=options.complete_ids)
@options.root
@click.option(
    "--merge", is_flag=True, help="OLD is a duplicate of NEW: point everything at NEW, and delete OLD."
)
@options.diff
@options.no_cache
def command(old: str, new: str, root: str | None, merge: bool, diff: bool, no_cache: bool) -> None:
    """Rename a record and everything that points at it.

    Where two types share the id, write OLD as type/id.
    """
    description = f"rename {old} {new}" + " --merge" * merge
    folder, completed = options.ready_to_write(root, diff=diff)
    if completed == description:
        return
    with opened(folder) as (workspace, _), output.progress() as progress:
        plan = plan_rename(
            load_references(workspace, RunSettings(not no_cache, 0, progress)), old, new, merge=merge
        )
    if diff:
        output.patch(plan.changes, folder)
    else:
        transaction.commit(folder, plan.changes, description)
    lines = [
        *_places(
            f"Left alone, {plural(len(plan.mentions), 'plain mention')} of `{plan.old.id}`:", plan.mentions
        ),
        *_places(f"Already named `{plan.new_id}`, and now pointing at this record, so check:", plan.adopted),
    ]
    if plan.dropped:
        lines += [f"Not carried over from {plan.old.path}:", *(f"  {field}" for field in plan.dropped)]
    verb = ("Would merge" if merge else "Would rename") if diff else "Merged" if merge else "Renamed"
    before, after = (
        (plan.old.id, plan.new_id) if plan.new_path == plan.old.path else (plan.old.path, plan.new_path)
    )
    lines.append(
        f"{verb} {before} {'into' if merge else 'to'} {after}, with {plural(plan.references, 'reference')}."
    )
    output.lines(lines, sys.stderr if diff else None)
