"""Finds the links that a site generator fills in: Hugo's `ref` and `relref`, and Jekyll's `link` and `post_url`."""

import re
from collections.abc import Iterator

from validator.text.page import Page, blanked

_TO_A_PAGE = re.compile(
    r"""\{\{[<%]\s*+(?:rel)?ref\s++(?:path=)?["`]?([^"`{}<>%=\r\n]{0,300}?)["`]?\s*+(?:\w+="[^"]*+"\s*+)*+/?[>%]\}\}"""
    r"""|\{%-?\s*+(?:link|post_url)\s++["']?([^"'{}%\r\n]{1,300}?)["']?\s*+-?%\}"""
)
_FILLED_IN = re.compile(r"\]\(\s*+((?:\{\{|\{%)[^)\r\n]{0,200})")


def _prose(page: Page) -> str:
    has_templates = "{{" in page.source or "{%" in page.source
    return blanked(page.source, (*page.code, *page.hidden)) if has_templates else ""


def site_links(page: Page) -> Iterator[tuple[int, int, str]]:
    """Yields the offsets and the text of each target that names a page of the site."""
    for found in _TO_A_PAGE.finditer(_prose(page)):
        group = found.lastindex or 0
        yield *found.span(group), found[group]


def other_templates(page: Page) -> list[str]:
    """Returns the targets of the Markdown links that some other template fills in, and that cannot be followed."""
    return [found[1] for found in _FILLED_IN.finditer(_prose(page)) if not _TO_A_PAGE.search(found[1])]
