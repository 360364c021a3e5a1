"""The few immutable types that every layer shares."""

import json
import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import Any, NamedTuple

FieldPath = tuple[str | int, ...]
Span = tuple[int, int]
# The text around a claim, and where in it the claim starts and ends.
Passage = tuple[str, int, int]
Progress = Callable[[str, int, int], None]

HOLDS, FAILS, UNCHECKED = "holds", "fails", "unchecked"
VERDICTS = (HOLDS, FAILS, UNCHECKED)
PRINTED, COMPUTED, CITED, ASSUMED, UNACCOUNTED = "printed", "computed", "cited", "assumed", "unaccounted"
WRONG, STALE = "wrong", "stale"
# What may vouch for a figure, in the order in which they are shown.
STATES = (PRINTED, COMPUTED, CITED, ASSUMED, UNCHECKED, STALE, WRONG, UNACCOUNTED)
ERROR, WARNING, OFF = "error", "warning", "off"


_MODEL_NUMBER = re.compile(r"(?<![a-z])([a-z]*+)([0-9]++)([a-z]{0,3}+(?![a-z])|)")


class KbcheckError(Exception):
    """The job could not be done at all. Commands print it and exit with status 2."""

    def __init__(self, message: str, help: str = "") -> None:
        super().__init__(message, help)
        self.message = message
        self.help = help

    def __str__(self) -> str:
        return self.message


def address_of(path: str, position: FieldPath) -> str:
    """Returns the address of one record of a file that has many.

    Any other record, and any document, has its path as its address."""
    return f"{path}\0{json.dumps(position)}" if position else path


def path_of(address: str) -> str:
    """Returns the path of the file that holds an address."""
    return address.partition("\0")[0]


def position_of(address: str) -> FieldPath:
    """Returns where in its file an address is, or () for a whole file."""
    position = address.partition("\0")[2]
    return tuple(json.loads(position)) if position else ()


class Place(NamedTuple):
    """Somewhere in a record or a document, before lines and columns are worked out.

    With `at`, `span` counts characters of that string value; without it, of the whole file.
    """

    address: str
    at: FieldPath | None = None
    span: Span | None = None
    on_key: bool = False

    @property
    def path(self) -> str:
        """That of its file."""
        return self.address.partition("\0")[0]

    @property
    def in_file(self) -> FieldPath | None:
        """`at`, counted from the top of the file."""
        return None if self.at is None else (*position_of(self.address), *self.at)


class Fault(NamedTuple):
    """What a rule found. It becomes a `Finding` only if it is shown."""

    rule: str
    place: Place
    record: str | None
    value: Any
    message: str
    label: str = ""
    help: str = ""
    candidates: tuple[str, ...] = ()
    fixable: bool = False
    related: tuple[tuple[Place, str], ...] = ()
    reach: Span | None = None  # the text in which the cause lies, if that is more than its place
    passage: Passage | None = None
    severity: str = ""  # that of the configured check behind it, if it has its own
    command: str = ""  # one that clears it, along with others of its cause
    figure: Span | None = None  # the figure that its claim states
    texts: tuple[str, ...] = ()  # the fields of its record whose figures it took on trust
    is_declared: bool = False  # the writer has said what its figure follows from
    usual_severity: str = ""  # what it has in place of its rule's, until the user sets that
    about: FieldPath | None = None  # the value that it is about, if that is more than its place
    is_inherited: bool = False  # it was found in the related records, which inherit its field


class Related(NamedTuple):
    """A second place that a finding or a claim points at."""

    path: str
    line: int
    column: int
    message: str


class Finding(NamedTuple):
    """A located fault. Lines and columns start at 1 and count characters; the end is exclusive."""

    rule: str
    severity: str
    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    record: str | None
    field: str | None
    value: Any
    message: str
    candidates: tuple[str, ...] = ()
    fixable: bool = False
    label: str = ""
    help: str = ""
    related: tuple[Related, ...] = ()
    excerpt: str = ""
    excerpt_column: int = 1
    command: str = ""


