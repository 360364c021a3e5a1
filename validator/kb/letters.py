"""A file's letters and digits, in which a name can be looked for quickly, however it is spelled or escaped."""

import html
import re
import string
import unicodedata
from collections.abc import Callable, Collection
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

_MARKS = (string.punctuation + string.whitespace).encode()
_SPACED = bytes.maketrans(
    string.ascii_uppercase.encode() + _MARKS, string.ascii_lowercase.encode() + b" " * len(_MARKS)
)
_ESCAPE = re.compile(r"\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}|[nrtfvNLP\\])")
_NOT_ASCII = re.compile(r"[^\0-\x7f]")
_NOT_A_LETTER = re.compile(r"[^\w]")
# Markup inside a name, as in `[Grace](url) Hopper`, has letters that a reader does not see. It starts and ends at
# one of these marks, or is a LaTeX command.
_MARKUP_EDGES = b"<>[](){}~$"
_CUT = b"\0"
_EDGES_AS_CUTS = bytes.maketrans(_MARKUP_EDGES, _CUT * len(_MARKUP_EDGES))
_OTHER_MARKS = _MARKS.translate(None, _MARKUP_EDGES)
_LINK_END = re.compile(r"\][(\[]")
_TAG = re.compile(r"<[A-Za-z/!?]")
_COMMAND = re.compile(r"\\([A-Za-z]+)")
_ENTITY = re.compile(r"&[#A-Za-z]")
_IN_A_URL = re.compile(r"%[2-7C-Fc-f][0-9A-Fa-f]")


class Letters(NamedTuple):
    """A text in lower case. `spaced` has a space for each mark, and `squeezed` has none.

    `cut` is squeezed too, but is cut wherever markup may be. It is empty for a text with no markup.
    """

    spaced: bytes
    squeezed: bytes
    cut: bytes


@lru_cache(maxsize=4096)
def _plain_character(character: str) -> str:
    parts = unicodedata.normalize("NFKD", unicodedata.normalize("NFKC", character).casefold())
    return _NOT_A_LETTER.sub(" ", "".join(part for part in parts if not unicodedata.combining(part)))


def _encoded(text: str) -> bytes:
    if not text.isascii():
        text = _NOT_ASCII.sub(lambda found: _plain_character(found[0]), text)
    return text.encode(errors="replace")


@lru_cache(maxsize=4096)
def _unescaped(escape: str) -> str:
    if len(escape) == 2:
        return "\\" if escape[1] == "\\" else " "
    character = chr(int(escape[2:], 16))
    return character if character.isascii() else _plain_character(character)


def spaced(name: str) -> bytes:
    """Returns what the `spaced` letters of a text hold, if it has a name just as that is written."""
    return b" " + _encoded(name).translate(_SPACED).strip() + b" "


def squeezed(name: str) -> bytes:
    """Returns a name's letters and digits alone, since it may be spelled with any separators."""
    return spaced(name).replace(b" ", b"")


def _readings(text: str, *, is_json: bool) -> list[str]:
    """Returns a text with its escapes decoded, and also as it is written, unless every backslash is an escape."""
    readings = [text]
    if "\\" in text:
        decoded = _ESCAPE.sub(lambda found: _unescaped(found[0]), text)
        readings = [decoded] if is_json else [text, decoded]
    readings += [html.unescape(each) for each in readings if "&" in each and _ENTITY.search(each)]
    return readings + [unquote(each) for each in readings if "%" in each and _IN_A_URL.search(each)]


def _has_markup(text: str) -> bool:
    """Says whether a text may have markup inside a name. One character is far quicker to look for than a pattern."""
    if ("<" in text and _TAG.search(text)) or ("^" in text and ("[^" in text or "$" in text)):
        return True
    if "\\" in text and "$" in text and _COMMAND.search(text):
        return True
    return ("~" in text and "~~" in text) or bool(_LINK_END.search(text))


def letters_of_file(path: str, text: str) -> Letters:
    """Returns the letters of a file's raw text."""
    return letters_of(text, is_json=path.endswith((".json", ".jsonl")))


def letters_of(text: str, *, is_json: bool = False) -> Letters:
    """Returns the letters of a raw text."""
    text = "\n".join(["", *_readings(text, is_json=is_json), ""])
    cut = b""
    if _has_markup(text):
        cut = _encoded(_COMMAND.sub(r"{\1}", text)).lower().translate(_EDGES_AS_CUTS, _OTHER_MARKS)
    with_spaces = _encoded(text).translate(_SPACED)
    return Letters(with_spaces, with_spaces.translate(None, b" "), cut)


def _stands_in_pieces(word: bytes, cut: bytes) -> bool:
    """Says whether a word can be put together from pieces that meet at the cuts in some letters."""
    ends = []
    for end in range(1, len(word)):
        if word[:end] not in cut:
            break
        if word[:end] + _CUT in cut:
            ends.append(end)
    for start in ends:  # it grows by each piece that lies between two cuts
        if _CUT + word[start:] in cut:
            return True
        later = (end for end in range(start + 1, len(word)) if end not in ends)
        ends += [end for end in later if _CUT + word[start:end] + _CUT in cut]
    return False


@lru_cache(maxsize=256)
def _with_no_digit_after(word: bytes) -> Callable[[bytes], object]:
    """Returns a search of `spaced` letters, in which `case-17` does not count as `case-1`."""
    return re.compile(b" *+".join(re.escape(bytes([byte])) for byte in word) + b"(?![0-9])").search


def may_hold(letters: Letters, words: Collection[bytes]) -> bool:
    """Says whether a text may hold one of some `squeezed` words, with any separators and markup inside it."""
    for word in words:
        if word in letters.squeezed and (
            not word[-1:].isdigit() or _with_no_digit_after(word)(letters.spaced)
        ):
            return True
    return bool(letters.cut) and any(_stands_in_pieces(word, letters.cut) for word in words)
