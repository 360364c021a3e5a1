"""The rule about views that have fallen behind the records. Its check also finds the faults of `view-broken`."""

import hashlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from validator.claims.claim import VIEW, Result
from validator.items import Item
from validator.kb.snapshot import Snapshot
from validator.kb.source import Source
from validator.model import FAILS, WARNING, Fault
from validator.rules import claim_working
from validator.rules.base import NAMES, Rule, Tally, example
from validator.rules.claims import fault_of, passage

if TYPE_CHECKING:
    from validator.claims.views.judging import JudgedView

BROKEN = "view-broken"
COMMAND = "kbcheck refresh"
PARTS = example("accelerators", "acme-q7", "vram_gb: 96") | example("accelerators", "acme-q9", "vram_gb: 192")


def table(rows: str, field: str = "vram_gb") -> dict[str, str]:
    """Returns a document with one view, for the examples of these rules."""
    comment = f'<!-- kbcheck: rows = all("accelerator"); [Part] = record; [Memory] = {field} -->'
    return {"docs/parts.md": f"{comment}\n\n| Part | Memory |\n|---|---|\n| [[acme-q7]] | 96 GB |\n{rows}"}


WHOLE = table("| [[acme-q9]] | 192 GB |\n")


def has_views(source: Source, _: Tally) -> bool:
    """Says whether a record or a document has a view."""
    return any(page.views for _, page in source.pages)


def read(source: Source, tally: Tally) -> bool:
    """Says whether a source has a view, or is a working file, whose figures may rest on `all`."""
    return claim_working.read(source, tally) or has_views(source, tally)


def has_work(kb: Snapshot, item: Item, _: Any) -> bool:
    """Says whether an item may have something that `refresh` keeps true."""
    if not item.is_working:
        return True
    from validator.claims.dependents import may_read_anything

    return may_read_anything(kb, item.subject)


def _value(text: str, wanted: object) -> str:
    """A fault's value covers what is wanted, so that neither an old finding nor the baseline hides a new record."""
    return f"{text} {hashlib.blake2b(ascii(wanted).encode(), digest_size=6).hexdigest()}"


def view_fault(judged: "JudgedView") -> Fault:
    """Returns the fault of a stale view."""
    from validator.claims.views.results import REFRESH, what_refresh_does, wrong_places
    from validator.claims.views.rewriting import new_text

    place, source = judged.place, judged.reader.source
    assert place.span
    wanted = [[new_text(source, cell) for cell in row.cells] for row in judged.rows]
    return Fault(
        VIEW,
        place,
        judged.reader.item.key,
        _value(" ".join(source[slice(*place.span)].split()), wanted),
        f"this view is out of date: a refresh would {what_refresh_does(judged)}",
        help=REFRESH,
        related=wrong_places(judged),
        passage=passage(source, place.span),
        command=COMMAND,
    )


def figure_fault(kb: Snapshot, result: Result) -> Fault:
    """Returns the fault of a worked figure that rests on `all`, and fails."""
    fault = fault_of(result, kb.source(kb.by_address[result.claim.place.address]))
    help = f"it follows from all the records, so `{COMMAND}` rewrites it"
    return fault._replace(rule=VIEW, value=_value(fault.value, result.numbers), help=help, command=COMMAND)


def counted_figures(kb: Snapshot, path: str) -> Iterator[Result]:
    """Yields the results of a file's worked figures that rest on `all`."""
    from validator.claims.working.results import working_of

    return (each for own in working_of(kb, path).results.values() for each in own if each.rests_on_all)


def _broken_fault(judged: "JudgedView") -> Fault:
    assert judged.error
    place = judged.place._replace(span=judged.error.span or judged.place.span)
    statement = " ".join(judged.reader.source[slice(*place.span or (0, 0))].split())
    message = f"this view cannot be worked out: {judged.error.message}"
    return Fault(BROKEN, place, judged.reader.item.key, statement, message, help=judged.error.help)


def check(kb: Snapshot, item: Item, _: Any, tally: Tally) -> None:
    """Tallies the views of a record or a document, or those figures of a working file that rest on `all`."""
    if item.is_working:
        for result in counted_figures(kb, item.subject):
            tally.count(result.verdict)
            if result.verdict == FAILS:
                tally.faults.append(figure_fault(kb, result))
        return
    from validator.claims.views.judging import views_of
    from validator.claims.views.results import results_of_view

    for judged in views_of(kb, item):
        for result in results_of_view(judged):
            tally.count(result.verdict)
        if judged.error:
            tally.faults.append(_broken_fault(judged))
        elif judged.is_stale:
            tally.faults.append(view_fault(judged))


RULE = Rule(
    VIEW,
    WARNING,
    "A view no longer shows what the records say.",
    "A view is a table or a list whose comment says which records it shows. A figure whose working uses `all`, such "
    "as a count of records, is treated alike. `kbcheck refresh` brings them up to date. This is a warning, so that "
    "pull requests can leave views alone, and one job on the main branch can refresh them. If you write alone, make "
    "it an error.",
    failing=PARTS | table(""),
    passing=PARTS | WHOLE,
    needs=(NAMES,),
    read=read,
    check=check,
    has_work=has_work,
    reads_others=True,
)
