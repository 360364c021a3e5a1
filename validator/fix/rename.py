"""Plans the renaming of a record, or its merging into another, with everything that points at it."""

import posixpath
from collections import defaultdict

from validator.fix.configured import configuration_change, configured_uses, require_checks_kept
from validator.fix.inherit import BODY, Inherited, inherit, require_inheritance_kept
from validator.fix.moving import (
    RenamePlan,
    file_references,
    from_new_place,
    leads_to,
    leftovers,
    located,
    moving_paths,
    relinked,
    require_links_kept,
    rewritten,
    wikilink_to,
    with_companions,
)
from validator.fix.outcome import Renaming, checked_baseline, loaded_after, with_all_rules
from validator.fix.rename_document import find_document, plan_document_rename
from validator.fix.rename_target import destination
from validator.fix.rewrite import Rewrite
from validator.items import Item, stem
from validator.kb import usage
from validator.kb.ids import as_written, declared_id, id_position
from validator.kb.snapshot import Snapshot
from validator.model import FileChange, KbcheckError, Related, position_of, quote
from validator.query.lookup import find_record
from validator.refs.link_targets import is_page
from validator.refs.names import AMBIGUOUS, FORCED, ID, WRONG_TYPE, NameIndex
from validator.refs.uses import FIELD, MISPLACED, WIKILINK, Use
from validator.rules.references import target_types
from validator.schema.wording import show
from validator.syntax.document import value_at
from validator.syntax.edits import Edit, RenameKey, Replace, same_value
from validator.workspace.loading import Loaded
from validator.workspace.tree import Tree


def _is_by_path(use: Use, record: Item, kb: Snapshot) -> bool:
    """Says whether a reference is written as `type/id`, `directory/id` or a path, and not as an id with a slash."""
    found = kb.names.by_path(use.value.strip()) if use.value != record.id else None
    return use.value.startswith(("./", "../")) or bool(found and found.address == record.address)


def _points_at(use: Use, record: Item, kb: Snapshot) -> bool:
    """Says whether a reference names the record by id or by path.

    A looser name, or an id that two types share, is left to a person.
    """
    kind, records, _ = use.resolution
    if kind not in (ID, WRONG_TYPE, MISPLACED, FORCED) or [each.address for each in records] != [
        record.address
    ]:
        return False
    return record.id == use.value or (use.is_link and kind == ID) or _is_by_path(use, record, kb)


def _new_value(use: Use, old: Item, new_id: str, new_path: str, kb: Snapshot) -> str:
    """Returns the new reference in the form that the old one had: an id, `directory/id` or a path."""
    if not _is_by_path(use, old, kb):
        if use.via == WIKILINK and use.resolution.kind == ID and use.value not in (old.id, old.other_id):
            return wikilink_to(use, use.source.path, new_path)
        others = kb.names.with_id(new_id, target_types(use, kb))
        return f"{old.type}/{new_id}" if any(other.type != old.type for other in others) else new_id
    prefix = use.value.partition("/")[0]
    suffix = "" if use.value.endswith((old.id, stem(old.path))) else "." + new_path.rpartition(".")[2]
    if prefix in (old.type, kb.config.types[old.type].label) and use.value.startswith(f"{prefix}/{old.id}"):
        return f"{prefix}/{new_id}{suffix}"
    if use.via == WIKILINK and use.value.startswith(("./", "../")):
        return wikilink_to(use, use.source.path, new_path)
    path = new_path.rpartition(".")[0] + suffix
    return f"./{path}" if prefix == "." else path


def _id_edits(kb: Snapshot, old: Item, new_id: str) -> list[Edit]:
    kind, fields, position = kb.config.types[old.type], kb.load(old.address), position_of(old.address)
    if kb.source(old).is_term:
        return [Replace(position, new_id)]
    edits: list[Edit] = [RenameKey(position, new_id)] if kind.is_keyed else []
    if declared_id(kind, fields) == old.id:
        at = id_position(kind, fields)
        edits.insert(0, Replace((*position, *at), as_written(value_at(fields, at), new_id)))
    return edits


