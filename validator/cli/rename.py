"""`kbcheck rename`, which renames or merges a record, or moves a document."""

import sys
from collections.abc import Iterable

import click

from validator.cli import options, output
from validator.fix.moving import RenamePlan, remove_emptied_folders
from validator.fix.outcome import rules_for_renaming
from validator.fix.rename import plan_rename
from validator.model import Related, plural
from validator.query.lookup import as_destination, as_known
from validator.workspace.loading import load_whole
from validator.workspace.opening import opened
from validator.workspace.store import RunSettings


def _places(heading: str, places: Iterable[Related]) -> list[str]:
    rows = [f"  {item.path}:{item.line}:{item.column}  {item.message}".rstrip() for item in places]
    return [heading, *rows] if rows else []


def _fields(plan: RenamePlan, *, merge: bool) -> dict[str, object]:
    places = {"mentions": plan.mentions, "outside": plan.outside, "adopted": plan.adopted}
    return {
        "old": plan.old.id,
        "new": plan.new_id,
        "old_path": plan.old.path,
        "new_path": plan.new_path,
        "merged": merge,
        "references": plan.references,
        **{name: [item._asdict() for item in items] for name, items in places.items()},
        "dropped": list(plan.dropped),
        "inherited": list(plan.inherited),
        "conflicts": [conflict._asdict() for conflict in plan.conflicts],
    }


@click.command("rename")
@click.argument("old", shell_complete=options.complete_ids)
@click.argument("new", shell_complete=options.complete_ids)
@options.root
@click.option(
    "--merge", is_flag=True, help="OLD is a duplicate of NEW: point everything at NEW, and delete OLD."
)
@click.option(
    "--inherit",
    is_flag=True,
    help="With --merge: fill the empty fields of NEW from OLD, and join their lists.",
)
@options.diff
@options.text_or_json
@options.no_cache
def command(
    old: str,
    new: str,
    root: str | None,
    merge: bool,
    inherit: bool,
    diff: bool,
    format_name: str,
    no_cache: bool,
) -> None:
    """Rename a record or a document, and the links to it.

    Where two types share the id, write OLD as type/id.
    """
    description = f"rename {old} {new}"
    if merge:
        description += " --merge"
    if inherit:
        description += " --inherit"
    if inherit and not merge:
        raise click.UsageError("--inherit needs --merge")
    folder, completed = options.ready_to_write(root, diff=diff)
    if completed == description:
        if format_name == "json":
            output.result([], {"old": old, "new": new, "completed": True}, diff=diff)
        return
    with opened(folder) as (workspace, _), output.progress() as progress:
        loaded = load_whole(
            workspace, rules_for_renaming(workspace.config), RunSettings(not no_cache, 0, progress)
        )
        plan = plan_rename(
            loaded,
            as_known(loaded, old),
            as_known(loaded, new) if merge else as_destination(folder, new),
            merge=merge,
            inherits=inherit,
        )
    output.carry_out(folder, plan.changes, description, diff=diff, format_name=format_name)
    if not diff:
        remove_emptied_folders(folder, plan.changes)
    if format_name == "json":
        output.result(plan.changes, _fields(plan, merge=merge), diff=diff)
        return

    lines = [
        *_places(
            f"Left alone, {plural(len(plan.mentions), 'plain mention')} of `{plan.old.id}`:", plan.mentions
        ),
        *_places(f"Already named `{plan.new_id}`, and now pointing at this record, so check:", plan.adopted),
        *_places("Outside the records and `documents`, and so left as it is:", plan.outside),
    ]
    if plan.inherited:
        lines.append(f"Taken over from {plan.old.path}: {', '.join(plan.inherited)}")
    if plan.conflicts:
        lines.append(f"These differ, so {plan.new_path} keeps its own; check them:")
        lines += (f"  {item.field}: kept {item.kept}, and dropped {item.dropped}" for item in plan.conflicts)
    if plan.dropped:
        lines += [f"Not carried over from {plan.old.path}:", *(f"  {field}" for field in plan.dropped)]
    would, did = ("Would merge", "Merged") if merge else ("Would rename", "Renamed")
    verb = would if diff else did
    before, after = (
        (plan.old.id, plan.new_id) if plan.new_path == plan.old.path else (plan.old.path, plan.new_path)
    )
    lines.append(
        f"{verb} {before} {'into' if merge else 'to'} {after}, with {plural(plan.references, 'reference')}."
    )
    output.lines(lines, sys.stderr if diff else None)
