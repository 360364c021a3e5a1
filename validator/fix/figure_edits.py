"""Writes corrected figures in memory, and holds back those that would leave a new finding."""

from collections import Counter
from collections.abc import Iterable

from validator.claims.cautions import Correction
from validator.engine.gate import enabled
from validator.engine.link import link
from validator.fix.keep_quotations import with_quotations_kept
from validator.fix.rewrite import rewrite_spans
from validator.kb.change import Change
from validator.kb.snapshot import Snapshot
from validator.model import FileChange, KbcheckError, Place
from validator.rules import claim_working
from validator.syntax.formats import EditError
from validator.workspace.tree import Tree


def _by_path(corrections: Iterable[Correction]) -> dict[str, list[Correction]]:
    found: dict[str, list[Correction]] = {}
    for each in corrections:
        found.setdefault(each.place.path, []).append(each)
    return found


def _whole(correction: Correction) -> object:
    """Returns what tells a correction's table or sentence from the others of its file."""
    return correction.place.in_file, correction.setting and correction.setting.whole


def _findings(kb: Snapshot, paths: list[str]) -> Counter[tuple[str, str, object, str]]:
    """What follows from a corrected figure is corrected in its turn, so its working does not count here."""
    faults = enabled(link(Change(kb), paths).faults, kb.rules - {claim_working.RULE.name}, kb.config)
    return Counter(
        (kb.by_address[each.place.address].subject, each.rule, each.place.in_file, str(each.value))
        for each in faults
    )


class Trial:
    """Tries corrections out on a snapshot, whose files are those of a `tree`."""

    def __init__(self, kb: Snapshot, tree: Tree) -> None:
        self._kb, self._tree = kb, tree

    def _file_changes(self, path: str, corrections: list[Correction]) -> list[FileChange]:
        if self._tree.is_link(path):
            raise EditError("the file is a symbolic link")
        before = self._kb.read(path)
        after = rewrite_spans(self._kb, path, before, [(each.place, each.new) for each in corrections])
        try:
            return with_quotations_kept(self._kb, [FileChange(path, before, after)])
        except KbcheckError as error:
            raise EditError(error.message.partition(";")[0]) from None

    def changes(self, corrections: Iterable[Correction]) -> list[FileChange]:
        """Returns the changes to the corrected files and to their working. Raises `EditError`."""
        return [
            change for path, own in _by_path(corrections).items() for change in self._file_changes(path, own)
        ]

    def _harmed(self, changes: list[FileChange]) -> dict[str, str]:
        """Returns the rule of a finding that the changes would bring, by path."""
        paths = [change.path for change in changes]
        new = _findings(self._kb.with_changes(changes), paths) - _findings(self._kb, paths)
        return {path: rule for path, rule, *_ in new}

    def _file_refusals(self, path: str, corrections: list[Correction]) -> dict[Place, str]:
        """A table or a sentence is written whole or not at all. A harmful batch is halved to find the cause."""
        try:
            rule = self._harmed(self._file_changes(path, corrections)).get(path)
            reason = f"writing it would leave a new `{rule}` finding" if rule else ""
        except EditError as error:
            reason = str(error)
        if not reason:
            return {}
        wholes = list(dict.fromkeys(map(_whole, corrections)))
        if len(wholes) == 1 or self._tree.is_link(path):
            return {each.place: reason for each in corrections}
        first = set(wholes[: len(wholes) // 2])
        refusals = self._file_refusals(path, [each for each in corrections if _whole(each) in first])
        return refusals | self._file_refusals(
            path, [each for each in corrections if _whole(each) not in first]
        )

    def refusals(self, corrections: Iterable[Correction]) -> dict[Place, str]:
        """Returns why each correction that cannot be written cannot."""
        by_path = _by_path(corrections)
        changes: list[FileChange] = []
        doubted: list[str] = []
        for path, own in by_path.items():
            try:
                changes += self._file_changes(path, own)
            except EditError:
                doubted.append(path)
        if changes:
            doubted += (path for path in self._harmed(changes) if path in by_path)
        return {
            place: reason
            for path in doubted
            for place, reason in self._file_refusals(path, by_path[path]).items()
        }
