"""Finds the figures whose evidence is of another kind than at the base, whether or not they change."""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from validator.claims.claim import Evidence
from validator.claims.figures import Account, accounts
from validator.claims.novelty import Origins
from validator.claims.places import Places
from validator.claims.working.results import working_of
from validator.claims.working.sheet import sheet_of
from validator.engine.gate import severity_of
from validator.items import SAVED_TEXT, Item
from validator.kb.change import Change
from validator.kb.snapshot import Snapshot
from validator.model import OFF, UNCHECKED, quote
from validator.refs.names import ID


class _Strength(IntEnum):
    """The kinds of evidence, the weakest first. A figure that fails has the kind that it fails by."""

    UNACCOUNTED = 0
    ASSUMED = 1
    CITED = 2
    UNCHECKED = 3
    CITED_FROM_A_SAVED_TEXT = 4
    COMPUTED = 5
    PRINTED = 6

    @property
    def words(self) -> str:
        return self.name.lower().replace("_", " ")


class Shift(NamedTuple):
    """A figure whose evidence is of another kind. `old_name` is that of its hole at the base."""

    old_name: str
    is_weaker: bool
    description: str


def _has_saved_text(kb: Snapshot, source: str) -> bool:
    kind, records, _ = kb.resolve_anywhere(source)
    return kind == ID and records[0].address + SAVED_TEXT in kb.files


def _strength(kb: Snapshot, account: Account) -> _Strength:
    judging = [result for result in account.results if result.claim.evidence is not Evidence.INPUT]
    if decided := [result for result in judging if result.verdict != UNCHECKED]:
        return _Strength.PRINTED if any(result.is_printed for result in decided) else _Strength.COMPUTED
    sheet = sheet_of(kb, account.place.path)
    lines = sheet.names[account.name].inputs if sheet and account.name else []
    if any(line.source and _has_saved_text(kb, line.source) for line in lines):
        return _Strength.CITED_FROM_A_SAVED_TEXT
    if judging:
        return _Strength.UNCHECKED
    if lines:
        return _Strength.CITED if any(line.source for line in lines) else _Strength.ASSUMED
    return _Strength.UNACCOUNTED


def _is_only_reworded(kb: Snapshot, was: Account, now: _Strength) -> bool:
    """Says whether a figure was only read unaided, and may stop being so, since nothing asks for its working."""
    is_unaided = not was.name and all(
        result.claim.evidence is not Evidence.DECLARED for result in was.results
    )
    is_asked_for = severity_of("working-missing", was.place.path, kb.config) != OFF
    return is_unaided and now == _Strength.UNACCOUNTED and not is_asked_for


def _of_item(change: Change, before: Snapshot, item: Item, old: Item) -> Iterator[Shift]:
    kb = change.after
    earlier = accounts(before, old)
    by_place = Places((each.digits, each) for each in earlier)
    by_name = {each.name: each for each in earlier if each.name}
    for account in accounts(kb, item):
        origin = change.shared(Origins).of(account.digits)
        found = by_place.at(origin.place) if origin else []
        if not (was := found[0] if found else by_name.get(account.name)):
            continue
        then, now = _strength(before, was), _strength(kb, account)
        if then != now and not _is_only_reworded(kb, was, now):
            text = quote(" ".join(account.text.split()))
            yield Shift(was.name, now < then, f"{text} (was {then.words}, now {now.words})")


def evidence_shifts(change: Change, path: str) -> Iterator[Shift]:
    """Yields the shifts among the figures of one file. Broken working has its own finding, and gives none."""
    kb = change.after
    if not change.before or working_of(kb, path).broken:
        return
    for item in kb.files[path].items:
        if old := change.item_before(item):
            yield from _of_item(change, change.before, item, old)
