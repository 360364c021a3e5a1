"""Finds `[[links]]` in the prose of a page."""

import re
from collections.abc import Iterator

from validator.text.page import Page, blanked

_WIKILINK = re.compile(r"(?<!\\)\[\[[ \t]*+([^\[\]|\r\n#]*+)(?:[#|][^\[\]]*+)?\]\](?!\()")
_NOT_A_NAME = re.compile(r"""[,"'$=<>{};]|^[-+]?[0-9.]+$|^[-:!]|^\.(?!\.?/)""")


def links_in(text: str) -> Iterator[tuple[int, int, str]]:
    """The offsets and the text of each link's target."""
    for link in _WIKILINK.finditer(text):
        target = link[1].rstrip().removesuffix("\\")  # a table writes the bar as \|
        if target and not _NOT_A_NAME.search(target):
            yield link.start(1), link.start(1) + len(target), target


def wikilinks(page: Page) -> Iterator[tuple[int, int, str]]:
    return links_in(blanked(page.source, (*page.code, *page.hidden)) if "[[" in page.source else "")
