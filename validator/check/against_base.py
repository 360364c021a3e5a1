"""A check that has a base: the findings that a change brings, and what a reviewer should know of it."""

from collections.abc import Collection
from functools import cached_property

from validator.change.review import review
from validator.change.revision import Base, revise
from validator.check import history
from validator.check.baselining import assess, current_entries
from validator.check.options import CheckOptions, CheckOutcome, selected_rules
from validator.engine import baseline
from validator.engine.baseline import Entry
from validator.engine.session import Assessment
from validator.items import with_working
from validator.model import Fault, KbcheckError
from validator.rules import RULES
from validator.workspace.cache import Cache
from validator.workspace.loading import Loaded, RunSettings, digest_at, load


class AgainstBase:
    """Under `--since`, `loaded` has no numbers read yet."""

    def __init__(
        self,
        base: Base,
        loaded: Loaded,
        entries: list[Entry],
        options: CheckOptions,
        settings: RunSettings,
        cache: Cache,
    ) -> None:
        self.base, self.loaded, self.entries = base, loaded, entries
        self.options, self.settings, self.cache = options, settings, cache
        self.selected, self.revision = selected_rules(options.select, options.ignore), revise(base, loaded)
        self.notices: list[str] = []

    def _load_base(self, read: Collection[str] | None) -> Loaded:
        return history.load_base(self.base, self.selected, self.loaded, self.settings, self.cache, read)

    def _entries_of(self, old: Loaded) -> list[Entry]:
        return current_entries(old) if self.options.baseline else []

    def _cannot_check(self, error: KbcheckError) -> None:
        self.notices.append(
            f"{self.base.name} cannot be checked, so every finding counts as new: {error.message}"
        )

    def _read(self, paths: Collection[str] | None) -> None:
        known, rules = self.loaded, self.loaded.session.analyser.rules
        self.loaded = load(
            known.workspace, rules, self.settings, self.cache, read=paths, digests=known.digests
        )
        for name in ("earlier", "added", "earlier_schemas"):
            setattr(self.loaded.kb, name, getattr(known.kb, name))

    def _since(self) -> tuple[Assessment, history.Earlier | None]:
        """Only the numbers that the change can reach are read, since all others cancel against the base."""
        from validator.change.reach import reached

        try:
            old = self._load_base(())
            old_entries = self._entries_of(old)
            paths = reached(old, self.loaded, self.revision, (old_entries, self.entries))
            self._read(paths)
            earlier = history.check_base(self._load_base(paths), self.loaded, self.selected, old_entries)
        except KbcheckError as error:
            self._cannot_check(error)
            self._read(None)
            return assess(self.loaded, self.entries), None
        if not earlier.loaded.workspace.has_records:
            self.notices.append(
                f"{self.base.name} has no records under this root, so every finding counts as new"
            )
        return assess(self.loaded, self.entries), earlier

    @cached_property
    def _has_other_settings(self) -> bool:
        return not self.base.workspace or self.base.workspace.config != self.loaded.kb.config

    def _may_be_new(self, fault: Fault) -> bool:
        """Whether the base may lack a fault. A reference breaks only where it changes, or where some name does."""
        rule, revision, base = RULES[fault.rule], self.revision, self.base.workspace
        if fault.place.path in revision.reached or not base or self._has_other_settings:
            return True
        if rule.covers:
            return revision.changes_names or bool(rule.check)
        if rule.name == "schema":
            return base.schemas.files != self.loaded.kb.schemas.files
        return bool(rule.check or rule.check_all) and bool(revision.files)

    def _before_a_commit(self) -> tuple[Assessment, history.Earlier | None]:
        """The base is checked only where an entry might be covering a fault that has come back."""
        assessment = assess(self.loaded, self.entries)
        paths = frozenset(fault.place.path for fault in assessment.matched.covered if self._may_be_new(fault))
        if not (paths and self.revision.files and self.base.workspace):
            return assessment, None
        try:
            old = self._load_base(with_working(paths))
            return assessment, history.check_base(
                old, self.loaded, self.selected, self._entries_of(old), paths
            )
        except KbcheckError as error:
            self._cannot_check(error)
            return assessment, None

    def _added_entries(self, assessment: Assessment) -> list[Entry]:
        if not self.entries:
            return []
        digests = {
            digest_at(tree, baseline.BASELINE_FILE) for tree in (self.base.tree, self.loaded.workspace.tree)
        }
        if len(digests) == 1 and None not in digests and not self.revision.renamed:
            return []
        if not (added := history.new_entries(self.base, self.entries, self.revision.renamed)):
            return []
        from validator.check.new_debt import own_debt

        return own_debt(
            added, assessment.matched, self.base, self.revision, self.loaded, self.settings, self.cache
        )

    def outcome(self) -> CheckOutcome:
        base, options = self.base, self.options
        assessment, earlier = self._before_a_commit() if options.since is None else self._since()
        if base.workspace is None and options.loosening_fails:
            self.notices.append(
                f"{base.name} has no configuration that can be read, so only the baseline is compared with it"
            )
        owed, repaid = history.without_repaid(self.entries, earlier.repaid if earlier else [])
        assessment = (
            assessment._replace(matched=baseline.match(assessment.faults, owed)) if repaid else assessment
        )
        faults, change, loaded = assessment.matched.open, None, self.loaded
        if options.since is not None:
            faults, change = history.compare_with(
                base, self.revision, earlier, loaded, assessment, impact=options.impact
            )
        added = self._added_entries(assessment)
        found = review(base, self.revision, loaded, added, assessment.linked.worked, in_full=options.impact)
        return CheckOutcome(loaded, assessment, faults, change, found, added, repaid, self.notices)
