"""What a change does to views: which it leaves out of date or rewrites, and which checks of theirs it drops."""

from collections.abc import Iterator

from validator.change.summary import Loosening, ViewChange
from validator.claims.views.history import ViewVersion, altered_views, views_after, views_before
from validator.claims.views.judging import all_views
from validator.claims.views.results import what_refresh_does
from validator.engine.locate import Locator
from validator.kb.change import Change
from validator.model import join_words, plural, quote


def view_changes(change: Change) -> Iterator[ViewChange]:
    """Yields each view that the change adds or rewrites, and each that is out of date after it."""
    kb, locator = change.after, Locator(change.after.read)
    altered = {version.place for version in altered_views(change)}
    for judged in all_views(kb):
        is_altered = judged.text._replace(span=judged.view.comment) in altered
        if judged.is_stale:
            state, message = "stale", f"a refresh will {what_refresh_does(judged)}"
        elif is_altered and judged.definition:
            state, message = (
                "rewritten",
                f"it is new or rewritten, and has the right {plural(len(judged.rows), 'row')}",
            )
        else:
            continue
        yield ViewChange(judged.text.path, locator.region(judged.place).line, state, message)


def _has_rows_left(change: Change, old: ViewVersion) -> bool:
    """Says whether a view's table, or the first item of its list, now stands in its file as plain text."""
    path = change.new_path(old.place.path)
    if path not in change.after.files:
        return False
    pages = [page for source in change.after.source_file(path).sources for _, page in source.pages]
    if old.view.is_list:
        first = [row[0].written for row in old.cells[:1]]
        return any(
            text in page.source for text in first for page in pages if not any(v.is_list for v in page.views)
        )
    for page in pages:
        in_views = {view.header.span[1] for view in page.views if view.header}
        for table in page.tables:
            headers = [" ".join(page.prose[slice(*cell)].split()) for cell in table.rows[0]]
            if headers == old.view.headers and not any(table.start <= end <= table.end for end in in_views):
                return True
    return False


def _successor(change: Change, old: ViewVersion) -> ViewVersion | None:
    """Returns the view of the same file that shares the most statements and headers with an earlier one."""

    def likeness(new: ViewVersion) -> int:
        return len(new.statements.keys() & old.statements.keys()) + len(
            {*new.view.headers} & {*old.view.headers}
        )

    path = change.new_path(old.place.path)
    others = [each for each in change.shared(views_before) if each is not old]
    candidates = [
        each
        for each in change.shared(views_after)
        if each.place.path == path and likeness(each) and not any(map(each.is_unaltered, others))
    ]
    return max(candidates, key=likeness, default=None)


def _of_view(change: Change, old: ViewVersion) -> Iterator[str]:
    if not (new := _successor(change, old)):
        if _has_rows_left(change, old):
            yield "drops the comment of a view, while its rows stay"
        return
    was_computed = {old.view.headers[column] for column in old.view.computed}
    headers = enumerate(new.view.headers)
    if freed := [
        name for column, name in headers if name in was_computed and column not in new.view.computed
    ]:
        yield f"no longer computes the column {join_words(map(quote, freed))} of a view"
    elif new.has_cells_of(old) and (lost := old.statements.keys() - new.statements.keys()):
        listed = join_words((quote(" ".join(old.statements[each].split())) for each in sorted(lost)), limit=4)
        yield f"drops or edits {listed}, while its view stays the same"
    elif _keeps_written_rows(new) and not _keeps_written_rows(old):
        yield "no longer chooses the rows of a view from the records"


def _keeps_written_rows(version: ViewVersion) -> bool:
    return any("".join(text.split()) == "rows=written" for text in version.statements.values())


def lost_views(change: Change) -> Iterator[Loosening]:
    """Yields a loosening for each view that is checked less, though what it shows stays."""
    for old in change.shared(views_before):
        if not any(new.is_unaltered(old) for new in change.shared(views_after)):
            path = change.new_path(old.place.path)
            yield from (Loosening("working", f"{path} {text}") for text in _of_view(change, old))
