"""Which records a file's names stand for, remembered from run to run, since working it out takes long."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from validator.kb.corpus import Corpus
from validator.kb.facts import FileFacts
from validator.kb.source import Source
from validator.kb.spelling import words

_MEMORY = "subjects"
_MOST_CHANGES = 200
_DIGIT = re.compile("[0-9]").search


def names_of(source: Source) -> list[str]:
    from validator.claims.quotes import files

    return files.names_of(source)


class KnownSubjects:
    """A name can come to mean something else only through a new brand, or a file whose names share its words."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._meanings: dict[str, Any] = {}
        if (memory := corpus.memory) is None:
            return
        # `readable` too, since an unreadable record is no subject.
        lines = [
            f"{f.path} {f.id} {f.other_id} {f.readable} {f.brand} {[*f.names]} {[*f.aliases]} {[*f.codenames]}"
            for f in corpus.files
        ]
        brands = sorted({facts.brand for facts in corpus.files})
        before, self._meanings, brands_before = memory.get(_MEMORY) or ([], {}, [])
        if lines != before:
            changed = set(lines).symmetric_difference(before)
            is_small = len(changed) <= _MOST_CHANGES and brands == brands_before
            text = "".join(words(" ".join(changed))) if is_small else None
            self._meanings = {
                name: meaning
                for name, meaning in self._meanings.items()
                if text is not None and not any(word in text for word in self._telling_words(name))
            }
            memory.put(_MEMORY, (lines, self._meanings, brands))

    @staticmethod
    def _telling_words(name: str) -> Iterable[str]:
        """Its first number is part of whatever it matches, unless that is a size, which may be dropped."""
        parts = words(name.strip("[]").partition("|")[0].partition("#")[0].rstrip("\\"))
        number = next((part for part in parts if _DIGIT(part)), "")
        return [number] if number and not number.endswith("gb") else parts

    def meaning(self, name: str) -> Any:
        """Its records' paths, whether it is exact and whether it is a codename; or 0 if it is none of those."""
        if name not in self._meanings:
            from validator.claims.quotes.names import Subjects

            records, is_exact, is_codename = self._corpus.shared(Subjects).of(name)
            self._meanings[name] = (
                [[record.path for record in records], is_exact, is_codename] if records or is_codename else 0
            )
            if self._corpus.memory:
                self._corpus.memory.touch()
        return self._meanings[name]

    def of(self, names: Collection[str]) -> dict[str, Any]:
        """The meanings of those that have one."""
        known = self._meanings
        return {
            name: meaning
            for name in names
            if (meaning := known[name] if name in known else self.meaning(name))
        }


def files_naming(corpus: Corpus, rule: str, paths: Collection[str]) -> Iterator[FileFacts]:
    """The records at these paths, and each file that names one of them among what `rule` collected."""
    known = corpus.shared(KnownSubjects)
    names = {name for facts in corpus.files for name in facts.collected.get(rule, ())}
    wanted = {name for name, meaning in known.of(names).items() if any(path in paths for path in meaning[0])}
    return (f for f in corpus.files if f.path in paths or not wanted.isdisjoint(f.collected.get(rule, ())))
