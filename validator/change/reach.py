"""The files whose numbers a change can reach. In every other, a check would find what it found at the base."""

from collections import Counter
from collections.abc import Iterable, Iterator

from validator.change.revision import Revision
from validator.claims.copies.search import files_with_any, telling_words, title_key
from validator.claims.copies.slots import slots_of
from validator.engine.baseline import Entry
from validator.items import Item, with_working
from validator.kb.snapshot import Snapshot
from validator.refs.names import brands_of
from validator.refs.spelling import words
from validator.workspace.loading import Loaded

_FORMULAS = b"kbcheck"  # a table's stated formula may read any record


def _figures(kb: Snapshot, item: Item) -> str:
    """With all else that a text may know it by, but for its titles."""
    slots = slots_of(kb.record(item)) if item.type and item.readable else []
    naming = item._replace(names=(), aliases=()).naming
    return repr([naming, *((slot.key, slot.value, slot.fields) for slot in slots)])


def _words(before: Snapshot, kb: Snapshot, paths: Iterable[str], brands: frozenset[str]) -> Iterator[bytes]:
    """Those by which a text may name a record or a document whose figures or names have changed."""
    for path in paths:
        old, new = (
            {_figures(each, item): item for item in (each.files[path].items if path in each.files else ())}
            for each in (before, kb)
        )
        altered = [old.get(figures) or new[figures] for figures in old.keys() ^ new.keys()]
        for pair in ((old[figures], new[figures]) for figures in old.keys() & new.keys()):
            titles = [(*item.names, *item.aliases) for item in pair]
            # A title's brand words go with the id too.
            if len({brands.intersection(words(" ".join(own))) for own in titles}) > 1:
                altered += pair
            elif titles[0] != titles[1]:
                yield from (title_key(title, brands) for own in titles for title in own)
        yield from telling_words(altered, brands)


def _working(kb: Snapshot, changed: set[str]) -> Iterator[str]:
    for item in (item for item in kb.items if item.is_working):
        from validator.claims.working.reach import reach

        if (paths := reach(kb, item)) is None or not changed.isdisjoint(paths):
            yield item.path


def reached(
    old: Loaded, new: Loaded, revision: Revision, entries: tuple[list[Entry], list[Entry]]
) -> set[str] | None:
    """None stands for all. `entries` are those of the baseline, before and after."""
    before, kb = old.kb, new.kb
    settings = [
        (
            each.config.for_numbers,
            each.config.severity,
            each.config.overrides,
            brands_of(each.config, each.records),
        )
        for each in (before, kb)
    ]
    if settings[0] != settings[1]:
        return None
    changed = before.with_heirs(revision.files) | revision.reached
    wanted = set(_words(before, kb, changed, settings[0][-1])) - {b""}
    counts = [Counter((entry.identity, entry.reason) for entry in each) for each in entries]
    owners = {identity[0] for identity, _ in (counts[0] - counts[1]) + (counts[1] - counts[0])}
    found = changed | {item.path for item in kb.items if (item.key or item.path) in owners}
    found.update(files_with_any(kb, wanted | {_FORMULAS}) if changed else ())
    found.update(path for each in (before, kb) for path in _working(each, changed))
    return with_working(found)
