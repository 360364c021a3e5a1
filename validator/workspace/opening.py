"""Opens a knowledge base as a command asks for it: which tree, and which part to report on."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from validator.engine.gate import within
from validator.kb.layout import DOCUMENT_SUFFIXES
from validator.model import KbcheckError, join_words, quote
from validator.workspace.discovery import Workspace, open_workspace
from validator.workspace.root import find_root, relative_path
from validator.workspace.tree import Tree, WorkTree

Root = str | os.PathLike[str] | None
JOURNAL = ".kbcheck-journal"


class Opened(NamedTuple):
    """`scopes` are root-relative paths that narrow what is reported; none means everything."""

    workspace: Workspace
    scopes: tuple[str, ...]


def _require_records(workspace: Workspace) -> None:
    if not workspace.has_records:
        globs = [glob for kind in workspace.config.types.values() for glob in kind.files]
        looked = (
            f"looked for {join_words(map(quote, globs), limit=3)}"
            if globs
            else "the configuration declares no type"
        )
        strays = f"; no type claims {workspace.strays[0].place.path}" if workspace.strays else ""
        raise KbcheckError(f"no records found in {workspace.tree.root}", looked + strays)


def _scopes(workspace: Workspace, given: dict[str, str]) -> tuple[str, ...]:
    known = [*workspace.files, *(fault.place.path for fault in workspace.strays)]
    for path, scope in given.items():
        if any(within(other, (scope,)) for other in known):
            continue
        if scope in workspace.schemas.files or scope in (
            workspace.config.schema_folder,
            "kbcheck.toml",
            "pyproject.toml",
            "kbcheck-baseline.json",
        ):
            return ()  # it bears on every record
        if not os.path.lexists(os.path.join(workspace.tree.root, scope)):
            raise KbcheckError(f"{path}: no such file or folder")
        raise KbcheckError(
            f"{path} is no record or document of the knowledge base at {workspace.tree.root}, and holds none",
            "name a record, a Markdown or text file, or a folder of them; --root names another knowledge base",
        )
    return tuple(given.values())


def _documents_in_other_folders(workspace: Workspace, scopes: Iterable[str]) -> set[str]:
    """A named folder that holds nothing of the knowledge base stands for the documents in it."""
    return {
        entry.path
        for scope in scopes
        if scope != workspace.config.schema_folder
        and not any(within(path, (scope,)) for path in workspace.files)
        for entry in workspace.tree.walk(scope)
        if entry.path.lower().endswith(DOCUMENT_SUFFIXES) and not entry.is_folder_link
    }


@contextmanager
def opened(
    root: Root,
    paths: Sequence[str] = (),
    *,
    staged: bool = False,
    tracked: bool = False,
    may_be_empty: bool = False,
) -> Iterator[Opened]:
    folder = find_root(root, paths)
    given = {path: relative_path(folder, path) for path in paths}
    named = frozenset(
        scope
        for scope in given.values()
        if scope.lower().endswith(DOCUMENT_SUFFIXES) and os.path.isfile(os.path.join(folder, scope))
    )
    # Inside the root, even a named file must not lead out of it: a hook passes names from a commit.
    tree: Tree = WorkTree(
        folder, None, frozenset(path for path in named if path.startswith("../") or os.path.isabs(path))
    )
    if staged or tracked:
        from validator.workspace.git import GitTree, Repository

        repository = Repository(folder)
        entries = repository.index_entries(allow_unmerged=not staged)
        tree = GitTree(repository, entries) if staged else WorkTree(folder, frozenset(entries))
    try:
        workspace = open_workspace(tree, named)
        if more := _documents_in_other_folders(workspace, given.values()):
            workspace = open_workspace(tree, named | more)
        if not may_be_empty:
            _require_records(workspace)
        if os.path.lexists(os.path.join(folder, JOURNAL)):
            workspace.notices.append(
                f"a change to several files is unfinished ({JOURNAL}); run that command again to complete it"
            )
        yield Opened(workspace, _scopes(workspace, given))
    finally:
        tree.close()
