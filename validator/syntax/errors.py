"""Why a file cannot be read, and the limits past which kbcheck does not try."""

import re
import sys
from decimal import Decimal, InvalidOperation
from typing import NamedTuple

MAX_DEPTH = 100
MAX_DIGITS = 100
MAX_EXPONENT = 300
_CONFLICT = re.compile(r"^(?:<{7}|>{7})(?: .*|\r?)$", re.MULTILINE)


class Limits(NamedTuple):
    """The most bytes (`size`) and the most values that a file may hold."""

    size: int
    values: int
    is_lenient: bool = False  # a bad value becomes `Unreadable`, and the rest is read


class Unreadable(NamedTuple):
    """What stands for one bad value in a file whose other values are still read."""

    message: str
    help: str


ONE_RECORD = Limits(size=2 * 2**20, values=100_000)
MANY_RECORDS = Limits(size=32 * 2**20, values=2_000_000, is_lenient=True)
SAVED = Limits(size=32 * 2**20, values=0)
# Only kbcheck's own files go unbounded: a baseline grows with the knowledge base.
UNBOUNDED = Limits(sys.maxsize, sys.maxsize)
MAX_FILE_BYTES = MANY_RECORDS.size


class ReadError(Exception):
    """A file is malformed. `start` and `end` are character offsets in its text."""

    rule = "file-syntax"

    def __init__(self, message: str, start: int = 0, end: int | None = None, help: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.start = start
        self.end = start + 1 if end is None else end
        self.help = help

    def in_place(self, limits: Limits) -> Unreadable:
        """Returns what stands for the bad value, or raises this error if the whole file is to be refused."""
        if not limits.is_lenient or isinstance(self, LimitError):
            raise self
        return Unreadable(self.message, self.help)


class LimitError(ReadError):
    """A file is past one of the limits, and is refused whole."""

    rule = "file-limit"


def conflict_marker(text: str) -> ReadError | None:
    """Returns the error for the first git conflict marker in the text, or None if it has none."""
    if ("<<<<<<<" in text or ">>>>>>>" in text) and (match := _CONFLICT.search(text)):
        return ReadError(
            "the file holds git conflict markers", match.start(), match.start() + 7, "finish the merge"
        )
    return None


def too_large(limits: Limits) -> LimitError:
    """Returns the error for a file with too many bytes."""
    return LimitError(
        f"the file is larger than the limit of {limits.size // 2**20} MiB",
        help="split it, or keep bulk data outside the records",
    )


def too_deep(offset: int) -> LimitError:
    """Returns the error for values that are nested too deeply."""
    return LimitError(f"values are nested deeper than the limit of {MAX_DEPTH} levels", offset)


def too_many_values(offset: int, limits: Limits, cause: str = "the file holds") -> LimitError:
    """Returns the error for a file with too many values. `cause` opens the message."""
    return LimitError(f"{cause} more than the limit of {limits.values:,} values", offset)


def too_many_digits(start: int, end: int) -> LimitError:
    """Returns the error for a number with too many digits, or with an exponent out of range."""
    return LimitError(
        f"a number is past the limit of {MAX_DIGITS} digits or of an exponent of ±{MAX_EXPONENT}",
        start,
        end,
        help="quote it if it is a label rather than a quantity",
    )


def not_finite(text: str, start: int, end: int) -> ReadError:
    """Returns the error for an infinity or a NaN."""
    return ReadError(f"`{text}` is not a finite number", start, end, "write null for an unknown value")


def lone_surrogate(start: int, end: int) -> ReadError:
    """Returns the error for a string that holds half of a surrogate pair."""
    return ReadError(
        "a string holds a lone surrogate, which is half of a character",
        start,
        end,
        "write the character itself, or both halves of its escape",
    )


def duplicate_key(key: str, start: int, end: int) -> ReadError:
    """Returns the error for a key that a mapping has twice."""
    return ReadError(f"duplicate key `{key[:80]}`", start, end, "keep one of the two values")


def bounded_decimal(text: str, start: int = 0) -> Decimal:
    """Returns a decimal with the digits that it was written with. Raises `LimitError` past the limits."""
    if len(text) <= MAX_DIGITS:
        try:
            number = Decimal(text)
        except InvalidOperation:
            pass
        else:
            if abs(number.adjusted()) <= MAX_EXPONENT:
                return number
    raise too_many_digits(start, start + len(text))
