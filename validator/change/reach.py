"""The files that a change can reach. In every other, a check would find what it found at the base."""

from collections import Counter
from collections.abc import Iterator

from validator.change.base import Base
from validator.claims.copies.slots import slots_of
from validator.claims.search import (
    files_that_state,
    files_with_any,
    names_without_digits,
    telling_words,
    title_key,
)
from validator.engine.assess import Reach
from validator.engine.baseline import BaselineEntry
from validator.items import Item, with_working
from validator.kb.change import Change
from validator.kb.snapshot import Snapshot
from validator.refs.names import brands_of
from validator.refs.spelling import words
from validator.workspace.discovery import Workspace

# A smaller knowledge base is checked whole, which takes no longer and counts all its old findings.
WORTH_NARROWING = 500


def _figures(kb: Snapshot, item: Item) -> str:
    """Returns a text that sums up an item's figures, and all else that a text may know it by except its titles."""
    slots = slots_of(kb.record(item)) if item.type and item.readable else []
    naming = item._replace(names=(), aliases=()).naming
    return repr([naming, *((slot.key, slot.value, slot.fields) for slot in slots)])


def _untouched(change: Change, path: str) -> set[str]:
    """Returns the addresses of the records that are as they were, as most in a file of many are."""
    found = set()
    for item in change.after.items_in([path]):
        old = change.item_before(item) if item.is_one_of_many else None
        is_in_place = old and (old.address, old.naming) == (item.address, item.naming)
        if is_in_place and item.readable and item.address not in change.earlier:
            found.add(item.address)
    return found


def _by_figures(kb: Snapshot, path: str, untouched: set[str]) -> dict[str, Item]:
    return {_figures(kb, item): item for item in kb.items_in([path]) if item.address not in untouched}


def _words(change: Change, before: Snapshot, brands: frozenset[str]) -> Iterator[bytes]:
    """Yields the words by which a text may name a record or a document whose figures or names have changed."""
    kb = change.after
    for path in change.reached:
        untouched = _untouched(change, path)
        old, new = _by_figures(before, path, untouched), _by_figures(kb, path, untouched)
        altered = [old.get(figures) or new[figures] for figures in old.keys() ^ new.keys()]
        for figures in old.keys() & new.keys():
            pair = (old[figures], new[figures])
            titles = [(*item.names, *item.aliases) for item in pair]
            # A title's brand words go with the id too.
            if len({brands.intersection(words(" ".join(own))) for own in titles}) > 1:
                altered += pair
            elif titles[0] != titles[1]:
                yield from (title_key(title, brands) for own in titles for title in own)
        if altered:
            without_digits = kb.shared(names_without_digits) | before.shared(names_without_digits)
            yield from telling_words(altered, brands, without_digits)


def _settings(kb: Snapshot) -> object:
    # A schema's finding may be what explains a derived check of the user's that cannot run.
    has_own_checks = any(check.is_users for kind in kb.config.types.values() for check in kind.derived)
    schemas = kb.schemas.identity if has_own_checks else None
    return (
        schemas,
        kb.config.for_numbers,
        kb.config.severity,
        kb.config.overrides,
        brands_of(kb.config, kb.records),
    )


def _numbers_reached(
    change: Change, old_entries: list[BaselineEntry], entries: list[BaselineEntry]
) -> set[str] | None:
    """Returns the files whose numbers a change can reach, or None for all. The entries are the baseline's."""
    before, kb = change.before, change.after
    if before is None or _settings(before) != _settings(kb):
        return None
    found = set(change.reached)
    if found:
        wanted = set(_words(change, before, brands_of(kb.config, kb.records))) - {b""}
        found.update(files_with_any(kb, wanted), files_that_state(kb))
    if before.schemas.identity != kb.schemas.identity:
        # A view or an equation may read a field that only a schema names.
        found.update(files_that_state(kb), (item.path for item in kb.working_files))
    old, new = (Counter((entry.identity, entry.reason) for entry in each) for each in (old_entries, entries))
    owners = {identity[0] for identity, _ in (old - new) + (new - old)}
    if owners:
        found.update(item.path for item in kb.items if (item.key or item.path) in owners)
    if before.working_files or kb.working_files:
        from validator.claims.dependents import worked_files

        found.update(worked_files(before, change.reached), worked_files(kb, change.reached))
    return with_working(found)


def reach_of(
    change: Change,
    base: Base,
    workspace: Workspace,
    old_entries: list[BaselineEntry],
    entries: list[BaselineEntry],
) -> Reach:
    """Returns the files that a change can reach, by their numbers or in any other way. The entries are the baseline's."""
    read = _numbers_reached(change, old_entries, entries)
    has_same_setup = base.workspace is not None and base.workspace.setup == workspace.setup
    if read is None or not has_same_setup or len(change.after.files) < WORTH_NARROWING:
        return Reach(read)
    from validator.change.ties_reach import files_tied_to

    return Reach(read, files_tied_to(change, base, workspace.tree, read))
