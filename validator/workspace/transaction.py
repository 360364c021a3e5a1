"""Changes many files, all or none.

New contents are staged beside their files, under hidden names that a journal lists. Marking the
journal as committed is the point of no return: before it, the next run removes what was staged;
after it, the next run completes the change. An error that can be caught puts everything back.
"""

import json
import os
import stat
from collections.abc import Sequence
from typing import IO, NamedTuple

from validator.model import FileChange, KbcheckError, join_words
from validator.workspace.journal import (
    COMMITTED,
    Unfinished,
    discard,
    locked,
    new_journal,
    read_journal,
    seal,
)
from validator.workspace.opening import JOURNAL, work_tree
from validator.workspace.staging import (
    Step,
    append_durably,
    clean_up,
    digest_at,
    install,
    require_unchanged,
    require_writable,
    restage,
    stage_all,
    sync_folders,
    undo,
)
from validator.workspace.tree import WorkTree, digest_of


def _digest(content: bytes | None) -> str | None:
    return None if content is None else digest_of(content)


def commit(root: str, changes: Sequence[FileChange], description: str) -> None:
    """Writes all the changes, or raises `KbcheckError` with every file as it was.

    If even undoing fails, the error says so, and the journal stays for the next run.
    """
    if not changes:
        return
    steps = [
        Step(change.path, _digest(change.before), _digest(change.after), n)
        for n, change in enumerate(changes)
    ]
    disk, checkout = WorkTree(root), work_tree(root)[0]
    for step in steps:
        require_writable(disk, step, is_link=checkout.is_link(step.path))
    try:
        with new_journal(root) as journal:
            append_durably(
                journal,
                json.dumps({"seal": seal(journal), "description": description, "steps": steps}).encode(),
            )
            _carry_out(root, journal, steps, changes)
    except OSError as error:
        name = os.path.relpath(error.filename, root) if isinstance(error.filename, str) else "the files"
        culprit = next(
            (s.path for s in steps if error.filename in (s.location(root, "new"), s.location(root, "old"))),
            name,
        )
        if os.path.lexists(os.path.join(root, JOURNAL)):
            raise KbcheckError(
                f"cannot write {culprit}: {error.strerror}; the change is unfinished",
                "mend that, and run again to complete it",
            ) from None
        raise KbcheckError(
            f"cannot write {culprit}: {error.strerror}; nothing was changed", "mend that, and run again"
        ) from None


def _carry_out(root: str, journal: IO[bytes], steps: list[Step], changes: Sequence[FileChange]) -> None:
    started: list[Step] = []
    try:
        stage_all(root, steps, changes)
        append_durably(journal, COMMITTED)
        for step in steps:
            require_unchanged(root, step)
            started.append(step)
            install(root, step)
    except BaseException:
        try:
            for step in reversed(started):
                restage(root, step)
                undo(root, step)
        except OSError as error:
            raise Unfinished(error.errno, error.strerror, error.filename) from None
        clean_up(root, steps)
        raise
    try:
        sync_folders(root, steps)
    finally:
        clean_up(root, steps)


class Recovery(NamedTuple):
    """What `recover` did. `completed` describes the change, if it has now been made."""

    completed: str | None = None
    notices: Sequence[str] = ()


def recover(root: str) -> Recovery:
    """Completes or undoes a change that was interrupted, if there is one, and returns what it did."""
    location = os.path.join(root, JOURNAL)
    tree = WorkTree(root)
    if not os.path.lexists(location):
        return Recovery()
    if not stat.S_ISREG(os.lstat(location).st_mode):
        raise KbcheckError(f"{JOURNAL} was not written by kbcheck", "delete it")
    with locked(location) as journal:
        description, steps, is_committed = read_journal(journal, tree)
        pending = [step for step in steps if is_committed and digest_at(step.location(root)) != step.after]
        can_finish = all(
            digest_at(step.location(root)) == step.before
            and (not step.after or digest_at(step.location(root, "new")) == step.after)
            for step in pending
        )
        # A staged file that is gone has been installed, so an edit since then was made on top of the change.
        edited = [step for step in pending if digest_at(step.location(root)) != step.before]
        kept = [
            step.path for step in edited if step.after and not os.path.lexists(step.location(root, "new"))
        ]
        if can_finish:
            for step in pending:
                install(root, step)
        else:
            # A file was edited since, and finishing would overwrite that edit, so the change is undone.
            for step in reversed(steps):
                if not step.before or digest_at(step.location(root, "old")) == step.before:
                    undo(root, step)
        clean_up(root, steps)
        discard(journal, location)
    if can_finish:
        if not is_committed:
            return Recovery()
        return Recovery(description, [f"completed the interrupted `kbcheck {description}`"])
    undone = (
        f"undid the interrupted `kbcheck {description}`, since files were edited before it could be completed"
    )
    if kept:
        raise KbcheckError(
            f"{undone}; but {join_words(kept, limit=20)} had been changed first, and still has that change under your edit",
            "take that change out by hand, or run the interrupted command again",
        )
    return Recovery(None, [undone])
