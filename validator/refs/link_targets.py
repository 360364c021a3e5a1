"""Where wikilinks, Markdown links and paths in code spans lead."""

import posixpath
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import NamedTuple
from urllib.parse import quote as quote_url
from urllib.parse import unquote

from validator.config.globs import fixed_folder
from validator.items import Item, stem
from validator.refs.names import AMBIGUOUS, ID, MISSING, NameIndex, Resolution
from validator.refs.uses import DOCUMENT, OTHER_FILE, OUT_OF_REACH
from validator.syntax.formats import MARKDOWN_SUFFIXES
from validator.text.links import decoded

# What a site generator makes of `page.md`.
_PAGE_ENDINGS = (".md", ".markdown", ".rst", "/index.md", "/README.md")


class Surroundings(NamedTuple):
    """The files around the knowledge base, which links may name. `under` lists those in a folder."""

    exists: Callable[[str], bool] = lambda _: False
    under: Callable[[str], Iterable[str]] = lambda _: ()

    def is_file(self, path: str) -> bool:
        """Says whether a path exists, and is no folder with files in it."""
        return self.exists(path) and not any(self.under(path))


def link_path(target: str) -> str:
    """Returns the path that a Markdown link names, spelled as it is on disk."""
    return unquote(re.split("[#?]", decoded(target))[0], errors="surrogateescape")


def link_text(path: str) -> str:
    """Returns a path, escaped so that any kind of link may name it."""
    return re.sub(r"""[\s()<>"'&#?%\\]""", lambda found: quote_url(found[0]), path)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _endings(path: str) -> list[str]:
    """Returns each ending of a path, with and without the extension, the longest first."""
    parts = path.split("/")
    return [
        "/".join((*parts[start:-1], name)) for start in range(len(parts)) for name in (parts[-1], stem(path))
    ]


def is_page(item: Item) -> bool:
    """Says whether an item is a record in Markdown, which links treat as they do a document."""
    return bool(item.type) and not item.is_one_of_many and item.path.lower().endswith(MARKDOWN_SUFFIXES)


class LinkTargets:
    """Works out where links lead.

    `items` go by address, `globs` are those of the documents, and `record` looks a name up among all types.
    """

    def __init__(
        self,
        items: Mapping[str, Item],
        names: NameIndex,
        record: Callable[[str], Resolution],
        globs: Iterable[str],
        around: Surroundings,
    ) -> None:
        self._items = items
        self._names = names
        self._record = record
        self._globs = globs
        self._around = around

    @cached_property
    def _documents(self) -> dict[str, list[Item]]:
        """The documents and Markdown records by their stems and by each ending of their paths, loosely spelled."""
        names: dict[str, list[Item]] = {}
        for item in self._items.values():
            if item.is_document or is_page(item):
                for name in dict.fromkeys(map(_folded, _endings(item.path))):
                    names.setdefault(name, []).append(item)
        return names

    def _pages_named(self, target: str, source: str, *, is_exact: bool) -> Resolution | None:
        """Returns the documents and Markdown records that a target names, or None.

        Of several that fit, it means the one whose whole path it is, or else the one beside `source`.
        """
        found = self._documents.get(_folded(target), [])
        if is_exact:
            found = [each for each in found if target in _endings(each.path)]
        if not found:
            return None
        if len(found) > 1:
            for folder in ("", posixpath.dirname(source)):
                path = _folded(posixpath.join(folder, target))
                near = [each for each in found if path in map(_folded, _endings(each.path)[:2])]
                if len(near) == 1:
                    found = near
                    break
            else:
                return Resolution(AMBIGUOUS, tuple(found))
        return Resolution(ID if found[0].type else DOCUMENT, tuple(found))

    @cached_property
    def _attachments(self) -> set[str]:
        """The names by which a wikilink may embed a file: one among the documents, or any in a vault of records."""
        folders = (
            {""} if any(map(is_page, self._items.values())) else {fixed_folder(glob) for glob in self._globs}
        )
        return {path.rpartition("/")[2] for folder in folders for path in self._around.under(folder)}

    def wikilink(self, target: str, source: str = "") -> Resolution:
        """Returns what a wikilink means. A target that starts with `./` or `../` is relative to `source`."""
        if target.startswith(("./", "../")):
            target = posixpath.normpath(posixpath.join(posixpath.dirname(source), target))
        if found := self._names.with_id(target, self._names.all_types):
            return Resolution(ID, tuple(found))
        if pages := self._pages_named(target, source, is_exact=True):
            return pages
        resolution = self._record(target)
        if resolution.kind != ID and (pages := self._pages_named(target, source, is_exact=False)):
            return pages
        if resolution.kind == MISSING and "." in target:
            places = (target, posixpath.normpath(posixpath.join(posixpath.dirname(source), target)))
            if target in self._attachments or any(map(self._around.exists, places)):
                return Resolution(OTHER_FILE)
        return resolution

    def starts_at_root(self, path: str, source: Item) -> bool:
        """Says whether a link's path is read from the root.

        A record that is no page is shown in no one place, so its links may start there.
        """
        return bool(source.type) and not is_page(source) and self._around.exists(posixpath.normpath(path))

    def linked_path(self, target: str, source: Item) -> str:
        """Returns the path, from the root, to which a Markdown link leads."""
        path = link_path(target)
        if path.startswith("/") or (path and self.starts_at_root(path, source)):
            return posixpath.normpath(path.lstrip("/"))
        return (
            posixpath.normpath(posixpath.join(posixpath.dirname(source.path), path)) if path else source.path
        )

    def file_link(self, target: str, source: Item, *, is_html: bool = False) -> Resolution:
        """Returns what a Markdown or HTML link to a local file means."""
        found = self._file(target, source)
        # A site generator leaves HTML as it is, and may serve `page.md` as the folder `page/`.
        if (
            found.kind == MISSING
            and is_html
            and target.startswith("../")
            and self._file(target[3:], source).kind != MISSING
        ):
            return Resolution(OUT_OF_REACH)
        return found

    def _file(self, target: str, source: Item) -> Resolution:
        path = self.linked_path(target, source)
        bare = path.removesuffix(".html")
        for place in (path, *(bare + ending for ending in _PAGE_ENDINGS)):
            if found := self._items.get(place):
                return Resolution(ID if found.type else DOCUMENT, (found,))
            if place == "." or self._around.exists(place):
                return Resolution(OTHER_FILE)
        # A link from `/` may be a route of some site.
        is_route = target.startswith("/") and not self._around.exists(path.partition("/")[0])
        return Resolution(OUT_OF_REACH if is_route or path.partition("/")[0] == ".." else MISSING)

    def code_span(self, target: str) -> Resolution:
        """Returns the record or the file that a path in a code span means."""
        if record := self._names.by_path(target):
            return Resolution(ID, (record,))
        return Resolution(OTHER_FILE if self._around.exists(target) else MISSING)
