"""Plans the renaming of a record, or its merging into another, with everything that points at it."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from validator.actions.loading import Loaded
from validator.actions.lookup import find_record, require_free_id
from validator.actions.rewrite import Rewrite, rewrite_file
from validator.engine import baseline
from validator.engine.locate import Locator
from validator.kb.corpus import DOCUMENT, MISPLACED, WIKILINK, Corpus, Use
from validator.kb.facts import FileFacts, stem, strings
from validator.kb.globs import matches
from validator.kb.names import CODENAME, FORCED, ID, WRONG_TYPE
from validator.kb.source import load_record
from validator.kb.wording import show
from validator.model import FileChange, KbcheckError, Place, Related, format_field, quote, with_article
from validator.rules.references import target_types
from validator.syntax.edits import Replace, same_value
from validator.syntax.encoding import decode, decode_lossy, encode_like
from validator.syntax.errors import ReadError
from validator.syntax.splice import EditError
from validator.text.links import links_in
from validator.workspace.baseline_file import baseline_content
from validator.workspace.settings import read_settings
from validator.workspace.tree import Overlay, Tree


class RenamePlan(NamedTuple):
    """`dropped` lists what a merged duplicate said that the record which stays does not.

    `adopted` are the broken references that already have the new id as their value.
    """

    changes: list[FileChange]
    old: FileFacts
    new_path: str
    new_id: str
    adopted: list[Related]
    references: int
    mentions: list[Related]
    dropped: list[str]


def _points_at(use: Use, record: FileFacts) -> bool:
    """By id or by path. A looser name, or an id that two types share, is left to a person."""
    kind, records, _ = use.resolution
    is_named = kind in (ID, WRONG_TYPE, MISPLACED, FORCED) and (record.id == use.value or "/" in use.value)
    return is_named and len(records) == 1 and records[0] is record


def _new_value(use: Use, old: FileFacts, new_id: str, new_path: str, corpus: Corpus) -> str:
    """The reference in the form that it had: an id, `directory/id` or a path."""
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
        if survivor is old:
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


def _read(tree: Tree, path: str) -> bytes:
    try:
        return tree.read(path)
    except ReadError as error:
        raise KbcheckError(
            f"{path} may refer to the record, but {error.message}", "mend that first"
        ) from None


def _require_all_readable(loaded: Loaded, old: FileFacts) -> None:
    if sum(facts.key == old.key for facts in loaded.corpus.records) > 1 or old.other_id:
        raise KbcheckError(f"{old.key} has an `id-duplicate` or `id-mismatch` finding", "settle that first")
    for facts in (facts for facts in loaded.corpus.files if not facts.readable):
        text = decode_lossy(_read(loaded.workspace.tree, facts.path))
        if facts is old or old.id in text or (not text and facts.faults[0].rule == "file-limit"):
            raise KbcheckError(
                f"{facts.path} cannot be read, and may name {quote(old.id)}: {facts.faults[0].message}",
                "mend it first",
            )


def _baseline_change(
    tree: Tree, old: FileFacts, new_key: str, new_id: str, touched: set[str], *, merge: bool
) -> Iterator[FileChange]:
    if (before := baseline_content(tree)) is None:
        return
    entries = baseline.read_baseline(before)
    renamed = [
        (entry.with_id(old.id, new_id) if entry.record in touched else entry)._replace(
            record=new_key if entry.record == old.key else entry.record
        )
        for entry in entries
        if not (merge and entry.record == old.key)
    ]
    if renamed != entries:
        yield FileChange(baseline.BASELINE_FILE, before, baseline.write_baseline(renamed, before))


def _configuration_change(tree: Tree, old: FileFacts, new_id: str) -> Iterator[FileChange]:
    """A derived check may read the record, as `[[id]].field`."""
    settings = read_settings(tree)
    if old.id in settings.text:
        before = _read(tree, settings.path)
        read = rf"(\[\[(?:[\w./-]+/)?){re.escape(old.id)}(?=(?:\.\w+)?\]\]\.)"
        text, count = re.subn(read, lambda found: found[1] + new_id, decode(before))
        if count:
            yield FileChange(settings.path, before, encode_like(before, text))


def _located(tree: Tree, places: list[Place]) -> list[Related]:
    return list(Locator(tree.read).related((place, format_field(place.at or ())) for place in places))


def _mentions(corpus: Corpus, old: FileFacts, tree: Tree, moved: dict[str, str | None]) -> list[Related]:
    """Where the old id still stands in prose, or in a link that could mean another record."""
    word = re.compile(rf"(?<![\w-]){re.escape(old.id)}(?![\w-])")
    places = []
    for facts in corpus.files:
        path = moved.get(facts.path, facts.path)
        if (
            path is None
            or not facts.readable
            or old.id not in (text := decode_lossy(content := _read(tree, path)))
        ):
            continue
        if not facts.type:
            places += [Place(path, None, found.span()) for found in word.finditer(text)]
            continue
        kind = corpus.config.types[facts.type]
        for at, prose in strings(load_record(path, content)):
            field = format_field(at, indices=False)
            is_prose = " " in prose or "[[" in prose or prose == old.id
            if is_prose and field not in kind.refs and field != kind.id_field:
                places += [Place(path, at, found.span()) for found in word.finditer(prose)]
    return _located(tree, places)


def plan_rename(loaded: Loaded, old_name: str, new_name: str, *, merge: bool) -> RenamePlan:
    corpus, tree = loaded.corpus, loaded.workspace.tree
    old = find_record(corpus, old_name)
    kind = corpus.config.types[old.type]
    new_id = new_name.removeprefix(f"{kind.label}/").removeprefix(f"{kind.name}/")
    _require_all_readable(loaded, old)
    new_path, survivor = _destination(loaded, old, new_id, merge=merge)
    new_id = survivor.id if survivor else new_id
    rewrites: dict[str, list[Rewrite]] = defaultdict(list, {} if merge else {old.path: []})
    for use in corpus.uses():
        if _points_at(use, old) and not (merge and use.source is old):
            is_self = use.source is survivor and use.list_index is not None
            values = () if is_self else (_new_value(use, old, new_id, new_path, corpus),)
            rewrites[use.source.path].append(Rewrite(use, values, may_repeat=not merge))
    changes = []
    for path, group in rewrites.items():
        before, is_own = _read(tree, path), path == old.path
        extra = [Replace((kind.id_field,), new_id)] if is_own and kind.id_field in corpus.load(path) else []
        try:
            after = (
                rewrite_file(path, corpus.by_path[path].type, before, group, corpus.schemas, extra)
                if group or extra
                else before
            )
        except EditError as error:
            raise KbcheckError(f"{path}: {error}; nothing was changed") from None
        changes.append(
            FileChange(new_path, None, after, path)
            if is_own and new_path != path
            else FileChange(path, before, after)
        )
    if new_path != old.path:
        changes.append(FileChange(old.path, _read(tree, old.path), None))
    touched = {corpus.by_path[path].key or path for path in rewrites}
    changes += _baseline_change(tree, old, kind.key(new_id), new_id, touched, merge=merge)
    changes += _configuration_change(tree, old, new_id)
    overlay = Overlay(tree, {change.path: change.after for change in changes})
    mentions = _mentions(corpus, old, overlay, {old.path: None if merge else new_path})
    references = sum(map(len, rewrites.values()))
    adopted = [] if merge else _adopted(corpus, old, new_id, tree)
    dropped = _dropped(corpus, old, survivor) if survivor else []
    return RenamePlan(changes, old, new_path, new_id, adopted, references, mentions, dropped)


def _adopted(corpus: Corpus, old: FileFacts, new_id: str, tree: Tree) -> list[Related]:
    uses = [
        use
        for use in corpus.uses(broken_only=True)
        if use.value == new_id and old.type in target_types(use, corpus)
    ]
    for use in uses:
        if use.resolution.kind == FORCED and use.resolution.records[0] is not old:
            raise KbcheckError(
                f"{use.source.path} uses {quote(new_id)} for {use.resolution.records[0].key}, and would come to mean {old.key}",
                "run `kbcheck fix-refs` first",
            )
    return _located(tree, [use.place for use in uses])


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
