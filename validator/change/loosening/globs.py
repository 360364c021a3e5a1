"""Whether some globs match every path that another does, whatever files there are today."""

import re
import string
from collections.abc import Iterable

from validator.config.globs import glob_pattern, glob_pieces

# What is left of a glob to match, with a regular expression for each piece.
_Rest = tuple[str, ...]
_FOLDERS, _ANY_TEXT, _ANY_NAME, _ANY_CHARACTER = map(glob_pattern, ("**/", "**", "*", "?"))
_MAY_BE_EMPTY = frozenset((_FOLDERS, _ANY_TEXT, _ANY_NAME))
_MOST_STATES = 2000


def _alternatives(glob: str) -> list[_Rest]:
    """Returns a glob's pieces, once for each choice among its `{a,b}` alternatives."""
    found: list[_Rest] = [()]
    for piece in glob_pieces(glob):
        if len(piece) > 1 and piece[0] == "{":
            choices = [tuple(map(re.escape, choice)) for choice in piece[1:-1].split(",")]
        else:
            choices = [(glob_pattern(piece),)]
        found = [(*start, *choice) for start in found for choice in choices]
    return found


def _after(rest: _Rest, character: str) -> set[_Rest]:
    """Returns what may be left to match once a path has gone on with one character."""
    if not rest:
        return set()
    head, tail = rest[0], rest[1:]
    found = _after(tail, character) if head in _MAY_BE_EMPTY else set()
    if head == _FOLDERS:
        found |= _after((_ANY_CHARACTER, _ANY_NAME, "/", *rest), character)
    elif re.fullmatch(head, character):
        found.add(rest if head in _MAY_BE_EMPTY else tail)
    return found


def _may_end(rests: Iterable[_Rest]) -> bool:
    return any(map(_MAY_BE_EMPTY.issuperset, rests))


def covers(globs: Iterable[str], glob: str) -> bool:
    """Says whether the `globs` match every path that `glob` does. It walks through all paths at once, by character."""
    globs = list(globs)
    if glob in globs:
        return True
    characters = set("".join((string.ascii_letters, string.digits, "/\0", glob, *globs)))
    wide = frozenset(rest for each in globs for rest in _alternatives(each))
    # A state has what is left on both sides, and whether a name starts here. No path has an empty name.
    states = [(frozenset(_alternatives(glob)), wide, True)]
    seen = set(states)
    for narrow, wide, starts_a_name in states:
        if len(states) > _MOST_STATES or (not starts_a_name and _may_end(narrow) and not _may_end(wide)):
            return False
        for character in characters:
            left = frozenset(each for rest in narrow for each in _after(rest, character))
            if not left or (starts_a_name and character == "/"):
                continue
            state = (
                left,
                frozenset(each for rest in wide for each in _after(rest, character)),
                character == "/",
            )
            if state not in seen:
                seen.add(state)
                states.append(state)
    return True


def uncovered(globs: Iterable[str], by: Iterable[str]) -> list[str]:
    """Returns the `globs` that name a path which none of the others does. A glob names all that a folder holds."""

    def with_contents(glob: str) -> tuple[str, str]:
        return glob.rstrip("/"), glob.rstrip("/") + "/**"

    wide = [each for glob in by for each in with_contents(glob)]
    lost = []
    for glob in globs:
        own, contents = with_contents(glob)
        is_folder = not re.search(r"[.*?{\[]", own.rpartition("/")[2])
        if not covers(wide, contents if is_folder else own):
            lost.append(glob)
    return lost
