"""Changes as a patch that `git apply` takes, byte for byte."""

import difflib
import os
import re
from collections.abc import Iterable, Iterator
from typing import Any

from validator.model import FileChange

_LINE = re.compile(rb"[^\n]*\n|[^\n]+")
_FEW_LINES = 64


def _name(side: str, path: str) -> bytes:
    name = os.fsencode(side + path)
    quoted = re.sub(rb"[^ !#-\[\]-~]|#(?=#)", lambda match: b"\\%03o" % match.group()[0], name)
    return name if quoted == name else b'"' + quoted + b'"'


class _Matcher(difflib.SequenceMatcher[bytes]):
    """Compares lines with rapidfuzz, since difflib's own search is quadratic in a long list of like records."""

    def __init__(self, before: list[bytes], after: list[bytes]) -> None:
        self._sides = before, after

    def get_opcodes(self) -> list[Any]:
        from rapidfuzz.distance import Levenshtein

        return Levenshtein.opcodes(*self._sides, score_hint=_FEW_LINES).as_list()


def _range(start: int, end: int) -> bytes:
    return b"%d" % end if end - start == 1 else b"%d,%d" % (start + (end > start), end - start)


def _header_name(name: bytes) -> bytes:
    """Returns a name for a `---` or `+++` line, where git ends one that holds a space with a tab."""
    return name + b"\t" if b" " in name else name


def _hunks(before: bytes, after: bytes, old: bytes, new: bytes) -> Iterator[bytes]:
    if before == after:
        return
    yield b"--- %b\n+++ %b\n" % (_header_name(old), _header_name(new))
    was, now = _LINE.findall(before), _LINE.findall(after)
    for group in _Matcher(was, now).get_grouped_opcodes():
        _, start, _, new_start, _ = group[0]
        _, _, end, _, new_end = group[-1]
        yield b"@@ -%b +%b @@\n" % (_range(start, end), _range(new_start, new_end))
        for tag, start, end, new_start, new_end in group:
            if tag == "equal":
                lines = [b" " + line for line in was[start:end]]
            else:
                lines = [b"-" + line for line in was[start:end]]
                lines += [b"+" + line for line in now[new_start:new_end]]
            for line in lines:
                yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def render_patch(changes: Iterable[FileChange], prefix: str = "") -> bytes:
    """Returns the changes as one git patch.

    `prefix` makes paths relative to the top of the repository, as git has them.
    """
    changes = list(changes)
    contents = {change.path: change.before for change in changes}
    moved = {change.moved_from for change in changes}
    lines = []
    for path, before, after, moved_from in changes:
        if path in moved:
            continue
        old, new = _name("a/", prefix + (moved_from or path)), _name("b/", prefix + path)
        lines.append(b"diff --git %b %b\n" % (old, new))
        if moved_from:
            before = contents[moved_from]
            lines.append(
                b"rename from %b\nrename to %b\n" % (_name("", prefix + moved_from), _name("", prefix + path))
            )
        elif before is None or after is None:
            lines.append(b"%b file mode 100644\n" % (b"new" if before is None else b"deleted"))
        lines += _hunks(
            before or b"",
            after or b"",
            b"/dev/null" if before is None else old,
            b"/dev/null" if after is None else new,
        )
    return b"".join(lines)
