"""What a path is, by the configuration: a record of some type, a document, or neither."""

import re
from functools import lru_cache

from validator.config.definitions import Config
from validator.config.globs import fold_suffix, glob_pattern, matches
from validator.items import WORKING, subject_of
from validator.syntax.formats import DATA_SUFFIXES

DOCUMENT_SUFFIXES = (".md", ".markdown", ".txt", ".text", ".rst")
_IS_DATA = f"(?=.*(?:{'|'.join(map(re.escape, DATA_SUFFIXES))})\\Z)"


@lru_cache(maxsize=256)
def _claim_pattern(glob: str) -> str:
    """Returns the pattern of the paths that a type's glob claims. A README that `things/*` sweeps up is no record."""
    return _IS_DATA + glob_pattern(glob) if glob.endswith("*") else glob_pattern(glob)


def claims(glob: str, path: str) -> bool:
    """Says whether a type's glob would claim a path, if no other came first."""
    return bool(re.fullmatch(_claim_pattern(glob), fold_suffix(path), re.DOTALL))


class Layout:
    """Tells what a path is by the configuration's globs. `owners` pairs each type's name with each of its globs."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self.owners = [(name, glob) for name, kind in config.types.items() for glob in kind.files]
        pattern = "|".join(f"({_claim_pattern(glob)})" for _, glob in self.owners)
        self._match = re.compile(pattern or "(?!)", re.DOTALL).fullmatch

    def is_excluded(self, path: str) -> bool:
        """Says whether `exclude` covers a path."""
        return bool(self._config.exclude) and matches(self._config.exclude, path)

    def owner(self, path: str) -> tuple[str, str] | None:
        """Returns the name of the type that claims a path, and the glob by which it does, or None."""
        if not (found := self._match(fold_suffix(path))):
            return None
        return self.owners[(found.lastindex or 1) - 1]

    def is_document(self, path: str) -> bool:
        """Says whether a path has a document's extension, and `documents` covers it."""
        return path.lower().endswith(DOCUMENT_SUFFIXES) and matches(self._config.documents, path)

    def is_companion(self, path: str) -> bool:
        """Says whether a path is the working of a record or a document, or a record's saved text."""
        subject = subject_of(path)
        return subject != path and (
            bool(self.owner(subject)) or (path.endswith(WORKING) and self.is_document(subject))
        )

    def subject_of(self, path: str) -> str:
        """Returns the path of the file that a working file or a saved text stands beside, or else the path itself."""
        return subject_of(path) if path.endswith(WORKING) or self.is_companion(path) else path

    def type_of(self, path: str) -> str | None:
        """Returns the name of a file's type, "" for a document or a companion, or None if it is not checked."""
        if self.is_excluded(path):
            return None
        if self.is_companion(path):
            return None if self.is_excluded(subject_of(path)) else ""
        if owner := self.owner(path):
            return owner[0]
        return "" if self.is_document(path) else None
