"""Typed access to configuration tables, where every mistake names its key."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from validator.config.globs import glob_problem
from validator.model import ERROR, OFF, WARNING, did_you_mean, join_words, quote

T = TypeVar("T")
_KINDS: dict[type, str] = {str: "a string", bool: "true or false", dict: "a table", list: "a list"}


class ConfigError(Exception):
    """A mistake in the configuration. `key` is the path of the setting at fault."""

    def __init__(self, key: tuple[str, ...], problem: str, help: str = "") -> None:
        super().__init__(problem)
        self.key = key
        self.problem = problem
        self.help = help


def require_choice(key: tuple[str, ...], value: str, choices: Iterable[str], kind: str) -> str:
    """Returns the value if it is one of the choices, or else raises `ConfigError`, saying it is not `kind`."""
    choices = list(choices)
    if value not in choices:
        hint = did_you_mean(value, choices) or f"choose from {join_words(map(quote, choices), 'or', 20)}"
        raise ConfigError(key, f"{quote(value)} is not {kind}", hint)
    return value


class Table:
    """One table of the configuration, at `key`. Reading a value of the wrong type raises `ConfigError`.

    `allowed` lists the keys that it may have, between spaces; "" allows any.
    """

    def __init__(self, values: Any, key: tuple[str, ...], allowed: str = "") -> None:
        if not isinstance(values, dict):
            raise ConfigError(key, "must be a table")
        self.values: dict[str, Any] = values
        self.key = key
        if allowed:
            for name in values:
                require_choice((*key, name), name, allowed.split(), "a known key")

    def get(self, name: str, default: T) -> T:
        """Returns a value, which must have the type of `default`, or the default if it is not set."""
        value = self.values.get(name, default)
        if type(value) is not type(default):
            raise ConfigError((*self.key, name), f"must be {_KINDS[type(default)]}")
        result: T = value
        return result

    def table(self, name: str, allowed: str = "") -> "Table":
        """Returns the table under a name, which is empty if it is not set."""
        return Table(self.values.get(name, {}), (*self.key, name), allowed)

    def strings(self, name: str, default: tuple[str, ...] = ()) -> tuple[str, ...]:
        """Returns a setting that is one string or a list of them, as a tuple."""
        value = self.values.get(name, list(default))
        items = [value] if isinstance(value, str) else value
        if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
            raise ConfigError((*self.key, name), "must be a string or a list of strings")
        return tuple(items)

    def paths(self, name: str, default: tuple[str, ...] = ()) -> tuple[str, ...]:
        """Returns a setting's paths or globs, which must be inside the root, without `./` or a final `/`."""
        paths = self.strings(name, default)
        for path in paths:
            if problem := glob_problem(path):
                raise ConfigError((*self.key, name), f"{quote(path)} {problem}")
        return tuple(path.removeprefix("./").rstrip("/") for path in paths)

    def path(self, name: str, default: str = "") -> str:
        """Returns a setting's one path, checked as by `paths`, or the default if it is empty or not set."""
        return self.paths(name)[0] if self.get(name, "") else default

    def dotted(self, is_leaf: Callable[[dict[str, Any]], bool] = lambda _: False) -> dict[str, Any]:
        """Returns the values by dotted name, since TOML reads an unquoted `a.b = 1` as nested tables.

        A table for which `is_leaf` holds is kept whole.
        """
        flat: dict[str, Any] = {}
        for name, value in self.values.items():
            if isinstance(value, dict) and value and not is_leaf(value):
                inner = Table(value, (*self.key, name)).dotted(is_leaf)
                flat |= {f"{name}.{rest}": item for rest, item in inner.items()}
            else:
                flat[name] = value
        return flat


def merge(base: dict[str, Any], extra: dict[str, Any]) -> dict[str, Any]:
    """Returns `base` with `extra` laid over it. Tables extend one another; any other value replaces."""
    merged = dict(base)
    for name, value in extra.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(name), dict)
        if (
            isinstance(value, dict)
            and not value.keys().isdisjoint(("severity", "pattern", "file", "inherit", "keys", "when"))
            and "to" not in value
            and isinstance(base.get(name), str | list)
        ):
            value = {"to": base[name], **value}  # a reference field in its short form gains options
        merged[name] = merge(base[name], value) if both_tables else value
    return merged


def own_severity(table: Table) -> str:
    """Returns the `severity` that a table sets, or "" if it sets none."""
    level = table.get("severity", "")
    return level and require_choice((*table.key, "severity"), level, (ERROR, WARNING, OFF), "a severity")
