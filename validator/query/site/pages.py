"""What the report holds of one record, document or working file."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from validator.items import Item
from validator.kb.differences import Differences
from validator.model import Finding, Place
from validator.query.site.figures import Figure, Statement
from validator.refs.uses import Use


class Note(NamedTuple):
    """A finding in its place. One that `is_known` is in the baseline, or was there before the change.

    `reason` is that of its waiver, if it has one.
    """

    place: Place
    finding: Finding
    is_known: bool
    reason: str = ""


class Edge(NamedTuple):
    """A reference, as one of its ends sees it. `address` is the other end's, if that is a record or a document."""

    name: str
    via: str
    address: str | None
    is_broken: bool


class Follower(NamedTuple):
    """A figure or a claim that rests on something which a change has edited.

    If it is out of date, `new` is what it should be, and `caution` says why `fix-figures` would leave it.
    """

    place: Place
    text: str
    state: str
    is_outdated: bool = False
    new: str = ""
    caution: str = ""
    is_a_figure: bool = True


@dataclass
class ItemPage:
    """What the report shows of one item.

    `change` is "new", "changed", "renamed" or "". After a change, `old_name` is the key or the path that a renamed
    item had, and `old_text` is its body as it was.
    """

    item: Item
    figures: list[Figure]
    statements: list[Statement]
    notes: list[Note] = field(default_factory=list)
    uses: list[Use] = field(default_factory=list)
    incoming: dict[Edge, None] = field(default_factory=dict)
    outgoing: dict[Edge, None] = field(default_factory=dict)
    change: str = ""
    old_name: str = ""
    old_text: str | None = None
    differences: Differences = field(default_factory=Differences)
    followers: dict[Place, Follower] = field(default_factory=dict)

    @cached_property
    def shares(self) -> Counter[str]:
        """How many of the page's figures are in each state."""
        return Counter(figure.state for figure in self.figures)
