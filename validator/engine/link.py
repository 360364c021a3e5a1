"""Runs the checks that need the whole knowledge base."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from validator.kb.corpus import Corpus
from validator.kb.facts import FileFacts
from validator.model import Claim, Fault, KbcheckError
from validator.rules import RULES
from validator.rules.base import Tallies, Tally


class Linked(NamedTuple):
    """`verdicts` counts each file's claims. `crashes` are internal errors, each naming its file."""

    faults: list[Fault]
    verdicts: dict[str, list[int]]
    claims: list[Claim]
    crashes: list[str]


def crash_message(path: str, error: Exception) -> str:
    return f"{path}: internal error, so this file was not fully checked: {type(error).__name__}: {error}"


@contextmanager
def contained(path: str, crashes: list[str]) -> Iterator[None]:
    """A rule that crashes on one file must not hide the findings of the others."""
    try:
        yield
    except KbcheckError:
        raise
    except Exception as error:
        crashes.append(crash_message(path, error))


def link(
    corpus: Corpus, names: frozenset[str], files: Sequence[FileFacts], *, keep_claims: bool = False
) -> Linked:
    """Checks of one file against the corpus run for `files` alone."""
    rules = [rule for name, rule in RULES.items() if name in names]
    tallies: Tallies = defaultdict(lambda: Tally(keep_claims=keep_claims))
    crashes: list[str] = []
    explainers = [(rule.covers, rule.explain) for rule in rules if rule.covers and rule.explain]
    for use in corpus.uses(files, broken_only=True) if explainers else ():
        with contained(use.source.path, crashes):
            tallies[use.source.path].faults += (
                explain(use, corpus) for covers, explain in explainers if covers(use)
            )
    for rule in rules:
        for facts in files if rule.check else ():
            if rule.check and rule.name in facts.collected:
                with contained(facts.path, crashes):
                    rule.check(corpus, facts, facts.collected[rule.name], tallies[facts.path])
        if rule.check_corpus:
            with contained(rule.name, crashes):
                rule.check_corpus(corpus, tallies)
    faults = [fault for facts in files for fault in facts.faults]
    verdicts = {facts.path: list(facts.verdicts) for facts in files}
    for path, tally in tallies.items():
        faults += tally.faults
        if path in verdicts:
            verdicts[path] = [own + linked for own, linked in zip(verdicts[path], tally.counts, strict=True)]
    return Linked(faults, verdicts, [claim for tally in tallies.values() for claim in tally.claims], crashes)
