"""When two spellings are the same name."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

_SEPARATORS = re.compile(r"[\s_./\-‐‑‒–—―−﹘﹣\u00ad\u200b-\u200d\u2060\ufeff]+")
_DIGIT_JOINT = re.compile(r"([0-9])([. ])(?=([0-9]))")
_CODENAME_SEPARATORS = re.compile(r"[(),;/+]| - ")


def words(name: str) -> tuple[str, ...]:
    """Returns the words of a name, in lower case and without their separators."""
    folded = name.lower() if name.isascii() else unicodedata.normalize("NFKC", name).casefold()
    return tuple(filter(None, _SEPARATORS.split(folded)))


def squash(parts: Iterable[str]) -> str:
    """Joins words into one key.

    Separators matter only between digits: `nvlink4` is `nvlink-4`, but `3-1` is not `31`.
    """
    key = ""
    for part in parts:
        key += "-" + part if part[0].isdigit() and key[-1:].isdigit() else part
    return key


def name_key(name: str) -> str:
    """Returns the key that all spellings of a name share."""
    return squash(words(name))


def moves_decimal_point(value: str, names: Iterable[str]) -> bool:
    """Says whether a value has a space between digits where one of the names has a point, or the reverse.

    `Mamba-2 8B` is not `Mamba 2.8B`, although an id spells both with dashes.
    """
    joints = _DIGIT_JOINT.findall(value[:300])
    swapped = {(left, "." if joint == " " else " ", right) for left, joint, right in joints}
    named = {joint for name in names for joint in _DIGIT_JOINT.findall(name[:300])} if joints else set()
    return not (swapped - set(joints)).isdisjoint(named) and not named.issuperset(joints)


def codenames_in(text: str, generic_words: frozenset[str]) -> Iterator[tuple[str, bool]]:
    """Yields the codenames in a text such as `vega 10 (GCN 5, gfx900)`, each with whether it leads the text."""
    for position, part in enumerate(_CODENAME_SEPARATORS.split(text[:500])):
        # In `blackwell (GB202, consumer)`, a plain word in brackets is a remark.
        is_remark = position and "(" in text and part.strip().isalpha() and part.islower() and "," in text
        parts = [] if is_remark else re.sub(r"^\s*[0-9]x\s", "", part).split()
        for candidate in (parts, [word for word in parts if word.lower() not in generic_words]):
            if 0 < len(candidate) <= 4 and words(" ".join(candidate)):
                yield " ".join(candidate), position == 0


def shape_pattern(shapes: Iterable[str]) -> re.Pattern[str] | None:
    """Returns one pattern for all these shapes of codenames, or None if there are none.

    In a shape, `#` is a number and `?` an optional letter: `gfx#?`.
    """
    wildcards = {"#": "[0-9]{2,6}+", "?": "[a-z]?"}
    patterns = [
        "".join(wildcards.get(char) or re.escape(char) for char in name_key(shape)) for shape in shapes
    ]
    return re.compile("|".join(patterns)) if patterns else None


def hidden_difference(value: str) -> str:
    """Describes what a reader could not see in a value that looks like an id, or returns ""."""
    if value != value.strip():
        return "a stray space"
    odd = next((char for char in value if not char.isascii() and _SEPARATORS.match(char)), None)
    return f"a look-alike character, U+{ord(odd):04X} ({unicodedata.name(odd, '?').lower()})" if odd else ""
