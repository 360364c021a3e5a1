"""The rule about the entries of a record's `claims` list."""

from validator.kb.snapshot import Snapshot
from validator.model import ERROR
from validator.rules.base import NAMES, TEXT, Rule, Tallies, example
from validator.rules.claims import tally_results

_CLAIM = 'claims:\n  - expr: "7 * [[fabric-link]].bandwidth_gbps * 2"\n    equals: 896 GB/s'


def _check(kb: Snapshot, tallies: Tallies) -> None:
    for item in kb.records:
        if kb.facts(item).declares_claims:
            from validator.claims.declared.entries import DeclaredClaims

            results = kb.shared(DeclaredClaims).results(item)
            tally_results(results, kb.source(item), tallies[item.address])


RULE = Rule(
    "claim-declared",
    ERROR,
    "An entry of a record's `claims` list fails, or cannot be evaluated.",
    "A declared claim reads fields of its own record and of others, so correcting one figure shows at "
    "once which others have become wrong. A failure lists each input with its file and line.",
    failing=example("interconnect", "fabric-link", "bandwidth_gbps: 76.8")
    | example("flops", "fabric", _CLAIM),
    passing=example("interconnect", "fabric-link", "bandwidth_gbps: 64") | example("flops", "fabric", _CLAIM),
    needs=(NAMES,),
    check_all=_check,
    reads_others=True,
    value_is=TEXT,
    rank=lambda _: -1,
)
