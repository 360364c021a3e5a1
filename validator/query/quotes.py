"""Answers "who repeats this record's figures?"."""

from collections.abc import Iterator
from typing import NamedTuple

from validator.claims.claim import WORKING
from validator.claims.copies.files import Copies
from validator.claims.copies.names import names_of
from validator.claims.copies.slots import slots_of
from validator.claims.dependents import Dependent, field_dependents
from validator.claims.places import place_set
from validator.claims.printings import printed_results
from validator.engine.locate import Locator
from validator.items import SAVED_TEXT, Item
from validator.kb.snapshot import Snapshot
from validator.kb.subjects import Subjects
from validator.model import FieldPath, KbcheckError, did_you_mean, format_field, join_words, quote
from validator.query.lookup import find_record


class Copy(NamedTuple):
    """A place that repeats or is computed from the `quotes` fields. `record` and `field` hold its text."""

    verdict: str
    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    record: str | None
    field: str | None
    text: str
    quotes: tuple[str, ...]
    is_computed: bool
    working: str


def _names(at: FieldPath) -> set[str]:
    """Returns the names for a field: `flops[2].tflops` is also `flops.tflops`, `flops[2]`, `flops` and `tflops`."""
    starts = (at[:size] for size in range(1, len(at) + 1))
    return {
        str(at[-1]),
        *(format_field(start, indices=indices) for start in starts for indices in (True, False)),
    }


def _require_field(kb: Snapshot, record: Item, field: str) -> None:
    slots = slots_of(kb.record(record), with_computed=False)
    known = {each for slot in slots for each in _names(slot.fields[0])}
    if field not in known:
        fields = join_words(dict.fromkeys(slot.name for slot in slots), limit=30)
        raise KbcheckError(
            f"{record.key} has no figure in {quote(field)}",
            did_you_mean(field, known) or f"it has {fields or 'none'}",
        )


def _copy(kb: Snapshot, locator: Locator, dependent: Dependent) -> Copy:
    result, sources, is_direct = dependent
    place = result.claim.place
    item = kb.by_address[place.address]
    return Copy(
        result.verdict,
        item.path,
        *locator.region(place),
        item.key,
        format_field(place.at or ()) or None,
        result.claim.text_in(kb.source(item)),
        tuple(format_field(source.at or ()) for source in sources),
        not (is_direct and result.claim.is_copy),
        result.explain().calculation,
    )


def _read_from(kb: Snapshot, locator: Locator, source: Item) -> Iterator[Copy]:
    """Yields each figure that is read from a record's saved text."""
    if source.address + SAVED_TEXT not in kb.files:
        return
    for result, printing in printed_results(kb, kb.items):
        if printing.source == source.address:
            copy = _copy(kb, locator, Dependent(result, [], True))
            yield copy._replace(quotes=(printing.where,), is_computed=not result.is_printed)


def list_copies(kb: Snapshot, name: str, field: str | None) -> tuple[Item, list[Copy]]:
    """Returns the record that a name means, and each place that repeats its fields, or one of them, or computes from them.

    A source also has the figures that are read from its saved text.
    """
    if not (record := find_record(kb, name)).readable:
        raise KbcheckError(f"{record.path} cannot be read", "`kbcheck check` says why")
    found = field_dependents(kb, [record])
    if field is not None:
        _require_field(kb, record, field)
        found = [each for each in found if any(field in _names(source.at or ()) for source in each.sources)]
    # A figure is listed once: by its working, or else by the first field that it fits.
    worked = place_set(each.result.claim.place for each in found if each.result.claim.rule == WORKING)
    found = [
        each for each in found if each.result.claim.rule == WORKING or each.result.claim.place not in worked
    ]
    locator = Locator(kb.read)
    copies = [
        _copy(kb, locator, each)
        for each in {each.result.claim.place: each for each in reversed(found)}.values()
    ]
    if field is None:
        copies += _read_from(kb, locator, record)
    return record, sorted(copies, key=lambda copy: (copy.path, copy.line, copy.column))


def quoted_by(kb: Snapshot, item: Item) -> set[str]:
    """Returns the keys of the other records whose figures an item repeats."""
    named = kb.shared(Subjects).among(kb.source(item).shared(names_of))
    results = kb.shared(Copies).tied_to(
        item, {address for subject in named.values() for address in subject.addresses}
    )
    fields = (each.place for result in results for each in result.inputs() if each.place.span is None)
    return {kb.node_of(kb.by_address[place.address]) for place in fields} - {kb.node_of(item)}
