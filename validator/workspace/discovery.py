"""Sorts the files under a root into records, documents and strays."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from validator.config.definitions import Config
from validator.config.globs import fixed_folder, is_match, matches
from validator.engine.baseline import BASELINE_FILE
from validator.items import SAVED_TEXT, WORKING, stem, subject_of
from validator.kb.layout import DOCUMENT_SUFFIXES, Layout, claims
from validator.kb.overlaps import overlaps
from validator.model import Fault, join_words, quote
from validator.rules import file_stray
from validator.schema.schema_set import SchemaSet
from validator.syntax.formats import MARKDOWN_SUFFIXES, SCHEMA_SUFFIXES
from validator.workspace.near_records import has_a_records_name, is_misnamed_record, is_page_in_subfolder
from validator.workspace.root import CONFIG_FILE, PYPROJECT
from validator.workspace.schema_files import load_schemas
from validator.workspace.settings import is_shadowed, load_config
from validator.workspace.tree import Listed, Tree

_RECORD_LIKE = (*SCHEMA_SUFFIXES, ".jsonc", ".json5", ".jsonl", ".ndjson")
_DECLARES_TYPES = re.compile(
    rb"(?m)^\[tool\.kbcheck(?:\.|\](?:\r?\n(?!\[)[^\r\n]*)*?\r?\n)(?:types|every-type)\b"
)


class Workspace(NamedTuple):
    """A knowledge base, ready to be checked. `files` maps each path to its type; a document's type is ""."""

    tree: Tree
    config: Config
    schemas: SchemaSet
    files: dict[str, str]
    strays: list[Fault]
    notices: list[str]
    untracked: tuple[str, ...] = ()  # records that a run over tracked files leaves out
    has_gaps: bool = False  # a folder of records is behind a link, or in an empty submodule

    @property
    def has_records(self) -> bool:
        """Says whether any of its files is a file of records."""
        return any(self.files.values())

    @property
    def setup(self) -> tuple[object, ...]:
        """Returns all that says how its files are checked: the configuration and the schemas."""
        return self.config, self.schemas.files, self.schemas.by_type

    @property
    def is_a_base(self) -> bool:
        """Says whether the folder is a knowledge base, which has records or a configuration file.

        A folder where someone only names a document is not one, and gets no cache.
        """
        return self.has_records or self.tree.exists(CONFIG_FILE)


def hidden_file_named(tree: Tree, glob: str) -> list[Listed]:
    """Returns the hidden file that a glob names in full, if it does. No wildcard matches one."""
    is_named = glob.rpartition("/")[2].startswith(".") and not any(mark in glob for mark in "*?[{")
    return [Listed(glob)] if is_named and tree.exists(glob) else []


def _listing(tree: Tree, globs: Sequence[str], folders: Iterable[str]) -> list[Listed]:
    wanted = dict.fromkeys(folders, True)
    for glob in globs:
        folder = fixed_folder(glob)
        wanted[folder] = wanted.get(folder, False) or bool(folder) or "/" in glob or "**" in glob
    outermost = [
        f
        for f in wanted
        if not any(
            deep and f != other and (not other or f.startswith(other + "/")) for other, deep in wanted.items()
        )
    ]
    found = {entry for folder in outermost for entry in tree.walk(folder, recursive=wanted[folder])}
    return sorted(found.union(*(hidden_file_named(tree, glob) for glob in globs)))


def _has_fixed_name(glob: str) -> bool:
    return not any(mark in stem(glob) for mark in "*?[{")


def _may_be_meant(path: str, glob: str) -> bool:
    """Says whether a data file in a glob's folder may be meant as one of that glob's records.

    Data files lie beside pages, and beside a file that a glob names in full, for other reasons.
    """
    if glob.lower().endswith((*MARKDOWN_SUFFIXES, "{md,markdown}")):
        return False
    if _has_fixed_name(glob) and stem(path) != stem(glob):
        return False
    return not path.lower().endswith(".toml") or "toml" in glob


def _is_among_data(path: str, config: Config, globs: list[str], is_folder: bool) -> bool:
    folders = (
        *config.data_folders,
        *(fixed_folder(glob) for glob in globs if ("*" in glob if is_folder else _may_be_meant(path, glob))),
    )
    if any(path.startswith(folder + "/") or path == folder for folder in folders if folder):
        return True
    # At the root, where other tools keep files too, only another YAML extension is suspect.
    return path.lower().endswith((".yml", ".yaml")) and any(
        matches(globs, path.rpartition(".")[0] + suffix) for suffix in (".yml", ".yaml")
    )


def _is_beside(path: str, layout: Layout, tree: Tree) -> bool:
    """Says whether a working file or a saved text is taken in as the companion of another file.

    A working file with nothing beside it is taken in too, so that it is reported. `go.work` is not, since it
    belongs to Go.
    """
    is_orphan = path.endswith(WORKING) and "/" in path and not path.endswith("/go.work")
    is_there = tree.exists(subject_of(path))
    return (layout.is_companion(path) and (is_there or path.endswith(WORKING))) or (
        is_orphan and not is_there
    )


