"""The journal that lists a change's steps, so that a later run can settle it."""

import contextlib
import json
import os
from collections.abc import Iterator
from typing import IO, Any

from validator.items import WORKING
from validator.kb.layout import DOCUMENT_SUFFIXES
from validator.model import KbcheckError
from validator.syntax.formats import RECORD_SUFFIXES
from validator.workspace.baseline_file import MAX_BASELINE_BYTES
from validator.workspace.opening import JOURNAL
from validator.workspace.staging import Step, remove
from validator.workspace.tree import WorkTree

COMMITTED = b"\ncommitted\n"
_WRITTEN_SUFFIXES = (*RECORD_SUFFIXES, *DOCUMENT_SUFFIXES, WORKING)


class Unfinished(OSError):
    """Neither finishing nor undoing worked, so the journal must stay."""


@contextlib.contextmanager
def locked(location: str, *, create: bool = False) -> Iterator[IO[bytes]]:
    """Opens and locks a journal for a `with` block. Raises `KbcheckError` if another run is at work on it."""
    from filelock import lock_descriptor

    with contextlib.ExitStack() as stack:
        try:
            journal = stack.enter_context(open(location, "xb" if create else "rb", buffering=0))
            is_locked = lock_descriptor(journal.fileno(), blocking=False)
            # Before the lock was taken, another run may have settled this journal and removed it.
            is_held = is_locked and os.path.samestat(os.fstat(journal.fileno()), os.stat(location))
        except (FileExistsError, FileNotFoundError):
            is_held = False
        if not is_held:
            raise KbcheckError(
                "another kbcheck is changing this knowledge base", "wait for it, and run again"
            )
        yield journal


def discard(journal: IO[bytes], location: str) -> None:
    """Removes a locked journal, so that no other run can have put its own there meanwhile."""
    if os.name != "nt":
        remove(location)
        return
    # Windows removes no file that is open. If another run has opened it since, that run removes it.
    journal.close()
    with contextlib.suppress(PermissionError):
        remove(location)


def seal(journal: IO[bytes]) -> list[int]:
    """Returns the device and the inode of an open journal, which tie its content to this very file.

    A journal that arrives through git or a copy is another file, and is never obeyed.
    """
    status = os.fstat(journal.fileno())
    return [status.st_dev, status.st_ino]


@contextlib.contextmanager
def new_journal(root: str) -> Iterator[IO[bytes]]:
    """Creates and locks the journal for a `with` block, and then removes it unless `Unfinished` is raised."""
    location = os.path.join(root, JOURNAL)
    keep = False
    if os.path.lexists(location):
        raise KbcheckError(f"another change is under way or unfinished ({JOURNAL})", "run the command again")
    with locked(location, create=True) as journal:
        try:
            yield journal
        except Unfinished:
            keep = True
            raise
        finally:
            if not keep:
                discard(journal, location)


def read_journal(journal: IO[bytes], tree: WorkTree) -> tuple[str, list[Step], bool]:
    """Returns a journal's description, its steps, and whether it is committed.

    Raises `KbcheckError` if kbcheck did not write it here.
    """
    content = journal.read(MAX_BASELINE_BYTES)
    head = content.partition(b"\n")[0]
    try:
        plan: Any = json.loads(head)
    except (ValueError, RecursionError):
        return "", [], False  # it was cut short before anything was staged
    try:
        steps = [Step(*step) for step in plan["steps"]]
        is_ours = plan["seal"] == seal(journal) and all(
            type(step.number) is int
            and tree.is_safe_folder(step.path.rpartition("/")[0])
            and step.path.lower().endswith(_WRITTEN_SUFFIXES)
            for step in steps
        )
    except (LookupError, TypeError, AttributeError, ValueError):
        is_ours = False
    if not is_ours:
        raise KbcheckError(
            f"{JOURNAL} was not written here by kbcheck, so it is not obeyed",
            "check `git status`, then delete it",
        )
    return str(plan.get("description")), steps, content.endswith(COMMITTED)
