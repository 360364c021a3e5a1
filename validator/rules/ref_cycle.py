"""The rule about cycles of references, and of declared claims."""

import itertools
from collections.abc import Iterator

from validator.kb import usage
from validator.kb.graph import cycles
from validator.kb.snapshot import Snapshot
from validator.model import ERROR, Fault, Place, quote
from validator.rules.base import NAMES, RECORD_ID, REFERENCES, Rule, Tallies, example

_CONFIG = {"kbcheck.toml": '[types.engine.refs]\nfork_of = { to = "engine", acyclic = true }\n'}


def _fault(names: list[str], places: list[Place], record: str | None, value: str, through: str) -> Fault:
    """Returns the fault of a loop. `names` go round it and back to the start; `places` are where each step stands."""
    shown = names if len(names) <= 8 else [*names[:6], "…", names[-1]]
    related = tuple(
        (place, f"leads on to {name}") for place, name in zip(places[1:8], names[2:], strict=False)
    )
    message = f"{through} a cycle: {' -> '.join(shown)}"
    return Fault(
        RULE.name, places[0], record, value, message, help="remove one of these references", related=related
    )


def _through_fields(kb: Snapshot) -> Iterator[Fault]:
    fields = {name for kind in kb.config.types.values() for name, field in kind.refs.items() if field.acyclic}
    for name in sorted(fields):
        steps = {
            (item.key or "", use.target.key or ""): use
            for item in kb.records_in_order
            if name in kb.ties(item).refs and kb.config.types[item.type].refs[name].acyclic
            for use in usage.field_uses(kb, item)
            if use.target and use.field and use.field.name == name
        }
        for loop in cycles(list(steps))[0]:
            uses = [steps[step] for step in itertools.pairwise(loop)]
            yield _fault(loop, [use.place for use in uses], loop[0], uses[0].value, f"{quote(name)} forms")


def _check(kb: Snapshot, tallies: Tallies) -> None:
    faults = list(_through_fields(kb))
    for item in kb.records:
        if kb.ties(item).declares_claims:
            from validator.claims.declared.entries import DeclaredClaims

            for loop in kb.shared(DeclaredClaims).loops(item):
                names = [f"{each.record.key}.{each.fields['name']}" for each in loop]
                places = [each.place("expr") for each in loop[:-1]]
                faults.append(_fault(names, places, item.key, loop[0].text, "declared claims form"))
    for fault in faults:
        tallies[fault.place.path].faults.append(fault)


RULE = Rule(
    "ref-cycle",
    ERROR,
    "References form a cycle through a field declared acyclic, or between declared claims.",
    "A record cannot be its own ancestor, and a claim cannot feed itself. Each loop is reported "
    "once, at one of its references.",
    failing=_CONFIG | example("engines", "a", "fork_of: b") | example("engines", "b", "fork_of: a"),
    passing=_CONFIG | example("engines", "a") | example("engines", "b", "fork_of: a"),
    needs=(NAMES, REFERENCES),
    check_all=_check,
    is_shared=True,
    reads_others=True,
    value_is=RECORD_ID,
)
