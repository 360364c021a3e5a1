"""Changes many files, all or none.

New contents are staged beside their files, under hidden names that a journal lists. Marking the
journal as committed is the point of no return: before it, the next run removes what was staged;
after it, the next run completes the change. An error that can be caught puts everything back.
"""

import contextlib
import json
import os
import stat
import sys
from collections.abc import Iterator, Sequence
from typing import IO, Any, NamedTuple

from validator.model import FileChange, KbcheckError
from validator.syntax.document import RECORD_SUFFIXES
from validator.syntax.errors import ReadError
from validator.workspace.debt import MAX_BASELINE_BYTES
from validator.workspace.discovery import DOCUMENT_SUFFIXES
from validator.workspace.opening import JOURNAL
from validator.workspace.tree import WorkTree, digest_of, read_regular_file

_COMMITTED = b"\ncommitted\n"
_NO_FOLLOW = getattr(os, "O_NOFOLLOW", 0)
_WRITTEN_SUFFIXES = (*RECORD_SUFFIXES, *DOCUMENT_SUFFIXES, ".toml")


class _Step(NamedTuple):
    """Digests of a file before and after; None where it does not exist."""

    path: str
    before: str | None
    after: str | None
    number: int

    def location(self, root: str, role: str = "") -> str:
        folder, name = os.path.split(os.path.join(root, self.path))
        return os.path.join(folder, f".kbcheck-{role}-{self.number}" if role else name)


def _digest(content: bytes | None) -> str | None:
    return None if content is None else digest_of(content)


def _digest_at(location: str) -> str | None:
    try:
        return digest_of(read_regular_file(location, MAX_BASELINE_BYTES, _NO_FOLLOW))
    except FileNotFoundError:
        return None
    except (OSError, ReadError):
        return "unreadable"


def _remove(location: str) -> None:
    with contextlib.suppress(FileNotFoundError, NotADirectoryError):
        os.unlink(location)


