"""The files under a root. Nothing outside it is read, and nothing that could block."""

import errno
import hashlib
import os
import posixpath
import stat
import time
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from validator.engine.gate import ancestry
from validator.items import WORKING
from validator.syntax.errors import MAX_FILE_BYTES, ReadError

_READ_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
_COARSEST_TICK = 3
_MOST_LINKS = 8
LONGEST_LINK = 4096
NO_FOLLOW = getattr(os, "O_NOFOLLOW", 0)


class Listed(NamedTuple):
    """A file that a walk found, or a folder that it does not enter: a link, or an empty submodule."""

    path: str
    is_folder_link: bool = False


def digest_of(content: bytes) -> str:
    """Returns git's SHA-1 name for this content, so that the work tree and git objects share cache entries."""
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()


def leaves_root() -> ReadError:
    """Returns the error for a link that leads outside the root, or to a hidden file."""
    return ReadError(
        "a symbolic link leads outside the root, or to a hidden file, so it is not read",
        help="put the file itself here",
    )


def leads_nowhere() -> ReadError:
    """Returns the error for a link to a file that is not there."""
    return ReadError("the file cannot be read: it is a symbolic link to a missing or untracked file")


def is_hidden(path: str) -> bool:
    """Says whether any part of a path starts with a dot."""
    return path.startswith(".") or "/." in path


def follow_links(path: str, target_of: Callable[[str], str | None]) -> str | None:
    """Returns a path with every link on the way followed. `target_of` returns a link's text, or else None.

    The result is None if a link leads out of the root or to something hidden, or if there are too many.
    """
    for _ in range(_MOST_LINKS):
        for place in ancestry(path):
            if (target := target_of(place)) is not None:
                break
        else:
            return path
        path = posixpath.normpath(posixpath.join(posixpath.dirname(place), target) + path[len(place) :])
        if path.startswith("/") or is_hidden(path):
            break
    return None


