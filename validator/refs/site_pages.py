"""Finds the file that a site generator's link to a page means."""

import posixpath
from collections.abc import Iterable


def _names(path: str) -> set[str]:
    """Returns the paths by which a page is known: with or without its extension and language, or by its folder."""
    folder, _, name = path.casefold().rpartition("/")
    plain = name.rpartition(".")[0] or name
    stems = {name, plain, name.partition(".")[0], name.partition(".")[0] + posixpath.splitext(name)[1]}
    names = {posixpath.join(folder, stem) for stem in stems}
    return names | {folder, folder + ".md"} if stems & {"index", "_index"} else names


class SitePages:
    """The files of a site. Its own root is not known, so a page goes by every ending of its path."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._by_ending: dict[str, set[str]] = {}
        for path in paths:
            for name in _names(path):
                parts = name.split("/")
                for start in range(len(parts)):
                    self._by_ending.setdefault("/".join(parts[start:]), set()).add(path)
            # Hugo makes a page of a folder, even one with no index.
            parts = path.casefold().split("/")[:-1]
            for start in range(len(parts)):
                self._by_ending.setdefault("/".join(parts[start:]), set())

    def find(self, target: str, source: str) -> set[str] | None:
        """Returns the files that a link in the file `source` may mean, or None if it names nothing."""
        if not target:
            return {source}
        if target.startswith("."):
            target = posixpath.normpath(posixpath.join(posixpath.dirname(source), target))
        name = target.strip("/").casefold()
        return set() if name in ("", ".") else self._by_ending.get(name)
