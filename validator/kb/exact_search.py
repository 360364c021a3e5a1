"""Finds the files whose text has an id or a file's name just as it is written, as a link or a mention must."""

import posixpath
from collections.abc import Collection, Iterable, Iterator

from validator.items import Item, Stage, stem
from validator.kb.letters import spaced, squeezed
from validator.kb.snapshot import Snapshot

_MOST_NAMES = 60
_OF_A_FOLDER = ("index", "_index", "readme")


def names_of_path(path: str) -> Iterator[str]:
    """Yields the names of which a link to a file has one."""
    yield stem(path)
    if stem(path).lower() in _OF_A_FOLDER:
        yield posixpath.basename(posixpath.dirname(path))
        yield ""  # as `..` or `./`, a link may have no letters at all


def exact_names(item: Item) -> Iterator[str]:
    """Yields the names of which a sound link to an item, or a mention of it, has one."""
    yield from filter(None, (item.id, item.other_id))
    if not item.is_one_of_many:
        yield from names_of_path(item.subject)


def items_with_name(kb: Snapshot, items: Collection[Item], names: Iterable[str]) -> list[Item]:
    """Returns those of some items whose files may have one of these names."""
    wanted = {(squeezed(name), spaced(name)) for name in names}
    if len(wanted) > _MOST_NAMES or not all(word for word, _ in wanted):
        return list(items)
    if not wanted:
        return []
    kb.prepare(Stage.LETTERS, items)
    texts = {item.path: kb.letters(item.path) for item in items}
    found = {
        path
        for word, whole in wanted
        for path, own in texts.items()
        if word in own.squeezed and whole in own.spaced
    }
    return [item for item in items if item.path in found]
