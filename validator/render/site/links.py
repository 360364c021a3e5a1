"""The names of a report's pages and anchors. None holds more of a record's text than letters and digits."""

import hashlib
import posixpath
import re

from validator.items import Item
from validator.model import Place, format_field, path_of
from validator.query.site import SiteData
from validator.query.site.pages import Follower, Note
from validator.render.site.writer import note_anchor


def _digest(value: object, size: int) -> str:
    return hashlib.blake2b(ascii(value).encode(), digest_size=size).hexdigest()


def _page_name(item: Item) -> str:
    """Returns the file name of an item's page: the words of its key or path, and a hash of its address."""
    words = re.findall(r"[a-z0-9]+", (item.key or item.path).lower())
    return f"{'-'.join(words)[:80]}-{_digest(item.address, 6)}.html"


def anchor(place: Place) -> str:
    """Returns the HTML id of a place on its page."""
    return "at-" + _digest((place.at, place.span and place.span[0]), 5)


class Links:
    """Makes the links between the pages of one report, and the words that they show."""

    def __init__(self, data: SiteData) -> None:
        self._items = data.kb.by_address
        self._pages = {address: _page_name(entry.item) for address, entry in data.entries.items()}
        self.name = posixpath.basename(data.report.root.replace("\\", "/"))
        self._by_key = {entry.item.key: address for address, entry in data.entries.items()}
        self.inputs: dict[str, list[Place]] = {}  # the places that some figure reads, by address
        for place in data.readers:
            self.inputs.setdefault(place.address, []).append(place)

    def to_page(self, address: str | None) -> str:
        """Returns the link to an item's page from another page, or "" if the report does not hold it."""
        return self._pages.get(address or "", "")

    def to_place(self, place: Place) -> str:
        """Returns the link to a place on its page, or "" if the report does not hold that page."""
        return (page := self.to_page(place.address)) and f"{page}#{anchor(place)}"

    def to_note(self, note: Note) -> str:
        """Returns the link to a finding on its page, or "" if the report does not hold that page."""
        return (page := self.to_page(note.place.address)) and f"{page}#{note_anchor(note)}"

    def to_follower(self, follower: Follower) -> str:
        """Returns the link to what a change reaches: to its place if it is a figure, and else to its page."""
        if follower.is_a_figure:
            return self.to_place(follower.place)
        return self.to_page(follower.place.address)

    def to_record(self, key: str) -> str:
        """Returns the link to the page of the record with this key, or "" if the report does not hold it."""
        return self.to_page(self._by_key.get(key))

    def title(self, address: str) -> str:
        """Returns the id of the item at an address, or else its path."""
        return item.id if (item := self._items.get(address)) and item.id else path_of(address)

    def describe(self, place: Place) -> str:
        """Returns a place in words: its item's title, and its field if it has one."""
        return " · ".join(filter(None, (self.title(place.address), format_field(place.at or ()))))
