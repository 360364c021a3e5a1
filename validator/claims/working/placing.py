"""Puts new lines into a working file where their figures stand in the text, so that two branches' lines merge."""

import bisect
import re

from validator.claims.working.drafting import Group
from validator.claims.working.sheet import Sheet
from validator.syntax.edits import spliced

# Comments that follow a blank line belong to the line below them.
_COMMENTS_ABOVE = re.compile(r"(?:(?<=\n\n)|(?<=\n\r\n))(?:[ \t]*#.*\n)+\Z")
_LONGEST_COMMENTS = 2000


def _start_of_group(text: str, offset: int) -> int:
    start = text.rfind("\n", 0, offset) + 1
    comments = _COMMENTS_ABOVE.search(text, max(start - _LONGEST_COMMENTS, 0), start)
    return comments.start() if comments else start


def extended(sheet: Sheet, groups: list[Group]) -> str:
    """Returns a working's text with each group before the quotation that follows it in the text, or else at the end."""
    text, end = sheet.text, "\r\n" if "\r\n" in sheet.text else "\n"
    order = {at: number for number, (at, _) in enumerate(sheet.owner.texts)}
    quoted = sorted(((order[found.at], found.span[0]), line.span[0]) for line, found in sheet.quoted)
    added: dict[int | None, str] = {}
    for group in sorted(groups, key=lambda each: (order[each.at], each.start)):
        following = bisect.bisect_right(quoted, (order[group.at], group.start), key=lambda each: each[0])
        offset = _start_of_group(text, quoted[following][1]) if following < len(quoted) else None
        added[offset] = added.get(offset, "") + "".join(line + end for line in group.lines)
    text = spliced(
        text, [((offset, offset), lines + end) for offset, lines in added.items() if offset is not None]
    )
    if None not in added:
        return text
    while text.strip() and not text.endswith(end + end):
        text += end
    return text + added[None]
