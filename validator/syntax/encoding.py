"""Bytes to text and back, without losing the BOM or the line ends."""

import codecs
import re
from bisect import bisect_right
from typing import NamedTuple

from validator.syntax.errors import MAX_FILE_BYTES, ReadError, too_large

_BOMS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
# Without a BOM, the zero bytes around a first ASCII character give a wide encoding away.
_ZERO_PATTERNS = (
    (rb"\0\0\0[^\0]", "utf-32-be"),
    (rb"[^\0]\0\0\0", "utf-32-le"),
    (rb"\0[^\0]", "utf-16-be"),
    (rb"[^\0]\0", "utf-16-le"),
)
LINE_END = re.compile(r"\r\n|\r|\n")


class Encoding(NamedTuple):
    name: str
    bom: bytes

    def encode(self, text: str) -> bytes:
        return self.bom + text.encode(self.name)


_PLAIN = Encoding("utf-8", b"")


def detect(content: bytes) -> Encoding:
    if content[:1] < b"\x80" and b"\0" not in content[:2]:
        return _PLAIN
    for bom, name in _BOMS:
        if content.startswith(bom):
            return Encoding(name, bom)
    for pattern, name in _ZERO_PATTERNS:
        if re.match(pattern, content):
            return Encoding(name, b"")
    return _PLAIN


def decode(content: bytes, *, bounded: bool = True) -> str:
    if bounded and len(content) > MAX_FILE_BYTES:
        raise too_large()
    name, bom = detect(content)
    body = content[len(bom) :]
    try:
        return body.decode(name)
    except UnicodeDecodeError as error:
        offset = len(body[: error.start].decode(name, "replace"))
        message = f"the file is not valid {name.upper()}"
        if name == "utf-8":
            byte = body[error.start : error.start + 1]
            meant = byte.decode("cp1252", "ignore")
            message += f": byte 0x{byte.hex().upper()}"
            message += f" looks like Windows-1252 for `{meant}`" if meant else " is no character"
        raise ReadError(message, offset, help="save the file as UTF-8") from None


def decode_lossy(content: bytes, *, bounded: bool = True) -> str:
    """The text to show in an excerpt, even where `decode` refuses."""
    if bounded and len(content) > MAX_FILE_BYTES:
        return ""
    name, bom = detect(content)
    return content[len(bom) :].decode(name, "replace")


class Lines:
    """Turns character offsets into lines and columns."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._starts = [0, *(match.end() for match in LINE_END.finditer(text))]

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._starts, offset)
        return line, offset - self._starts[line - 1] + 1

    def start(self, line: int) -> int:
        return self._starts[min(max(line, 1), len(self._starts)) - 1]

    def slice(self, line: int, column: int, length: int) -> str:
        start = self._starts[line - 1] + column - 1
        end = self._starts[line] if line < len(self._starts) else len(self.text)
        return self.text[start : min(end, start + length)].rstrip("\r\n")
