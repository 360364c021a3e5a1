"""Finds the links of a page, each as the offsets and the text of its target, and the anchors that links may name."""

import re
from collections.abc import Iterator

from validator.text.page import HEADING, Page, blanked

_WIKILINK = re.compile(r"(?<!\\)\[\[[ \t]*+([^\[\]|\r\n#]*+)(?:[#|][^\[\]]*+)?\]\](?!\()")
_NOT_A_NAME = re.compile(r"""[,"'$=<>{};]|^[-+]?[0-9.]+$|^[-:!]|^\.(?!\.?/)""")


_TITLE = r"""(?:\s++(?:"[^"]*+"|'[^']*+'|\([^()]*+\)))?"""
_INLINE_TARGET = re.compile(rf"\]\(\s*+(?:<([^<>\n]*+)>|((?:[^\s()]|\([^\s()]*+\))++)){_TITLE}\s*+\)\Z")
_DEFINED_TARGET = re.compile(r"\]:\s*+(?:<([^<>\n]*+)>|(\S++))")
_ELSEWHERE = re.compile(r"[A-Za-z][\w+.-]*:|//|www\.|.*[{}$*]")
_PATH_IN_CODE = re.compile(r"`++ ?((?:[\w-]++/)++[a-z0-9]++(?:-[a-z0-9]++)*+(?:\.json|\.ya?ml)?) ?`++")
_WIKILINK_HEADING = re.compile(r"(?<!\\)\[\[[ \t]*+([^\[\]|\r\n#]*+)#(?!\^)([^\[\]|\r\n\\]++)")
_EXPLICIT_ANCHOR = re.compile(
    r"""<[A-Za-z][^<>]{0,200}?\s(?:id|name)=["']?([^"'\s<>]++)|\{:? ?#([\w:.-]++)"""
)


def links_in(text: str) -> Iterator[tuple[int, int, str]]:
    """The offsets and the text of each link's target."""
    for link in _WIKILINK.finditer(text):
        target = link[1].rstrip().removesuffix("\\")  # a table writes the bar as \|
        if target and not _NOT_A_NAME.search(target):
            yield link.start(1), link.start(1) + len(target), target


def wikilinks(page: Page) -> Iterator[tuple[int, int, str]]:
    return links_in(blanked(page.source, (*page.code, *page.hidden)) if "[[" in page.source else "")


def wikilink_headings(page: Page) -> Iterator[tuple[int, int, str, str]]:
    """Each `[[target#heading]]`, at its heading."""
    text = (
        blanked(page.source, (*page.code, *page.hidden)) if "[[" in page.source and "#" in page.source else ""
    )
    return ((*found.span(2), found[1].strip(), found[2]) for found in _WIKILINK_HEADING.finditer(text))


def file_links(page: Page) -> list[tuple[int, int, str]]:
    """Markdown links and images that are no URL. One by reference stands at its definition."""
    local = [link for link in page.links if link.target and not _ELSEWHERE.match(link.target)]
    spans, by_reference = set(), set()
    for (start, end), target in local:
        if found := _INLINE_TARGET.search(page.source, max(start, end - 2000), end):
            spans.add(found.span(found.lastindex or 0))
        else:
            by_reference.add(target)
    for found in _DEFINED_TARGET.finditer(
        blanked(page.source, (*page.code, *page.hidden)) if by_reference else ""
    ):
        if found[found.lastindex or 0] in by_reference:
            spans.add(found.span(found.lastindex or 0))
    return [(start, end, page.source[start:end]) for start, end in sorted(spans)]


def paths_in_code(page: Page) -> Iterator[tuple[int, int, str]]:
    """Code spans that hold `directory/id` and nothing else."""
    found = (_PATH_IN_CODE.fullmatch(page.source, *span) for span in page.code)
    return ((*match.span(1), match[1]) for match in found if match)


def slug(heading: str) -> str:
    """As GitHub makes it."""
    return re.sub(r"[^\w\- ]", "", heading.strip().lower()).replace(" ", "-")


def loose_slug(anchor: str) -> str:
    """Renderers differ over punctuation and spaces, and markup is blanked, so those do not count."""
    return re.sub(r"[\W_]", "", anchor.lower())


def anchors(page: Page) -> list[str]:
    found, seen = [], dict[str, int]()
    for block in (block for block in page.blocks if block.kind == HEADING):
        written = page.source[block.start : block.end]
        name = slug(
            " ".join(page.prose[block.start : block.end].split())
            if "<" in written or "](" in written
            else written
        )
        found.append(f"{name}-{seen[name]}" if name in seen else name)
        seen[name] = seen.get(name, 0) + 1
    return found + [match[1] or match[2] for match in _EXPLICIT_ANCHOR.finditer(page.source)]
