"""What a paragraph, or a record, has said so far."""

from collections.abc import Iterator, Mapping
from typing import Any

from validator.calc.rounding import read_number
from validator.calc.tree import Expression
from validator.claims.figure import Figure, figures_of
from validator.claims.sentence import Sentence, read_sentence
from validator.model import Span

_RECALLED_SENTENCES = 3


def _text(value: Expression) -> list[str]:
    return [str(figure.value) for figure in figures_of(value)]


class Scope:
    """In a record, a name outlives its paragraph for as long as it has had just one value.

    A record's `fields` are names too, but uncertain ones, since its text may speak of another record's.
    """

    def __init__(self, fields: Mapping[str, Any] | None = None) -> None:
        self._is_record = fields is not None
        self._fields = fields or {}
        self._names: dict[str, Expression] = {}
        self._local: set[str] = set()
        self._rebound: set[str] = set()
        self._earlier: list[Sentence | tuple[str, Span]] = []
        self.result: Figure | None = None
        self.is_first_subpoint = False

    def new_paragraph(self) -> None:
        for name in self._local:
            if not self._is_record or name in self._rebound:
                del self._names[name]
        self._rebound = self._rebound if self._is_record else set()
        self._local, self._earlier, self.result = set(), [], None

    def bind(self, name: str, value: Expression | None) -> None:
        """With no `value`, the name has been given one that cannot be worked out."""
        if value is None or (name in self._names and _text(self._names[name]) != _text(value)):
            self._rebound.add(name)
        if value is not None:
            self._names[name] = value
            self._local.add(name)

    def value_of(self, name: str) -> Expression | None:
        if name in self._names or "_" not in name or type(self._fields.get(name)) is not int:
            return self._names.get(name)
        figure = Figure(read_number(str(self._fields[name])), (-1, -1))
        figure.text = f"{name} {self._fields[name]:,}"
        return figure

    def is_certain(self, name: str) -> bool:
        return name in self._names and name not in self._rebound

    def passed(self, sentence: Sentence | tuple[str, Span]) -> None:
        """A sentence that made no claim is cut into tokens only if a later one looks back."""
        self._earlier = [*self._earlier[1 - _RECALLED_SENTENCES :], sentence]

    @property
    def heading_figure(self) -> Figure | None:
        """The figure that opens the point of a list, if this is the first point under it."""
        above = next(self.earlier(), None) if self.is_first_subpoint else None
        return above.figure(0) if above else None

    def earlier(self) -> Iterator[Sentence]:
        """The paragraph's last few sentences, nearest first."""
        for index in reversed(range(len(self._earlier))):
            if not isinstance(item := self._earlier[index], Sentence):
                item = self._earlier[index] = read_sentence(item[0], *item[1])
            yield item
