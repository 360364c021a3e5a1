"""Files and the items that they hold, and what is known of each. It is plain data, so that it can be cached as JSON."""

from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from validator.config.definitions import RecordType
from validator.model import Fault, FieldPath, Place, path_of
from validator.syntax.formats import RECORD_SUFFIXES

# [path of the string or None in a document, start, end, target], and for a wikilink whether it is in doubt, or for
# a link to a file whether it is HTML
Link = Sequence[Any]
CLAIM_PARTS = ("expr", "equals", "at_most", "at_least")

# What is added to a file's name for its working, and to a source's for its saved text.
WORKING, SAVED_TEXT = ".work", ".txt"


def subject_of(path: str) -> str:
    """Returns the path of the file that a working file or a saved text stands beside, or else the path itself."""
    is_saved_text = path.endswith(SAVED_TEXT) and path[: -len(SAVED_TEXT)].lower().endswith(RECORD_SUFFIXES)
    return path[: -len(SAVED_TEXT)] if is_saved_text else path.removesuffix(WORKING)


def with_working(paths: Iterable[str]) -> set[str]:
    """Returns these paths, with the working file or the subject of each, since the two are reported on together."""
    return {each for path in paths for each in (path, path.removesuffix(WORKING), path + WORKING)}


class Item(NamedTuple):
    """A record, or else, with "" as its `type`, a document, a working file or a saved text.

    An unreadable record still holds the id of its file's name. A record of a list may have none.
    """

    address: str
    path: str
    type: str
    id: str
    key: str | None
    readable: bool
    subject: str  # the path of the file that it stands beside, or else its own
    id_at: Sequence[str | int] | None = None
    other_id: str = ""  # its id field, where that disagrees with the file name
    names: Sequence[str] = ()
    aliases: Sequence[str] = ()
    brand: str = ""
    codenames: Sequence[str] = ()
    parents: Sequence[Sequence[str]] = ()  # each inheriting field with a reference of its own
    ancestors: Sequence[str] | None = None  # addresses; an heir is not analysed until they are known
    lacks_ancestor: bool = False
    inherited: Sequence[Sequence[Any]] = ()  # the path of each field that it takes, with its holder's address

    @property
    def home(self) -> Place:
        """The place where its id is written."""
        return Place(
            self.address, None if self.id_at is None else tuple(self.id_at), None, self.id_at in ((), [])
        )

    @property
    def is_one_of_many(self) -> bool:
        """Whether it is a record in a file of many records."""
        return self.address != self.path

    @property
    def is_document(self) -> bool:
        """Whether it is a document, and so no record, working file or saved text."""
        return not self.type and self.subject == self.path

    @property
    def is_working(self) -> bool:
        """Whether it is a working file."""
        return not self.type and self.path.endswith(WORKING)

    @property
    def naming(self) -> tuple[object, ...]:
        """All that decides which names mean it."""
        return (
            self.type,
            self.id,
            self.readable,
            self.other_id,
            self.brand,
            *map(list, (self.names, self.aliases, self.codenames)),
        )


class Ties(NamedTuple):
    """What may tie an item to others. It is quick to find, and says whether more of the item need be read."""

    refs: dict[str, list[str]] = {}  # noqa: RUF012 - never mutated
    unique: Sequence[Any] = ()  # what `kb.unique_values` gives
    declares_claims: bool = False
    may_have_links: bool = False
    may_have_comments: bool = False  # to kbcheck, such as a view's


class Facts(NamedTuple):
    """An item's links, and what the rules found in it alone, apart from its numbers."""

    ref_places: str = (
        ""  # the path and the span of each reference, by field; left as JSON, since few runs need them
    )
    links: Sequence[Link] = ()
    file_links: Sequence[Link] = ()
    code_links: Sequence[Link] = ()
    computed_links: Sequence[Link] = ()  # the field and the offset of those that a view has written
    id_like: Sequence[str] = ()  # the words of its text that could be ids, if some check asks for them
    claim_reads: Sequence[Link] = ()
    formula_reads: Sequence[Link] = ()
    reads_anything: bool = False  # a working file that finds records, or the date, as it is evaluated
    collected: dict[str, Any] = {}  # noqa: RUF012 - by the name of the rule that collected it
    faults: Sequence[Fault] = ()


class Numbers(NamedTuple):
    """What the rules found in an item's numbers. `verdicts` counts the claims that hold, fail and are unchecked."""

    collected: dict[str, Any] = {}  # noqa: RUF012 - by the name of the rule that collected it
    verdicts: Sequence[int] = (0, 0, 0)
    faults: Sequence[Fault] = ()


