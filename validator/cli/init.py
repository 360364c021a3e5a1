"""`kbcheck init`, which sets up a knowledge base and its gate."""

import os
import re

import click

from validator.cli import options, output
from validator.cli.baseline import write_baseline
from validator.config.globs import glob_problem
from validator.engine.baseline import BASELINE_FILE
from validator.model import KbcheckError, quote
from validator.scaffold.init import OtherLayout, plan_scaffold
from validator.workspace import transaction
from validator.workspace.origin import find_origin
from validator.workspace.root import find_root, repository_top

_GUIDE = """\
    When you write a number that follows from others, show the working. `kbcheck work FILE` quotes each
    figure in FILE.work; add what it follows from, its source, or that you assume it, and commit both files.
    `kbcheck work --help` teaches the format, and `kbcheck check` does the arithmetic. After you correct a
    field or an input, `kbcheck fix-figures` carries it through."""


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


@click.command("init")
@options.root
@click.option(
    "--type",
    "types",
    multiple=True,
    metavar="NAME=GLOB",
    help="Set up another layout, with its ids and references inferred from the data. Repeatable.",
)
@click.option("--baseline", is_flag=True, help="Also record today's findings as known debt.")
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
    output.lines(["", "For your contributors' guide:", "", *_GUIDE.splitlines(), ""])
    output.lines(["Next: `kbcheck check`, then `pre-commit install` and commit."])
