"""Keeps a checkout's files from being imported. It imports only what the interpreter has already loaded."""

import os
import sys


class ForeignImportsBarred:
    """Takes the working folder, and any others given, off the import path for a `with` block.

    `python -m` and `python -c` put the working folder there.
    """

    def __init__(self, *folders: "str | os.PathLike[str] | None") -> None:
        self._barred = {os.path.realpath(folder) for folder in (".", *folders) if folder is not None}
        self._removed: list[tuple[int, str]] = []

    def __enter__(self) -> None:
        self._removed = [
            (at, entry) for at, entry in enumerate(sys.path) if os.path.realpath(entry) in self._barred
        ]
        for at, _ in reversed(self._removed):
            del sys.path[at]

    def __exit__(self, *_: object) -> None:
        for at, entry in self._removed:
            sys.path.insert(at, entry)
