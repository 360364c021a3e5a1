"""Proposes the globs that may be a folder's types. That is too often wrong to be written unasked."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from validator.items import stem
from validator.model import plural
from validator.syntax import document
from validator.syntax.encoding import decode
from validator.syntax.errors import MANY_RECORDS, ReadError
from validator.syntax.formats import RECORD_SUFFIXES
from validator.workspace.tree import Tree

_NOT_OURS = re.compile(
    r"(?:^|/)(?:node_modules|site-packages|schemas?|tests?|fixtures)/|[-.]lock\.|\.schema\."
)
_MOST, _TRIED, _LEAST_IN_A_FILE, _FEW_FOLDERS = 8, 60, 5, 5


def _value(tree: Tree, path: str) -> object:
    with suppress(ReadError):
        return document.load(path, decode(tree.read(path), MANY_RECORDS), MANY_RECORDS)
    return None


def _records_in(value: object, depth: int = 2) -> int:
    if isinstance(value, dict):
        items = list(value.values())
    elif isinstance(value, list):
        items = value
    else:
        return 0
    if items and all(isinstance(item, dict) for item in items) and len(items) >= _LEAST_IN_A_FILE:
        return len(items)
    return max((_records_in(item, depth - 1) for item in items if depth > 1), default=0)


def _globs(paths: list[str], depth: int = 1) -> Iterator[tuple[str, list[str]]]:
    """Yields globs with the paths that each matches.

    There is one for each folder and extension, and one more for a name that most of the folders in it have.
    """
    groups: dict[tuple[str, str], list[str]] = {}
    for path in paths:
        if path.count("/") >= depth:
            top = "/".join(path.split("/")[:depth])
            groups.setdefault((top, path.rpartition(".")[2]), []).append(path)
    for (top, suffix), own in groups.items():
        folders = {path.split("/")[depth] if path.count("/") > depth else "" for path in own}
        if "" not in folders and len(folders) <= _FEW_FOLDERS < len(own) / len(folders):
            yield from _globs(own, depth + 1)
            continue
        names = Counter(path.rpartition("/")[2] for path in own if path.count("/") == depth + 1)
        for name, count in names.most_common(1):
            if count > 1 and 2 * count > names.total():
                named = {path for path in own if path.count("/") == depth + 1 and path.endswith(f"/{name}")}
                own = [path for path in own if path not in named]
                yield f"{top}/*/{name}", sorted(named)
        steps = [path.split("/")[:-1] for path in own]
        shared = [parts[0] if len(set(parts)) == 1 else "*" for parts in zip(*steps, strict=False)]
        if len(own) > 1:
            if max(map(len, steps)) > len(shared):
                shared.append("**")
            yield "/".join([*shared, f"*.{suffix}"]), own


def proposals(tree: Tree) -> list[str]:
    """Returns the `--type` options of `init` that may name a folder's records, the largest first."""
    listed = (entry.path for entry in tree.walk("") if not entry.is_folder_link)
    paths = sorted(
        path for path in listed if path.lower().endswith(RECORD_SUFFIXES) and not _NOT_OURS.search(path)
    )
    found: list[tuple[int, str, str]] = []
    rest = set(paths)
    for glob, own in _globs(paths):
        sample = [_value(tree, path) for path in own[:: len(own) // 10 + 1]]
        if (
            2 * sum(map(bool, sample)) > len(sample)
            and max(map(_records_in, sample)) < len(own) + _LEAST_IN_A_FILE
        ):
            found.append((len(own), glob, plural(len(own), "file")))
            rest -= set(own)
    for path in sorted(rest, key=lambda path: (path.count("/"), path))[:_TRIED]:
        if count := _records_in(_value(tree, path)):
            found.append((count, path, f"{count:,} records"))
    names: Counter[str] = Counter()
    options = []
    for _, glob, size in sorted(found, reverse=True)[:_MOST]:
        words = [word for word in (*glob.split("/")[:-1], stem(glob)) if "*" not in word]
        singular = re.sub("(?<!s)s$", "", re.sub("ies$", "y", words[-1].lower()))
        name = re.sub(r"[^\w-]", "-", singular)
        names[name] += 1
        options.append(f"--type {name}{names[name] if names[name] > 1 else ''}={shlex.quote(glob)}  ({size})")
    return options
