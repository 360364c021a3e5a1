"""What one text says around each figure: the names that may be its subject, and the words that name its field.

This depends on no other file. Which names are records is settled later.
"""

import bisect
import itertools
import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from validator.calc.units import PERCENT, Dimension, find_unit, without_tokens
from validator.claims.figure import AT_LEAST, AT_MOST, Figure
from validator.claims.lexicon import CLASSES, NOT_A_NAME
from validator.claims.quotes.names import Name, names_at_a_glance, names_in
from validator.claims.quotes.sieve import Sieve
from validator.claims.sentence import Sentence, read_sentence
from validator.kb.config import Config
from validator.kb.spelling import words
from validator.model import FieldPath, Span
from validator.text.page import CELL, HEADING, ITEM, Block, Page
from validator.text.sentences import QUOTATION, sentence_spans

# How closely the words tie a figure to a name, and to a field.
LOOSE, NEAR, TIED = range(3)
CUED, SPELLED_OUT, BY_NAME = 1, 2, 3
# `""` stands for the record that holds the text.
OWN = ""

(
    QUALIFIED,
    HISTORY,
    QUOTED,
    ARGUES,
    HAS_OTHER_NOUN,
    IS_TAG,
    IN_SERIES,
    IS_COMPARED,
    IS_STATED,
    IS_PAST,
) = (1 << bit for bit in range(10))

_DIGIT = re.compile("[0-9]").search
_FILLER = CLASSES["DETERMINER"] | CLASSES["IS"] | {"of", "at", "=", ":", "only", "just", "peak", "rated"}
_CONNECTS = _FILLER | CLASSES["HAS"] | {"with", "and", ",", "(", "on", "/", "|"}
_JOINS_SPECS = frozenset(("at", "and", ",", "/", "with", "on", "a", "of", "|"))
_OPERATOR = CLASSES["OPERATOR"] - {"-", "–", "/"}
_ENDS_A_CLAUSE = frozenset((";", "—", "--"))
_ENDS_A_PHRASE = frozenset((";", ",", ")", "#", "and", "—", "-", ""))
_TOPICS, _REACH = 4, 40


class Mention(NamedTuple):
    """`names` are the possible subjects with their ties, likeliest first. Figures of one `run` are one spec list."""

    at: FieldPath | None
    figure: Figure
    text: str
    names: Sequence[tuple[str, int]]
    cues: dict[str, int]
    words: Sequence[str]  # those around it, nearest first
    flags: int
    run: int
    block: int


class Vocabulary:
    """The configuration's cues, by the word that stands next to the figure."""

    def __init__(self, config: Config) -> None:
        self.generic = config.names.generic_words
        self.cues: dict[str, list[tuple[list[str], list[str], str]]] = {}
        self.kinds: set[Dimension] = set()
        self.row_words: set[str] = set()
        self.watched: set[str] = set()
        for kind in config.types.values():
            self.kinds |= {
                without_tokens(unit.dimension) or unit.dimension
                for symbol in kind.units.values()
                if (unit := find_unit(symbol))
            }
            self.row_words |= {
                word for rows in kind.row_words.values() for words in rows.values() for word in words
            }
            for name, fact in kind.facts.items():
                self.watched |= set(fact.unless)
                for before, mark, after in (phrase.partition("#") for phrase in fact.cues):
                    left, right = before.split(), after.split()
                    for sides in [(left, right)] if mark else [([], left), (left, [])]:
                        if sides[0] or sides[1]:
                            self.cues.setdefault((sides[1] or sides[0][-1:])[0], []).append((*sides, name))
        self.words = (
            frozenset(
                word for found in self.cues.values() for left, right, _ in found for word in left + right
            )
            - CLASSES["STOP"]
        )

    def cues_at(self, sentence: Sentence, index: int) -> dict[str, int]:
        """The fields that the words beside a figure name. A field's own name, or a whole phrase, spells it out."""
        first, figure = index, sentence.at[index]
        while first > max(index - 3, 0) and sentence.word(first - 1) in _FILLER:
            first -= 1
        after = index + 1 + (sentence.word(index + 1) in ("of", "is"))
        found: dict[str, int] = {}
        # A word between two figures belongs to the one that has no other.
        has_own_noun = sentence.word(after) in self.cues or "_" in sentence.word(after)
        is_taken = (sentence.word(first - 2) == "#" and first == index) or (
            sentence.word(first - 2),
            sentence.word(first - 3),
        ) == ("of", "#")
        for word in dict.fromkeys((sentence.word(after), sentence.word(first - 1))):
            for left, right, name in self.cues.get(word, ()):
                end = index if right else first
                if (
                    sentence.words[after : after + len(right)] == right
                    and sentence.words[max(end - len(left), 0) : end] == left
                    and (right or not is_taken)
                ):
                    found[name] = max(found.get(name, 0), SPELLED_OUT if len(left + right) > 1 else CUED)
        before, following = sentence.word(first - 1), sentence.word(index + 1)
        if (
            "_" in before
            and before.isidentifier()
            and not is_taken
            and not (has_own_noun and first == index and "_" in following)
        ):
            found[before] = BY_NAME
        elif (
            "_" in following
            and following.isidentifier()
            and not sentence.figure(index + 2)
            and sentence.word(index + 2) != "="
            and figure
        ):
            found[following] = BY_NAME
        best = max(found.values(), default=0)
        return {name: strength for name, strength in found.items() if strength == best}


