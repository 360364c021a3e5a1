"""Options and completions that several commands share."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from validator.cli import output
from validator.model import KbcheckError

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

    from validator.workspace.discovery import Workspace


def _inherit_root(ctx: click.Context, _: click.Parameter, value: str | None) -> str | None:
    return value if value is not None or ctx.parent is None else ctx.parent.params.get("root")


def _completer(
    choices: "Callable[[Workspace], Iterable[str]]",
) -> "Callable[[click.Context, click.Parameter, str], list[str]]":
    def complete(ctx: click.Context, _: click.Parameter, incomplete: str) -> list[str]:
        from validator.render.escape import plain
        from validator.workspace.opening import opened

        with (
            suppress(KbcheckError, OSError),
            opened(ctx.params.get("root"), may_be_empty=True) as (workspace, _scopes),
        ):
            names = {
                name for name in choices(workspace) if name.startswith(incomplete) and name == plain(name)
            }
            return sorted(
                name
                for name in names
                if ("/" in name) == ("/" in incomplete) and not set(name) & set("$`,;&|<>*?")
            )
        return []

    return complete


def _record_ids(workspace: "Workspace") -> Iterable[str]:
    from validator.kb.ids import id_of_path
    from validator.workspace.loading import load
    from validator.workspace.store import RunSettings

    types = workspace.config.types
    if any(kind.id_is_field or kind.records for kind in types.values()):
        found = [(item.type, item.id) for item in load(workspace, frozenset(), RunSettings()).kb.records]
    else:
        found = [
            (type_name, id_of_path(types[type_name], path))
            for path, type_name in workspace.files.items()
            if type_name
        ]
    return (
        prefix + record_id
        for name, record_id in found
        for prefix in ("", f"{name}/", f"{types[name].label}/")
    )


complete_ids = _completer(_record_ids)
complete_types = _completer(lambda workspace: workspace.config.types)


def complete_rules(
    _: click.Context, __: click.Parameter, incomplete: str
) -> "list[str] | list[CompletionItem]":
    """Returns the names of rules and families that start with what has been typed."""
    from validator.rules import SELECTORS

    return [name for name in SELECTORS if name.startswith(incomplete)]


root = click.option(
    "--root",
    type=click.Path(file_okay=False),
    metavar="DIR",
    callback=_inherit_root,
    is_eager=True,
    help="The knowledge base's folder. By default, it is looked for from here upwards.",
)
paths = click.argument("paths", nargs=-1, type=click.Path(readable=False))
select = click.option(
    "--select",
    multiple=True,
    metavar="RULES",
    shell_complete=complete_rules,
    help="Only these rules or families.",
)
ignore = click.option(
    "--ignore",
    multiple=True,
    metavar="RULES",
    shell_complete=complete_rules,
    help="Not these rules or families.",
)
diff = click.option("--diff", is_flag=True, help="Print the patch and write nothing.")
no_cache = click.option("--no-cache", is_flag=True, help="Neither read nor write the cache.")
no_baseline = click.option("--no-baseline", is_flag=True, help="Report what the baseline covers too.")
tracked = click.option(
    "--tracked", is_flag=True, help="Leave out files that git does not track, as a hook must."
)
text_or_json = click.option(
    "--format", "format_name", type=click.Choice(["text", "json"]), default="text", help="The output format."
)


def ready_to_write(
    root: str | None, paths: tuple[str, ...] = (), *, diff: bool = False
) -> tuple[str, str | None]:
    """Finds the root and, unless `diff` is set, settles any interrupted change there.

    Returns the root, and the description of that change if it was completed.
    """
    from validator.workspace.root import find_root
    from validator.workspace.transaction import Recovery, recover

    folder = find_root(root, paths)
    completed, notices = Recovery() if diff else recover(folder)
    output.notes(notices)
    return folder, completed
