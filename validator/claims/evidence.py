"""The fields that `needs-evidence` makes figures of, and the derived checks that account for them."""

from collections.abc import Iterator

from validator.calc.figure import Figure
from validator.claims.claim import Result
from validator.claims.compare import EQUALS
from validator.claims.declared.derived import derived_results
from validator.claims.working.fields import field_figure, is_number
from validator.items import Item, field_values
from validator.kb.snapshot import Snapshot
from validator.kb.source import Source
from validator.model import FAILS, HOLDS, Place
from validator.text.whole_figures import whole_figure

_LONGEST_FIGURE = 48


def fields_needing_evidence(source: Source) -> Iterator[tuple[Place, Figure]]:
    """Yields each number in or below a record's own fields that need evidence. One that is saved as text counts too."""
    if not (record := source.record):
        return
    for field in record.type.needs_evidence:
        for at, value in field_values(source.own, f"{field}.**"):
            if is_number(value):
                yield Place(record.address, at), field_figure(record, at)
            elif isinstance(value, str) and len(value) <= _LONGEST_FIGURE and (figure := whole_figure(value)):
                yield Place(record.address, at, figure.span), figure


def checks_of_fields(kb: Snapshot, item: Item) -> Iterator[Result]:
    """Yields the results of the derived checks that say something of a field's evidence.

    A limit vouches for no one value, and neither does a check that lacks an input, unless it would read a source.
    """
    record = kb.record(item)
    for checks in record.type.checks_by_reach:
        for check, result in derived_results(record, checks, kb):
            is_equation = any(relation == EQUALS for relation, _ in check.expectations)
            has_a_say = result.verdict == HOLDS or check.reads_sources
            if result.verdict == FAILS or (is_equation and has_a_say):
                yield result
