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
    """What a check is asked for: which files and rules, against which base, and what makes it fail."""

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
        """The git ref to compare with, or None if the check has no base."""
        if self.since is not None:
            return self.since
        return "HEAD" if self.staged or self.tracked else None


def selected_rules(select: tuple[str, ...], ignore: tuple[str, ...]) -> frozenset[str]:
    """Returns the rules that `--select` and `--ignore` leave. Raises `KbcheckError` if they leave none."""
    selected = (expand(select) if select else frozenset(RULES)) - expand(ignore)
    if not selected:
        raise KbcheckError("--select and --ignore leave no rule to check")
    return selected


class CheckOutcome(NamedTuple):
    """What a check comes to, before it is reported. `faults` are those that it objects to."""

    change: Change
    assessment: Assessment
    faults: list[Fault]
    summary: SinceSummary | None = None
    review: Review | None = None
    added_entries: Sequence[BaselineEntry] = ()
    repaid_entries: Sequence[BaselineEntry] = ()
    notices: Sequence[str] = ()
