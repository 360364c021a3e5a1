"""Plans the renaming of a record, or its merging into another, with everything that points at it."""

import posixpath
import re
import shlex
from collections import defaultdict
from collections.abc import Iterator

from validator.actions.inherit import Inherited, inherit
from validator.actions.loading import Loaded
from validator.actions.lookup import find_record, require_free_id
from validator.actions.moving import (
    RenamePlan,
    from_new_place,
    leftovers,
    located,
    read,
    relinked,
    require_links_kept,
    require_no_link_to,
    rewritten,
    wikilink_to,
    with_companions,
)
from validator.actions.rename_document import find_document, plan_document_rename
from validator.actions.rewrite import Rewrite
from validator.engine import baseline
from validator.kb.corpus import DOCUMENT, FILE_LINK, MISPLACED, WIKILINK, Corpus, Use, is_page
from validator.kb.facts import SAVED_TEXT, WORKING, Item, stem, subject_of
from validator.kb.ids import as_written, declared_id, id_position, paths_for
from validator.kb.layout import Layout
from validator.kb.names import CODENAME, FORCED, ID, WRONG_TYPE, NameIndex
from validator.kb.wording import show
from validator.model import FileChange, KbcheckError, Related, position_of, quote, with_article
from validator.rules import rule_of
from validator.rules.references import target_types
from validator.syntax.document import value_at
from validator.syntax.edits import Edit, RenameKey, Replace, same_value
from validator.syntax.encoding import decode, decode_lossy, encode_like
from validator.text.links import may_be_something_else
from validator.workspace.baseline_file import baseline_content
from validator.workspace.settings import read_settings
from validator.workspace.tree import Tree


def _is_by_path(use: Use, record: Item, corpus: Corpus) -> bool:
    """As `type/id`, `directory/id` or a path, and not as an id that has a slash."""
    found = corpus.names.by_path(use.value.strip()) if use.value != record.id else None
    return use.value.startswith(("./", "../")) or bool(found and found.address == record.address)


def _points_at(use: Use, record: Item, corpus: Corpus) -> bool:
    """By id or by path. A looser name, or an id that two types share, is left to a person."""
    kind, records, _ = use.resolution
    if kind not in (ID, WRONG_TYPE, MISPLACED, FORCED) or [each.address for each in records] != [
        record.address
    ]:
        return False
    return record.id == use.value or (use.is_link and kind == ID) or _is_by_path(use, record, corpus)


def _new_value(use: Use, old: Item, new_id: str, new_path: str, corpus: Corpus) -> str:
    """The reference in the form that it had: an id, `directory/id` or a path."""
    if use.via == FILE_LINK:
        return relinked(use, corpus, use.source.path, {old.path: new_path})
    if not _is_by_path(use, old, corpus):
        if use.via == WIKILINK and use.resolution.kind == ID and use.value not in (old.id, old.other_id):
            return wikilink_to(use, use.source.path, new_path)
        others = corpus.names.with_id(new_id, target_types(use, corpus))
        return f"{old.type}/{new_id}" if any(other.type != old.type for other in others) else new_id
    prefix = use.value.partition("/")[0]
    suffix = "" if use.value.endswith((old.id, stem(old.path))) else "." + new_path.rpartition(".")[2]
    if prefix in (old.type, corpus.config.types[old.type].label) and use.value.startswith(
        f"{prefix}/{old.id}"
    ):
        return f"{prefix}/{new_id}{suffix}"
    if use.via == WIKILINK and use.value.startswith(("./", "../")):
        return wikilink_to(use, use.source.path, new_path)
    return "./" * (prefix == ".") + new_path.rpartition(".")[0] + suffix


