"""The links and the anchors of HTML inside Markdown."""

import html
import re
from collections.abc import Iterator

from validator.model import Span

_TAG = re.compile(r"""<([A-Za-z][\w-]*+)((?:[^<>"']|"[^"<]*+"|'[^'<]*+')*+)>""")
_ATTRIBUTE = re.compile(r"""(?<=\s)([\w:-]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s"'>]++))""")
_MEDIA = ("img", "source", "video", "audio", "embed")
_LINKING = {("a", "href"), ("video", "poster"), ("object", "data"), *((tag, "src") for tag in _MEDIA)}
_WHOLE, _IN_A_SET = re.compile(r"(\S(?:.*\S)?)"), re.compile(r"([^\s,]\S*?)(?:,?\Z|,\s|\s[^,]*+)")


def attributes(text: str, offset: int) -> Iterator[tuple[str, str, Span, str]]:
    """Yields each attribute's tag, its name, the span of its value moved by `offset`, and that value decoded."""
    for tag in _TAG.finditer(text):
        for found in _ATTRIBUTE.finditer(text, *tag.span(2)):
            start, end = found.span(found.lastindex or 0)
            yield (
                tag[1].lower(),
                found[1].lower(),
                (offset + start, offset + end),
                html.unescape(text[start:end]),
            )


def targets(tag: str, name: str, span: Span, text: str) -> Iterator[tuple[Span, str]]:
    """Yields the span and the decoded target of each link in an attribute's value."""
    if name == "srcset" or (tag, name) in _LINKING:
        for found in (_IN_A_SET if name == "srcset" else _WHOLE).finditer(text, *span):
            yield found.span(1), html.unescape(found[1])
