"""Plans the moving of a document, with the links to it and its own links."""

import posixpath
import re
from collections import defaultdict

from validator.actions.loading import Loaded
from validator.actions.moving import (
    RenamePlan,
    file_references,
    from_new_place,
    leftovers,
    relinked,
    require_links_kept,
    rewritten,
    wikilink_to,
    with_companions,
)
from validator.actions.rewrite import Rewrite
from validator.engine import baseline
from validator.kb.corpus import Corpus
from validator.kb.facts import WORKING, Item, stem
from validator.kb.layout import DOCUMENT_SUFFIXES, Layout
from validator.kb.names import AMBIGUOUS
from validator.kb.uses import DOCUMENT, FILE_LINK, SOUND, WIKILINK
from validator.model import FileChange, KbcheckError, quote
from validator.workspace.baseline_file import baseline_content


def find_document(corpus: Corpus, name: str) -> Item | None:
    """By its path, or by a name that only it has."""
    kind, found, _ = corpus.links.wikilink(name)
    if kind == AMBIGUOUS and any(each.is_document for each in found):
        raise KbcheckError(f"{quote(name)} does not name one document", "give its path")
    return found[0] if kind == DOCUMENT else None


def _destination(loaded: Loaded, old: Item, name: str) -> str:
    name += posixpath.splitext(old.path)[1] * (not name.lower().endswith(DOCUMENT_SUFFIXES))
    path = posixpath.normpath(name if "/" in name else posixpath.join(posixpath.dirname(old.path), name))
    if re.search(r'(?:^|/)\.|^/|[\[\]|#?<>:"*\\\x00-\x1f]', path):
        raise KbcheckError(f"{quote(path)} is no path inside the root that a link can name")
    if loaded.workspace.tree.exists(path) or path.casefold() in map(str.casefold, loaded.corpus.files):
        raise KbcheckError(f"{path} already exists, or differs from a file only in case")
    if Layout(loaded.corpus.config).type_of(path) != "":
        raise KbcheckError(
            f"{path} would not be checked as a document", "choose a path that `documents` matches"
        )
    rival = loaded.corpus.links.wikilink(stem(path))
    if stem(path) != stem(old.path) and rival.kind in SOUND and rival.records and rival.records[0] is not old:
        raise KbcheckError(
            f"{quote(stem(path))} already names {rival.records[0].path}, whose links it could take over"
        )
    return path


def plan_document_rename(loaded: Loaded, old: Item, name: str) -> RenamePlan:
    corpus, tree = loaded.corpus, loaded.workspace.tree
    for facts in (facts for facts in corpus.items if not facts.readable):
        if facts is old or stem(old.path) in corpus.source(facts).text:
            raise KbcheckError(f"{facts.path} cannot be read, and may link to {old.path}", "mend it first")
    path = _destination(loaded, old, name)
    rewrites: dict[str, list[Rewrite]] = defaultdict(list, {old.path: []})
    for use in (use for facts in corpus.items for use in corpus.text_uses(facts)):
        source, new = path if use.source.path == old.path else use.source.path, use.value
        if use.target and use.target.path == old.path and use.via in (FILE_LINK, WIKILINK):
            is_file_link = use.via == FILE_LINK
            new = (
                relinked(use, corpus, source, {old.path: path})
                if is_file_link
                else wikilink_to(use, source, path)
            )
        elif source == path:
            new = from_new_place(use, corpus, path)
        if new != use.value:
            rewrites[use.source.path].append(Rewrite(use, (new,)))
    for rewrite in file_references(corpus, old.path, path):
        rewrites[rewrite.use.source.path].append(rewrite)
    own, *others = (rewritten(corpus, tree, file, group) for file, group in rewrites.items())
    changes = [FileChange(path, None, own.after, old.path), *others, own._replace(after=None)]
    changes = with_companions(corpus, changes, old.path, path)
    require_links_kept(loaded, changes, old.path, path)
    if (before := baseline_content(tree)) is not None:
        entries = baseline.read_baseline(before)
        paths = {old.path: path, old.path + WORKING: path + WORKING}
        if (moved := [e._replace(record=paths.get(e.record, e.record)) for e in entries]) != entries:
            changes.append(FileChange(baseline.BASELINE_FILE, before, baseline.write_baseline(moved, before)))
    word = old.path.rpartition("/")[2] if stem(path) != stem(old.path) else old.path
    return RenamePlan(
        changes,
        old._replace(id=stem(old.path)),
        path,
        stem(path),
        sum(map(len, rewrites.values())),
        *leftovers(corpus, tree, changes, word),
    )