def _would_strand(use: Use, old: Item, kb: Snapshot, after: NameIndex, address: str) -> bool:
    """Says whether a looser name means the record today, and would mean nothing or another afterwards."""
    if use.resolution.kind != FORCED or use.resolution.records[0].address != old.address:
        return False
    kind, records, _ = after.resolve(use.value, target_types(use, kb))
    return kind not in (ID, FORCED) or records[0].address != address


def _fits_only(use: Use, old: Item, survivor: Item) -> bool:
    """Says whether a field has a name that fits both records of a merge, and no other."""
    fitting = {each.address for each in use.resolution.records}
    return (
        use.via == FIELD and use.resolution.kind == AMBIGUOUS and fitting == {old.address, survivor.address}
    )


def _rewrites(
    kb: Snapshot, old: Item, new_id: str, new_path: str, survivor: Item | None
) -> dict[str, list[Rewrite]]:
    """Returns the rewrites of references that the rename calls for, by the path of their file."""
    new = survivor or old._replace(id=new_id)
    records = [each for each in kb.records if each.address != old.address]
    if not survivor:
        records.append(new)
    after = NameIndex(records, kb.config)
    rewrites: dict[str, list[Rewrite]] = defaultdict(list, {old.path: []})
    moved = moving_paths(kb, old.path, new_path)
    for use in usage.uses(kb):
        is_own = use.source.address == old.address
        if leads_to(use, kb, moved):
            value = relinked(use, kb, new_path if is_own else use.source.path, moved)
            if new_path != old.path and value != use.value:
                rewrites[use.source.path].append(Rewrite(use, (value,)))
        elif (
            _points_at(use, old, kb)
            or _would_strand(use, old, kb, after, new.address)
            or (survivor and _fits_only(use, old, survivor))
        ):
            value = _new_value(use, old, new_id, new_path, kb)
            is_self = survivor and use.source.address in (survivor.address, old.address)
            values = () if is_self and use.list_index is not None else (value,)
            rewrites[use.source.path].append(
                Rewrite(use, values, may_repeat=not survivor and use.value == old.id)
            )
        elif is_own and posixpath.dirname(new_path) != posixpath.dirname(old.path):
            value = from_new_place(use, kb, new_path)
            if value != use.value:
                rewrites[old.path].append(Rewrite(use, (value,)))
    for rewrite in file_references(kb, old.path, new_path):
        if not rewrite.use.target:
            rewrites[rewrite.use.source.path].append(rewrite)
    return rewrites


def _edits(loaded: Loaded, old: Item, rewrites: dict[str, list[Rewrite]]) -> dict[str, FileChange]:
    """Returns the changes to the other files, by path. A symbolic link changes with the file that it leads to."""
    tree = loaded.workspace.tree
    others = (path for path in rewrites if path != old.path and tree.link_target(path) not in rewrites)
    return {path: rewritten(loaded.kb, tree, path, rewrites[path]) for path in others}


def _moved(
    loaded: Loaded, old: Item, new_id: str, path: str, rewrites: dict[str, list[Rewrite]]
) -> list[FileChange]:
    kb, tree = loaded.kb, loaded.workspace.tree
    own = rewritten(kb, tree, old.path, rewrites[old.path], _id_edits(kb, old, new_id))
    others = _edits(loaded, old, rewrites).values()
    if path == old.path:
        return with_companions(kb, [own, *others], path, path)
    changes = [FileChange(path, None, own.after, old.path), *others, own._replace(after=None)]
    return with_companions(kb, changes, old.path, path)


