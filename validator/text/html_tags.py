"""The links and the anchors of HTML inside Markdown."""

import html
import re
from collections.abc import Iterator

from validator.model import Span

_TAG = re.compile(r"""<([A-Za-z][\w-]*+)((?:[^<>"']|"[^"<]*+"|'[^'<]*+')*+)>""")
_ATTRIBUTE = re.compile(r"""(?<=\s)([\w:-]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s"'>]++))""")
LINKING = {("a", "href"), *((tag, "src") for tag in ("img", "source", "video", "audio"))}


def attributes(text: str, offset: int) -> Iterator[tuple[str, str, Span, str]]:
    """Each with its tag, its name, where its value is written, and that value decoded."""
    for tag in _TAG.finditer(text):
        for found in _ATTRIBUTE.finditer(text, *tag.span(2)):
            start, end = found.span(found.lastindex or 0)
            yield (
                tag[1].lower(),
                found[1].lower(),
                (offset + start, offset + end),
                html.unescape(text[start:end]),
            )
