import click

from validator.actions.loading import RunSettings, load
from validator.actions.new import plan_skeleton
from validator.cli import options, output
from validator.workspace import transaction
from validator.workspace.opening import opened


@click.command("new")
@click.argument("type_name", metavar="TYPE", shell_complete=options.complete_types)
@click.argument("record_id", metavar="ID")
@options.root
@options.diff
def command(type_name: str, record_id: str, root: str | None, diff: bool) -> None:
    """Start a record from its schema, in the style of its neighbours.

    Facts are left as null, so `kbcheck check` fails until the required ones are filled in.
    """
    folder, _ = options.ready_to_write(root, diff=diff)
    with opened(folder, may_be_empty=True) as (workspace, _scopes):
        change, blanks = plan_skeleton(
            load(workspace, frozenset(), RunSettings(jobs=0)), type_name, record_id
        )
    if diff:
        output.patch([change], folder)
        return
    transaction.commit(folder, [change], f"new {type_name} {record_id}")
    output.lines(
        [
            f"Created {change.path}." + " Fill in:" * bool(blanks),
            *(f"  {name}: {hint}" for name, hint in blanks.items()),
        ]
    )
