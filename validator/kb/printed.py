"""`printed(SOURCE, PLACE…)`: the figure at a place in a source's saved text."""

from collections.abc import Sequence

from validator.calc.exact import MissingInput
from validator.calc.quantity import Quantity
from validator.calc.readings import factor_of, flags_of
from validator.calc.values import Absent, Scope, Value, as_list
from validator.items import SAVED_TEXT, Item
from validator.kb.scopes import Evaluation, NoSavedText, Printing
from validator.kb.snapshot import Snapshot
from validator.model import Place, join_words, quote
from validator.saved.quotations import HOLE
from validator.saved.tables import Found, PlaceError
from validator.saved.text import SavedText, saved_text

_USAGE = 'write printed([[id]], "ROW", "COLUMN"), or printed([[id]], "words {} words")'
_MORE_LABELS = "add a label that tells them apart: the row's name, the column's header or the heading above"


class _Printed(Quantity):
    """A printed zero is there, so `printed(…) or printed(…)` takes it."""

    def __bool__(self) -> bool:
        return True


class _NotSaved(Absent):
    def explain(self) -> str:
        raise NoSavedText(self.reason)


class _NothingFits(Absent):
    """It looks for the nearest labels or text only when the message is needed."""

    def __init__(self, path: str, text: SavedText, place: Sequence[str]) -> None:
        self._path, self._text, self._place = path, text, place

    def explain(self) -> str:
        raise MissingInput(f"{self._path} has no figure at this place", help=self._text.advice(self._place))


def _text(kb: Snapshot, path: str) -> SavedText:
    return saved_text(kb.source(kb.by_address[path]).text)


def text_of(kb: Snapshot, source: Item) -> SavedText | None:
    """Returns the text that is saved beside a record, or None if there is none that can be read."""
    item = kb.item(source.address + SAVED_TEXT)
    return kb.remembered(_text, item.path) if item and item.readable else None


def why_no_text(kb: Snapshot, source: Item) -> str:
    """Says why a record has no saved text."""
    if source.is_one_of_many:
        return f"{source.id} shares its file with other records, so it can have no saved text"
    if source.path + SAVED_TEXT in kb.files:
        return f"{source.path}{SAVED_TEXT} cannot be read"
    return f"the text of {source.id} is not saved as {source.path}{SAVED_TEXT}"


def _sources(kb: Snapshot, value: Value) -> list[Item]:
    addresses = [each.address() if isinstance(each, Scope) else None for each in as_list(value)]
    if None in addresses:
        raise PlaceError(
            "the first argument of `printed` must be a record, or a list of them",
            "write [[id]] for one record, or records(sources) for those that a field names",
        )
    return [kb.by_address[address] for address in dict.fromkeys(addresses) if address]


def _place(arguments: Sequence[Value]) -> tuple[str, ...]:
    place = tuple(each for each in arguments if isinstance(each, str) and each.strip())
    if len(place) < len(arguments):
        raise PlaceError("a label or a quotation must be a text in quotes, and not empty", _USAGE)
    holes = sum(each.count(HOLE) for each in place)
    if holes and (holes > 1 or len(place) > 1):
        raise PlaceError(
            "a quotation has one `{}`, and no label beside it", "write the other numbers as the source does"
        )
    return place


def _ambiguous(found: Sequence[tuple[Item, Found]], place: Sequence[str]) -> PlaceError:
    """It does not say which figure stands where, since a rival's fits as readily as the right one."""
    paths = join_words(dict.fromkeys(source.path + SAVED_TEXT for source, _ in found))
    if HOLE in place[0]:
        lines = dict.fromkeys(quote(each.where.replace(each.figure.text, "…")) for _, each in found)
        message = f"this quotation matches different figures in {paths}, as in {join_words(lines)}"
        return PlaceError(message, "quote more of the words around the figure")
    cells = join_words(dict.fromkeys(f"`{each.where}`" for _, each in found))
    return PlaceError(f"these labels fit different figures in {paths}, as at {cells}", _MORE_LABELS)


def _value(evaluation: Evaluation, source: Item, found: Found) -> Value:
    figure = found.figure.with_symbol()
    place = Place(source.path + SAVED_TEXT, None, (found.start, found.start + 1))
    printing = Printing(source.address, place, figure, found.where)
    evaluation.printings[place] = printing
    factor = factor_of(
        None, figure.suffix, evaluation.reading_of(figure.flags & flags_of(None, figure.suffix))
    )
    values = []
    for end in figure.ends:
        value = evaluation.field_value(place, Quantity(end.value * factor, end.dimension, unit=end.unit))
        values.append(_Printed(value.value, value.dimension, unit=value.unit))
    evaluation.inputs[place] = (printing.note, values[0])
    return values[0] if len(values) == 1 else values


def printed(evaluation: Evaluation, kb: Snapshot, arguments: list[Value]) -> Value:
    """Returns the figure at a place, or a missing value. Raises `CalcError` if the place fits different figures."""
    for each in arguments:
        if isinstance(each, Absent):
            return each
    sources, place = _sources(kb, arguments[0]), _place(arguments[1:])
    texts = {source.address: text_of(kb, source) for source in sources}
    found: list[tuple[Item, Found]] = []
    for source in sources:
        if text := texts[source.address]:
            try:
                found += ((source, each) for each in text.figures_at(place))
            except PlaceError as error:
                raise PlaceError(f"in {source.path}{SAVED_TEXT}, {error.message}", error.help) from None
    if other := next((each for each in found if not each[1].is_same(found[0][1])), None):
        raise _ambiguous([found[0], other], place)
    if found:
        return _value(evaluation, *found[0])
    for source in sources:
        if not texts[source.address]:
            return _NotSaved(why_no_text(kb, source))
    if sources and (text := texts[sources[0].address]):
        return _NothingFits(join_words((each.path + SAVED_TEXT for each in sources), "or", 3), text, place)
    return _NotSaved("no source is named")
