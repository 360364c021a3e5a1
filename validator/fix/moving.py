"""What renaming a record and renaming a document share: new links, the edits that write them, and what is left."""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import quote as quote_url

from validator.engine.locate import Locator
from validator.fix.inherit import Conflict
from validator.fix.keep_quotations import with_quotations_kept
from validator.fix.rewrite import Rewrite, rewrite_file
from validator.items import SAVED_TEXT, WORKING, Item, field_values
from validator.kb import usage
from validator.kb.layout import DOCUMENT_SUFFIXES
from validator.kb.snapshot import Snapshot
from validator.kb.source_file import SourceFile
from validator.model import FieldPath, FileChange, KbcheckError, Place, Related, format_field, quote
from validator.refs.link_targets import link_path, link_text
from validator.refs.names import ID, MISSING
from validator.refs.uses import (
    DOCUMENT,
    FILE_LINK,
    OTHER_FILE,
    OUT_OF_REACH,
    SOUND,
    WIKILINK,
    Use,
    named_file,
)
from validator.syntax.edits import Edit
from validator.syntax.encoding import decode_lossy
from validator.syntax.errors import ReadError
from validator.syntax.formats import EditError
from validator.workspace.tree import Overlay, Tree

_NOT_OURS = re.compile(r"(?:^|/)(?:node_modules|site-packages)/")


class RenamePlan(NamedTuple):
    """The changes that a rename or a merge would make, and what it leaves for a person to check.

    `dropped` lists what a merged duplicate said that the record which stays does not. `adopted` are the
    broken references that already have the new id as their value, and `outside` the mentions in files that
    are no record or document.
    """

    changes: list[FileChange]
    old: Item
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
    """Returns the content of a file that may refer to the record. Raises `KbcheckError` if it cannot be read."""
    try:
        return tree.read(path)
    except ReadError as error:
        raise KbcheckError(
            f"{path} may refer to the record, but {error.message}", "mend that first"
        ) from None


def relative_path(path: str, source: str) -> str:
    """Returns `path` as seen from the folder of the file `source`."""
    return posixpath.relpath(f"/{path}", f"/{posixpath.dirname(source)}")


def moving_paths(kb: Snapshot, old: str, new: str) -> dict[str, str]:
    """Returns the new path of all that moves with a file: its companions, and a folder that holds no more."""
    moved = {old + suffix: new + suffix for suffix in ("", WORKING, SAVED_TEXT)}
    (old_folder, name), (new_folder, new_name) = posixpath.split(old), posixpath.split(new)
    if name == new_name and old_folder and new_folder:
        ours = {*moved, *moved.values()}
        if all(path in ours for folder in (old_folder, new_folder) for path in kb.around.under(folder)):
            moved[old_folder] = new_folder
    return moved


def leads_to(use: Use, kb: Snapshot, moved: dict[str, str]) -> bool:
    """Says whether a use is a Markdown link to one of the paths that move."""
    if use.via != FILE_LINK or use.resolution.kind not in SOUND:
        return False
    return (use.target.path if use.target else kb.links.linked_path(use.value, use.source)) in moved


def relinked(use: Use, kb: Snapshot, source: str, moved: dict[str, str]) -> str:
    """Returns a Markdown link's target in the form that it had, once it stands in `source` and files have `moved`."""
    written, led_to = link_path(use.value), kb.links.linked_path(use.value, use.source)
    if not written:
        return use.value
    if use.target and use.target.path in moved:
        new = moved[use.target.path]
        if led_to == use.target.path:
            led_to = new
        elif written.endswith(".html"):
            led_to = new.rpartition(".")[0] + ".html"
        else:
            led_to = new.rpartition(".")[0]
    else:
        led_to = moved.get(led_to, led_to)
    if written.startswith("/"):
        path = f"/{led_to}"
    elif kb.links.starts_at_root(written, use.source):
        path = led_to
    else:
        path = relative_path(led_to, source)
    if written.startswith("./") and path.partition("/")[0] not in (".", ".."):
        path = f"./{path}"
    if written.endswith("/"):
        path += "/"
    # A space stays a space where the link is already in `<…>` or in quotes.
    space = " " if " " in use.value else "%20"
    text = quote_url(path) if "%" in use.value else link_text(path).replace("%20", space)
    return text + re.sub(r"^(?:&#\w+;|[^#?])*", "", use.value)


