"""Plans the renaming of a record, or its merging into another, with everything that points at it."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from validator.actions.inherit import Inherited, inherit
from validator.actions.loading import Loaded
from validator.actions.lookup import find_record, require_free_id
from validator.actions.moving import (
    RenamePlan,
    leftovers,
    located,
    read,
    relinked,
    rewritten,
    with_companions,
)
from validator.actions.rename_document import find_document, plan_document_rename
from validator.actions.rewrite import Rewrite
from validator.engine import baseline
from validator.kb.corpus import DOCUMENT, FILE_LINK, MISPLACED, WIKILINK, Corpus, Use
from validator.kb.facts import SAVED_TEXT, WORKING, FileFacts, stem
from validator.kb.globs import matches
from validator.kb.names import CODENAME, FORCED, ID, WRONG_TYPE
from validator.kb.source import load_record
from validator.kb.wording import show
from validator.model import FileChange, KbcheckError, Related, quote, with_article
from validator.rules import rule_of
from validator.rules.references import target_types
from validator.syntax.edits import Replace, same_value
from validator.syntax.encoding import decode, decode_lossy, encode_like
from validator.text.links import links_in
from validator.workspace.baseline_file import baseline_content
from validator.workspace.settings import read_settings
from validator.workspace.tree import Tree


def _points_at(use: Use, record: FileFacts) -> bool:
    """By id or by path. A looser name, or an id that two types share, is left to a person."""
    kind, records, _ = use.resolution
    is_named = kind in (ID, WRONG_TYPE, MISPLACED, FORCED) and (
        record.id == use.value or "/" in use.value or use.via == FILE_LINK
    )
    return is_named and len(records) == 1 and records[0].path == record.path


def _new_value(use: Use, old: FileFacts, new_id: str, new_path: str, corpus: Corpus) -> str:
    """The reference in the form that it had: an id, `directory/id` or a path."""
    if use.via == FILE_LINK:
        return relinked(use, corpus, use.source.path, {old.path: new_path})
    prefix, slash, name = use.value.rpartition("/")
    if not slash:
        clashes = any(
            other.type != old.type for other in corpus.names.with_id(new_id, target_types(use, corpus))
        )
        return f"{old.type}/{new_id}" if clashes else new_id
    suffix = "" if name in (old.id, stem(old.path)) else "." + new_path.rpartition(".")[2]
    if prefix in (old.type, corpus.config.types[old.type].label):
        return f"{prefix}/{new_id}{suffix}"
    if use.via == WIKILINK and use.value.startswith(("./", "../")):
        relative = posixpath.relpath(
            f"/{new_path.rpartition('.')[0]}", f"/{posixpath.dirname(use.source.path)}"
        )
        return ("" if relative.startswith("../") else "./") + relative + suffix
    return ("./" if prefix.startswith("./") else "") + new_path.rpartition(".")[0] + suffix


def _destination(loaded: Loaded, old: FileFacts, new_id: str, *, merge: bool) -> tuple[str, FileFacts | None]:
    corpus = loaded.corpus
    if merge:
        survivor = find_record(
            corpus,
            new_id
            if "/" in new_id or not corpus.names.with_id(new_id, [old.type])
            else f"{old.type}/{new_id}",
        )
        if survivor.path == old.path:
            raise KbcheckError(f"{old.key} cannot be merged into itself")
        if survivor.type != old.type or not survivor.readable:
            raise KbcheckError(
                f"{old.key} can only be merged into another readable {old.type}, which {survivor.key} is not"
            )
        return survivor.path, survivor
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
    if not any(links_in(f"[[{new_id}]]")) and any(
        link[3] == old.id for facts in corpus.files for link in facts.links
    ):
        raise KbcheckError(
            f"[[{new_id}]] would not be read as a link", "choose an id that is not just a number"
        )
    folder, _, name = old.path.rpartition("/")
    if (
        corpus.config.types[old.type].id_field
        and not corpus.config.types[old.type].id_matches_file
        and stem(old.path) != old.id
    ):
        return old.path, None
    path = f"{folder}/{new_id}.{name.rpartition('.')[2]}".lstrip("/")
    if loaded.workspace.tree.exists(path):
        raise KbcheckError(f"{path} already exists")
    if not matches(corpus.config.types[old.type].files, path):
        raise KbcheckError(
            f"{path} would not be {with_article(old.type)} record: it matches no glob of that type"
        )
    return path, None


def _require_all_readable(loaded: Loaded, old: FileFacts) -> None:
    if sum(facts.key == old.key for facts in loaded.corpus.records) > 1 or old.other_id:
        raise KbcheckError(f"{old.key} has an `id-duplicate` or `id-mismatch` finding", "settle that first")
    for facts in (facts for facts in loaded.corpus.files if not facts.readable):
        text = decode_lossy(read(loaded.workspace.tree, facts.path))
        if facts is old or old.id in text or (not text and facts.faults[0].rule == "file-limit"):
            raise KbcheckError(
                f"{facts.path} cannot be read, and may name {quote(old.id)}: {facts.faults[0].message}",
                "mend it first",
            )


def _baseline_change(
    tree: Tree,
    old: FileFacts,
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


def _configuration_change(tree: Tree, old: FileFacts, new_id: str) -> Iterator[FileChange]:
    """A derived check may read the record, as `[[id]].field`."""
    settings = read_settings(tree)
    if old.id in settings.text:
        before = read(tree, settings.path)
        pattern = rf"(\[\[(?:[\w./-]+/)?){re.escape(old.id)}(?=(?:\.\w+)?\]\]\.)"
        text, count = re.subn(pattern, lambda found: found[1] + new_id, decode(before))
        if count:
            yield FileChange(settings.path, before, encode_like(before, text))


def _would_strand(use: Use, old: FileFacts, after: Corpus, new_path: str) -> bool:
    """A looser name that means the record today, and would mean nothing or another afterwards."""
    if use.resolution.kind != FORCED or use.resolution.records[0].path != old.path:
        return False
    kind, records, _ = after.names.resolve(use.value, target_types(use, after))
    return kind not in (ID, FORCED) or records[0].path != new_path


def _rewrites(
    corpus: Corpus, old: FileFacts, new_id: str, new_path: str, survivor: FileFacts | None
) -> dict[str, list[Rewrite]]:
    kept = [facts for facts in corpus.records if facts.path != old.path]
    renamed = [] if survivor else [old._replace(path=new_path, id=new_id)]
    after = Corpus(corpus.config, corpus.schemas, [*kept, *renamed], corpus.read, corpus.around)
    rewrites: dict[str, list[Rewrite]] = defaultdict(list, {old.path: []})
    for use in corpus.uses():
        if _points_at(use, old) or _would_strand(use, old, after, new_path):
            is_self = survivor and use.source.path in (survivor.path, old.path) and use.list_index is not None
            values = () if is_self else (_new_value(use, old, new_id, new_path, corpus),)
            rewrites[use.source.path].append(
                Rewrite(use, values, may_repeat=not survivor and use.value == old.id)
            )
    return rewrites


def plan_rename(
    loaded: Loaded, old_name: str, new_name: str, *, merge: bool, inherits: bool = False
) -> RenamePlan:
    corpus, tree = loaded.corpus, loaded.workspace.tree
    if document := find_document(corpus, old_name):
        if merge:
            raise KbcheckError(f"{document.path} is a document, and only records can be merged")
        return plan_document_rename(loaded, document, new_name)
    old = corpus.by_path[find_record(corpus, old_name).path]
    kind = corpus.config.types[old.type]
    new_id = new_name.removeprefix(f"{kind.label}/").removeprefix(f"{kind.name}/")
    _require_all_readable(loaded, old)
    new_path, survivor = _destination(loaded, old, new_id, merge=merge)
    new_id = survivor.id if survivor else new_id
    if beside := [
        path for path in (old.path + WORKING, old.path + SAVED_TEXT) if merge and path in corpus.by_path
    ]:
        raise KbcheckError(
            f"{beside[0]} belongs to {old.key}, and a merge cannot tell what of it still holds",
            f"move what does beside {new_path}, delete it, and run this again",
        )

    rewrites = _rewrites(corpus, old, new_id, new_path, survivor)
    own_id = (
        [Replace((kind.id_field,), new_id)] if not merge and kind.id_field in corpus.load(old.path) else []
    )
    own_rewrites = rewrites.pop(old.path)
    own = rewritten(corpus, tree, old.path, own_rewrites * (inherits or not merge), own_id)
    edited = {path: rewritten(corpus, tree, path, group) for path, group in rewrites.items()}
    inherited = Inherited(b"", [], [])
    if survivor and inherits:
        change = edited.get(new_path) or rewritten(corpus, tree, new_path, [])
        duplicate = {k: v for k, v in load_record(old.path, own.after or b"").items() if k != kind.id_field}
        inherited = inherit(survivor, change.after or b"", duplicate, {old.id, new_id}, corpus.schemas)
        edited |= {new_path: change._replace(after=inherited.content)} if inherited.fields else {}
    changes = [
        *(
            []
            if merge
            else [own if new_path == old.path else FileChange(new_path, None, own.after, old.path)]
        ),
        *edited.values(),
    ]
    changes += [own._replace(after=None)] * (new_path != old.path)
    changes = with_companions(corpus, changes, old.path, old.path if merge else new_path)

    done = [rewrite for group in (*rewrites.values(), [] if merge else own_rewrites) for rewrite in group]
    changes += _baseline_change(
        tree, old, new_path, kind.key(new_id), new_id, done, inherited.fields if merge else None
    )
    changes += _configuration_change(tree, old, new_id)
    return RenamePlan(
        *(changes, old, new_path, new_id, len(done), *leftovers(corpus, tree, changes, old.id)),
        adopted=[] if merge else _adopted(corpus, old, new_id, tree),
        dropped=_dropped(corpus, old, survivor) if survivor and not inherits else [],
        inherited=inherited.fields,
        conflicts=inherited.conflicts,
    )


def _adopted(corpus: Corpus, old: FileFacts, new_id: str, tree: Tree) -> list[Related]:
    uses = [
        use
        for use in corpus.uses(broken_only=True)
        if use.value == new_id and old.type in target_types(use, corpus)
    ]
    for use in uses:
        if use.resolution.kind == FORCED and use.resolution.records[0].path != old.path:
            raise KbcheckError(
                f"{use.source.path} uses {quote(new_id)} for {use.resolution.records[0].key}, and would come to mean {old.key}",
                "run `kbcheck fix-refs` first",
            )
    return located(tree, [use.place for use in uses])


def _dropped(corpus: Corpus, old: FileFacts, survivor: FileFacts) -> list[str]:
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
