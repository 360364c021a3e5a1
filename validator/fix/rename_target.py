"""What a record that is renamed or merged becomes, or why it cannot be."""

import posixpath
import shlex

from validator.fix.moving import (
    read,
    require_no_link_to,
)
from validator.items import SAVED_TEXT, WORKING, Item, stem, subject_of
from validator.kb import usage
from validator.kb.ids import id_of_path, paths_for
from validator.kb.layout import Layout
from validator.kb.snapshot import Snapshot
from validator.model import KbcheckError, quote, with_article
from validator.query.lookup import find_record, require_free_id
from validator.refs.names import CODENAME
from validator.refs.uses import DOCUMENT
from validator.syntax.encoding import decode_lossy
from validator.text.links import may_be_something_else
from validator.workspace.loading import Loaded


def _survivor(kb: Snapshot, old: Item, name: str) -> Item:
    survivor = find_record(kb, f"{old.type}/{name}" if kb.names.with_id(name, [old.type]) else name)
    if survivor.address == old.address:
        raise KbcheckError(f"{old.key} cannot be merged into itself")
    if not survivor.readable:
        raise KbcheckError(
            f"{survivor.path} cannot be read, so nothing can be merged into it: {kb.facts(survivor).faults[0].message}",
            "mend it first",
        )
    if survivor.type != old.type:
        raise KbcheckError(
            f"{old.key} can only be merged into another {old.type}, which {survivor.key} is not"
        )
    if old.is_one_of_many:
        raise KbcheckError(
            f"{old.key} is one of the records of {old.path}, and a merge would have to cut it out; nothing was changed",
            f"delete it there, and then run `kbcheck fix-refs --map {shlex.quote(f'{old.id}={survivor.id}')}`",
        )
    for path in (old.path + WORKING, old.path + SAVED_TEXT):
        if path in kb.files:
            raise KbcheckError(
                f"{path} belongs to {old.key}, and a merge cannot tell what of it still holds",
                f"move what does beside {survivor.path}, delete it, and run this again",
            )
    for use in usage.field_uses(kb, survivor):
        if (
            use.field
            and use.field.acyclic
            and use.list_index is None
            and use.target
            and use.target.address == old.address
        ):
            raise KbcheckError(
                f"{quote(use.field.name)} of {survivor.key} names {old.key}, and would come to name its own record",
                "change or remove that reference first",
            )
    return survivor


def _require_usable(kb: Snapshot, old: Item, new_id: str) -> None:
    if new_id.lower() == old.id.lower():
        raise KbcheckError(
            f"{quote(new_id)} is the record's own id, or differs from it only in case",
            "to change the case, rename it to a third id first",
        )
    require_free_id(kb, old.type, new_id, "to fold a duplicate into it, add --merge")
    if kb.links.wikilink(new_id).kind in (DOCUMENT, CODENAME):
        raise KbcheckError(
            f"{quote(new_id)} already names a document or a codename, whose uses it would take over"
        )
    is_doubtful = may_be_something_else(new_id) and not may_be_something_else(old.id)
    if (is_doubtful or set(new_id) & set("#|[]")) and any(
        link[3] == old.id for item in kb.items for link in kb.facts(item).links
    ):
        raise KbcheckError(
            f"[[{new_id}]] would not be read as a link",
            "choose an id that is not just a number, and has no punctuation",
        )


def _new_path(loaded: Loaded, old: Item, new_id: str) -> str:
    kb, tree = loaded.kb, loaded.workspace.tree
    kind = kb.config.types[old.type]
    folder, _, name = old.path.rpartition("/")
    if kind.records or (kind.id_is_field and (stem(old.path) != old.id or "/" in new_id)):
        return old.path
    suffix = "." + name.rpartition(".")[2]
    choices = (
        paths_for(kind, new_id, suffix) if kind.id_from_path else [f"{folder}/{new_id}{suffix}".lstrip("/")]
    )
    fitting = [path for path in choices if Layout(kb.config).type_of(path) == old.type]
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


def _require_all_readable(loaded: Loaded, old: Item) -> None:
    if sum(item.key == old.key for item in loaded.kb.records) > 1 or old.other_id:
        raise KbcheckError(f"{old.key} has an `id-duplicate` or `id-mismatch` finding", "settle that first")
    for item in loaded.kb.items:
        if item.readable:
            continue
        if loaded.workspace.tree.is_link(item.path) and item is not old:
            continue  # it leads nowhere, or to a file that is looked at itself
        text = "" if item.is_one_of_many else decode_lossy(read(loaded.workspace.tree, item.path))
        if (
            item is old
            or old.id in text
            or (not text and loaded.kb.facts(item).faults[0].rule == "file-limit")
        ):
            raise KbcheckError(
                f"{item.path} cannot be read, and may name {quote(old.id)}: {loaded.kb.facts(item).faults[0].message}",
                "mend it first",
            )


def destination(loaded: Loaded, old: Item, name: str, *, merge: bool) -> tuple[str, str, Item | None]:
    """Returns the new id and path, and in a merge the record that stays. `name` is an id, `type/id` or a path."""
    kb, kind = loaded.kb, loaded.kb.config.types[old.type]
    new_id = name.removeprefix(f"{kind.label}/").removeprefix(f"{kind.name}/")
    is_path = not kind.records and Layout(kb.config).type_of(name) == old.type
    new_id = id_of_path(kind, name) if is_path else new_id
    _require_all_readable(loaded, old)
    survivor = None
    if merge:
        survivor = _survivor(kb, old, name if is_path else new_id)
        new_id, path = survivor.id, survivor.path
    else:
        _require_usable(kb, old, new_id)
        if (path := _new_path(loaded, old, new_id)) != name and is_path:
            raise KbcheckError(
                f"the id {quote(new_id)} would give {path}, and not {name}", "give the new id alone"
            )
    if path != old.path:
        require_no_link_to(kb, loaded.workspace.tree, old.path)
    return new_id, path, survivor
