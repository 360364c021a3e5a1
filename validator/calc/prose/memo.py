"""A bounded memo whose hits cost no Python call, for what is looked up once a word."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")
_MAX_ENTRIES = 50_000
_MAX_KEY_LENGTH = 60


class Memo(dict[str, T]):
    def __init__(self, compute: Callable[[str], T]) -> None:
        self._compute = compute

    def __missing__(self, key: str) -> T:
        value = self._compute(key)
        if len(self) > _MAX_ENTRIES:
            self.clear()
        if len(key) <= _MAX_KEY_LENGTH:
            self[key] = value
        return value