def _merged(
    loaded: Loaded, old: Item, survivor: Item, rewrites: dict[str, list[Rewrite]], *, inherits: bool
) -> tuple[list[FileChange], Inherited]:
    kb, tree = loaded.kb, loaded.workspace.tree
    edited = _edits(loaded, old, rewrites)
    own = rewritten(kb, tree, old.path, rewrites[old.path] if inherits else [])
    taken = Inherited(b"", [], [])
    if inherits:
        change = edited.get(survivor.path) or rewritten(kb, tree, survivor.path, [])
        duplicate = kb.parse(old.path, own.after or b"")
        taken = inherit(survivor, change.after or b"", duplicate, kb)
        if taken.fields:
            edited[survivor.path] = change._replace(after=taken.content)
    return with_companions(kb, [*edited.values(), own._replace(after=None)], old.path, old.path), taken


def plan_rename(
    loaded: Loaded, old_name: str, new_name: str, *, merge: bool, inherits: bool = False
) -> RenamePlan:
    """Returns the plan that renames a record or a document, or with `merge` folds a record into another.

    With `inherits`, the record that stays takes over what only its duplicate says. Raises `KbcheckError` if the
    result would have a new finding.
    """
    loaded = with_all_rules(loaded)
    kb, tree = loaded.kb, loaded.workspace.tree
    if document := find_document(kb, old_name):
        if merge:
            raise KbcheckError(f"{document.path} is a document, and only records can be merged")
        return plan_document_rename(loaded, document, new_name)
    old = kb.by_address[find_record(kb, old_name).address]
    new_id, path, survivor = destination(loaded, old, new_name, merge=merge)
    rewrites = _rewrites(kb, old, new_id, path, survivor)
    done = [each for own in rewrites.values() for each in own]
    renaming = Renaming(old, kb.config.types[old.type].key(new_id), path, done, merge)
    adopted = [] if merge else _adopted(kb, old, new_id, tree)
    dropped: list[str] = []
    if survivor:
        changes, taken = _merged(loaded, old, survivor, rewrites, inherits=inherits)
        if not inherits:
            dropped += _dropped(kb, old, survivor)
        if kb.source(old).text.strip() and BODY not in taken.fields:
            dropped.append(BODY)
        del rewrites[old.path]
    else:
        changes, taken = _moved(loaded, old, new_id, path, rewrites), Inherited(b"", [], [])
    configured = [
        Rewrite(use, (_new_value(use, old, new_id, path, kb),))
        for use in configured_uses(loaded, old)
        if _points_at(use, old, kb)
    ]
    changes += configuration_change(tree, configured)
    after = loaded_after(loaded, changes)
    if survivor and inherits:
        require_inheritance_kept(kb, after.kb, survivor, done)
    if not survivor and is_page(old):
        require_links_kept(kb, after.kb, old.path, path)
    require_checks_kept(loaded, after, renaming)
    changes += checked_baseline(loaded, after, renaming)
    mentions, outside = leftovers(kb, tree, changes, old.id)
    return RenamePlan(
        changes=changes,
        old=old,
        new_path=path,
        new_id=new_id,
        references=sum(map(len, rewrites.values())),
        mentions=mentions,
        outside=outside,
        adopted=adopted,
        dropped=dropped,
        inherited=taken.fields,
        conflicts=taken.conflicts,
    )


def _adopted(kb: Snapshot, old: Item, new_id: str, tree: Tree) -> list[Related]:
    uses = [
        use
        for use in usage.uses(kb, broken_only=True)
        if use.value == new_id and old.type in target_types(use, kb)
    ]
    for use in uses:
        if use.resolution.kind == FORCED and use.resolution.records[0].address != old.address:
            raise KbcheckError(
                f"{use.source.path} uses {quote(new_id)} for {use.resolution.records[0].key}, and would come to mean {old.key}",
                "run `kbcheck fix-refs` first",
            )
    return located(tree, [use.place for use in uses])


def _dropped(kb: Snapshot, old: Item, survivor: Item) -> list[str]:
    duplicate, kept = kb.load(old.path), kb.load(survivor.path)
    id_field = kb.config.types[old.type].id_field
    return [
        f"{field}: {show(value)}"
        for field, value in duplicate.items()
        if field != id_field and not same_value(value, kept.get(field))
    ]
