"""A knowledge base in memory. It takes changed files, and says what is wrong. It names no rule and does no I/O."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from validator.engine import baseline
from validator.engine.analyse import Analyser
from validator.engine.gate import concerns, enabled, one_for_each_fault
from validator.engine.link import Linked, Spread, link
from validator.engine.locate import LocatedClaim, Locator
from validator.items import File, Item, with_working
from validator.kb.inheritance import Ancestry, lineages, lineages_in
from validator.kb.layout import Layout
from validator.kb.reading import own_fields
from validator.kb.snapshot import Memory, Snapshot
from validator.model import HOLDS, Claim, Fault, FileChange, KbcheckError, Progress, no_progress, path_of
from validator.refs.link_targets import Surroundings
from validator.refs.names import NameIndex
from validator.rules import RULES
from validator.syntax.errors import ReadError


class Assessment(NamedTuple):
    linked: Linked
    faults: list[Fault]
    matched: baseline.Matched


class Session:
    """`files` are facts that `analyser` has already made, and `read` gives the bytes behind them."""

    def __init__(
        self,
        analyser: Analyser,
        files: Iterable[File],
        read: Callable[[str], bytes],
        around: Surroundings | None = None,
    ) -> None:
        self.analyser = analyser
        self._files = {file.path: file for file in files}
        self._read = read
        self._around = (around or Surroundings())._replace(
            exists=partial(self._exists, around or Surroundings())
        )
        self.outside: set[str] = set()  # the other paths that links have led to
        self._updated: dict[str, bytes | ReadError] = {}
        self._unsettled: set[str] = set()  # the updated files whose heirs have not followed
        self._is_sorted = True
        self._names: NameIndex | None = None
        self._renamed_types: set[str] = set()
        self._kb: Snapshot | None = None
        # Until a file is updated, slow results may come from `memory`, and be worked out by `spread`.
        self.memory: Memory | None = None
        self.spread: Spread = map

    def _exists(self, around: Surroundings, path: str) -> bool:
        self.outside.add(path)
        return around.exists(path)

    def read(self, path: str) -> bytes:
        content = self._updated[path] if path in self._updated else self._read(path)
        if isinstance(content, ReadError):
            raise content
        return content

    def update(self, path: str, content: bytes | ReadError | None) -> None:
        """A file is new, changed or, with None, gone. One that is no record or document is passed over."""
        known = self._files.get(path)
        type_name = known.type if known else Layout(self.analyser.config).type_of(path)
        if content is None or type_name is None:
            self._files.pop(path, None)
        else:
            self._updated[path] = content
            self._files[path] = self.analyser.analyse(path, type_name, content)
            self._is_sorted &= known is not None
        now = self._files.get(path)
        self._note_names(known, now)
        self._unsettled.add(path)
        self._kb = self.memory = None

    def _note_names(self, *versions: File | None) -> None:
        before, after = (
            [(item.address, item.naming) for item in file.items] if file else [] for file in versions
        )
        if before != after:
            self._renamed_types.update(item.type for file in versions if file for item in file.items)

    def _settle_heirs(self) -> None:
        items, load = [item for file in self._files.values() for item in file.items], own_fields(self.read)
        for path, found in lineages(items, self.analyser.config).items():
            file = self._files[path]
            ancestors = (path_of(address) for each in found.values() for address in each.ancestors)
            if lineages_in(file) != found or not self._unsettled.isdisjoint(ancestors):
                self._files[path] = self.analyser.analyse(
                    path, file.type, self.read(path), Ancestry(found, load)
                )
                self._note_names(file, self._files[path])
        self._unsettled.clear()

    @property
    def kb(self) -> Snapshot:
        if self._kb is None:
            self._files, self._is_sorted = (
                self._files if self._is_sorted else dict(sorted(self._files.items())),
                True,
            )
            if self._unsettled:
                self._settle_heirs()
            config, files = self.analyser.config, list(self._files.values())
            names = None if self._renamed_types - {""} else self._names
            self._kb = Snapshot(config, self.analyser.schemas, files, self.read, self._around, names)
            self._kb.memory = self.memory
            if self._names and not names:
                self._kb.names.keep_from(self._names, self._renamed_types)
            self._names, self._renamed_types = self._kb.names, set()
        return self._kb

    def _chosen(self, paths: Iterable[str] | None) -> list[Item]:
        kb = self.kb
        if paths is None:
            return kb.items
        chosen = filter(None, map(kb.files.get, sorted(with_working(kb.with_heirs(paths)))))
        return [item for file in chosen for item in file.items]

    def link(self, paths: Iterable[str] | None = None) -> Linked:
        """Every fault, before severities and the baseline have their say."""
        return link(self.kb, self.analyser.rules, self._chosen(paths), self.spread)

    def assess(
        self, paths: Iterable[str] | None, entries: list[baseline.Entry], strays: Iterable[Fault]
    ) -> Assessment:
        """The one way to the faults that count: those of some files, or of all, set against the baseline."""
        linked = self.link(paths)
        faults = enabled([*linked.faults, *strays], self.analyser.rules, self.analyser.config)
        return Assessment(linked, faults, baseline.match(faults, entries))

    def shown(self, faults: Iterable[Fault], scopes: frozenset[str]) -> list[Fault]:
        """Those that concern the `scopes`, with one for each that two rules see."""
        return one_for_each_fault(
            [fault for fault in faults if concerns(fault, scopes)], self.analyser.config
        )

    def notices(self) -> list[str]:
        """What the rules could not check."""
        rules = (rule for name, rule in RULES.items() if name in self.analyser.rules)
        return [notice for rule in rules if rule.notices for notice in rule.notices(self.kb)]

    def claims(
        self, paths: Iterable[str] | None = None, progress: Progress = no_progress
    ) -> list[LocatedClaim]:
        """Facts keep only the claims that fail, so the files are read again."""
        files = self._chosen(paths)
        linked = link(self.kb, self.analyser.rules, files, keep_claims=True)
        if linked.crashes:
            raise KbcheckError(linked.crashes[0])
        claims: list[Claim] = [claim for claim in linked.claims if claim.place.path in linked.verdicts]
        for done, item in enumerate(files):
            progress("Listing", done, len(files))
            if any(item.verdicts):
                if (source := self.kb.source(item)).error:
                    raise KbcheckError(f"{item.path}: {source.error.message}")
                self.analyser.numbers(source, claims)
        held = self.kb.held
        claims = [
            claim._replace(
                place=held(claim.place), inputs=tuple((held(each), note) for each, note in claim.inputs)
            )
            for claim in claims
        ]
        faults = {(fault.rule, fault.place) for fault in linked.faults}
        kept = (
            c
            for c in claims
            if c.verdict == HOLDS
            or (c.rule, c.place) in faults
            or not RULES[c.rule].reads
            or c.place not in linked.worked
        )
        return Locator(self.read).claims(kept)


def session_after(analyser: Analyser, kb: Snapshot, changes: Iterable[FileChange] = ()) -> Session:
    """A knowledge base as these changes would leave it."""
    session = Session(analyser, kb.files.values(), kb.read, kb.around)
    for change in changes:
        session.update(change.path, change.after)
    return session
