"""The steps of a change on disk: stage a file beside its place, install it, or put the old one back."""

import contextlib
import os
import stat
from collections.abc import Sequence
from typing import IO, NamedTuple

from validator.model import FileChange, KbcheckError
from validator.syntax.errors import ReadError
from validator.workspace.baseline_file import MAX_BASELINE_BYTES
from validator.workspace.tree import NO_FOLLOW, WorkTree, digest_of, read_regular_file


class Step(NamedTuple):
    """The change of one file, with its digests before and after; None where it does not exist."""

    path: str
    before: str | None
    after: str | None
    number: int

    def location(self, root: str, role: str = "") -> str:
        """Returns where the file is on disk, or where its staged copy is for the role "new" or "old"."""
        folder, name = os.path.split(os.path.join(root, self.path))
        return os.path.join(folder, f".kbcheck-{role}-{self.number}" if role else name)


def digest_at(location: str) -> str | None:
    """Returns a file's digest, None if it does not exist, or "unreadable". A link is not followed."""
    try:
        return digest_of(read_regular_file(location, MAX_BASELINE_BYTES, NO_FOLLOW))
    except FileNotFoundError:
        return None
    except (OSError, ReadError):
        return "unreadable"


def remove(location: str) -> None:
    """Deletes a file, if it exists."""
    with contextlib.suppress(FileNotFoundError, NotADirectoryError):
        os.unlink(location)


def append_durably(file: IO[bytes], content: bytes) -> None:
    """Writes to an open file, and waits until the bytes are on the disk."""
    file.write(content)
    file.flush()
    os.fsync(file.fileno())


def _stage(location: str, content: bytes, like: str) -> None:
    """Writes a new file, with the mode and if possible the owner of the file `like`."""
    remove(location)
    with open(location, "xb") as file:
        if os.path.exists(like):
            status = os.stat(like)
            if hasattr(os, "chown"):
                with contextlib.suppress(OSError):
                    os.chown(location, status.st_uid, status.st_gid)
            os.chmod(location, stat.S_IMODE(status.st_mode))
        append_durably(file, content)


def require_writable(tree: WorkTree, step: Step, *, is_link: bool) -> None:
    """Raises `KbcheckError` if a step's file is read-only, is a link, or lies outside the root or in `.git`."""
    location = step.location(tree.root)
    if is_link or not tree.is_safe_folder(step.path.rpartition("/")[0]):
        raise KbcheckError(
            f"{step.path} is reached through a symbolic link, so nothing was changed",
            "put the file itself there",
        )
    if step.before and os.path.exists(location) and not os.access(location, os.W_OK):
        raise KbcheckError(
            f"{step.path} is read-only, so nothing was changed", "make it writable, and run again"
        )


def require_unchanged(root: str, step: Step) -> None:
    """Raises `KbcheckError` if a step's file is no longer as it was when the change was planned."""
    if digest_at(step.location(root)) != step.before:
        raise KbcheckError(f"{step.path} was edited meanwhile, so nothing was changed", "run again")


def stage_all(root: str, steps: Sequence[Step], changes: Sequence[FileChange]) -> None:
    """Puts each file's new content, and a copy of its old content, beside it under hidden names."""
    for step, change in zip(steps, changes, strict=True):
        location = step.location(root)
        os.makedirs(os.path.dirname(location), exist_ok=True)
        require_unchanged(root, step)
        if change.after is not None:
            _stage(
                step.location(root, "new"), change.after, os.path.join(root, change.moved_from or change.path)
            )
        if change.before is not None:
            remove(step.location(root, "old"))
            try:
                os.link(location, step.location(root, "old"))
            except OSError:
                _stage(step.location(root, "old"), change.before, location)
    sync_folders(root, steps)


def install(root: str, step: Step) -> None:
    """Moves a step's staged content into place, or deletes the file if the step removes it."""
    if step.after:
        os.replace(step.location(root, "new"), step.location(root))
    else:
        remove(step.location(root))


def restage(root: str, step: Step) -> None:
    """Stages the new content again before an undo, so that a run killed now can still be completed."""
    if step.after and not os.path.lexists(step.location(root, "new")):
        with contextlib.suppress(OSError):
            os.link(step.location(root), step.location(root, "new"))


def undo(root: str, step: Step) -> None:
    """Puts a step's file back as it was, unless it was never installed or has been edited since."""
    if digest_at(step.location(root)) != step.after:
        return  # it was never installed, or has been edited since
    if step.before:
        os.replace(step.location(root, "old"), step.location(root))
    else:
        remove(step.location(root))


def clean_up(root: str, steps: Sequence[Step]) -> None:
    """Deletes the staged copies of these steps."""
    for step in steps:
        remove(step.location(root, "new"))
        remove(step.location(root, "old"))


def sync_folders(root: str, steps: Sequence[Step]) -> None:
    """Flushes the folders of these steps to the disk, where the system can."""
    for folder in {os.path.dirname(step.location(root)) for step in steps}:
        with contextlib.suppress(OSError):  # not every system can sync a folder
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
