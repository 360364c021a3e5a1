"""`kbcheck init`, which sets up a knowledge base and its gate."""

import json
import os
import re
from collections import Counter

import click

from validator.cli import options, output
from validator.cli.baseline import write_baseline
from validator.config.globs import glob_problem
from validator.engine.baseline import BASELINE_FILE
from validator.model import KbcheckError, quote
from validator.scaffold.init import OtherLayout, plan_scaffold
from validator.workspace import transaction
from validator.workspace.opening import opened
from validator.workspace.origin import find_origin
from validator.workspace.root import find_root, repository_top

_GUIDE = """\
    When you write a figure, say where it comes from. `kbcheck work FILE` quotes each figure in FILE.work;
    add where a source prints it, or what it follows from, and commit both files. `kbcheck work --help`
    teaches the format, and `kbcheck check` checks it. After you reword a sentence, run `kbcheck work FILE`
    again. After you correct a field or an input, `kbcheck fix-figures` carries it through."""
_EVIDENCE = """\
    [severity]
    working-missing = "error"
    working-unsupported = "error"

    [types.{type}]
    needs-evidence = [{fields}]"""


def _folder(root: str | None, *, has_types: bool) -> str:
    """Returns the folder to set up: `root`, or the knowledge base around the working directory, or that directory."""
    if root is not None:
        return os.path.realpath(root)
    here = os.path.realpath(os.getcwd())
    try:
        found = find_root()
    except KbcheckError:
        return here
    if has_types or not os.listdir(here):
        return here
    if repository_top(here) or os.path.relpath(here, found).startswith("data"):
        return found
    return here


def _globs(types: tuple[str, ...]) -> dict[str, list[str]]:
    globs: dict[str, list[str]] = {}
    for name, _, glob in (item.partition("=") for item in types):
        if not (re.fullmatch(r"[\w.-]+", name) and glob):
            raise KbcheckError(
                f"--type {quote(name)} is not NAME=GLOB", "write, for instance, --type model='models/*.toml'"
            )
        if problem := glob_problem(glob):
            raise KbcheckError(f"--type {name}: {quote(glob)} {problem}")
        globs.setdefault(name, []).append(glob.removeprefix("./"))
    return globs


def _evidence_lines(folder: str) -> list[str]:
    """Returns the lines that turn the rules about evidence on, with some fields of one of the folder's own types."""
    with opened(folder) as (workspace, _):
        counts = Counter(workspace.files.values())
        kinds = sorted(workspace.config.types.values(), key=lambda kind: (not kind.units, -counts[kind.name]))
    if not kinds:
        return _EVIDENCE.splitlines()[:3]
    fields = list(kinds[0].units)[:3] or ["NUMERIC_FIELD"]
    name = f'"{kinds[0].name}"' if "." in kinds[0].name else kinds[0].name
    return _EVIDENCE.format(type=name, fields=", ".join(map(json.dumps, fields))).splitlines()


@click.command("init")
@options.root
@click.option(
    "--type",
    "types",
    multiple=True,
    metavar="NAME=GLOB",
    help="Set up another layout, with its ids and references inferred from the data. Repeatable.",
)
@click.option(
    "--baseline", is_flag=True, help="Also note today's findings as known, so that only new ones fail."
)
@click.option(
    "--repo", metavar="URL", help="The git URL of kbcheck; by default, the one that it was installed from."
)
@click.option("--rev", metavar="REF", help="The tag or commit of kbcheck to pin.")
@options.diff
def command(
    root: str | None, types: tuple[str, ...], baseline: bool, repo: str | None, rev: str | None, diff: bool
) -> None:
    """Set up a knowledge base and its gate.

    Adds the configuration, schemas if there are none, the pre-commit hook and the GitHub workflow.
    It overwrites nothing, so it can be run again. In a folder with a layout of its own it proposes
    --type options, and writes nothing without them.
    """
    folder, origin = _folder(root, has_types=bool(types)), find_origin(repo, rev)
    if not diff:
        os.makedirs(folder, exist_ok=True)
        output.notes(transaction.recover(repository_top(folder) or folder).notices)
    try:
        plan = plan_scaffold(folder, origin, _globs(types))
    except OtherLayout as layout:
        output.lines(["These may be its types:", *(f"  {option}" for option in layout.options)])
        raise
    if diff:
        output.patch(plan.changes, plan.top)
        return
    transaction.commit(plan.top, plan.changes, "init")
    output.lines(
        f"{'created' if change.before is None else 'extended':<9}{change.path}" for change in plan.changes
    )
    output.lines(f"{'kept':<9}{path}" for path in plan.kept)
    if baseline and os.path.lexists(os.path.join(folder, BASELINE_FILE)):
        output.lines([f"{'kept':<9}{BASELINE_FILE}"])
    elif baseline:
        write_baseline(folder)
    pinned = [path for path in plan.kept if path.startswith((".pre-commit", ".github"))]
    if pinned and (repo or rev):
        output.notes(
            [
                f"--repo and --rev do not change {' or '.join(pinned)}; edit the source there, or delete and rerun"
            ]
        )
    output.notes(plan.notices)
    output.lines(["", "To ask for the evidence of every new figure, add this to kbcheck.toml:", ""])
    output.lines(_evidence_lines(folder))
    output.lines(["", "For your contributors' guide:", "", *_GUIDE.splitlines(), ""])
    output.lines(["Next: `kbcheck check`, then `pre-commit install` and commit."])
