"""How much of one file's text is read, so that a generated file cannot stall the gate."""

import itertools
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from validator.kb.source import Source
from validator.model import Fault, FieldPath, Place
from validator.syntax.errors import LimitError

if TYPE_CHECKING:
    from validator.text.page import Page

MAX_FIGURES, MAX_FINDINGS = 75_000, 5_000
_FIGURES, _FINDINGS = "figures", "findings"
_NUMERAL = re.compile(r"[0-9](?<![0-9][0-9])(?<![0-9][.,][0-9])(?<![^\Wx][0-9])")

Pages = list[tuple[FieldPath | None, "Page"]]


class Bounded(NamedTuple):
    """The pages that are read, and the fault that says so if they are cut short."""

    pages: Pages
    fault: Fault | None = None


def too_many_findings(place: Place, record: str | None) -> Fault:
    """Returns the fault which says that a file has reached the limit of findings."""
    message = f"the file has reached the limit of {MAX_FINDINGS:,} findings, so from here on it is not fully checked"
    return Fault(LimitError.rule, place, record, _FINDINGS, message, help="mend those, or split the file")


def paths_cut_short(faults: Iterable[Fault]) -> set[str]:
    """Returns the paths of the files that these faults show to be past the limit of figures or of findings."""
    return {f.place.path for f in faults if f.rule == LimitError.rule and f.value in (_FIGURES, _FINDINGS)}


def bounded_pages(source: Source) -> Bounded:
    """Returns a source's pages, up to the last figure that the limit lets be read."""
    room = MAX_FIGURES
    if sum(len(page.prose) for _, page in source.pages) > room:
        for index, (at, page) in enumerate(source.pages):
            found = list(itertools.islice(_NUMERAL.finditer(page.prose), room + 1))
            if (room := room - len(found)) < 0:
                page = page.up_to(found[-1].start())
                message = f"the file holds more than the limit of {MAX_FIGURES:,} figures, so from here on none is checked"
                place = Place(source.address, at, (len(page.prose), len(page.prose) + 1))
                fault = Fault(LimitError.rule, place, source.key, _FIGURES, message, help="split the file")
                return Bounded([*source.pages[:index], (at, page)], fault)
    return Bounded(source.pages)