class _Sorter:
    """Gives each listed file its type, or finds it a stray. `closed` are folders that cannot be looked into."""

    def __init__(self, tree: Tree, config: Config) -> None:
        self.tree, self.config, self.layout = tree, config, Layout(config)
        self.globs = globs = [glob for _, glob in self.layout.owners]
        self._record_like: tuple[str, ...] = _RECORD_LIKE
        if any("toml" in glob for glob in globs):
            self._record_like += (".toml",)
        self._type_folders = {fixed_folder(glob) for glob in globs if _may_be_meant("", glob)} - {""}
        # One that ends in `*` sweeps up images and the like, which nobody means as documents.
        self._closed_document_globs = [glob for glob in config.documents if not glob.endswith("*")]
        self.files: dict[str, str] = {}
        self.strays: list[Fault] = []
        self.used_globs: set[tuple[str, str]] = set()  # each after the name of its type
        self.closed = [path for path, is_link in tree.walk(config.schema_folder, recursive=False) if is_link]
        self.strays += (
            file_stray.fault(path, config, is_folder_link=True)
            for path in self.closed
            if path == config.schema_folder and not self.layout.is_excluded(path)
        )

    def take_file(self, path: str) -> None:
        layout, config = self.layout, self.config
        if path.endswith((WORKING, SAVED_TEXT)) and _is_beside(path, layout, self.tree):
            if not layout.is_excluded(subject_of(path)):
                self.files[path] = ""
        elif owner := layout.owner(path):
            self.files[path], _ = owner
            self.used_globs.add(owner)
        elif layout.is_document(path):
            self.files[path] = ""
        elif path.lower().endswith(self._record_like) and _is_among_data(path, config, self.globs, False):
            self.strays.append(file_stray.fault(path, config, is_folder_link=False))
        elif is_misnamed_record(path, layout, self.tree):
            self.strays.append(file_stray.misnamed(path, is_record=True))
        elif path.rpartition("/")[0] in self._type_folders and has_a_records_name(path):
            self.strays.append(file_stray.misnamed(path, is_record=False))
        elif is_page_in_subfolder(path, layout, self.tree):
            self.strays.append(file_stray.fault(path, config))
        elif any(is_match(glob, path) for glob in self._closed_document_globs):
            self.strays.append(file_stray.unread_document(path, DOCUMENT_SUFFIXES))

    def take_folder_link(self, path: str) -> None:
        if self.layout.is_document(path):
            self.files[path] = ""
        elif _is_among_data(path, self.config, self.globs, True):
            self.strays.append(file_stray.fault(path, self.config, is_folder_link=True))
            self.closed.append(path)
        elif any(path.startswith(fixed_folder(glob)) for glob in self.config.documents):
            self.closed.append(path)
            if any(self.layout.is_document(f"{path}/a{suffix}") for suffix in DOCUMENT_SUFFIXES):
                self.strays.append(file_stray.fault(path, self.config, is_folder_link=True))


def _lost_checks(found: _Sorter) -> Iterator[Fault]:
    """Yields a fault for each file that a type loses to another, and for a configuration that is hidden."""
    yield from map(
        file_stray.taken, dict.fromkeys(overlaps(found.config, found.layout, found.files, found.used_globs))
    )
    if is_shadowed(found.tree) and _DECLARES_TYPES.search(found.tree.read(PYPROJECT)):
        yield file_stray.ignored_checks(PYPROJECT, CONFIG_FILE)


def _idle_settings(found: _Sorter) -> Iterator[str]:
    """Yields a notice for each of the user's settings that has no effect."""
    config = found.config
    paths = (*found.files, *(fault.place.path for fault in found.strays))
    for name, glob in found.layout.owners:
        is_unused = config.types[name].is_users and (name, glob) not in found.used_globs
        if is_unused and not any(claims(glob, path) for path in found.files):
            yield f"`types.{name}.files`: {quote(glob)} matches no file"
    for key, glob in config.users_globs:
        if not any(matches([glob], path) for path in paths):
            yield f"`{key}`: {quote(glob)} matches no file"
    for key, folder in config.users_folders:
        if not any(found.tree.walk(folder)):
            yield f"`{key}`: there is no file in {quote(folder)}"
    if is_shadowed(found.tree):
        yield f"[tool.kbcheck] in {PYPROJECT} is ignored, since {CONFIG_FILE} exists"


def _not_added(tree: Tree, config: Config, records: Sequence[str]) -> Iterator[str]:
    """Yields notices about the schemas and the records that git does not track."""
    schemas = sorted(p for p in tree.left_out if p.startswith(config.schema_folder + "/") and ".schema." in p)
    for what, paths in (("schema", schemas), ("record", records)):
        if paths:
            yield f"git does not track {join_words(paths, limit=5)}; a {what} counts only after `git add`"


def open_workspace(tree: Tree, documents: Iterable[str] = ()) -> Workspace:
    """Returns the workspace of a tree, with its configuration and schemas read and its files sorted by type.

    `documents` are checked besides those that the configuration names.
    """
    config = load_config(tree)
    schemas, notices = load_schemas(tree, config)
    found = _Sorter(tree, config)
    for path, is_folder_link in _listing(tree, (*found.globs, *config.documents), config.data_folders):
        if path in schemas.files or path == BASELINE_FILE or found.layout.is_excluded(path):
            continue
        if is_folder_link:
            found.take_folder_link(path)
        else:
            found.take_file(path)
    untracked = tuple(sorted(filter(found.layout.type_of, tree.left_out)))
    notices += [
        f"{path} is a symbolic link or an empty submodule, so nothing behind it is read"
        for path in found.closed
    ]
    notices += [*_idle_settings(found), *_not_added(tree, config, untracked)]
    named = [path for path in documents if path not in found.files]
    files = found.files | dict.fromkeys(
        (*named, *filter(tree.exists, (path + WORKING for path in named))), ""
    )
    return Workspace(
        tree,
        config,
        schemas,
        dict(sorted(files.items())),
        [*found.strays, *_lost_checks(found)],
        notices,
        untracked,
        bool(found.closed),
    )