def _survivor(corpus: Corpus, old: Item, name: str) -> Item:
    survivor = find_record(corpus, f"{old.type}/{name}" if corpus.names.with_id(name, [old.type]) else name)
    if survivor.address == old.address:
        raise KbcheckError(f"{old.key} cannot be merged into itself")
    if survivor.type != old.type or not survivor.readable:
        raise KbcheckError(
            f"{old.key} can only be merged into another readable {old.type}, which {survivor.key} is not"
        )
    if old.is_one_of_many:
        raise KbcheckError(
            f"{old.key} is one of the records of {old.path}, and a merge would have to cut it out; nothing was changed",
            f"delete it there, and then run `kbcheck fix-refs --map {shlex.quote(f'{old.id}={survivor.id}')}`",
        )
    for path in (path for path in (old.path + WORKING, old.path + SAVED_TEXT) if path in corpus.files):
        raise KbcheckError(
            f"{path} belongs to {old.key}, and a merge cannot tell what of it still holds",
            f"move what does beside {survivor.path}, delete it, and run this again",
        )
    return survivor


def _require_usable(corpus: Corpus, old: Item, new_id: str) -> None:
    if new_id.lower() == old.id.lower():
        raise KbcheckError(
            f"{quote(new_id)} is the record's own id, or differs from it only in case",
            "to change the case, rename it to a third id first",
        )
    require_free_id(corpus, old.type, new_id, "to fold a duplicate into it, add --merge")
    if corpus.resolve_link(new_id).kind in (DOCUMENT, CODENAME):
        raise KbcheckError(
            f"{quote(new_id)} already names a document or a codename, whose uses it would take over"
        )
    is_doubtful = may_be_something_else(new_id) and not may_be_something_else(old.id)
    if (is_doubtful or set(new_id) & set("#|[]")) and any(
        link[3] == old.id for facts in corpus.items for link in facts.links
    ):
        raise KbcheckError(
            f"[[{new_id}]] would not be read as a link",
            "choose an id that is not just a number, and has no punctuation",
        )


def _new_path(loaded: Loaded, old: Item, new_id: str) -> str:
    corpus, tree = loaded.corpus, loaded.workspace.tree
    kind, (folder, _, name) = corpus.config.types[old.type], old.path.rpartition("/")
    if kind.records or (kind.id_is_field and (stem(old.path) != old.id or "/" in new_id)):
        return old.path
    suffix = "." + name.rpartition(".")[2]
    choices = (
        paths_for(kind, new_id, suffix) if kind.id_from_path else [f"{folder}/{new_id}{suffix}".lstrip("/")]
    )
    fitting = [path for path in choices if Layout(corpus.config).type_of(path) == old.type]
    if not fitting:
        whose = f"{choices[0]} would not be" if choices else f"no file with the id {quote(new_id)} would be"
        raise KbcheckError(f"{whose} {with_article(old.type)} record: it matches no glob of that type")
    path = max(fitting, key=lambda path: len(posixpath.commonprefix([path, old.path])))
    if tree.exists(path):
        raise KbcheckError(f"{path} already exists")
    is_named_by_folder = any(glob.endswith(f"/{name}") for glob in kind.files)
    others = (each.path for each in tree.walk(folder) if subject_of(each.path) != old.path)
    if is_named_by_folder and (other := next(others, None)):
        raise KbcheckError(
            f"{old.key} is named by its folder, which also holds {other}; nothing was changed",
            f"move the folder with `git mv`, and then run `kbcheck fix-refs --map {shlex.quote(f'{old.id}={new_id}')}`",
        )
    return path


def _id_edits(corpus: Corpus, old: Item, new_id: str) -> list[Edit]:
    kind, fields, position = corpus.config.types[old.type], corpus.load(old.address), position_of(old.address)
    edits: list[Edit] = [RenameKey(position, new_id)] if kind.is_keyed else []
    if declared_id(kind, fields) == old.id:
        at = id_position(kind, fields)
        edits.insert(0, Replace((*position, *at), as_written(value_at(fields, at), new_id)))
    return edits


