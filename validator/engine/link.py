"""Runs the checks that need the whole knowledge base."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from typing import Any, NamedTuple

from validator.items import Item
from validator.kb.snapshot import Snapshot
from validator.kb.worked import Worked
from validator.model import Claim, Fault, KbcheckError, Place, path_of, revived_fault, revived_place
from validator.refs.uses import SOUND, Use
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


def _all_digests(kb: Snapshot) -> str:
    return hashlib.blake2b(
        ascii([(file.path, file.digest) for file in kb.files.values()]).encode()
    ).hexdigest()


def _key(kb: Snapshot, item: Item, inputs: Inputs) -> str:
    """An expression may ask for the date."""
    others = (kb.files.get(path) for path in sorted(inputs.paths or ()))
    digests = [(other.path, other.digest) for other in others if other]
    everything = kb.shared(_all_digests) if inputs.paths is None else ""
    parts = (kb.files[item.path].digest, digests, everything, inputs.looked_up, date.today())
    return hashlib.blake2b(ascii(parts).encode(), digest_size=12).hexdigest()


def _check_remembering(
    kb: Snapshot,
    rule: Rule,
    files: Sequence[Item],
    spread: Spread,
    tallies: Tallies,
    crashes: list[str],
) -> None:
    """A result is remembered only if the check has read no file but those in its key."""
    check, memory, waiting = rule.check, kb.memory, list[tuple[Item, Inputs, str]]()
    assert check and rule.depends

    def work(index: int) -> tuple[list[Any], bool, list[str]]:
        (item, inputs, _), tally, failures = waiting[index], Tally(), list[str]()
        kb.seen = set()
        with contained(item.path, failures):
            check(kb, item, item.collected[rule.name], tally)
        is_keyed = inputs.paths is None or kb.seen <= {item.path, *inputs.paths}
        return [tally.counts, tally.faults, tally.worked], is_keyed and not failures, failures

    def add(item: Item, counts: list[int], faults: Iterable[Fault], worked: Iterable[Place]) -> None:
        tally = tallies[item.path]
        tally.counts = list(map(int.__add__, tally.counts, counts))
        tally.faults += faults
        tally.worked += worked

    for item in (item for item in files if rule.name in item.collected):
        if (inputs := rule.depends(kb, item, item.collected[rule.name])) is None:
            continue
        key = _key(kb, item, inputs) if memory is not None and kb.files[item.path].digest else ""
        if known := memory.get(f"{item.address}\n{rule.name}", key) if memory is not None and key else None:
            add(item, known[0], map(revived_fault, known[1]), map(revived_place, known[2]))
        else:
            waiting.append((item, inputs, key))
    for (item, _, key), (row, is_keyed, failures) in zip(
        waiting, spread(work, range(len(waiting))), strict=True
    ):
        add(item, *row)
        crashes += failures
        if memory is not None and key and is_keyed:
            memory.put(f"{item.address}\n{rule.name}", key, row)


_Explain = Callable[[Iterable[Use]], Tallies]


def _field_faults(kb: Snapshot, rules: list[Rule], explain: _Explain, crashes: list[str]) -> dict[str, Any]:
    """By address. While no name changes, only the fields of the files that have changed are linked again."""
    assert kb.memory is not None
    setup = (kb.naming, [rule.name for rule in rules], kb.schemas.by_type, kb.schemas.files)
    key = hashlib.blake2b(ascii(setup).encode(), digest_size=12).hexdigest()
    digests, known = kb.memory.get(_FIELDS, key) or (dict[str, str](), dict[str, Any]())
    now = {path: file.digest for path, file in kb.files.items()}
    changed = {path for path, digest in now.items() if not digest or digests.get(path) != digest}
    items = (item for item in kb.items if item.path in changed)
    fresh = explain(use for item in items for use in kb.field_uses(item, broken_only=True))
    faults = {at: list(map(revived_fault, rows)) for at, rows in known.items() if path_of(at) not in changed}
    faults |= {at: tally.faults for at, tally in fresh.items()}
    if len(changed) > _WORTH_KEEPING * len(now) and not crashes:
        kb.memory.put(_FIELDS, key, (now, faults))
    return faults


def _explain_uses(
    kb: Snapshot, rules: list[Rule], files: Sequence[Item], tallies: Tallies, crashes: list[str]
) -> None:
    explainers = [(rule.covers, rule.explain) for rule in rules if rule.covers and rule.explain]

    def explain(uses: Iterable[Use], into: Tallies) -> Tallies:
        for use in uses:
            if not use.is_link or into[use.source.address].has_room(use.place, use.source.key):
                with contained(use.source.path, crashes):
                    into[use.source.address].faults += (
                        own(use, kb) for covers, own in explainers if covers(use)
                    )
        return into

    if not explainers:
        return
    if kb.memory is None or files is not kb.items or not kb.names_settle_fields:
        explain(kb.uses(files, broken_only=True), tallies)
        return
    remembered = _field_faults(kb, rules, lambda uses: explain(uses, defaultdict(Tally)), crashes)
    for address, faults in remembered.items():
        tallies[address].faults += faults
    explain(
        (use for item in files for use in kb.text_uses(item) if use.resolution.kind not in SOUND), tallies
    )


def _at_holders(kb: Snapshot, faults: list[Fault]) -> list[Fault]:
    """A fault in an inherited field is that of the record which holds it, once."""
    found: dict[object, Fault] = {}
    own = {(fault.rule, fault.place, repr(fault.value)) for fault in faults}
    for fault in faults:
        place, related = (
            kb.held(fault.place),
            tuple((kb.held(each), note) for each, note in fault.related),
        )
        if place == fault.place:
            found[len(found)] = fault._replace(related=related)
        elif (key := (fault.rule, place, repr(fault.value))) not in own:
            holder, heir = kb.by_address[place.address], kb.by_address[fault.place.address]
            first = found.get(key) or fault._replace(place=place, record=holder.key, related=related)
            found[key] = first._replace(
                related=(*first.related, (heir.home, "inherits it")), is_inherited=True
            )
    return list(found.values())


def _gathered(kb: Snapshot, files: Sequence[Item], tallies: Tallies, crashes: list[str]) -> Linked:
    """A figure that has an equation gets no second finding from what was read unaided."""
    faults = [fault for item in files for fault in item.faults]
    verdicts: dict[str, list[int]] = {}
    for item in files:
        known = verdicts.get(item.path)
        verdicts[item.path] = list(map(int.__add__, known, item.verdicts) if known else item.verdicts)
    for address, tally in tallies.items():
        faults += tally.faults
        if (path := path_of(address)) in verdicts:
            verdicts[path] = list(map(int.__add__, verdicts[path], tally.counts))
    faults = _at_holders(kb, faults) if kb.heirs else faults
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
    kb: Snapshot,
    names: frozenset[str],
    files: Sequence[Item],
    spread: Spread = map,
    *,
    keep_claims: bool = False,
) -> Linked:
    """Checks of one file against the snapshot run for `files` alone. A check that two rules share runs once."""
    rules = [rule for name, rule in RULES.items() if name in names]
    tallies: Tallies = defaultdict(lambda: Tally(keep_claims=keep_claims))
    crashes: list[str] = []
    _explain_uses(kb, rules, files, tallies, crashes)
    for rule in {rule.check or rule.name: rule for rule in rules}.values():
        if rule.depends and not keep_claims:
            _check_remembering(kb, rule, files, spread, tallies, crashes)
            continue
        for item in files if rule.check else ():
            if rule.check and rule.name in item.collected:
                with contained(item.path, crashes):
                    rule.check(kb, item, item.collected[rule.name], tallies[item.path])
        if rule.check_all:
            with contained(rule.name, crashes):
                rule.check_all(kb, tallies)
    return _gathered(kb, files, tallies, crashes)
