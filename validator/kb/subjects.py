"""Which records a name stands for. It is remembered from run to run, until some record's names change."""

import re
from collections.abc import Collection
from functools import cached_property
from typing import Any, NamedTuple

from validator.items import Item
from validator.kb import reads
from validator.kb.origin import WHOLE_BASE
from validator.kb.snapshot import Snapshot
from validator.refs.names import FORCED, ID

_MOST_VARIANTS = 40
# A size or a number format, as in `MI300X 192GB` and `MI300X BF16`.
_SPECIFIES = re.compile(r"[0-9]+GB|[A-Z]{2,4}[0-9]{1,2}")


class Subject(NamedTuple):
    """The records that a name stands for. `size` counts the name's own words.

    A name such as `H100`, which fits several records or a narrower one, is not exact.
    """

    addresses: list[str]
    is_exact: bool
    size: int


class Subjects:
    """Resolves the names that texts use, each once."""

    def __init__(self, kb: Snapshot) -> None:
        self._kb = kb
        self._types = tuple(name for name, kind in kb.config.types.items() if kind.facts or kind.units)
        self._memory = kb.memory("subjects")
        self._known: dict[str, Any] = {}
        if self._memory is not None:
            self._known = self._memory.get(WHOLE_BASE, kb.naming) or {}
        self._nothing = {name for name, subject in self._known.items() if not subject}

    def among(self, names: Collection[str]) -> dict[str, Subject]:
        """Returns those of the names that stand for records."""
        reads.note(reads.SUBJECTS, "\n".join(names))
        if self._nothing.issuperset(names):
            return {}
        known, found = self._known, {}
        for name in names:
            if name not in known:
                known[name] = self._resolve(name) or 0
                if not known[name]:
                    self._nothing.add(name)
                if self._memory is not None:
                    self._memory.put(WHOLE_BASE, self._kb.naming, known)
            if known[name]:
                found[name] = Subject(*known[name])
        return found

    @cached_property
    def _cue_words(self) -> frozenset[str]:
        facts = (fact for kind in self._kb.config.types.values() for fact in kind.facts.values())
        return frozenset(word for fact in facts for cue in fact.cues for word in cue.split())

    def _resolve(self, name: str) -> Subject | None:
        """Returns what a name stands for, if anything. Last words that only describe it are dropped one by one."""
        words, generic = name.split(), self._kb.config.names.generic_words
        for size in range(len(words), 0, -1):
            records, is_exact = self._records(" ".join(words[:size]))
            if 0 < len(records) <= _MOST_VARIANTS and (
                addresses := [each.address for each in records if each.readable]
            ):
                if size < len(words) and words[size].lower() in generic:
                    size += 1
                return Subject(addresses, is_exact, size)
            last = words[size - 1].lower()
            if not (
                last.removesuffix("s") in generic
                or last in self._cue_words
                or _SPECIFIES.fullmatch(words[size - 1])
            ):
                break
        # A capital may only open the sentence, as in `Take MI300X`.
        rest = (
            self._resolve(" ".join(words[1:]))
            if words[1:] and words[0].isalpha() and words[0].istitle()
            else None
        )
        return rest and Subject(rest.addresses, False, rest.size + 1)

    def _records(self, name: str) -> tuple[list[Item], bool]:
        """Returns the records that a whole name fits, and whether it fits exactly."""
        kb, index = self._kb, self._kb.names
        if name.startswith("[["):
            kind, linked, _ = kb.links.wikilink(re.split(r"[|#\\]", name[2:-2])[0].strip())
            return list(linked) if kind in (ID, FORCED) else [], len(linked) == 1
        if exact := index.with_id(name, index.all_types) or [*filter(None, [index.by_path(name)])]:
            return exact, len(exact) == 1
        if not index.by_name(name, self._types)[1]:
            return [], False
        fits = [(type_name, *index.by_name(name, (type_name,))) for type_name in self._types]
        # A record that is named after a part, such as a benchmark, has no cues of its own, and yields to the part.
        fits = [fit for fit in fits if fit[2] and kb.config.types[fit[0]].facts] or fits
        if forced := [record for _, kind, records in fits if kind == FORCED for record in records]:
            return forced, len(forced) == 1
        variants = [record for name, _, records in fits if kb.config.types[name].facts for record in records]
        return variants if any(map(str.isdigit, name)) else [], False