def _require_all_readable(loaded: Loaded, old: Item) -> None:
    if sum(facts.key == old.key for facts in loaded.corpus.records) > 1 or old.other_id:
        raise KbcheckError(f"{old.key} has an `id-duplicate` or `id-mismatch` finding", "settle that first")
    for facts in (facts for facts in loaded.corpus.items if not facts.readable):
        if loaded.workspace.tree.is_link(facts.path) and facts is not old:
            continue  # it leads nowhere, or to a file that is looked at itself
        text = "" if facts.is_one_of_many else decode_lossy(read(loaded.workspace.tree, facts.path))
        if facts is old or old.id in text or (not text and facts.faults[0].rule == "file-limit"):
            raise KbcheckError(
                f"{facts.path} cannot be read, and may name {quote(old.id)}: {facts.faults[0].message}",
                "mend it first",
            )


def _baseline_change(
    tree: Tree,
    old: Item,
    new_path: str,
    new_key: str,
    new_id: str,
    rewrites: list[Rewrite],
    inherited: list[str] | None,
) -> Iterator[FileChange]:
    """In a merge, only the debts of `inherited` fields go on. A loose name that was rewritten is settled."""
    if (before := baseline_content(tree)) is None:
        return
    entries, touched = (
        baseline.read_baseline(before),
        {r.use.source.key or r.use.source.path for r in rewrites},
    )
    settled = {
        (use.source.key or use.source.path, rule_of(use).name, use.value)
        for use in (rewrite.use for rewrite in rewrites)
        if use.resolution.kind == FORCED and "/" not in use.value
    }
    moved = {old.key: new_key, old.path + WORKING: new_path + WORKING}
    renamed = [
        (
            entry.with_id(old.id, new_id) if entry.record in touched or entry.record == old.key else entry
        )._replace(record=moved.get(entry.record, entry.record))
        for entry in entries
        if (entry.record, entry.rule, entry.value) not in settled
        and (inherited is None or entry.record != old.key or entry.field.partition(".")[0] in inherited)
    ]
    if renamed != entries:
        yield FileChange(baseline.BASELINE_FILE, before, baseline.write_baseline(renamed, before))


def _configuration_change(tree: Tree, old: Item, new_id: str) -> Iterator[FileChange]:
    """A derived check may read the record, as `[[id]].field`."""
    settings = read_settings(tree)
    if old.id in settings.text:
        before = read(tree, settings.path)
        pattern = rf"(\[\[(?:[\w./-]+/)?){re.escape(old.id)}(?=(?:\.\w+)?\]\]\.)"
        text, count = re.subn(pattern, lambda found: found[1] + new_id, decode(before))
        if count:
            yield FileChange(settings.path, before, encode_like(before, text))


def _would_strand(use: Use, old: Item, corpus: Corpus, after: NameIndex, address: str) -> bool:
    """A looser name that means the record today, and would mean nothing or another afterwards."""
    if use.resolution.kind != FORCED or use.resolution.records[0].address != old.address:
        return False
    kind, records, _ = after.resolve(use.value, target_types(use, corpus))
    return kind not in (ID, FORCED) or records[0].address != address


def _rewrites(
    corpus: Corpus, old: Item, new_id: str, new_path: str, survivor: Item | None
) -> dict[str, list[Rewrite]]:
    """By path."""
    new = survivor or old._replace(id=new_id)
    after = NameIndex(
        [*(each for each in corpus.records if each.address != old.address), *[new] * (not survivor)],
        corpus.config,
    )
    rewrites: dict[str, list[Rewrite]] = defaultdict(list, {old.path: []})
    for use in corpus.uses():
        is_own = use.source.address == old.address
        if _points_at(use, old, corpus) or _would_strand(use, old, corpus, after, new.address):
            value = _new_value(use, old, new_id, new_path, corpus)
            is_self = survivor and use.source.address in (survivor.address, old.address)
            values = () if is_self and use.list_index is not None else (value,)
            rewrites[use.source.path].append(
                Rewrite(use, values, may_repeat=not survivor and use.value == old.id)
            )
        elif is_own and posixpath.dirname(new_path) != posixpath.dirname(old.path) and not survivor:
            value = from_new_place(use, corpus, new_path)
            rewrites[old.path] += [Rewrite(use, (value,))] * (value != use.value)
    return rewrites


