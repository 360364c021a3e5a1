"""Finds what may be a record's name in a sentence, and later the records that it stands for."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from validator.claims.lexicon import CLASSES, NOT_A_NAME, POSSESSIVE, WIKILINK
from validator.claims.sentence import Sentence, read_sentence
from validator.kb.corpus import Corpus
from validator.kb.facts import FileFacts
from validator.kb.names import CODENAME, FORCED, ID
from validator.model import Span

_STOP, _NUMBERED = CLASSES["STOP"], CLASSES["NUMBERED"]
_SIZE = re.compile(r"[0-9.]+(?:x[0-9]+)?(?:[BT]|G?B)(?:-\w+)*")
_MOST_VARIANTS = 40
_TRAILING_SIZE = re.compile(r" [0-9]+GB$")
_LONGEST = 6
# A wikilink, or words that each have a capital, a digit or two hyphens. A number starts none, unless it is a model's.
_RUN = re.compile(
    r"""\[\[[^\[\]\n,]{1,200}\]\]
    | (?<![\w.-])(?:[^\W\da-z_]|[a-z]++(?:[A-Z0-9]|-[a-z]++-|[-.][A-Z0-9])|[2-5]0[6-9]0\b)[\w-]*+(?:\.\w[\w-]*+)*+
      (?:\s{1,40}+(?:[A-Z]|[a-z]++[A-Z0-9]|(?:[0-9]|[0-9]{4})\b(?!,[0-9])|[0-9.]++(?:x[0-9]|[BT]\b|GB))[\w-]*+(?:\.\w[\w-]*+)*+){0,11}""",
    re.VERBOSE,
)


class Name(NamedTuple):
    """Tokens `first` to `end`. A name with a digit is a product's, whether or not it has a record."""

    text: str
    first: int
    end: int
    is_owner: bool

    @property
    def is_product(self) -> bool:
        return self.text.startswith("[[") or any(map(str.isdigit, self.text))


def _is_part(sentence: Sentence, index: int, *, goes_on: bool) -> bool:
    word, raw, figure = sentence.words[index], sentence.raw(index), sentence.at[index]
    if figure:
        is_model = figure.is_label and not raw.startswith(("19", "20"))
        follows_word = (
            goes_on
            and sentence.raw(index - 1).isalpha()
            and not figure.unit
            and raw.isdigit()
            and len(raw) in (1, 4)
        )
        return is_model or follows_word or (goes_on and bool(_SIZE.fullmatch(raw)))
    if (
        word in _STOP
        or NOT_A_NAME.fullmatch(word.removesuffix("'s"))
        or sentence.word(index + 1) == "="
        or "_" in word
    ):
        return False
    if goes_on and (raw.isdigit() or (word == "x" and sentence.is_joined(index))):
        return True
    return raw[0].isalpha() and (not raw.islower() or any(map(str.isdigit, raw)) or raw.count("-") > 1)


@lru_cache(maxsize=65536)
def _names_of_run(run: str, cue_words: frozenset[str]) -> tuple[Name, ...]:
    return tuple(names_in(read_sentence(run, 0, len(run)), cue_words, frozenset()))


def names_at_a_glance(prose: str, span: Span, cue_words: frozenset[str]) -> list[Name]:
    """The names of a text that is not worth cutting into tokens. They repeat, so each is read once."""
    return [name for run in _RUN.findall(prose, *span) for name in _names_of_run(run, cue_words)]


def names_in(sentence: Sentence, cue_words: frozenset[str], code: frozenset[int]) -> Iterator[Name]:
    """`code` holds the offsets at which code spans have their text."""
    index, size = 0, len(sentence.words)
    while index < size:
        end = index + (
            sentence.shape[index] == WIKILINK
            or (sentence.spans[index][0] in code and sentence.words[index] != "#")
        )
        is_link = end > index
        while (
            not is_link
            and end < min(size, index + _LONGEST)
            and sentence.words[end] not in cue_words
            and _is_part(sentence, end, goes_on=end > index)
        ):
            end += 1
            if sentence.shape[end - 1] == POSSESSIVE:
                break
        if end == index:
            index += 1
            continue
        while (
            is_link
            and sentence.shape[index] != WIKILINK
            and sentence.is_joined(end)
            and sentence.words[end - 1 : end + 1].count("/")
        ):
            end += 1  # `directory/id`
        text = " ".join(sentence.prose[sentence.spans[index][0] : sentence.spans[end - 1][1]].split())
        has_s = sentence.word(end) == "s " and sentence.prose[sentence.spans[end][0] - 1] in "'’"
        is_owner = text.endswith(("'s", "’s"))
        yield Name(text[:-2] if is_owner else text, index, end + has_s, is_owner or has_s)
        index = end + has_s


class Subject(NamedTuple):
    """`H100` fits several records, or a narrower one, and so is not `exact`."""

    records: tuple[FileFacts, ...] = ()
    is_exact: bool = False
    is_codename: bool = False


class Subjects:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._types = tuple(name for name, kind in corpus.config.types.items() if kind.facts or kind.units)
        self._known: dict[str, Subject] = {}

    def recall(self, name: str, paths: Iterable[str], is_exact: bool, is_codename: bool) -> None:
        """Takes what an earlier run found, which spares building the index of names."""
        if name not in self._known:
            self._known[name] = Subject(
                tuple(map(self._corpus.by_path.__getitem__, paths)), is_exact, is_codename
            )

    def of(self, name: str) -> Subject:
        if name not in self._known:
            found = self._resolve(name)
            found = Subject() if len(found.records) > _MOST_VARIANTS else found
            self._known[name] = found._replace(
                records=tuple(record for record in found.records if record.readable)
            )
        return self._known[name]

    def _resolve(self, name: str) -> Subject:
        corpus = self._corpus
        if name.startswith("[["):
            resolution = corpus.resolve_link(re.split(r"[|#\\]", name[2:-2])[0].strip())
            return Subject(resolution.records, True) if resolution.kind in (ID, FORCED) else Subject()
        if exact := corpus.names.with_id(name, corpus.names.all_types) or [
            *filter(None, [corpus.names.by_path(name)])
        ]:
            return Subject(tuple(exact), len(exact) == 1)
        words = name.split()
        while words[1:] and words[-1].lower() in corpus.config.names.generic_words:
            words.pop()
        # A capital may only open the sentence, so leading words without a digit can go.
        starts = range(next((at for at, word in enumerate(words) if any(map(str.isdigit, word))), 0) + 1)
        fulls = (" ".join(words[start:]) for start in starts)
        for text in dict.fromkeys(text for full in fulls for text in (full, _TRAILING_SIZE.sub("", full))):
            for type_name in self._types if corpus.names.by_name(text, self._types)[1] else ():
                kind, records = corpus.names.by_name(text, (type_name,))
                if records and (kind == FORCED or any(map(str.isdigit, text))):
                    return Subject(tuple(records), kind == FORCED)
        may_be_codename = corpus.names.codename_span(name, self._types) is not None
        return Subject(
            is_codename=may_be_codename and corpus.names.resolve(name, self._types).kind == CODENAME
        )
