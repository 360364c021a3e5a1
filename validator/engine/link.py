"""The checks that need the whole knowledge base."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from validator.engine.analyse import REFERENCE_RULES
from validator.kb.corpus import MISPLACED, WIKILINK, Corpus, Use
from validator.kb.names import AMBIGUOUS, CODENAME, FORCED, MISSING, WRONG_TYPE
from validator.model import Claim, Fault, KbcheckError
from validator.rules import (
    claim_declared,
    claim_derived,
    claim_fact,
    id_duplicate,
    ref_ambiguous,
    ref_bare_name,
    ref_codename,
    ref_cycle,
    ref_dangling,
    ref_link,
    ref_wrong_type,
)
from validator.rules.base import Rule, Tally

_BY_RESOLUTION: dict[str, tuple[Rule, Callable[[Use, Corpus], Fault]]] = {
    FORCED: (ref_bare_name.RULE, ref_bare_name.fault),
    CODENAME: (ref_codename.RULE, ref_codename.fault),
    AMBIGUOUS: (ref_ambiguous.RULE, ref_ambiguous.fault),
    WRONG_TYPE: (ref_wrong_type.RULE, ref_wrong_type.fault),
    MISPLACED: (ref_wrong_type.RULE, ref_wrong_type.fault),
    MISSING: (ref_dangling.RULE, ref_dangling.fault),
}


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


def _handler(use: Use) -> tuple[Rule, Callable[[Use, Corpus], Fault]]:
    return (ref_link.RULE, ref_link.fault) if use.via == WIKILINK else _BY_RESOLUTION[use.resolution.kind]


def rule_of(use: Use) -> Rule:
    return _handler(use)[0]


def fault_of(use: Use, corpus: Corpus) -> Fault:
    return _handler(use)[1](use, corpus)


def link(corpus: Corpus, rules: frozenset[str], *, keep_claims: bool = False) -> Linked:
    faults = [fault for facts in corpus.files for fault in facts.faults]
    crashes: list[str] = []
    faults += id_duplicate.faults(corpus)
    if not rules.isdisjoint({*REFERENCE_RULES, ref_link.RULE.name}):
        for use in corpus.uses(broken_only=True):
            if rule_of(use).name in rules:
                with contained(use.source.path, crashes):
                    faults.append(fault_of(use, corpus))
    if ref_cycle.RULE.name in rules:
        faults += ref_cycle.faults(corpus)
    tallies: dict[str, Tally] = defaultdict(lambda: Tally(keep_claims=keep_claims))
    faults += _cross_record_claims(corpus, rules, tallies, crashes)
    verdicts = {facts.path: list(facts.verdicts) for facts in corpus.files}
    for path, tally in tallies.items():
        faults += tally.faults
        verdicts[path] = [own + linked for own, linked in zip(verdicts[path], tally.counts, strict=True)]
    return Linked(faults, verdicts, [claim for tally in tallies.values() for claim in tally.claims], crashes)


def _cross_record_claims(
    corpus: Corpus, rules: frozenset[str], tallies: dict[str, Tally], crashes: list[str]
) -> list[Fault]:
    for facts in corpus.files:
        if facts.mentions:
            with contained(facts.path, crashes):
                for mention in facts.mentions:
                    claim_fact.check(corpus, facts, mention, tallies[facts.path])
    dependent = [facts for facts in corpus.records if facts.needs_corpus]
    for facts in dependent if claim_derived.RULE.name in rules else ():
        from validator.engine.derived import DerivedChecks

        with contained(facts.path, crashes):
            checks = [check for check in corpus.config.types[facts.type].derived if check.reads_other_records]
            DerivedChecks(checks).run(corpus.record(facts), tallies[facts.path], corpus)
    if not dependent or rules.isdisjoint((claim_declared.RULE.name, ref_cycle.RULE.name)):
        return []
    from validator.engine.declared import DeclaredClaims

    declared = DeclaredClaims(corpus)
    for key in declared.in_order() if claim_declared.RULE.name in rules else ():
        with contained(key[0], crashes):
            declared.run(key, tallies[key[0]])
    return list(declared.cycle_faults())