class Tree(ABC):
    """The files of a knowledge base, wherever they are kept.

    Paths are relative to the root, with `/`. Hidden files and folders are not listed.
    """

    root: str
    left_out: Collection[str] = ()  # files that it was told to pass over, and has met

    @abstractmethod
    def walk(self, folder: str, *, recursive: bool = True) -> Iterator[Listed]:
        """Yields the files in a folder ("" for the root), and those below it if `recursive`."""

    @abstractmethod
    def read(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes:
        """Returns at most `limit` + 1 bytes of a file. Raises `ReadError` if it cannot or must not be read."""

    @abstractmethod
    def exists(self, path: str) -> bool:
        """Says whether the tree has a file at this path."""

    def holds(self, path: str) -> bool:
        """Says whether a link to this file or folder inside the root would lead somewhere."""
        is_inside = "\0" not in path and path.partition("/")[0] not in ("", "..")
        return is_inside and (self.exists(path) or any(self.walk(path)))

    def known_digest(self, path: str) -> str | None:
        """Returns a file's digest if the tree knows it without reading the file, or else None."""
        return None

    def stamp(self, path: str) -> str | None:
        """Returns a text that changes whenever the file does, and is quicker to get than its content, or None."""
        return None

    def is_read_from_disk(self, path: str) -> bool:
        """Says whether a file's content is that of the file on disk, and not a draft or a copy in git."""
        return False

    def is_link(self, path: str) -> bool:
        """Says whether the path is a symbolic link on disk."""
        return os.path.islink(os.path.join(self.root, path))

    def link_target(self, path: str) -> str | None:
        """Returns the path that a symbolic link leads to, or None if this is no link."""
        if not self.is_link(path):
            return None
        return os.path.relpath(os.path.realpath(os.path.join(self.root, path)), self.root).replace(
            os.sep, "/"
        )

    def close(self) -> None:  # noqa: B027 - most trees hold nothing open
        """Releases what reading needed. The tree can still be read afterwards."""


def read_regular_file(location: str, limit: int = MAX_FILE_BYTES, flags: int = 0) -> bytes:
    """Returns at most `limit` + 1 bytes of a file. Raises `ReadError` for a pipe, a device or the like."""
    descriptor = os.open(location, _READ_FLAGS | flags)
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise ReadError("this is not a regular file, so it is not read", help="remove it")
        content = os.read(descriptor, min(status.st_size, limit) + 1)
        while len(content) < min(status.st_size, limit + 1) and (
            more := os.read(descriptor, limit + 1 - len(content))
        ):
            content += more
        return content
    finally:
        os.close(descriptor)


def _composed(path: str) -> str:
    """Returns a path in Unicode's composed form, since git and a file system may spell an accent differently."""
    return path if path.isascii() else unicodedata.normalize("NFC", path)


class WorkTree(Tree):
    """The files on disk.

    With `only`, any other file is as good as absent. `named` files may lie anywhere, since a person gave
    them.
    """

    def __init__(
        self, root: str, only: frozenset[str] | None = None, named: frozenset[str] = frozenset()
    ) -> None:
        self.root = os.path.realpath(root)
        self._only = None if only is None else frozenset(map(_composed, only))
        self._named = named
        self._settled = time.time() - _COARSEST_TICK
        self._safe_folders: set[str] = set()
        self._names: dict[str, set[str]] = {}
        self.left_out: set[str] = set()

    def _has_name(self, folder: str, name: str) -> bool:
        """Says whether a folder has an entry that is spelled just so.

        Windows and macOS would find it in any case, and Windows gives `\\`, `:` and `NUL` meanings of their own.
        """
        location = f"{self.root}/{folder}"
        if name in ("", ".", "..") or _composed(name) in self._names.get(folder, ()):
            return True
        if not os.path.lexists(f"{location}/{name}"):
            return False
        try:
            self._names[folder] = set(map(_composed, os.listdir(location)))
        except PermissionError:
            return True  # a folder may be entered, and yet not be listed
        except OSError:
            return False
        return _composed(name) in self._names[folder]

    def _part_on_disk(self, path: str) -> str:
        """Returns a path as far as it is spelled like the names on disk."""
        if path.startswith("/") or path.removesuffix(WORKING) in self._named:
            return path
        parts = path.split("/")
        for count, name in enumerate(parts):
            folder = "/".join(parts[:count])
            if not self._has_name(folder, name):
                return folder
        return path

    def _is_wanted(self, path: str) -> bool:
        """Says whether `only` lets a path in.

        A folder above it is enough: git lists a submodule, or a link to a folder, and not the files behind
        it.
        """
        return (
            self._only is None or path in self._only or not self._only.isdisjoint(ancestry(_composed(path)))
        )

    def _inside(self, location: str) -> str | None:
        """Returns where a location really is, relative to the root; None if outside it or in `.git`."""
        real, base = os.path.realpath(location), os.path.join(self.root, "")
        relative = os.path.join(real, "").removeprefix(base).replace(os.sep, "/").rstrip("/")
        return (
            relative
            if os.path.join(real, "").startswith(base) and ".git" not in relative.lower().split("/")
            else None
        )

    def is_safe_folder(self, folder: str) -> bool:
        """Says whether a folder, with its links followed, lies inside the root and outside `.git`."""
        if folder not in self._safe_folders and self._inside(os.path.join(self.root, folder)) is not None:
            self._safe_folders.add(folder)
        return folder in self._safe_folders

    def walk(self, folder: str, *, recursive: bool = True) -> Iterator[Listed]:
        found = self._part_on_disk(folder)
        if not self.is_safe_folder(found):
            yield Listed(folder, True)
            return
        if found != folder:
            return
        pending = [folder]
        while pending:
            current = pending.pop()
            prefix = f"{current}/" if current else ""
            for entry in self._entries(current):
                if entry.name[0] == ".":
                    continue
                if entry.is_dir(follow_symlinks=False):
                    if recursive:
                        pending.append(prefix + entry.name)
                elif self._is_wanted(prefix + entry.name):
                    yield Listed(prefix + entry.name, entry.is_symlink() and os.path.isdir(entry.path))
                else:
                    self.left_out.add(prefix + entry.name)

    def stamp(self, path: str) -> str | None:
        """Returns a regular file's inode, size and times as one text, or None if it has only just been written.

        Such a file may be written again within one tick of its clock.
        """
        if os.name == "nt":
            return None  # its `st_ctime` is the time of creation, so an edit that keeps `st_mtime` would not show
        try:
            status = os.lstat(f"{self.root}/{path}")
        except OSError:
            return None
        is_settled = stat.S_ISREG(status.st_mode) and max(status.st_ctime, status.st_mtime) < self._settled
        return (
            f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
            if is_settled
            else None
        )

    def _entries(self, folder: str) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(os.path.join(self.root, folder)) as entries:
                return list(entries)
        except OSError as error:
            if error.errno not in (errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG, errno.EINVAL):
                raise
            return []

    def exists(self, path: str) -> bool:
        """Says whether the disk has a file, a folder or a link at this path, and `only` lets it in."""
        is_there = self._part_on_disk(path) == path and os.path.lexists(os.path.join(self.root, path))
        return is_there and self._is_wanted(path)

    def is_read_from_disk(self, path: str) -> bool:
        return True

    def read(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes:
        """Returns a file's content. Unless `named`, a link is followed only to a visible file in the root."""
        location = f"{self.root}/{path}"
        try:
            if path in self._named:
                return read_regular_file(os.path.join(self.root, path), limit)
            if not self.is_safe_folder(path.rpartition("/")[0]):
                raise leaves_root()
            try:
                if NO_FOLLOW or not os.path.islink(location):
                    return read_regular_file(location, limit, NO_FOLLOW)
            except OSError as error:
                if error.errno not in (errno.ELOOP, errno.EMLINK):
                    raise
            target = self._inside(location)
            if target is None or is_hidden(target):
                raise leaves_root()
            if not self.exists(target):
                raise leads_nowhere()
            return read_regular_file(location, limit)
        except OSError as error:
            raise ReadError(f"the file cannot be read: {error.strerror}") from None


class Overlay(Tree):
    """A tree as it would be with some files changed (or, for None, deleted)."""

    def __init__(self, base: Tree, changes: dict[str, bytes | None]) -> None:
        self.root = base.root
        self._base = base
        self._changes = changes
        self.left_out = base.left_out

    def walk(self, folder: str, *, recursive: bool = True) -> Iterator[Listed]:
        yield from (
            entry for entry in self._base.walk(folder, recursive=recursive) if entry.path not in self._changes
        )
        yield from (
            Listed(path)
            for path, content in self._changes.items()
            if content is not None and lies_in(path, folder, recursive)
        )

    def read(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes:
        if path not in self._changes:
            return self._base.read(path, limit)
        if (content := self._changes[path]) is None:
            raise ReadError("the file cannot be read: it is deleted")
        return content

    def exists(self, path: str) -> bool:
        return self._changes[path] is not None if path in self._changes else self._base.exists(path)

    def known_digest(self, path: str) -> str | None:
        return None if path in self._changes else self._base.known_digest(path)

    def stamp(self, path: str) -> str | None:
        return None if path in self._changes else self._base.stamp(path)

    def is_read_from_disk(self, path: str) -> bool:
        return path not in self._changes and self._base.is_read_from_disk(path)

    def is_link(self, path: str) -> bool:
        return self._base.is_link(path)

    def link_target(self, path: str) -> str | None:
        return self._base.link_target(path)

    def close(self) -> None:
        self._base.close()


def lies_in(path: str, folder: str, recursive: bool) -> bool:
    """Says whether a walk of the folder would list this path."""
    prefix = f"{folder}/" if folder else ""
    if not path.startswith(prefix):
        return False
    rest = path[len(prefix) :]
    return not is_hidden(rest) and (recursive or "/" not in rest)
