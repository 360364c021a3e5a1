"""Per-file facts from earlier runs. The cache can make a run faster, never different.

An entry is keyed on a file's path and content, in a folder keyed on all else that could matter.
Each shard is sealed with a key made from the marker file's inode and change time, which nobody who
commits a cache to a repository can foresee. A shard that fails its seal is ignored.
"""

import contextlib
import hashlib
import importlib.util
import json
import os
import sys
import zlib
from collections.abc import Iterator
from typing import Any

import validator
from validator.engine.analyse import Analyser
from validator.kb.facts import FileFacts
from validator.model import revived_fault
from validator.syntax.errors import ReadError
from validator.workspace.settings import PACKAGE_FOLDER
from validator.workspace.tree import NO_FOLLOW, read_regular_file

CACHE_FOLDER = ".kbcheck_cache"
_SHARDS = 32
_MAX_SHARD_BYTES = 64 * 2**20
_KEPT_SETUPS = 6
_SPARE_ENTRIES = 16
_SEAL_LENGTH = 64
_LIBRARIES = ("jsonschema_rs", "yaml", "ruamel.yaml", "rapidfuzz", "pyromark")


def _code_files(folder: str) -> Iterator[str]:
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.name.endswith((".py", ".toml")):
            yield entry.path
        elif entry.name != "__pycache__" and entry.is_dir():
            yield from _code_files(entry.path)


def _fingerprint(analyser: Analyser) -> str:
    """Installs from git share a version number, so the code's own files are part of it."""
    origins = [spec.origin for name in _LIBRARIES if (spec := importlib.util.find_spec(name)) and spec.origin]
    stamps = [
        (status.st_size, status.st_mtime_ns)
        for status in map(os.stat, (*_code_files(PACKAGE_FOLDER), *origins))
    ]
    schemas = analyser.schemas
    parts = (
        validator.__version__,
        sys.version,
        stamps,
        analyser.config.identity,
        sorted(analyser.rules),
        schemas.by_type,
        schemas.files,
    )
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]


def _facts(row: Any) -> FileFacts:
    if isinstance(row, FileFacts):
        return row
    facts = FileFacts._make(row)
    return facts._replace(faults=[revived_fault(fault) for fault in row[-1]]) if row[-1] else facts


class _Memory:
    """The last shard, for results that depend on several files."""

    def __init__(self, shard: dict[str, Any], used: set[str], dirty: set[int]) -> None:
        self._shard, self._used, self._dirty = shard, used, dirty

    def get(self, key: str) -> Any:
        self._used.add(key)
        return self._shard.get(key)

    def put(self, key: str, value: Any) -> None:
        self._shard[key] = value
        self._used.add(key)
        self.touch()

    def touch(self) -> None:
        self._dirty.add(_SHARDS)


class Entries:
    """The entries of one setup. Without a folder it lasts only as long as the run."""

    def __init__(self, folder: str | None, key: bytes) -> None:
        self._folder = folder
        self._key = key
        self._shards: list[dict[str, Any]] = [self._load(number) for number in range(_SHARDS + 1)]
        self._used: set[str] = set()
        self._dirty: set[int] = set()
        self.memory = _Memory(self._shards[_SHARDS], self._used, self._dirty)

    def __bool__(self) -> bool:
        return any(self._shards[:_SHARDS])

    def _seal(self, number: int, body: bytes) -> bytes:
        name = f"{os.path.basename(self._folder or '')}/{number}\0".encode()
        return hashlib.sha256(self._key + name + hashlib.sha256(body).digest()).hexdigest().encode()

    def _load(self, number: int) -> dict[str, Any]:
        if self._folder is not None:
            with contextlib.suppress(OSError, ReadError):
                content = read_regular_file(f"{self._folder}/{number}", _MAX_SHARD_BYTES, NO_FOLLOW)
                if content[:_SEAL_LENGTH] == self._seal(number, content[_SEAL_LENGTH:]):
                    entries: dict[str, Any] = json.loads(content[_SEAL_LENGTH:])
                    return entries
        return {}

    @staticmethod
    def _number(path: str) -> int:
        return zlib.crc32(path.encode("utf-8", "replace")) % _SHARDS

    def get(self, path: str, digest: str) -> FileFacts | None:
        key = digest + path
        row = self._shards[self._number(path)].get(key)
        if row is None:
            return None
        self._used.add(key)
        return _facts(row)

    def put(self, digest: str, facts: FileFacts) -> None:
        key, number = digest + facts.path, self._number(facts.path)
        self._shards[number][key] = facts
        self._used.add(key)
        self._dirty.add(number)

    def save(self) -> None:
        if self._folder is None or not self._dirty:
            return
        os.makedirs(self._folder, exist_ok=True)
        for number in self._dirty:
            shard = self._shards[number]
            # Some unused entries stay: they are what the index and the merge base hold.
            unused = [key for key in shard if key not in self._used]
            # A run over a few paths uses little of the last shard, and must not empty it.
            spare = len(self._used) if number == _SHARDS else len(shard) - len(unused)
            stale = set(unused[: -max(_SPARE_ENTRIES, spare)])
            body = json.dumps(
                {k: v for k, v in shard.items() if k not in stale},
                separators=(",", ":"),
                check_circular=False,
            ).encode()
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
    def __init__(self, root: str, *, persistent: bool = True, read_only: bool = False) -> None:
        self._folder = os.path.join(root, CACHE_FOLDER)
        self._persistent = persistent and not (
            read_only and not os.path.lexists(f"{self._folder}/.gitignore")
        )
        self._read_only = read_only
        self._entries: dict[str, Entries] = {}

    def _key(self) -> bytes | None:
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

    def entries(self, analyser: Analyser) -> Entries:
        name = _fingerprint(analyser)
        if name not in self._entries:
            key, folder = self._key() if self._persistent else None, os.path.join(self._folder, name)
            self._entries[name] = (
                Entries(folder, key) if key and not os.path.islink(folder) else Entries(None, b"")
            )
        return self._entries[name]

    def save(self) -> None:
        """Best effort: a read-only or full disk only costs the next run its head start."""
        if self._read_only:
            return
        with contextlib.suppress(OSError):
            is_new = [not os.path.isdir(os.path.join(self._folder, name)) for name in self._entries]
            for entries in self._entries.values():
                entries.save()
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
