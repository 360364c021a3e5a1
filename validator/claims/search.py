"""Finds the files that may name some records, in their raw text and without parsing it."""

import html
import itertools
import re
import string
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from validator.items import Item, stem
from validator.kb.snapshot import Snapshot
from validator.refs.names import brands_of
from validator.refs.spelling import words
from validator.syntax.encoding import decode_lossy
from validator.syntax.errors import ReadError

_MARKS = (string.punctuation + string.whitespace).encode()
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|U(000[0-9a-fA-F]{5})|[nrtfvNLP])")
_NOT_A_LETTER = re.compile(r"[^\w\0-\x7f]")
_MOST_WORDS = 200
_SHORTEST_TELLING = 3
_DIGIT = re.compile(r"\d").search
# Markup inside a name, as in `[Grace](url) Hopper`, has letters that a reader does not see. It starts and ends at
# one of these marks, or is a LaTeX command.
_MARKUP_EDGES = b"<>[](){}~$"
_CUT = b"\0"
_EDGES_AS_CUTS = bytes.maketrans(_MARKUP_EDGES, _CUT * len(_MARKUP_EDGES))
_OTHER_MARKS = _MARKS.translate(None, _MARKUP_EDGES)
_LINK_END = re.compile(r"\][(\[]")
_COMMAND = re.compile(r"\\([A-Za-z]+)")


def _folded(text: str) -> bytes:
    if not text.isascii():
        text = _NOT_A_LETTER.sub("", unicodedata.normalize("NFKC", text).casefold())
    return text.encode(errors="replace").lower()


def _squeezed(text: str) -> bytes:
    """Returns the letters and digits alone, since a name may be spelled with any separators."""
    return _folded(text).translate(None, _MARKS)


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[escape.lastindex], 16)) if escape.lastindex else ""


def _core(name: str, brands: Collection[str]) -> list[str]:
    parts = words(name)
    return list(itertools.dropwhile(brands.__contains__, parts)) or ["".join(parts)]


def title_key(title: str, brands: Collection[str]) -> bytes:
    """Returns what a text must hold to name a title. A title stands for its record only whole, but for the brands before it."""
    return _squeezed("".join(_core(title, brands)))


def names_without_digits(kb: Snapshot) -> list[bytes]:
    """Returns the ids and titles that have no digit, each without its brands."""
    brands = brands_of(kb.config, kb.records)
    names = (name for record in kb.records for name in (record.id, record.other_id, *record.names))
    return [title_key(name, brands) for name in names if name and not _DIGIT(name)]


def _shortest_numbered(word: str) -> str:
    """A loose name may leave out a word's last digits, as `sxm` does of `sxm5`."""
    short = word.rstrip(string.digits)
    return short if _DIGIT(short) else word


def _id_keys(name: str, brands: Collection[str], without_digits: Collection[bytes]) -> list[bytes]:
    """Returns words of which a name must hold one to fit an id, or to be made ambiguous by it.

    The first word after the brands always serves, but many records may share it. A loose name must have a digit, so
    the words with digits serve too, unless some record goes by a name that has none and opens in the same way.
    """
    core = _core(name, brands)
    first = _squeezed(core[0])
    numbered = [_squeezed(_shortest_numbered(word)) for word in core if _DIGIT(word)]
    if not numbered or _DIGIT(core[0]) or min(map(len, numbered)) < _SHORTEST_TELLING:
        return [first]
    is_shared = any(other.startswith(first) for other in without_digits)
    return [first] if is_shared or any(map(_DIGIT, brands)) else numbered


def telling_words(
    records: Iterable[Item], brands: Collection[str], without_digits: Collection[bytes]
) -> set[bytes]:
    """Returns words of which a text must hold one to name any of these records.

    Whatever stands for a record has its file's name, a title, or some words of its id.
    """
    found = set()
    for record in records:
        found.add(b"" if record.is_one_of_many else _squeezed(stem(record.path)))
        for name in (record.id, record.other_id):
            found.update(_id_keys(name, brands, without_digits))
        found.update(title_key(title, brands) for title in (*record.names, *record.aliases))
        if len(found) > _MOST_WORDS + 1:
            break  # every file is read by now
    return found - {b""}


def _readings(text: str) -> list[str]:
    """Returns a text as it is written, and with its escapes and its character references decoded."""
    readings = [text]
    if "\\" in text:
        readings.append(_ESCAPE.sub(_unescaped, text))
    return readings + [html.unescape(each) for each in readings if "&" in each]


def _stands_in_pieces(word: bytes, letters: bytes) -> bool:
    """Says whether a word can be put together from pieces that meet at the cuts in some letters."""
    ends = []
    for end in range(1, len(word)):
        if word[:end] not in letters:
            break
        if word[:end] + _CUT in letters:
            ends.append(end)
    for start in ends:  # it grows by each piece that lies between two cuts
        if _CUT + word[start:] in letters:
            return True
        later = (end for end in range(start + 1, len(word)) if end not in ends)
        ends += [end for end in later if _CUT + word[start:end] + _CUT in letters]
    return False


def _has_markup(text: str) -> bool:
    """Says whether a text may have such markup. One character is far quicker to look for than two, so that comes first."""
    if "<" in text or "^" in text or ("\\" in text and "$" in text):
        return True
    return ("~" in text and "~~" in text) or bool(_LINK_END.search(text))


def _may_hold(text: str, wanted: Collection[bytes]) -> bool:
    letters = _squeezed(text)
    if any(word in letters for word in wanted):
        return True
    if not _has_markup(text):
        return False
    cut = _folded(_COMMAND.sub(r"{\1}", text)).translate(_EDGES_AS_CUTS, _OTHER_MARKS)
    return any(_stands_in_pieces(word, cut) for word in wanted)


def has_any(text: str, wanted: Collection[bytes]) -> bool:
    """Says whether raw text may hold one of these words, with any separators, escapes and markup inside it."""
    if len(wanted) > _MOST_WORDS:
        return True
    return any(_may_hold(each, wanted) for each in _readings(text))


def files_with_any(kb: Snapshot, wanted: Collection[bytes]) -> Iterator[str]:
    """Yields the paths of the records and documents that have one of these words. One that cannot be read may have any."""
    for path, file in kb.files.items():
        try:
            if file.items and file.items[0].subject == path and has_any(decode_lossy(kb.read(path)), wanted):
                yield path
        except ReadError:
            yield path


def has_comments(kb: Snapshot, path: str) -> bool:
    """Says whether there is a record or a document at a path that may have a comment to kbcheck."""
    with suppress(ReadError):
        file = kb.files.get(path)
        is_prose = file and file.items and file.items[0].subject == path
        return bool(is_prose) and "kbcheck" in decode_lossy(kb.read(path))
    return False


def _files_that_state(kb: Snapshot) -> list[str]:
    return [path for path in kb.files if has_comments(kb, path)]


def files_that_state(kb: Snapshot) -> list[str]:
    """Returns the paths of the files that may have a view or a stated formula, which may read any record."""
    return kb.shared(_files_that_state)


def _files_with_any(kb: Snapshot, wanted: frozenset[bytes]) -> set[str]:
    return set(files_with_any(kb, wanted))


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
        if wanted := words_for(kb, addresses):
            paths |= kb.remembered(_files_with_any, frozenset(wanted))
        yield from (item for path in sorted(paths) for item in kb.files[path].items if item.readable)
