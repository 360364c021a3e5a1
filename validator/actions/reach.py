"""The files whose numbers a change can reach. In every other, a check would find what it found at the base."""

from collections import Counter
from collections.abc import Iterable, Iterator

from validator.actions.loading import Loaded
from validator.actions.revision import Revision
from validator.copies.search import files_with_any, telling_words, title_key
from validator.copies.slots import slots_of
from validator.engine.baseline import Entry
from validator.kb.corpus import Corpus
from validator.kb.facts import Item, with_working
from validator.kb.names import brands_of
from validator.kb.spelling import words

_FORMULAS = b"kbcheck"  # a table's stated formula may read any record


def _figures(corpus: Corpus, facts: Item) -> str:
    """With all else that a text may know it by, but for its titles."""
    slots = slots_of(corpus.record(facts)) if facts.type and facts.readable else []
    naming = facts._replace(names=(), aliases=()).naming
    return repr([naming, *((slot.key, slot.value, slot.fields) for slot in slots)])


def _words(before: Corpus, corpus: Corpus, paths: Iterable[str], brands: frozenset[str]) -> Iterator[bytes]:
    """Those by which a text may name a record or a document whose figures or names have changed."""
    for path in paths:
        old, new = (
            {_figures(each, item): item for item in (each.files[path].items if path in each.files else ())}
            for each in (before, corpus)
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


def _working(corpus: Corpus, changed: set[str]) -> Iterator[str]:
    for facts in (facts for facts in corpus.items if facts.is_working):
        from validator.working.reach import reach

        if (paths := reach(corpus, facts)) is None or not changed.isdisjoint(paths):
            yield facts.path


def reached(
    old: Loaded, new: Loaded, revision: Revision, entries: tuple[list[Entry], list[Entry]]
) -> set[str] | None:
    """None stands for all. `entries` are those of the baseline, before and after."""
    before, corpus = old.corpus, new.corpus
    settings = [
        (
            each.config.for_numbers,
            each.config.severity,
            each.config.overrides,
            brands_of(each.config, each.records),
        )
        for each in (before, corpus)
    ]
    if settings[0] != settings[1]:
        return None
    changed = before.with_heirs(revision.files) | revision.reached
    wanted = set(_words(before, corpus, changed, settings[0][-1])) - {b""}
    counts = [Counter((entry.identity, entry.reason) for entry in each) for each in entries]
    owners = {identity[0] for identity, _ in (counts[0] - counts[1]) + (counts[1] - counts[0])}
    found = changed | {facts.path for facts in corpus.items if (facts.key or facts.path) in owners}
    found.update(files_with_any(corpus, wanted | {_FORMULAS}) if changed else ())
    found.update(path for each in (before, corpus) for path in _working(each, changed))
    return with_working(found)
