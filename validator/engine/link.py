"""Runs the checks that need the whole knowledge base."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from typing import Any, NamedTuple

from validator.kb.corpus import Corpus
from validator.kb.facts import Item
from validator.kb.uses import SOUND, Use
from validator.kb.worked import Worked
from validator.model import Claim, Fault, KbcheckError, Place, path_of, revived_fault, revived_place
from validator.rules import RULES
from validator.rules.base import Inputs, Rule, Tallies, Tally

_FIELDS = "\nfields"
_WORTH_KEEPING = 0.02  # of all files; fewer are linked faster than the result is written


class Linked(NamedTuple):
    """`verdicts` counts each file's claims. `crashes` are internal errors, each naming its file."""

    faults: list[Fault]
    verdicts: dict[str, list[int]]
    claims: list[Claim]
    crashes: list[str]
    worked: Worked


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


# Does some work on each of many items, perhaps in other processes.
Spread = Callable[[Callable[[Any], Any], Sequence[Any]], Iterable[Any]]


def _all_digests(corpus: Corpus) -> str:
    return hashlib.blake2b(
        ascii([(file.path, file.digest) for file in corpus.files.values()]).encode()
    ).hexdigest()


def _key(corpus: Corpus, facts: Item, inputs: Inputs) -> str:
    """An expression may ask for the date."""
    others = (corpus.files.get(path) for path in sorted(inputs.paths or ()))
    digests = [(other.path, other.digest) for other in others if other]
    everything = corpus.shared(_all_digests) if inputs.paths is None else ""
    parts = (corpus.files[facts.path].digest, digests, everything, inputs.looked_up, date.today())
    return hashlib.blake2b(ascii(parts).encode(), digest_size=12).hexdigest()


def _check_remembering(
    corpus: Corpus,
    rule: Rule,
    files: Sequence[Item],
    spread: Spread,
    tallies: Tallies,
    crashes: list[str],
) -> None:
    """A result is remembered only if the check has read no file but those in its key."""
    check, memory, waiting = rule.check, corpus.memory, list[tuple[Item, Inputs, str]]()
    assert check and rule.depends

    def work(index: int) -> tuple[list[Any], bool, list[str]]:
        (facts, inputs, _), tally, failures = waiting[index], Tally(), list[str]()
        corpus.seen = set()
        with contained(facts.path, failures):
            check(corpus, facts, facts.collected[rule.name], tally)
        is_keyed = inputs.paths is None or corpus.seen <= {facts.path, *inputs.paths}
        return [tally.counts, tally.faults, tally.worked], is_keyed and not failures, failures

    def add(facts: Item, counts: list[int], faults: Iterable[Fault], worked: Iterable[Place]) -> None:
        tally = tallies[facts.path]
        tally.counts = list(map(int.__add__, tally.counts, counts))
        tally.faults += faults
        tally.worked += worked

    for facts in (facts for facts in files if rule.name in facts.collected):
        if (inputs := rule.depends(corpus, facts, facts.collected[rule.name])) is None:
            continue
        key = _key(corpus, facts, inputs) if memory is not None and corpus.files[facts.path].digest else ""
        if known := memory.get(f"{facts.address}\n{rule.name}", key) if memory is not None and key else None:
            add(facts, known[0], map(revived_fault, known[1]), map(revived_place, known[2]))
        else:
            waiting.append((facts, inputs, key))
    for (facts, _, key), (row, is_keyed, failures) in zip(
        waiting, spread(work, range(len(waiting))), strict=True
    ):
        add(facts, *row)
        crashes += failures
        if memory is not None and key and is_keyed:
            memory.put(f"{facts.address}\n{rule.name}", key, row)


_Explain = Callable[[Iterable[Use]], Tallies]


def _field_faults(corpus: Corpus, rules: list[Rule], explain: _Explain, crashes: list[str]) -> dict[str, Any]:
    """By address. While no name changes, only the fields of the files that have changed are linked again."""
    assert corpus.memory is not None
    setup = (corpus.naming, [rule.name for rule in rules], corpus.schemas.by_type, corpus.schemas.files)
    key = hashlib.blake2b(ascii(setup).encode(), digest_size=12).hexdigest()
    digests, known = corpus.memory.get(_FIELDS, key) or (dict[str, str](), dict[str, Any]())
    now = {path: file.digest for path, file in corpus.files.items()}
    changed = {path for path, digest in now.items() if not digest or digests.get(path) != digest}
    items = (item for item in corpus.items if item.path in changed)
    fresh = explain(use for item in items for use in corpus.field_uses(item, broken_only=True))
    faults = {at: list(map(revived_fault, rows)) for at, rows in known.items() if path_of(at) not in changed}
    faults |= {at: tally.faults for at, tally in fresh.items()}
    if len(changed) > _WORTH_KEEPING * len(now) and not crashes:
        corpus.memory.put(_FIELDS, key, (now, faults))
    return faults


