"""The rule about figures that repeat a field, and about cells under a stated formula."""

from typing import NamedTuple

from validator.items import Item
from validator.kb.snapshot import Snapshot
from validator.kb.source import Source
from validator.kb.text_limits import bounded_pages
from validator.model import WARNING
from validator.rules.base import NAMES, TEXT, Rule, Tally, example
from validator.rules.claims import subjects, tally_results

_PART = example("accelerators", "amd-instinct-mi350x", "tdp_w: 1000")


class _Read(NamedTuple):
    names: list[str]
    needs_no_name: bool  # it speaks of itself, or states a formula


def _read(source: Source, tally: Tally) -> _Read | None:
    if not (pages := tally.pages(source)):
        return None
    from validator.claims.copies.names import SPEAKS_OF_ITSELF, names_of

    has_own = bool(source.record) and any(SPEAKS_OF_ITSELF.search(page.prose) for _, page in pages)
    if not has_own and any(page.comments for _, page in pages):
        from validator.claims.tables.comments import formulas_by_table

        has_own = any(formulas_by_table(page) for _, page in pages)
    return _Read(source.shared(names_of), has_own)


def _has_work(kb: Snapshot, _: Item, collected: _Read) -> bool:
    names, needs_no_name = collected
    return needs_no_name or bool(subjects(kb, names))


def _check(kb: Snapshot, item: Item, collected: _Read, tally: Tally) -> None:
    from validator.claims.copies.files import Copies

    names, _ = collected
    source = kb.source(item)
    results = kb.shared(Copies).results(item, source.shared(bounded_pages).pages, subjects(kb, names))
    tally_results(list(results), source, tally)


RULE = Rule(
    "claim-fact",
    WARNING,
    "Text gives a figure for a record that the record contradicts.",
    "A figure in prose or in a table's cell is tied to the field that it repeats, or to the fields that "
    "it is computed from. The cue words are in the configuration. Where the subject or the field is in "
    "doubt, the claim is unchecked. A cell that breaks the formula stated above its table is an error, unless you set "
    "this rule's severity, and so is a formula that cannot be read.",
    failing=_PART | {"docs/power.md": "The MI350X has a 750W TDP.\n"},
    passing=_PART | {"docs/power.md": "The MI350X has a 1,000W TDP.\n"},
    needs=(NAMES,),
    read=_read,
    check=_check,
    has_work=_has_work,
    reads_others=True,
    value_is=TEXT,
    reads="copy",
    # Of a record's own field, any other finding says more.
    rank=lambda fault: -2 if any(place.address == fault.place.address for place, _ in fault.related) else 1,
)
