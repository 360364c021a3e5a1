"""The files that a change can reach through references, links, policies and derived checks."""

import posixpath
from collections.abc import Collection, Iterator
from contextlib import suppress

from validator.change.base import Base
from validator.items import Item, Stage, subject_of, with_working
from validator.kb import usage
from validator.kb.change import Change
from validator.kb.exact_search import exact_names, items_with_name, names_of_path
from validator.kb.neighbours import field_references
from validator.kb.snapshot import Snapshot
from validator.refs.names import ID, Resolution
from validator.syntax.errors import ReadError
from validator.syntax.formats import MARKDOWN_SUFFIXES
from validator.workspace.store import digest_at
from validator.workspace.tree import Tree


def _meaning(found: Resolution) -> object:
    return found.kind, found.is_also_name, [record.address for record in found.records]


def _by_fields(change: Change, before: Snapshot, changed: list[Item]) -> Iterator[Item]:
    """Yields the records that refer to a changed one, and those with a reference that now means something else."""
    kb = change.after
    addresses = {item.address for item in changed}
    ids = {name for item in changed for name in (item.id, item.other_id)}
    for field, holders in field_references(kb):
        is_plain = len(field.targets) == 1 and not (field.ids_in or field.file)
        sound = kb.names.ids[field.targets[0]] if is_plain else {}
        for value in holders.keys() & ids:
            yield from holders[value]
        for value in holders.keys() - sound.keys():
            now = usage.resolve_field(kb, value, field)
            may_differ = change.changes_names or field.file or kb.unparsed
            was = usage.resolve_field(before, value, field) if may_differ else now
            # `records()` takes an id of any type, and a path.
            meant = (*now.records, *was.records, *filter(None, [kb.names.by_path(value)]))
            if _meaning(now) != _meaning(was) or any(each.address in addresses for each in meant):
                yield from holders[value]


def _other_files(base: Base, tree: Tree, change: Change, before: Snapshot) -> Iterator[str]:
    """Yields the files that are no records or documents, and that have come, gone or got other headings."""
    old = set(base.tree.paths) - before.files.keys()
    listing = base.repository.output("ls-files", "--cached", "--others", "--exclude-standard", "-z")
    yield from set(filter(None, listing.split("\0"))) - old - before.files.keys() - change.after.files.keys()
    for path in old:
        with suppress(ReadError):
            if not tree.exists(path) or (
                path.lower().endswith(MARKDOWN_SUFFIXES)
                and digest_at(tree, path) != digest_at(base.tree, path)
            ):
                yield path


def _folders_changed(paths: Collection[str], change: Change, before: Snapshot) -> Iterator[str]:
    """Yields the name of each folder that has come or gone with these files. A link may name one."""
    folders = {posixpath.dirname(path) for path in paths}
    while folders := {
        each for each in folders if each and before.around.exists(each) != change.after.around.exists(each)
    }:
        yield from map(posixpath.basename, folders)
        folders = set(map(posixpath.dirname, folders))


def _by_text(change: Change, before: Snapshot, changed: list[Item], others: Collection[str]) -> list[Item]:
    """Returns the items that may link to something that has changed, or mention a changed record."""
    kb = change.after
    names = {name for item in changed for name in exact_names(item)}
    names.update(name for path in others for name in names_of_path(path))
    gone_or_new = [path for path in change.files if (path in kb.files) != (path in before.files)]
    names.update(_folders_changed([*gone_or_new, *others], change, before))
    found = items_with_name(kb, [item for item in kb.items if kb.ties(item).may_have_links], names)
    if kb.config.reads_mentions:
        found += items_with_name(kb, kb.records, (item.id for item in changed if "-" in item.id))
    return found


def _by_lookups(change: Change, changed: list[Item]) -> Iterator[Item]:
    """Yields all the records of each type whose checks may read a changed record that they do not name."""
    from validator.config.lookups import lookups_of

    kb = change.after
    types, addresses = {"", *(item.type for item in changed)}, {item.address for item in changed}
    for name in {item.type for item in kb.records}:
        lookups = lookups_of(kb.config.types[name])
        named = map(kb.resolve_anywhere, lookups.ids)
        if lookups.types & types or any(
            each.kind != ID or each.records[0].address in addresses for each in named
        ):
            yield from (item for item in kb.records if item.type == name)


def _must_be_cited(kb: Snapshot, paths: Collection[str]) -> Iterator[Item]:
    """Yields the records that must be cited, and that these files cite."""
    if types := {name for name, kind in kb.config.types.items() if kind.must_be_cited}:
        items = kb.items_in(paths)
        kb.prepare(Stage.FACTS, items)
        yield from (
            record
            for use in usage.uses(kb, items)
            for record in use.resolution.records
            if record.type in types
        )


def files_tied_to(change: Change, base: Base, tree: Tree, read: Collection[str]) -> set[str] | None:
    """Returns the files in which a finding may come or go, or None for all. `read` are those whose numbers may."""
    kb, before = change.after, change.before
    assert before
    subjects = kb.with_heirs(map(subject_of, change.reached)) | change.reached
    changed = [*before.items_in(subjects), *kb.items_in(subjects)]
    if not all(item.readable for item in changed):
        return None  # a file that cannot be read leaves much unchecked
    others = set(_other_files(base, tree, change, before))
    tied = (
        *_by_fields(change, before, changed),
        *_by_text(change, before, changed, others),
        *(_by_lookups(change, changed) if changed else ()),
    )
    found = with_working(kb.with_heirs({*read, *subjects, *(item.path for item in tied)}))
    # A fault in an inherited field stands in the ancestor, once for all its heirs.
    ancestors = {kb.by_address[each].path for item in kb.items_in(found) for each in item.ancestors or ()}
    citing = found if change.changes_names else with_working(subjects)
    cited = (*_must_be_cited(before, citing), *_must_be_cited(kb, citing))
    return found | ancestors | {item.path for item in cited}
