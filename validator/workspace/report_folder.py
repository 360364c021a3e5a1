"""The folder of a report. Only one that kbcheck wrote is written again, and then only its own files are touched."""

import os
import re
from collections.abc import Collection

from validator.model import KbcheckError
from validator.syntax.errors import ReadError
from validator.workspace.staging import remove
from validator.workspace.tree import read_regular_file

_MARKER, PAGES = ".kbcheck-report", "pages"
_OWN_PAGE = re.compile(r"[\w-]*-[0-9a-f]{12}\.html")


def require_ours(folder: str) -> None:
    """Raises `KbcheckError` unless the folder is absent, empty, or a report that kbcheck wrote."""
    pages = os.path.join(folder, PAGES)
    is_ours = os.path.isfile(os.path.join(folder, _MARKER)) and not (
        os.path.islink(folder) or os.path.islink(pages)
    )
    is_empty = os.path.isdir(folder) and not (os.path.islink(folder) or os.listdir(folder))
    if os.path.lexists(folder) and not (is_ours or is_empty):
        raise KbcheckError(
            f"{folder} exists, and is no report that kbcheck wrote",
            "name a new or an empty folder with --output",
        )


def _holds(location: str, content: bytes) -> bool:
    try:
        return not os.path.islink(location) and read_regular_file(location, len(content)) == content
    except (OSError, ReadError):
        return False


def write(folder: str, name: str, text: str) -> None:
    """Writes a file in the folder, unless it has that text already. It never writes through a link in its place."""
    location, content = os.path.join(folder, name), text.encode(errors="backslashreplace")
    if _holds(location, content):
        return
    remove(location)
    with open(location, "xb") as file:
        file.write(content)


def prepare(folder: str, kept: Collection[str]) -> None:
    """Makes the folder, marks it as a report, and removes an earlier report's pages, but for those that are `kept`."""
    require_ours(folder)
    os.makedirs(folder, exist_ok=True)
    write(folder, _MARKER, "`kbcheck report` wrote this folder, and may write it again.\n")
    if not os.path.lexists(os.path.join(folder, ".gitignore")):
        write(folder, ".gitignore", "*\n")
    pages = os.path.join(folder, PAGES)
    os.makedirs(pages, exist_ok=True)
    for name in filter(_OWN_PAGE.fullmatch, os.listdir(pages)):
        if name not in kept:
            remove(os.path.join(pages, name))
