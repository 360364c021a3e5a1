"""The folder of a report. Only one that kbcheck wrote is written again, and then only its own files are touched."""

import os
import re

from validator.model import KbcheckError
from validator.workspace.staging import remove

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


def write(folder: str, name: str, text: str) -> None:
    """Writes a file in the folder afresh, and never through a link in its place."""
    location = os.path.join(folder, name)
    remove(location)
    with open(location, "x", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
        file.write(text)


def prepare(folder: str) -> None:
    """Makes the folder, marks it as a report, and empties it of an earlier report's pages."""
    require_ours(folder)
    os.makedirs(folder, exist_ok=True)
    write(folder, _MARKER, "`kbcheck report` wrote this folder, and may write it again.\n")
    if not os.path.lexists(os.path.join(folder, ".gitignore")):
        write(folder, ".gitignore", "*\n")
    pages = os.path.join(folder, PAGES)
    os.makedirs(pages, exist_ok=True)
    for name in filter(_OWN_PAGE.fullmatch, os.listdir(pages)):
        remove(os.path.join(pages, name))
