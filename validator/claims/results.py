"""Every result of one item, from every front end."""

from collections.abc import Iterator

from validator.claims.claim import Result
from validator.claims.copies.files import Copies
from validator.claims.copies.names import names_of
from validator.claims.declared.derived import derived_results, is_range_check
from validator.claims.declared.entries import DeclaredClaims
from validator.claims.prose.reader import read_claims
from validator.claims.tables.reader import table_totals
from validator.claims.working.results import working_of
from validator.items import Item
from validator.kb.snapshot import Snapshot
from validator.kb.subjects import Subjects
from validator.kb.text_limits import Pages
from validator.model import Place


def text_results(kb: Snapshot, item: Item, pages: Pages) -> Iterator[Result]:
    """Yields the results of an item's figures: those of its working first, and then what is read unaided in its `pages`."""
    yield from working_of(kb, item.path).results.get(item.address, ())
    if any(page.views for _, page in kb.source(item).pages):
        from validator.claims.views.results import view_results

        yield from view_results(kb, item)
    for at, page in pages:
        yield from read_claims(Place(item.address, at), page)
        yield from table_totals(Place(item.address, at), page)
    names = kb.shared(Subjects).among(kb.source(item).shared(names_of))
    yield from kb.shared(Copies).results(item, pages, names)
    yield from kb.shared(Copies).fitted_results(item, pages, names)


def data_results(kb: Snapshot, item: Item) -> Iterator[Result]:
    """Yields the results of a record's declared claims, and of the checks that the configuration derives for it."""
    if not item.type:
        return
    yield from kb.shared(DeclaredClaims).results(item)
    record = kb.record(item)
    for checks in record.type.checks_by_reach:
        yield from (
            result for check, result in derived_results(record, checks, kb) if not is_range_check(check)
        )


def results(kb: Snapshot, item: Item) -> list[Result]:
    """Returns the result of every claim of a record, a document or a working file, with no limit on its length."""
    if item.readable and item.is_working:
        return working_of(kb, item.subject).results.get(item.address, [])
    if not item.readable or item.subject != item.path:
        return []
    return [*text_results(kb, item, kb.source(item).pages), *data_results(kb, item)]