class Stage(StrEnum):
    """The steps in which a file is analysed. Each is cached apart, and only the first is done for every file."""

    NAMES = "names"  # gives a `File`
    TIES = "ties"
    FACTS = "facts"
    NUMBERS = "numbers"
    LETTERS = "letters"  # for searching, and never stored


# What to work out while a file is open anyway, by what a command will want of every file.
ONLY_NAMES = (Stage.NAMES,)
UP_TO_TIES = (*ONLY_NAMES, Stage.TIES)
UP_TO_FACTS = (*UP_TO_TIES, Stage.FACTS)
UP_TO_NUMBERS = (*UP_TO_FACTS, Stage.NUMBERS)


class File(NamedTuple):
    """A file, with the ids and names of its items.

    `digest` is that of its content, and `version` also covers its ancestors. Both are "" if it cannot be read.
    """

    path: str
    type: str
    digest: str
    version: str
    items: Sequence[Item]

    @property
    def readable(self) -> bool:
        """Whether the file as a whole can be read. One record of many may still be unreadable."""
        return not self.items or self.items[0].readable or self.items[0].is_one_of_many

    @property
    def is_saved_text(self) -> bool:
        """Whether it is the saved text of a record."""
        return not self.type and self.path.endswith(SAVED_TEXT) and self.items[0].subject != self.path


class Record(NamedTuple):
    """A record while it is being checked."""

    address: str
    type: RecordType
    key: str
    value: dict[str, Any]

    @property
    def path(self) -> str:
        """The path of its file."""
        return path_of(self.address)


def claim_entries(record: Record) -> list[tuple[int, dict[str, Any]]]:
    """Returns a record's declared claims, with their indices. Anything else in that list is ordinary data."""
    entries = record.value.get(record.type.claims_field)
    if not isinstance(entries, list):
        return []
    return [
        (i, item)
        for i, item in enumerate(entries)
        if isinstance(item, dict) and any(key in item for key in CLAIM_PARTS)
    ]


def stem(path: str) -> str:
    """Returns a file's name without its folder and its extension."""
    name = path.rpartition("/")[2]
    return name.rpartition(".")[0] or name


def field_values(value: Any, field: str) -> list[tuple[FieldPath, Any]]:
    """Returns the values at a dotted field path, each with its own path, passing through lists.

    In the path, `*` stands for any key, and `**` for any depth.
    """
    if "." not in field and field[:1] != "*":
        item = value.get(field, value)
        if item is value:
            return []
        if type(item) is not list:
            return [((field,), item)]
        if item and list not in map(type, item):  # nearly every reference field
            return [((field, index), inner) for index, inner in enumerate(item)]
    elif "*" not in field and field.partition(".")[0] not in value:
        return []
    found: list[tuple[FieldPath, Any]] = [((), value)]
    for name in field.split("."):
        if name == "**":
            found = list({each[0]: each for at, item in found for each in _at_any_depth(item, at)}.values())
        elif name == "*":
            found = [((*at, key), item[key]) for at, item in found if type(item) is dict for key in item]
        else:
            found = [((*at, name), item[name]) for at, item in found if type(item) is dict and name in item]
        while any(type(item) is list for _, item in found):
            found = _with_lists_opened(found)
    return [each for each in found if type(each[1]) is not dict] if field.endswith("**") else found


def _with_lists_opened(found: list[tuple[FieldPath, Any]]) -> list[tuple[FieldPath, Any]]:
    """Replaces each list with its items, and an empty list with None."""
    opened: list[tuple[FieldPath, Any]] = []
    for at, item in found:
        if type(item) is not list:
            opened.append((at, item))
        elif item:
            opened += [((*at, index), inner) for index, inner in enumerate(item)]
        else:
            opened.append((at, None))
    return opened


def _at_any_depth(value: Any, at: FieldPath) -> Iterator[tuple[FieldPath, Any]]:
    """Yields a value and all that it holds, with their paths. A list is given only by its items."""
    if type(value) is list:
        for index, item in enumerate(value):
            yield from _at_any_depth(item, (*at, index))
        return
    yield at, value
    if type(value) is dict:
        for key, item in value.items():
            yield from _at_any_depth(item, (*at, key))


def strings(value: Any, at: FieldPath = ()) -> list[tuple[FieldPath, str]]:
    """Returns each string in a mapping or a list, at any depth, with its path."""
    found = []
    for step, item in value.items() if type(value) is dict else enumerate(value):
        if type(item) is str:
            found.append(((*at, step), item))
        elif type(item) is dict or type(item) is list:
            found += strings(item, (*at, step))
    return found
