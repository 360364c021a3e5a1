"""Opens a knowledge base as a command asks for it: which tree, and which part to report on."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from validator.engine.baseline import BASELINE_FILE
from validator.engine.gate import ancestry
from validator.items import WORKING, with_working
from validator.kb.layout import DOCUMENT_SUFFIXES
from validator.model import KbcheckError, join_words, quote
from validator.workspace.discovery import Workspace, open_workspace
from validator.workspace.root import find_root, may_be_partial, may_have_text_links, relative_path
from validator.workspace.tree import Overlay, Tree, WorkTree

Root = str | os.PathLike[str] | None
JOURNAL = ".kbcheck-journal"


class Opened(NamedTuple):
    """A workspace, and the root-relative paths that narrow what is reported. No `scopes` means everything."""

    workspace: Workspace
    scopes: frozenset[str]


def _require_records(workspace: Workspace, *, has_paths: bool) -> None:
    """Raises `KbcheckError` if there are no records.

    Documents are enough where they were named, or where no records are expected.
    """
    config, tree = workspace.config, workspace.tree
    are_expected = any(kind.is_users for kind in config.types.values()) or any(
        map(tree.exists, config.data_folders)
    )
    if not (
        workspace.has_records or (workspace.files and (has_paths or not (are_expected or workspace.strays)))
    ):
        globs = [glob for kind in workspace.config.types.values() for glob in kind.files]
        looked = (
            f"looked for {join_words(map(quote, globs), limit=3)}"
            if globs
            else "the configuration declares no type"
        )
        strays = f"; no type claims {workspace.strays[0].place.path}" if workspace.strays else ""
        raise KbcheckError(f"no records found in {workspace.tree.root}", looked + strays)


def _with_folders(paths: Iterable[str]) -> set[str]:
    return {place for path in paths for place in ancestry(path)}


def _require_checked(workspace: Workspace, path: str) -> None:
    if path not in workspace.files and all(fault.place.path != path for fault in workspace.strays):
        raise KbcheckError(
            f"{path} would be no record or document of the knowledge base at {workspace.tree.root}",
            "name the file that the draft would be saved as; `exclude` may also leave it out",
        )


def _scopes(workspace: Workspace, given: dict[str, str]) -> frozenset[str]:
    if not given:
        return frozenset()
    known = _with_folders([*workspace.files, *(fault.place.path for fault in workspace.strays)])
    for path, scope in given.items():
        if scope in known:
            continue
        if scope in workspace.schemas.files or scope in (
            workspace.config.schema_folder,
            "kbcheck.toml",
            "pyproject.toml",
            "kbcheck-baseline.json",
        ):
            return frozenset()  # it bears on every record
        if not os.path.lexists(os.path.join(workspace.tree.root, scope)):
            raise KbcheckError(f"{path}: no such file or folder")
        raise KbcheckError(
            f"{path} is no record or document of the knowledge base at {workspace.tree.root}, and holds none",
            "name a record, a Markdown or text file, or a folder of them; --root names another knowledge base",
        )
    return frozenset(given.values()) | (with_working(given.values()) & workspace.files.keys())


def _documents_in_other_folders(workspace: Workspace, scopes: Collection[str]) -> set[str]:
    """Returns the documents in each named folder that holds nothing of the knowledge base."""
    if not scopes:
        return set()
    known = _with_folders(workspace.files)
    return {
        entry.path
        for scope in scopes
        if scope != workspace.config.schema_folder and scope not in known
        for entry in workspace.tree.walk(scope)
        if entry.path.lower().endswith(DOCUMENT_SUFFIXES) and not entry.is_folder_link
    }


def work_tree(
    folder: str, outside: frozenset[str] = frozenset(), *, tracked: bool = False
) -> tuple[Tree, Collection[str]]:
    """Returns the tree of files on disk, and the paths that are taken from git since the disk lacks them."""
    is_partial = may_be_partial(folder)
    if not (tracked or is_partial or may_have_text_links(folder)):
        return WorkTree(folder, None, outside), ()
    from validator.workspace.git import Repository
    from validator.workspace.git_tree import CompletedTree, GitTree
    from validator.workspace.text_links import TextLinkTree

    repository = Repository(folder)
    tree: Tree
    entries = {}
    if tracked:
        entries = repository.index_entries(allow_unmerged=True)
        tree = WorkTree(folder, frozenset(entries))
    else:
        tree = WorkTree(folder, None, outside)
        with suppress(KbcheckError):  # a plain check needs no git
            if may_have_text_links(folder):
                entries = repository.index_entries(allow_unmerged=True)
    if links := repository.text_links(entries):
        tree = TextLinkTree(tree, links)
    rest = repository.left_out_entries() if is_partial else {}
    if rest:
        return CompletedTree(tree, GitTree(repository, rest)), rest
    return tree, rest


@contextmanager
def opened(
    root: Root,
    paths: Sequence[str] = (),
    *,
    staged: bool = False,
    tracked: bool = False,
    may_be_empty: bool = False,
    draft: tuple[str, bytes] | None = None,
) -> Iterator[Opened]:
    """Opens the knowledge base for a `with` block, from the files on disk or, if `staged`, from git's index.

    A `draft` stands in for the file at its path, and is then all that is reported on.
    """
    folder = find_root(root, [draft[0]] if draft else paths)
    given = {path: relative_path(folder, path) for path in paths}
    subjects = (scope.removesuffix(WORKING) for scope in given.values())
    named = frozenset(
        scope
        for scope in subjects
        if scope.lower().endswith(DOCUMENT_SUFFIXES) and os.path.isfile(os.path.join(folder, scope))
    )
    if staged:
        from validator.workspace.git import Repository
        from validator.workspace.git_tree import GitTree

        repository = Repository(folder)
        tree: Tree = GitTree(repository, repository.index_entries())
        absent: Collection[str] = ()
    else:
        # Inside the root, even a named file must not lead out of it: a hook passes names from a commit.
        outside = frozenset(path for path in named if path.startswith("../") or os.path.isabs(path))
        tree, absent = work_tree(folder, outside, tracked=tracked)
    if draft:
        draft_name, content = draft
        draft_path = relative_path(folder, draft_name)
        given = {draft_name: draft_path}
        tree = Overlay(tree, {draft_path: content})
        named = frozenset([draft_path]) if draft_path.lower().endswith(DOCUMENT_SUFFIXES) else frozenset()
    try:
        workspace = open_workspace(tree, named)
        if draft:
            _require_checked(workspace, draft_path)
        if more := _documents_in_other_folders(workspace, given.values()):
            workspace = open_workspace(tree, named | more)
        if sparse := sorted(path for path in absent if path in workspace.files):
            workspace.notices.append(
                f"this sparse checkout lacks {join_words(sparse, limit=3)}; git's copy is checked instead"
            )
        if (
            (staged or tracked)
            and not tree.exists(BASELINE_FILE)
            and os.path.lexists(f"{folder}/{BASELINE_FILE}")
        ):
            workspace.notices.append(f"git does not track {BASELINE_FILE}; it counts only after `git add`")
        scopes = _scopes(workspace, given)
        if not may_be_empty:
            _require_records(workspace, has_paths=bool(given) and "" not in given.values())
        if os.path.lexists(os.path.join(folder, JOURNAL)):
            workspace.notices.append(
                f"a change to several files is unfinished ({JOURNAL}); run that command again to complete it"
            )
        yield Opened(workspace, scopes)
    finally:
        tree.close()
