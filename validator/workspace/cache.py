"""Per-file facts from earlier runs. The cache can make a run faster, never different.

An entry is keyed on a file's path and content, in a folder keyed on all else that could matter to its kind.
Each shard is sealed with a key made from the marker file's inode and change time, which nobody who
commits a cache to a repository can foresee. A shard that fails its seal is ignored.
"""

import contextlib
import functools
import hashlib
import importlib.util
import json
import os
import sys
import zlib
from collections.abc import Callable, Collection, Iterator
from typing import Any

import validator
from validator.engine.analyse import Analyser
from validator.items import Facts, File, Item, Numbers, Stage, Ties
from validator.kb.origin import WHOLE_BASE
from validator.model import path_of, revived_fault
from validator.rules.base import NAMES
from validator.syntax.errors import ReadError
from validator.workspace.settings import PACKAGE_FOLDER
from validator.workspace.tree import NO_FOLLOW, read_regular_file

CACHE_FOLDER = ".kbcheck_cache"
_SHARDS, _VERSIONS = 24, 3
_MAX_SHARD_BYTES = 64 * 2**20
_KEPT_SETUPS = 60
_SEAL_LENGTH = 64
_LIBRARIES = ("jsonschema_rs", "yaml", "ruamel.yaml", "rapidfuzz", "pyromark", "toml_rs", "regex")


def _code_files(folder: str) -> Iterator[str]:
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.name.endswith((".py", ".toml")):
            yield entry.path
        elif entry.name != "__pycache__" and entry.is_dir():
            yield from _code_files(entry.path)


@functools.cache
def _code() -> str:
    """Returns a text that changes whenever kbcheck's code, its libraries or Python do.

    Installs from git share a version number, so the sizes and times of the code's own files are part of it.
    """
    origins = [spec.origin for name in _LIBRARIES if (spec := importlib.util.find_spec(name)) and spec.origin]
    stamps = [
        (status.st_size, status.st_mtime_ns)
        for status in map(os.stat, (*_code_files(PACKAGE_FOLDER), *origins))
    ]
    return ascii((validator.__version__, sys.version, stamps))


def _revived_file(row: list[Any]) -> File:
    path, type_name, digest, version, items = row
    return File(path, type_name, digest, version, list(map(Item._make, items)))


def _revived_ties(rows: dict[str, list[Any]]) -> dict[str, Ties]:
    return {address: Ties._make(row) for address, row in rows.items()}


def _revived_facts(rows: dict[str, list[Any]]) -> dict[str, Facts]:
    for row in rows.values():
        row.append(list(map(revived_fault, row.pop())))  # its faults come last
    return {address: Facts._make(row) for address, row in rows.items()}


def _revived_numbers(rows: dict[str, list[Any]]) -> dict[str, Numbers]:
    return {
        address: Numbers(collected, verdicts, list(map(revived_fault, faults)))
        for address, (collected, verdicts, faults) in rows.items()
    }


class Entries:
    """One kind of entry, for one setup: the last few for each path. Without a folder it lasts as long as the run.

    A path may have more after it, on another line.
    """

    def __init__(self, folder: str | None, key: bytes, revive: Callable[[Any], Any] | None) -> None:
        self._folder, self._key = folder, key
        self._dirty: set[int] = set()
        self._rows: dict[str, dict[str, Any]] = {}
        for number in range(_SHARDS):
            self._rows |= self._load(number)
        if revive:
            for versions in self._rows.values():
                for key_of_row, row in versions.items():
                    versions[key_of_row] = revive(row)

    def __bool__(self) -> bool:
        return bool(self._rows)

    def _seal(self, number: int, body: bytes) -> bytes:
        name = f"{os.path.basename(self._folder or '')}/{number}\0".encode()
        return hashlib.sha256(self._key + name + hashlib.sha256(body).digest()).hexdigest().encode()

    def _load(self, number: int) -> dict[str, Any]:
        if self._folder is not None:
            with contextlib.suppress(OSError, ReadError):
                content = read_regular_file(f"{self._folder}/{number}", _MAX_SHARD_BYTES, NO_FOLLOW)
                if content[:_SEAL_LENGTH] == self._seal(number, body := content[_SEAL_LENGTH:]):
                    entries: dict[str, Any] = json.loads(body)
                    return entries
        return {}

    @staticmethod
    def _number(path: str) -> int:
        return zlib.crc32(path.encode("utf-8", "replace")) % _SHARDS

    def get(self, path: str, key: str) -> Any:
        """Returns the row that is stored for a path under a key, or None."""
        versions = self._rows.get(path)
        return versions.get(key) if versions else None

    def put(self, path: str, key: str, row: Any, *, keep: int = _VERSIONS) -> None:
        """Stores a row for a path under a key, and drops all but the last `keep` rows of that path.

        The older ones that stay are what the index and the merge base hold.
        """
        versions = self._rows.setdefault(path, {})
        versions.pop(key, None)
        versions[key] = row
        while len(versions) > keep:
            del versions[next(iter(versions))]
        if self._folder is not None:
            self._dirty.add(self._number(path))

    def save(self, live: Collection[str]) -> None:
        """Writes the shards that have changed.

        Only the entries of files that are not `live` are dropped, however few this run has used.
        """
        if self._folder is None or not self._dirty:
            return
        os.makedirs(self._folder, exist_ok=True)
        shards: dict[int, dict[str, Any]] = {number: {} for number in self._dirty}
        for path, versions in self._rows.items():
            if (number := self._number(path)) in shards and path_of(path.partition("\n")[0]) in live:
                shards[number][path] = versions
        for number, shard in shards.items():
            body = json.dumps(shard, separators=(",", ":"), check_circular=False).encode()
            temporary = f"{self._folder}/{number}.{os.urandom(6).hex()}"
            try:
                with open(temporary, "xb") as file:
                    file.write(self._seal(number, body) + body)
                os.replace(temporary, f"{self._folder}/{number}")
            finally:
                with contextlib.suppress(OSError):
                    os.unlink(temporary)
        self._dirty.clear()


