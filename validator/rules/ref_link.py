"""The rule about links that lead to no record, document, file or heading."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple
from urllib.parse import unquote

from validator.items import Item, Link
from validator.kb.snapshot import Snapshot
from validator.kb.source import Source
from validator.model import WARNING, Fault, join_words, nearest, plural, quote
from validator.refs.link_targets import is_page, link_text
from validator.refs.names import AMBIGUOUS, CODENAME
from validator.refs.site_pages import SitePages
from validator.refs.uses import CODE_SPAN, FILE_LINK, OTHER_FILE, OUT_OF_REACH, Use, place_in_text
from validator.rules.base import LINKS, NAMES, Rule, Tally, example
from validator.rules.references import candidate_ids, use_fault
from validator.syntax.encoding import decode_lossy
from validator.syntax.errors import ReadError
from validator.syntax.formats import MARKDOWN_SUFFIXES

_LINES = re.compile(r"L[0-9]+(?:-L[0-9]+)?")


class _Collected(NamedTuple):
    anchors: list[str]
    # Each is its field, its start and end, its text, whether it is a wikilink, its target and its heading.
    heading_links: list[Link]
    site_links: list[Link]
    templates: list[str]  # the targets that a template fills in, and that cannot be followed


def _files_by_name(kb: Snapshot) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in kb.files:
        found.setdefault(path.rpartition("/")[2].casefold(), []).append(path)
    return found


def _documents_by_stem(kb: Snapshot) -> dict[str, str]:
    """Returns the names of the Markdown files by their stems. With endings, any two short names would look alike."""
    return {
        name.rpartition(".")[0]: name
        for name in kb.shared(_files_by_name)
        if name.endswith(MARKDOWN_SUFFIXES)
    }


def _file_fault(use: Use, kb: Snapshot) -> Fault:
    path = kb.links.linked_path(use.value, use.source)
    by_name = kb.shared(_files_by_name)
    name = path.rpartition("/")[2].casefold()
    if name not in by_name and name.endswith(MARKDOWN_SUFFIXES):
        stems = kb.shared(_documents_by_stem)
        name = stems.get(nearest(name.rpartition(".")[0], list(stems)[:500]) or "", "")
    folder = "/" + posixpath.dirname(use.source.path)
    candidates = [link_text(posixpath.relpath("/" + other, folder)) for other in by_name.get(name, ())[:3]]
    label = f"did you mean {join_words(candidates, 'or')}?" if candidates else ""
    help = "correct the path; `kbcheck rename` moves a document together with the links to it"
    return use_fault(RULE, use, f"the link {quote(use.value)} leads to no file", label, help, candidates)


def fault(use: Use, kb: Snapshot) -> Fault:
    """Returns the fault of a link that does not resolve."""
    if use.via == FILE_LINK:
        return _file_fault(use, kb)
    if use.resolution.kind == AMBIGUOUS and any(
        each.is_document or is_page(each) for each in use.resolution.records
    ):
        paths = [each.path.rpartition(".")[0] for each in use.resolution.records[:20]]
        message = f"the link {quote(use.value)} fits several files"
        label = f"did you mean {join_words(paths, 'or')}?"
        return use_fault(RULE, use, message, label, "write more of its path", paths)
    if use.resolution.kind in (AMBIGUOUS, CODENAME):
        candidates = candidate_ids(use, kb)[:20]
    else:
        candidates = kb.names.suggestions(kb.names.without_prefix(use.value), kb.names.all_types)
    label = f"did you mean {join_words(candidates, 'or')}?" if candidates else ""
    if use.via == CODE_SPAN:
        return use_fault(
            RULE,
            use,
            f"{quote(use.value)} names no record",
            label,
            "add the record, or correct its id",
            candidates,
        )
    message = f"the link {quote(use.value)} names no record or document"
    return use_fault(
        RULE, use, message, label, "add it, or put the text in a code span if it is no link", candidates
    )


def _collect(source: Source, tally: Tally) -> _Collected | None:
    """Returns a document's anchors and the links that need more than a file to exist, or None if it has none."""
    from validator.text.links import anchors, decoded, file_links, wikilink_headings
    from validator.text.site_links import other_templates, site_links

    if not source.may_have_links:
        return None
    pages = [(at, page) for at, page in source.pages if "#" in page.source or at is None]
    links: list[Link] = [
        [at, start, end, heading, True, target, heading]
        for at, page in pages
        for start, end, target, heading in wikilink_headings(page)
    ]
    links += [
        [at, start, end, target, False, target, unquote(fragment)]
        for at, page in pages
        for start, end, target, _ in file_links(page, is_field=at is not None)
        if (fragment := decoded(target).partition("#")[2])
    ]
    found = _Collected([], links, [], [])
    if pages and pages[-1][0] is None:
        _, body = pages[-1]
        found = _Collected(
            anchors(body), links, [[None, *link] for link in site_links(body)], other_templates(body)
        )
    return found if any(found) else None


