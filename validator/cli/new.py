"""`kbcheck new`, which starts a record from its schema."""

import click

from validator.cli import options, output
from validator.model import KbcheckError, quote, shorten
from validator.scaffold.new import plan_skeleton
from validator.syntax.encoding import decode_lossy
from validator.workspace.loading import load
from validator.workspace.opening import opened
from validator.workspace.store import RunSettings


def _settings(items: tuple[str, ...]) -> dict[str, str]:
    settings: dict[str, str] = {}
    for name, equals, value in (item.partition("=") for item in items):
        if not (name and equals):
            raise KbcheckError(f"--set {quote(name + equals + value)} is not FIELD=VALUE")
        if settings.setdefault(name, value) != value:
            raise KbcheckError(f"--set gives {quote(name)} twice", "write a list as FIELD=a,b")
    return settings


@click.command("new")
@click.argument("type_name", metavar="TYPE", shell_complete=options.complete_types)
@click.argument("record_id", metavar="ID")
@options.root
@click.option("--set", "values", multiple=True, metavar="FIELD=VALUE", help="Fill in a field. Repeatable.")
@options.diff
@options.text_or_json
def command(
    type_name: str, record_id: str, root: str | None, values: tuple[str, ...], diff: bool, format_name: str
) -> None:
    """Start a record, in the style of its neighbours.

    Facts are left as null, so `kbcheck check` fails until the required ones are filled in.
    """
    folder, _ = options.ready_to_write(root, diff=diff)
    with opened(folder, may_be_empty=True) as (workspace, _scopes):
        loaded = load(workspace, frozenset(), RunSettings(jobs=0))
        change, blanks, optional = plan_skeleton(loaded, type_name, record_id, _settings(values))
    output.carry_out(folder, [change], f"new {type_name} {record_id}", diff=diff, format_name=format_name)
    if format_name == "json":
        fields = {
            "path": change.path,
            "content": decode_lossy(change.after or b""),
            "required": blanks,
            "optional": optional,
        }
        output.result([change], fields, diff=diff)
    elif not diff:
        done = f"Added {record_id} to {change.path}." if change.before else f"Created {change.path}."
        lines = [f"{done} Fill in:" if blanks else done]
        lines += (f"  {name}: {hint}".rstrip(": ") for name, hint in blanks.items())
        if optional:
            lines.append("Its neighbours also fill:")
            lines += (f"  {name}: {shorten(hint, 100)}".rstrip(": ") for name, hint in optional.items())
        output.lines(lines)
