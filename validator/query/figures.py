"""Lists what accounts for each figure."""

from collections.abc import Sequence
from typing import NamedTuple

from validator.claims.states import figures
from validator.engine.locate import Locator
from validator.kb.change import Change
from validator.kb.snapshot import Snapshot
from validator.model import Place, format_field
from validator.query.subjects import loaded_for
from validator.workspace.opening import Root
from validator.workspace.store import RunSettings

FIGURE_RULES = frozenset({"claim-working"})


class LocatedFigure(NamedTuple):
    """A figure with its `state`, such as `computed` or `wrong`. `name` is that of its hole, if it has one.

    `working` says how it was checked; in a plan, it is an equation that is only offered.
    """

    state: str
    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    record: str | None
    field: str | None
    text: str
    name: str | None
    working: str


def located_figure(
    kb: Snapshot, locator: Locator, place: Place, text: str, state: str, name: str, working: str
) -> LocatedFigure:
    """Gives a figure its line and its column."""
    key, field = kb.by_address[place.address].key, format_field(place.at or ()) or None
    return LocatedFigure(state, place.path, *locator.region(place), key, field, text, name or None, working)


def list_figures(root: Root, subjects: Sequence[str], settings: RunSettings) -> list[LocatedFigure]:
    """Returns the figures of the given ids and paths, or of everything."""
    with loaded_for(root, subjects, FIGURE_RULES, settings) as (loaded, items):
        kb, change, locator = loaded.kb, Change(loaded.kb), Locator(loaded.kb.read)
        found = (each for item in items for each in figures(change, item))
        return [
            located_figure(kb, locator, each.place, each.text, each.state, each.name, each.calculation)
            for each in found
        ]
