"""Plans the moving of a document, with the links to it and its own links."""

import posixpath
import re
from collections import defaultdict

from validator.fix.configured import require_checks_kept
from validator.fix.moving import (
    RenamePlan,
    file_references,
    from_new_place,
    leads_to,
    leftovers,
    moving_paths,
    relinked,
    require_links_kept,
    rewritten,
    wikilink_to,
    with_companions,
)
from validator.fix.outcome import Renaming, checked_baseline, loaded_after
from validator.fix.rewrite import Rewrite
from validator.items import Item, stem
from validator.kb import usage
from validator.kb.layout import DOCUMENT_SUFFIXES, Layout
from validator.kb.snapshot import Snapshot
from validator.model import FileChange, KbcheckError, quote
from validator.refs.names import AMBIGUOUS
from validator.refs.uses import DOCUMENT, SOUND, WIKILINK
from validator.workspace.loading import Loaded


def find_document(kb: Snapshot, name: str) -> Item | None:
    """Returns the document with this path or name, or None. Raises `KbcheckError` if the name is ambiguous."""
    kind, found, _ = kb.links.wikilink(name)
    if kind == AMBIGUOUS and any(each.is_document for each in found):
        raise KbcheckError(f"{quote(name)} does not name one document", "give its path")
    return found[0] if kind == DOCUMENT else None


def _destination(loaded: Loaded, old: Item, name: str) -> str:
    if not name.lower().endswith(DOCUMENT_SUFFIXES):
        name += posixpath.splitext(old.path)[1]
    path = posixpath.normpath(name if "/" in name else posixpath.join(posixpath.dirname(old.path), name))
    if re.search(r'(?:^|/)\.|^/|[\[\]|#?<>:"*\\\x00-\x1f]', path):
        raise KbcheckError(f"{quote(path)} is no path inside the root that a link can name")
    if loaded.workspace.tree.exists(path) or path.casefold() in map(str.casefold, loaded.kb.files):
        raise KbcheckError(f"{path} already exists, or differs from a file only in case")
    if Layout(loaded.kb.config).type_of(path) != "":
        raise KbcheckError(
            f"{path} would not be checked as a document", "choose a path that `documents` matches"
        )
    rival = loaded.kb.links.wikilink(stem(path))
    if stem(path) != stem(old.path) and rival.kind in SOUND and rival.records and rival.records[0] is not old:
        raise KbcheckError(
            f"{quote(stem(path))} already names {rival.records[0].path}, whose links it could take over"
        )
    return path


def plan_document_rename(loaded: Loaded, old: Item, name: str) -> RenamePlan:
    """Returns the plan that moves a document to a new name or path, and rewrites the links to it and in it."""
    kb, tree = loaded.kb, loaded.workspace.tree
    for item in kb.items:
        if not item.readable and (item is old or stem(old.path) in kb.source(item).text):
            raise KbcheckError(f"{item.path} cannot be read, and may link to {old.path}", "mend it first")
    path = _destination(loaded, old, name)
    rewrites: dict[str, list[Rewrite]] = defaultdict(list, {old.path: []})
    moved = moving_paths(kb, old.path, path)
    uses = (use for item in kb.items for use in usage.text_uses(kb, item))
    for use in uses:
        source = path if use.source.path == old.path else use.source.path
        new = use.value
        if leads_to(use, kb, moved):
            new = relinked(use, kb, source, moved)
        elif use.via == WIKILINK and use.target and use.target.path == old.path:
            new = wikilink_to(use, source, path)
        elif source == path:
            new = from_new_place(use, kb, path)
        if new != use.value:
            rewrites[use.source.path].append(Rewrite(use, (new,)))
    for rewrite in file_references(kb, old.path, path):
        rewrites[rewrite.use.source.path].append(rewrite)
    own, *others = (rewritten(kb, tree, file, group) for file, group in rewrites.items())
    changes = [FileChange(path, None, own.after, old.path), *others, own._replace(after=None)]
    changes = with_companions(kb, changes, old.path, path)
    renaming = Renaming(old, path, path, [each for group in rewrites.values() for each in group])
    after = loaded_after(loaded, changes)
    require_links_kept(kb, after.kb, old.path, path)
    require_checks_kept(loaded, after, renaming)
    changes += checked_baseline(loaded, after, renaming)
    word = old.path.rpartition("/")[2] if stem(path) != stem(old.path) else old.path
    return RenamePlan(
        changes,
        old._replace(id=stem(old.path)),
        path,
        stem(path),
        len(renaming.rewrites),
        *leftovers(kb, tree, changes, word),
    )