class Cache:
    """The cache folder of one knowledge base. Unless it is `persistent`, its entries last only as long as the run."""

    def __init__(self, root: str, *, persistent: bool = True, read_only: bool = False) -> None:
        self._folder = os.path.join(root, CACHE_FOLDER)
        self._persistent = persistent and not (
            read_only and not os.path.lexists(f"{self._folder}/.gitignore")
        )
        self._read_only = read_only
        self._entries: dict[str, Entries] = {}
        self._stages: dict[tuple[Stage, Analyser], Entries] = {}
        self._letters = Entries(None, b"", None)  # they are as large as the files
        self.live = {WHOLE_BASE}  # the paths that exist

    def _key(self) -> bytes | None:
        """Returns the key that seals the shards, or None if the folder cannot be used. Makes the folder if need be."""
        marker = os.path.join(self._folder, ".gitignore")
        try:
            if not os.path.lexists(self._folder):
                os.makedirs(self._folder, exist_ok=True)
            if os.path.islink(self._folder):
                return None
            with contextlib.suppress(FileExistsError), open(marker, "x") as file:
                file.write("*\n")
            status = os.lstat(marker)
        except OSError:
            return None
        return f"{status.st_dev} {status.st_ino} {status.st_ctime_ns}".encode()

    def _of(self, revive: Callable[[Any], Any] | None, *setup: object) -> Entries:
        code = _code() if self._persistent else ""
        name = hashlib.sha256(ascii((code, setup)).encode()).hexdigest()[:24]
        if name not in self._entries:
            key = self._key() if self._persistent else None
            folder = os.path.join(self._folder, name)
            is_kept = key and not os.path.islink(folder)
            self._entries[name] = Entries(folder if is_kept else None, key or b"", revive)
        return self._entries[name]

    def digests(self) -> Entries:
        """Returns the files' digests by their stamps from the file system, which spares reading the files."""
        return self._of(None, "digests")

    def stage(self, stage: Stage, analyser: Analyser) -> Entries:
        """Returns the entries for one stage of each file, under all of the setup that bears on that stage."""
        if (stage, analyser) not in self._stages:
            self._stages[stage, analyser] = self._of_stage(stage, analyser)
        return self._stages[stage, analyser]

    def _of_stage(self, stage: Stage, analyser: Analyser) -> Entries:
        config, schemas = analyser.config, analyser.schemas
        if stage is Stage.NAMES:
            return self._of(_revived_file, "names", config.identity, NAMES in analyser.needs)
        if stage is Stage.TIES:
            return self._of(_revived_ties, "ties", config.identity)
        if stage is Stage.LETTERS:
            return self._letters
        if stage is Stage.NUMBERS:
            return self._of(
                _revived_numbers, "numbers", config.for_numbers, [rule.name for rule in analyser.readers]
            )
        rules = [rule.name for rule in analyser.collectors]
        setup = (config.identity, rules, sorted(analyser.needs), schemas.identity)
        return self._of(_revived_facts, "facts", *setup)

    def memory(self, topic: str, analyser: Analyser) -> Entries | None:
        """Returns the entries for results that depend on several files, or None if they would not be kept.

        Each topic has its own, so that a run loads only those that it needs.
        """
        return self._of(None, "memory", topic, analyser.config.for_numbers) if self._persistent else None

    def save(self) -> None:
        """Writes what has changed, if it can. A read-only or full disk only costs the next run its head start."""
        if self._read_only:
            return
        with contextlib.suppress(OSError):
            is_new = [not os.path.isdir(os.path.join(self._folder, name)) for name in self._entries]
            for entries in self._entries.values():
                entries.save(self.live)
            if self._persistent and any(is_new) and not os.path.islink(self._folder):
                self._evict()

    def _evict(self) -> None:
        setups = [
            entry
            for entry in os.scandir(self._folder)
            if entry.is_dir(follow_symlinks=False) and len(entry.name) == 24
        ]
        for entry in sorted(setups, key=lambda entry: entry.stat().st_mtime_ns)[:-_KEPT_SETUPS]:
            import shutil

            shutil.rmtree(entry.path, ignore_errors=True)
