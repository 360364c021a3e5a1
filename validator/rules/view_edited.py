"""The rule about views that a change has made wrong by hand."""

from collections.abc import Iterator, Sequence

from validator.claims.claim import Result
from validator.items import WORKING, Item
from validator.kb.change import Change
from validator.model import ERROR, FAILS, Fault
from validator.rules import view_stale
from validator.rules.base import AT_BASE, NAMES, Rule, Tallies

_HELP = f"run `{view_stale.COMMAND}`, or put it back as it was; to change a figure, edit its record"


def _edited_views(change: Change) -> Iterator[Fault]:
    from validator.claims.views.history import altered_views
    from validator.claims.views.judging import views_of
    from validator.claims.views.results import what_refresh_does

    kb = change.after
    for version in altered_views(change):
        for judged in views_of(kb, kb.by_address[version.place.address]):
            if (judged.text.at, judged.view.comment) == version.place[1:3] and judged.is_stale:
                message = f"this change edits a view, and leaves it wrong: a refresh would {what_refresh_does(judged)}"
                yield view_stale.view_fault(judged)._replace(message=message)


def _is_edited(change: Change, result: Result) -> bool:
    """Says whether the change has written a figure, or its equation."""
    from validator.claims.novelty import Origins

    assert change.before
    claim, comparable = result.claim, change.respelling.comparable
    digits = claim.stated.digits if claim.stated and claim.place.span else None
    if not (old := change.old_path(claim.place.path)) or change.shared(Origins).is_new(
        claim.place._replace(span=digits)
    ):
        return True
    was = {
        comparable(change.before, each.claim.equation, old)
        for each in view_stale.counted_figures(change.before, old)
    }
    return comparable(change.after, claim.equation, claim.place.path) not in was


def _edited_figures(change: Change, paths: Sequence[str]) -> Iterator[Fault]:
    from validator.claims.dependents import may_read_anything

    kb = change.after
    for path in paths:
        if may_read_anything(kb, path):
            for result in view_stale.counted_figures(kb, path):
                if result.verdict == FAILS and _is_edited(change, result):
                    yield view_stale.figure_fault(kb, result)


def _check(change: Change, _: Sequence[Item], tallies: Tallies) -> None:
    if not (change.before and change.files):
        return
    from validator.claims.search import has_comments

    kb, faults = change.after, list[Fault]()
    if any(has_comments(kb, path) for path in change.files):
        faults += _edited_views(change)
    subjects = dict.fromkeys(path.removesuffix(WORKING) for path in change.files)
    if worked := [path for path in subjects if path in kb.files and path + WORKING in kb.files]:
        faults += _edited_figures(change, worked)
    for fault in faults:
        tallies[fault.place.address].faults.append(
            fault._replace(rule=RULE.name, help=_HELP, is_declared=False)
        )


_BEFORE = {AT_BASE + path: text for path, text in (view_stale.PARTS | view_stale.WHOLE).items()}
RULE = Rule(
    "view-edited",
    ERROR,
    "A change edits a view, and leaves it wrong.",
    "With `--since`, `--staged` or `--tracked`, a change may not alter the comment, the rows or a computed cell of a "
    "view, unless the view is then right. It may edit the columns that are yours. A change that only edits records "
    "gets a `view-stale` warning instead.",
    failing=_BEFORE | view_stale.PARTS | view_stale.table("| [[acme-q9]] | 129 GB |\n"),
    passing=_BEFORE | view_stale.PARTS | view_stale.WHOLE,
    needs=(NAMES,),
    check_change=_check,
    reads_others=True,
    rank=lambda _: 2,
)
