"""Why a file cannot be read, and the limits past which kbcheck does not try."""

from decimal import Decimal, InvalidOperation

MAX_FILE_BYTES = 2 * 1024 * 1024
MAX_DEPTH = 100
MAX_DIGITS = 100
MAX_EXPONENT = 300
MAX_VALUES = 100_000


class ReadError(Exception):
    """A file is malformed. `start` and `end` are character offsets in its text."""

    rule = "file-syntax"

    def __init__(self, message: str, start: int = 0, end: int | None = None, help: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.start = start
        self.end = start + 1 if end is None else end
        self.help = help


class LimitError(ReadError):
    rule = "file-limit"


def too_large() -> LimitError:
    return LimitError(
        f"the file is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB",
        help="split it, or keep bulk data outside the records",
    )


def too_deep(offset: int) -> LimitError:
    return LimitError(f"values are nested deeper than the limit of {MAX_DEPTH} levels", offset)


def too_many_values(offset: int, cause: str = "the file holds") -> LimitError:
    return LimitError(f"{cause} more than the limit of {MAX_VALUES:,} values", offset)


def too_many_digits(start: int, end: int) -> LimitError:
    return LimitError(
        f"a number is past the limit of {MAX_DIGITS} digits or of an exponent of ±{MAX_EXPONENT}",
        start,
        end,
        help="quote it if it is a label rather than a quantity",
    )


def not_finite(text: str, start: int, end: int) -> ReadError:
    return ReadError(f"`{text}` is not a finite number", start, end, "write null for an unknown value")


def lone_surrogate(start: int, end: int) -> ReadError:
    return ReadError(
        "a string holds a lone surrogate, which is half of a character",
        start,
        end,
        "write the character itself, or both halves of its escape",
    )


def duplicate_key(key: str, start: int, end: int) -> ReadError:
    return ReadError(f"duplicate key `{key[:80]}`", start, end, "keep one of the two values")


def bounded_decimal(text: str, start: int = 0) -> Decimal:
    """A decimal with the digits that it was written with."""
    if len(text) <= MAX_DIGITS:
        try:
            number = Decimal(text)
        except InvalidOperation:
            pass
        else:
            if abs(number.adjusted()) <= MAX_EXPONENT:
                return number
    raise too_many_digits(start, start + len(text))
