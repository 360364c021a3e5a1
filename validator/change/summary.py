"""What the review of a change tells a reviewer, as the renderers and the API see it."""

from typing import NamedTuple


class FigureChange(NamedTuple):
    """A figure of a record that a change edits, adds or removes, or an input of some working that it edits.

    `old` or `new` is None where the figure was not given. `slip` says how it looks like a slip of the pen, if it
    does.
    """

    record: str
    path: str
    field: str
    row: str
    old: int | float | None
    new: int | float | None
    unit: str
    slip: str


class OldValue(NamedTuple):
    """A place that still has a value which the change replaced in `record`, though nothing shows it to be a copy."""

    path: str
    line: int
    column: int
    text: str
    record: str
    message: str


class NotedFigure(NamedTuple):
    """A figure that the review points out, because it is newly assumed or unaccounted for."""

    path: str
    line: int
    column: int
    text: str
    name: str | None


class PrintedUse(NamedTuple):
    """A figure that a change reads from a saved text, newly or at another place.

    `where` is the cell's labels or the quoted line, and `is_new_text` says that the same change adds the text.
    """

    record: str
    path: str
    line: int
    text: str
    equation: str
    printed: str
    where: str
    saved_text: str
    saved_line: int
    url: str | None
    is_new_text: bool


class ViewChange(NamedTuple):
    """A view that a change has `rewritten`, or that is `stale` after it."""

    path: str
    line: int
    state: str
    message: str


class Loosening(NamedTuple):
    """One way in which a change may weaken the gate.

    `kind` is `baseline`, `severity`, `check`, `type`, `schema`, `exclude` or `working`.
    """

    kind: str
    message: str


class Review(NamedTuple):
    """What a reviewer should know of a change. Records go by key, and the largest change of a figure comes first."""

    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    renamed: dict[str, str] = {}  # noqa: RUF012 - never mutated
    figures: tuple[FigureChange, ...] = ()
    loosenings: tuple[Loosening, ...] = ()
    is_adoption: bool = False  # the change brings in the gate, and so has none to weaken
    old_values: tuple[OldValue, ...] = ()
    shares: dict[str, int] | None = None  # the figures of the changed files, by what accounts for them
    assumed: tuple[NotedFigure, ...] = ()
    unaccounted: tuple[NotedFigure, ...] = ()
    printed: tuple[PrintedUse, ...] = ()
    views: tuple[ViewChange, ...] = ()
