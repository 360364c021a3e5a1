"""Plans the moving of a document, with the links to it and its own links."""

import posixpath
import re
from collections import defaultdict

from validator.actions.loading import Loaded
from validator.actions.moving import (
    RenamePlan,
    leftovers,
    read,
    relative_path,
    relinked,
    rewritten,
    with_companions,
)
from validator.actions.rewrite import Rewrite
from validator.engine import baseline
from validator.kb.corpus import DOCUMENT, FILE_LINK, OUT_OF_REACH, SOUND, WIKILINK, Corpus, Use
from validator.kb.facts import WORKING, FileFacts, stem
from validator.kb.layout import DOCUMENT_SUFFIXES, Layout
from validator.kb.names import MISSING
from validator.model import FileChange, KbcheckError, quote
from validator.syntax.encoding import decode_lossy
from validator.workspace.baseline_file import baseline_content


def find_document(corpus: Corpus, name: str) -> FileFacts | None:
    """By its path, or by a name that only it has."""
    if corpus.resolve_link(name).kind != DOCUMENT:
        return None
    found = [
        f for f in corpus.files if f.is_document and name in (f.path, stem(f.path), f.path.rpartition("/")[2])
    ]
    if len(found) > 1 and name not in corpus.by_path:
        raise KbcheckError(f"{quote(name)} does not name one document", "give its path")
    return corpus.by_path.get(name) or corpus.resolve_link(name).records[0]


def _destination(loaded: Loaded, old: FileFacts, name: str) -> str:
    name += posixpath.splitext(old.path)[1] * (not name.lower().endswith(DOCUMENT_SUFFIXES))
    path = posixpath.normpath(name if "/" in name else posixpath.join(posixpath.dirname(old.path), name))
    if re.search(r'(?:^|/)\.|^/|[\[\]|#?<>:"*\\\x00-\x1f]', path):
        raise KbcheckError(f"{quote(path)} is no path inside the root that a link can name")
    if loaded.workspace.tree.exists(path) or path.casefold() in map(str.casefold, loaded.corpus.by_path):
        raise KbcheckError(f"{path} already exists, or differs from a file only in case")
    if Layout(loaded.corpus.config).type_of(path) != "":
        raise KbcheckError(
            f"{path} would not be checked as a document", "choose a path that `documents` matches"
        )
    rival = loaded.corpus.resolve_link(stem(path))
    if stem(path) != stem(old.path) and rival.kind in SOUND and rival.records and rival.records[0] is not old:
        raise KbcheckError(
            f"{quote(stem(path))} already names {rival.records[0].path}, whose links it could take over"
        )
    return path


def _wikilink(use: Use, source: str, target: str) -> str:
    """With as much of the path, and of the extension, as it had."""
    target = (
        target
        if use.value.lower().endswith(posixpath.splitext(target)[1].lower())
        else target.rpartition(".")[0]
    )
    if use.value.startswith(("./", "../")):
        path = relative_path(target, source)
        return path if path.startswith("../") else f"./{path}"
    is_whole = use.target is not None and use.target.path.startswith(use.value) and "/" in use.value
    return target if is_whole else "/".join(target.split("/")[-1 - use.value.count("/") :])


def plan_document_rename(loaded: Loaded, old: FileFacts, name: str) -> RenamePlan:
    corpus, tree = loaded.corpus, loaded.workspace.tree
    for facts in (facts for facts in corpus.files if not facts.readable):
        if facts is old or stem(old.path) in decode_lossy(read(tree, facts.path)):
            raise KbcheckError(f"{facts.path} cannot be read, and may link to {old.path}", "mend it first")
    path = _destination(loaded, old, name)
    rewrites: dict[str, list[Rewrite]] = defaultdict(list, {old.path: []})
    for use in (use for facts in corpus.files for use in corpus.text_uses(facts)):
        is_inward, is_outward = bool(use.target and use.target.path == old.path), use.source.path == old.path
        source, new = path if is_outward else use.source.path, use.value
        if use.via == FILE_LINK and (is_inward or (is_outward and use.resolution.kind != MISSING)):
            if use.resolution.kind == OUT_OF_REACH and not use.value.startswith("/"):
                new = posixpath.normpath(
                    posixpath.join(relative_path(posixpath.dirname(old.path), path), use.value)
                )
            else:
                new = relinked(use, corpus, source, {old.path: path})
        elif use.via == WIKILINK and use.target and (is_inward or (is_outward and use.value.startswith("."))):
            new = _wikilink(use, source, path if is_inward else use.target.path)
        if new != use.value:
            rewrites[use.source.path].append(Rewrite(use, (new,)))
    own, *others = (rewritten(corpus, tree, file, group) for file, group in rewrites.items())
    changes = [FileChange(path, None, own.after, old.path), *others, own._replace(after=None)]
    changes = with_companions(corpus, changes, old.path, path)
    if (before := baseline_content(tree)) is not None:
        entries = baseline.read_baseline(before)
        paths = {old.path: path, old.path + WORKING: path + WORKING}
        if (moved := [e._replace(record=paths.get(e.record, e.record)) for e in entries]) != entries:
            changes.append(FileChange(baseline.BASELINE_FILE, before, baseline.write_baseline(moved, before)))
    word = old.path.rpartition("/")[2] if stem(path) != stem(old.path) else old.path
    return RenamePlan(
        changes,
        old,
        path,
        stem(path),
        sum(map(len, rewrites.values())),
        *leftovers(corpus, tree, changes, word),
    )
