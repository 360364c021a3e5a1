"""The result of a check, as the renderers and the API see it."""

from typing import NamedTuple

from validator.engine.baseline import Entry
from validator.model import ERROR, Finding


class Change(NamedTuple):
    """What `--since` found out. `dependents` and `claims` are filled in only on request."""

    base: str
    files: tuple[str, ...]
    fixed: tuple[Finding, ...]
    inherited: int
    dependents: tuple[str, ...] = ()
    claims: tuple[int, ...] = (0, 0, 0)


class Report(NamedTuple):
    """`claims` counts the verdicts. `prefix` leads from the top of the git repository to the root."""

    findings: tuple[Finding, ...]
    records: int
    references: int
    baselined: int
    claims: dict[str, int]
    notices: tuple[str, ...] = ()
    crashes: tuple[str, ...] = ()
    stale_entries: tuple[Entry, ...] = ()
    added_entries: tuple[Entry, ...] = ()
    change: Change | None = None
    strict: bool = False
    growth_fails: bool = False
    root: str = ""
    files: frozenset[str] = frozenset()  # all that the check may read
    prefix: str = ""

    @property
    def errors(self) -> int:
        return sum(finding.severity == ERROR for finding in self.findings)

    @property
    def warnings(self) -> int:
        return len(self.findings) - self.errors

    @property
    def exit_status(self) -> int:
        if self.crashes:
            return 2
        return int(
            bool(self.errors or (self.strict and self.findings) or (self.growth_fails and self.added_entries))
        )
