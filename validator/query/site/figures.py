"""What the report says of an item's figures, conditions and views. It is plain data, which the cache can hold."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

from validator.claims.claim import Result
from validator.claims.figures import Account
from validator.claims.search import has_comments
from validator.claims.states import figures, topic_for_states
from validator.claims.working.results import working_of
from validator.engine.locate import Locator
from validator.engine.remembering import remembered_results
from validator.items import Item
from validator.kb.change import Change
from validator.kb.scopes import Printing
from validator.kb.snapshot import Snapshot
from validator.model import Place, revived_place

_MOST_INPUTS = 50
_EXCERPT_REACH = 120

# Each place that a result was worked out from, with its words.
Inputs = Sequence[tuple[Place, str]]


class Printed(NamedTuple):
    """A figure as the source at the address `source` prints it, on a `line` of the saved text at `path`.

    `where` is its cell's labels or its sentence. `before` and `after` are what stands around it on that line.
    """

    source: str
    path: str
    line: int
    where: str
    before: str
    text: str
    after: str


class Figure(NamedTuple):
    """A figure's `Account` in plain words."""

    place: Place
    text: str
    state: str
    name: str
    working: str
    inputs: Inputs = ()
    printed: Sequence[Printed] = ()


class Statement(NamedTuple):
    """A condition of a working file, or a view as a whole, with its verdict."""

    place: Place
    verdict: str
    working: str
    inputs: Inputs


class Accounted(NamedTuple):
    """The figures of one item, and its `statements`: a working file's conditions, or a text's views."""

    figures: list[Figure]
    statements: list[Statement]


def _inputs(kb: Snapshot, result: Result) -> Inputs:
    found = []
    inputs = result.inputs()
    for each in itertools.islice(inputs, _MOST_INPUTS):
        note = each.note or " ".join(kb.text_at(each.place)[slice(*each.place.span or (None,))].split())
        found.append((kb.held(each.place), note))
    if first_left_out := next(inputs, None):
        found.append((kb.held(first_left_out.place), "and more, from here on"))
    return found


def _printed(kb: Snapshot, locator: Locator, printing: Printing) -> Printed:
    text, (start, _) = kb.text_at(printing.place), printing.place.span or (0, 0)
    before = text[max(start - _EXCERPT_REACH, 0) : start].rpartition("\n")[2]
    rest = text[start : start + _EXCERPT_REACH].partition("\n")[0].rstrip()
    # A cell may have its unit in its header, and markup may stand between the two.
    own = next((each for each in (printing.figure.text, printing.figure.text.split()[0]) if each in rest), "")
    gap, _, after = rest.partition(own) if own else ("", "", rest)
    line = locator.region(printing.place).line
    return Printed(printing.source, printing.place.path, line, printing.where, before + gap, own, after)


def _figure(kb: Snapshot, locator: Locator, account: Account) -> Figure:
    """Puts a figure's account into words."""
    figure = Figure(account.place, account.text, account.state, account.name, account.calculation)
    if not account.results:
        return figure
    result = account.results[0]
    printed = [_printed(kb, locator, each) for each in result.printings[:_MOST_INPUTS]]
    in_sources = {each.place for each in result.printings}
    inputs = [(place, note) for place, note in _inputs(kb, result) if place not in in_sources]
    return figure._replace(inputs=inputs, printed=printed)


def _statements(kb: Snapshot, item: Item) -> list[Statement]:
    results: list[Result] = []
    if item.readable and item.is_working:
        results = [each.result for each in working_of(kb, item.subject).conditions]
    elif item.readable and has_comments(kb, item.path):
        from validator.claims.views.judging import views_of
        from validator.claims.views.results import whole_result

        results = list(map(whole_result, views_of(kb, item)))
    return [
        Statement(each.claim.place, each.verdict, each.explain().calculation, _inputs(kb, each))
        for each in results
    ]


def _revived_inputs(rows: list[Any]) -> Inputs:
    return [(revived_place(place), note) for place, note in rows]


def _revived(row: list[Any]) -> Accounted:
    found = Accounted([], [])
    figure_rows, statement_rows = row
    for place, text, state, name, working, inputs, printed in figure_rows:
        sources = list(map(Printed._make, printed))
        found.figures.append(
            Figure(revived_place(place), text, state, name, working, _revived_inputs(inputs), sources)
        )
    for place, verdict, working, inputs in statement_rows:
        found.statements.append(Statement(revived_place(place), verdict, working, _revived_inputs(inputs)))
    return found


def accounted(change: Change, items: Sequence[Item]) -> list[Accounted]:
    """Returns the figures and the statements of each item."""
    kb, locator = change.after, Locator(change.after.read)

    def work(item: Item) -> Accounted:
        return Accounted(
            [_figure(kb, locator, each) for each in figures(change, item)], _statements(kb, item)
        )

    return remembered_results(kb, topic_for_states(change, "report"), items, work, _revived)
