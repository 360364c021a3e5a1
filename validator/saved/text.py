"""One saved text. Each part of it is parsed once, when it is first asked for."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

from validator.calc.figure import Figure
from validator.saved import formats
from validator.saved.labels import JsonLabels, TableLabels
from validator.saved.markup import Markup
from validator.saved.quotations import HOLE, Quotations
from validator.saved.tables import CellBudget, Found, Heading, PlaceError, Table


class SavedText:
    """Gives the figures at the places of one text. A place is some labels, or one quotation."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._answers: dict[tuple[str, ...], list[Found]] = {}

    @cached_property
    def _markup(self) -> Markup | None:
        if "<" not in self.text and "&" not in self.text:
            return None
        return Markup(self.text, is_page=formats.is_html_page(self.text))

    @property
    def shown(self) -> str:
        """The text without its tags."""
        return self._markup.shown if self._markup else self.text

    @cached_property
    def _quotations(self) -> Quotations:
        return Quotations(self.shown, self._markup.source_offset if self._markup else int)

    def _read_labels(self) -> JsonLabels | TableLabels:
        budget = CellBudget()
        if (values := formats.json_values(self.text, budget)) is not None:
            return JsonLabels(values)
        tables, headings = list[Table](), list[Heading]()
        if self._may_be_markdown and not formats.is_html_page(self.text):
            tables, headings = formats.markdown_tables(self.text, budget)
        if self._markup:
            tables += self._markup.tables(budget)
            headings += self._markup.headings
        if not tables and (table := formats.csv_table(self.text, budget)):
            return TableLabels([table], [])
        return TableLabels(tables, headings)

    @property
    def _may_be_markdown(self) -> bool:
        """Whether it may have a table, of Markdown or of HTML. Without one, its headings do not matter."""
        return "|" in self.text or "<" in self.text

    @cached_property
    def _labels_or_error(self) -> JsonLabels | TableLabels | PlaceError:
        try:
            return self._read_labels()
        except PlaceError as error:
            return error

    @property
    def _labels(self) -> JsonLabels | TableLabels:
        if isinstance(labels := self._labels_or_error, PlaceError):
            raise PlaceError(labels.message, labels.help)
        return labels

    def _all_at(self, place: Sequence[str]) -> Iterator[Found]:
        return self._quotations.find(place[0]) if HOLE in place[0] else self._labels.find(place)

    def figures_at(self, place: tuple[str, ...]) -> list[Found]:
        """Returns the first figure at a place, if any, and the first that differs from it. Raises `PlaceError`."""
        if place not in self._answers:
            found: list[Found] = []
            for each in self._all_at(place):
                if not (found and found[0].is_same(each)):
                    found.append(each)
                if len(found) == 2:
                    break
            self._answers[place] = found
        return self._answers[place]

    def cell_figures(self) -> Iterator[Figure]:
        """Yields the figures of its tables, each with the unit that its labels give it. Raises `PlaceError`."""
        if isinstance(labels := self._labels, TableLabels):
            yield from labels.all_figures()

    def advice(self, place: Sequence[str]) -> str:
        """Says what to write in place of a place that fits nothing."""
        return self._quotations.advice(place[0]) if HOLE in place[0] else self._labels.advice(place)


@lru_cache(maxsize=16)
def saved_text(text: str) -> SavedText:
    """Returns a text's reader. Two snapshots share it, as do an editor's, which has a new one at each key."""
    return SavedText(text)
