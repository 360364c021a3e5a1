"""What a check is asked for, and what it comes to before that is reported."""

from collections.abc import Sequence
from typing import NamedTuple

from validator.change.summary import Review
from validator.check.report import SinceSummary
from validator.engine.assess import Assessment
from validator.engine.baseline import BaselineEntry
from validator.kb.change import Change
from validator.model import Fault, KbcheckError
from validator.rules import RULES, expand


class CheckOptions(NamedTuple):
    paths: tuple[str, ...] = ()
    select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    strict: bool = False
    since: str | None = None
    staged: bool = False
    tracked: bool = False
    baseline: bool = True
    growth_fails: bool = False
    impact: bool = False
    loosening_fails: bool = False
    draft: tuple[str, bytes] | None = None  # a path, and the content to check in its place
    statistics: bool = False
    waivers_fail: bool = False

    @property
    def base(self) -> str | None:
        return self.since if self.since is not None else "HEAD" if self.staged or self.tracked else None


def selected_rules(select: tuple[str, ...], ignore: tuple[str, ...]) -> frozenset[str]:
    selected = (expand(select) if select else frozenset(RULES)) - expand(ignore)
    if not selected:
        raise KbcheckError("--select and --ignore leave no rule to check")
    return selected


class CheckOutcome(NamedTuple):
    """`faults` are those that the check objects to."""

    change: Change
    assessment: Assessment
    faults: list[Fault]
    summary: SinceSummary | None = None
    review: Review | None = None
    added_entries: Sequence[BaselineEntry] = ()
    repaid_entries: Sequence[BaselineEntry] = ()
    notices: Sequence[str] = ()
