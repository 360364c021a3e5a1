"""The result of a check, as the renderers and the API see it."""

from typing import NamedTuple

from validator.change.summary import Review
from validator.engine.baseline import BaselineEntry
from validator.model import ERROR, Finding


class SinceSummary(NamedTuple):
    """What `--since` found out. `dependents` and `claims` are filled in only on request."""

    base: str
    ref: str
    files: tuple[str, ...]
    fixed: tuple[Finding, ...]
    inherited: int
    dependents: tuple[str, ...] = ()
    claims: tuple[int, ...] = (0, 0, 0)
    read: int | None = None  # in how many files the numbers were read, if not in all
    checked: int | None = None  # how many files were checked, if not all


class Report(NamedTuple):
    """The result of a check.

    `claims` counts the verdicts. `prefix` leads from the top of the git repository to the root.
    """

    findings: tuple[Finding, ...]
    records: int
    references: int
    baselined: int
    claims: dict[str, int]
    notices: tuple[str, ...] = ()
    crashes: tuple[str, ...] = ()
    stale_entries: tuple[BaselineEntry, ...] = ()
    added_entries: tuple[BaselineEntry, ...] = ()
    change: SinceSummary | None = None
    strict: bool = False
    growth_fails: bool = False
    root: str = ""
    files: frozenset[str] = frozenset()  # all that the check may read
    prefix: str = ""
    review: Review | None = None
    loosening_fails: bool = False
    shares: dict[str, int] | None = None  # all figures, by what accounts for them
    waivers_fail: bool = False

    @property
    def fails_on_waivers(self) -> bool:
        """Whether the check fails because the change adds a waiver. A change that brings in the gate is exempt."""
        is_adoption = self.review and self.review.is_adoption
        return self.waivers_fail and not is_adoption and any(entry.reason for entry in self.added_entries)

    @property
    def fails_on_loosening(self) -> bool:
        """Whether the check fails because the change loosens the gate. A change that brings it in is exempt."""
        return bool(
            self.loosening_fails and self.review and self.review.loosenings and not self.review.is_adoption
        )

    @property
    def errors(self) -> int:
        """The number of findings that are errors."""
        return sum(finding.severity == ERROR for finding in self.findings)

    @property
    def warnings(self) -> int:
        """The number of findings that are warnings."""
        return len(self.findings) - self.errors

    @property
    def exit_status(self) -> int:
        """The command's exit status: 2 after an internal error, 1 if the check fails, and else 0."""
        if self.crashes:
            return 2
        has_grown = (self.growth_fails and self.added_entries) or self.fails_on_waivers
        return int(
            bool(self.errors or (self.strict and self.findings) or has_grown or self.fails_on_loosening)
        )
