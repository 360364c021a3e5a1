"""The files whose numbers a change can reach. In every other, a check would find what it found at the base."""

from collections import Counter
from collections.abc import Iterator

from validator.actions.loading import Loaded
from validator.actions.revision import Revision
from validator.copies.search import brands_of, has_any, telling_words
from validator.copies.slots import slots_of
from validator.engine.baseline import Entry
from validator.kb.corpus import Corpus
from validator.kb.facts import FileFacts, with_working
from validator.syntax.errors import ReadError

_FORMULAS = b"kbcheck"  # a table's stated formula may read any record


def _figures(corpus: Corpus, facts: FileFacts) -> list[object]:
    slots = slots_of(corpus.record(facts)) if facts.type and facts.readable else []
    return [facts.naming, *((slot.key, slot.value, slot.fields) for slot in slots)]


def _altered(before: Corpus, corpus: Corpus, paths: tuple[str, ...]) -> Iterator[FileFacts]:
    """Each version of the files whose names or figures have changed."""
    for path in paths:
        versions = [(each, each.by_path[path]) for each in (before, corpus) if path in each.by_path]
        if len(versions) == 1 or _figures(*versions[0]) != _figures(*versions[1]):
            yield from (facts for _, facts in versions)


def _naming(corpus: Corpus, words: set[bytes]) -> Iterator[str]:
    for facts in corpus.files:
        try:
            if facts.subject == facts.path and has_any(corpus.read(facts.path), words):
                yield facts.path
        except ReadError:
            yield facts.path


def _working(corpus: Corpus, changed: set[str]) -> Iterator[str]:
    for facts in (facts for facts in corpus.files if facts.is_working):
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
    changed = set(revision.files)
    words = telling_words(_altered(before, corpus, revision.files), settings[0][-1])
    counts = [Counter((entry.identity, entry.reason) for entry in each) for each in entries]
    owners = {identity[0] for identity, _ in (counts[0] - counts[1]) + (counts[1] - counts[0])}
    found = changed | {facts.path for facts in corpus.files if (facts.key or facts.path) in owners}
    found.update(_naming(corpus, words | {_FORMULAS}) if changed else ())
    found.update(path for each in (before, corpus) for path in _working(each, changed))
    return with_working(found)
