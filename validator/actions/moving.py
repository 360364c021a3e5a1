"""What renaming a record and renaming a document share: new links, the edits that write them, and what is left."""

import posixpath
import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import quote as quote_url

from validator.actions.inherit import Conflict
from validator.actions.keep_quotations import with_quotations_kept
from validator.actions.rewrite import Rewrite, rewrite_file
from validator.engine.locate import Locator
from validator.kb.corpus import Corpus, Use, link_path
from validator.kb.facts import SAVED_TEXT, WORKING, FileFacts, strings
from validator.kb.layout import DOCUMENT_SUFFIXES
from validator.kb.source import load_record
from validator.model import FileChange, KbcheckError, Place, Related, format_field
from validator.syntax.edits import Edit
from validator.syntax.encoding import decode_lossy
from validator.syntax.errors import ReadError
from validator.syntax.splice import EditError
from validator.workspace.tree import Overlay, Tree

_NOT_OURS = re.compile(r"(?:^|/)(?:node_modules|site-packages)/")


class RenamePlan(NamedTuple):
    """`dropped` lists what a merged duplicate said that the record which stays does not.

    `adopted` are the broken references that already have the new id as their value, and `outside` the
    mentions in files that are no record or document.
    """

    changes: list[FileChange]
    old: FileFacts
    new_path: str
    new_id: str
    references: int
    mentions: list[Related]
    outside: list[Related]
    adopted: Iterable[Related] = ()
    dropped: Iterable[str] = ()
    inherited: Iterable[str] = ()
    conflicts: Iterable[Conflict] = ()


def read(tree: Tree, path: str) -> bytes:
    try:
        return tree.read(path)
    except ReadError as error:
        raise KbcheckError(
            f"{path} may refer to the record, but {error.message}", "mend that first"
        ) from None


def relative_path(path: str, source: str) -> str:
    return posixpath.relpath(f"/{path}", f"/{posixpath.dirname(source)}")


def relinked(use: Use, corpus: Corpus, source: str, moved: dict[str, str]) -> str:
    """A Markdown link in the form that it had, once it stands in `source` and files have `moved`."""
    written, led_to = link_path(use.value), corpus.linked_path(use.value, use.source)
    if not written:
        return use.value
    if use.target and use.target.path in moved:
        new = moved[use.target.path]
        led_to = (
            new if led_to == use.target.path else new.rpartition(".")[0] + ".html" * written.endswith(".html")
        )
    is_from_root = written.startswith("/") or (
        use.source.type and corpus.around.exists(posixpath.normpath(written))
    )
    path = "/" * written.startswith("/") + led_to if is_from_root else relative_path(led_to, source)
    path = (
        "./" * (written.startswith("./") and not path.startswith("../")) + path + "/" * written.endswith("/")
    )
    is_encoded = "%" in use.value or (" " not in use.value and re.search(r"[\s()]", path))
    return (quote_url(path) if is_encoded else path) + re.sub(r"^[^#?]*", "", use.value)


def rewritten(
    corpus: Corpus, tree: Tree, path: str, rewrites: list[Rewrite], extra: Iterable[Edit] = ()
) -> FileChange:
    before, edits = read(tree, path), list(extra)
    try:
        kind = corpus.by_path[path].type
        return FileChange(
            path,
            before,
            rewrite_file(path, kind, before, rewrites, corpus.schemas, edits)
            if rewrites or edits
            else before,
        )
    except EditError as error:
        raise KbcheckError(f"{path}: {error}; nothing was changed") from None


def with_companions(corpus: Corpus, changes: list[FileChange], old: str, new: str) -> list[FileChange]:
    """A file's working and its saved text move with it."""
    by_path = {change.path: change for change in changes}
    for suffix in (
        suffix for suffix in (WORKING, SAVED_TEXT) if old != new and old + suffix in corpus.by_path
    ):
        if corpus.by_path[old + suffix].subject != old:
            continue
        if corpus.around.exists(new + suffix):
            raise KbcheckError(f"{new}{suffix} already exists", "delete it, or choose another name")
        content = corpus.read(old + suffix)
        own = by_path.get(old + suffix) or FileChange(old + suffix, content, content)
        by_path[new + suffix] = FileChange(new + suffix, None, own.after, own.path)
        by_path[own.path] = own._replace(after=None)
    return with_quotations_kept(corpus, by_path.values())


def located(tree: Tree, places: list[Place]) -> list[Related]:
    return list(Locator(tree.read).related((place, format_field(place.at or ())) for place in places))


def leftovers(
    corpus: Corpus, base: Tree, changes: list[FileChange], name: str
) -> tuple[list[Related], list[Related]]:
    """Where a name still stands after the changes: in prose, and in text files outside the knowledge base."""
    tree, word = (
        Overlay(base, {change.path: change.after for change in changes}),
        re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w-])"),
    )
    moved = {change.moved_from: change.path for change in changes if change.moved_from}
    kinds = {moved.get(facts.path, facts.path): facts.type for facts in corpus.files if facts.readable}
    others = [
        entry.path
        for entry in tree.walk("")
        if entry.path.lower().endswith(DOCUMENT_SUFFIXES)
        and entry.path not in kinds
        and not _NOT_OURS.search(entry.path)
    ]
    places: tuple[list[Place], list[Place]] = ([], [])
    for path in (*kinds, *sorted(others)):
        try:
            content = tree.read(path) if tree.exists(path) else b""
        except ReadError:
            continue
        if name not in (text := decode_lossy(content)):
            continue
        if not (kind := corpus.config.types.get(kinds.get(path, ""))):
            places[path not in kinds].extend(Place(path, None, found.span()) for found in word.finditer(text))
            continue
        for at, prose in strings(load_record(path, content)):
            field = format_field(at, indices=False)
            if (
                (" " in prose or "[[" in prose or prose == name)
                and field not in kind.refs
                and field != kind.id_field
            ):
                places[0].extend(Place(path, at, found.span()) for found in word.finditer(prose))
    return located(tree, places[0]), located(tree, places[1])
