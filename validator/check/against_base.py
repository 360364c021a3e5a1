"""A check that has a base: the findings that a change brings, and what a reviewer should know of it."""

from functools import cached_property

from validator.change.base import Base, load_base
from validator.change.review import review
from validator.check import history
from validator.check.baselining import current_entries
from validator.check.options import CheckOptions, CheckOutcome, selected_rules
from validator.engine import baseline
from validator.engine.assess import EVERYWHERE, Assessment, Reach, assess, without_old_figures
from validator.engine.baseline import BaselineEntry
from validator.items import with_working
from validator.kb.change import Change
from validator.model import Fault, KbcheckError
from validator.rules import RULES
from validator.workspace.baseline_file import baseline_entries
from validator.workspace.loading import Loaded
from validator.workspace.store import digest_at


class AgainstBase:
    """One check of a change. It has two snapshots, and reads of each only what it needs."""

    def __init__(
        self, base: Base, loaded: Loaded, entries: list[BaselineEntry], options: CheckOptions
    ) -> None:
        self.base, self.loaded, self.entries, self.options = base, loaded, entries, options
        self.selected = selected_rules(options.select, options.ignore)
        self.old = load_base(base, loaded, self.selected)
        self.change = Change(loaded.kb, self.old.kb if self.old else None)
        if self.old:
            self.old.kb.share_names(loaded.kb, self.change.reached)
        self.notices: list[str] = []

    def _assess(self, reach: Reach = EVERYWHERE) -> Assessment:
        return assess(self.change, self.entries, self.loaded.workspace.strays, reach=reach)

    def _entries_of(self, old: Loaded) -> list[BaselineEntry]:
        return current_entries(old) if self.options.baseline else []

    def _cannot_check(self, error: KbcheckError) -> None:
        self.notices.append(
            f"{self.base.name} cannot be checked, so every finding counts as new: {error.message}"
        )

    def _since(self) -> tuple[Assessment, history.Earlier | None]:
        """Checks both snapshots for `--since`.

        Only what the change can reach is read, since the findings of all else cancel against the base.
        """
        from validator.change.reach import reach_of

        try:
            if self.old is None:
                raise KbcheckError(self.base.problem)
            old_entries = self._entries_of(self.old)
            reach = reach_of(self.change, self.base, self.loaded.workspace, old_entries, self.entries)
            earlier = history.check_base(self.old, self.loaded.kb, self.selected, old_entries, reach=reach)
        except KbcheckError as error:
            self._cannot_check(error)
            return self._assess(), None
        if not self.old.workspace.files:
            self.notices.append(
                f"{self.base.name} has no records under this root, so every finding counts as new"
            )
        return self._assess(reach), earlier

    @cached_property
    def _has_other_settings(self) -> bool:
        return not self.base.workspace or self.base.workspace.config != self.loaded.kb.config

    def _may_be_new(self, fault: Fault) -> bool:
        """Says whether the base may lack a fault. A reference breaks only where it changes, or some name does."""
        rule, change = RULES[fault.rule], self.change
        if fault.place.path in change.reached or not change.before or self._has_other_settings:
            return True
        if rule.covers:
            return change.changes_names or bool(rule.check)
        if rule.name == "schema":
            return change.before.schemas.files != change.after.schemas.files
        item = change.after.by_address.get(fault.place.address)
        if item and fault in change.after.facts(item).faults:
            return False  # its file alone gives it
        return bool(rule.check or rule.check_all or rule.check_items or rule.check_change) and bool(
            change.files
        )

    def _before_a_commit(self) -> tuple[Assessment, history.Earlier | None]:
        """Checks the new snapshot, and the base only where an entry might cover a fault that has come back."""
        assessment = self._assess()
        suspects = (fault.place.path for fault in assessment.matched.covered if self._may_be_new(fault))
        paths = frozenset(self.change.old_path(path) or path for path in suspects)
        if not (paths and self.change.files and self.old):
            return assessment, None
        try:
            entries = self._entries_of(self.old)
            return assessment, history.check_base(
                self.old, self.loaded.kb, self.selected, entries, paths, Reach(with_working(paths))
            )
        except KbcheckError as error:
            self._cannot_check(error)
            return assessment, None

    def _added_entries(
        self, assessment: Assessment, owed: list[BaselineEntry], earlier: history.Earlier | None
    ) -> list[BaselineEntry]:
        if not owed:
            return []
        digests = {
            digest_at(tree, baseline.BASELINE_FILE) for tree in (self.base.tree, self.loaded.workspace.tree)
        }
        if len(digests) == 1 and None not in digests:
            return []
        try:
            old = current_entries(self.old) if self.old else baseline_entries(self.base.tree)
        except KbcheckError:
            old = []
        repaid = earlier.repaid if earlier else []
        if not (added := history.new_entries(old, repaid, owed, assessment.matched, self.change)):
            return []
        from validator.check.new_debt import own_debt

        return own_debt(added, assessment.matched, self.old, self.change, self.loaded)

    def outcome(self) -> CheckOutcome:
        """Runs the check."""
        base, options = self.base, self.options
        assessment, earlier = self._before_a_commit() if options.since is None else self._since()
        if base.workspace is None and options.loosening_fails:
            self.notices.append(
                f"{base.name} has no configuration that can be read, so only the baseline is compared with it"
            )
        owed, repaid = history.without_repaid(self.entries, earlier, self.change)
        if repaid:
            assessment = assessment._replace(matched=baseline.match(assessment.faults, owed))
        if options.since is None:
            faults, summary = without_old_figures(self.change, assessment.matched.open), None
        else:
            faults, summary = history.compare_with(
                base, self.change, earlier, assessment, impact=options.impact
            )
        added = self._added_entries(assessment, owed, earlier)
        found = review(base, self.change, self.loaded.workspace, added, in_full=options.impact)
        return CheckOutcome(self.change, assessment, faults, summary, found, added, repaid, self.notices)
