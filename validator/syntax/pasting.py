"""Faults that pasting leaves in any format, and that a parser blames on something else."""

import re

from validator.syntax.errors import ReadError

# These are compiled on first use, since only a broken file needs them.
_FENCE = r"\s*+(```|~~~)"
# In an indent, or beside the mark that follows a key.
_ODD_SPACE = r"""(?:^|(?<=\r))[ \t]*+(?:[\w"'.-]++[ \t]*+[:=]?[ \t]*+(?<![\w"'.]))?([\u00a0\u2000-\u200b\u202f\u3000])"""


def paste_fault(text: str, at: int) -> ReadError | None:
    """Returns the pasting fault that is the likelier cause of a syntax error at offset `at`, or None.

    The line before is searched too, since a parser may notice a line late.
    """
    if fence := re.match(_FENCE, text):
        return ReadError(
            "the file is wrapped in a Markdown code fence", *fence.span(1), "delete both fence lines"
        )
    line_start = text.rfind("\n", 0, at) + 1
    start = text.rfind("\n", 0, max(line_start - 1, 0)) + 1
    if space := re.compile(_ODD_SPACE, re.MULTILINE).search(text, start, at + 1):
        return ReadError(
            f"a no-break or other special space (U+{ord(space[1]):04X}) stands for a plain one",
            space.start(1),
            help="replace it with a space",
        )
    return None
