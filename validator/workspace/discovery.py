"""Sorts the files under a root into records, documents and strays."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from validator.engine.baseline import BASELINE_FILE
from validator.kb.config import Config
from validator.kb.globs import fixed_folder, fold_suffix, glob_pattern, matches
from validator.kb.schema_set import SchemaSet
from validator.model import Fault, join_words, quote
from validator.rules import file_stray
from validator.syntax.document import RECORD_SUFFIXES
from validator.workspace.root import CONFIG_FILE, PYPROJECT
from validator.workspace.schema_files import load_schemas
from validator.workspace.settings import is_shadowed, load_config
from validator.workspace.tree import Listed, Tree, WorkTree

DOCUMENT_SUFFIXES = (".md", ".markdown", ".txt", ".text", ".rst")
_RECORD_LIKE = (*RECORD_SUFFIXES, ".jsonc", ".json5", ".jsonl", ".ndjson")


class Workspace(NamedTuple):
    """`files` maps each path to its type; a document's type is ""."""

    tree: Tree
    config: Config
    schemas: SchemaSet
    files: dict[str, str]
    strays: list[Fault]
    notices: list[str]
    untracked: tuple[str, ...] = ()  # records that a run over tracked files leaves out

    @property
    def has_records(self) -> bool:
        return any(self.files.values())


def _listing(tree: Tree, globs: Iterable[str], folders: Iterable[str]) -> list[Listed]:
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
    return sorted(entry for folder in outermost for entry in tree.walk(folder, recursive=wanted[folder]))


def _is_among_data(path: str, config: Config, globs: list[str]) -> bool:
    folders = (*config.data_folders, *filter(None, map(fixed_folder, globs)))
    if any(path.startswith(folder + "/") or path == folder for folder in folders):
        return True
    # At the root, where other tools keep files too, only another YAML extension is suspect.
    return path.lower().endswith((".yml", ".yaml")) and any(
        matches(globs, path.rpartition(".")[0] + suffix) for suffix in (".yml", ".yaml")
    )


def open_workspace(tree: Tree, documents: Iterable[str] = ()) -> Workspace:
    """`documents` are checked besides those that the configuration names."""
    config = load_config(tree)
    schemas, notices = load_schemas(tree, config)
    owners = [(name, glob) for name, kind in config.types.items() for glob in kind.files]
    globs = [glob for _, glob in owners]
    claim = re.compile("|".join(f"({glob_pattern(glob)})" for glob in globs) or "(?!)", re.DOTALL).fullmatch
    files: dict[str, str] = {}
    strays, used = [], set()
    for path, is_folder_link in _listing(tree, (*globs, *config.documents), config.data_folders):
        if (
            path in schemas.files
            or path == BASELINE_FILE
            or (config.exclude and matches(config.exclude, path))
        ):
            continue
        if (
            not is_folder_link
            and (found := claim(fold_suffix(path)))
            and not _is_companion(path, owners[(found.lastindex or 1) - 1][1])
        ):
            files[path], glob = owners[(found.lastindex or 1) - 1]
            used.add(glob)
        elif path.lower().endswith(DOCUMENT_SUFFIXES) and matches(config.documents, path):
            files[path] = ""
        elif (is_folder_link or path.lower().endswith(_RECORD_LIKE)) and _is_among_data(path, config, globs):
            strays.append(file_stray.fault(path, config, is_folder_link=is_folder_link))
        elif is_folder_link and any(path.startswith(fixed_folder(glob)) for glob in config.documents):
            notices.append(f"{path} is a symbolic link, so no document behind it is checked")
    notices += [
        f"`types.{name}.files`: {quote(glob)} matches no file"
        for name, glob in owners
        if config.types[name].is_users and glob not in used
    ]
    notices += [
        f"`{key}`: {quote(glob)} matches no file"
        for key, glob in config.users_globs
        if not any(matches([glob], path) for path in (*files, *(fault.place.path for fault in strays)))
    ]
    notices += [
        f"`{key}`: there is no file in {quote(folder)}"
        for key, folder in config.users_folders
        if not any(tree.walk(folder))
    ]
    if is_shadowed(tree):
        notices.append(f"[tool.kbcheck] in {PYPROJECT} is ignored, since {CONFIG_FILE} exists")
    left_out = tree.left_out if isinstance(tree, WorkTree) else ()
    untracked = tuple(sorted(p for p in left_out if claim(fold_suffix(p)) and not matches(config.exclude, p)))
    if untracked:
        notices.append(
            f"git does not track {join_words(untracked, limit=5)}; a record counts only after `git add`"
        )
    files |= {path: "" for path in documents if path not in files}
    return Workspace(tree, config, schemas, dict(sorted(files.items())), strays, notices, untracked)


def _is_companion(path: str, glob: str) -> bool:
    """A README that an open-ended glob such as `things/*` sweeps up is no record."""
    return glob[-1] == "*" and not path.lower().endswith(RECORD_SUFFIXES)
