"""The tree of the commit that a change is measured against."""

from contextlib import suppress

from validator.engine.baseline import BASELINE_FILE
from validator.syntax.errors import ReadError
from validator.workspace.baseline_file import MAX_BASELINE_BYTES
from validator.workspace.git import Repository
from validator.workspace.git_tree import GitTree
from validator.workspace.loading import Loaded
from validator.workspace.root import CONFIG_FILE, PYPROJECT
from validator.workspace.tree import digest_of


def base_tree(repository: Repository, commit: str | None, head: Loaded) -> GitTree:
    """Returns a commit's tree, in which a file that git sees as unchanged in `head` is the same to the byte."""
    disk = head.workspace.tree
    digests = {path: file.digest for path, file in head.kb.files.items() if disk.is_read_from_disk(path)}
    for path in (CONFIG_FILE, PYPROJECT, BASELINE_FILE, *head.workspace.schemas.files):
        if disk.is_read_from_disk(path) and disk.exists(path):
            with suppress(ReadError):
                digests[path] = digest_of(disk.read(path, MAX_BASELINE_BYTES))
    tree = GitTree(repository, repository.commit_entries(commit))
    tree.read_unchanged_from_disk(digests)
    return tree