_vocabularies: dict[str, Vocabulary] = {}


def vocabulary(config: Config) -> Vocabulary:
    if config.identity not in _vocabularies:
        _vocabularies.clear()
        _vocabularies[config.identity] = Vocabulary(config)
    return _vocabularies[config.identity]


class _SentenceReader:
    def __init__(self, sentence: Sentence, known: Vocabulary, code: frozenset[int]) -> None:
        self.sentence, self.vocabulary, self.word = sentence, known, sentence.word
        self.names = list(names_in(sentence, known.words, code))
        self.ends = [name.end for name in self.names]
        self._clauses: dict[int, tuple[int, int]] = {}

    def residue(self, start: int, end: int) -> list[str]:
        """The words between two tokens, less other figures and their nouns."""
        left, tail = [], 0
        for index in range(start, end):
            if figure := self.sentence.at[index]:
                tail = figure.tail if self.is_plain(figure) else figure.end
            elif self.sentence.spans[index][0] >= tail and not self.is_spec_word(self.word(index)):
                left.append(self.word(index))
        return left

    def is_spec_word(self, word: str) -> bool:
        return (
            word in self.vocabulary.words
            or word in self.vocabulary.row_words
            or word in CLASSES["SPEC"]
            or bool(NOT_A_NAME.fullmatch(word))
        )

    def is_plain(self, figure: Figure) -> bool:
        return not figure.labels or (
            self.is_spec_word(figure.labels[0])
            and (len(figure.labels) == 1 or figure.labels[1] not in CLASSES["COMPONENT"])
        )

    def tie(self, name: Name, index: int) -> int:
        """How closely a name before the figure is its subject."""
        between = [word for word in self.residue(name.end, index) if word not in self.vocabulary.generic]
        opener = self.word(name.first - 1 - (self.word(name.first - 1) in CLASSES["DETERMINER"]))
        odd = [word for word in between if word not in _CONNECTS]
        if name.is_owner:
            return (
                TIED
                if len(odd) <= (self.word(index - 1) in CLASSES["IS"])
                and "(" not in between
                and "," not in between
                else NEAR
            )
        if not between:
            return TIED if opener not in ("on", "for", "in") else NEAR
        if between[0] == "(":
            return TIED if not odd and "and" not in between else NEAR
        is_subject = between[0] in CLASSES["HAS"] | {":", "is"} and opener not in CLASSES["PREPOSITION"] | {
            "and",
            "or",
        }
        is_cued_again = self.word(index - 1) == "and" and between[0] in CLASSES["HAS"] and "," not in between
        return TIED if is_subject and (not odd or is_cued_again) else NEAR

    def later_name(self, index: int) -> Name | None:
        """`a 32 GB RTX 5090`, `the 96 GB of HBM3 on the MI300X`."""
        at = bisect.bisect_right(self.ends, index + 1)
        if at < len(self.names) and (name := self.names[at]).first > index:
            between = self.residue(index + 1, name.first) if name.first - index < 7 else ["?"]
            has_figure = "#" in self.sentence.words[index + 1 : name.first]
            if not has_figure and all(
                word in ("of", "on", "in", "for", "the", "a", "an") for word in between
            ):
                return name
        return None

    def is_several(self, name: Name) -> bool:
        before, after = self.sentence.figure(name.first - 1), self.word(name.end)
        is_counted = bool(before and not before.unit) or self.word(name.first - 1) in (
            "x",
            "×",
            *CLASSES["SEVERAL"],
        )
        return is_counted or after in CLASSES["GROUP"] or bool(re.search(r"[0-9]s$|^[0-9]+x", name.text))

    def subjects(self, index: int) -> list[tuple[Name, int]]:
        at = bisect.bisect_right(self.ends, index + 1)
        earlier = [
            name
            for name in self.names[max(at - _TOPICS, 0) : at]
            if name.first != index and index - name.end < _REACH
        ]
        found = [(name, TIED if name.end > index else self.tie(name, index)) for name in reversed(earlier)]
        if (later := self.later_name(index)) and not (
            found and found[0][1] == TIED and found[0][0].is_owner and later.first > index + 1
        ):
            is_whole = self.word(later.first - 1) in ("#", "the") or later.first == index + 2
            found = [
                (later, TIED if is_whole and self.word(index - 1) in CLASSES["DETERMINER"] else NEAR),
                *((name, LOOSE) for name, _ in found),
            ]
        return [(name, tie) for name, tie in found if name.is_product or tie == TIED]

    def pronoun(self) -> Name | None:
        if self.word(0) in ("it", "its"):
            return Name("", 0, 1, self.word(0) == "its")
        is_generic = (
            self.word(0) in ("the", "this") and self.word(1).removesuffix("'s") in self.vocabulary.generic
        )
        return Name("", 0, 2, self.word(1).endswith("'s")) if is_generic else None

    def clause(self, index: int) -> tuple[int, int]:
        if index not in self._clauses:
            words = self.sentence.words
            starts = (
                at + 1 for at in range(index - 1, max(index - 20, -1), -1) if words[at] in _ENDS_A_CLAUSE
            )
            ends = (at for at in range(index + 1, index + 7) if self.word(at) in _ENDS_A_PHRASE)
            self._clauses[index] = next(starts, max(index - 20, 0)), next(ends, index + 7)
        return self._clauses[index]

    def is_of_something_else(self, index: int, figure: Figure) -> bool:
        """One side of a comparison, a count of some of the whole, or `the older part's`."""
        sentence, before = self.sentence, self.word(index - 1)
        is_compared = before in CLASSES["VERSUS"] or (
            before == "(" and self.word(sentence.index(figure.tail)) in CLASSES["VERSUS"]
        )
        is_subset = (
            not figure.unit
            and figure.suffix == 1
            and (before in ("on", "in", "across", "for") or (before, self.word(index - 2)) == ("=", "#"))
        )
        return is_compared or is_subset or sentence.has("ANOTHER_PART", index - 3, index)

    def is_part_of(self, index: int, whole: Figure) -> bool:
        """As the second figure is in `192 GB, or 24 GB a stack`, and would have to change with the first."""
        part = self.sentence.figure(index)
        if not (part and part.unit and part.kind == whole.kind):
            return False
        return (
            bool(part.per) or self.word(index - 1) == "or" or self.word(index + 1) in ("a", *CLASSES["EACH"])
        )

    def flags(self, index: int, figure: Figure) -> int:
        sentence, (start, end) = self.sentence, self.clause(index)
        before, after = self.word(index - 1), self.word(sentence.index(figure.tail))
        is_operand = not _OPERATOR.isdisjoint((before, after, self.word(index + 1)))
        is_share = (
            any(nouns.isdisjoint({"device", *self.vocabulary.generic}) for nouns in figure.per)
            or "each" in sentence.words[index : end + 1]
        )
        is_qualified = (
            is_operand
            or is_share
            or figure.upper
            or figure.sign
            or figure.hedge in (AT_LEAST, AT_MOST)
            or "up to" in figure.text
        )
        is_qualified = is_qualified or sentence.has(
            "QUALIFIES", index - 3 if self.word(index - 1) == "the" else start, end
        )
        is_qualified = (
            is_qualified or after in ("or", "to", "when", "if") or self.is_of_something_else(index, figure)
        )
        is_replaced = self.word(index + 1) in ("->", "→") or (
            self.word(index - 1) == "from" and sentence.has("FORMER", start, index + 8)
        )
        is_history = (
            is_replaced
            or sentence.has("DISOWNS", start, index)
            or sentence.has("WAS", index - 3, index)
            or self.word(index - 1) == "not"
        )
        near = slice(max(index - _REACH, 0), index + _REACH)
        argues = (
            is_operand
            or sentence.has("ARGUES", near.start, near.stop)
            or "X" in sentence.shape[near]
            or "P" in sentence.shape[near]
            or any(self.is_part_of(at, figure) for at in range(index + 1, index + _REACH // 4))
        )
        is_tag = bool(self.ends) and any(
            name.first < index < name.end
            for name in self.names[max(bisect.bisect_left(self.ends, index) - 1, 0) :][:3]
        )
        flags = zip(
            (QUALIFIED, HISTORY, ARGUES, HAS_OTHER_NOUN, IS_TAG, IS_COMPARED, IS_PAST),
            (
                is_qualified,
                is_history,
                argues,
                not self.is_plain(figure),
                is_tag,
                not CLASSES["VERSUS"].isdisjoint((before, after)),
                sentence.has("ONCE_HAD", index - 4, index),
            ),
            strict=True,
        )
        # `head_dim 128` states a value even amid arithmetic, unless it is supposed or denied.
        is_stated = not (
            (before == "=" and is_operand) or figure.is_adjective or self.word(index - 2) == "with"
        ) and not any(sentence.has(name, start, index) for name in ("SUPPOSED", "NEGATION", "VERSUS"))
        return sum(flag for flag, is_set in (*flags, (IS_STATED, is_stated)) if is_set)

    def words_around(self, index: int, figure: Figure) -> list[str]:
        """First those that touch it, and then, after a `|`, any in its clause that the configuration watches for."""
        sentence = self.sentence
        inside = [word.lower() for word in figure.text.split()[1:-1]]
        after = itertools.takewhile(
            self.is_spec_word,
            (
                w
                for w in sentence.words[index + 1 : index + 5]
                if w not in ("of", "is", "are", "(", "in", "at")
            ),
        )
        before = itertools.takewhile(
            self.is_spec_word,
            (w for w in reversed(sentence.words[max(index - 5, 0) : index]) if w not in _FILLER | {"("}),
        )
        start, end = self.clause(index)
        watched = [
            word
            for word in sentence.words[start : end + 3]
            if word in self.vocabulary.watched or word in self.vocabulary.row_words
        ]
        return [*inside, *after, *before, "|", *watched]


def _is_candidate(figure: Figure, kinds: Collection[Dimension]) -> bool:
    return not (
        figure.is_factor or figure.is_label or figure.foreign or figure.is_spelled or figure.unit is PERCENT
    ) and (not figure.unit or (figure.kind or figure.dimension) in kinds)


def _lies_in(offset: int, spans: list[Span]) -> bool:
    at = bisect.bisect_right(spans, (offset, 2**62))
    return at > 0 and offset < spans[at - 1][1]


class MentionReader:
    """`own_words` are those of the id and names of the record that holds the text.

    With no `sieve`, it reads every figure, down to bare numbers that only their value could tie to a field.
    """

    def __init__(self, config: Config, own_words: frozenset[str] | None, sieve: Sieve | None) -> None:
        self.vocabulary = vocabulary(config)
        self.own_words = own_words
        self.sieve = sieve
        self._unread: list[tuple[str, Span]] = []  # the paragraph's sentences whose names are not yet known
        self._runs = self._blocks = 0
        self._topics: list[str] = []
        self._last: list[str] = []  # the names in the sentence before
        self._heading: list[str] = []

    def _text_of(self, name: Name) -> str:
        is_own = (
            self.own_words is not None
            and name.is_product
            and self.own_words.issuperset(words(name.text.strip("[]").rpartition("/")[2]))
        )
        return OWN if is_own and len(words(name.text)) * 2 >= min(len(self.own_words or ()), 3) else name.text

    def _fallbacks(
        self, reader: _SentenceReader, index: int, row: str | None, *, has_subject: bool
    ) -> list[tuple[str, int]]:
        """With no name of its own, a sentence is about the paragraph's topic, its table row, or its record."""
        topics, home = (
            list(dict.fromkeys(reversed(self._topics)))[:_TOPICS],
            row if row is not None else OWN if self.own_words is not None else None,
        )
        pronoun = None if has_subject else reader.pronoun()
        others = [
            (text, LOOSE)
            for text in (
                *topics,
                *self._heading,
                *(self._text_of(n) for n in reader.names if n.is_product and n.first > index),
            )
        ]
        if pronoun and (len(topics) == 1 or (not topics and home is not None)):
            return [(topics[0] if topics else home or OWN, max(reader.tie(pronoun, index), NEAR)), *others]
        if home is None:
            return others
        is_alone = (
            not has_subject
            and all(text == home for text, _ in others[len(topics) :])
            and self._last in ([], [home])
        )
        return [(home, NEAR if is_alone else LOOSE), *others]

    def _catch_up(self) -> None:
        for prose, span in self._unread:
            found = names_at_a_glance(prose, span, self.vocabulary.words)
            self._last = list(dict.fromkeys(self._text_of(name) for name in found if name.is_product))
            self._topics += self._last
        self._unread, self._topics = [], self._topics[-_REACH:]

    def _may_quote(self, at: FieldPath | None, prose: str, span: Span) -> bool:
        if not (self.sieve and _DIGIT(prose, *span)):
            return bool(_DIGIT(prose, *span))
        sieve, text = self.sieve, prose[slice(*span)].lower()

        def names() -> list[Name]:
            return names_at_a_glance(prose, span, self.vocabulary.words)

        def is_about_own() -> bool:
            first, second, *_ = *text.split(maxsplit=2), "", ""
            has_pronoun = first in ("it", "its") or (
                first in ("the", "this") and second.removesuffix("'s") in self.vocabulary.generic
            )
            return (
                has_pronoun
                or "_" in str(at and at[-1])
                or any(self._text_of(name) == OWN for name in names())
            )

        return sieve.passes(text, is_about_own=is_about_own) or (
            bool(sieve.names) and any(name.text in sieve.names for name in names())
        )

    def _sentence(
        self,
        page: Page,
        at: FieldPath | None,
        span: Span,
        code: frozenset[int],
        quoted: list[Span],
        row: str | None,
    ) -> Iterator[Mention]:
        sentence = read_sentence(page.prose, *span)
        kinds, has_series = (
            (self.sieve.kinds, bool(self.sieve.names)) if self.sieve else (self.vocabulary.kinds, True)
        )
        figures = [
            (index, figure, cues)
            for index, figure in enumerate(sentence.at)
            if figure and _is_candidate(figure, kinds)
            if (cues := self.vocabulary.cues_at(sentence, index)) or figure.unit or has_series
        ]
        if not figures:
            self._unread.append((page.prose, span))
            return
        self._catch_up()
        reader, last = _SentenceReader(sentence, self.vocabulary, code), -1
        for index, figure, cues in figures:
            subjects = reader.subjects(index)
            is_listed = (
                not figure.unit
                and bool(subjects)
                and subjects[0][1] == TIED
                and 0 <= index - subjects[0][0].end < 2
                and not figure.labels
            )
            if not (figure.unit or cues or is_listed or not self.sieve):
                continue
            self._runs += last < 0 or not _JOINS_SPECS.issuperset(reader.residue(last + 1, index))
            flags, last = reader.flags(index, figure) | IN_SERIES * is_listed, index
            flags |= QUALIFIED * (bool(subjects) and reader.is_several(subjects[0][0]))
            is_reported = sentence.has("SAID", *reader.clause(index))
            flags |= QUOTED * (is_reported or _lies_in(figure.start, quoted))
            names = [(self._text_of(name), tie) for name, tie in subjects]
            names += self._fallbacks(
                reader, index, row, has_subject=any(name.is_product for name, _ in subjects)
            )
            if names:
                yield Mention(
                    at,
                    figure,
                    page.prose[figure.start : figure.end],
                    names,
                    cues,
                    reader.words_around(index, figure),
                    flags,
                    self._runs,
                    self._blocks,
                )
        self._last = list(dict.fromkeys(self._text_of(name) for name in reader.names if name.is_product))
        self._topics += self._last

    def read(self, at: FieldPath | None, page: Page, rows: dict[Block, str | None]) -> Iterator[Mention]:
        """`rows` gives the name that heads a cell's row, or None for a cell that its column accounts for."""
        code = frozenset(
            start + len(page.source[start:end]) - len(page.source[start:end].lstrip("` "))
            for start, end in page.code
        )
        starts, previous = [block.start for block in page.blocks], None
        in_quotations = {
            at
            for span in page.quotations
            for at in starts[slice(*(bisect.bisect_left(starts, end) for end in span))]
        }
        for block in page.blocks:
            if rows.get(block, "") is None:
                continue
            self._topics, self._last, self._unread = [], [], []
            self._blocks += not (previous and previous.kind == ITEM == block.kind)
            previous = block
            text = page.prose[block.start : block.end]
            if not _DIGIT(text) and "[[" not in text:
                self._heading = [] if block.kind == HEADING else self._heading
                continue
            quoted = [(block.start + m.start(), block.start + m.end()) for m in QUOTATION.finditer(text)]
            quoted = [(block.start, block.end)] if block.start in in_quotations else quoted
            for span in sentence_spans(page.prose, block.start, block.end):
                if self._may_quote(at, page.prose, span):
                    yield from self._sentence(
                        page, at, span, code, quoted, rows.get(block) if block.kind == CELL else None
                    )
                else:
                    self._unread.append((page.prose, span))
            if block.kind == HEADING:
                self._catch_up()
                self._heading = self._topics[:_TOPICS]
