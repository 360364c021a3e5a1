"""How a quotation is compared with a text: without white space, emphasis or the shape of quotation marks."""

import bisect
import itertools
import re

from validator.model import Span

_PLAIN_MARKS = {"*": " ", "“": '"', "”": '"', "„": '"', "‘": "'", "’": "'"}
# The marks of a block quotation, and Markdown's escapes.
_UNSEEN = re.compile(r"(?<=\n)[ \t]*+>[> ]*+(?<= )|\\(?=[$~_|])")
_RUN = re.compile(r"\S+")
_IN_A_NUMBER = re.compile(r"(?<=[0-9])(?:[0-9]|[.,][0-9])|(?<=[0-9][.,])[0-9]")


def as_compared(text: str) -> str:
    """Returns a text with what does not count blanked, at the same offsets."""
    for mark, plain in _PLAIN_MARKS.items():
        text = text.replace(mark, plain)
    if "\n" not in text and "\\" not in text:
        return text
    return _UNSEEN.sub(lambda found: " " * len(found[0]), text)


def squeezed(text: str) -> str:
    """Returns a text as it is compared, and without white space."""
    return "".join(as_compared(text).split())


class SqueezedText:
    """A `raw` text, the same `text` without its white space, and the way between their offsets."""

    def __init__(self, raw: str) -> None:
        self.raw = raw
        words = raw.split()
        self._raw_starts = list(map(re.Match.start, _RUN.finditer(raw)))
        self._run_starts = [0, *itertools.accumulate(map(len, words))]
        self.text = "".join(words)

    def raw_offset(self, at: int) -> int:
        """Returns where a character of `text` stands in `raw`."""
        run = bisect.bisect_right(self._run_starts, at) - 1
        return self._raw_starts[run] + at - self._run_starts[run]

    def squeezed_offset(self, offset: int) -> int:
        """Returns where an offset of `raw` is in `text`."""
        run = bisect.bisect_right(self._raw_starts, offset) - 1
        if run < 0:
            return 0
        return min(self._run_starts[run] + offset - self._raw_starts[run], self._run_starts[run + 1])

    def raw_span(self, start: int, end: int) -> Span:
        """Returns where a stretch of `text` stands in `raw`."""
        return self.raw_offset(start), self.raw_offset(end - 1) + 1

    def is_in_a_number(self, offset: int) -> bool:
        """Says whether an offset of `raw` cuts a number in two."""
        return bool(_IN_A_NUMBER.match(self.raw, offset))

    def is_edge(self, offset: int) -> bool:
        """Says whether an offset of `raw` cuts no word and no number."""
        pair = self.raw[max(offset - 1, 0) : offset + 1]
        return not (len(pair) == 2 and offset and pair.isalnum()) and not self.is_in_a_number(offset)
