"""What a snapshot needs from the layers above it: its files' bytes, their analysis, and the cache."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

from validator.config.definitions import Config
from validator.items import Facts, File, Item, Numbers, Stage, Ties
from validator.kb.inheritance import Ancestry
from validator.kb.letters import Letters
from validator.refs.link_targets import Surroundings
from validator.schema.schema_set import SchemaSet
from validator.syntax.errors import ReadError

T = TypeVar("T")
R = TypeVar("R")
# In place of a path, for what is remembered of all files together.
WHOLE_BASE = ""


class Analysis(NamedTuple):
    """Every stage of one file. `ties`, `facts` and `numbers` go by the addresses of its items."""

    file: File
    ties: Mapping[str, Ties]
    facts: Mapping[str, Facts]
    numbers: Mapping[str, Numbers]
    letters: Letters


class Checker(Protocol):
    """A configuration, its schemas, and the rules that are to run."""

    config: Config
    schemas: SchemaSet
    rules: frozenset[str]

    def analyse(
        self, path: str, type_name: str, content: bytes | ReadError, ancestry: Ancestry | None = None
    ) -> Analysis:
        """Returns every stage of a file with this content."""


class Memory(Protocol):
    """Plain data that outlasts the run."""

    def get(self, path: str, key: str) -> Any:
        """Returns what was stored for a path under a key, or None."""

    def put(self, path: str, key: str, row: Any) -> None:
        """Stores a row for a path, under a key."""


class Origin(Protocol):
    """The files as they are stored. It works out each stage of a file when that is first asked for."""

    around: Surroundings
    read: Callable[[str], bytes]

    def memory(self, topic: str) -> Memory | None:
        """Returns the results of earlier runs that depend on several files, if a cache is kept."""

    def ties(self, item: Item) -> Ties:
        """Returns what may tie an item to others."""

    def letters(self, path: str) -> Letters:
        """Returns a file's letters."""

    def facts(self, item: Item) -> Facts:
        """Returns an item's facts."""

    def numbers(self, item: Item) -> Numbers:
        """Returns what was found in an item's numbers."""

    def prepare(self, stage: Stage, paths: Iterable[str], *also: Stage) -> None:
        """Works out a stage of many files at once, and `also` others while each is open."""

    def spread(self, work: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """Does some work on each item, perhaps in other processes, and gives the results in order."""
