"""Records what a piece of work reads, so that its result can be kept until one of those things changes."""

from collections.abc import Collection
from contextvars import ContextVar

# What was asked of a snapshot: a kind of question, and its subject.
Read = tuple[str, str]

FILE = "file"  # the content of the file at a path, or that there is none
ID = "id"  # which record a reference means
SUBJECTS = "subjects"  # which records some names from a text stand for; one name a line
TYPE = "type"  # which records a type has, and their content
NAMING: Read = ("naming", "")  # what any name or link means
EVERYTHING: Read = ("everything", "")  # every file, and the schemas

_current: ContextVar[set[Read] | None] = ContextVar("reads", default=None)


def note(kind: str, subject: str) -> None:
    """Adds a read to the recording that is under way, if there is one."""
    reads = _current.get()
    if reads is not None:
        reads.add((kind, subject))


def note_again(earlier: Collection[Read]) -> None:
    """Adds the reads behind a result that is used again without being worked out again."""
    reads = _current.get()
    if reads is not None:
        reads.update(earlier)


class Recording:
    """Gathers the reads made inside a `with` block. A recording around it does not get them."""

    def __enter__(self) -> set[Read]:
        reads: set[Read] = set()
        self._token = _current.set(reads)
        return reads

    def __exit__(self, *_: object) -> None:
        _current.reset(self._token)
