"""One use of a record, a document or a file by another."""

import posixpath
from typing import NamedTuple

from validator.config.definitions import RefField
from validator.items import Item, Link
from validator.model import Place
from validator.refs.names import ID, Resolution

FIELD, WIKILINK, CLAIM, FILE_LINK, CODE_SPAN = "field", "wikilink", "claim", "link", "code span"
FORMULA = "formula"
MISPLACED, DOCUMENT, KNOWN_CODENAME = "misplaced id", "document", "known codename"
# A file that is no record or document, and a link that cannot be followed from inside the root.
OTHER_FILE, OUT_OF_REACH, NO_FILE = "file", "out of reach", "missing file"
SOUND = (ID, DOCUMENT, KNOWN_CODENAME, OTHER_FILE, OUT_OF_REACH)


class Use(NamedTuple):
    """One reference: a value of a reference field, a link in text, or a read in a declared claim."""

    source: Item
    via: str
    place: Place
    value: str
    resolution: Resolution
    field: RefField | None = None
    is_computed: bool = False  # a view has written it, so only `rename` and the graph take it for a reference

    @property
    def is_link(self) -> bool:
        """Whether it stands in text, and not in a reference field or a declared claim."""
        return self.via not in (FIELD, CLAIM)

    @property
    def is_broken(self) -> bool:
        """Whether a rule about references must object to it."""
        return self.resolution.kind not in SOUND and not self.is_computed

    @property
    def list_index(self) -> int | None:
        """Its index, if it is a whole item of a list in a reference field."""
        last = self.place.at[-1] if self.place.at and self.via == FIELD and not self.place.span else None
        return last if isinstance(last, int) else None

    @property
    def target(self) -> Item | None:
        """The record or the document that it soundly refers to, if there is one."""
        return self.resolution.records[0] if self.resolution.kind in (ID, DOCUMENT) else None


def named_file(value: str, field: RefField) -> str:
    """Returns the path, from the root, that a value names in a field of files."""
    return posixpath.normpath(field.file.replace("{}", value).lstrip("/"))


def place_in_text(address: str, link: Link) -> Place:
    """Returns where a link stands in the item at an address."""
    return Place(address, None if link[0] is None else tuple(link[0]), (link[1], link[2]))
