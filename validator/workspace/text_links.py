"""Follows the symbolic links that git has checked out as files of text, under `core.symlinks=false`."""

import os
import posixpath
from collections.abc import Iterator

from validator.syntax.errors import MAX_FILE_BYTES
from validator.workspace.tree import LONGEST_LINK, Listed, Tree, follow_links, leads_nowhere, leaves_root


class TextLinkTree(Tree):
    """A work tree in which each of the `links` is a file that holds the path to which it leads."""

    def __init__(self, disk: Tree, links: frozenset[str]) -> None:
        self.root = disk.root
        self.left_out = disk.left_out
        self._disk = disk
        self._targets = {path: disk.read(path, LONGEST_LINK).decode(errors="replace") for path in links}

    def _real(self, path: str) -> str | None:
        return follow_links(path, self._targets.get)

    def _is_folder_link(self, path: str) -> bool:
        if (real := self._real(path)) is None:
            return "." not in posixpath.basename(path)
        return os.path.isdir(f"{self.root}/{real}")

    def walk(self, folder: str, *, recursive: bool = True) -> Iterator[Listed]:
        if (real := self._real(folder)) is None:
            yield Listed(folder, True)
            return
        for path, is_folder_link in self._disk.walk(real, recursive=recursive):
            if path in self._targets:
                is_folder_link = self._is_folder_link(path)
            yield Listed(folder + path[len(real) :], is_folder_link)

    def exists(self, path: str) -> bool:
        return self._disk.exists(path) or self._disk.exists(self._real(path) or path)

    def read(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes:
        if (real := self._real(path)) is None:
            raise leaves_root()
        if real != path and not self._disk.exists(real):
            raise leads_nowhere()
        return self._disk.read(real, limit)

    def stamp(self, path: str) -> str | None:
        return None if path in self._targets else self._disk.stamp(path)

    def is_read_from_disk(self, path: str) -> bool:
        return self._disk.is_read_from_disk(path)

    def is_link(self, path: str) -> bool:
        return path in self._targets or self._disk.is_link(path)

    def link_target(self, path: str) -> str | None:
        return self._real(path) if path in self._targets else self._disk.link_target(path)
