"""Finds the files that may name some records, in their raw text and without parsing it."""

import itertools
import re
import string
from collections.abc import Collection, Iterable, Iterator

from validator.items import Item, Stage, stem
from validator.kb.letters import letters_of, may_hold, squeezed
from validator.kb.snapshot import Snapshot
from validator.refs.names import brands_of
from validator.refs.spelling import words

_MOST_WORDS = 200
_DIGIT = re.compile(r"\d").search


def _core(name: str, brands: Collection[str]) -> list[str]:
    parts = words(name)
    return list(itertools.dropwhile(brands.__contains__, parts)) or ["".join(parts)]


def title_key(title: str, brands: Collection[str]) -> bytes:
    """Returns what a text must hold to name a title. A title stands for its record only whole, but for the brands before it."""
    return squeezed("".join(_core(title, brands)))


def names_without_digits(kb: Snapshot) -> set[bytes]:
    """Returns the ids and titles that have no digit, each without its brands."""
    brands = brands_of(kb.config, kb.records)
    names = (name for record in kb.records for name in (record.id, record.other_id, *record.names))
    return {title_key(name, brands) for name in names if name and not _DIGIT(name)}


def _id_keys(name: str, brands: Collection[str], without_digits: Collection[bytes]) -> list[bytes]:
    """Returns words of which a name must hold one to fit an id, or to be made ambiguous by it.

    Such a name is the id's first word after the brands, and then some of its other words. Thousands of records may
    share that first word, but alone it names nothing, unless it has a digit or is the whole name of some record.
    """
    first, *rest = map(squeezed, _core(name, brands))
    if not rest or _DIGIT(first.decode()) or first in without_digits or any(map(_DIGIT, brands)):
        return [first]
    # A loose name may leave out a word's last digits, as `sxm` does of `sxm5`.
    return [first + (word.rstrip(string.digits.encode()) or word) for word in rest]


def telling_words(
    records: Iterable[Item], brands: Collection[str], without_digits: Collection[bytes]
) -> set[bytes]:
    """Returns words of which a text must hold one to name any of these records.

    Whatever stands for a record has its file's name, a title, or some words of its id.
    """
    found = set()
    for record in records:
        found.add(b"" if record.is_one_of_many else squeezed(stem(record.path)))
        for name in (record.id, record.other_id):
            found.update(_id_keys(name, brands, without_digits))
        found.update(title_key(title, brands) for title in (*record.names, *record.aliases))
        if len(found) > _MOST_WORDS + 1:
            break  # every file is read by now
    return found - {b""}


def has_any(text: str, wanted: Collection[bytes]) -> bool:
    """Says whether raw text may hold one of these words, with any separators, escapes and markup inside it."""
    return len(wanted) > _MOST_WORDS or may_hold(letters_of(text), wanted)


def _files_with_any(kb: Snapshot, wanted: frozenset[bytes]) -> set[str]:
    firsts = [
        file.items[0] for path, file in kb.files.items() if file.items and file.items[0].subject == path
    ]
    if len(wanted) > _MOST_WORDS:
        return {item.path for item in firsts}
    kb.prepare(Stage.LETTERS, firsts)
    return {item.path for item in firsts if may_hold(kb.letters(item.path), wanted)}


def files_with_any(kb: Snapshot, wanted: Collection[bytes]) -> set[str]:
    """Returns the paths of the records and documents that may have one of these words."""
    return kb.remembered(_files_with_any, frozenset(wanted)) if wanted else set()


def has_comments(kb: Snapshot, path: str) -> bool:
    """Says whether there is a record or a document at a path that may have a comment to kbcheck."""
    return any(kb.ties(item).may_have_comments for item in kb.items_in([path]))


def _files_that_state(kb: Snapshot) -> list[str]:
    kb.prepare(Stage.TIES, kb.items)
    return list(dict.fromkeys(item.path for item in kb.items if kb.ties(item).may_have_comments))


def files_that_state(kb: Snapshot) -> list[str]:
    """Returns the paths of the files that may have a view or a stated formula, which may read any record."""
    return kb.shared(_files_that_state)


def words_for(kb: Snapshot, addresses: Collection[str]) -> set[bytes]:
    """Returns the telling words of the records among the items at these addresses."""
    records = [kb.by_address[address] for address in addresses if kb.by_address[address].type]
    if not records:
        return set()
    return telling_words(records, brands_of(kb.config, kb.records), kb.shared(names_without_digits))


def items_that_may_name(kb: Snapshot, addresses: Collection[str]) -> Iterator[Item]:
    """Yields the items at these addresses, and those whose raw text may name a record among them."""
    if addresses:
        own = [kb.by_address[address] for address in addresses]
        paths = {item.path for item in own}
        paths |= files_with_any(kb, words_for(kb, addresses))
        yield from (item for path in sorted(paths) for item in kb.files[path].items if item.readable)
