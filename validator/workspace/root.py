"""Finds the root of a knowledge base, and relates command-line paths to it."""

import os
from collections.abc import Iterator, Sequence

from validator.model import KbcheckError
from validator.syntax.errors import ReadError
from validator.workspace.tree import read_regular_file

CONFIG_FILE, PYPROJECT = "kbcheck.toml", "pyproject.toml"


def _upwards(folder: str) -> Iterator[str]:
    """Yields each folder from here up, as far as the top of a git repository."""
    while True:
        yield folder
        parent = os.path.dirname(folder)
        if parent == folder or os.path.lexists(os.path.join(folder, ".git")):
            return
        folder = parent


def _is_configured(folder: str) -> bool:
    if os.path.lexists(os.path.join(folder, CONFIG_FILE)):
        return True
    try:
        return b"tool.kbcheck" in read_regular_file(os.path.join(folder, PYPROJECT))
    except (OSError, ReadError):
        return False


def _holds_records(data: str) -> bool:
    try:
        return any(entry.is_dir() and not entry.name.startswith(".") for entry in os.scandir(data))
    except OSError:
        return False


def search_root(start: str) -> str | None:
    """Returns the nearest folder from `start` up that is configured, or has a folder in its `data/`.

    Failing that, it returns the nearest with any `data/`, or None.
    """
    folders = list(_upwards(start))
    for folder in folders:
        if _is_configured(folder) or _holds_records(os.path.join(folder, "data")):
            return folder
    return next((folder for folder in folders if os.path.isdir(os.path.join(folder, "data"))), None)


def find_root(explicit: str | os.PathLike[str] | None = None, paths: Sequence[str] = ()) -> str:
    """Returns the real path of the root: the explicit one, or one found from here or from the first path.

    Raises `KbcheckError` if there is none.
    """
    if explicit is not None:
        if not os.path.isdir(explicit):
            raise KbcheckError(f"the root {os.fspath(explicit)} is not a folder")
        return os.path.realpath(explicit)
    root = search_root(os.getcwd())
    if paths:
        location = os.path.realpath(paths[0])
        # A folder that is a knowledge base of its own stands for itself.
        if os.path.isdir(location) and _is_configured(location):
            return location
        if not root and os.path.exists(os.path.dirname(location)):
            root = search_root(location)
    if root is None and paths and all(map(os.path.lexists, paths)):
        # Documents can be checked anywhere.
        here = os.getcwd()
        is_under_here = os.path.join(location, "").startswith(os.path.join(os.path.realpath(here), ""))
        start = here if is_under_here else os.path.dirname(location)
        root = repository_top(start) or start
    if root is None:
        raise KbcheckError(
            f"no knowledge base here: neither {os.getcwd()} nor a folder above it has {CONFIG_FILE} or data/",
            "pass --root DIR, name the documents to check, or start one with `kbcheck init`",
        )
    return os.path.realpath(root)


def relative_path(root: str, path: str) -> str:
    """Returns a command-line path relative to the root; "" for the root itself.

    The path is read from the working directory, or else from the root.
    """
    location = os.path.abspath(path)
    in_root = os.path.join(root, path)
    is_under_root = os.path.join(os.path.realpath(os.path.dirname(location)), "").startswith(
        os.path.join(root, "")
    )
    if os.path.lexists(in_root) and not (
        os.path.lexists(location) and (is_under_root or os.path.realpath(location) == root)
    ):
        location = os.path.abspath(in_root)
    # A link to a file stands for itself. Of any other path, Windows gives the case that it has on disk.
    if os.path.islink(location) and not os.path.isdir(location):
        real = os.path.join(os.path.realpath(os.path.dirname(location)), os.path.basename(location))
    else:
        real = os.path.realpath(location)
    try:
        relative = os.path.relpath(real, root).replace(os.sep, "/")
    except ValueError:
        return real.replace(os.sep, "/")  # on another Windows drive
    return "" if relative == "." else relative


def from_here(location: str) -> str:
    """Returns a location relative to the working folder, or as it is if it lies on another Windows drive."""
    try:
        return os.path.relpath(location)
    except ValueError:
        return location


def repository_top(root: str) -> str | None:
    """Returns the top folder of the git repository that holds the root, or None."""
    return next((folder for folder in _upwards(root) if os.path.lexists(os.path.join(folder, ".git"))), None)


def repository_prefix(root: str) -> str:
    """Returns the prefix that turns a path from the root into one from the top of its repository."""
    relative = os.path.relpath(root, repository_top(root) or root).replace(os.sep, "/")
    return "" if relative == "." else relative + "/"


def may_be_partial(root: str) -> bool:
    """Says whether git may hold files that the work tree lacks. It saves asking git in every run."""
    if (top := repository_top(root)) is None:
        return False
    marks = (".gitmodules", ".git/info/sparse-checkout")
    return os.path.isfile(os.path.join(top, ".git")) or any(
        os.path.lexists(os.path.join(top, mark)) for mark in marks
    )


def _mentions_symlinks(config: str) -> bool:
    try:
        return b"symlinks" in read_regular_file(config).lower()
    except (OSError, ReadError):
        return False


def may_have_text_links(root: str) -> bool:
    """Says whether git may have checked symbolic links out as files of text. It saves asking git in every run."""
    if (top := repository_top(root)) is None:
        return False
    # A linked work tree and a submodule keep their settings elsewhere.
    if os.name == "nt" or os.path.isfile(os.path.join(top, ".git")):
        return True
    own = os.environ.get("GIT_CONFIG_GLOBAL", "~/.gitconfig")
    configs = (os.path.join(top, ".git/config"), own, "~/.config/git/config", "/etc/gitconfig")
    return any(_mentions_symlinks(os.path.expanduser(config)) for config in configs)