class FileChange(NamedTuple):
    """`before` is None for a new file, and `after` for a deleted one. `moved_from` passes on its mode."""

    path: str
    before: bytes | None
    after: bytes | None
    moved_from: str = ""


def revived_place(row: list[Any]) -> Place:
    """Rebuilds a place from the lists that JSON made of it."""
    path, at, span, on_key = row
    return Place(
        path, None if at is None else tuple(at), None if span is None else (span[0], span[1]), on_key
    )


_PLACE, _RELATED = map(Fault._fields.index, ("place", "related"))


def revived_fault(row: list[Any]) -> Fault:
    """Rebuilds a fault from the lists that JSON made of it."""
    parts: list[Any] = [tuple(part) if type(part) is list else part for part in row]
    parts[_PLACE] = revived_place(row[_PLACE])
    parts[_RELATED] = tuple((revived_place(place), note) for place, note in row[_RELATED])
    return Fault._make(parts)


def no_progress(stage: str, done: int, total: int) -> None:
    """Shows nothing. It is the default `Progress`."""


def format_field(at: Iterable[str | int], *, indices: bool = True) -> str:
    """Writes `("flops", 2, "tflops")` as `flops[2].tflops`."""
    text = ""
    for step in at:
        if isinstance(step, str):
            text += f".{step}" if text else step
        elif indices:
            text += f"[{step}]"
    return text


def plain_value(value: Any) -> Any:
    """Returns a record's value as findings carry it: a JSON scalar, or None for a list or a mapping."""
    if isinstance(value, Decimal):
        return float(value)
    return None if isinstance(value, dict | list) else value


def shorten(text: str, limit: int = 80) -> str:
    """Cuts a long text off with an ellipsis."""
    return text if len(text) <= limit else text[: limit - 1] + "…"


def quote(value: object) -> str:
    """Returns a value in backticks, for a message."""
    return f"`{shorten(str(value))}`"


def join_words(words: Iterable[str], conjunction: str = "and", limit: int = 6) -> str:
    """Returns "a, b and c". Past the `limit`, the rest are counted."""
    items = list(words)
    if len(items) > limit:
        items = [*items[: limit - 1], f"{len(items) - limit + 1} more"]
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else "".join(items)


def plural(count: int, noun: str, nouns: str = "") -> str:
    """Returns a count with its noun, as in "1 file" and "2 files"."""
    return f"{count:,} {noun if count == 1 else nouns or noun + 's'}"


def with_article(noun: str) -> str:
    """Returns a noun after "a" or "an"."""
    return f"{'an' if noun[:1].lower() in 'aeiou' else 'a'} {noun}"


def _model_numbers(name: str) -> set[tuple[str, ...]]:
    return {
        (series if len(series) < 3 else "", *rest) for series, *rest in _MODEL_NUMBER.findall(name.lower())
    }


def differs_in_number(name: str, other: str) -> bool:
    """Says whether two names have other model numbers.

    `mi300a` is another part than `mi300x`, and no misspelling of it. `mi300` may be short for either."""
    own, theirs = _model_numbers(name), _model_numbers(other)
    is_short = all(
        any(a[1] == b[1] and a[0] in ("", b[0]) and a[2] in ("", b[2]) for b in theirs) for a in own
    )
    return not is_short and bool(theirs - own)


def nearest(word: str, choices: Iterable[str]) -> str | None:
    """Returns the choice that `word` is most likely a misspelling of."""
    from rapidfuzz import fuzz, process

    found = process.extract(
        word[:200], sorted(choices), scorer=fuzz.ratio, processor=str.lower, score_cutoff=66
    )
    return next((choice for choice, *_ in found if not differs_in_number(word[:200], choice)), None)


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """Returns "did you mean …?" for the nearest choice, or "" if none is near."""
    match = nearest(word, choices)
    return f"did you mean {quote(match)}?" if match else ""
