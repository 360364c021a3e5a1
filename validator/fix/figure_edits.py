"""Writes corrected figures in memory, and holds back those that would leave a new finding."""

from collections import Counter, defaultdict
from typing import NamedTuple

from validator.engine.gate import enabled
from validator.engine.session import session_after
from validator.fix.keep_quotations import with_quotations_kept
from validator.fix.rewrite import rewrite_spans
from validator.kb.snapshot import Snapshot
from validator.model import FileChange, KbcheckError, Place, Span
from validator.rules import claim_stale, claim_working
from validator.syntax.formats import EditError
from validator.workspace.loading import Loaded

# What follows from a corrected figure is corrected in its turn.
_FOLLOWED_UP = frozenset((claim_stale.RULE.name, claim_working.RULE.name))


class Offer(NamedTuple):
    """The figure at `place`, which stands in the table or the sentence `whole`. It has no `new` if none fits."""

    place: Place
    old: str
    new: str
    source: str
    caution: str
    whole: Span


class _Trial:
    def __init__(self, loaded: Loaded, kb: Snapshot) -> None:
        self._tree, self._kb = loaded.workspace.tree, kb
        self._session = session_after(loaded.session.analyser, kb)
        self._rules = loaded.session.analyser.rules - _FOLLOWED_UP

    def changes(self, path: str, offers: list[Offer]) -> list[FileChange]:
        """To the file, and to its working."""
        if self._tree.is_link(path):
            raise EditError("the file is a symbolic link")
        kb, before = self._kb, self._kb.read(path)
        after = rewrite_spans(kb, path, before, [(each.place, each.new) for each in offers])
        try:
            return with_quotations_kept(kb, [FileChange(path, before, after)])
        except KbcheckError as error:
            raise EditError(error.message.partition(";")[0]) from None

    def _findings(self, contents: dict[str, bytes | None]) -> Counter[tuple[str, str, object, str]]:
        for path, content in contents.items():
            self._session.update(path, content)
        faults = enabled(self._session.link(contents).faults, self._rules, self._kb.config)
        items = self._kb.by_address
        return Counter(
            (items[f.place.address].subject, f.rule, f.place.in_file, str(f.value)) for f in faults
        )

    def harmed(self, changes: list[FileChange]) -> dict[str, str]:
        """The rule of a new finding, by path."""
        after = self._findings({change.path: change.after for change in changes})
        before = self._findings({change.path: change.before for change in changes})
        return {path: rule for path, rule, *_ in after - before}

    def refusals(self, path: str, offers: list[Offer]) -> dict[Place, str]:
        """A table or a sentence is written whole or not at all. A harmful batch is halved to find the cause."""
        try:
            rule = self.harmed(self.changes(path, offers)).get(path)
            reason = f"writing it would leave a new `{rule}` finding" if rule else ""
        except EditError as error:
            reason = str(error)
        wholes = list(dict.fromkeys((each.place.in_file, each.whole) for each in offers))
        if not reason or len(wholes) == 1 or self._tree.is_link(path):
            return {each.place: reason for each in offers if reason}
        first = set(wholes[: len(wholes) // 2])
        halves = (
            [each for each in offers if ((each.place.in_file, each.whole) in first) == side]
            for side in (True, False)
        )
        return {place: reason for half in halves for place, reason in self.refusals(path, half).items()}


def write(loaded: Loaded, kb: Snapshot, offers: list[Offer]) -> tuple[list[FileChange], dict[Place, str]]:
    """Also why each of the others cannot be written."""
    trial, by_path = _Trial(loaded, kb), defaultdict(list)
    changes, doubted, refused = dict[str, list[FileChange]](), list[str](), dict[Place, str]()
    for offer in offers:
        by_path[offer.place.path].append(offer)
    for path, own in by_path.items():
        try:
            changes[path] = trial.changes(path, own)
        except EditError:
            doubted.append(path)
    doubted += trial.harmed([change for own in changes.values() for change in own]) if changes else ()
    for path in (path for path in doubted if path in by_path):
        refused |= trial.refusals(path, by_path[path])
        kept = [each for each in by_path[path] if each.place not in refused]
        changes[path] = trial.changes(path, kept) if kept else []
    return [change for own in changes.values() for change in own], refused