def wikilink_to(use: Use, source: str, target: str) -> str:
    """Returns a wikilink's value for the file `target`, with as much of the path and the extension as it had."""
    if not use.value.lower().endswith(posixpath.splitext(target)[1].lower()):
        target = target.rpartition(".")[0]
    if use.value.startswith(("./", "../")):
        path = relative_path(target, source)
        return path if path.startswith("../") else f"./{path}"
    is_whole = use.target is not None and use.target.path.startswith(use.value) and "/" in use.value
    return target if is_whole else "/".join(target.split("/")[-1 - use.value.count("/") :])


def _embed_from(use: Use, kb: Snapshot, path: str) -> str:
    """Returns the value with which a wikilink still names a file such as an image, once it stands in `path`."""
    target = posixpath.normpath(posixpath.join(posixpath.dirname(use.source.path), use.value))
    if not kb.around.exists(target):
        return use.value  # it is read from the root, or found by its name
    if "/" not in use.value and kb.links.wikilink(use.value, path).kind == OTHER_FILE:
        return use.value
    relative = relative_path(target, path)
    return f"./{relative}" if use.value.startswith("./") and not relative.startswith("../") else relative


def from_new_place(use: Use, kb: Snapshot, path: str) -> str:
    """Returns the value with which a link still leads where it did, once its own file has moved to `path`."""
    if use.via == WIKILINK and use.target and use.value.startswith("."):
        return wikilink_to(use, path, use.target.path)
    if use.via == WIKILINK and use.resolution.kind == OTHER_FILE:
        return _embed_from(use, kb, path)
    if use.via != FILE_LINK or use.resolution.kind == MISSING:
        return use.value
    if use.resolution.kind == OUT_OF_REACH and not use.value.startswith("/"):
        return posixpath.normpath(
            posixpath.join(relative_path(posixpath.dirname(use.source.path), path), use.value)
        )
    return relinked(use, kb, path, {})


def file_references(kb: Snapshot, old: str, new: str) -> Iterator[Rewrite]:
    """Yields a rewrite for each reference field that names a file which moves from `old` to `new`."""
    if old == new or not any(field.file for kind in kb.config.types.values() for field in kind.refs.values()):
        return
    uses = (use for item in kb.records for use in usage.field_uses(kb, item))
    for use in uses:
        if use.field and use.field.file and named_file(use.value, use.field) == old:
            head, _, tail = use.field.file.removeprefix("./").partition("{}")
            if named_file(value := new.removeprefix(head).removesuffix(tail), use.field) != new:
                raise KbcheckError(
                    f"{quote(use.field.name)} of {use.source.key} could not name {new}; nothing was changed"
                )
            yield Rewrite(use, (value,), may_repeat=True)


def rewritten(
    kb: Snapshot, tree: Tree, path: str, rewrites: list[Rewrite], extra: Iterable[Edit] = ()
) -> FileChange:
    """Returns the change that makes some rewrites and `extra` edits in a file. Raises `KbcheckError` if unsafe."""
    before, edits = read(tree, path), list(extra)
    try:
        after = rewrite_file(kb, path, before, rewrites, edits) if rewrites or edits else before
        return FileChange(path, before, after)
    except EditError as error:
        raise KbcheckError(f"{path}: {error}; nothing was changed") from None


def require_links_kept(kb: Snapshot, renamed: Snapshot, old: str, new: str) -> None:
    """Raises `KbcheckError` if a file that moves would take over a namesake's wikilinks, or make them ambiguous."""
    for item in kb.items:
        twin = renamed.by_address.get(item.address if item.path != old else new + item.address[len(old) :])
        if not twin:
            continue
        for before, after in zip(kb.facts(item).links, renamed.facts(twin).links, strict=False):
            was = kb.links.wikilink(before[3], item.path)
            now = renamed.links.wikilink(after[3], twin.path)
            paths = [new if each.path == old else each.path for each in was.records]
            if was.kind in (ID, DOCUMENT) and paths != [each.path for each in now.records]:
                raise KbcheckError(
                    f"[[{before[3]}]] in {item.path} would no longer mean {paths[0]}; nothing was changed",
                    "write more of its path in that link, or choose another name",
                )


