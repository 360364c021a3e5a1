"""Bytes to text and back, without losing the BOM or the line ends."""

import json
import re
from bisect import bisect_right

from validator.syntax.errors import MANY_RECORDS, ONE_RECORD, Limits, ReadError, too_large

LINE_END = re.compile(r"\r\n|\r|\n")


def decode(content: bytes, limits: Limits = ONE_RECORD) -> str:
    """Returns the text of UTF-8, UTF-16 or UTF-32 bytes. Raises `ReadError` if they are invalid or too many."""
    if len(content) > limits.size:
        raise too_large(limits)
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        offset = len(error.object[: error.start].decode(error.encoding, "replace").removeprefix("\ufeff"))
        message = f"the file is not valid {error.encoding.upper()}: byte 0x{error.object[error.start]:02X} is no character there"
        if error.encoding == "utf-8" and (
            meant := error.object[error.start : error.start + 1].decode("cp1252", "ignore")
        ):
            message += f", and looks like Windows-1252 for `{meant}`"
        raise ReadError(message, offset, help="save the file as UTF-8") from None


def decode_lossy(content: bytes, limits: Limits = MANY_RECORDS) -> str:
    """Returns the text to show in an excerpt, even where `decode` refuses; "" for a file that is too large."""
    return "" if len(content) > limits.size else content.decode(json.detect_encoding(content), "replace")


def encode_like(content: bytes, text: str) -> bytes:
    """Returns the text as bytes in the encoding of `content`, with its BOM if it has one."""
    name = json.detect_encoding(content)
    if name in ("utf-16", "utf-32"):  # these would write the machine's byte order
        return f"\ufeff{text}".encode(name + ("-le" if content[0] == 0xFF else "-be"))
    return text.encode(name)


class Lines:
    """Turns character offsets into lines and columns."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._starts = [0, *(match.end() for match in LINE_END.finditer(text))]

    def position(self, offset: int) -> tuple[int, int]:
        """Returns the line and the column of an offset, both counted from 1."""
        line = bisect_right(self._starts, offset)
        return line, offset - self._starts[line - 1] + 1

    def start(self, line: int) -> int:
        """Returns the offset at which a line starts. A line out of range counts as the first or the last."""
        return self._starts[min(max(line, 1), len(self._starts)) - 1]

    def slice(self, line: int, column: int, length: int) -> str:
        """Returns at most `length` characters of a line from a column on, without the line end."""
        start = self._starts[line - 1] + column - 1
        end = self._starts[line] if line < len(self._starts) else len(self.text)
        return self.text[start : min(end, start + length)].rstrip("\r\n")
