"""Writes corrected figures in memory, and holds back those that would leave a new finding."""

from collections import Counter
from collections.abc import Iterable

from validator.claims.cautions import Caution, Correction, settled
from validator.claims.claim import VIEW, WORKING
from validator.engine.gate import enabled
from validator.engine.link import link
from validator.fix.keep_quotations import with_quotations_kept
from validator.fix.rewrite import rewrite_spans
from validator.kb.change import Change
from validator.kb.snapshot import Snapshot
from validator.model import FileChange, KbcheckError, Place, quote, shorten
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
    """What follows from a corrected figure is corrected in its turn, so neither working nor views count here."""
    faults = enabled(link(Change(kb), paths).faults, kb.rules - {WORKING, VIEW}, kb.config)
    return Counter(
        (kb.by_address[each.place.address].subject, each.rule, each.place.in_file, str(each.value))
        for each in faults
    )


def file_changes(kb: Snapshot, tree: Tree, path: str, edits: list[tuple[Place, str]]) -> list[FileChange]:
    """Returns the changes that put new text at some places of a file, and keep its working matching. Raises `EditError`."""
    if tree.is_link(path):
        raise EditError("the file is a symbolic link")
    before = kb.read(path)
    after = rewrite_spans(kb, path, before, edits)
    try:
        return with_quotations_kept(kb, [FileChange(path, before, after)])
    except KbcheckError as error:
        raise EditError(error.message.partition(";")[0]) from None


def merge_into(changes: dict[str, FileChange], later: Iterable[FileChange]) -> None:
    """Adds some changes to those that are planned already, by path."""
    for edit in later:
        changes[edit.path] = edit._replace(before=changes.get(edit.path, edit).before)


class Trial:
    """Tries corrections out on a snapshot, whose files are those of a `tree`."""

    def __init__(self, kb: Snapshot, tree: Tree) -> None:
        self._kb, self._tree = kb, tree

    def _file_changes(self, path: str, corrections: list[Correction]) -> list[FileChange]:
        return file_changes(self._kb, self._tree, path, [(each.place, each.new) for each in corrections])

    def changes(self, corrections: Iterable[Correction]) -> list[FileChange]:
        """Returns the changes to the corrected files and to their working. Raises `EditError`."""
        return [
            change for path, own in _by_path(corrections).items() for change in self._file_changes(path, own)
        ]

    def _harmed(self, changes: list[FileChange]) -> dict[str, str]:
        """Returns the words for a finding that the changes would bring, by path."""
        paths = [change.path for change in changes]
        new = _findings(self._kb.with_changes(changes), paths) - _findings(self._kb, paths)
        return {path: f"a new `{rule}` finding on {quote(shorten(value))}" for path, rule, _, value in new}

    def _file_refusals(self, path: str, corrections: list[Correction]) -> dict[Place, str]:
        """A table or a sentence is written whole or not at all. A harmful batch is halved to find the cause."""
        try:
            harm = self._harmed(self._file_changes(path, corrections)).get(path)
            reason = f"writing it would leave {harm}, so correct them together" if harm else ""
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

    def _refusals(self, corrections: Iterable[Correction]) -> dict[Place, str]:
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

    def settled(self, change: Change, found: list[Correction], *, unsafe: bool = False) -> list[Correction]:
        """Returns the corrections, with a caution on each that cannot be written and on all that it holds back."""
        while True:
            found = settled(change, found, unsafe=unsafe)
            if not (refused := self._refusals(each for each in found if each.is_written(unsafe=unsafe))):
                return found
            found = [
                each.with_caution(Caution(refused[each.place], True)) if each.place in refused else each
                for each in found
            ]
