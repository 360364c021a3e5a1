"""Works out lines, columns and excerpts, only for what is shown."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

from validator.claims.claim import Result
from validator.config.definitions import Config
from validator.engine.gate import fault_severity
from validator.kb.snapshot import Snapshot
from validator.model import Fault, Finding, Place, Related, format_field
from validator.syntax.document import Document
from validator.syntax.encoding import Lines, decode_lossy
from validator.syntax.errors import MANY_RECORDS, ReadError

_EXCERPT_BEFORE, _EXCERPT_WIDTH = 30, 170


class Region(NamedTuple):
    """A stretch of a file. Lines and columns start at 1, and the end is exclusive."""

    line: int
    column: int
    end_line: int
    end_column: int


class LocatedClaim(NamedTuple):
    """A numeric claim. `verdict` is `holds`, `fails` or `unchecked`."""

    rule: str
    verdict: str
    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    record: str | None
    field: str | None
    text: str
    working: str
    hint: str
    inputs: tuple[Related, ...]


class Locator:
    """Turns places into lines and columns, by reading their files again."""

    def __init__(
        self, read: Callable[[str], bytes], progress: Callable[[str, int, int], None] | None = None
    ) -> None:
        self._progress = progress
        self._read = read
        self._open = lru_cache(maxsize=64)(self._open_uncached)

    def _open_uncached(self, path: str) -> tuple[Document, Lines]:
        try:
            text = decode_lossy(self._read(path))
        except ReadError:
            text = ""
        return Document(path, text, MANY_RECORDS), Lines(text)

    def region(self, place: Place) -> Region:
        """Returns the lines and columns of a place."""
        if place.at is None and place.span is None:
            if place.address == place.path:
                return Region(1, 1, 1, 1)
            place = place._replace(at=(), on_key=True)
        document, lines = self._open(place.path)
        span = place.span or (0, 0)
        if (at := place.in_file) is not None:
            try:
                span = document.locate(at, place.span, on_key=place.on_key or not place.at)
            except (ReadError, ValueError, LookupError):
                span = (0, 0)  # the file has changed since it was checked
        start = min(span[0], len(document.text))
        end = start + len(document.text[start : span[1]].rstrip("\r\n" if place.at is None else " \t\r\n"))
        return Region(*lines.position(start), *lines.position(end))

    def related(self, places: Iterable[tuple[Place, str]]) -> tuple[Related, ...]:
        """Returns where each of these places starts, with its message."""
        found = []
        for place, message in places:
            region = self.region(place)
            found.append(Related(place.path, region.line, region.column, message))
        return tuple(found)

    def finding(self, fault: Fault, config: Config) -> Finding:
        """Returns a fault as a finding, with its position, its severity and an excerpt."""
        place = fault.place
        region = self.region(place)
        excerpt = ""
        excerpt_column = 1
        if place.at is not None or place.span is not None or place.address != place.path:
            if region.column > 2 * _EXCERPT_BEFORE:
                excerpt_column = region.column - _EXCERPT_BEFORE
            _, lines = self._open(place.path)
            excerpt = lines.slice(region.line, excerpt_column, _EXCERPT_WIDTH)
        return Finding(
            fault.rule,
            fault_severity(fault, config),
            place.path,
            *region,
            fault.record,
            format_field(place.at) if place.at else None,
            fault.value,
            fault.message,
            fault.candidates,
            fault.fixable,
            fault.label,
            fault.help,
            self.related(fault.related),
            excerpt,
            excerpt_column,
            fault.command,
        )

    def findings(self, faults: Iterable[Fault], config: Config) -> list[Finding]:
        """Returns these faults as findings, sorted by file and position."""
        ordered = sorted(faults, key=lambda fault: fault.place.path)
        found = []
        for fault in ordered:
            found.append(self.finding(fault, config))
            if self._progress:
                self._progress("Locating", len(found), len(ordered))
        return sorted(found, key=lambda f: (f.path, f.line, f.column, f.rule, f.field or "", f.message))

    def claim(self, kb: Snapshot, result: Result) -> LocatedClaim:
        """Returns a result as `kbcheck claims` lists it. What is inherited is shown where it is written."""
        item = kb.by_address[result.claim.place.address]
        place, explanation = kb.held(result.claim.place), result.explain()
        return LocatedClaim(
            result.claim.rule,
            result.verdict,
            place.path,
            *self.region(place),
            item.key,
            format_field(place.at or ()) or None,
            result.claim.text_in(kb.source(item)),
            explanation.calculation,
            explanation.hint,
            self.related((kb.held(each), note) for each, note in result.listed_inputs()),
        )
