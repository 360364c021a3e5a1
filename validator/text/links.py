"""Finds the links of a page, each as the offsets and the text of its target, and the anchors that links may name."""

import html
import re
from collections.abc import Iterator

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
    """`[[1, 2]]` is a link only if something has that name."""
    return bool(_NOT_A_NAME.search(target))


def _wikilinks(page: Page) -> Iterator[re.Match[str]]:
    return _WIKILINK.finditer(
        blanked(page.source, (*page.code, *page.hidden, *page.maths)) if "[[" in page.source else ""
    )


def wikilinks(page: Page) -> Iterator[tuple[int, int, str, bool]]:
    """The offsets and the text of each one's target, and whether it may be data, or a citation before its URL."""
    for link in _wikilinks(page):
        if target := link[1].rstrip().removesuffix("\\"):  # a table writes the bar as \|
            is_doubtful = may_be_something_else(target) or bool(_THEN_A_URL.match(page.source, link.end()))
            yield link.start(1), link.start(1) + len(target), target, is_doubtful


def wikilink_headings(page: Page) -> Iterator[tuple[int, int, str, str]]:
    """Each `[[target#heading]]`, at its heading."""
    found = (link for link in _wikilinks(page) if link[2] and not link[2].startswith("^"))
    return ((*link.span(2), link[1].strip(), link[2]) for link in found)


def decoded(target: str) -> str:
    """Without the escapes and the entities that it is written with."""
    return _ESCAPE.sub(lambda found: found[1] or html.unescape(found[0]), target)


def _stands_apart(text: str, start: int, end: int) -> bool:
    """In a field, `x[a-z](b|c)` is a pattern."""
    return not (
        text[start - 1 : start].strip(" \t\r\n([*_\"'“")
        or set(text[start:end].rpartition("](")[2]) & set("|^")
    )


def file_links(page: Page, *, is_field: bool = False) -> list[tuple[int, int, str, bool]]:
    """Links and images that are no URL, as written, and whether in HTML. One by reference stands at its definition."""
    local = [link for link in page.links if link.target and not _ELSEWHERE.match(link.target)]
    spans, by_reference = set(), set()
    for (start, end), target, is_attribute in local:
        if is_attribute:
            spans.add((start, end))
        elif found := _INLINE_TARGET.search(page.source, max(start, end - 2000), end):
            spans.update(
                [found.span(found.lastindex or 0)] * (not is_field or _stands_apart(page.source, start, end))
            )
        else:
            by_reference.add(target)
    for found in _DEFINED_TARGET.finditer(
        blanked(page.source, (*page.code, *page.hidden)) if by_reference else ""
    ):
        if decoded(found[found.lastindex or 0]) in by_reference:
            spans.add(found.span(found.lastindex or 0))
    in_html = {link.span for link in local if link.is_attribute}
    return [(*span, page.source[slice(*span)], span in in_html) for span in sorted(spans)]


def paths_in_code(page: Page) -> Iterator[tuple[int, int, str]]:
    """Code spans that hold `directory/id` and nothing else."""
    found = (_PATH_IN_CODE.fullmatch(page.source, *span) for span in page.code)
    return ((*match.span(1), match[1]) for match in found if match)


def slug(heading: str) -> str:
    """As GitHub makes it."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def loose_slug(anchor: str) -> str:
    """Renderers differ over punctuation and spaces, so those do not count."""
    return re.sub(r"[\W_]", "", anchor.lower())


def anchors(page: Page) -> list[str]:
    found, seen = [], dict[str, int]()
    for name in map(slug, page.headings):
        found.append(f"{name}-{seen[name]}" if name in seen else name)
        seen[name] = seen.get(name, 0) + 1
    return [*found, *page.html_ids, *_EXPLICIT_ANCHOR.findall(page.source)]
