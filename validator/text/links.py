"""Finds the links of a page, each as the offsets and the text of its target, and the anchors that links may name."""

import html
import re
from collections.abc import Iterator

from validator.model import Span
from validator.text.page import Page, blanked

_WIKILINK = re.compile(
    r"(?<!\\)\[\[[ \t]*+([^\[\]|\r\n#]*+)(?:#([^\[\]|\r\n\\]*+))?(?:[#|\\][^\[\]]*+)?\]\](?!\()"
)
_NOT_A_NAME = re.compile(r"""[,"$=<>{};]|(?<!\w)'|^[-+]?[0-9.]+$|^[-:!]|^\.(?!\.?/)""")
_THEN_A_URL = re.compile(r" \(\w+://")
_TITLE = r"""(?:\s++(?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|\([^()]*+\)))?"""
_BARE_TARGET = r"(?:\\\S|[^\s()]|\((?:\\\S|[^\s()]|\([^\s()]*+\))*+\))++"
_INLINE_TARGET = re.compile(rf"\]\(\s*+(?:<([^<>\n]*+)>|({_BARE_TARGET})){_TITLE}\s*+\)\Z")
_DEFINED_TARGET = re.compile(r"\]:\s*+(?:<([^<>\n]*+)>|(\S++))")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])|&#?\w++;")
_ELSEWHERE = re.compile(r"[A-Za-z][\w+.-]*:|//|www\.|#[/!]|.*[{}$*]")
_PATH_IN_CODE = re.compile(r"`++ ?((?:[\w-]++/)++[a-z0-9]++(?:-[a-z0-9]++)*+(?:\.json|\.ya?ml|\.toml)?) ?`++")
_EXPLICIT_ANCHOR = re.compile(r"\{:? ?#([\w:.-]++)")


def may_be_something_else(target: str) -> bool:
    """Says whether a wikilink may be data. `[[1, 2]]` is a link only if something has that name."""
    return bool(_NOT_A_NAME.search(target))


def _wikilinks(page: Page) -> Iterator[re.Match[str]]:
    if "[[" not in page.source:
        return iter(())
    return _WIKILINK.finditer(blanked(page.source, (*page.code, *page.hidden, *page.maths)))


def wikilinks(page: Page) -> Iterator[tuple[int, int, str, bool]]:
    """Yields the offsets and the text of each wikilink's target, and whether it is in doubt.

    A doubtful one may be data, or a citation before its URL.
    """
    for link in _wikilinks(page):
        if target := link[1].rstrip().removesuffix("\\"):  # a table writes the bar as \|
            is_doubtful = may_be_something_else(target) or bool(_THEN_A_URL.match(page.source, link.end()))
            yield link.start(1), link.start(1) + len(target), target, is_doubtful


def whole_wikilinks(page: Page) -> Iterator[tuple[Span, str]]:
    """Yields the span of each wikilink, from bracket to bracket, and its target."""
    return ((link.span(), link[1].rstrip().removesuffix("\\")) for link in _wikilinks(page))


def wikilink_headings(page: Page) -> Iterator[tuple[int, int, str, str]]:
    """Yields the offsets of the heading, the target and the heading of each `[[target#heading]]`."""
    found = (link for link in _wikilinks(page) if link[2] and not link[2].startswith("^"))
    return ((*link.span(2), link[1].strip(), link[2]) for link in found)


def decoded(target: str) -> str:
    """Returns a link's target without the escapes and the entities that it is written with."""
    return _ESCAPE.sub(lambda found: found[1] or html.unescape(found[0]), target)


def _stands_apart(text: str, start: int, end: int) -> bool:
    """Says whether a link in a field is really one: `x[a-z](b|c)` is a pattern."""
    return not (
        text[start - 1 : start].strip(" \t\r\n([*_\"'“")
        or set(text[start:end].rpartition("](")[2]) & set("|^")
    )


def file_links(page: Page, *, is_field: bool = False) -> list[tuple[int, int, str, bool]]:
    """Returns the offsets and the written target of each link or image that is no URL, and whether it is in HTML.

    A link by reference stands at its definition.
    """
    local = [link for link in page.links if link.target and not _ELSEWHERE.match(link.target)]
    spans, by_reference = set(), set()
    for (start, end), target, is_attribute in local:
        if is_attribute:
            spans.add((start, end))
        elif found := _INLINE_TARGET.search(page.source, max(start, end - 2000), end):
            if not is_field or _stands_apart(page.source, start, end):
                spans.add(found.span(found.lastindex or 0))
        else:
            by_reference.add(target)
    if by_reference:
        for found in _DEFINED_TARGET.finditer(blanked(page.source, (*page.code, *page.hidden))):
            if decoded(found[found.lastindex or 0]) in by_reference:
                spans.add(found.span(found.lastindex or 0))
    in_html = {link.span for link in local if link.is_attribute}
    return [(*span, page.source[slice(*span)], span in in_html) for span in sorted(spans)]


def paths_in_code(page: Page) -> Iterator[tuple[int, int, str]]:
    """Yields the offsets and the text of each `directory/id` that has a code span to itself."""
    found = (_PATH_IN_CODE.fullmatch(page.source, *span) for span in page.code)
    return ((*match.span(1), match[1]) for match in found if match)


def path_in_code(code: str) -> str:
    """Returns the `directory/id` that a code span holds, or "" if it holds anything else."""
    found = _PATH_IN_CODE.fullmatch(code)
    return found[1] if found else ""


def slug(heading: str) -> str:
    """Returns the anchor that GitHub makes of a heading."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def loose_slug(anchor: str) -> str:
    """Returns an anchor in lower case, without the punctuation and spaces over which renderers differ."""
    return re.sub(r"[\W_]", "", anchor.lower())


def anchors(page: Page) -> list[str]:
    """Returns the anchors that a page offers: its headings' slugs, its HTML ids and each explicit `{#anchor}`."""
    found = []
    seen: dict[str, int] = {}
    for name in map(slug, page.headings):
        found.append(f"{name}-{seen[name]}" if name in seen else name)
        seen[name] = seen.get(name, 0) + 1
    return [*found, *page.html_ids, *_EXPLICIT_ANCHOR.findall(page.source)]