def plan_rename(
    loaded: Loaded, old_name: str, new_name: str, *, merge: bool, inherits: bool = False
) -> RenamePlan:
    corpus, tree = loaded.corpus, loaded.workspace.tree
    if document := find_document(corpus, old_name):
        if merge:
            raise KbcheckError(f"{document.path} is a document, and only records can be merged")
        return plan_document_rename(loaded, document, new_name)
    old = corpus.by_address[find_record(corpus, old_name).address]
    kind = corpus.config.types[old.type]
    new_id = new_name.removeprefix(f"{kind.label}/").removeprefix(f"{kind.name}/")
    _require_all_readable(loaded, old)
    if survivor := _survivor(corpus, old, new_id) if merge else None:
        new_id, new_path = survivor.id, survivor.path
    else:
        _require_usable(corpus, old, new_id)
        new_path = _new_path(loaded, old, new_id)
    if new_path != old.path:
        require_no_link_to(corpus, tree, old.path)

    rewrites = _rewrites(corpus, old, new_id, new_path, survivor)
    done = [
        rewrite for path, group in rewrites.items() if not (merge and path == old.path) for rewrite in group
    ]
    # A symbolic link changes with the file that it leads to.
    rewrites = {
        path: own
        for path, own in rewrites.items()
        if path == old.path or tree.link_target(path) not in rewrites
    }
    own_rewrites = rewrites.pop(old.path) * (inherits or not merge)
    own = rewritten(corpus, tree, old.path, own_rewrites, [] if merge else _id_edits(corpus, old, new_id))
    edited = {path: rewritten(corpus, tree, path, group) for path, group in rewrites.items()}
    inherited = Inherited(b"", [], [])
    if survivor and inherits:
        change = edited.get(new_path) or rewritten(corpus, tree, new_path, [])
        duplicate = {
            k: v for k, v in corpus.parse(old.path, own.after or b"").value.items() if k != kind.id_field
        }
        inherited = inherit(survivor, change.after or b"", duplicate, {old.id, new_id}, corpus)
        edited |= {new_path: change._replace(after=inherited.content)} if inherited.fields else {}
    moved = own if new_path == old.path else FileChange(new_path, None, own.after, old.path)
    changes = [*[moved] * (not merge), *edited.values(), *[own._replace(after=None)] * (new_path != old.path)]
    changes = with_companions(corpus, changes, old.path, old.path if merge else new_path)
    if new_path != old.path and is_page(old) and not merge:
        require_links_kept(loaded, changes, old.path, new_path)
    changes += _baseline_change(
        tree, old, new_path, kind.key(new_id), new_id, done, inherited.fields if merge else None
    )
    changes += _configuration_change(tree, old, new_id)
    dropped = _dropped(corpus, old, survivor) if survivor and not inherits else []
    return RenamePlan(
        *(changes, old, new_path, new_id, len(done), *leftovers(corpus, tree, changes, old.id)),
        adopted=[] if merge else _adopted(corpus, old, new_id, tree),
        dropped=dropped
        + ["the text after its front matter"] * bool(merge and corpus.source(old).text.strip()),
        inherited=inherited.fields,
        conflicts=inherited.conflicts,
    )


def _adopted(corpus: Corpus, old: Item, new_id: str, tree: Tree) -> list[Related]:
    uses = [
        use
        for use in corpus.uses(broken_only=True)
        if use.value == new_id and old.type in target_types(use, corpus)
    ]
    for use in uses:
        if use.resolution.kind == FORCED and use.resolution.records[0].address != old.address:
            raise KbcheckError(
                f"{use.source.path} uses {quote(new_id)} for {use.resolution.records[0].key}, and would come to mean {old.key}",
                "run `kbcheck fix-refs` first",
            )
    return located(tree, [use.place for use in uses])


def _dropped(corpus: Corpus, old: Item, survivor: Item) -> list[str]:
    duplicate, kept, id_field = (
        corpus.load(old.path),
        corpus.load(survivor.path),
        corpus.config.types[old.type].id_field,
    )
    return [
        f"{field}: {show(value)}"
        for field, value in duplicate.items()
        if field != id_field and not same_value(value, kept.get(field))
    ]
