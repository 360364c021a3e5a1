"""The files of a commit or of the index, as a tree."""

import os
import posixpath
import subprocess
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import IO

from validator.model import KbcheckError
from validator.syntax.errors import MAX_FILE_BYTES, ReadError
from validator.workspace.git import SUBMODULE, SYMLINK, Entries, Repository
from validator.workspace.tree import LONGEST_LINK, Listed, Tree, WorkTree, follow_links, leaves_root, lies_in


class GitTree(Tree):
    """A commit, or the index. It follows links and submodules as a checkout of it would."""

    def __init__(self, repository: Repository, entries: Entries) -> None:
        self.root = repository.root
        self._repository = repository
        self._entries = dict(entries)
        self._readers: dict[int, subprocess.Popen[bytes]] = {}
        self._submodules: dict[str, GitTree] = {}
        self._disk = WorkTree(self.root)
        self._as_on_disk: dict[str, str | None] = {}  # the files that are read from there, with their digests
        self._lack: KbcheckError | None = None
        for path, (mode, commit) in entries.items():
            if mode == SUBMODULE and os.path.lexists(os.path.join(self.root, path, ".git")):
                with suppress(KbcheckError):  # its commit has not been fetched
                    inner = Repository(os.path.join(self.root, path))
                    self._submodules[path] = tree = GitTree(inner, inner.commit_entries(commit))
                    self._entries |= {f"{path}/{name}": entry for name, entry in tree._entries.items()}
                    del self._entries[path]
        self._paths = sorted(self._entries)
        self.paths = self._entries.keys()
        self._has_links = any(mode == SYMLINK for mode, _ in self._entries.values())

    def close(self) -> None:
        """Stops the git processes that this process started to read files."""
        for tree in self._submodules.values():
            tree.close()
        self._stop_reader()

    def _stop_reader(self) -> None:
        if reader := self._readers.pop(os.getpid(), None):
            reader.kill()
            with suppress(OSError):
                reader.communicate()

    def require_whole(self) -> None:
        """Raises `KbcheckError` if git has lacked a file that was asked for, even where that error was caught."""
        if self._lack:
            raise self._lack

    def _names_if_added(self, paths: set[str]) -> dict[str, str]:
        names: dict[str, str] = {}
        for folder, tree in self._submodules.items():
            inside = {path for path in paths if path.startswith(folder + "/")}
            found = tree._names_if_added({path.removeprefix(folder + "/") for path in inside})
            names |= {f"{folder}/{path}": name for path, name in found.items()}
            paths = paths - inside
        return names | self._repository.names_if_added(sorted(paths))

    def read_unchanged_from_disk(self, digests: Mapping[str, str]) -> None:
        """Takes from the disk each of these files in which git would see no change. `digests` are those on disk.

        The digests of such a file differ where git converts line ends or encodings, or uses SHA-256.
        """
        doubtful = set()
        for path, digest in digests.items():
            if digest and self.known_digest(path) != digest and (real := self._real(path)) in self._entries:
                doubtful.add(real)
        safe = {path for path in doubtful if self._disk.is_safe_folder(posixpath.dirname(path))}
        for path, name in self._names_if_added(safe).items():
            if name == self._entries[path][1]:
                self._as_on_disk[path] = digests.get(path) or None

    def _content(self, path: str, limit: int) -> bytes:
        if path in self._as_on_disk:
            return self._disk.read(path, limit)
        owner, name = self._owner(path), self._entries[path][1]
        if (content := owner._blob(name, limit)) is None:
            self._lack = KbcheckError(
                f"git has not fetched {path} (object {name[:10]}), and kbcheck never uses the network",
                "this may be a partial clone; clone without --filter, or leave `filter` out of actions/checkout",
            )
            raise self._lack
        return content

    def _owner(self, path: str) -> "GitTree":
        """Returns the tree whose repository holds a file: this one, or a submodule's."""
        for folder, tree in self._submodules.items():
            if path.startswith(folder + "/"):
                return tree._owner(path.removeprefix(folder + "/"))
        return self

    def _link_text(self, path: str) -> str | None:
        if self._entries.get(path, ("",))[0] != SYMLINK:
            return None
        return os.fsdecode(self._content(path, LONGEST_LINK))

    def _real(self, path: str) -> str | None:
        return follow_links(path, self._link_text) if self._has_links else path

    def _under(self, folder: str) -> list[str]:
        """Returns the paths under a folder. They sort between `folder/` and `folder0`, as `0` follows `/`."""
        if not folder:
            return self._paths
        return self._paths[bisect_left(self._paths, folder + "/") : bisect_left(self._paths, folder + "0")]

    def _is_folder_link(self, path: str) -> bool:
        if (mode := self._entries[path][0]) != SYMLINK:
            return mode == SUBMODULE
        real = self._real(path)
        return "." not in posixpath.basename(path) if real is None else bool(self._under(real))

    def walk(self, folder: str, *, recursive: bool = True) -> Iterator[Listed]:
        real = self._real(folder)
        if real is None or self._entries.get(real, ("",))[0] == SUBMODULE:
            yield Listed(folder, True)
            return
        for path in self._under(real):
            if lies_in(path, real, recursive):
                yield Listed(folder + path[len(real) :], self._is_folder_link(path))

    def exists(self, path: str) -> bool:
        return path in self._entries or self._real(path) in self._entries

    def known_digest(self, path: str) -> str | None:
        """Returns git's name for a file's content, or None for a link or a path that it does not hold."""
        if path in self._as_on_disk:
            return self._as_on_disk[path]
        mode, name = self._entries.get(path, (SYMLINK, ""))
        return None if mode == SYMLINK else name

    def read(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes:
        if (real := self._real(path)) is None:
            raise leaves_root()
        if self._entries.get(real, (SUBMODULE,))[0] == SUBMODULE:
            raise ReadError("the file cannot be read: git does not hold it")
        return self._content(real, limit)

    def _pipes(self) -> tuple[IO[bytes], IO[bytes]]:
        # Keyed by process, since a forked worker must not share its parent's pipes.
        if os.getpid() not in self._readers:
            self._readers[os.getpid()] = self._repository.start_reader()
        reader = self._readers[os.getpid()]
        assert reader.stdin and reader.stdout
        return reader.stdin, reader.stdout

    def _blob(self, name: str, limit: int) -> bytes | None:
        """Returns at most `limit` + 1 bytes of an object, or None if git lacks it."""
        requests, replies = self._pipes()
        header = []
        with suppress(OSError):
            requests.write(f"{name}\n".encode())
            requests.flush()
            header = replies.readline().split()
        if len(header) != 3:
            self._stop_reader()  # some versions of git end at a missing object, so the next read starts afresh
            return None
        size = int(header[2])
        content = replies.read(min(size, limit + 1))
        left = size + 1 - len(content)
        while left > 0 and (skipped := len(replies.read(min(left, 1 << 20)))):
            left -= skipped
        return content


class CompletedTree(Tree):
    """A work tree, with what a sparse checkout or an empty submodule leaves out of it taken from the index."""

    def __init__(self, present: Tree, rest: GitTree) -> None:
        self.root = present.root
        self._present, self._rest = present, rest
        self.left_out = present.left_out

    def walk(self, folder: str, *, recursive: bool = True) -> Iterator[Listed]:
        for tree in (self._present, self._rest):
            yield from tree.walk(folder, recursive=recursive)

    def exists(self, path: str) -> bool:
        return self._present.exists(path) or self._rest.exists(path)

    def read(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes:
        """Returns a file's content, from the index if the work tree leaves it out."""
        if not self._rest.exists(path):
            return self._present.read(path, limit)
        try:
            return self._rest.read(path, limit)
        except KbcheckError:
            raise KbcheckError(
                f"{path} is not checked out, and this partial clone has not fetched it",
                f"run `git sparse-checkout add {posixpath.dirname(path) or path}`, or list it under `exclude`",
            ) from None

    def known_digest(self, path: str) -> str | None:
        return self._rest.known_digest(path)

    def is_read_from_disk(self, path: str) -> bool:
        return not self._rest.exists(path) and self._present.is_read_from_disk(path)

    def is_link(self, path: str) -> bool:
        return self._present.is_link(path)

    def link_target(self, path: str) -> str | None:
        return self._present.link_target(path)

    def close(self) -> None:
        self._rest.close()