def _explain_uses(
    corpus: Corpus, rules: list[Rule], files: Sequence[Item], tallies: Tallies, crashes: list[str]
) -> None:
    explainers = [(rule.covers, rule.explain) for rule in rules if rule.covers and rule.explain]

    def explain(uses: Iterable[Use], into: Tallies) -> Tallies:
        for use in uses:
            if not use.is_link or into[use.source.address].has_room(use.place, use.source.key):
                with contained(use.source.path, crashes):
                    into[use.source.address].faults += (
                        own(use, corpus) for covers, own in explainers if covers(use)
                    )
        return into

    if not explainers:
        return
    if corpus.memory is None or files is not corpus.items or not corpus.names_settle_fields:
        explain(corpus.uses(files, broken_only=True), tallies)
        return
    remembered = _field_faults(corpus, rules, lambda uses: explain(uses, defaultdict(Tally)), crashes)
    for address, faults in remembered.items():
        tallies[address].faults += faults
    explain(
        (use for item in files for use in corpus.text_uses(item) if use.resolution.kind not in SOUND), tallies
    )


def _at_holders(corpus: Corpus, faults: list[Fault]) -> list[Fault]:
    """A fault in an inherited field is that of the record which holds it, once."""
    found: dict[object, Fault] = {}
    own = {(fault.rule, fault.place, repr(fault.value)) for fault in faults}
    for fault in faults:
        place, related = (
            corpus.held(fault.place),
            tuple((corpus.held(each), note) for each, note in fault.related),
        )
        if place == fault.place:
            found[len(found)] = fault._replace(related=related)
        elif (key := (fault.rule, place, repr(fault.value))) not in own:
            holder, heir = corpus.by_address[place.address], corpus.by_address[fault.place.address]
            first = found.get(key) or fault._replace(place=place, record=holder.key, related=related)
            found[key] = first._replace(
                related=(*first.related, (heir.home, "inherits it")), is_inherited=True
            )
    return list(found.values())


def _gathered(corpus: Corpus, files: Sequence[Item], tallies: Tallies, crashes: list[str]) -> Linked:
    """A figure that has an equation gets no second finding from what was read unaided."""
    faults = [fault for facts in files for fault in facts.faults]
    verdicts: dict[str, list[int]] = {}
    for facts in files:
        known = verdicts.get(facts.path)
        verdicts[facts.path] = list(map(int.__add__, known, facts.verdicts) if known else facts.verdicts)
    for address, tally in tallies.items():
        faults += tally.faults
        if (path := path_of(address)) in verdicts:
            verdicts[path] = list(map(int.__add__, verdicts[path], tally.counts))
    faults = _at_holders(corpus, faults) if corpus.heirs else faults
    worked, kept = Worked(place for tally in tallies.values() for place in tally.worked), []
    for fault in faults:
        if not worked.takes_over(fault):
            kept.append(fault)
        elif fault.place.path in verdicts and not RULES[fault.rule].before:
            verdicts[fault.place.path][1] -= 1
    return Linked(
        kept, verdicts, [claim for tally in tallies.values() for claim in tally.claims], crashes, worked
    )


def link(
    corpus: Corpus,
    names: frozenset[str],
    files: Sequence[Item],
    spread: Spread = map,
    *,
    keep_claims: bool = False,
) -> Linked:
    """Checks of one file against the corpus run for `files` alone. A check that two rules share runs once."""
    rules = [rule for name, rule in RULES.items() if name in names]
    tallies: Tallies = defaultdict(lambda: Tally(keep_claims=keep_claims))
    crashes: list[str] = []
    _explain_uses(corpus, rules, files, tallies, crashes)
    for rule in {rule.check or rule.name: rule for rule in rules}.values():
        if rule.depends and not keep_claims:
            _check_remembering(corpus, rule, files, spread, tallies, crashes)
            continue
        for facts in files if rule.check else ():
            if rule.check and rule.name in facts.collected:
                with contained(facts.path, crashes):
                    rule.check(corpus, facts, facts.collected[rule.name], tallies[facts.path])
        if rule.check_corpus:
            with contained(rule.name, crashes):
                rule.check_corpus(corpus, tallies)
    return _gathered(corpus, files, tallies, crashes)