def _lock(journal: IO[bytes]) -> None:
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(journal, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise KbcheckError(
                "another kbcheck is changing this knowledge base", "wait for it, and run again"
            ) from None


def _seal(journal: IO[bytes]) -> list[int]:
    """A journal that arrives through git or a copy is another file, and is never obeyed."""
    status = os.fstat(journal.fileno())
    return [status.st_dev, status.st_ino]


def _append(file: IO[bytes], content: bytes) -> None:
    file.write(content)
    file.flush()
    os.fsync(file.fileno())


def _stage(location: str, content: bytes, like: str) -> None:
    _remove(location)
    with open(location, "xb") as file:
        if os.path.exists(like):
            status = os.stat(like)
            if hasattr(os, "chown"):
                with contextlib.suppress(OSError):
                    os.chown(location, status.st_uid, status.st_gid)
            os.chmod(location, stat.S_IMODE(status.st_mode))
        _append(file, content)


def _require_writable(tree: WorkTree, step: _Step) -> None:
    location = step.location(tree.root)
    if os.path.islink(location) or not tree.is_safe_folder(step.path.rpartition("/")[0]):
        raise KbcheckError(
            f"{step.path} is reached through a symbolic link, so nothing was changed",
            "put the file itself there",
        )
    if step.before and os.path.exists(location) and not os.access(location, os.W_OK):
        raise KbcheckError(
            f"{step.path} is read-only, so nothing was changed", "make it writable, and run again"
        )


def _require_unchanged(root: str, step: _Step) -> None:
    if _digest_at(step.location(root)) != step.before:
        raise KbcheckError(f"{step.path} was edited meanwhile, so nothing was changed", "run again")


def _install(root: str, step: _Step) -> None:
    if step.after:
        os.replace(step.location(root, "new"), step.location(root))
    else:
        _remove(step.location(root))


def _undo(root: str, step: _Step) -> None:
    if _digest_at(step.location(root)) != step.after:
        return  # it was never installed, or has been edited since
    if step.before:
        os.replace(step.location(root, "old"), step.location(root))
    else:
        _remove(step.location(root))


def _clean_up(root: str, steps: Sequence[_Step]) -> None:
    for step in steps:
        _remove(step.location(root, "new"))
        _remove(step.location(root, "old"))


def _sync_folders(root: str, steps: Sequence[_Step]) -> None:
    for folder in {os.path.dirname(step.location(root)) for step in steps}:
        with contextlib.suppress(OSError):  # not every system can sync a folder
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


def _stage_all(root: str, steps: Sequence[_Step], changes: Sequence[FileChange]) -> None:
    for step, change in zip(steps, changes, strict=True):
        location = step.location(root)
        os.makedirs(os.path.dirname(location), exist_ok=True)
        _require_unchanged(root, step)
        if change.after is not None:
            _stage(
                step.location(root, "new"), change.after, os.path.join(root, change.moved_from or change.path)
            )
        if change.before is not None:
            _remove(step.location(root, "old"))
            try:
                os.link(location, step.location(root, "old"))
            except OSError:
                _stage(step.location(root, "old"), change.before, location)
    _sync_folders(root, steps)


def commit(root: str, changes: Sequence[FileChange], description: str) -> None:
    """Raises `KbcheckError`, with every file as it was, if the change cannot be made whole."""
    if not changes:
        return
    steps = [
        _Step(change.path, _digest(change.before), _digest(change.after), n)
        for n, change in enumerate(changes)
    ]
    tree = WorkTree(root)
    for step in steps:
        _require_writable(tree, step)
    try:
        with _new_journal(root) as journal:
            _append(
                journal,
                json.dumps({"seal": _seal(journal), "description": description, "steps": steps}).encode(),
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


class _Unfinished(OSError):
    """Neither finishing nor undoing worked, so the journal must stay."""


@contextlib.contextmanager
def _new_journal(root: str) -> Iterator[IO[bytes]]:
    location, keep = os.path.join(root, JOURNAL), False
    if os.path.lexists(location):
        raise KbcheckError(f"another change is under way or unfinished ({JOURNAL})", "run the command again")
    with open(location, "xb", buffering=0) as journal:
        try:
            _lock(journal)
            yield journal
        except _Unfinished:
            keep = True
            raise
        finally:
            if sys.platform == "win32":
                journal.close()
            if not keep:
                _remove(location)


def _carry_out(root: str, journal: IO[bytes], steps: list[_Step], changes: Sequence[FileChange]) -> None:
    started: list[_Step] = []
    try:
        _stage_all(root, steps, changes)
        _append(journal, _COMMITTED)
        for step in steps:
            _require_unchanged(root, step)
            started.append(step)
            _install(root, step)
    except BaseException:
        try:
            for step in reversed(started):
                _restage(root, step)
                _undo(root, step)
        except OSError as error:
            raise _Unfinished(error.errno, error.strerror, error.filename) from None
        _clean_up(root, steps)
        raise
    try:
        _sync_folders(root, steps)
    finally:
        _clean_up(root, steps)


def _restage(root: str, step: _Step) -> None:
    """Keep the new content staged while undoing, so that a kill now can still be completed."""
    if step.after and not os.path.lexists(step.location(root, "new")):
        with contextlib.suppress(OSError):
            os.link(step.location(root), step.location(root, "new"))


def _read_journal(journal: IO[bytes], tree: WorkTree) -> tuple[str, list[_Step], bool]:
    content = journal.read(MAX_BASELINE_BYTES)
    head = content.partition(b"\n")[0]
    try:
        plan: Any = json.loads(head)
    except (ValueError, RecursionError):
        return "", [], False  # it was cut short before anything was staged
    try:
        steps = [_Step(*step) for step in plan["steps"]]
        is_ours = plan["seal"] == _seal(journal) and all(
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
    return str(plan.get("description")), steps, content.endswith(_COMMITTED)


def recover(root: str) -> str | None:
    """Settle a change that was interrupted. Returns its description if it has now been completed."""
    location, tree = os.path.join(root, JOURNAL), WorkTree(root)
    if not os.path.lexists(location):
        return None
    if not stat.S_ISREG(os.lstat(location).st_mode):
        raise KbcheckError(f"{JOURNAL} was not written by kbcheck", "delete it")
    with open(location, "rb") as journal:
        _lock(journal)
        description, steps, is_committed = _read_journal(journal, tree)
        pending = [step for step in steps if is_committed and _digest_at(step.location(root)) != step.after]
        can_finish = all(
            _digest_at(step.location(root)) == step.before
            and (not step.after or _digest_at(step.location(root, "new")) == step.after)
            for step in pending
        )
        # If a file was edited since, finishing would overwrite that edit, so the change is undone.
        for step in pending if can_finish else reversed(steps):
            if can_finish:
                _install(root, step)
            elif not step.before or _digest_at(step.location(root, "old")) == step.before:
                _undo(root, step)
        _clean_up(root, steps)
    _remove(location)
    return description if is_committed and can_finish else None