def _anchors_at(kb: Snapshot, path: str) -> list[str] | None:
    """Returns the anchors of a file, or None if it is not Markdown or cannot be read."""
    from validator.text.links import anchors
    from validator.text.markdown import document_page

    if not path.lower().endswith(MARKDOWN_SUFFIXES):
        return None
    if item := kb.by_address.get(path):
        return list(kb.facts(item).collected.get(RULE.name, [[]])[0]) if item.readable else None
    try:
        return anchors(document_page(path, decode_lossy(kb.read(path))))
    except ReadError:
        return None


def _slugs_at(kb: Snapshot, path: str) -> set[str] | None:
    from validator.text.links import loose_slug

    names = kb.remembered(_anchors_at, path)
    return None if names is None else {"", "top", *map(loose_slug, names)}


def _heading_faults(kb: Snapshot, item: Item, link: Link, path: str, heading: str) -> Iterator[Fault]:
    """Yields the fault of a link to a heading that the file at `path` lacks."""
    from validator.text.links import loose_slug

    slugs = kb.remembered(_slugs_at, path)
    if slugs is None or loose_slug(heading.rpartition("#")[2]) in slugs or _LINES.fullmatch(heading):
        return
    near = nearest(heading, (kb.remembered(_anchors_at, path) or [])[:500])
    message = f"{path} has no heading {quote('#' + heading)}"
    label = f"did you mean #{near}?" if near else ""
    place = place_in_text(item.address, link)
    help = "name one of its headings, or drop the part after `#`"
    yield Fault(RULE.name, place, item.key, link[3], message, label, help, (near,) if near else ())


def _site_pages(kb: Snapshot) -> SitePages:
    return SitePages({*kb.files, *kb.around.under("")})


def _site_faults(kb: Snapshot, item: Item, link: Link) -> Iterator[Fault]:
    """Yields the fault of a site generator's link to a page or a heading that does not exist."""
    target, _, heading = link[3].partition("#")
    paths = kb.shared(_site_pages).find(target, item.path)
    if paths is None:
        message = f"the link {quote(link[3])} leads to no page"
        place = place_in_text(item.address, link)
        yield Fault(RULE.name, place, item.key, link[3], message, help="correct the path, or add the page")
    elif heading and len(paths) == 1:
        yield from _heading_faults(kb, item, link, min(paths), heading)


def _check(kb: Snapshot, item: Item, collected: Any, tally: Tally) -> None:
    own = _Collected(*collected)
    for link in own.site_links:
        tally.faults += _site_faults(kb, item, link)
    for link in own.heading_links:
        is_wikilink, target, heading = link[4:]
        found = kb.links.wikilink(target, item.path) if is_wikilink else kb.links.file_link(target, item)
        if found.kind == OTHER_FILE and not is_wikilink:
            path = kb.links.linked_path(target, item)
        elif len(found.records) == 1:
            path = found.records[0].path
        else:
            path = "" if target else item.path
        tally.faults += _heading_faults(kb, item, link, path, heading)


def _notices(kb: Snapshot, items: Sequence[Item]) -> Iterator[str]:
    linking = [item for item in items if kb.ties(item).may_have_links]
    links = [
        f"{quote(link[3])} in {item.path}"
        for item in linking
        for link in kb.facts(item).file_links
        if link[3].startswith(("/", ".."))
        and kb.links.file_link(link[3], item, is_html=link[4]).kind == OUT_OF_REACH
    ]
    if links:
        yield f"{plural(len(links), 'link')} that may lead outside the root went unchecked: {join_words(links, limit=3)}"
    templates = [
        f"{quote(target)} in {item.path}"
        for item in linking
        if (collected := kb.facts(item).collected.get(RULE.name))
        for target in _Collected(*collected).templates
    ]
    if templates:
        yield f"{plural(len(templates), 'link')} that a template fills in went unchecked: {join_words(templates, limit=3)}"


RULE = Rule(
    "ref-link",
    WARNING,
    "A link in a record's prose or in a document does not resolve.",
    "That is a `[[wikilink]]`, a Markdown or HTML link or image to a local file, a heading after `#`, Hugo's `ref` or "
    "`relref`, Jekyll's `link` or `post_url`, or `directory/id` "
    "alone in a code span. Code blocks and comments hold no links. A wikilink may be meant for a page not yet "
    "written, so `kbcheck fix-refs` rewrites one only when told to.",
    failing=example("engines", "vllm", "notes: Compare [[sglang]]."),
    passing=example("engines", "vllm", "notes: Compare [[sglang]].") | example("engines", "sglang"),
    needs=(NAMES, LINKS),
    covers=lambda use: use.is_link,
    explain=fault,
    collect=_collect,
    check=_check,
    notices=_notices,
)
