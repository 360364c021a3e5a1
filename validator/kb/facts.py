"""All that linking needs to know about one file. Plain data, so that it can be cached as JSON."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from validator.kb.config import RecordType
from validator.model import Fault, FieldPath
from validator.syntax.document import RECORD_SUFFIXES

# [path of the string or None in a document, start, end, target]
Link = Sequence[Any]
CLAIM_PARTS = ("expr", "equals", "at_most", "at_least")

# What is added to a file's name for its working, and to a source's for its saved text.
WORKING, SAVED_TEXT = ".work", ".txt"


def subject_of(path: str) -> str:
    is_saved_text = path.endswith(SAVED_TEXT) and path[: -len(SAVED_TEXT)].lower().endswith(RECORD_SUFFIXES)
    return path[: -len(SAVED_TEXT)] if is_saved_text else path.removesuffix(WORKING)


def with_working(paths: Iterable[str]) -> set[str]:
    """A file and its working are reported on together."""
    return {each for path in paths for each in (path, path.removesuffix(WORKING), path + WORKING)}


class FileFacts(NamedTuple):
    """`type` is "" for a document, a working file or a saved text. An unreadable record still holds the id of its file name."""

    path: str
    type: str
    id: str
    key: str | None
    readable: bool = True
    digest: str = ""  # of its content, where results may be remembered
    other_id: str = ""  # its id field, where that disagrees with the file name
    names: Sequence[str] = ()
    aliases: Sequence[str] = ()
    brand: str = ""
    codenames: Sequence[str] = ()
    refs: dict[str, list[str]] = {}  # noqa: RUF012 - never mutated
    ref_places: dict[str, list[Sequence[str | int]]] = {}  # noqa: RUF012
    links: Sequence[Link] = ()
    file_links: Sequence[Link] = ()
    code_links: Sequence[Link] = ()
    id_like: Sequence[str] = ()  # the words of its text that could be ids, if some check asks for them
    claim_reads: Sequence[Link] = ()
    declares_claims: bool = False
    reads_anything: bool = False  # a working file that finds records, or the date, as it is evaluated
    collected: dict[str, Any] = {}  # noqa: RUF012 - by the name of the rule that collected it
    verdicts: Sequence[int] = (0, 0, 0)
    faults: Sequence[Fault] = ()

    @property
    def subject(self) -> str:
        """The path of the file that it stands beside, or else its own."""
        return self.path if self.type else subject_of(self.path)

    @property
    def is_document(self) -> bool:
        return not self.type and self.subject == self.path

    @property
    def is_working(self) -> bool:
        return not self.type and self.path.endswith(WORKING)

    @property
    def naming(self) -> tuple[object, ...]:
        """All that decides which names mean this file."""
        return (
            self.type,
            self.id,
            self.readable,
            self.other_id,
            self.brand,
            *map(list, (self.names, self.aliases, self.codenames)),
        )


class Record(NamedTuple):
    """A record while it is being checked."""

    path: str
    type: RecordType
    key: str
    value: dict[str, Any]


def claim_entries(record: Record) -> list[tuple[int, dict[str, Any]]]:
    """The record's declared claims. A list of anything else under that name is ordinary data."""
    entries = record.value.get(record.type.claims_field)
    entries = entries if isinstance(entries, list) else []
    return [
        (i, item)
        for i, item in enumerate(entries)
        if isinstance(item, dict) and any(key in item for key in CLAIM_PARTS)
    ]


def stem(path: str) -> str:
    name = path.rpartition("/")[2]
    return name.rpartition(".")[0] or name


def field_values(value: Any, field: str) -> list[tuple[FieldPath, Any]]:
    """The values at a dotted field path, passing through lists. `*` stands for any key."""
    if "." not in field and field != "*":
        item = value.get(field, value)
        if item is value:
            return []
        if type(item) is list and item and list not in map(type, item):  # nearly every reference field
            return [((field, index), inner) for index, inner in enumerate(item)]
    found: list[tuple[FieldPath, Any]] = [((), value)]
    for name in field.split("."):
        if name == "*":
            found = [((*at, key), item[key]) for at, item in found if type(item) is dict for key in item]
        else:
            found = [((*at, name), item[name]) for at, item in found if type(item) is dict and name in item]
        while any(type(item) is list for _, item in found):
            found = [
                entry
                for at, item in found
                for entry in (
                    [((*at, index), inner) for index, inner in enumerate(item)] or [(at, None)]
                    if type(item) is list
                    else [(at, item)]
                )
            ]
    return found


def strings(value: Any, at: FieldPath = ()) -> Iterator[tuple[FieldPath, str]]:
    for step, item in value.items() if type(value) is dict else enumerate(value):
        if type(item) is str:
            yield (*at, step), item
        elif type(item) is dict or type(item) is list:
            yield from strings(item, (*at, step))
