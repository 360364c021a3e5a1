"""Proposes the globs that may be a folder's types. That is too often wrong to be written unasked."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from validator.items import stem
from validator.model import plural
from validator.scaffold.shapes import LEAST_IN_A_FILE, are_terms, holders, id_fields, mappings, singular
from validator.syntax import document
from validator.syntax.encoding import decode
from validator.syntax.errors import MANY_RECORDS, ReadError
from validator.syntax.formats import DATA_SUFFIXES, RECORD_SUFFIXES
from validator.workspace.tree import Tree

_NOT_OURS = re.compile(
    r"(?:^|/)(?:node_modules|site-packages|schemas?|tests?|fixtures)/|[-.]lock\.|[._-]schema\."
)
_MOST, _TRIED, _FEW_FOLDERS = 8, 60, 5


def _value(tree: Tree, path: str) -> object:
    with suppress(ReadError):
        return document.load(path, decode(tree.read(path), MANY_RECORDS), MANY_RECORDS)
    return None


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


class _Proposal(NamedTuple):
    size: int
    name: str
    glob: str
    remark: str


def _name_of(glob: str) -> str:
    return singular([word for word in (*glob.split("/")[:-1], stem(glob)) if "*" not in word][-1])


def _are_of_one_type(sample: list[object], files: int) -> bool:
    """Says whether some files are alike, and not each a catalogue of its own."""
    inside = (
        len(holder.records) for value in sample for holder in holders([value]) if mappings(holder.records)
    )
    if max(inside, default=0) < files + LEAST_IN_A_FILE:
        return True
    return len(mappings(sample)) == len(sample) and any(
        "." not in name for name in id_fields(mappings(sample))
    )


def _without_catalogues(tree: Tree, paths: list[str]) -> list[str]:
    """Leaves out each file of many records that lies nearly alone in its folder. It is no part of what lies below."""
    counts = Counter(path.rpartition("/")[0] for path in paths)
    above = {folder.rpartition("/")[0] for folder in counts if folder}
    lonely = [path for path in paths if (folder := path.rpartition("/")[0]) in above and counts[folder] <= 2]
    catalogues = {
        path for path in lonely[:_TRIED] if any(not each.key for each in holders([_value(tree, path)]))
    }
    return [path for path in paths if path not in catalogues]


def _in_one_file(path: str, value: object, taken: set[str]) -> Iterator[_Proposal]:
    """Each type is named after its key, by which `init` finds the same records again."""
    for holder in holders([value]):
        name = singular(holder.key) or _name_of(path)
        # A list of texts that is named like a type only lists records that are kept elsewhere.
        is_wanted = mappings(holder.records) or (are_terms(holder.records) and name not in taken)
        if len(holder.records) >= LEAST_IN_A_FILE and is_wanted:
            yield _Proposal(len(holder.records), name, path, f"{len(holder.records):,} records")


def proposals(tree: Tree) -> list[str]:
    """Returns the `--type` options of `init` that may name a folder's records, the largest first."""
    listed = (entry.path for entry in tree.walk("") if not entry.is_folder_link)
    paths = sorted(
        path for path in listed if path.lower().endswith(RECORD_SUFFIXES) and not _NOT_OURS.search(path)
    )
    found: list[_Proposal] = []
    rest = set(paths)
    for glob, own in _globs(_without_catalogues(tree, paths)):
        sample = [_value(tree, path) for path in own[:: len(own) // 10 + 1]]
        if 2 * sum(map(bool, sample)) > len(sample) and _are_of_one_type(sample, len(own)):
            found.append(_Proposal(len(own), _name_of(glob), glob, plural(len(own), "file")))
            rest -= set(own)
    for path in sorted(rest, key=lambda path: (path.count("/"), path))[:_TRIED]:
        if path.lower().endswith(DATA_SUFFIXES):
            found += _in_one_file(path, _value(tree, path), {each.name for each in found})
    names: Counter[str] = Counter()
    options = []
    for _, name, glob, size in sorted(found, key=lambda each: -each.size)[:_MOST]:
        names[name] += 1
        options.append(f"--type {name}{names[name] if names[name] > 1 else ''}={shlex.quote(glob)}  ({size})")
    return options
