"""What `kbcheck refresh` prints."""

from collections.abc import Iterator
from typing import Any

from validator.fix.refresh import RefreshedView, RefreshPlan
from validator.model import join_words, plural, quote
from validator.render.escape import plain
from validator.render.figures import correction_line
from validator.render.text import BOLD, GREEN, paint

_MOST_CELLS = 10


def _view_lines(view: RefreshedView) -> Iterator[str]:
    """A removed row is always printed whole, since the writer's cells go with it."""
    yield f"{view.path}:{view.line}: {view.summary}"
    yield from (f"  removed: | {row} |" for row in view.removed)
    for cell in view.cells[:_MOST_CELLS]:
        yield f"  {cell.row}, {cell.column}: {quote(cell.old) if cell.old else 'nothing'} -> {quote(cell.new)}"
    if len(view.cells) > _MOST_CELLS:
        yield f"  and {plural(len(view.cells) - _MOST_CELLS, 'more cell')}"


def _outcome(plan: RefreshPlan, *, written: bool) -> Iterator[str]:
    counts = ((len(plan.views), "view"), (len(plan.figures), "figure"))
    if done := [plural(*each) for each in counts if each[0]]:
        files = plural(len({each.path for each in plan.views} | {each.path for each in plan.figures}), "file")
        yield paint(f"{'Refreshed' if written else 'Would refresh'} {join_words(done)} in {files}.", GREEN)
    if plan.left:
        yield f"Left {len(plan.left):,} alone."
    elif not done and plan.total:
        yield f"Nothing to do: {plural(plan.total, 'view is', 'views are')} up to date."
    elif not done:
        yield "Nothing to do: there is no view. `kbcheck refresh --help` shows how to write one."


def refresh_text(plan: RefreshPlan, *, written: bool) -> str:
    """Returns what was refreshed, or would be if not `written`, and what was left alone."""
    lines = [plain(line) for view in plan.views for line in _view_lines(view)]
    lines += map(correction_line, plan.figures)
    if lines:
        lines.append("")
    if plan.left:
        lines.append(paint("Left alone:", BOLD))
        for each in plan.left:
            lines.append(plain(f"{each.path}:{each.line}:{each.column}: {each.reason}"))
            if each.help:
                lines.append(plain(f"  help: {each.help}"))
        lines.append("")
    return "\n".join([*lines, *_outcome(plan, written=written)]) + "\n"


def refresh_fields(plan: RefreshPlan) -> dict[str, Any]:
    """Returns a plan as the fields of a JSON object."""
    return {
        "views": [view._asdict() | {"cells": [cell._asdict() for cell in view.cells]} for view in plan.views],
        "figures": [figure._asdict() for figure in plan.figures],
        "left": [each._asdict() for each in plan.left],
        "summary": {
            "views": plan.total,
            "refreshed": len(plan.views) + len(plan.figures),
            "left": len(plan.left),
        },
        "notices": plan.notices,
    }
