"""The commit that a change is measured against."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from validator.engine.gate import active_rules
from validator.items import ONLY_NAMES
from validator.kb.change import Change
from validator.model import KbcheckError
from validator.workspace.base_tree import base_tree
from validator.workspace.discovery import Workspace, open_workspace
from validator.workspace.git import Repository
from validator.workspace.git_tree import GitTree
from validator.workspace.loading import Loaded, load, with_opted_in


class Base(NamedTuple):
    """The commit that a change is measured against. Without a `workspace`, `problem` says why it cannot be read."""

    repository: Repository
    commit: str | None
    ref: str
    tree: GitTree
    workspace: Workspace | None
    problem: str = ""

    @property
    def name(self) -> str:
        """The ref as it was given, with its commit."""
        return f"{self.ref} ({self.commit[:10]})" if self.commit else f"{self.ref} (no commit yet)"


@contextmanager
def base_of(loaded: Loaded, ref: str) -> Iterator[Base]:
    """Opens the merge base of the checkout and `ref`."""
    head = loaded.workspace
    repository = Repository(head.tree.root)
    commit = repository.merge_base(ref)
    tree = base_tree(repository, commit, loaded)
    try:
        try:
            documents = (path for path, kind in head.files.items() if not kind and tree.exists(path))
            base = Base(repository, commit, ref, tree, open_workspace(tree, documents))
        except KbcheckError as error:
            base = Base(repository, commit, ref, tree, None, error.message)
        tree.require_whole()
        yield base
        tree.require_whole()
    finally:
        tree.close()


def load_base(base: Base, head: Loaded, selected: frozenset[str] | None = None) -> Loaded | None:
    """Loads the ids and names of the base, under its own configuration. Returns None if that cannot be read.

    It gets the `selected` rules, or else those of `head`. What the change opts in to is asked of it too.
    """
    if base.workspace is None:
        return None
    workspace = with_opted_in(base.workspace, head.kb.rules)
    rules = head.kb.rules if selected is None else active_rules(selected, workspace.config)
    return load(workspace, rules, head.store.settings, head.store.cache, ahead=ONLY_NAMES)


def change_since(base: Base, head: Loaded) -> Change:
    """Returns the change that leads from the base to `head`."""
    old = load_base(base, head)
    return Change(head.kb, old.kb if old else None)
