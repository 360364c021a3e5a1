"""Reads the configuration, and reports a mistake in it with its position."""

import os
import re
import tomllib
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

import validator
from validator.config.definitions import Config
from validator.config.reader import read_config
from validator.config.tables import ConfigError, Table, merge, require_choice
from validator.model import KbcheckError
from validator.rules import RULES
from validator.syntax.encoding import LINE_END, Lines, decode
from validator.syntax.errors import ReadError
from validator.syntax.pasting import paste_fault
from validator.workspace.root import CONFIG_FILE, PYPROJECT
from validator.workspace.tree import Tree

PACKAGE_FOLDER = os.path.dirname(validator.__file__)
_PRESETS = ("inference", "inference-strict", "none")


class Settings(NamedTuple):
    """The user's tables, and the text that they came from."""

    path: str
    text: str
    tables: dict[str, Any]

    def error(self, mistake: ConfigError) -> KbcheckError:
        """Returns the error to show for a mistake, with its file, line, column and key."""
        key = ".".join(part if re.fullmatch(r"[\w-]+", part) else f'"{part}"' for part in mistake.key)
        line, column = Lines(self.text).position(self._offset(mistake.key))
        separator = ":" if mistake.problem.startswith(("`", "there", "expected", "the")) else ""
        return KbcheckError(
            f"{self.path}:{line}:{column}: `{key}`{separator} {mistake.problem}", mistake.help
        )

    def _offset(self, key: tuple[str, ...]) -> int:
        """Returns where a key is written. TOML parsers keep no positions, so its parts are searched for."""
        text = re.sub(r"(?m)^[ \t]*#.*", lambda comment: " " * len(comment.group()), self.text)
        offset = max(text.find("tool.kbcheck"), 0)
        found = offset
        for part in key:
            if match := re.compile(rf"""(?<![\w-]){re.escape(part)}["']?[ \t]*[=.\]]""").search(text, offset):
                found, offset = match.span()
        return found


def _broken(path: str, text: str, error: Exception) -> KbcheckError:
    position = re.search(r" \(at line (\d+), column (\d+)\)", str(error))
    line, column = (int(position[1]), int(position[2])) if position else (text.count("\n") + 1, 1)
    problem = (
        "it is nested too deeply" if isinstance(error, RecursionError) else str(error).partition(" (at ")[0]
    )
    whole_line = "".join(text.split("\n")[line - 1 : line])
    if pasted := paste_fault(whole_line, column - 1):
        return KbcheckError(f"{path}:{line}:{column}: broken configuration: {pasted.message}", pasted.help)
    return KbcheckError(f"{path}:{line}:{column}: broken configuration: {problem}")


def read_settings(tree: Tree) -> Settings:
    """Returns the user's tables from kbcheck.toml, or else from pyproject.toml, or else empty ones."""
    for path in (CONFIG_FILE, PYPROJECT):
        if not tree.exists(path):
            continue
        try:
            text = LINE_END.sub("\n", decode(tree.read(path)))
            if path == PYPROJECT and "kbcheck" not in text:
                continue
            tables = tomllib.loads(text)
        except ReadError as error:
            raise KbcheckError(f"{path}: {error.message}", error.help) from None
        except (ValueError, RecursionError) as error:
            raise _broken(path, text, error) from None
        if path == PYPROJECT or set(tables) == {"tool"}:
            tool = tables.get("tool")
            tables = tool.get("kbcheck", {}) if isinstance(tool, dict) else {}
        return Settings(path, text, tables)
    return Settings(CONFIG_FILE, "", {})


def is_shadowed(tree: Tree) -> bool:
    """Says whether pyproject.toml holds a configuration that is ignored, since kbcheck.toml exists."""
    try:
        return (
            tree.exists(CONFIG_FILE) and tree.exists(PYPROJECT) and b"[tool.kbcheck" in tree.read(PYPROJECT)
        )
    except ReadError:
        return False


@cache
def _preset(name: str) -> dict[str, Any]:
    if name == "none":
        return {}
    with open(os.path.join(PACKAGE_FOLDER, "presets", f"{name}.toml"), "rb") as file:
        tables = tomllib.load(file)
    return merge(_preset(tables.pop("extends", "none")), tables)


def _type_names(folder: str) -> Iterable[str]:
    """Yields the type names that a folder such as `metric-exposures` may stand for."""
    for name in (folder.removesuffix("s"), re.sub("ies$", "y", folder), folder.removesuffix("es"), folder):
        yield from (name.replace("-", "_"), name)


def _discovered_types(preset: dict[str, Any], user: Table, tree: Tree) -> dict[str, Any]:
    """Returns a type for each data folder that no type knows, if a schema for it exists."""
    declared = preset.get("types", {}) | user.table("types").values
    schema_folder = user.path("schemas", "schemas")
    schemas = {
        os.path.basename(entry.path).partition(".schema.")[0]
        for entry in tree.walk(schema_folder, recursive=False)
        if ".schema." in entry.path
    }
    schemas -= {
        name for name in schemas if name in preset.get("types", {}) or not re.fullmatch(r"[\w-]+", name)
    }
    if not schemas:
        return {}
    found = {}
    for data in user.paths("data", tuple(preset.get("data", ()))):
        folders = {entry.path.removeprefix(data + "/").rpartition("/")[0] for entry in tree.walk(data)}
        for folder in sorted(folder for folder in folders if re.fullmatch(r"[\w-]+", folder)):
            name = next((name for name in _type_names(folder) if name in schemas), None)
            if (
                name
                and f"{data}/{folder}/" not in str(declared)
                and "files" not in str(declared.get(name, ""))
            ):
                found[name] = {"files": f"{data}/{folder}/*.{{json,yaml,yml}}", "label": folder}
    return found


def _with_discovered_types(preset: dict[str, Any], user: Table, tree: Tree) -> dict[str, Any]:
    """Returns the preset with the discovered types added."""
    return preset | {"types": preset.get("types", {}) | _discovered_types(preset, user, tree)}


def load_config(tree: Tree) -> Config:
    """Returns the configuration of a tree. Raises `KbcheckError`, with the position, at a mistake in it."""
    settings = read_settings(tree)
    try:
        user = Table(settings.tables, ())
        preset = _preset(require_choice(("preset",), user.get("preset", "inference"), _PRESETS, "a preset"))
        return read_config(
            _with_discovered_types(preset, user, tree),
            settings.tables,
            {name: rule.is_opt_in for name, rule in RULES.items()},
        )
    except ConfigError as mistake:
        raise settings.error(mistake) from None
    except RecursionError:
        raise KbcheckError(f"{settings.path}: broken configuration: it is nested too deeply") from None
