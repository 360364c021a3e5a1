"""What a change does to the records: which it adds, removes, renames and edits."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from validator.actions.loading import Loaded, digest_at
from validator.engine.baseline import moved_documents
from validator.kb.config import RecordType
from validator.kb.corpus import Corpus
from validator.kb.facts import WORKING, Item, Record
from validator.kb.ids import declared_id
from validator.kb.inheritance import Parents, lineage, merged, parents_in
from validator.kb.source import Source
from validator.kb.source_file import SourceFile
from validator.model import KbcheckError
from validator.syntax.edits import same_value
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
    earlier: dict[str, Record] = {}  # noqa: RUF012 - by present address
    moved: dict[str, str] = {}  # noqa: RUF012 - the present paths of renamed records, by their old ones
    changes_names: bool = True  # some file has come or gone, or a record may go by other names
    reached: frozenset[str] = frozenset()  # the `files`, and those whose records inherit from them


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


def _lines(tree: Tree, source: Source) -> set[object]:
    if source.address != source.path:
        return set(map(repr, source.own.items()))
    content = _content(tree, source.path)
    return {line.strip() for line in content.splitlines()} if isinstance(content, bytes) else set()


def _renamed(base: Tree, gone: list[Source], head: Tree, new: list[Item], corpus: Corpus) -> dict[str, str]:
    """New keys by old, for records that vanished while nearly the same text appeared under another key."""
    if not gone or len(gone) * len(new) > _MAX_RENAME_PAIRS:
        return {}
    texts = {item.key or "": _lines(head, corpus.source(item)) for item in new}
    renamed = {}
    for source in gone:
        key, old = source.key or "", _lines(base, source)
        peers = [other for other in texts if other.partition("/")[0] == key.partition("/")[0]]
        overlaps = [(len(old & texts[other]) / max(len(old), len(texts[other]), 1), other) for other in peers]
        if overlaps and max(overlaps)[0] >= _SAME_RECORD_OVERLAP:
            renamed[key] = max(overlaps)[1]
            del texts[renamed[key]]
    return renamed


def _names(kind: RecordType, fields: dict[str, Any]) -> list[object]:
    names = (kind.brand_field, *kind.name_fields, *kind.alias_fields, *kind.codename_fields)
    return [declared_id(kind, fields), *map(fields.get, names)]


def _earlier_records(corpus: Corpus, edited: dict[str, dict[str, Any]]) -> dict[str, Record]:
    """From the own fields that edited records had. An heir changes with its ancestors."""

    def fields(address: str) -> dict[str, Any]:
        return edited[address] if address in edited else corpus.load(address)

    def parents(item: Item) -> Parents:
        return parents_in(corpus.config.types[item.type], fields(item.address), item.path)

    heirs = (heir.address for heir in corpus.heirs if not edited.keys().isdisjoint(heir.ancestors or ()))
    found = {}
    for item in map(corpus.by_address.__getitem__, (*edited, *heirs)):
        kind, ancestors = (
            corpus.config.types[item.type],
            lineage(item, corpus.names, corpus.config, parents)[0],
        )
        value = merged(kind, fields(item.address), ancestors, fields).value
        found[item.address] = Record(item.address, kind, item.key or "", value)
    return found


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
    old_files = [
        SourceFile(old.config, old.schemas, path, old.files[path], _content(base.tree, path))
        for path in differing
        if old.files.get(path)
    ]
    new_items = [item for path in differing if path in corpus.files for item in corpus.files[path].items]
    before = {each.key: each for file in old_files for each in file.sources if each.key and each.id}
    after = {item.key: item for item in new_items if item.key and item.id}
    gone, new = before.keys() - after.keys(), after.keys() - before.keys()
    renamed = _renamed(
        base.tree,
        [before[key] for key in sorted(gone)],
        head.tree,
        [after[key] for key in sorted(new)],
        corpus,
    )
    pairs = [(source, item) for key, source in before.items() if (item := after.get(renamed.get(key, key)))]
    sound = {item.address: source.own for source, item in pairs if item.readable and source.record}
    edited = {address: own for address, own in sound.items() if not same_value(own, corpus.load(address))}
    corpus.earlier, corpus.earlier_schemas = _earlier_records(corpus, edited), old.schemas.by_type
    corpus.added = {item.address for item in new_items if item.type} - sound.keys()
    moved = {
        source.path: item.path
        for source, item in pairs
        if source.path != item.path and not item.is_one_of_many
    }
    kinds = {address: corpus.earlier[address].type for address in edited}
    changes_names = (
        old.files.keys() != head.files.keys()
        or bool(corpus.added or gone or new)
        or any(_names(kind, edited[each]) != _names(kind, corpus.load(each)) for each, kind in kinds.items())
    )
    documents = ([path for path, kind in files.items() if not kind] for files in (old.files, head.files))
    workings = {path + WORKING: now + WORKING for path, now in moved.items() if path + WORKING in old.files}
    return Revision(
        tuple(differing),
        tuple(sorted(new - set(renamed.values()))),
        tuple(sorted(gone - renamed.keys())),
        renamed | workings | moved_documents(*documents),
        corpus.earlier,
        moved,
        changes_names,
        frozenset(corpus.with_heirs(differing)),
    )
