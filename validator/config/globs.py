"""Globs over root-relative paths: `*`, `?`, `**/`, `[abc]` and `{a,b}`."""

import itertools
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

_PIECE = re.compile(r"\*\*/|\*\*$|\*+|\?|\{[^{}/]*\}|\[!?[\w-]+\]|.", re.DOTALL)
_MAX_WILDCARDS = 5


def glob_problem(glob: str) -> str:
    """Returns what is wrong with a glob, as the end of a sentence, or "" if nothing is."""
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


@lru_cache(maxsize=256)
def glob_pattern(glob: str) -> str:
    """Returns a glob as the text of a regular expression."""
    return "".join(map(_translate, glob_pieces(glob)))


def glob_pieces(glob: str) -> list[str]:
    """Returns a glob's wildcards, sets and alternatives, and each of its other characters."""
    return _PIECE.findall(fold_suffix(glob.removeprefix("./")))


def _translate(piece: str) -> str:
    if piece == "**/":
        return "(?:[^/]+/)*"
    if piece.startswith("**"):
        return ".*" if piece == "**" else "[^/]*"
    if len(piece) > 1 and piece[0] == "{":
        return f"(?:{'|'.join(map(re.escape, piece[1:-1].split(',')))})"
    if len(piece) > 1 and piece[0] == "[":
        return piece.replace("[!", "[^/")
    return {"*": "[^/]*", "?": "[^/]"}.get(piece) or re.escape(piece)


def fold_suffix(path: str) -> str:
    """Returns a path with its extension in lower case, since `a.JSON` is a JSON file."""
    stem, dot, suffix = path.rpartition(".")
    return path if suffix.islower() or "/" in suffix or not dot else f"{stem}.{suffix.lower()}"


@lru_cache(maxsize=256)
def _compiled(globs: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{glob_pattern(glob)})(?:/.*)?" for glob in globs), re.DOTALL)


def matches(globs: Iterable[str], path: str) -> bool:
    """Says whether any of the globs names the path, or a folder above it."""
    globs = tuple(glob.rstrip("/") for glob in globs)
    return bool(globs) and _compiled(globs).fullmatch(fold_suffix(path)) is not None


def is_match(glob: str, path: str) -> bool:
    """Says whether a glob names the path itself. Unlike in `matches`, a folder above it does not count."""
    return re.fullmatch(glob_pattern(glob), fold_suffix(path), re.DOTALL) is not None


def fixed_folder(glob: str) -> str:
    """Returns the folder before a glob's first wildcard; "" for the root."""
    return re.split(r"[*?{\[]", glob.removeprefix("./"))[0].rpartition("/")[0]


def _runs(glob: str) -> list[tuple[bool, list[str]]]:
    """Returns a glob's pieces before the extension, in runs, each after whether it is one wildcard."""
    pieces = _PIECE.findall(glob.removeprefix("./"))
    last = pieces[max((at + 1 for at, piece in enumerate(pieces) if piece.endswith("/")), default=0) :]
    if "." in last and not (last[-1] == "*" and last[-2:] != [".", "*"]):
        pieces = pieces[: len(pieces) - last[::-1].index(".") - 1]
    runs: list[tuple[bool, list[str]]] = []
    for piece in pieces:
        is_wild = len(piece) > 1 or piece in "*?"
        if runs and runs[-1][0] == is_wild and "**/" not in (piece, runs[-1][1][-1]):
            runs[-1][1].append(piece)
        else:
            runs.append((is_wild, [piece]))
    return runs


@lru_cache(maxsize=256)
def wildcard_pattern(glob: str) -> re.Pattern[str]:
    """Returns a glob as a regular expression with a group for each wildcard before the extension."""
    parts = ((is_wild, "".join(map(_translate, pieces))) for is_wild, pieces in _runs(glob))
    return re.compile(
        "".join(f"({part})" if is_wild else part for is_wild, part in parts) + r"\.[^./]+", re.DOTALL
    )


def filled_in(glob: str, parts: list[str], suffix: str) -> Iterator[str]:
    """Yields the paths that a glob matches with these parts for its wildcards, of which `**` takes any number."""
    runs = _runs(glob)
    sizes = (range(len(parts) + 1) if "**" in pieces[0] else [int(is_wild)] for is_wild, pieces in runs)
    for counts in itertools.product(*sizes):
        if sum(counts) != len(parts):
            continue
        rest = iter(parts)
        path = ""
        for (is_wild, pieces), count in zip(runs, counts, strict=True):
            taken = [next(rest) for _ in range(count)]
            if pieces == ["**/"]:
                taken.append("")  # so that its last folder ends with a slash
            path += "/".join(taken) if is_wild else "".join(pieces)
        if matches([glob], path + suffix):
            yield path + suffix


def _example_texts(piece: str) -> list[str]:
    """Returns made-up texts that one piece of a glob matches."""
    if piece[0] == "{" and piece[1:]:
        return piece[1:-1].split(",")
    if piece == "**/":
        return ["", "~/~/"]
    return [next((char for char in "~" + piece[1:-1] if re.fullmatch(_translate(piece), char)), piece)]


def examples(glob: str) -> list[str]:
    """Returns made-up paths that a glob matches, with each alternative and at two depths."""
    choices = map(_example_texts, _PIECE.findall(glob))
    return ["".join(parts) for parts in itertools.islice(itertools.product(*choices), 200)]
