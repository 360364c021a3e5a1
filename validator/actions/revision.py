"""What a change does to the records: which it adds, removes, renames and edits."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from validator.actions.loading import Loaded, digest_at
from validator.engine.baseline import moved_documents
from validator.kb.facts import WORKING, Record
from validator.kb.source import Source
from validator.model import KbcheckError
from validator.syntax.errors import ReadError
from validator.workspace.discovery import Workspace, open_workspace
from validator.workspace.git import GitTree, Repository
from validator.workspace.tree import Tree

_SAME_RECORD_OVERLAP = 0.6
_MAX_RENAME_PAIRS = 2500


class Base(NamedTuple):
    """The commit that a change is measured against. Without a `workspace`, `problem` says why it cannot be read."""

    repository: Repository
    commit: str | None
    name: str
    tree: Tree
    workspace: Workspace | None
    problem: str = ""


class Revision(NamedTuple):
    """Records go by their keys. `renamed` also holds the paths of documents that have moved."""

    files: tuple[str, ...] = ()
    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    renamed: dict[str, str] = {}  # noqa: RUF012 - never mutated
    earlier: dict[str, Record] = {}  # noqa: RUF012 - by present path
    moved: dict[str, str] = {}  # noqa: RUF012 - the present paths of renamed records, by their old ones
    changes_names: bool = True  # some file has come or gone, or a record may go by other names


@contextmanager
def base_of(head: Workspace, ref: str) -> Iterator[Base]:
    """The merge base with `ref`."""
    repository = Repository(head.tree.root)
    commit = repository.merge_base(ref)
    tree = GitTree(repository, repository.commit_entries(commit))
    name = f"{ref} ({commit[:10]})" if commit else f"{ref} (no commit yet)"
    try:
        try:
            documents = (path for path, kind in head.files.items() if not kind and tree.exists(path))
            base = Base(repository, commit, name, tree, open_workspace(tree, documents))
        except KbcheckError as error:
            base = Base(repository, commit, name, tree, None, error.message)
        yield base
    finally:
        tree.close()


def _content(tree: Tree, path: str) -> bytes | ReadError:
    try:
        return tree.read(path)
    except ReadError as error:
        return error


def _lines(tree: Tree, path: str) -> set[bytes]:
    content = _content(tree, path)
    return {line.strip() for line in content.splitlines()} if isinstance(content, bytes) else set()


def _renamed(base: Tree, gone: dict[str, str], head: Tree, new: dict[str, str]) -> dict[str, str]:
    """New keys by old, for records that vanished while nearly the same text appeared under another key."""
    if not gone or len(gone) * len(new) > _MAX_RENAME_PAIRS:
        return {}
    texts = {key: _lines(head, path) for key, path in sorted(new.items())}
    renamed = {}
    for key, path in sorted(gone.items()):
        old = _lines(base, path)
        peers = [other for other in texts if other.partition("/")[0] == key.partition("/")[0]]
        overlaps = [(len(old & texts[other]) / max(len(old), len(texts[other]), 1), other) for other in peers]
        if overlaps and max(overlaps)[0] >= _SAME_RECORD_OVERLAP:
            renamed[key] = max(overlaps)[1]
            del texts[renamed[key]]
    return renamed


def _names(record: Record) -> list[object]:
    kind = record.type
    fields = (kind.id_field, kind.brand_field, *kind.name_fields, *kind.alias_fields, *kind.codename_fields)
    return [record.value.get(field) for field in fields]


def revise(base: Base, loaded: Loaded) -> Revision:
    """Also tells the corpus how its edited records were. Only the files that differ are read."""
    corpus, head = loaded.corpus, loaded.workspace
    if (old := base.workspace) is None:
        return Revision(tuple(head.files))
    differing = sorted(
        path
        for path in old.files.keys() | head.files.keys()
        if path not in old.files
        or path not in head.files
        or loaded.digests[path] != (base.tree.known_digest(path) or digest_at(base.tree, path))
    )
    sources = [
        Source(old.config, old.schemas, p, old.files[p], _content(base.tree, p))
        for p in differing
        if old.files.get(p)
    ]
    before = {source.key: source for source in sources if source.key}
    after = {facts.key: path for path in differing if (facts := corpus.by_path.get(path)) and facts.key}
    gone = {key: source.path for key, source in before.items() if key not in after}
    new = {key: path for key, path in after.items() if key not in before}
    renamed = _renamed(base.tree, gone, head.tree, new)
    for key, source in before.items():
        facts = corpus.by_path.get(after.get(renamed.get(key, key), ""))
        if facts and facts.readable and source.record:
            corpus.earlier[facts.path] = Record(
                facts.path, corpus.config.types[facts.type], facts.key or "", source.record.value
            )
    moved = {before[key].path: after[new_key] for key, new_key in renamed.items()}
    renamed |= {path + WORKING: now + WORKING for path, now in moved.items() if path + WORKING in old.files}
    corpus.added, corpus.earlier_schemas = set(after.values()) - corpus.earlier.keys(), old.schemas.by_type
    edited = (
        _names(was) != _names(corpus.record(corpus.by_path[path])) for path, was in corpus.earlier.items()
    )
    changes_names = (
        old.files.keys() != head.files.keys() or len(sources) != len(corpus.earlier) or any(edited)
    )
    documents = ([path for path, kind in files.items() if not kind] for files in (old.files, head.files))
    added, removed = sorted(new.keys() - set(renamed.values())), sorted(gone.keys() - renamed.keys())
    return Revision(
        tuple(differing),
        tuple(added),
        tuple(removed),
        renamed | moved_documents(*documents),
        corpus.earlier,
        moved,
        changes_names,
    )