def require_no_link_to(kb: Snapshot, tree: Tree, path: str) -> None:
    """Raises `KbcheckError` if a file of the knowledge base is a symbolic link to `path`."""
    for link in kb.files:
        if tree.link_target(link) == path:
            raise KbcheckError(
                f"{link} is a symbolic link to {path}, and would lead nowhere; nothing was changed",
                "replace the link with a file, or delete it",
            )


def with_companions(kb: Snapshot, changes: list[FileChange], old: str, new: str) -> list[FileChange]:
    """Returns the changes, with those that move a file's working and saved text with it and keep its quotations."""
    by_path = {change.path: change for change in changes}
    for suffix in (WORKING, SAVED_TEXT):
        if old == new or old + suffix not in kb.by_address or kb.by_address[old + suffix].subject != old:
            continue
        if kb.around.exists(new + suffix):
            raise KbcheckError(f"{new}{suffix} already exists", "delete it, or choose another name")
        content = kb.read(old + suffix)
        own = by_path.get(old + suffix) or FileChange(old + suffix, content, content)
        by_path[new + suffix] = FileChange(new + suffix, None, own.after, own.path)
        by_path[own.path] = own._replace(after=None)
    return with_quotations_kept(kb, by_path.values())


def remove_emptied_folders(root: str, changes: Iterable[FileChange]) -> None:
    """Removes the folders that these changes have left empty. Git keeps none, so a clone would lack them."""
    for change in changes:
        if change.after is not None:
            continue
        folder = posixpath.dirname(change.path)
        with suppress(OSError):  # the first folder that holds something ends it
            while folder and not os.path.samefile(os.path.join(root, folder), os.curdir):
                os.rmdir(os.path.join(root, folder))
                folder = posixpath.dirname(folder)


def located(tree: Tree, places: list[Place]) -> list[Related]:
    """Returns the line and the column of each place, with its field as the message."""
    return list(Locator(tree.read).related((place, format_field(place.at or ())) for place in places))


def _up_to_key(at: FieldPath) -> FieldPath:
    """Returns a path without the indices at its end."""
    return _up_to_key(at[:-1]) if isinstance(at[-1], int) else at


def _mentions(file: SourceFile, name: str, word: re.Pattern[str]) -> Iterator[Place]:
    for source in file.sources:
        skipped = {source.id_at, *source.whole_references} - {None}
        keyed = (at for at, _ in field_values(source.own, "**." + name)) if not set(name) & set(".*") else ()
        yield from dict.fromkeys(Place(source.address, _up_to_key(at), None, True) for at in keyed)
        for at, prose in source.texts:
            if at is None or ((" " in prose or "[[" in prose or prose == name) and at not in skipped):
                yield from (Place(source.address, at, found.span()) for found in word.finditer(prose))


def leftovers(
    kb: Snapshot, base: Tree, changes: list[FileChange], name: str
) -> tuple[list[Related], list[Related]]:
    """Returns where a name still stands after the changes: in prose, and in text files outside the knowledge base."""
    tree = Overlay(base, {change.path: change.after for change in changes})
    word = re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w-]|\.[0-9])")
    moved = {change.moved_from: change.path for change in changes if change.moved_from}
    known = {moved.get(path, path): path for path, file in kb.files.items() if file.readable}
    others = [
        entry.path
        for entry in tree.walk("")
        if entry.path.lower().endswith(DOCUMENT_SUFFIXES)
        and entry.path not in known
        and not _NOT_OURS.search(entry.path)
    ]
    inside: list[Place] = []
    outside: list[Place] = []
    for path in (*known, *sorted(others)):
        try:
            content = tree.read(path) if tree.exists(path) else b""
        except ReadError:
            continue
        if name not in (text := decode_lossy(content)):
            continue
        if path in known:
            inside.extend(_mentions(kb.parse(path, content, known[path]), name, word))
        else:
            outside.extend(Place(path, None, found.span()) for found in word.finditer(text))
    return located(tree, inside), located(tree, outside)
