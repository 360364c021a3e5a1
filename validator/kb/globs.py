"""Globs over root-relative paths: `*`, `?`, `**/`, `[abc]` and `{a,b}`."""

import re
from collections.abc import Iterable
from functools import lru_cache

_PIECE = re.compile(r"\*\*/|\*\*$|\*+|\?|\{[^{}/]*\}|\[!?[\w-]+\]|.", re.DOTALL)
_MAX_WILDCARDS = 5


def glob_problem(glob: str) -> str:
    if not glob or glob.startswith(("/", "~")) or ".." in glob.split("/") or re.match(r"[A-Za-z]:", glob):
        return "must be a path inside the root"
    if "\\" in glob:
        return "must use / between folders"
    if len(re.findall(r"\*+|\{", glob)) > _MAX_WILDCARDS:
        return f"has more than {_MAX_WILDCARDS} wildcards"
    try:
        re.compile(glob_pattern(glob))
    except re.error:
        return "has a malformed [...] set"
    return ""


def glob_pattern(glob: str) -> str:
    return "".join(map(_translate, _PIECE.findall(fold_suffix(glob.removeprefix("./")))))


def _translate(piece: str) -> str:
    if piece.startswith("**"):
        return "(?:[^/]+/)*" if piece == "**/" else ".*" if piece == "**" else "[^/]*"
    if len(piece) > 1 and piece[0] == "{":
        return f"(?:{'|'.join(map(re.escape, piece[1:-1].split(',')))})"
    if len(piece) > 1 and piece[0] == "[":
        return piece.replace("[!", "[^/")
    return {"*": "[^/]*", "?": "[^/]"}.get(piece) or re.escape(piece)


def fold_suffix(path: str) -> str:
    """`a.JSON` is a JSON file."""
    stem, dot, suffix = path.rpartition(".")
    return path if suffix.islower() or "/" in suffix or not dot else f"{stem}.{suffix.lower()}"


@lru_cache(maxsize=256)
def _compiled(globs: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{glob_pattern(glob)})(?:/.*)?" for glob in globs), re.DOTALL)


def matches(globs: Iterable[str], path: str) -> bool:
    """Whether a glob names the path or a folder above it."""
    globs = tuple(glob.rstrip("/") for glob in globs)
    return bool(globs) and _compiled(globs).fullmatch(fold_suffix(path)) is not None


def fixed_folder(glob: str) -> str:
    """The folder before the first wildcard; "" for the root."""
    return re.split(r"[*?{\[]", glob.removeprefix("./"))[0].rpartition("/")[0]
