"""Patterns over a sentence's tokens.

An element is a word or a kind of token, or several joined by `|`, and `_` joins the words of a phrase. `:name`
captures it, and `?` makes it optional. `..3` is up to three words that describe, as nouns and adjectives do, and
`..3+of|the` lets those words stand among them. `$` is the end of the sentence.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property

from validator.calc.figure import Figure
from validator.text import tokens
from validator.text.tokens import Sentence
from validator.text.words import FUNCTION_WORDS

_KINDS = {
    "COUNT": f"{tokens.COUNT}|{tokens.NUMBERED}",
    "MEASURE": tokens.MEASURE,
    "FACTOR": tokens.FACTOR,
    "PERCENT": tokens.PERCENT,
    "FIGURE": "COUNT|MEASURE|PERCENT",
}
_ELEMENT = re.compile(
    r"(?:\.\.(?P<gap>[0-9]+)\+?)?(?P<choices>.*?)(?::(?P<name>[a-z]+))?(?P<optional>(?<=.)\?)?"
)


class Match:
    """One match of a pattern in a sentence. It covers the tokens from `first` up to `end`."""

    def __init__(self, found: re.Match[str], sentence: Sentence) -> None:
        self.sentence, self._found = sentence, found
        self.first, self.end = self._token(found.start()), self._token(found.end())

    def _token(self, offset: int) -> int:
        return self._found.string.count(" ", 0, offset)

    def index(self, name: str) -> int:
        """Returns the index of the first token that was captured under a name, or -1 if nothing was."""
        start = self._found.start(name) if name in self._found.re.groupindex else -1
        return self._token(start) if start >= 0 else -1

    def words(self, name: str) -> list[str]:
        """Returns the words that were captured under a name."""
        return (self._found.groupdict().get(name) or "").split()

    @cached_property
    def figures(self) -> dict[str, Figure]:
        """Returns, by name, the figure of each capture that is one figure and nothing more."""
        found = ((name, self.sentence.figure(self.index(name))) for name in self._found.re.groupindex)
        return {name: figure for name, figure in found if figure and len(self.words(name)) == 1}


class Pattern:
    """A pattern over tokens, which is compiled when first used.

    `classes` gives names in capitals to further choices.
    """

    def __init__(self, elements: str, classes: Mapping[str, str] = {}) -> None:
        self.elements = elements
        self._classes = {**_KINDS, **classes}

    def _choices(self, choices: str) -> str:
        return "|".join(
            self._choices(self._classes[choice])
            if choice in self._classes
            else re.escape(choice.replace("_", " "))
            for choice in choices.split("|")
        )

    def _compile(self, element: str) -> str:
        parts = _ELEMENT.fullmatch(element)
        assert parts
        if parts["gap"]:
            stops = "|".join(map(re.escape, sorted(FUNCTION_WORDS)))
            also = self._choices(parts["choices"] or tokens.NUMBERED)
            word = rf"(?!(?:{stops}) )(?:[^\W\d]|[0-9]+['’]s|\[\[)\S*+"
            body = f"(?: (?:{also}|{tokens.NUMBERED}|{word})(?= )){{0,{parts['gap']}}}?"
        else:
            body = f" (?:{self._choices(parts['choices'])})(?= )"
            if "$" in parts["choices"].split("|"):
                body += r"|(?= \Z)"
        group = f"(?P<{parts['name']}>{body})" if parts["name"] else f"(?:{body})"
        return group + (parts["optional"] or "")

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        return re.compile("".join(map(self._compile, self.elements.split())))

    def matches(self, sentence: Sentence) -> Iterator[Match]:
        """Yields the match that starts at each token, so matches may overlap."""
        offset = 0
        while found := self._regex.search(sentence.shape, offset):
            yield Match(found, sentence)
            offset = found.start() + 1
