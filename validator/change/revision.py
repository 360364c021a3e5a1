"""What a change does to the records: which it adds, removes, renames and edits."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from validator.config.definitions import RecordType
from validator.engine.baseline import moved_documents
from validator.items import WORKING, Item, Record
from validator.kb.ids import declared_id
from validator.kb.inheritance import Parents, lineage, merged, parents_in
from validator.kb.snapshot import Snapshot
from validator.kb.source import Source
from validator.kb.source_file import SourceFile
from validator.model import KbcheckError
from validator.syntax.edits import same_value
from validator.syntax.errors import ReadError
from validator.workspace.discovery import Workspace, open_workspace
from validator.workspace.git import GitTree, Repository
from validator.workspace.loading import Loaded, digest_at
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

    @property
    def new_ids(self) -> dict[str, str]:
        """By the old ones."""
        return {old.partition("/")[2]: new.partition("/")[2] for old, new in self.renamed.items()}

    @property
    def old_paths(self) -> dict[str, str]:
        """Those of the files that have moved, by their present ones."""
        return {new: old for old, new in (self.renamed | self.moved).items()}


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


def _renamed(base: Tree, gone: list[Source], head: Tree, new: list[Item], kb: Snapshot) -> dict[str, str]:
    """New keys by old, for records that vanished while nearly the same text appeared under another key."""
    if not gone or len(gone) * len(new) > _MAX_RENAME_PAIRS:
        return {}
    texts = {item.key or "": _lines(head, kb.source(item)) for item in new}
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


def _earlier_records(kb: Snapshot, edited: dict[str, dict[str, Any]]) -> dict[str, Record]:
    """From the own fields that edited records had. An heir changes with its ancestors."""

    def fields(address: str) -> dict[str, Any]:
        return edited[address] if address in edited else kb.load(address)

    def parents(item: Item) -> Parents:
        return parents_in(kb.config.types[item.type], fields(item.address), item.path)

    heirs = (heir.address for heir in kb.heirs if not edited.keys().isdisjoint(heir.ancestors or ()))
    found = {}
    for item in map(kb.by_address.__getitem__, (*edited, *heirs)):
        kind, ancestors = (
            kb.config.types[item.type],
            lineage(item, kb.names, kb.config, parents)[0],
        )
        value = merged(kind, fields(item.address), ancestors, fields).value
        found[item.address] = Record(item.address, kind, item.key or "", value)
    return found


def _differing(base: Base, old: Workspace, loaded: Loaded) -> list[str]:
    head = loaded.workspace
    return sorted(
        path
        for path in old.files.keys() | head.files.keys()
        if path not in old.files
        or path not in head.files
        or loaded.digests[path] != (base.tree.known_digest(path) or digest_at(base.tree, path))
    )


def _old_records(old: Workspace, paths: list[str]) -> dict[str, Source]:
    """By key."""
    files = (
        SourceFile(old.config, old.schemas, path, old.files[path], _content(old.tree, path))
        for path in paths
        if old.files.get(path)
    )
    return {each.key: each for file in files for each in file.sources if each.key and each.id}


def _tell(kb: Snapshot, items: list[Item], pairs: list[tuple[Source, Item]]) -> bool:
    """Tells the snapshot how the records of the changed files were, and says if any goes by other names."""
    sound = {item.address: source.own for source, item in pairs if item.readable and source.record}
    edited = {address: own for address, own in sound.items() if not same_value(own, kb.load(address))}
    kb.earlier = _earlier_records(kb, edited)
    kb.added = {item.address for item in items if item.type} - sound.keys()
    kinds = ((address, kb.earlier[address].type) for address in edited)
    return bool(kb.added) or any(_names(kind, edited[at]) != _names(kind, kb.load(at)) for at, kind in kinds)


def _moved_texts(old: Workspace, head: Workspace, records: dict[str, str]) -> dict[str, str]:
    documents = ([path for path, kind in each.files.items() if not kind] for each in (old, head))
    workings = {path + WORKING: now + WORKING for path, now in records.items() if path + WORKING in old.files}
    return workings | moved_documents(*documents)


def revise(base: Base, loaded: Loaded) -> Revision:
    """Also tells the snapshot how its edited records were. Only the files that differ are read."""
    kb, head = loaded.kb, loaded.workspace
    if (old := base.workspace) is None:
        return Revision(tuple(head.files))
    paths = _differing(base, old, loaded)
    items = [item for path in paths if path in kb.files for item in kb.files[path].items]
    before, after = _old_records(old, paths), {item.key: item for item in items if item.key and item.id}
    gone, new = sorted(before.keys() - after.keys()), sorted(after.keys() - before.keys())
    renamed = _renamed(
        base.tree, list(map(before.__getitem__, gone)), head.tree, list(map(after.__getitem__, new)), kb
    )
    pairs = [(source, item) for key, source in before.items() if (item := after.get(renamed.get(key, key)))]
    has_other_names, kb.earlier_schemas = _tell(kb, items, pairs), old.schemas.by_type
    moved = {was.path: item.path for was, item in pairs if was.path != item.path and not item.is_one_of_many}
    return Revision(
        tuple(paths),
        tuple(sorted(set(new) - set(renamed.values()))),
        tuple(sorted(set(gone) - renamed.keys())),
        renamed | _moved_texts(old, head, moved),
        kb.earlier,
        moved,
        has_other_names or bool(gone) or old.files.keys() != head.files.keys(),
        frozenset(kb.with_heirs(paths)),
    )
