"""The rule about the entries of a record's `claims` list."""

from validator.items import CLAIM_PARTS
from validator.kb.snapshot import Snapshot
from validator.kb.source import Source
from validator.model import ERROR, Fault, Place, quote
from validator.rules.base import NAMES, TEXT, Rule, Tallies, Tally, example
from validator.rules.claims import tally_results

_CLAIM = 'claims:\n  - expr: "7 * [[fabric-link]].bandwidth_gbps * 2"\n    equals: 896 GB/s'


def _collect(source: Source, tally: Tally) -> None:
    if not source.record:
        return
    field = source.record.type.claims_field
    held = source.own.get(field)
    if type(held) is dict and "expr" in held and any(part in held for part in CLAIM_PARTS if part != "expr"):
        message = f"this claim is not checked, since {quote(field)} must be a list of claims"
        place = Place(source.address, (field,))
        tally.faults.append(
            Fault(RULE.name, place, source.key, None, message, help="make it an item of a list")
        )


def _check(kb: Snapshot, tallies: Tallies) -> None:
    for item in kb.records:
        if kb.ties(item).declares_claims:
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
    collect=_collect,
    check_all=_check,
    reads_others=True,
    value_is=TEXT,
    rank=lambda _: -1,
)
