"""The rule about totals, and about columns that follow from others."""

from validator.items import Item
from validator.kb.snapshot import Snapshot
from validator.kb.source import Source
from validator.kb.text_limits import bounded_pages
from validator.model import WARNING, Place
from validator.rules.base import NAMES, TEXT, Rule, Tally
from validator.rules.claims import subjects, tally_results


def _read(source: Source, tally: Tally) -> list[str] | None:
    """Judges the totals, and returns the names by which a table may turn out to be about records."""
    if not any(page.tables for _, page in source.pages):
        return None
    from validator.claims.copies.names import names_of
    from validator.claims.tables.reader import table_totals

    for at, page in tally.pages(source):
        tally_results(table_totals(Place(source.address, at), page), source, tally)
    return source.shared(names_of)


def _check(kb: Snapshot, item: Item, names: list[str], tally: Tally) -> None:
    from validator.claims.copies.files import Copies

    source = kb.source(item)
    results = kb.shared(Copies).fitted_results(item, source.shared(bounded_pages).pages, subjects(kb, names))
    tally_results(results, source, tally)


def _table(total: str) -> dict[str, str]:
    return {"docs/runs.md": f"| Run | Tokens |\n|---|---|\n| a | 210 |\n| b | 300 |\n| Total | {total} |\n"}


RULE = Rule(
    "claim-table",
    WARNING,
    "A total is not the sum of its parts, or a cell breaks the formula of its column.",
    "A row or a column headed `Total` is a sum. In a table about records, a column may also be a product, ratio, share, "
    "sum, difference or change of others, or relative to a baseline row. A row fails if it breaks a formula that three "
    "other rows fit. For any other table, `kbcheck work` offers the formula, for you to state.",
    failing=_table("610"),
    passing=_table("510"),
    needs=(NAMES,),
    read=_read,
    check=_check,
    has_work=lambda kb, _, names: bool(subjects(kb, names)),
    reads_others=True,
    value_is=TEXT,
    reads="cell",
    rank=lambda _: 0,
)
