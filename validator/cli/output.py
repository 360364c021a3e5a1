"""Results go to standard output; progress and diagnostics go to standard error."""

import errno
import io
import os
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TextIO

import click

from validator.model import FileChange

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_ASCII_STAND_INS = str.maketrans({"×": "x", "÷": "/", "−": "-", "…": "~", "·": "*", "≈": "~"})
_QUIET_SECONDS = 1.0


def _use_utf8(stream: TextIO) -> None:
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")


def prepare_streams() -> None:
    """Sets the standard streams up so that writing cannot fail, whatever the encoding and even if one is closed."""
    sys.stdout, sys.stderr = sys.stdout or open(os.devnull, "w"), sys.stderr or open(os.devnull, "w")  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
        if os.environ.get("GITHUB_ACTIONS") or os.environ.get("GITLAB_CI"):
            _use_utf8(stream)  # a runner reads its whole log so, whatever the code page


def without_colour(text: str) -> str:
    """Returns a text without its terminal colour codes."""
    return _COLOUR.sub("", text)


def write(text: str, stream: TextIO | None = None) -> None:
    """Writes a text as it is, by default to standard output. Colour is kept only where it is wanted."""
    stream = stream or sys.stdout
    wanted = os.environ.get("FORCE_COLOR") or (stream.isatty() and os.environ.get("TERM") != "dumb")
    if "utf" not in (stream.encoding or "utf").lower():
        text = text.translate(_ASCII_STAND_INS)
    try:
        if wanted and not os.environ.get("NO_COLOR"):
            click.echo(text, stream, nl=False, color=True)
        else:
            stream.write(without_colour(text))
        stream.flush()
    except OSError as error:
        if os.name == "nt" and error.errno == errno.EINVAL:
            raise BrokenPipeError from None  # Windows has no error of its own for a closed pipe
        raise


def write_for_programs(text: str) -> None:
    """Writes to standard output as to a file: in UTF-8 and with LF, whatever the locale and the system."""
    _use_utf8(sys.stdout)
    write(text)


def _diagnose(label: str, message: str) -> None:
    from validator.render.escape import plain

    write(f"{label}: {plain(message)}\n", sys.stderr)


def error(message: str, help: str = "") -> None:
    """Writes an error, and any help for it, to standard error."""
    _diagnose("\x1b[1;31merror\x1b[0m", message)
    if help:
        _diagnose("help", help)


def notes(notices: Iterable[str]) -> None:
    """Writes each notice to standard error as a note."""
    for notice in notices:
        _diagnose("note", notice)


def lines(texts: Iterable[str], stream: TextIO | None = None) -> None:
    """Writes each text as one line, escaped because it may hold record text."""
    from validator.render.escape import plain

    write("".join(f"{plain(text)}\n" for text in texts), stream)


def patch(changes: Iterable[FileChange], root: str) -> None:
    """Prints changes as a git patch: byte for byte, or escaped where a terminal or a CI runner might obey it."""
    from validator.render.escape import plain
    from validator.render.patch import render_patch
    from validator.workspace.root import repository_prefix

    content = render_patch(changes, repository_prefix(root))
    if sys.stdout.isatty() or (
        os.environ.get("GITHUB_ACTIONS") and re.search(rb"##\[|(?m:^\s*::)|\r[^\n]|\x1b", content)
    ):
        write(
            "".join(
                f"{plain(line.expandtabs(4))}\n" for line in content.decode("utf-8", "replace").splitlines()
            )
        )
    else:
        sys.stdout.buffer.write(content)


@contextmanager
def progress() -> Iterator[Callable[[str, int, int], None]]:
    """Gives a function that reports progress. Its bar appears after a second, on a terminal and never in a log."""
    due = (
        time.monotonic() + _QUIET_SECONDS
        if sys.stderr.isatty() and not os.environ.get("CI")
        else float("inf")
    )
    bar: Any = None

    def update(stage: str, done: int, total: int) -> None:
        nonlocal due, bar
        if time.monotonic() < due:
            return
        due = time.monotonic() + 0.1
        if bar is None:
            from rich.console import Console
            from rich.progress import Progress

            bar = Progress(
                console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False
            )
            bar.add_task(stage)
            bar.start()
        bar.update(bar.task_ids[0], description=stage, completed=done, total=total, refresh=True)

    try:
        yield update
    finally:
        if bar is not None:
            bar.stop()


def carry_out(
    root: str, changes: Sequence[FileChange], description: str, *, diff: bool, format_name: str = "text"
) -> None:
    """Writes the changes, or with `diff` prints their patch, unless standard output is for JSON."""
    from validator.workspace import transaction

    if not diff:
        transaction.commit(root, changes, description)
    elif format_name == "text":
        patch(changes, root)


def json(fields: dict[str, Any]) -> None:
    """Prints some fields as a JSON object, with the version of the format."""
    from validator.render.escape import dump_json
    from validator.render.json_report import VERSION

    write(dump_json({"version": VERSION, **fields}))


def result(changes: Sequence[FileChange], fields: dict[str, Any], *, diff: bool) -> None:
    """Prints the JSON of a command that writes: whether it wrote, which files, and its own `fields`."""
    json({"written": not diff, "files": [change.path for change in changes], **fields})
